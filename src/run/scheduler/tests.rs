use std::sync::Arc;

use parking_lot::Mutex;

use super::*;
use crate::browser::BrowserError;
use crate::record::Site;
use crate::run::{Options, Runner, Start};
use crate::store::Store;
use crate::web::Web;

/// What a test's job does once it has begun.
#[derive(Clone, Copy)]
enum Act {
    Succeed,
    Crash,
    OrderThenCrash,
    Panic,
    UseAllowance,
}

type Trace = Mutex<Vec<JobKey>>;

/// A job that notes each of its attempts. `AFTER_PROBES` makes it depend on the probes.
struct Scripted<'a, const AFTER_PROBES: bool> {
    key: JobKey,
    act: Act,
    trace: &'a Trace,
}

impl<const AFTER_PROBES: bool> ScheduledJob for Scripted<'_, AFTER_PROBES> {
    const DEPENDS_ON: &'static [JobKind] = if AFTER_PROBES { &[JobKind::Probes] } else { &[] };

    fn key(&self) -> JobKey {
        self.key.clone()
    }

    fn repeat(&self) -> Repeat {
        Repeat::UntilIntent
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let request = Request::get("https://api.example/".parse().unwrap());
        let log = match self.act {
            Act::UseAllowance => attempt.begin_once_per_run("api.example".into(), request.clone()).await?,
            _ => attempt.begin().await?,
        };
        self.trace.lock().push(self.key());
        if matches!(self.act, Act::OrderThenCrash | Act::UseAllowance) {
            log.record(Event::Intent { request });
        }
        match self.act {
            Act::Succeed | Act::UseAllowance => Ok(()),
            Act::Crash | Act::OrderThenCrash => Err(Fault::from(BrowserError::Crashed).into()),
            Act::Panic => panic!("a parser's bug"),
        }
    }
}

async fn runner(store: &Store) -> Arc<Runner> {
    let entries = ["a.example", "b.example"].map(|name| name.parse::<Site>().unwrap().into()).into();
    let web = Web::unused().unwrap();
    Runner::begin(store.clone(), web, Options::default(), entries, Start::Resume, Arc::new(())).await.unwrap()
}

/// Runs one job of an entry, and gives the number of attempts that were made.
async fn attempts_made(entry: &EntryRun, act: Act) -> usize {
    let trace = Trace::default();
    let scheduler = Scheduler::new(entry).await.unwrap();
    let mut round = scheduler.round();
    round.add(Scripted::<false> { key: JobKey::FreeTier, act, trace: &trace });
    round.run().await.unwrap();
    trace.into_inner().len()
}

#[tokio::test]
async fn a_job_waits_for_what_it_depends_on_and_outlives_its_panic() {
    let entry = runner(&Store::temporary().unwrap()).await.entry(0).unwrap();
    let trace = Trace::default();
    let scheduler = Scheduler::new(&entry).await.unwrap();
    let mut round = scheduler.round();
    round.add(Scripted::<true> { key: JobKey::FreeTier, act: Act::Succeed, trace: &trace });
    round.add(Scripted::<false> { key: JobKey::Probes, act: Act::Panic, trace: &trace });
    round.run().await.unwrap();
    assert_eq!(trace.into_inner(), [JobKey::Probes, JobKey::FreeTier]);
    let report = entry.report(None, false).await.unwrap().report;
    assert_eq!(report.harness_failures, ["probes: asrs has a bug, which stopped this work: a parser's bug"]);
}

#[tokio::test]
async fn only_a_job_that_failed_and_sent_nothing_is_retried_or_resumed() {
    for (act, expected) in [(Act::Succeed, [1, 0]), (Act::Crash, [3, 3]), (Act::OrderThenCrash, [1, 0])] {
        let store = Store::temporary().unwrap();
        for attempts in expected {
            assert_eq!(attempts_made(&runner(&store).await.entry(0).unwrap(), act).await, attempts);
        }
    }
}

#[tokio::test]
async fn work_of_one_name_is_done_once_for_entries_side_by_side() {
    let runner = runner(&Store::temporary().unwrap()).await;
    let [first, second] = [0, 1].map(|position| runner.entry(position).unwrap());
    let made = tokio::join!(attempts_made(&first, Act::UseAllowance), attempts_made(&second, Act::UseAllowance));
    assert_eq!(made, (1, 0));
    assert_eq!(first.attempts(&JobKey::FreeTier).await.unwrap(), second.attempts(&JobKey::FreeTier).await.unwrap());
}

#[tokio::test]
async fn a_claim_outlives_a_resume() {
    let store = Store::temporary().unwrap();
    assert_eq!(attempts_made(&runner(&store).await.entry(0).unwrap(), Act::UseAllowance).await, 1);
    assert_eq!(attempts_made(&runner(&store).await.entry(1).unwrap(), Act::UseAllowance).await, 0);
}
