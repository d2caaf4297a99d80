//! Feeds one input to a family of readers, which `ASRS_FUZZ` names. None may panic or hang.

#![no_main]

use std::sync::{Arc, LazyLock};

use asrs::config::{Panel, Rubric, SiteList, Source};
use asrs::facts::Crawl;
use asrs::record::*;
use asrs::judge::site;
use asrs::report::{Document, html};
use asrs::run::{Options, judge, rubric_for};
use asrs::verdict::{Shown, hosted, read_vote, verdict_in_text};
use asrs::formats::model_api::{Reply};

static FAMILY: LazyLock<String> = LazyLock::new(|| std::env::var("ASRS_FUZZ").unwrap_or_default());
static RUN: LazyLock<Arc<Run>> = LazyLock::new(|| Arc::new(Options::default().new_run(Vec::new())));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match FAMILY.as_str() {
        "site" => served_by_a_site(bytes),
        "agent" => agent_script(bytes),
        "settings" => settings(&text),
        "replies" => replies(bytes, &text),
        _ => panic!("set ASRS_FUZZ to site, agent, settings or replies"),
    }
});

fn job(key: JobKey, events: Vec<Event>) -> Job {
    Job { key, started_at: RUN.started_at, state: JobState::Done, events }
}

fn report(subject: Subject, job: Job, rubric: &Arc<Rubric>) {
    let recording =
        Recording { run: RUN.clone(), entry: Entry::from(subject), jobs: vec![job] };
    html::Card.add(&judge(&recording, rubric, true)).unwrap();
}

fn served_by_a_site(bytes: &[u8]) {
    static SITE: LazyLock<Site> = LazyLock::new(|| "shop.example".parse().unwrap());
    static RUBRIC: LazyLock<Arc<Rubric>> =
        LazyLock::new(|| rubric_for(&Subject::Site(SITE.clone()), asrs::config::rubric::SITE_RUBRIC).unwrap());
    let first_line = String::from_utf8_lossy(bytes.split(|byte| *byte == b'\n').next().unwrap_or_default());
    let answer = |path: &str, status, header: &str| {
        let response = Response {
            status,
            headers: [(header, &first_line)].into_iter().collect(),
            body: bytes.to_vec().into(),
            cut: None,
        };
        let request = Request::get(SITE.url().join(path).unwrap());
        Event::Http(Exchange {
            request,
            started_at: RUN.started_at,
            millis: 0,
            redirects: Vec::new(),
            result: Ok(response),
        })
    };
    let probes = job(
        JobKey::Probes,
        vec![
            answer("/", 200, "strict-transport-security"),
            answer("/robots.txt", 200, "content-type"),
            answer("/llms.txt", 200, "link"),
            answer("/openapi.json", 200, "content-type"),
            answer("/.well-known/x402", 402, "www-authenticate"),
        ],
    );
    asrs::checks::site::FreeTier::of(&Crawl::new(&SITE, &probes));
    report(Subject::Site(SITE.clone()), probes, &RUBRIC);
}

fn agent_script(bytes: &[u8]) {
    fn subject() -> Subject {
        Subject::Agent { path: "A.agent".into() }
    }
    static RUBRICS: LazyLock<[Arc<Rubric>; 2]> =
        LazyLock::new(|| asrs::agent_script::RUBRICS.map(|source| rubric_for(&subject(), source).unwrap()));
    let source = job(JobKey::Source, vec![Event::File { path: "A.agent".into(), content: bytes.to_vec().into() }]);
    report(subject(), source, &RUBRICS[bytes.len() % 2]);
}

fn settings(text: &str) {
    let source = Source { name: "input", text };
    let _ = (SiteList::parse(text), Panel::parse(source), Rubric::parse(source, &site::known()));
}

fn replies(bytes: &[u8], text: &str) {
    let _ = (verdict_in_text(text), read_vote("m", text), hosted::judge("m", 1, &asrs::formats::model_api::AgentOutput::read(text)));
    let _ = [Api::Anthropic, Api::OpenaiChat, Api::OpenaiResponses].map(|api| Reply::read(api, bytes));
    let (quote, page) = text.split_once('\n').unwrap_or_default();
    let mut shown = Shown::default();
    shown.saw(&Observation { content: page.to_owned().into(), ..Observation::default() });
    assert!(shown.find(quote).is_none_or(|(_, passage)| page.get(passage).is_some()));
}
