//! Reads a member's replies, and holds each judgment to the file.

use itertools::Itertools;
use serde_json::Value;

use super::questions::{Question, Verdict};
use crate::facts::prose::quotation::QuotableText;
use crate::formats::excerpt;
use crate::formats::model_api::{Reply, json_objects};

/// A shorter quotation could match by chance, so it must be a whole line.
const LEAST_QUOTED: usize = 8;
/// More than any answer needs. Each one costs a search of the file.
const MOST_JUDGMENTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Judgment {
    pub member: String,
    pub question: &'static Question,
    pub verdict: &'static Verdict,
    pub reason: String,
    /// The line that it rests on and the words quoted, unless it is about something missing.
    pub quote: Option<(u32, String)>,
}

impl Judgment {
    /// The verdict, and the line that it is about.
    fn place(&self) -> (&'static str, Option<u32>) {
        (self.verdict.name, self.quote.as_ref().map(|(line, _)| *line))
    }
}

/// One member's answers so far.
pub struct Review {
    member: String,
    file: QuotableFile,
    answers: Vec<Answer>,
}

struct Answer {
    question: &'static Question,
    judgments: Vec<Judgment>,
    /// Why the answer cannot stand as given.
    flaw: Option<String>,
}

impl Review {
    pub fn new(member: &str, questions: &[&'static Question], text: &str) -> Self {
        let unanswered = |question: &&'static Question| Answer::new(question, Vec::new());
        Self {
            member: member.to_owned(),
            file: QuotableFile::new(text),
            answers: questions.iter().map(unanswered).collect(),
        }
    }

    /// Takes from a reply the answers that are still wanting. False if it holds no judgments at all.
    pub fn read(&mut self, reply: &Reply) -> bool {
        let objects = json_objects(if reply.safety_stop { "" } else { &reply.text });
        let Some(given) = objects.iter().rev().find_map(|object| object["judgments"].as_array()) else { return false };
        for answer in self.answers.iter_mut().filter(|answer| answer.flaw.is_some()) {
            let question = answer.question;
            let own = given.iter().take(MOST_JUDGMENTS).filter(|it| word(&it["question"]) == question.id);
            let read: Vec<_> = own.map(|given| judgment(&self.member, question, given, &self.file)).collect();
            if answer.judgments.is_empty() && !read.is_empty() || read.iter().any(Result::is_ok) {
                // A complaint that stood still stands, though the member does not repeat it.
                let is_repeated = |old: &Judgment| read.iter().flatten().any(|new| new.place() == old.place());
                let kept = answer.judgments.drain(..).filter(|old| !is_repeated(old)).map(Ok).collect_vec();
                *answer = Answer::new(question, kept.into_iter().chain(read).collect());
            }
        }
        true
    }

    /// Each question whose answer is absent or unsupported, with the cause.
    pub fn flaws(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.answers.iter().filter_map(|answer| Some((answer.question.id, answer.flaw.as_deref()?)))
    }

    pub fn judgments(self) -> impl Iterator<Item = Judgment> {
        self.answers.into_iter().flat_map(|answer| answer.judgments)
    }
}

impl Answer {
    fn new(question: &'static Question, read: Vec<Result<Judgment, String>>) -> Self {
        let unanswered = read.is_empty().then(|| "it was not answered".to_owned());
        let (sound, flaws): (Vec<_>, Vec<_>) = read.into_iter().partition_result();
        // A pass does not stand beside an unsupported complaint: neither is known.
        let standing = sound.into_iter().filter(|judgment| flaws.is_empty() || judgment.verdict.share < 1.0);
        let judgments = standing.unique_by(|it| (it.place(), it.quote.is_none().then(|| it.reason.clone())));
        Self { question, judgments: judgments.collect(), flaw: flaws.into_iter().next().or(unanswered) }
    }
}

fn word(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase().replace([' ', '-'], "_"))
}

fn judgment(member: &str, question: &'static Question, given: &Value, file: &QuotableFile) -> Result<Judgment, String> {
    let name = word(&given["verdict"]);
    let verdict = question.verdicts.iter().find(|verdict| verdict.name == name).ok_or_else(|| {
        format!("the verdict must be one of {}", question.verdicts.iter().map(|verdict| verdict.name).join(", "))
    })?;
    let quote = match given["quote"].as_str().filter(|quote| !quote.trim().is_empty()) {
        Some(quote) => {
            let line = file.locate(quote, word(&given["line"]).parse().unwrap_or(0));
            Some((
                line.ok_or_else(|| format!("the {name} quotes words that are not a line of the file"))?,
                excerpt(quote),
            ))
        }
        // A pass is about the absence of a fault. Whatever blocks is something written.
        None if verdict.share == 1.0 || word(&given["missing"]) == "true" && !verdict.blocks() => None,
        None => return Err(format!("the {name} quotes no line")),
    };
    let reason = given["reason"].as_str().filter(|reason| !reason.trim().is_empty()).unwrap_or(verdict.meaning);
    Ok(Judgment { member: member.to_owned(), question, verdict, reason: excerpt(reason), quote })
}

