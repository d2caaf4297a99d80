//! What a caller adds to a request in order to draw on an allowance.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::facts::operation::is_opt_in;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::markup::flatten;
use crate::formats::pattern;

/// How far from a name and its value the word that says where they go may stand.
const REACH: usize = 32;

/// A name, what joins it to its value, and the value.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"([A-Za-z][A-Za-z0-9_-]*)",
        r#"(=|(?:" ?)?: ?"?|[`"']? (?:request |query |body )?(?:header |parameter |field )?"#,
        r#"(?:set to|with (?:the )?value|to) [`"']?)"#,
        r"((?:Bearer )?[A-Za-z0-9][A-Za-z0-9_.=-]*)",
    ))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Header,
    Query,
    Body,
}

#[derive(Debug)]
pub struct OptIn {
    pub place: Place,
    pub name: String,
    pub value: String,
}

impl OptIn {
    /// Whether its own name or value speaks of a trial.
    pub fn is_plain(&self) -> bool {
        is_opt_in(&self.name, &self.value)
    }

    /// The likeliest opt-in that a passage names.
    pub fn in_prose(passage: &str) -> Option<Self> {
        // One pair's value may be the next one's name, as in "Header: x-trial: on".
        let next = |pair: &Captures| PAIR.captures_at(passage, pair.get(3)?.start());
        let pairs = std::iter::successors(PAIR.captures(passage), next);
        pairs.filter_map(|pair| Self::read(passage, &pair)).min_by_key(|opt_in| (!opt_in.is_plain(), opt_in.place))
    }

    /// An opt-in that JSON gives as `"header": "x-trial: on"`, or as a `header` with a `value`.
    pub fn in_manifest(manifest: &Value) -> Option<Self> {
        let mut items = Vec::new();
        flatten(manifest, "", &mut items);
        items.iter().find_map(|item| {
            let (_, header) = item.properties.iter().find(|(key, _)| key.to_ascii_lowercase().ends_with("header"))?;
            let value = item.get(&["value"]).map(|value| format!(": {value}")).unwrap_or_default();
            Self::in_prose(&format!("header `{header}{value}`")).filter(Self::is_plain)
        })
    }

    fn read(passage: &str, pair: &Captures) -> Option<Self> {
        let at = pair.get_match().range();
        let name = &pair[1];
        let joint = &pair[2];
        let value = pair[3].trim_end_matches('.');
        let before = &passage[..at.start];
        let is_plain = is_opt_in(name, value);
        let is_json = joint.starts_with('"') && joint.contains(':');
        let is_set_off = before.ends_with(['`', '"', '\'']) || name.contains('-') || joint == "=";
        let place = match stated_place(passage, &at) {
            _ if ["content-type", "accept"].contains(&name.to_ascii_lowercase().as_str()) => return None,
            _ if before.ends_with(['?', '&']) && joint == "=" => {
                // In a whole address, most parameters are the call's own.
                (is_plain || before.ends_with("`?")).then_some(Place::Query)?
            }
            Some(Place::Header) if is_json && name.contains('-') => Place::Header,
            // So are most fields of a whole example.
            _ if is_json => (is_plain || before.ends_with("`\"")).then_some(Place::Body)?,
            _ if is_plain && name.contains('-') && joint.starts_with(':') => Place::Header,
            Some(Place::Header) if joint == "=" && !name.contains('-') && is_plain => Place::Query,
            Some(place) if is_set_off && (is_plain || place == Place::Header && joint != "=") => place,
            Some(Place::Query) if joint == "=" => Place::Query,
            Some(place) if is_plain && stated_place(joint, &(0..0)).is_some() => place,
            _ if is_plain && joint == "=" => Place::Query,
            _ if is_plain && name.contains('-') && is_opt_in(name, "") => Place::Header,
            _ => return None,
        };
        Some(Self { place, name: name.to_owned(), value: value.to_owned() })
    }
}

/// The place that is named nearest to a range.
fn stated_place(passage: &str, at: &Range<usize>) -> Option<Place> {
    let from = passage.floor_char_boundary(at.start.saturating_sub(REACH));
    let near = fold(&passage[from..passage.floor_char_boundary(at.end + REACH)]);
    let distance =
        |word: Range<usize>| at.start.saturating_sub(from + word.end) + (from + word.start).saturating_sub(at.end);
    let places = [(Place::Header, &WORDS.in_header), (Place::Query, &WORDS.in_query), (Place::Body, &WORDS.in_body)];
    let named =
        places.into_iter().filter_map(|(place, words)| Some((words.find_all(&near).map(distance).min()?, place)));
    named.min().map(|(_, place)| place)
}
