//! `llms_txt`: is there a front door for agents?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{LlmsTxt, SUBSTANTIAL_LLMS_TXT, SiteFacts};

pub const CHECK: SiteCheck = Check {
    id: "llms_txt",
    why: "llms.txt tells an agent what is sold and where to go next. Full points if llms.txt or llms-full.txt \
        is text of 200 characters or more, and half if it is shorter.",
    findings: &[&FOUND, &THIN, &MISSING, &UNKNOWN, &CLOSED],
    judge,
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

fn judge(facts: &SiteFacts) -> Outcome {
    award(&facts.llms_txt, by_length, || MISSING.zero("Neither llms.txt nor llms-full.txt is served as text."))
}

fn by_length(LlmsTxt { url, characters }: &LlmsTxt) -> Outcome {
    let summary = format!("{url} has {characters} characters.");
    if *characters >= SUBSTANTIAL_LLMS_TXT { FOUND.full(summary) } else { THIN.share(0.5, summary) }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::fake_site::*;

    #[test]
    fn llms_txt_is_measured_in_characters_and_must_be_text() {
        let file = |answer| shop("").on("/llms-full.txt", answer);
        file(text(&"窯".repeat(199))).finds(CHECK.id, "llms-txt-thin");
        file(reply(200, "application/octet-stream", "窯".repeat(200))).finds(CHECK.id, "llms-txt-found");
        file(reply(200, "text/plain", format!("<html>{}", PROSE.repeat(3)))).finds(CHECK.id, "llms-txt-missing");
        file(text(&format!("{}\0", "Pots. ".repeat(40)))).finds(CHECK.id, "llms-txt-found");
        file(reply(200, "text/plain", b"\x89PNG\0\x01".repeat(50))).finds(CHECK.id, "llms-txt-missing");
        file(text(" \n")).finds(CHECK.id, "llms-txt-missing");
    }
}
