//! Keeps `docs/checks.md` the same as the registries. `UPDATE_DOCS=1 cargo test manual` rewrites it.

use std::fmt::Write;

use super::{CHECKS, FREE_TIER};
use crate::checks::{Check, Finding, panel};
use crate::config::rubric::{Known, Rubric, SITE_RUBRIC};

const MARK: &str = "<!-- What follows is generated: UPDATE_DOCS=1 cargo test manual -->\n";

fn entry<Judge>(check: &Check<Judge>) -> (&'static str, &'static str, &'static [&'static Finding]) {
    (check.id, check.why, check.findings)
}

#[test]
fn the_page_of_checks_has_not_drifted() {
    let entries: Vec<_> =
        CHECKS.iter().map(entry).chain(panel::CHECKS.iter().map(entry)).chain([entry(&FREE_TIER)]).collect();
    let findings = entries.iter().flat_map(|(.., findings)| *findings).map(|finding| finding.slug).collect();
    let rubric = Rubric::parse(
        SITE_RUBRIC,
        &Known { checks: entries.iter().map(|(id, ..)| *id).collect(), findings, built_in: &[] },
    )
    .unwrap();
    assert_eq!(rubric.checks.len(), entries.len());

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/checks.md");
    let written = std::fs::read_to_string(path).unwrap();
    let mut page = format!("{}{MARK}", written.split_once(MARK).unwrap().0);
    for (pillar, weight) in &rubric.pillar_weights {
        writeln!(page, "\n## {}{} ({:.0}% of the score)", pillar[..1].to_uppercase(), &pillar[1..], weight * 100.0)
            .unwrap();
        for spec in rubric.checks.iter().filter(|spec| spec.pillar == *pillar) {
            let (id, why, findings) = entries.iter().find(|(id, ..)| *id == spec.id).unwrap();
            let mode = if CHECKS.iter().any(|check| check.id == *id) { "static" } else { "behavioral" };
            writeln!(
                page,
                "\n### `{id}`\n\n{} points, {mode}. {why}\n\n| Finding | Meaning | Fix |\n|---|---|---|",
                spec.max_points
            )
            .unwrap();
            for Finding { slug, meaning, fix } in *findings {
                let cap = rubric.caps.get(*slug).map(|cap| format!(" It caps the score at {cap}.")).unwrap_or_default();
                writeln!(page, "| `{slug}` | {meaning}{cap} | {fix} |").unwrap();
            }
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    } else {
        assert!(page == written, "docs/checks.md is out of date. Run: UPDATE_DOCS=1 cargo test manual");
    }
}
