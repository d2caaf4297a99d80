//! Stores that hold sample reports, for tests.

use super::{EntryId, Store};
use crate::config::rubric::SITE_RUBRIC;
use crate::judge::Scorecard;
use crate::record::{Api, Conditions, Entry, Member, PanelPlan, Role, Run, Subject, Trials};
use crate::report::samples::Sample;

/// Stores `samples` as one run. If they were shopped, the panel's members use `model`.
pub async fn keep(store: &Store, model: &str, samples: &[Sample]) -> Vec<Scorecard> {
    let mut cards: Vec<_> = samples.iter().map(Sample::card).collect();
    let header = &cards[0].report.header;
    let member = Member {
        settings: Default::default(),
        id: "ada".into(),
        api: Api::Anthropic,
        model: Some(model.into()),
        roles: vec![Role::Shopper],
        price: None,
    };
    let plan = |name| PanelPlan {
        name,
        members: vec![member],
        trials: Trials::Fixed(2),
        transact: false,
        prompts: String::new(),
        session: Default::default(),
    };
    let run = Run {
        id: header.run_id.clone(),
        parent: None,
        started_at: header.generated_at.parse().unwrap(),
        asrs_version: String::new(),
        rubric: SITE_RUBRIC.text.into(),
        panel: header.panel.clone().map(plan),
    };
    let entries = cards.iter().map(|card| &card.report.header).map(|header| Entry {
        tasks: header.task.iter().cloned().collect(),
        group: header.group.clone(),
        ..Subject::Site(header.domain.parse().unwrap()).into()
    });
    let entries: Vec<_> = entries.collect();
    for (card, entry) in cards.iter_mut().zip(&entries) {
        card.report.header.conditions = Some(Conditions::of(&run, entry, &card.report.rubric_version));
    }
    store.add_run(&run, None, entries);
    for (position, card) in (0..).zip(&cards) {
        store.put_report(&EntryId { run: run.id.clone(), position }, &card.report).unwrap();
    }
    store.commit().await.unwrap();
    cards
}
