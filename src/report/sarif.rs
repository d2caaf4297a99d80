//! SARIF 2.1.0 for code scanning: a result for each check that found a defect, and for each diagnostic.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Renderer;
use super::labels::{check_name, title};
use crate::judge::{Diagnostic, Report, Scorecard, Severity};
use crate::score::{CheckResult, Status};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// GitHub refuses a run that has more results than this.
const MOST_RESULTS: usize = 25_000;

/// One run. It is written at the end, so that only the mildest results are left out of a long one.
#[derive(Default)]
pub struct Log {
    rules: IndexMap<String, Value>,
    /// The results as JSON, the gravest level first. No level keeps more than a run can hold.
    results: BTreeMap<Severity, Vec<String>>,
    found: usize,
    /// The reports that were not measured in full, each with the causes.
    incomplete: Vec<String>,
    /// What the first report was measured with.
    measured_with: Option<Value>,
}

/// What a rule looks for, and what to do about it.
struct RuleText {
    name: String,
    description: String,
    help: String,
}

/// Square brackets would make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

/// From a diagnostic's column to the end of its line, or else the start of the file.
///
/// A site is given as a relative path, because GitHub refuses a log that has an `https` location.
fn locations(report: &Report, at: Option<&Diagnostic>) -> Value {
    let name = report.header.name();
    let relative = || utf8_percent_encode(name.trim_start_matches("./"), NOT_IN_A_PATH).to_string();
    let uri = url::Url::from_file_path(name).map_or_else(|()| relative(), String::from);
    let line = at.map_or(1, |at| at.line.max(1));
    let column = at.map_or(1, |at| at.column.max(1));
    let end = at.map_or(0, |at| at.source.chars().count() as u32).max(column) + 1;
    let region = json!({"startLine": line, "startColumn": column, "endLine": line, "endColumn": end});
    json!([{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}])
}

/// What tells one alert from another from run to run. It has no line number, so an alert can move with its line.
fn fingerprint(parts: &[&str]) -> String {
    blake3::hash(parts.join("\n").as_bytes()).to_hex()[..32].to_owned()
}

impl Log {
    /// Adds a result, and its rule if this is the rule's first.
    fn push(&mut self, id: &str, rule: impl FnOnce() -> RuleText, severity: Severity, mut result: Value) {
        self.found += 1;
        let kept = self.results.entry(severity).or_default();
        if kept.len() == MOST_RESULTS {
            return;
        }
        let entry = self.rules.entry(id.to_owned());
        result["ruleId"] = json!(id);
        result["ruleIndex"] = json!(entry.index());
        result["level"] = json!(level(severity));
        kept.push(result.to_string());
        entry.or_insert_with(|| {
            let RuleText { name, description, help } = rule();
            json!({
                "id": id,
                "shortDescription": message(&name),
                "fullDescription": message(&description),
                "help": message(&help),
            })
        });
    }

    fn add_check(&mut self, card: &Scorecard, check: &CheckResult) {
        let report = &card.report;
        let name = report.header.name();
        let severity = match check.status {
            _ if report.rollup.caps_applied.contains(&check.finding) => Severity::Error,
            Status::Fail => Severity::Warning,
            _ => Severity::Info,
        };
        let text = format!("{name} earned {}. {} {}", check.earned(), check.evidence.summary, check.remediation);
        let first_fault = report.diagnostics.iter().find(|diagnostic| diagnostic.checks.contains(&check.check_id));
        let identity = fingerprint(&[name, &check.check_id]);
        let result = json!({
            "message": message(text.trim_end()),
            "locations": locations(report, first_fault),
            "partialFingerprints": {"primaryLocationLineHash": format!("{identity}:1"), "check/v1": identity},
            "properties": {"finding": check.finding, "points": check.points, "maxPoints": check.max_points},
        });
        let rule =
            || RuleText { name: check_name(&check.check_id), description: card.aim(check), help: help(card, check) };
        self.push(&check.check_id, rule, severity, result);
    }

    fn add_diagnostics(&mut self, card: &Scorecard) {
        let report = &card.report;
        let mut occurrences = HashMap::<_, usize>::new();
        for diagnostic in &report.diagnostics {
            let identity = fingerprint(&[report.header.name(), &diagnostic.code, diagnostic.source.trim()]);
            let occurrence = *occurrences.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(1);
            let result = json!({
                "message": message(&diagnostic.message),
                "locations": locations(report, Some(diagnostic)),
                "partialFingerprints": {"primaryLocationLineHash": format!("{identity}:{occurrence}")},
            });
            self.push(&diagnostic.code, || diagnostic_rule(card, diagnostic), diagnostic.severity, result);
        }
    }
}

