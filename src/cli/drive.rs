//! Taking a run from its start to its exit code, for `score`, `run` and `demo`.

use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};

use super::gate::{Gate, GateArgs};
use super::output::{Output, OutputArgs, Pages, Shape, note};
use super::progress::Progress;
use super::{BAD_SETUP, INCOMPLETE};
use crate::record::{Cost, Entry, Subject};
use crate::run::{Options, Runner, Start};
use crate::store::Store;
use crate::web::Web;

/// What shells give a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// What is to be done, and how it is shown.
pub struct Drive<'a> {
    pub output: &'a OutputArgs,
    pub gate: &'a GateArgs,
    pub shape: Shape,
    /// Whether to save HTML pages beside the store.
    pub pages: bool,
    pub start: Start,
}

impl Drive<'_> {
    /// This runs on the main thread, which is not one of the runtime's workers, so its reads of the store
    /// and its writes of pages hold up no request.
    pub async fn run(self, web: Arc<Web>, mut options: Options, entries: Vec<Entry>) -> anyhow::Result<u8> {
        let mut interrupt = std::pin::pin!(interrupted()?);
        let sites = entries.len();
        let store = Store::open(&self.output.store.out)?;
        let mut gate = Gate::new(self.gate, || Ok(store.clone()))?;
        gate.set_one_site(sites == 1);
        options.baseline = gate.baseline();
        gate.admit(&options.rubric().version)?;
        // An agent that blocks fails with no option given.
        let gated = self.gate.is_set() || entries.iter().any(|entry| matches!(entry.subject, Subject::Agent { .. }));
        let mut output = Output::new(self.output, self.shape).outliving_reader(gated);
        let progress = Arc::new(Progress::new(sites));
        let runner = tokio::select! {
            runner = Runner::begin(store.clone(), web, options, entries, self.start, progress.clone()) => runner?,
            () = &mut interrupt => return Ok(INTERRUPTED),
        };
        let run = runner.run().clone();
        let mut pages = self.pages.then(|| Pages::new(&store, &run.id));
        let mut reports = runner.reports(self.output.format.shows_steps() || self.pages)?;
        let mut reported = 0;
        let mut incomplete = 0;
        let mut cost = Cost::FREE;
        let mut stop = loop {
            let mut card = tokio::select! {
                () = &mut interrupt => break Some(Stop::Interrupted),
                next = reports.next() => match next {
                    Ok(Some(card)) => card,
                    Ok(None) => break None,
                    Err(error) => break Some(Stop::Failed(error.into())),
                },
            };
            progress.aside(|| gate.check(&mut card).and_then(|()| output.report(&card)))?;
            progress.reported(&card.report);

            reported += 1;
            incomplete += usize::from(!card.report.is_complete());
            cost = [cost, card.report.cost].into_iter().sum();
            if let Err(error) = pages.iter_mut().try_for_each(|pages| pages.add(&card)) {
                break Some(Stop::Failed(error));
            }
        };
        drop(reports);
        progress.finish();
        if reported > 0 {
            output.finish()?;
            let unsaved = pages.and_then(|pages| pages.finish().err());
            stop = stop.or(unsaved.map(Stop::Failed));
        }
        if let Some(Stop::Failed(error)) = &stop {
            note(&format!("error: {error:#}"));
        }
        if self.start != Start::Alone {
            let spending = match cost.usd {
                _ if run.panel.is_none() => String::new(),
                // The store also counts unfinished sites, and calls that were never answered.
                Some(usd) => format!(
                    ", {} tokens, ${:.4}",
                    cost.tokens.total(),
                    store.spent(&run.id).map_or(usd, |all| all.max(usd))
                ),
                None => format!(", {} tokens", cost.tokens.total()),
            };
            note(&format!("Run {}: {reported} of {sites} sites reported{spending}", run.id));
            if stop.is_some() || incomplete > 0 {
                note("Finished work is stored. To do the rest, run the same command with --resume");
            }
        }
        Ok(match stop {
            Some(Stop::Interrupted) => INTERRUPTED,
            Some(Stop::Failed(_)) if reported == 0 => BAD_SETUP,
            Some(Stop::Failed(_)) => INCOMPLETE,
            None => gate.exit_code(),
        })
    }
}

enum Stop {
    Interrupted,
    Failed(anyhow::Error),
}

/// Resolves on Ctrl-C or a request to terminate, so that browsers and agents are ended on the way out.
pub fn interrupted() -> std::io::Result<impl Future<Output = ()>> {
    let mut control_c = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Once this is handled, a limit on file size is an error like a full disk, and not a sudden death.
    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    Ok(async move {
        tokio::select! { _ = control_c.recv() => {}, _ = terminate.recv() => {} }
    })
}
