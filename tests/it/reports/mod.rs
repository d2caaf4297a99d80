//! The report formats, the pages in Chromium, comparisons and the gates.

mod commands;
mod formats;
mod gates;
mod pages;
mod samples;
