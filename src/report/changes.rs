//! What changed in a run, for a terminal, a job summary or a chat message.

use itertools::Itertools;
use serde_json::json;

use super::labels::{Tone, check_name, count, moment, signed};
use super::markdown::escape;
use super::safe::plain;
use super::text::writer::{BOLD, DIM, PLAIN, TextWriter};
use crate::judge::changes::{Change, ChangeCause, Changes, Headline};

/// Slack advises this limit on a message's text.
const SLACK_CHARACTERS: usize = 4000;
/// Room for the line that counts the sites which did not fit.
const SLACK_CLOSING_CHARACTERS: usize = 100;
/// The causes that a chat message gives for each site.
const SLACK_CAUSES: usize = 3;
/// A cause can quote a site at any length, and must not crowd out the other sites.
const SLACK_LINE_CHARACTERS: usize = 300;

/// The sites of one run that changed.
pub struct Digest {
    /// The run's id.
    pub run_id: String,
    /// How many sites the run has, changed or not.
    pub sites: usize,
    /// How many of them had no earlier run.
    pub new_sites: usize,
    /// The sites that changed, the largest change first.
    pub changed: Vec<Changes>,
}

/// One line about a site.
pub(super) struct Line {
    /// The effect on the score, for a fall or a rise.
    pub effect: Option<f64>,
    pub text: String,
}

impl Line {
    /// The text after any effect, such as `-6.8 No llms.txt was found.`
    pub fn with_effect(&self) -> String {
        self.effect.map_or_else(|| self.text.clone(), |effect| format!("{} {}", signed(Some(effect)), self.text))
    }
}

impl Headline {
    /// Such as `B 84.2`.
    pub fn standing(&self) -> String {
        self.score.map_or_else(|| "not scored".to_owned(), |score| format!("{} {score:.1}", self.grade))
    }
}

impl Changes {
    /// The site, the result and the scores, such as `shop.example: worse, from A 93.0 to B 86.2`.
    pub(super) fn heading(&self) -> String {
        let name = self.label.as_ref().map_or_else(|| self.site.clone(), |label| format!("{} ({label})", self.site));
        let result = match (self.result, self.unmeasured_runs) {
            (Change::Unmeasured, runs @ 2..) => format!("{} for {runs} runs in a row", self.result),
            (result, _) => result.to_string(),
        };
        match &self.before {
            Some(before) if self.now.score.is_none() => {
                format!(
                    "{name}: {result}. It was last scored {} on {}",
                    before.standing(),
                    moment(&before.generated_at)
                )
            }
            Some(before) if self.result != Change::Unmeasured => {
                format!("{name}: {result}, from {} to {}", before.standing(), self.now.standing())
            }
            _ if self.now.score.is_none() => format!("{name}: {result}"),
            _ if self.result == Change::Unmeasured => {
                format!("{name}: {}, but some checks {result}", self.now.standing())
            }
            _ => format!("{name}: {result}, now {}", self.now.standing()),
        }
    }

    /// The causes but noise, in order. Checks that have the same thing to say share a line.
    pub(super) fn lines(&self) -> Vec<Line> {
        let notable = self.causes.iter().filter(|cause| cause.result != Change::Same);
        let mut groups = indexmap::IndexMap::<_, Vec<&ChangeCause>>::new();
        for cause in notable {
            let own_line = cause.is_change().then_some(&cause.check_id);
            groups.entry((own_line, &cause.summary, cause.unmeasured_runs)).or_default().push(cause);
        }
        groups.into_values().map(|causes| line(&causes)).collect()
    }

    pub(super) fn tone(&self) -> Tone {
        match self.result {
            Change::Worse => Tone::Poor,
            Change::Better => Tone::Good,
            Change::Unmeasured => Tone::Fair,
            Change::Same => Tone::Neutral,
        }
    }
}

fn line(causes: &[&ChangeCause]) -> Line {
    let first = causes[0];
    let checks = match causes.len() {
        ..=3 => causes.iter().map(|cause| check_name(&cause.check_id)).join("; "),
        many => count(many, "check"),
    };
    let text = match first.unmeasured_runs {
        0 => format!("{checks}: {}", first.summary),
        1 => format!("{checks}: not measured. {}", first.summary),
        runs => format!("{checks}: not measured for {runs} runs. {}", first.summary),
    };
    Line { effect: first.is_change().then_some(first.effect), text }
}

impl Digest {
    /// The totals in a sentence or two.
    fn summary(&self) -> String {
        let results =
            [(Change::Worse, "worse"), (Change::Better, "better"), (Change::Unmeasured, "not fully measured")];
        let counts =
            results.map(|(result, word)| (self.changed.iter().filter(|site| site.result == result).count(), word));
        let totals =
            counts.iter().filter(|(sites, _)| *sites > 0).map(|(sites, word)| format!("{sites} {word}")).join(", ");
        let totals = if totals.is_empty() { "nothing changed" } else { &totals };
        let first_time = match self.new_sites {
            0 => String::new(),
            sites => format!(" {} had no earlier run to compare with.", count(sites, "site")),
        };
        format!("Run {}, {}: {totals}.{first_time}", self.run_id, count(self.sites, "site"))
    }

    /// The notices that several sites share, so that each is said once.
    fn shared_notices(&self) -> Vec<&String> {
        self.changed.iter().flat_map(|site| &site.notices).duplicates().collect()
    }

    /// Each site with its lines, and then its own notices.
    fn sites(&self) -> impl Iterator<Item = (&Changes, Vec<Line>)> {
        let shared = self.shared_notices();
        self.changed.iter().map(move |site| {
            let own = site.notices.iter().filter(|notice| !shared.contains(notice));
            let notices = own.map(|notice| Line { effect: None, text: notice.clone() });
            (site, site.lines().into_iter().chain(notices).collect())
        })
    }

