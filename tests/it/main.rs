//! The built binary and the library, tried against real servers, SQLite and Chromium.

mod agents;
mod architecture;
mod audit;
mod baseline;
mod changes;
mod faults;
mod fixes;
mod free_tier;
mod load;
mod nightly;
mod panel;
mod probes;
mod project;
mod providers;
mod real_shop;
mod replay;
mod reports;
mod reuse;
mod secrets;
mod setup;
mod shopper;
mod site_tools;
mod stored;
mod study;
mod support;
