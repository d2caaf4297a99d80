//! Reading the text files that users bring.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};

use super::stderr::note;
use crate::config::{Panel, Prompts, Source, panel};
use crate::judge::labels::Labels;

/// Far above any rubric, panel or prompt.
pub const SETTINGS_LIMIT: u64 = 1 << 20;

/// Above an edited export of 10,000 sites.
const LABELS_LIMIT: u64 = 256 << 20;

/// A file's text with its name.
pub struct TextFile {
    pub name: String,
    pub text: String,
}

/// A file's name and bytes. `-` is standard input.
pub fn open(path: &Path) -> anyhow::Result<(String, Box<dyn Read>)> {
    if path == Path::new("-") {
        return Ok(("standard input".into(), Box::new(std::io::stdin())));
    }
    let name = path.display().to_string();
    let file = std::fs::File::open(path).with_context(|| cannot_read(&name))?;
    Ok((name, Box::new(file)))
}

/// Whether the file's extension is one of `endings`, in any letter case.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

/// The context of an error in reading the file called `name`.
pub fn cannot_read(name: &str) -> String {
    format!("cannot read {name}")
}

/// All the bytes of a file, which must be at most `limit`.
pub fn read_limited(name: &str, source: impl Read, limit: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).with_context(|| cannot_read(name))?;
    anyhow::ensure!(bytes.len() as u64 <= limit, "{name} is over the limit of {} MB", limit >> 20);
    Ok(bytes)
}

impl TextFile {
    /// Reads a file of the user's own words, as [`Self::exact`] does.
    pub fn read(path: &Path, limit: u64) -> anyhow::Result<Self> {
        let (name, source) = open(path)?;
        let bytes = read_limited(&name, source, limit)?;
        Self::exact(name, &bytes)
    }

    /// Takes UTF-8, or UTF-16 with a byte-order mark, and refuses a file in which anything but a comment would be garbled.
    pub fn exact(name: String, bytes: &[u8]) -> anyhow::Result<Self> {
        match Self::with_first_damage(name, bytes)? {
            (file, None) => Ok(file),
            (Self { name, .. }, Some(line)) => {
                bail!("{name}:{line}: this is not UTF-8. Save the file as UTF-8 (in Excel, as \"CSV UTF-8\" or .xlsx)")
            }
        }
    }

    /// Reads a program's output, which is worth having even with some letters lost.
    pub fn decode(name: String, source: impl Read, limit: u64) -> anyhow::Result<Self> {
        let bytes = read_limited(&name, source, limit)?;
        let (file, damage) = Self::with_first_damage(name, &bytes)?;
        if let Some(line) = damage {
            note(&format!(
                "{}:{line}: this is not UTF-8, so accented letters are lost. Save the file as UTF-8",
                file.name
            ));
        }
        Ok(file)
    }

    fn with_first_damage(name: String, bytes: &[u8]) -> anyhow::Result<(Self, Option<usize>)> {
        let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
        if text.contains('\0') {
            bail!("{name} is not a text file. Save it as plain text or CSV, in UTF-8");
        }
        let is_garbled = |line: &str| {
            let is_comment = line.trim_start().starts_with("# ") && !line.contains('\r');
            damaged && line.contains(char::REPLACEMENT_CHARACTER) && !is_comment
        };
        let damage = text.lines().position(is_garbled).map(|index| index + 1);
        Ok((Self { name, text: text.into_owned() }, damage))
    }

    pub fn source(&self) -> Source<'_> {
        Source { name: &self.name, text: &self.text }
    }
}

/// A CSV file of labels.
pub fn read_labels(path: &Path) -> anyhow::Result<Labels> {
    Ok(Labels::parse(TextFile::read(path, LABELS_LIMIT)?.source())?)
}

/// A panel by path or by built-in name.
pub fn read_panel(name: &str) -> anyhow::Result<Panel> {
    let path = Path::new(name);
    if path.exists() && !path.is_dir() {
        return Ok(Panel::parse(TextFile::read(path, SETTINGS_LIMIT)?.source())?);
    }
    // An installed binary has no panels/ folder, and the manual's commands should still work.
    let bare = name.strip_prefix("panels/").and_then(|file| file.strip_suffix(".yaml")).unwrap_or(name);
    let Some(built_in) = Panel::built_in(bare) else {
        bail!(
            "there is no panel file {name:?}. The built-in panels are {}",
            panel::BUILT_IN.map(|panel| panel.name).join(", ")
        );
    };
    Ok(built_in?)
}

/// The built-in prompts, with each `.hbs` file in `folder` in place of the one of its name.
pub fn read_prompts(folder: Option<&Path>) -> anyhow::Result<Prompts> {
    let mut files = Vec::new();
    if let Some(folder) = folder {
        for entry in
            std::fs::read_dir(folder).with_context(|| format!("cannot read the folder {}", folder.display()))?
        {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if let Some(name) = name.strip_suffix(".hbs").filter(|name| !name.starts_with('.')) {
                files.push((name.to_owned(), TextFile::read(&path, SETTINGS_LIMIT)?));
            }
        }
        anyhow::ensure!(!files.is_empty(), "{} has no .hbs file", folder.display());
    }
    Ok(Prompts::new(&files.iter().map(|(name, file)| (name.as_str(), file.source())).collect::<Vec<_>>())?)
}
