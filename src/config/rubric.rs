//! A rubric: the only owner of points, weights, caps and bands.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;
use serde_saphyr::Spanned;

use super::source::{Fault, require};
use super::{ConfigError, Source};

/// What the version of a rubric has in it once `--only` has narrowed it.
pub const PARTIAL_MARK: &str = "+only-";

/// The Agentic Selling Readiness Score.
pub const SITE_RUBRIC: Source<'static> = Source { name: "asrs-0.4", text: include_str!("../../rubric/asrs-0.4.yaml") };

/// The points, weights, caps and grades that findings are priced by.
#[derive(Clone, Debug, PartialEq)]
pub struct Rubric {
    /// Scores are compared only within one version.
    pub version: String,
    /// Each pillar's weight in the overall score.
    pub pillar_weights: IndexMap<String, f64>,
    /// The highest score that a subject with each finding can get.
    pub caps: IndexMap<String, f64>,
    /// Each grade with its lowest score, best first. The last begins at 0.
    pub grade_bands: Vec<(f64, String)>,
    /// The checks that count, in the order in which reports show them.
    pub checks: Vec<CheckSpec>,
}

/// One check as a rubric prices it.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckSpec {
    /// The check's id, such as `llms_txt`.
    pub id: String,
    /// The pillar that it counts towards.
    pub pillar: String,
    /// What full marks earn.
    pub max_points: f64,
    /// What it looks for. It may be empty.
    pub desc: String,
}

