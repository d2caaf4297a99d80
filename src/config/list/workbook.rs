//! The cells of an `.xlsx` workbook, as text.
//!
//! A list needs only strings, so this reads them straight from the workbook's XML, within limits. A general
//! spreadsheet library would add a dozen crates to the build, and fills in every empty cell of a sheet.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::sync::LazyLock;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rawzip::{CompressionMethod, ZipArchive, ZipSliceArchive};
use regex::{Captures, Regex};

use super::Row;

/// The most that a workbook's parts are unpacked to, and the most text that its cells may hold.
const MOST_BYTES: usize = 256 << 20;
/// Cells further right are not read.
const MOST_COLUMNS: usize = 256;

/// Why a workbook cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum WorkbookError {
    /// It is some other archive, such as an OpenDocument or Numbers file.
    #[error("it is not an .xlsx workbook. Save it as .xlsx or as CSV")]
    Foreign,
    /// It is past the limit.
    #[error("it unpacks to over the limit of {} MB", MOST_BYTES >> 20)]
    TooLarge,
    /// Its archive or XML is broken in this way.
    #[error("the workbook is damaged ({0}). Save it again")]
    Damaged(String),
}

fn damaged(error: impl std::fmt::Display) -> WorkbookError {
    WorkbookError::Damaged(error.to_string())
}

pub(super) struct Sheet {
    pub name: String,
    pub rows: Vec<Row>,
}

struct Workbook<'a> {
    archive: ZipSliceArchive<&'a [u8]>,
    /// What is left of the limit.
    room: usize,
}

/// The sheets that are not hidden, in the order of their tabs.
pub(super) fn sheets(file: &[u8]) -> Result<Vec<Sheet>, WorkbookError> {
    let mut workbook = Workbook { archive: ZipArchive::from_slice(file).map_err(damaged)?, room: MOST_BYTES };
    let index = workbook.part("xl/workbook.xml")?.ok_or(WorkbookError::Foreign)?;
    let links = workbook.part("xl/_rels/workbook.xml.rels")?.unwrap_or_default();
    let links = elements(&links, "Relationship")?;
    let mut linked_part = |key: &str, is_wanted: &dyn Fn(&str) -> bool| {
        let link = links.iter().find(|link| link.get(key).is_some_and(|value| is_wanted(value)));
        let Some(target) = link.and_then(|link| link.get("Target")) else { return Ok(None) };
        workbook.part(&target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned))
    };
    let strings = shared_strings(&linked_part("Type", &|kind| kind.ends_with("/sharedStrings"))?.unwrap_or_default())?;
    let mut room = MOST_BYTES;
    let mut sheets = Vec::new();
    for tab in elements(&index, "sheet")? {
        if tab.get("state").is_none_or(|state| state == "visible") {
            let xml = linked_part("Id", &|id| tab.get("id").is_some_and(|wanted| wanted == id))?;
            let rows = rows(&xml.ok_or_else(|| damaged("a sheet is missing"))?, &strings, &mut room)?;
            sheets.push(Sheet { name: tab.get("name").cloned().unwrap_or_default(), rows });
        }
    }
    Ok(sheets)
}

impl Workbook<'_> {
    fn part(&mut self, path: &str) -> Result<Option<String>, WorkbookError> {
        let mut entries = self.archive.entries();
        while let Some(listed) = entries.next_entry().map_err(damaged)? {
            if !listed.file_path().as_bytes().eq_ignore_ascii_case(path.as_bytes()) {
                continue;
            }
            let entry = self.archive.get_entry(listed.wayfinder()).map_err(damaged)?;
            let unpacked: Box<dyn Read> = match listed.compression_method() {
                CompressionMethod::STORE => Box::new(entry.data()),
                CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(entry.data())),
                _ => return Err(WorkbookError::Foreign),
            };
            let mut bytes = Vec::new();
            entry.verifying_reader(unpacked).take(self.room as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
            self.room = self.room.checked_sub(bytes.len()).ok_or(WorkbookError::TooLarge)?;
            return String::from_utf8(bytes).map(Some).map_err(damaged);
        }
        Ok(None)
    }
}

