//! Whether an earlier session still describes a site: its steps are taken again, and compared one by one.

mod controls;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use controls::Counterparts;
use itertools::Itertools;

use super::ground::without_refs;
use super::{Answer, Attribution, Checkpoint, Shown, Verdict, attribution};
use crate::facts::prose::incidental::without_incidentals;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::{find_price, fold};
use crate::formats::model_api::Reply;
use crate::record::{Event, Job, JobState, Observation, ShopperAction, Site, StepResult};

/// Why a site must be shopped afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum PathChange {
    /// A step's status, address or result is another.
    #[strum(to_string = "a step ends differently")]
    Step,
    /// A control came, went, or was enabled or disabled.
    #[strum(to_string = "the controls along the path differ")]
    Controls,
    /// Words such as "sold out" or "contact sales" came or went.
    #[strum(to_string = "a page says something else about buying")]
    Wording,
    /// A quotation is gone, or its line says something else.
    #[strum(to_string = "a quotation is no longer shown as it was")]
    Quotation,
}

/// The steps of a session that could stand again, and the verdict that rests on them.
pub struct RecordedPath {
    /// The homepage comes first.
    steps: Vec<Observation>,
    verdict: Verdict,
}

impl RecordedPath {
    /// Nothing for a session that is better run again: one that failed on our side, had a claim with no support,
    /// or browsed with its own tools. One that ordered cannot be checked without ordering again.
    pub fn of(site: &Site, job: &Job) -> Option<Self> {
        let (attribution, _) = attribution::attribute(site, job);
        if job.state != JobState::Done || !matches!(attribution, Attribution::Reached | Attribution::SiteBlocked) {
            return None;
        }
        let verdict = Reply::all(job).rev().find_map(|reply| reply.verdict()?.ok())?;
        let observations = job.events.iter().filter_map(|event| match event {
            Event::Observation(observation) => Some(observation),
            _ => None,
        });
        let steps: Vec<_> = observations.filter(|step| !was_a_mistake(step)).cloned().collect();
        let (homepage, later) = steps.split_first()?;
        let can_be_walked = |step: &Observation| step.action.is_some() && step.result != StepResult::Ordered;
        if homepage.action.is_some() || !later.iter().all(can_be_walked) {
            return None;
        }
        let grounded = shown(&steps).ground(verdict.clone());
        let is_unsupported = grounded.flaws(true).iter().any(|(claim, _)| *claim != Checkpoint::NoHumanGate);
        (!is_unsupported && !grounded.lacks_a_look()).then_some(Self { steps, verdict })
    }

    /// Begins a walk, whose first step is the homepage.
    pub fn walk(&self) -> Walk<'_> {
        Walk { path: self, steps: Vec::new(), counterparts: Counterparts::default() }
    }

    /// What a step says that bears on buying, whether or not it was quoted.
    fn signs(&self, step: &Observation) -> BTreeSet<String> {
        let text = step.content.text();
        let folded = fold(&text);
        let phrases = [&WORDS.purchase_obstacle, &WORDS.sales].into_iter().flat_map(|words| words.find_all(&folded));
        let mut signs: BTreeSet<_> = phrases.map(|phrase| folded[phrase].to_owned()).collect();
        // A price that was found is held to its quotation. One that was not may have appeared.
        if self.verdict.answer(Checkpoint::UnderstoodPricing) != Answer::True && find_price(&text).is_some() {
            signs.insert("a price".into());
        }
        signs
    }
}

/// A recorded path that is being walked again.
pub struct Walk<'a> {
    path: &'a RecordedPath,
    steps: Vec<Observation>,
    counterparts: Counterparts,
}

impl Walk<'_> {
    /// The next action, aimed at the controls and links of this visit. Nothing at the end of the path.
    pub fn next_action(&self) -> Result<Option<ShopperAction>, PathChange> {
        let Some(step) = self.path.steps.get(self.steps.len()) else { return Ok(None) };
        self.counterparts.translate(step).map(Some).ok_or(PathChange::Controls)
    }

    /// Compares what a step showed with what it showed before.
    pub fn saw(&mut self, now: Observation) -> Result<(), PathChange> {
        let before = self.path.steps.get(self.steps.len()).ok_or(PathChange::Step)?;
        if ending(before) != ending(&now) {
            return Err(PathChange::Step);
        }
        if !controls::are_the_same(before, &now) {
            return Err(PathChange::Controls);
        }
        if self.path.signs(before) != self.path.signs(&now) {
            return Err(PathChange::Wording);
        }
        self.counterparts.pair(&before.controls, &now.controls);
        self.steps.push(now);
        Ok(())
    }

    /// Holds the verdict's quotations to what the whole walk showed.
    pub fn finish(self) -> Result<(), PathChange> {
        let [before, now] = [&self.path.steps, &self.steps].map(|steps| shown(steps));
        // Counted, so that a price that moves to another product's line does not pass for the same one.
        let [counts_before, counts_now] = [&self.path.steps, &self.steps]
            .map(|steps| steps.iter().flat_map(|step| lines(&step.content.text())).counts());
        let evidence = &self.path.verdict.evidence;
        for checkpoint in evidence.keys() {
            let Some(passages) = before.locate(evidence, *checkpoint) else { continue };
            let mut quoted_lines = passages.iter().flat_map(|passage| {
                let content = &passage.view.content;
                let start = content[..passage.bytes.start].rfind('\n').map_or(0, |at| at + 1);
                let end = content[passage.bytes.end..].find('\n').map_or(content.len(), |at| passage.bytes.end + at);
                lines(&content[start..end])
            });
            let stands = now.locate(evidence, *checkpoint).is_some()
                && quoted_lines.all(|line| counts_before.get(&line) == counts_now.get(&line));
            if !stands {
                return Err(PathChange::Quotation);
            }
        }
        Ok(())
    }
}

/// Whether a vote was asked about the same homepage as `question` is, but for counters, dates and ids.
///
/// Any other new line counts, since only a model can tell a banner from a sign of fraud.
pub fn was_asked(vote: &Job, question: &str) -> bool {
    let asked = vote.events.iter().find_map(|event| match event {
        Event::Prompt { text } => Some(text.text()),
        _ => None,
    });
    let distinct_lines = |text: &str| BTreeSet::from_iter(lines(text));
    asked.is_some_and(|asked| distinct_lines(&asked) == distinct_lines(question))
}

/// A malformed call, which did nothing.
fn was_a_mistake(step: &Observation) -> bool {
    step.result == StepResult::Impossible && step.action.as_ref().is_some_and(|action| action.target.is_none())
}

fn shown(steps: &[Observation]) -> Shown {
    let mut shown = Shown::default();
    steps.iter().for_each(|step| shown.saw(step));
    shown
}

fn ending(step: &Observation) -> (StepResult, Option<u16>, Option<String>) {
    (step.result, step.status(), step.url.as_ref().map(controls::address))
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(|line| without_incidentals(&without_refs(line))).collect()
}
