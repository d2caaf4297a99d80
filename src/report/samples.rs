//! Reports to render in tests.

use std::sync::{Arc, LazyLock};

use crate::checks::panel::{self, PanelEvidence};
use crate::checks::{Citation, Credit, Evidence};
use crate::config::Rubric;
use crate::config::rubric::SITE_RUBRIC;
use crate::fixes::{Example, Specification};
use crate::judge::{Diagnostic, Header, OtherTask, Report, Scorecard, Severity};
use crate::record::{Cost, Tokens};
use crate::report::Renderer;
use crate::report::safe::printable;
use crate::score::CheckResult;
use crate::verdict::{Attribution, Checkpoint, Decision, Reason, ReasonKind, Session, Step, Verdict, Vote};

/// Text that would act in a page, a terminal, Markdown, XML or a spreadsheet, were it not kept as text.
pub const MARKUP: &str = "=1+1 </noscript></title></pre>\"'><script>alert(1)</script><img src=x onerror=alert(2)>\
    \x1b[2J\u{9b}\0\u{202e} ]]> &lt; | [link](javascript:alert(3)) ![](https://a.example/p) **bold** `code` @team\r\n\n# Title";

static RUBRIC: LazyLock<Arc<Rubric>> =
    LazyLock::new(|| Rubric::parse(SITE_RUBRIC, &crate::judge::site::known()).unwrap().into());

