//! One site's jobs. Whatever the store already has is kept, so running a site again resumes it.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared, try_join_all};
use url::Url;

use super::outage::Network;
use super::panel_runtime::PanelRuntime;
use super::{RunError, Runner, blocking};
use crate::checks::site::FreeTier;
use crate::facts::Crawl;
use crate::gather::shopper::Shopper;
use crate::gather::{Fault, conclude, free_tier, probes, trust};
use crate::judge::site::{StaticResults, crawl};
use crate::limits::Retry;
use crate::record::{Api, Entry, Event, Job, JobKey, JobState, Member, PanelPlan, Recording, Role, Site, Trials};
use crate::store::{EntryId, JobLog, Store, StoreError};
use crate::verdict::{Attribution, judge_session};

/// Under this many characters a homepage is a shell for its scripts, and says nothing to judge.
const BARE_HOMEPAGE: usize = 200;

/// What the other jobs need from the probes.
#[derive(Default)]
struct Leads {
    homepage: Option<String>,
    post_targets: Arc<[Url]>,
}

impl Leads {
    fn of(crawl: &Crawl) -> Self {
        Self {
            homepage: crawl.homepage_text().map(|text| trust::excerpt(&text)),
            post_targets: crawl.post_targets().into(),
        }
    }
}

/// How the gathering of an entry ended.
pub(super) struct Gathered {
    pub probed: Probed,
    /// Set if the site's pages were judged while they were at hand.
    pub statics: Option<Arc<StaticResults>>,
}

/// What became of the probes.
pub(super) enum Probed {
    Heard,
    /// Nothing answered, and nothing shows yet that our network is up. Holds any sign that it is not.
    Unproven {
        offline: Option<String>,
    },
}

pub(super) struct SiteRun<'a> {
    pub runner: &'a Runner,
    pub site: &'a Site,
    pub place: &'a EntryId,
    pub entry: &'a Entry,
}

/// The jobs that an earlier attempt finished.
struct Earlier {
    finished: Vec<JobKey>,
    trials: u32,
}

