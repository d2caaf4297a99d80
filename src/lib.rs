//! Measures whether an AI agent that was told to buy from a site can do it.
//!
//! [`score_site`] runs the static checks on one site:
//!
//! ```no_run
//! # async fn example() -> Result<(), asrs::run::ScoreError> {
//! let report = asrs::score_site("shop.example").await?;
//! println!("{}: {}", report.header.domain, report.rollup.grade);
//! # Ok(())
//! # }
//! ```
//!
//! For shoppers, a list of sites or a history, use a [`run::Runner`]. This sends the baseline shopper, which needs
//! Chromium but no key, and prints each report as Markdown:
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use asrs::config::Panel;
//! use asrs::record::Site;
//! use asrs::report::{Renderer, markdown};
//! use asrs::run::{Options, PanelOptions, Runner, Start};
//! use asrs::store::Store;
//! use asrs::web::{Proxies, Web};
//!
//! # async fn example() -> anyhow::Result<()> {
//! let mut options = Options::default();
//! options.panel = Panel::built_in("baseline").transpose()?.map(PanelOptions::new);
//! let site: Site = "shop.example".parse()?;
//! let store = Store::open(".asrs".as_ref())?;
//! let web = Web::new(Proxies::from_environment()?, None)?;
//!
//! let runner = Runner::begin(store, web, options, vec![site.into()], Start::Alone, Arc::new(())).await?;
//! let mut reports = runner.reports(false)?;
//! while let Some(card) = reports.next().await? {
//!     print!("{}", markdown::Card.add(&card)?);
//! }
//! # Ok(())
//! # }
//! ```

#![deny(missing_docs)]

pub mod config;
pub mod record;
pub mod report;
pub mod run;
pub mod store;
pub mod web;

mod agent_script;
// The benchmarks and tests time and drive it from another process. It is no part of the library's interface.
#[doc(hidden)]
pub mod browser;
mod checks;
mod cli;
mod demo;
mod facts;
#[cfg(test)]
mod fake_site;
mod fixes;
mod formats;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod gather;
mod judge;
mod limits;
mod models;
mod policy;
mod process;
mod replay;
mod score;
mod verdict;

#[doc(hidden)]
pub use cli::main;
pub use run::score_site;

/// Property tests draw the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(402),
        failure_persistence: None,
        ..Default::default()
    }
}