/// What a sample is made from.
#[derive(Clone)]
pub struct Sample {
    pub site: String,
    /// The day of January on which it was observed, which also names its run.
    pub day: u8,
    /// Checks that are probed and not listed here have full marks.
    pub credits: Vec<(&'static str, Credit)>,
    /// How many checkpoints each session passed. The sessions alternate between two members.
    pub sessions: Vec<usize>,
    pub task: &'static str,
    /// The finding of each check in `credits`, in place of a made-up one.
    pub finding: Option<&'static str>,
    /// Its group and its label.
    pub listing: Option<[&'static str; 2]>,
}

impl Sample {
    pub fn of(site: &str, day: u8) -> Self {
        Self {
            site: site.into(),
            day,
            credits: Vec::new(),
            sessions: Vec::new(),
            task: "buy one image",
            finding: None,
            listing: None,
        }
    }

    pub fn with(mut self, check: &'static str, credit: Credit) -> Self {
        self.credits.push((check, credit));
        self
    }

    pub fn finding(self, slug: &'static str) -> Self {
        Self { finding: Some(slug), ..self }
    }

    pub fn listed(self, group: &'static str, label: &'static str) -> Self {
        Self { listing: Some([group, label]), ..self }
    }

    pub fn shopped(self, passed: &[usize]) -> Self {
        Self { sessions: passed.into(), ..self }
    }

    pub fn card(&self) -> Scorecard {
        let shopped = !self.sessions.is_empty();
        let sessions: Vec<_> = (0..).zip(&self.sessions).map(|(index, passed)| session(index, *passed)).collect();
        let concerns = vec!["The refund policy is hard to find.".into()];
        let vote = Vote {
            model: "ada".into(),
            decision: Decision::ProceedWithWarning,
            confidence: 0.8,
            concerns,
            reused_from: None,
        };
        let votes = Vec::from_iter(shopped.then_some(vote));
        let checks =
            RUBRIC.checks.iter().filter_map(|spec| match panel::CHECKS.iter().find(|check| check.id == spec.id) {
                Some(check) => shopped.then(|| {
                    CheckResult::new(spec, (check.judge)(&PanelEvidence { sessions: &sessions, votes: &votes }))
                }),
                None => {
                    let credit = self
                        .credits
                        .iter()
                        .find(|(id, _)| *id == spec.id)
                        .map_or(Credit::Share(1.0), |listed| listed.1);
                    let source =
                        Citation { result: Some("200".into()), ..Citation::new(format!("GET https://{}/", self.site)) };
                    Some(CheckResult {
                        finding: self
                            .finding
                            .filter(|_| credit != Credit::Share(1.0))
                            .map_or_else(|| format!("{}-seen", spec.id), str::to_owned),
                        remediation: format!("Mend {}.", spec.id),
                        evidence: Evidence {
                            summary: format!("The probe of {} was answered.", spec.id),
                            sources: vec![source],
                        },
                        ..CheckResult::priced(spec, credit)
                    })
                }
            });
        let header = Header {
            domain: self.site.clone(),
            group: self.listing.map(|[group, _]| group.into()),
            label: self.listing.map(|[_, label]| label.into()),
            url: Some(format!("https://{}/", self.site)),
            run_id: format!("run-{}", self.day),
            generated_at: format!("2027-01-{:02}T03:00:00Z", self.day),
            panel: shopped.then(|| "pair".into()),
            task: shopped.then(|| self.task.into()),
            ..Header::default()
        };
        let checks = checks.collect();
        let probed = |id: &str| panel::CHECKS.iter().all(|check| check.id != id);
        let mut report = Report::assemble(header, &RUBRIC, checks, probed, votes, sessions);
        if shopped {
            report.cost = Cost { tokens: Tokens { input: 9000, output: 700, ..Tokens::default() }, usd: Some(0.25) };
        }
        let step = Step {
            action: r#"open {"url":"/pricing"}"#.into(),
            note: "Showing /pricing".into(),
            content: "Pricing\nOne image costs $0.04, paid by x402.".into(),
            quotes: vec![(Checkpoint::UnderstoodPricing, 8..29)],
            ..Step::default()
        };
        Scorecard { steps: vec![vec![step]; self.sessions.len()], ..Scorecard::new(report, RUBRIC.clone()) }
    }

    /// A site that could not be reached.
    pub fn unreachable(self) -> Self {
        RUBRIC.checks.iter().fold(self, |sample, spec| sample.with(&spec.id, Credit::CantTest))
    }
}

fn session(index: u32, passed: usize) -> Session {
    let checkpoints = Checkpoint::ALL.into_iter().enumerate().map(|(at, name)| (name, (at < passed).into())).collect();
    let member = ["ada", "bo"][index as usize % 2];
    let verdict = Verdict { checkpoints, ..Verdict::default() };
    let mut session = Session::new(member, index / 2 + 1, Attribution::Reached, "The homepage loaded.", verdict);
    session.self_reported = false;
    if let Some(reason) = session.reasons.get_mut(&Checkpoint::NoHumanGate).filter(|_| passed >= 3) {
        *reason = Reason { cause: ReasonKind::Gate, summary: "It met a CAPTCHA.".into(), step: Some(1), remedy: None };
    }
    if passed >= 2 {
        session.evidence.insert(Checkpoint::UnderstoodPricing, "[e10 link] One image costs $0.04".into());
    }
    session
}

/// A scorecard with [`MARKUP`] wherever outside text can be.
pub fn marked_up() -> Scorecard {
    let mut card = Sample::of("shop.example", 1).with("sitemap", Credit::Share(0.0)).shopped(&[5, 2]).card();
    let report = &mut card.report;
    let text = || MARKUP.to_owned();
    let url = Some("javascript:alert(4)".into());
    let [label, parent_run_id, panel, task] = [(); 4].map(|()| Some(text()));
    report.header = Header {
        domain: text(),
        url,
        label,
        run_id: text(),
        parent_run_id,
        generated_at: text(),
        panel,
        task,
        ..Header::default()
    };
    report.rollup.grade = text();
    report.rubric_version = text();
    report.notices = vec![text()];
    report.harness_failures = vec![text()];
    for check in &mut report.checks {
        let source = Citation { result: Some(text()), ..Citation::new(text()).quoting(text()) };
        check.finding = text();
        check.remediation = text();
        check.evidence = Evidence { summary: text(), sources: vec![source] };
    }
    report.trust_panel[0].model = text();
    report.trust_panel[0].concerns = vec![text()];
    let session = &mut report.behavioral_runs[0];
    session.model = text();
    session.attribution_reason = text();
    session.notes = text();
    session.blockers = vec![text()];
    session.trust_events = vec![text()];
    session.evidence.insert(Checkpoint::FoundProduct, text());
    let reason = Reason { cause: ReasonKind::Refused, summary: text(), step: Some(1), remedy: Some(text()) };
    session.reasons.insert(Checkpoint::NoHumanGate, reason);
    report.other_tasks.push(OtherTask { task: text(), behavioral_runs: vec![session.clone()] });
    report.diagnostics.push(Diagnostic {
        line: 1,
        column: 1,
        severity: Severity::Error,
        code: text(),
        message: text(),
        source: text(),
        checks: vec![text()],
    });
    let fix = &mut report.fixes[0];
    fix.title = text();
    fix.problem = text();
    fix.verify = text();
    fix.steps = vec![text()];
    fix.example = Some(Example { language: text(), code: format!("```\n{MARKUP}") });
    fix.specifications = vec![Specification { title: text(), url: "javascript:alert(5)".into() }];
    let quotes = vec![(Checkpoint::FoundProduct, 3..40)];
    card.steps[0] =
        vec![Step { said: text(), action: text(), note: text(), content: text(), quotes, ..Step::default() }];
    card
}

/// An agent's report with one fault.
pub fn agent() -> Scorecard {
    let mut card = Sample::of("", 1).with("sitemap", Credit::Share(0.0)).card();
    card.report.header.domain = "my agents/Help.agent".into();
    card.report.header.url = None;
    let code = "undefined-reference".into();
    let message = "Nothing is called refund.".into();
    card.report.diagnostics.push(Diagnostic {
        line: 12,
        column: 5,
        severity: Severity::Error,
        code,
        message,
        source: "    run @actions.refund".into(),
        checks: vec!["sitemap".into()],
    });
    card
}

/// A whole document, as it reaches a file.
pub fn render(mut document: impl Renderer, cards: &[Scorecard]) -> String {
    let mut parts = vec![document.begin()];
    parts.extend(cards.iter().map(|card| document.add(card)));
    parts.push(document.finish());
    printable(&parts.into_iter().map(Result::unwrap).collect::<String>()).into_owned()
}
