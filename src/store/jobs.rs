//! Recording jobs as they happen, and reading them back.

use std::sync::{Arc, OnceLock};

use rusqlite::Connection;

use super::packing::{pack, unpack};
use super::{EntryId, Store, StoreError, entry_id};
use crate::record::{Entry, Event, Job, JobKey, JobState, Recording, Run, Site};

/// Where one attempt at a job records its events.
#[derive(Clone)]
pub struct JobLog {
    store: Store,
    /// Set by the writer, which takes writes in order.
    row: Arc<OnceLock<i64>>,
    /// The site whose credentials are kept out of the record, if it has any.
    protected: Option<Arc<Site>>,
}

impl JobLog {
    /// The same log, with the site's credentials taken out of every event, whoever records it.
    pub fn redacting(self, site: &Site) -> Self {
        Self { protected: (!site.credentials().is_empty()).then(|| Arc::new(site.clone())), ..self }
    }

    /// Adds an event to the attempt.
    pub fn record(&self, event: Event) {
        let event = match &self.protected {
            Some(site) => site.credentials().redactor().event(event),
            None => event,
        };
        let row = self.row.clone();
        self.store.0.writer.write(move |connection| insert_event(connection, row.get().copied(), event));
    }

    /// Waits until all that was recorded is on disk.
    pub async fn commit(&self) -> Result<(), StoreError> {
        self.store.commit().await
    }

    /// See [`Store::spent_this_month`].
    pub(crate) async fn spent_this_month(&self) -> Result<f64, StoreError> {
        self.store.query(Store::spent_this_month).await
    }

    /// Ends the attempt, and waits until that is on disk.
    pub async fn finish(&self, state: JobState) -> Result<(), StoreError> {
        let row = self.row.clone();
        self.store.0.writer.write(move |connection| {
            let mut update = connection.prepare_cached("UPDATE jobs SET state = ? WHERE id = ?")?;
            update.execute((<&str>::from(state), row.get()))?;
            Ok(())
        });
        self.commit().await
    }
}

/// How much of a recording is read.
pub(crate) enum Detail {
    Whole,
    /// All but the events of the probes, which are most of a site's bytes. Failed probes keep their cause.
    WithoutPages,
    /// Every attempt, with no events.
    Outline,
    /// The attempts at one job.
    Job(JobKey),
}

impl Store {
    /// Begins an attempt at a job.
    pub(crate) fn begin(&self, id: &EntryId, key: JobKey) -> JobLog {
        let log = JobLog { store: self.clone(), row: Arc::default(), protected: None };
        let id = id.clone();
        let row = log.row.clone();
        let job = Job { key, started_at: jiff::Timestamp::now(), state: JobState::Started, events: Vec::new() };
        self.0.writer.write(move |connection| {
            let inserted = insert_job(connection, entry_id(connection, &id)?, job)?;
            row.get_or_init(|| inserted);
            Ok(())
        });
        log
    }

    /// Adds an attempt that was made elsewhere.
    pub(crate) fn add_job(&self, id: &EntryId, job: Job) {
        let id = id.clone();
        self.0.writer.write(move |connection| insert_job(connection, entry_id(connection, &id)?, job).map(drop));
    }

    /// Makes `jobs` the whole recording of an entry, in one step, so that doing it twice is harmless.
    pub(crate) fn put_jobs(&self, id: &EntryId, jobs: Vec<Job>) {
        let id = id.clone();
        self.0.writer.write(move |connection| {
            let entry = entry_id(connection, &id)?;
            connection
                .prepare_cached("DELETE FROM events WHERE job IN (SELECT id FROM jobs WHERE entry = ?)")?
                .execute([entry])?;
            connection.prepare_cached("DELETE FROM jobs WHERE entry = ?")?.execute([entry])?;
            jobs.into_iter().try_for_each(|job| insert_job(connection, entry, job).map(drop))
        });
    }

    /// All that is recorded at `id`, which holds `entry` of `run`.
    pub(crate) fn recording(&self, run: &Arc<Run>, id: &EntryId, entry: &Entry) -> Result<Recording, StoreError> {
        self.recording_in(&Detail::Whole, run, id, entry)
    }

