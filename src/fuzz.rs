//! What `scripts/fuzz` feeds its inputs to. No reader may panic or hang.

use std::sync::{Arc, LazyLock};

use crate::config::{Panel, Rubric, SiteList, Source};
use crate::facts::Crawl;
use crate::facts::prose::quotation::QuotableText;
use crate::formats::model_api::{AgentOutput, Reply};
use crate::judge::site;
use crate::record::*;
use crate::report::{Renderer, html};
use crate::run::{Options, judge, rubric_for};
use crate::verdict::{hosted, read_vote, verdict_in_text};

static RUN: LazyLock<Arc<Run>> = LazyLock::new(|| Arc::new(Options::default().new_run(Vec::new())));

/// Gives one input to a family of readers.
pub fn read(family: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match family {
        "site" => served_by_a_site(bytes),
        "agent" => agent_script(bytes),
        "settings" => settings(&text),
        "replies" => replies(bytes, &text),
        _ => panic!("the families are site, agent, settings and replies"),
    }
}

fn job(key: JobKey, events: Vec<Event>) -> Job {
    Job { key, started_at: RUN.started_at, state: JobState::Done, events }
}

fn report(subject: Subject, job: Job, rubric: &Arc<Rubric>) {
    let recording = Recording { run: RUN.clone(), entry: Entry::from(subject), jobs: vec![job] };
    html::Card.add(&judge(&recording, rubric, true)).unwrap();
}

fn served_by_a_site(bytes: &[u8]) {
    static SITE: LazyLock<Site> = LazyLock::new(|| "shop.example".parse().unwrap());
    static RUBRIC: LazyLock<Arc<Rubric>> =
        LazyLock::new(|| rubric_for(&Subject::Site(SITE.clone()), crate::config::rubric::SITE_RUBRIC).unwrap());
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
    crate::checks::site::FreeTier::of(&Crawl::new(&SITE, &probes));
    report(Subject::Site(SITE.clone()), probes, &RUBRIC);
}

fn agent_script(bytes: &[u8]) {
    fn subject() -> Subject {
        Subject::Agent { path: "A.agent".into() }
    }
    static RUBRICS: LazyLock<[Arc<Rubric>; 2]> =
        LazyLock::new(|| crate::agent_script::RUBRICS.map(|source| rubric_for(&subject(), source).unwrap()));
    let source = job(JobKey::Source, vec![Event::File { path: "A.agent".into(), content: bytes.to_vec().into() }]);
    report(subject(), source, &RUBRICS[bytes.len() % 2]);
}

fn settings(text: &str) {
    let source = Source { name: "input", text };
    drop(SiteList::parse(text));
    drop(Panel::parse(source));
    drop(Rubric::parse(source, &site::known()));
}

fn replies(bytes: &[u8], text: &str) {
    drop(verdict_in_text(text));
    drop(read_vote("m", text));
    drop(hosted::judge("m", 1, &AgentOutput::read(text)));
    drop([Api::Anthropic, Api::Gemini, Api::OpenaiChat, Api::OpenaiResponses].map(|api| Reply::read(api, bytes)));
    let (quote, page) = text.split_once('\n').unwrap_or_default();
    assert!(QuotableText::new(page, None).occurrences(quote).all(|passage| page.get(passage).is_some()));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

        #[test]
        fn no_reader_panics(family in "site|agent|settings|replies", input in r#"[ -~\né€]{0,200}"#) {
            super::read(&family, input.as_bytes());
        }
    }
}
