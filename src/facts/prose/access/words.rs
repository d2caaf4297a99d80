//! The word lists of `words.yaml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::facts::prose::lexicon::Words;

pub static WORDS: LazyLock<AccessWords> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("words.yaml")).expect("the built-in word lists are valid"));

/// One field for each list in `words.yaml`, which says what they mean.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AccessWords {
    pub refusing: Words,
    pub permitting: Words,
    pub entering: Words,
    pub passing: Words,
    pub distrust: Words,
    pub unwilling: Words,
    pub passive: Words,
    pub by: Words,
    pub agents_own: Words,
    pub sites_own: Words,
    pub agent_barrier: Words,
    pub site_barrier: Words,
    pub tool_refusal: Words,
    pub wall: Words,
    pub refusing_status: Words,
    pub agent_tool: Words,
    pub the_site: Words,
    pub the_visit: Words,
    pub elsewhere: Words,
    pub beside_the_visit: Words,
    pub whole_site: Words,
    pub supposing: Words,
    pub loaded: Words,
    pub describing: Words,
    pub nothing_on_sale: Words,
    pub breakdown: Words,
    pub relaying: Words,
}