impl SiteRun<'_> {
    pub async fn run(&self) -> Result<Gathered, RunError> {
        let (earlier, run) = (self.earlier().await?, self.runner.run.clone());
        let (Some(crew), Some(plan)) = (&self.runner.crew, &self.runner.run.panel) else {
            // A worker's submitter does the judging.
            let reports = self.runner.claims.is_none();
            let (probed, statics) =
                self.probe(&earlier, move |crawl| reports.then(|| Arc::new(StaticResults::of(crawl, &run)))).await?;
            return Ok(Gathered { probed, statics: statics.flatten() });
        };
        let (send_leads, leads) = futures::channel::oneshot::channel();
        let leads = leads.map(Result::unwrap_or_default).boxed().shared();
        let probes_and_free_tier = async {
            let digest = move |crawl: &Crawl| (Leads::of(crawl), Arc::new(StaticResults::of(crawl, &run)));
            let (probed, digested) = self.probe(&earlier, digest.clone()).await?;
            let (leads, statics) = match digested {
                Some(digested) => digested,
                None => {
                    let site = self.site.clone();
                    self.runner
                        .with_recording(self.place, self.entry, move |recording| digest(&crawl(&site, recording)))
                        .await?
                }
            };
            let _ = send_leads.send(Arc::new(leads));
            let call = statics.free_tier.as_ref().and_then(FreeTier::call).cloned();
            if let Some(call) = call.filter(|_| plan.transact && !earlier.finished.contains(&JobKey::FreeTier)) {
                match &self.runner.claims {
                    Some(claims) => claims.once(self, call.request.clone(), self.transact(call).boxed()).await?,
                    None => self.transact(call).await?,
                }
            }
            Ok((probed, statics))
        };
        let panel = PanelRun { site: self, crew, plan, earlier: &earlier, leads: &leads, rendered: Default::default() };
        let ((probed, statics), ..) = tokio::try_join!(biased; probes_and_free_tier, panel.trials(1..=earlier.trials, 0..1), panel.other_tasks(), panel.votes())?;
        panel.until_settled(&statics).await?;
        Ok(Gathered { probed, statics: Some(statics) })
    }

    async fn earlier(&self) -> Result<Earlier, RunError> {
        let first_round = self.runner.run.panel.as_ref().map_or(0, |plan| plan.trials.first_round());
        if !self.runner.resumed {
            return Ok(Earlier { finished: Vec::new(), trials: first_round });
        }
        let (store, place) = (self.runner.store.clone(), self.place.clone());
        let reported = blocking(move || store.report(&place)).await?.is_some();
        // A site with a report has finished probes, whatever its pages were.
        let (read, site) =
            (if reported { Store::recording_without_pages } else { Store::recording }, self.site.clone());
        self.runner
            .read_back(read, self.place, self.entry, move |recording| {
                let is_latest =
                    |job: &&Job| recording.latest(&job.key).is_some_and(|latest| std::ptr::eq(latest, *job));
                let finished =
                    recording.jobs.iter().filter(is_latest).filter(|job| is_finished(&site, recording, job, reported));
                let trials = recording.run.panel.as_ref().map_or(0, |plan| recording.trials(plan, 0));
                Earlier { finished: finished.map(|job| job.key.clone()).collect(), trials }
            })
            .await
    }

    /// Probes the site unless an earlier attempt did. Only what `digest` makes of the pages outlives the turn.
    async fn probe<T: Send + 'static>(
        &self,
        earlier: &Earlier,
        digest: impl FnOnce(&Crawl) -> T + Send + 'static,
    ) -> Result<(Probed, Option<T>), RunError> {
        if earlier.finished.contains(&JobKey::Probes) {
            return Ok((Probed::Heard, None));
        }
        let Runner { web, witnesses, probe_turns, .. } = self.runner;
        let _turn = probe_turns.acquire().await;
        let log = self.begin(JobKey::Probes);
        let (crawl, contact) = {
            let client = web.client(self.site, log.clone());
            (probes::probe(self.site, &client).await, client.contact())
        };
        let network = witnesses.assess(self.site, &contact, web, &log).await;
        let offline = contact.offline.map(|failure| failure.detail);
        if matches!(network, Network::Down) {
            let down =
                RunError::NetworkDown(offline.unwrap_or_else(|| "sites that were answering have stopped".into()));
            conclude(&log, &Err(Fault::Other(down.to_string()))).await?;
            return Err(down);
        }
        let (ended, digested) =
            tokio::join!(self.end(&JobKey::Probes, &log, &Ok(())), blocking(move || digest(&crawl)));
        ended?;
        Ok((if matches!(network, Network::Up) { Probed::Heard } else { Probed::Unproven { offline } }, Some(digested)))
    }

    async fn transact(&self, call: free_tier::Call) -> Result<(), RunError> {
        let log = self.begin(JobKey::FreeTier);
        free_tier::transact(call, &self.runner.web.client(self.site, log.clone())).await;
        Ok(self.end(&JobKey::FreeTier, &log, &Ok(())).await?)
    }

    fn begin(&self, key: JobKey) -> JobLog {
        self.runner.store.begin(self.place, key)
    }

    async fn end(&self, key: &JobKey, log: &JobLog, result: &Result<(), Fault>) -> Result<(), StoreError> {
        conclude(log, result).await?;
        self.runner.watcher.job_ended(self.site, key, result.as_ref().err());
        Ok(())
    }
}

/// `reported` says that the site's report was stored, so our network was not to blame for any silence.
fn is_finished(site: &Site, recording: &Recording, job: &Job, reported: bool) -> bool {
    match &job.key {
        // Once a request may have left, the allowance is never touched again.
        JobKey::FreeTier if job.events.iter().any(|event| matches!(event, Event::Intent { .. })) => true,
        _ if job.state != JobState::Done => false,
        JobKey::Probes => {
            reported
                || job.exchanges().filter_map(|exchange| exchange.response()).any(|response| response.is_from_site())
        }
        JobKey::Session { member, trial, .. } => recording
            .member(member)
            .is_some_and(|member| judge_session(site, member, *trial, job).attribution != Attribution::HarnessFailed),
        _ => true,
    }
}

struct PanelRun<'a> {
    site: &'a SiteRun<'a>,
    crew: &'a PanelRuntime,
    plan: &'a PanelPlan,
    earlier: &'a Earlier,
    leads: &'a Shared<BoxFuture<'static, Arc<Leads>>>,
    /// The homepage as its scripts draw it.
    rendered: tokio::sync::OnceCell<Option<String>>,
}

