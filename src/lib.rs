//! Measures whether an AI agent that was told to buy from a site can do it.

pub mod agent_script;
pub mod browser;
pub mod checks;
pub mod cli;
pub mod config;
pub mod demo;
pub mod facts;
#[cfg(test)]
mod fake_site;
pub mod fixes;
pub mod formats;
pub mod gather;
pub mod judge;
pub mod limits;
pub mod models;
pub mod policy;
mod process;
pub mod record;
pub mod replay;
pub mod report;
pub mod run;
pub mod score;
pub mod store;
pub mod verdict;
pub mod web;

/// Property tests draw the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(402),
        failure_persistence: None,
        ..Default::default()
    }
}
