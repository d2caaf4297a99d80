//! All the sessions of a site's recording, and what they prove together.

use itertools::iproduct;

use super::OtherTask;
use crate::facts::{Citation, SiteFacts};
use crate::formats::challenge::Challenge;
use crate::formats::same_site;
use crate::record::{Exchange, JobKey, Recording, Role, Site};
use crate::verdict::{Audit, AuditClaim, Checkpoint, Corroboration, RecordedSession, Session};

/// For each task, its sessions in order of member and trial.
pub(super) struct SiteSessions<'a> {
    site: &'a Site,
    recording: &'a Recording,
    by_task: Vec<(&'a str, Vec<RecordedSession>)>,
}

impl<'a> SiteSessions<'a> {
    /// A static run has none.
    pub fn read(site: &'a Site, recording: &'a Recording) -> Self {
        let tasks = iproduct!(&recording.run.panel, recording.entry.tasks.iter().enumerate());
        let by_task = tasks.map(|(plan, (task, text))| {
            let sessions = iproduct!(plan.with_role(Role::Shopper), 1..=recording.trials(plan, task));
            let sessions = sessions.map(|(member, trial)| {
                let job = recording.latest(&JobKey::Session { task, member: member.id.clone(), trial });
                RecordedSession::read(site, member, trial, job)
            });
            (text.as_str(), sessions.collect())
        });
        Self { site, recording, by_task: by_task.collect() }
    }

    /// What an auditor should be asked, each with the member that claimed it.
    pub fn claims(&self) -> impl Iterator<Item = (&str, AuditClaim)> {
        self.all().flat_map(|(task, session)| session.claims(task).into_iter().map(|claim| (session.member(), claim)))
    }

    /// Whether any session was answered with a payment challenge.
    pub fn met_payment_challenge(&self) -> bool {
        self.all().any(|(_, session)| session.met_payment_challenge())
    }

    /// Each task with its sessions, the scored one first.
    pub fn judge(&self, facts: &SiteFacts, audit: &Audit) -> Vec<OtherTask> {
        let has_payment_protocol = facts.shows_payment_protocol() || self.met_payment_challenge();
        let corroboration = Corroboration { has_payment_protocol, audit };
        let judged = self.by_task.iter().map(|(task, sessions)| OtherTask {
            task: (*task).to_owned(),
            behavioral_runs: sessions.iter().map(|session| session.judge(task, corroboration)).collect(),
        });
        judged.collect()
    }

    /// Adds what the sessions proved to what the probes found. `judged` is the result of [`Self::judge`].
    pub fn correct(&self, facts: &mut SiteFacts, judged: &[OtherTask]) {
        let judged = judged.iter().flat_map(|task| &task.behavioral_runs);
        for ((_, recorded), session) in self.all().zip(judged) {
            // Where the site points to its sales team, a signup page may only lead there too.
            let needed = if facts.sales_contact.found().is_some() {
                Checkpoint::NoHumanGate
            } else {
                Checkpoint::FoundPurchasePath
            };
            if let Some((step, url)) = recorded.purchase_step().filter(|_| session.result(needed) == Some(true)) {
                facts.add_checkout_seen(cite(session, *step).quoting(url.path()));
            }
        }
        if let Some(citation) = self.live_offer() {
            facts.add_live_offer(citation);
        }
    }

    /// The first readable offer with which the site answered a session's own request.
    fn live_offer(&self) -> Option<Citation> {
        let offer = |exchange: &Exchange| {
            let response = exchange.response().filter(|_| same_site(exchange.final_url(), self.site.url()))?;
            Challenge::read(response)?.readable_offer()
        };
        let sessions = self.recording.jobs.iter().filter(|job| matches!(job.key, JobKey::Session { .. }));
        let offers = sessions.filter_map(|job| {
            let (exchange, offer) = job.exchanges().find_map(|exchange| Some((exchange, offer(exchange)?)))?;
            let source = format!("{}: {} {}", job.key, exchange.request.method, exchange.request.url);
            Some((&job.key, Citation { result: Some("402".into()), ..Citation::new(source).quoting(offer) }))
        });
        offers.min_by_key(|(key, _)| *key).map(|(_, citation)| citation)
    }

    fn all(&self) -> impl Iterator<Item = (&str, &RecordedSession)> {
        self.by_task.iter().flat_map(|(task, sessions)| sessions.iter().map(move |session| (*task, session)))
    }
}

fn cite(session: &Session, step: usize) -> Citation {
    Citation::new(format!("{} trial {}, step {step}", session.model, session.trial))
}