impl PanelRun<'_> {
    async fn trials(
        &self,
        trials: std::ops::RangeInclusive<u32>,
        tasks: std::ops::Range<usize>,
    ) -> Result<(), RunError> {
        let shoppers: Vec<_> = self.plan.with_role(Role::Shopper).collect();
        let sessions: Vec<_> = itertools::iproduct!(tasks, trials, shoppers)
            .map(|(task, trial, member)| self.session(member, task, trial))
            .collect();
        try_join_all(sessions).await.map(drop)
    }

    async fn other_tasks(&self) -> Result<(), RunError> {
        self.trials(1..=self.plan.trials.first_round(), 1..self.site.entry.tasks.len()).await
    }

    async fn until_settled(&self, statics: &Arc<StaticResults>) -> Result<(), RunError> {
        let Trials::Auto { max } = self.plan.trials else { return Ok(()) };
        for trial in self.earlier.trials + 1..=max {
            let SiteRun { runner, place, entry, .. } = self.site;
            let report = runner.judge(place, entry, Some(statics.clone()), false).await?.report;
            // More trials cannot settle a grade when the last ones told nothing.
            let telling = report
                .behavioral_runs
                .iter()
                .any(|session| session.trial == trial - 1 && session.attribution != Attribution::HarnessFailed);
            if !report.statistics.wants_more_trials() || !telling {
                break;
            }
            self.trials(trial..=trial, 0..1).await?;
        }
        Ok(())
    }

    async fn session(&self, member: &Member, task: usize, trial: u32) -> Result<(), RunError> {
        let (key, SiteRun { runner, site, entry, .. }) =
            (JobKey::Session { task, member: member.id.clone(), trial }, self.site);
        let Some(seat) = self.seat_for(&key, member).await? else { return Ok(()) };
        let (_turn, _room) = (self.crew.turn(seat).await, seat.make_room().await);
        let (options, mut retry) = (&self.crew.options, Retry::SESSION);
        loop {
            let log = self.site.begin(key.clone());
            let shopper = Shopper {
                site,
                task: &entry.tasks[task],
                seat,
                prompts: &options.prompts,
                bounds: options.panel.session,
                log: &log,
            };
            let result = match (seat.halted(), &self.crew.browser) {
                (Some(cause), _) => Err(Fault::Other(cause.to_owned())),
                (None, Some(browser)) if member.api != Api::Command => {
                    let post_targets = self.leads.clone().map(|leads| leads.post_targets.clone()).boxed().shared();
                    // Boxed, so that a session that is waiting for its turn holds little memory.
                    Box::pin(shopper.browse(browser, &runner.web, post_targets, options.screenshots)).await
                }
                (None, _) => Box::pin(shopper.delegate()).await,
            };
            self.site.end(&key, &log, &result).await?;
            if !matches!(result, Err(Fault::Browser(_) | Fault::Unloaded(_))) || !retry.wait(None).await {
                return Ok(());
            }
        }
    }

    async fn votes(&self) -> Result<(), RunError> {
        let votes: Vec<_> = self.plan.with_role(Role::Trust).map(|member| self.vote(member)).collect();
        try_join_all(votes).await.map(drop)
    }

    async fn vote(&self, member: &Member) -> Result<(), RunError> {
        let (key, SiteRun { site, entry, .. }) = (JobKey::Trust { member: member.id.clone() }, self.site);
        let Some(seat) = self.seat_for(&key, member).await? else { return Ok(()) };
        let _turn = self.crew.turn(seat).await;
        let Some(served) = self.leads.clone().await.homepage.clone() else { return Ok(()) };
        let rendered = match &self.crew.browser {
            Some(browser) if served.chars().count() < BARE_HOMEPAGE => {
                self.rendered.get_or_init(|| Box::pin(trust::rendered(browser, site))).await
            }
            _ => &None,
        };
        let homepage = rendered.as_ref().filter(|rendered| rendered.len() > served.len()).unwrap_or(&served);
        let log = self.site.begin(key.clone());
        let result =
            Box::pin(trust::ask(seat, &self.crew.options.prompts, site, &entry.tasks[0], homepage, &log)).await;
        Ok(self.site.end(&key, &log, &result).await?)
    }

    /// The member's seat, if the job is still to be done and can be.
    async fn seat_for(&self, key: &JobKey, member: &Member) -> Result<Option<&crate::models::ModelClient>, RunError> {
        if self.earlier.finished.contains(key) {
            return Ok(None);
        }
        let seat = self.crew.seats.get(&member.id);
        if seat.is_none() {
            let absent = Err(Fault::Other(format!("member {} cannot be called from here", member.id)));
            self.site.end(key, &self.site.begin(key.clone()), &absent).await?;
        }
        Ok(seat)
    }
}