    pub(crate) fn recording_in(
        &self,
        detail: &Detail,
        run: &Arc<Run>,
        id: &EntryId,
        entry: &Entry,
    ) -> Result<Recording, StoreError> {
        self.read(|connection| {
            let mut attempts = attempts(connection, entry_id(connection, id)?)?;
            if let Detail::Job(key) = detail {
                attempts.retain(|(_, job)| job.key == *key);
            }
            for (row, job) in &mut attempts {
                let is_wanted = match detail {
                    Detail::Whole | Detail::Job(_) => true,
                    Detail::WithoutPages => job.key != JobKey::Probes || job.state != JobState::Done,
                    Detail::Outline => false,
                };
                if is_wanted {
                    job.events = events(connection, *row)?;
                }
            }
            Ok(Recording {
                run: run.clone(),
                entry: entry.clone(),
                jobs: attempts.into_iter().map(|(_, job)| job).collect(),
            })
        })
    }
}

/// An entry's attempts without their events, each with its row.
fn attempts(connection: &Connection, entry: i64) -> Result<Vec<(i64, Job)>, StoreError> {
    let mut select =
        connection.prepare_cached("SELECT id, key, started_at, state FROM jobs WHERE entry = ? ORDER BY id")?;
    let rows = select.query_and_then([entry], |row| {
        let text = |column| row.get::<_, String>(column);
        let job = Job {
            key: serde_json::from_str(&text(1)?)?,
            started_at: serde_json::from_value(text(2)?.into())?,
            state: serde_json::from_value(text(3)?.into())?,
            events: Vec::new(),
        };
        Ok((row.get(0)?, job))
    })?;
    rows.collect()
}

fn insert_job(connection: &Connection, entry: i64, job: Job) -> Result<i64, StoreError> {
    let mut insert =
        connection.prepare_cached("INSERT INTO jobs (entry, key, started_at, state) VALUES (?, ?, ?, ?)")?;
    let row = insert.insert((
        entry,
        serde_json::to_string(&job.key)?,
        job.started_at.to_string(),
        <&str>::from(job.state),
    ))?;
    job.events.into_iter().try_for_each(|event| insert_event(connection, Some(row), event))?;
    Ok(row)
}

fn insert_event(connection: &Connection, job: Option<i64>, mut event: Event) -> Result<(), StoreError> {
    let body = event.body_mut().map(std::mem::take).filter(|body| !body.is_empty());
    let hash = body.map(|body| insert_body(connection, &body)).transpose()?;
    let mut insert = connection.prepare_cached("INSERT INTO events (job, spend, body, event) VALUES (?, ?, ?, ?)")?;
    insert.execute((job, event.spend(), hash, serde_json::to_string(&event)?))?;
    Ok(())
}

fn insert_body(connection: &Connection, body: &[u8]) -> Result<[u8; 32], StoreError> {
    let hash = *blake3::hash(body).as_bytes();
    if !connection.prepare_cached("SELECT 1 FROM bodies WHERE hash = ?")?.exists([hash])? {
        connection.prepare_cached("INSERT INTO bodies (hash, zstd) VALUES (?, ?)")?.execute((hash, pack(body)?))?;
    }
    Ok(hash)
}

pub(super) fn events(connection: &Connection, job: i64) -> Result<Vec<Event>, StoreError> {
    let sql = "SELECT event, zstd FROM events LEFT JOIN bodies ON hash = body WHERE job = ? ORDER BY events.id";
    let mut select = connection.prepare_cached(sql)?;
    select.query_and_then([job], read_event)?.collect()
}

/// Reads a row of an event's JSON and its packed body.
pub(super) fn read_event(row: &rusqlite::Row<'_>) -> Result<Event, StoreError> {
    let mut event: Event = serde_json::from_str(&row.get::<_, String>(0)?)?;
    if let (Some(body), Some(packed)) = (event.body_mut(), row.get::<_, Option<Vec<u8>>>(1)?) {
        *body = unpack(&packed)?.into();
    }
    Ok(event)
}