/// An element's attributes, by their names without a prefix.
type Attributes = HashMap<String, String>;

fn attributes(tag: &BytesStart<'_>) -> Result<Attributes, WorkbookError> {
    let pairs = tag.attributes().map(|attribute| {
        let attribute = attribute.map_err(damaged)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?;
        Ok((attribute.key.local_name().as_ref().to_owned(), value.into_owned()))
    });
    pairs.collect()
}

/// Hands each element to `visit` as it opens, with the reader from which its content can be taken.
fn each_element<'a>(
    xml: &'a str,
    mut visit: impl FnMut(&BytesStart<'a>, &mut Reader<&'a [u8]>) -> Result<(), WorkbookError>,
) -> Result<(), WorkbookError> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(tag) => visit(&tag, &mut reader)?,
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn elements(xml: &str, name: &str) -> Result<Vec<Attributes>, WorkbookError> {
    let mut found = Vec::new();
    each_element(xml, |tag, _| {
        if tag.local_name().as_ref() == name {
            found.push(attributes(tag)?);
        }
        Ok(())
    })?;
    Ok(found)
}

/// The text of a cell or a shared string: its value, or all its runs without their phonetic guides.
fn text(tag: &BytesStart<'_>, reader: &mut Reader<&[u8]>) -> Result<String, WorkbookError> {
    let mut text = String::new();
    each_element(&reader.read_text(tag.name()).map_err(damaged)?, |inner, reader| {
        match inner.local_name().as_ref() {
            "t" | "v" => {
                let escaped = reader.read_text(inner.name()).map_err(damaged)?;
                text += &unescape_controls(&quick_xml::escape::unescape(&escaped).map_err(damaged)?);
            }
            "rPh" => {
                reader.read_to_end(inner.name()).map_err(damaged)?;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(text)
}

/// A workbook writes a character that XML cannot hold as `_x000D_`.
fn unescape_controls(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new("_x([0-9A-Fa-f]{4})_").expect("a literal"));
    ESCAPE.replace_all(text, |found: &Captures<'_>| {
        let character = u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32);
        character.map_or_else(|| found[0].to_owned(), String::from)
    })
}

fn shared_strings(xml: &str) -> Result<Vec<String>, WorkbookError> {
    let mut strings = Vec::new();
    each_element(xml, |tag, reader| {
        if tag.local_name().as_ref() == "si" {
            strings.push(text(tag, reader)?);
        }
        Ok(())
    })?;
    Ok(strings)
}

fn rows(xml: &str, strings: &[String], room: &mut usize) -> Result<Vec<Row>, WorkbookError> {
    let mut rows = Vec::<Row>::new();
    let mut next_column = 0;
    each_element(xml, |tag, reader| {
        match (tag.local_name().as_ref(), rows.last_mut()) {
            ("row", last) => {
                let next_line = last.map_or(1, |last| last.line.saturating_add(1));
                let line = attributes(tag)?.get("r").and_then(|number| number.parse().ok()).unwrap_or(next_line);
                rows.pop_if(|last| last.cells.is_empty());
                rows.push(Row { line, cells: Vec::new() });
                next_column = 0;
            }
            ("c", Some(row)) => {
                let attributes = attributes(tag)?;
                let column = attributes.get("r").and_then(|reference| column_of(reference)).unwrap_or(next_column);
                next_column = column.saturating_add(1);
                let value = text(tag, reader)?;
                let value = match attributes.get("t").map(String::as_str) {
                    Some("s") if !value.is_empty() => {
                        let shared = value.trim().parse().ok().and_then(|index: usize| strings.get(index));
                        shared.ok_or_else(|| damaged("a cell's text is missing"))?
                    }
                    _ => &value,
                };
                if !value.is_empty() && column < MOST_COLUMNS {
                    let added = (column + 1).saturating_sub(row.cells.len());
                    *room =
                        room.checked_sub(value.len() + added * size_of::<String>()).ok_or(WorkbookError::TooLarge)?;
                    row.cells.resize(row.cells.len() + added, String::new());
                    row.cells[column].clone_from(value);
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(rows)
}

/// The column of a reference such as `AB12`, from 0.
fn column_of(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters.fold(0, |number, letter| number * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}
