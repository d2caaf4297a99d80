//! The portable run file: a run's recordings as JSON Lines in one Zstandard stream.
//!
//! The first line is the run, each further line is one entry with its jobs, and the last counts
//! them. Only one entry is in memory at a time.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::record::{Entry, Job, Recording, Run};

const FORMAT: &str = "asrs-run";
const VERSION: u32 = 2;
/// The most bytes in one entry's line. A site's probes may hold 100 bodies of 8 MB.
const LONGEST_LINE: u64 = 1 << 30;

#[derive(Debug, thiserror::Error)]
pub enum PortableError {
    #[error("it is not an asrs run file")]
    Foreign,
    #[error("it has format {0}, written by a newer asrs; this one reads up to {VERSION}. Upgrade asrs")]
    Newer(u32),
    #[error("it is cut short or has lost lines. Export or copy it again")]
    Incomplete,
    #[error("one of its entries is over the limit of 1 GiB")]
    TooLarge,
    #[error("it is damaged: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it is damaged or unreadable: {0}")]
    Io(#[from] std::io::Error),
}

#[derive(Serialize, Deserialize)]
struct Head<R> {
    format: String,
    version: u32,
    run: R,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<E, J> {
    Recording { entry: E, jobs: J },
    End { recordings: u64 },
}

/// Whether a file that begins with these bytes could be a run file.
pub fn is_portable(start: &[u8]) -> bool {
    start.starts_with(&zstd::zstd_safe::MAGICNUMBER.to_le_bytes())
}

/// Writes one run's recordings. A file that was not finished is refused when it is read.
pub struct Writer<W: Write> {
    lines: BufWriter<zstd::Encoder<'static, W>>,
    recordings: u64,
}

impl<W: Write> Writer<W> {
    pub fn new(sink: W, run: &Run) -> std::io::Result<Self> {
        let mut packer = zstd::Encoder::new(sink, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        packer.include_checksum(true)?;
        let mut writer = Self { lines: BufWriter::new(packer), recordings: 0 };
        writer.line(&Head { format: FORMAT.into(), version: VERSION, run })?;
        Ok(writer)
    }

    pub fn add(&mut self, recording: &Recording) -> std::io::Result<()> {
        self.recordings += 1;
        self.line(&Line::Recording { entry: &recording.entry, jobs: &recording.jobs })
    }

    pub fn finish(mut self) -> std::io::Result<W> {
        self.line(&Line::<(), ()>::End { recordings: self.recordings })?;
        self.lines.into_inner()?.finish()
    }

    fn line(&mut self, value: &impl Serialize) -> std::io::Result<()> {
        serde_json::to_writer(&mut self.lines, value)?;
        self.lines.write_all(b"\n")
    }
}

/// Yields a file's recordings in order, and ends after the first error.
pub struct Reader<R: Read> {
    run: Arc<Run>,
    lines: Option<Lines<R>>,
    recordings: u64,
}

type Lines<R> = BufReader<zstd::Decoder<'static, BufReader<R>>>;

impl<R: Read> Reader<R> {
    pub fn new(source: R) -> Result<Self, PortableError> {
        let mut lines = BufReader::new(zstd::Decoder::new(source)?);
        // The run is read only once the version says what shape it has.
        let head: Head<serde_json::Value> = line(&mut lines).map_err(|error| match error {
            PortableError::Json(_) => PortableError::Foreign,
            other => other,
        })?;
        match head {
            Head { format, .. } if format != FORMAT => Err(PortableError::Foreign),
            Head { version, .. } if version > VERSION => Err(PortableError::Newer(version)),
            Head { run, .. } => Ok(Self { run: serde_json::from_value(run)?, lines: Some(lines), recordings: 0 }),
        }
    }

    pub fn run(&self) -> &Arc<Run> {
        &self.run
    }

    fn read(&mut self, mut lines: Lines<R>) -> Result<Option<Recording>, PortableError> {
        match line::<Line<Entry, Vec<Job>>>(&mut lines)? {
            Line::Recording { entry, jobs } => {
                self.lines = Some(lines);
                self.recordings += 1;
                Ok(Some(Recording { run: self.run.clone(), entry, jobs }))
            }
            // Reading to the end is what checks the checksum.
            Line::End { recordings } if recordings == self.recordings && lines.fill_buf()?.is_empty() => Ok(None),
            Line::End { .. } => Err(PortableError::Incomplete),
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Recording, PortableError>;

    fn next(&mut self) -> Option<Self::Item> {
        let lines = self.lines.take()?;
        self.read(lines).transpose()
    }
}

fn line<T: DeserializeOwned>(lines: &mut impl BufRead) -> Result<T, PortableError> {
    let mut line = Vec::new();
    match lines.take(LONGEST_LINE).read_until(b'\n', &mut line) {
        Ok(_) if line.ends_with(b"\n") => Ok(serde_json::from_slice(&line)?),
        Ok(length) if length as u64 == LONGEST_LINE => Err(PortableError::TooLarge),
        Err(error) if error.kind() != std::io::ErrorKind::UnexpectedEof => Err(error.into()),
        _ => Err(PortableError::Incomplete),
    }
}

/// One recording as a whole file, for sending between machines.
#[cfg_attr(not(feature = "temporal"), allow(dead_code, reason = "only a fleet needs it"))]
pub fn pack(recording: &Recording) -> std::io::Result<Vec<u8>> {
    let mut writer = Writer::new(Vec::new(), &recording.run)?;
    writer.add(recording)?;
    writer.finish()
}

/// The recording in a file that [`pack`] made.
#[cfg_attr(not(feature = "temporal"), allow(dead_code, reason = "only a fleet needs it"))]
pub fn unpack(file: &[u8]) -> Result<Recording, PortableError> {
    Reader::new(file)?.collect::<Result<Vec<_>, _>>()?.pop().ok_or(PortableError::Incomplete)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::record::{Event, JobKey, JobState, Subject};

    fn recording(body: Vec<u8>) -> Recording {
        let started_at = jiff::Timestamp::UNIX_EPOCH;
        let run = Run {
            id: "r".into(),
            parent: None,
            started_at,
            asrs_version: "0".into(),
            rubric: "a\nb".into(),
            panel: None,
        };
        let entry = Entry::from(Subject::Site("shop.example".parse().unwrap()));
        let events = vec![Event::Screenshot { image: body.into() }, Event::Reserved { usd: 0.1 + 0.2 }];
        Recording {
            run: run.into(),
            entry,
            jobs: vec![Job { key: JobKey::Probes, started_at, state: JobState::Done, events }],
        }
    }

    #[test]
    fn a_newer_or_foreign_file_is_named_as_such() {
        let error = |text: &str| unpack(&zstd::encode_all(text.as_bytes(), 0).unwrap()).unwrap_err();
        assert!(matches!(error("{\"format\":\"asrs-run\",\"version\":3,\"run\":7}\n"), PortableError::Newer(3)));
        assert!(matches!(error("a backup\n"), PortableError::Foreign));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_bytes_survive_and_no_damage_passes(body: Vec<u8>, offset: prop::sample::Index) {
            let recording = recording(body);
            let mut file = pack(&recording).unwrap();
            prop_assert!(is_portable(&file));
            prop_assert_eq!(&unpack(&file).unwrap(), &recording);
            let offset = offset.index(file.len());
            prop_assert!(unpack(&file[..offset]).is_err());
            file[offset] ^= 1;
            prop_assert!(!unpack(&file).is_ok_and(|read| read != recording));
        }
    }
}
