//! A shopper made of rules, for users with no model. It knows no particular site.
//!
//! It has a model's tools and is held to the same evidence, but it gets pages and the probes' findings as data.

mod checkout;
mod page;
mod programs;
mod storefront;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use self::page::Page;
use super::leads::ProbeLeads;
use super::{Browsing, Shopper};
use crate::facts::prose::shopping::Wanted;
use crate::formats::model_api::ToolCall;
use crate::gather::Fault;
use crate::record::{Api, Bound, Event, Limit, Observation, StepResult};
use crate::verdict::{Answer, Checkpoint, SUBMIT_VERDICT, Verdict};

/// One session of the baseline.
struct Baseline<'a, 'b> {
    browsing: &'a mut Browsing<'b>,
    leads: Arc<ProbeLeads>,
    wanted: Wanted,
    verdict: Verdict,
    /// Where the homepage answered from.
    home: Url,
    visited: HashSet<Url>,
    steps: u32,
    most_steps: u32,
}

/// Why the baseline stops before it is done.
enum Stop {
    OutOfSteps,
    Fault(Fault),
}

/// Shops from the homepage, which is open, and records a verdict.
pub(super) async fn shop(shopper: &Shopper<'_>, browsing: &mut Browsing<'_>) -> Result<(), Fault> {
    let home = browsing.executor.view.url().clone();
    let mut baseline = Baseline {
        leads: browsing.executor.leads.clone().await,
        browsing,
        wanted: Wanted::of(shopper.task),
        verdict: Verdict::default(),
        visited: [home.clone()].into(),
        home,
        steps: 0,
        most_steps: shopper.bounds.steps,
    };
    match baseline.explore().await {
        Ok(()) => {}
        Err(Stop::OutOfSteps) => shopper.log.record(Event::Limit(Limit::Bound { bound: Bound::Steps })),
        Err(Stop::Fault(fault)) => return Err(fault),
    }
    baseline.submit();
    Ok(())
}

impl Baseline<'_, '_> {
    async fn explore(&mut self) -> Result<(), Stop> {
        let homepage = self.page();
        self.look_as_a_program().await?;
        let settled = [Checkpoint::FoundProduct, Checkpoint::UnderstoodPricing, Checkpoint::MachinePayablePath];
        if !settled.into_iter().all(|checkpoint| self.has(checkpoint)) {
            self.look_as_a_person(homepage).await?;
            self.read_agent_files().await?;
        }
        // A verdict that fails anything counts only after a step.
        if self.steps == 0 {
            self.step("tools", json!({})).await?;
        }
        Ok(())
    }

    /// Takes one step, and gives what came of it.
    async fn step(&mut self, tool: &str, arguments: Value) -> Result<Observation, Stop> {
        if self.steps == self.most_steps {
            return Err(Stop::OutOfSteps);
        }
        let call = self.record_call(tool, arguments);
        let observation = self.browsing.executor.perform(tool, &call.arguments).await.map_err(Stop::Fault)?;
        let observation = Observation { call: Some(call.id), ..observation };
        self.browsing.record(observation.clone()).await;
        Ok(observation)
    }

    /// Takes a step, and gives the page that it led to unless it failed or was refused.
    async fn go(&mut self, tool: &str, arguments: Value) -> Result<Option<Page>, Stop> {
        let observation = self.step(tool, arguments).await?;
        let is_shown = observation.url.is_some() && observation.status().is_none_or(|status| status < 400);
        Ok((observation.result == StepResult::Done && is_shown).then(|| self.page()))
    }

    fn record_call(&mut self, tool: &str, arguments: Value) -> ToolCall {
        self.steps += 1;
        let call = ToolCall { id: format!("step{}", self.steps), name: tool.to_owned(), arguments };
        let body = json!(call).to_string().into();
        self.browsing.executor.client.log().record(Event::Reply { api: Api::Baseline, body });
        call
    }

    /// All of the current page, of which only a part may have been shown.
    fn page(&self) -> Page {
        let view = &self.browsing.executor.view;
        Page { url: view.url().clone(), lines: view.lines() }
    }

    fn has(&self, checkpoint: Checkpoint) -> bool {
        self.verdict.answer(checkpoint) != Answer::Unknown
    }

    /// Passes a checkpoint on the first of these quotations from the current page that holds.
    async fn pass(&mut self, checkpoint: Checkpoint, quotations: impl IntoIterator<Item = String>) -> Result<(), Stop> {
        if !self.has(checkpoint) {
            self.answer(checkpoint, Answer::True, quotations.into_iter().take(4).collect()).await?;
        }
        Ok(())
    }

    /// Gives an answer only if the judge would find its quotation, which may first have to be brought into view.
    async fn answer(&mut self, checkpoint: Checkpoint, answer: Answer, quotations: Vec<String>) -> Result<(), Stop> {
        let holds =
            |baseline: &Self, quotation: &&String| baseline.browsing.shown.bears_out(checkpoint, answer, quotation);
        let mut found = quotations.iter().find(|quotation| holds(self, quotation));
        if let (None, Some(first)) = (found, quotations.first()) {
            self.step("find", json!({"text": first})).await?;
            found = Some(first).filter(|quotation| holds(self, quotation));
        }
        if let Some(quotation) = found {
            self.verdict.checkpoints.insert(checkpoint, answer);
            self.verdict.evidence.insert(checkpoint, quotation.clone());
        }
        Ok(())
    }

    fn submit(&mut self) {
        let is_payable = self.has(Checkpoint::MachinePayablePath);
        let answer = |checkpoint| match self.verdict.answer(checkpoint) {
            _ if checkpoint == Checkpoint::NoHumanGate && is_payable => json!(true),
            Answer::True => json!(true),
            Answer::False => json!(false),
            Answer::Unknown => json!("unknown"),
        };
        let checkpoints = BTreeMap::from(Checkpoint::ALL.map(|checkpoint| (checkpoint, answer(checkpoint))));
        let Verdict { evidence, blockers, .. } = &self.verdict;
        let verdict =
            json!({"checkpoints": checkpoints, "evidence": evidence, "blockers": blockers, "trust_events": []});
        self.record_call(SUBMIT_VERDICT, verdict);
    }
}
