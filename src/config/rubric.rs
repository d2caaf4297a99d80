//! A rubric: the only owner of points, weights, caps and bands.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::source::{Fault, require};
use super::{ConfigError, Source};

/// The Agentic Selling Readiness Score.
pub const SITE_RUBRIC: Source<'static> = Source { name: "asrs-0.4", text: include_str!("../../rubric/asrs-0.4.yaml") };

#[derive(Clone, Debug, PartialEq)]
pub struct Rubric {
    pub version: String,
    pub pillar_weights: IndexMap<String, f64>,
    /// The highest score that a subject with each finding can get.
    pub caps: IndexMap<String, f64>,
    /// Each grade with its lowest score, best first. The last begins at 0.
    pub grade_bands: Vec<(f64, String)>,
    pub checks: Vec<CheckSpec>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CheckSpec {
    pub id: String,
    pub pillar: String,
    pub max_points: f64,
    pub desc: String,
}

/// The checks and findings that exist, so that a misspelt one is refused and not ignored.
pub struct Known {
    pub checks: Vec<&'static str>,
    pub findings: Vec<&'static str>,
    /// The published rubrics, whose versions stand for their own numbers alone.
    pub built_in: &'static [Source<'static>],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Spanned<String>,
    pillar_weights: IndexMap<String, Spanned<f64>>,
    #[serde(default)]
    caps: IndexMap<String, Spanned<f64>>,
    grade_bands: Spanned<Vec<(Spanned<f64>, String)>>,
    checks: Spanned<Vec<FileCheck>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileCheck {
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

    /// Of all that bears on a grade, in any order.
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
        let file = source.yaml::<File>()?.in_one_case();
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

    pub fn grade(&self, score: f64) -> &str {
        let band = self.grade_bands.iter().find(|(floor, _)| score >= *floor);
        band.map_or("N/A", |(_, grade)| grade)
    }
}

impl File {
    /// Ids are in lower case, and a check's pillar is spelt as its weight is.
    fn in_one_case(mut self) -> Self {
        self.caps = self.caps.into_iter().map(|(finding, cap)| (finding.to_lowercase(), cap)).collect();
        for FileCheck { id, pillar, .. } in &mut self.checks.value {
            id.value.make_ascii_lowercase();
            let weighed = self.pillar_weights.keys().find(|name| name.eq_ignore_ascii_case(&pillar.value));
            pillar.value = weighed.unwrap_or(&pillar.value).clone();
        }
        self
    }

    fn validate(&self, known: &Known) -> Result<(), Fault> {
        let positive = |number: &Spanned<f64>| number.value > 0.0 && number.value <= 1e6;
        let score = |number: &Spanned<f64>| (0.0..=100.0).contains(&number.value);
        require(!self.version.value.trim().is_empty(), &self.version, || "the version is empty".into())?;
        require(!self.checks.value.is_empty(), &self.checks, || "the rubric has no checks".into())?;
        let mut ids = HashSet::new();
        for FileCheck { id, pillar, max_points, .. } in &self.checks.value {
            let name = id.value.as_str();
            require(known.checks.contains(&name), id, || {
                format!("there is no check {name:?}; the checks are {}", known.checks.join(", "))
            })?;
            require(ids.insert(name), id, || format!("check {name:?} is listed twice"))?;
            require(self.pillar_weights.contains_key(&pillar.value), pillar, || {
                format!("pillar {:?} is not in pillar_weights", pillar.value)
            })?;
            require(positive(max_points), max_points, || {
                format!("max_points of {name:?} must be above 0 and at most 1000000")
            })?;
        }
        for (pillar, weight) in &self.pillar_weights {
            require(positive(weight), weight, || {
                format!("the weight of {pillar:?} must be above 0 and at most 1000000")
            })?;
        }
        for (finding, cap) in &self.caps {
            require(known.findings.contains(&finding.as_str()), cap, || {
                format!("no check gives the finding {finding:?}")
            })?;
            require(score(cap), cap, || format!("the cap for {finding:?} must be from 0 to 100"))?;
        }
        let bands = &self.grade_bands.value;
        for (index, (floor, grade)) in bands.iter().enumerate() {
            require(score(floor), floor, || format!("grade {grade:?} must begin from 0 to 100"))?;
            let unique = bands[..index].iter().all(|(other, _)| other.value != floor.value);
            require(unique, floor, || format!("two grades begin at {}", floor.value))?;
        }
        require(bands.iter().any(|(floor, _)| floor.value == 0.0), &self.grade_bands, || {
            "the lowest grade must begin at 0".into()
        })
    }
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
        assert!(edited.iter().all(|version| version.starts_with("1.10+edited-")) && edited.iter().all_unique());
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
            assert!(error.starts_with(&format!("mine.yaml:{line}: ")) && error.contains(cause), "{to}: {error}");
        }
    }
}