/// A rule's help is shared by all its alerts, so it must not speak of one site or one finding.
fn help(card: &Scorecard, check: &CheckResult) -> String {
    let how = crate::checks::site::CHECKS.iter().find(|it| it.id == check.check_id).map(|it| it.why.to_owned());
    format!("{} Each alert says what was found and what to change.", how.unwrap_or_else(|| card.aim(check)))
}

fn diagnostic_rule(card: &Scorecard, diagnostic: &Diagnostic) -> RuleText {
    let name = title(&diagnostic.code);
    let checks = card.report.checks.iter().filter(|check| diagnostic.checks.contains(&check.check_id));
    let aims = checks.map(|check| format!(" It counts against this check: {}", card.aim(check))).join("");
    RuleText {
        description: format!("{name}, in an Agent Script file.{aims}"),
        help: "Each alert says what is wrong at its line. An error blocks the agent's release. After changing the \
               line, run `asrs agent` on the file again."
            .to_owned(),
        name,
    }
}

impl Renderer for Log {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let report = &card.report;
        for check in report.checks.iter().filter(|check| check.is_defect()) {
            self.add_check(card, check);
        }
        self.add_diagnostics(card);
        self.measured_with.get_or_insert_with(|| report.measured_with().collect());
        if !report.is_complete() {
            self.incomplete.push(format!("{}: {}", report.header.name(), card.caveats().join(" ")));
        }
        Ok(String::new())
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let rules = self.rules.values().collect_vec();
        let tool = json!({"driver": {"name": "asrs", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        let mut notes =
            self.incomplete.iter().map(|text| json!({"level": "error", "message": message(text)})).collect_vec();
        if self.found > MOST_RESULTS {
            let text = format!(
                "Only the gravest {MOST_RESULTS} of {} results are listed, as code scanning takes no more.",
                self.found
            );
            notes.push(json!({"level": "warning", "message": message(&text)}));
        }
        let invocation =
            json!({"executionSuccessful": self.incomplete.is_empty(), "toolExecutionNotifications": notes});
        let results = self.results.values().flatten().take(MOST_RESULTS).join(",\n");
        let properties = self.measured_with.take().unwrap_or_else(|| json!({}));
        let run = format!(
            r#""columnKind":"unicodeCodePoints","tool":{tool},"invocations":[{invocation}],"properties":{properties}"#
        );
        Ok(format!(
            "{{\"$schema\":\"{SCHEMA}\",\"version\":\"2.1.0\",\"runs\":[{{{run},\"results\":[\n{results}\n]}}]}}\n"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::samples::{agent, render};

    fn run(cards: &[Scorecard]) -> Value {
        serde_json::from_str::<Value>(&render(Log::default(), cards)).unwrap()["runs"][0].take()
    }

    fn fingerprints(card: Scorecard) -> Vec<String> {
        let results = run(&[card])["results"].take();
        let hash =
            |result: &Value| result["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned();
        results.as_array().unwrap().iter().map(hash).collect()
    }

    #[test]
    fn each_rule_has_the_texts_that_code_scanning_requires() {
        for rule in run(&[agent()])["tool"]["driver"]["rules"].as_array().unwrap() {
            for field in ["shortDescription", "fullDescription", "help"] {
                assert!(rule[field]["text"].as_str().is_some_and(|text| !text.is_empty()), "{rule}");
            }
        }
    }

    #[test]
    fn a_check_is_placed_at_its_first_fault() {
        let run = run(&[agent()]);
        let result = run["results"].as_array().unwrap().iter().find(|result| result["ruleId"] == "sitemap").unwrap();
        assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 12);
    }

    #[test]
    fn alerts_are_distinct_and_keep_their_fingerprints_when_lines_move() {
        let mut card = agent();
        card.report.diagnostics.push(Diagnostic { line: 20, ..card.report.diagnostics[0].clone() });
        let before = fingerprints(card.clone());
        assert!(before.iter().all_unique());
        card.report.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.line += 7);
        assert_eq!(fingerprints(card), before);
    }

    #[test]
    fn a_run_that_is_too_long_loses_its_mildest_results_and_says_so() {
        let mut noisy = agent();
        noisy.report.diagnostics =
            vec![Diagnostic { severity: Severity::Info, ..noisy.report.diagnostics[0].clone() }; MOST_RESULTS];
        let run = run(&[noisy, agent()]);
        assert_eq!(run["results"].as_array().unwrap().len(), MOST_RESULTS);
        assert_eq!(run["results"][0]["level"], "error");
        assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "warning");
    }
}