/// The checks and findings that exist, so that a misspelt one is refused and not ignored.
pub struct Known {
    /// The checks' ids.
    pub checks: Vec<&'static str>,
    /// The findings' slugs.
    pub findings: Vec<&'static str>,
    /// The published rubrics, whose versions stand for their own numbers alone.
    pub built_in: &'static [Source<'static>],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RubricFile {
    version: Spanned<String>,
    pillar_weights: IndexMap<String, Spanned<f64>>,
    #[serde(default)]
    caps: IndexMap<String, Spanned<f64>>,
    grade_bands: Spanned<Vec<(Spanned<f64>, String)>>,
    checks: Spanned<Vec<CheckEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CheckEntry {
    id: Spanned<String>,
    pillar: Spanned<String>,
    max_points: Spanned<f64>,
    #[serde(default)]
    desc: String,
}

impl Rubric {
    /// An edited copy that kept a built-in's version gets a suffix, so that it is never compared with the original.
    pub fn parse(source: Source<'_>, known: &Known) -> Result<Self, ConfigError> {
        let mut rubric = Self::as_written(source, known)?;
        if known.built_in.iter().all(|original| original.text != source.text) {
            let mut originals = known.built_in.iter().flat_map(|original| Self::as_written(*original, known));
            let digest = rubric.digest();
            if originals.any(|original| original.version == rubric.version && original.digest() != digest) {
                rubric.version += &format!("+edited-{digest}");
            }
        }
        Ok(rubric)
    }

    /// The text of a rubric that has only these checks. Its version says so, which keeps it out of comparisons.
    pub fn narrowed_to(&self, check_ids: &[String]) -> String {
        let kept = self.checks.iter().filter(|check| check_ids.contains(&check.id)).collect_vec();
        let mut weights = self.pillar_weights.clone();
        weights.retain(|pillar, _| kept.iter().any(|check| check.pillar == *pillar));
        let entry = |check: &&CheckSpec| json!({"id": check.id, "pillar": check.pillar, "max_points": check.max_points, "desc": check.desc});
        // JSON is YAML.
        let file = json!({
            "version": format!("{}{PARTIAL_MARK}{}", self.version, kept.iter().map(|check| &check.id).join(",")),
            "pillar_weights": weights,
            "caps": self.caps,
            "grade_bands": self.grade_bands,
            "checks": kept.iter().map(entry).collect_vec(),
        });
        format!("{file:#}")
    }

    /// Whether it was made by [`Self::narrowed_to`].
    pub fn is_partial(&self) -> bool {
        self.version.contains(PARTIAL_MARK)
    }

    /// A hash of all that bears on a grade, whatever its order in the file.
    fn digest(&self) -> String {
        let weights = self.pillar_weights.iter().map(|(pillar, weight)| format!("weight {pillar} {weight}"));
        let caps = self.caps.iter().map(|(finding, cap)| format!("cap {finding} {cap}"));
        let bands = self.grade_bands.iter().map(|(floor, grade)| format!("band {grade} {floor}"));
        let checks =
            self.checks.iter().map(|check| format!("check {} {} {}", check.id, check.pillar, check.max_points));
        let terms = weights.chain(caps).chain(bands).chain(checks).map(|term| term.to_lowercase()).sorted().join("\n");
        blake3::hash(terms.as_bytes()).to_hex()[..6].to_owned()
    }

    fn as_written(source: Source<'_>, known: &Known) -> Result<Self, ConfigError> {
        let file = source.yaml::<RubricFile>()?.normalize_case();
        file.validate(known).map_err(|(line, cause)| source.error(line, cause))?;
        let values =
            |map: IndexMap<String, Spanned<f64>>| map.into_iter().map(|(key, number)| (key, number.value)).collect();
        let mut grade_bands: Vec<_> =
            file.grade_bands.value.into_iter().map(|(floor, grade)| (floor.value, grade)).collect();
        grade_bands.sort_by(|a, b| b.0.total_cmp(&a.0));
        let checks = file.checks.value.into_iter().map(|check| CheckSpec {
            id: check.id.value,
            pillar: check.pillar.value,
            max_points: check.max_points.value,
            desc: check.desc.trim().to_owned(),
        });
        Ok(Self {
            version: file.version.value,
            pillar_weights: values(file.pillar_weights),
            caps: values(file.caps),
            grade_bands,
            checks: checks.collect(),
        })
    }

    /// The grade of a score.
    pub fn grade(&self, score: f64) -> &str {
        let band = self.grade_bands.iter().find(|(floor, _)| score >= *floor);
        band.map_or("N/A", |(_, grade)| grade)
    }
}

impl RubricFile {
    /// Ids are in lower case, and a check's pillar is spelt as its weight is.
    fn normalize_case(mut self) -> Self {
        self.caps = self.caps.into_iter().map(|(finding, cap)| (finding.to_lowercase(), cap)).collect();
        for CheckEntry { id, pillar, .. } in &mut self.checks.value {
            id.value.make_ascii_lowercase();
            let weighted = self.pillar_weights.keys().find(|name| name.eq_ignore_ascii_case(&pillar.value));
            pillar.value = weighted.unwrap_or(&pillar.value).clone();
        }
        self
    }

    fn validate(&self, known: &Known) -> Result<(), Fault> {
        require(!self.version.value.trim().is_empty(), &self.version, || "the version is empty".into())?;
        self.validate_checks(known)?;
        self.validate_weights_and_caps(known)?;
        self.validate_bands()
    }

    fn validate_checks(&self, known: &Known) -> Result<(), Fault> {
        require(!self.checks.value.is_empty(), &self.checks, || "the rubric has no checks".into())?;
        let mut ids = HashSet::new();
        for CheckEntry { id, pillar, max_points, .. } in &self.checks.value {
            let name = id.value.as_str();
            require(known.checks.contains(&name), id, || {
                format!("there is no check {name:?}; the checks are {}", known.checks.join(", "))
            })?;
            require(ids.insert(name), id, || format!("check {name:?} is listed twice"))?;
            require(self.pillar_weights.contains_key(&pillar.value), pillar, || {
                format!("pillar {:?} is not in pillar_weights", pillar.value)
            })?;
            require(is_positive(max_points), max_points, || {
                format!("max_points of {name:?} must be above 0 and at most 1000000")
            })?;
        }
        Ok(())
    }

    fn validate_weights_and_caps(&self, known: &Known) -> Result<(), Fault> {
        for (pillar, weight) in &self.pillar_weights {
            require(is_positive(weight), weight, || {
                format!("the weight of {pillar:?} must be above 0 and at most 1000000")
            })?;
        }
        for (finding, cap) in &self.caps {
            require(known.findings.contains(&finding.as_str()), cap, || {
                format!("no check gives the finding {finding:?}")
            })?;
            require(is_score(cap), cap, || format!("the cap for {finding:?} must be from 0 to 100"))?;
        }
        Ok(())
    }

    fn validate_bands(&self) -> Result<(), Fault> {
        let bands = &self.grade_bands.value;
        for (index, (floor, grade)) in bands.iter().enumerate() {
            require(is_score(floor), floor, || format!("grade {grade:?} must begin from 0 to 100"))?;
            let unique = bands[..index].iter().all(|(other, _)| other.value != floor.value);
            require(unique, floor, || format!("two grades begin at {}", floor.value))?;
        }
        require(bands.iter().any(|(floor, _)| floor.value == 0.0), &self.grade_bands, || {
            "the lowest grade must begin at 0".into()
        })
    }
}

fn is_positive(number: &Spanned<f64>) -> bool {
    number.value > 0.0 && number.value <= 1e6
}

fn is_score(number: &Spanned<f64>) -> bool {
    (0.0..=100.0).contains(&number.value)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOUND: &str = "version: 1.10
pillar_weights:
  taste: 1
caps:
  burnt: 50
grade_bands:
  - [0, bad]
  - [60, good]
checks:
  - {id: crust, pillar: taste, max_points: 3}
";

    fn parse(text: &str) -> Result<Rubric, ConfigError> {
        let built_in = &[Source { name: "sound", text: SOUND }];
        Rubric::parse(
            Source { name: "mine.yaml", text },
            &Known { checks: vec!["crust"], findings: vec!["burnt"], built_in },
        )
    }

    #[test]
    fn an_edited_copy_does_not_pass_for_the_original() {
        let version = |from, to| parse(&SOUND.replace(from, to)).unwrap().version;
        let edited = [version("points: 3", "points: 4"), version("burnt: 50", "burnt: 40"), version("[60,", "[70,")];
        assert!(edited.iter().all(|version| version.starts_with("1.10+edited-")));
        assert!(edited.iter().all_unique());
        assert_eq!([version("points: 3", "points: 3.0, desc: Crisp"), version("1.10", "mine")], ["1.10", "mine"]);
    }

    #[test]
    fn bands_may_come_in_any_order_and_the_version_stays_text() {
        let rubric = parse(SOUND).unwrap();
        assert_eq!((rubric.grade(60.0), rubric.grade(59.9), rubric.version.as_str()), ("good", "bad", "1.10"));
    }

    #[test]
    fn letter_case_changes_nothing() {
        let typed = SOUND.replace("id: crust, pillar: taste", "id: Crust, pillar: TASTE").replace("burnt", "Burnt");
        assert_eq!(parse(&typed).unwrap(), parse(SOUND).unwrap());
    }

    #[test]
    fn faults_are_named_with_file_and_line() {
        for (from, to, line, cause) in [
            ("id: crust", "id: crumb", 10, "no check \"crumb\""),
            ("pillar: taste", "pillar: smell", 10, "not in pillar_weights"),
            ("max_points: 3", "max_points: -3", 10, "above 0"),
            ("max_points: 3", "points: 3", 10, "points"),
            ("taste: 1", "taste: 0", 3, "above 0"),
            ("burnt: 50", "burned: 50", 5, "\"burned\""),
            ("burnt: 50", "burnt: 500", 5, "0 to 100"),
            ("[60, good]", "[0, good]", 8, "two grades"),
            ("[0, bad]", "[5, bad]", 7, "begin at 0"),
        ] {
            let error = parse(&SOUND.replace(from, to)).unwrap_err().to_string();
            assert!(error.starts_with(&format!("mine.yaml:{line}: ")), "{to}: {error}");
            assert!(error.contains(cause), "{to}: {error}");
        }
    }
}
