//! SARIF 2.1.0: a result for each check that found a defect, and for each diagnostic.

use indexmap::IndexMap;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Renderer;
use super::labels::title;
use crate::judge::{Report, Scorecard, Severity};
use crate::score::{CheckResult, Status};

const OPENING: &str = r#"{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json","version":"2.1.0","runs":[{"columnKind":"unicodeCodePoints","results":["#;
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// One run. Its results come first, so that they can be written before all the rules are known.
#[derive(Default)]
pub struct Log {
    rules: IndexMap<String, Value>,
    /// The reports that were not measured in full, each with the causes.
    incomplete: Vec<String>,
    has_results: bool,
}

/// Square brackets would make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

/// A site is given as a relative path, because GitHub refuses a log that has an `https` location.
fn location(report: &Report, region: Value) -> Value {
    let name = report.header.name();
    let relative = || utf8_percent_encode(name.trim_start_matches("./"), NOT_IN_A_PATH).to_string();
    let uri = url::Url::from_file_path(name).map_or_else(|()| relative(), String::from);
    json!([{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}])
}

/// The first line of the subject's own file that the evidence cites.
fn cited_line(report: &Report, check: &CheckResult) -> Option<u32> {
    check.evidence.sources.iter().find_map(|citation| {
        let place = citation.source.strip_prefix(&report.header.domain)?.strip_prefix(':')?;
        place.split(':').next()?.parse().ok().filter(|line| *line > 0)
    })
}

impl Log {
    fn rule(&mut self, id: &str, description: impl FnOnce() -> String) -> usize {
        let entry = self.rules.entry(id.to_owned());
        let index = entry.index();
        entry.or_insert_with(|| json!({"id": id, "shortDescription": message(&description())}));
        index
    }
}

impl Renderer for Log {
    fn begin(&mut self) -> anyhow::Result<String> {
        Ok(OPENING.to_owned())
    }

    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let (report, name, mut results) = (&card.report, card.report.header.name(), Vec::new());
        for check in report.checks.iter().filter(|check| check.is_defect()) {
            let text = format!("{name} earned {}. {} {}", check.earned(), check.evidence.summary, check.remediation);
            let level = match check.status {
                _ if report.rollup.caps_applied.contains(&check.finding) => "error",
                Status::Fail => "warning",
                _ => "note",
            };
            let identity = blake3::hash(format!("{name}\n{}", check.check_id).as_bytes());
            results.push(json!({
                "ruleId": check.check_id,
                "ruleIndex": self.rule(&check.check_id, || card.aim(check)),
                "level": level,
                "message": message(text.trim_end()),
                "locations": location(report, json!({"startLine": cited_line(report, check).unwrap_or(1)})),
                "partialFingerprints": {"check/v1": identity.to_hex()[..32]},
                "properties": {"finding": check.finding, "points": check.points, "maxPoints": check.max_points},
            }));
        }
        for fault in &report.diagnostics {
            results.push(json!({
                "ruleId": fault.code,
                "ruleIndex": self.rule(&fault.code, || title(&fault.code)),
                "level": if fault.severity == Severity::Info { "note".to_owned() } else { fault.severity.to_string() },
                "message": message(&fault.message),
                "locations": location(report, json!({"startLine": fault.line.max(1), "startColumn": fault.column.max(1)})),
            }));
        }
        if !report.is_complete() {
            self.incomplete.push(format!("{name}: {}", card.caveats().join(" ")));
        }
        let lines = results.iter().map(|result| {
            let comma = if std::mem::replace(&mut self.has_results, true) { "," } else { "" };
            format!("{comma}\n{result}")
        });
        Ok(lines.collect())
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let rules = self.rules.values().collect_vec();
        let tool = json!({"driver": {"name": "asrs", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        let notes =
            self.incomplete.iter().map(|text| json!({"level": "error", "message": message(text)})).collect_vec();
        let invocation = json!({"executionSuccessful": notes.is_empty(), "toolExecutionNotifications": notes});
        Ok(format!("\n],\"tool\":{tool},\"invocations\":[{invocation}]}}]}}\n"))
    }
}