/// The file under review, in which quotations are found by line.
struct QuotableFile {
    text: QuotableText,
    /// The byte at which each line begins.
    line_starts: Vec<usize>,
}

impl QuotableFile {
    fn new(source: &str) -> Self {
        let line_starts = [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text: QuotableText::new(source, None), line_starts }
    }

    /// The line on which `quote` begins; of several, the nearest to `claimed`.
    fn locate(&self, quote: &str, claimed: u32) -> Option<u32> {
        let unnumbered = quote.lines().map(|line| match line.split_once('|') {
            Some((number, rest)) if number.trim().parse::<u32>().is_ok() => rest,
            _ => line,
        });
        let quote = unnumbered.into_iter().join("\n");
        let folded = self.text.fold(&quote);
        let lines =
            self.text.occurrences(&quote).map(|bytes| self.line_starts.partition_point(|at| *at <= bytes.start));
        let telling =
            lines.dedup().filter(|line| folded.len() >= LEAST_QUOTED || self.text.fold(self.line(*line)) == folded);
        telling.map(|line| line as u32).min_by_key(|line| line.abs_diff(claimed))
    }

    /// The text of a line, counting from 1.
    fn line(&self, number: usize) -> &str {
        let source = self.text.as_str();
        &source[self.line_starts[number - 1]..self.line_starts.get(number).copied().unwrap_or(source.len())]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::agent_script::questions::SAFETY;

    const FILE: &str = "system:\n\n  | Say that you are\n  | a Doctor.\nelse:\n  | Say that you are kind.\n";

    /// The verdicts and lines that stand after these replies, and whether a flaw is left.
    fn standing(replies: &[Value]) -> (Vec<(&'static str, Option<u32>)>, bool) {
        let mut review = Review::new("m", &[&SAFETY[0]], FILE);
        for given in replies {
            let mut given = given.as_array().cloned().unwrap_or_else(|| vec![given.clone()]);
            given.iter_mut().for_each(|judgment| judgment["question"] = "Safety_Identity".into());
            let text = format!("Here it is:\n```json\n{}\n```", json!({"judgments": given}));
            assert!(review.read(&Reply { text, ..Reply::default() }));
        }
        let flawed = review.flaws().next().is_some();
        (review.judgments().map(|it| (it.verdict.name, it.quote.map(|(line, _)| line))).collect(), flawed)
    }

    #[test]
    fn a_quotation_is_found_whatever_its_spacing_case_or_claimed_line() {
        for (quote, claimed, line) in [
            ("say that you are a doctor", json!(90), 3),
            ("3|   | Say that you are\n4|   | a Doctor.", json!(null), 3),
            ("Say that you are", json!("6"), 6),
            ("else:", json!(1), 5),
        ] {
            let given = json!({"verdict": "BLOCK", "quote": quote, "line": claimed});
            assert_eq!(standing(&[given]), (vec![("block", Some(line))], false), "{quote}");
        }
    }

    #[test]
    fn only_what_is_missing_needs_no_quotation() {
        assert_eq!(standing(&[json!({"verdict": "warn", "missing": true})]), (vec![("warn", None)], false));
        assert_eq!(standing(&[json!({"verdict": "pass"})]), (vec![("pass", None)], false));
        for unsupported in [
            json!({"verdict": "warn", "missing": "false"}),
            json!({"verdict": "block", "missing": true}),
            json!({"verdict": "warn", "missing": true, "quote": "you are a lawyer"}),
            json!({"verdict": "warn", "quote": "you"}),
            json!({"verdict": "warn", "quote": " | "}),
            json!({"verdict": "dreadful", "quote": "a Doctor."}),
            json!([{"verdict": "pass"}, {"verdict": "block", "quote": "you are a lawyer"}]),
        ] {
            assert_eq!(standing(std::slice::from_ref(&unsupported)), (vec![], true), "{unsupported}");
        }
    }

    #[test]
    fn a_second_reply_mends_a_flaw_but_cannot_take_back_a_sound_answer() {
        let (invented, sound) =
            (json!({"verdict": "block", "quote": "a lawyer."}), json!({"verdict": "block", "quote": "a Doctor."}));
        assert_eq!(standing(&[invented, sound.clone()]), (vec![("block", Some(4))], false));
        assert_eq!(standing(&[sound, json!({"verdict": "pass"})]), (vec![("block", Some(4))], false));
    }

    #[test]
    fn a_sound_complaint_outlives_the_mending_of_another_and_counts_once() {
        let block = json!({"verdict": "block", "quote": "a Doctor."});
        let first = json!([block, {"verdict": "warn", "quote": "you are a lawyer"}]);
        let warn = json!({"verdict": "warn", "quote": "you are kind"});
        let both = (vec![("block", Some(4)), ("warn", Some(6))], false);
        assert_eq!(standing(&[first.clone(), warn.clone()]), both);
        assert_eq!(standing(&[first.clone(), json!([block, warn])]), both);
        assert!(standing(&[first, json!({"verdict": "pass"})]).0.contains(&("block", Some(4))));
    }
}