    /// For a terminal of `width` columns.
    pub fn text(&self, width: Option<usize>) -> String {
        let mut writer = TextWriter::new(width);
        writer.end(BOLD, &self.summary());
        self.shared_notices().iter().for_each(|notice| writer.warning(notice));
        for (site, lines) in self.sites() {
            writer.end(PLAIN, "");
            writer.end(site.tone().style(), &site.heading());
            for Line { effect, text } in lines {
                let figure = effect.map_or_else(String::new, |effect| format!("{:>7}", signed(Some(effect))));
                writer.cell(Tone::of_difference(effect).style(), &figure, 9);
                writer.end(if effect.is_some() { PLAIN } else { DIM }, &text);
            }
        }
        writer.text
    }

    /// GitHub-flavoured Markdown.
    pub fn markdown(&self) -> String {
        let mut page = format!("## What changed\n\n**Summary:** {}\n\n", escape(&self.summary()));
        for notice in self.shared_notices() {
            page += &format!("> **Note:** {}\n\n", escape(notice));
        }
        for (site, lines) in self.sites() {
            page += &format!("### {}\n\n{}", escape(&site.heading()), markdown_list(&lines));
        }
        page
    }

    /// A line of JSON for each site.
    pub fn json_lines(&self) -> serde_json::Result<String> {
        self.changed.iter().map(|site| Ok(serde_json::to_string(site)? + "\n")).collect()
    }

    /// The body of a request to a Slack incoming webhook. Nothing in it is read as formatting, a link or a mention.
    pub fn slack(&self) -> String {
        let opening = [self.summary()].into_iter().chain(self.shared_notices().into_iter().take(SLACK_CAUSES).cloned());
        let mut text = opening.map(|line| slack_line(&line)).join("\n");
        for (shown, (site, lines)) in self.sites().enumerate() {
            let mut part = format!("\n\n{}", slack_line(&site.heading()));
            for line in lines.iter().take(SLACK_CAUSES) {
                part += &format!("\n• {}", slack_line(&line.with_effect()));
            }
            if lines.len() > SLACK_CAUSES {
                part += &format!("\n• and {} more", lines.len() - SLACK_CAUSES);
            }
            if text.chars().count() + part.chars().count() > SLACK_CHARACTERS - SLACK_CLOSING_CHARACTERS {
                let rest = count(self.changed.len() - shown, "more site");
                text += &format!("\n\nAnd {rest}. To see all, run: asrs changes {}", slack_line(&self.run_id));
                break;
            }
            text += &part;
        }
        let body =
            json!({"text": text, "mrkdwn": false, "parse": "none", "unfurl_links": false, "unfurl_media": false});
        format!("{body}\n")
    }
}

/// A bulleted list. Each item opens with our own markup, since escaped text must not begin a line.
pub(super) fn markdown_list(lines: &[Line]) -> String {
    let item = |line: &Line| {
        let opening = line.effect.map_or_else(|| "Note".to_owned(), |effect| signed(Some(effect)));
        format!("- **{opening}:** {}\n", escape(&line.text))
    };
    lines.iter().map(item).chain(["\n".to_owned()]).collect()
}

/// One short line, without the three characters that Slack reads as control sequences.
fn slack_line(text: &str) -> String {
    let text = plain(text);
    let mut line: String = text.chars().take(SLACK_LINE_CHARACTERS).collect();
    if line.len() < text.len() {
        line.push('…');
    }
    line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Credit;
    use crate::report::samples::{MARKUP, Sample};

    fn digest(sites: usize, summary: &str) -> Digest {
        let before = Sample::of("shop.example", 1).card();
        let mut now = Sample::of("shop.example", 2).with("llms_txt", Credit::Share(0.0)).card().report;
        now.checks.iter_mut().for_each(|check| check.evidence.summary = summary.into());
        let changes = Changes::since(&[before.report], &now, &before.rubric, |_, _| false);
        Digest { run_id: "run-2".into(), sites: sites + 1, new_sites: 0, changed: vec![changes; sites] }
    }

    #[test]
    fn a_fall_is_told_with_its_effect_and_its_cause() {
        let text = anstream::adapter::strip_str(&digest(1, "There is no llms.txt.").text(None)).to_string();
        let expected = "Run run-2, 2 sites: 1 worse.\n\nshop.example: worse, from A+ 100.0 to A 94.5\n   -5.5  Guide for \
            agents (llms.txt): There is no llms.txt. Before: The probe of llms_txt was answered. It fell from 6 to 0 \
            points.\n";
        assert_eq!(text, expected);
    }

    #[test]
    fn a_sites_words_stay_text() {
        let digest = digest(1, &format!("<!channel> {MARKUP}"));
        assert!(!digest.slack().contains(['<', '>', '\x1b']));
        let page = digest.markdown();
        let is_active = |event: pulldown_cmark::Event<'_>| {
            use pulldown_cmark::{Event, Tag};
            matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }))
        };
        assert!(!pulldown_cmark::Parser::new(&page).any(is_active), "{page}");
    }

    #[test]
    fn a_long_list_fits_one_slack_message_and_counts_the_rest() {
        let body: serde_json::Value = serde_json::from_str(&digest(500, &"long ".repeat(2000)).slack()).unwrap();
        let text = body["text"].as_str().unwrap();
        assert!(text.chars().count() <= SLACK_CHARACTERS);
        let shown = text.matches("shop.example: worse").count();
        assert!(text.contains(&format!("And {} more sites", 500 - shown)), "{text}");
    }
}
