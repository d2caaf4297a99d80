//! `llms_txt`: is there a front door for agents?

use super::{CLOSED, SiteCheck, UNKNOWN, cite, content, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::document::Content;
use crate::facts::links::Role;
use crate::formats::decode;
use crate::formats::excerpt;

pub const CHECK: SiteCheck = Check {
    id: "llms_txt",
    why: "llms.txt tells an agent what is sold and where to go next. Full points if llms.txt or llms-full.txt \
        is text of 200 characters or more, and half if it is shorter.",
    findings: &[&FOUND, &THIN, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static FOUND: Finding = Finding { slug: "llms-txt-found", meaning: "The file has substance.", fix: "" };

static THIN: Finding = Finding {
    slug: "llms-txt-thin",
    meaning: "The file is under 200 characters.",
    fix: "Say what you sell, what it costs and how to buy, with links to the pricing page and the API \
        description.",
};

static MISSING: Finding = Finding {
    slug: "llms-txt-missing",
    meaning: "Neither file is served as text.",
    fix: "Publish /llms.txt in Markdown: a title, a summary, and links to prices, docs and the way to buy.",
};

const SUBSTANTIAL: usize = 200;

fn judge(crawl: &Crawl) -> Outcome {
    let texts = crawl.found(&[Role::Guide]).filter(|file| matches!(file.content, Content::Plain));
    let measured = texts.filter_map(|file| Some((decode(file.exchange.response()?).trim().chars().count(), file)));
    let mut real = measured.filter(|(length, file)| *length >= SUBSTANTIAL || !file.says_not_found());
    let first = real.next();
    let Some((length, file)) = first.into_iter().chain(real).find(|(length, _)| *length >= SUBSTANTIAL).or(first)
    else {
        return nothing(crawl, &[Role::Guide], &MISSING, "Neither llms.txt nor llms-full.txt is served as text.");
    };
    let summary = format!("{} has {length} characters.", file.url());
    let outcome = if length >= SUBSTANTIAL { FOUND.full(summary) } else { THIN.share(0.5, summary) };
    outcome.citing([cite(file).quoting(excerpt(file.text.as_str()))])
}
