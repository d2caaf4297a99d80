//! Each format, read back by a parser of that format.

use crate::checks::Credit::{CantTest, Share};
use crate::judge::comparison::Comparisons;
use crate::judge::{Report, Scorecard};
use crate::report::safe::plain;
use crate::report::{Renderer, badge, html, json, junit, markdown, sarif, text};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use super::samples::{MARKUP, Sample, agent, marked_up, render};

fn capped() -> Scorecard {
    Sample::of("shop.example", 1).with("llms_txt", Share(0.0)).with("sitemap", CantTest).shopped(&[4, 4, 3, 4]).card()
}

fn three() -> [Scorecard; 3] {
    [capped(), Sample::of("down.example", 1).unreachable().card(), Sample::of("good.example:8443", 1).card()]
}

/// What a terminal is sent, less our own styles.
fn unstyled(mut document: impl Renderer, card: &Scorecard) -> String {
    let styled = document.add(card).unwrap() + &document.finish().unwrap();
    regex::Regex::new("\x1b\\[[0-9]+m").unwrap().replace_all(&styled, "").into_owned()
}

fn comparison_of_markup() -> Comparisons {
    let mut all = Comparisons::default();
    let mut other = capped().report;
    other.rubric_version = MARKUP.into();
    all.add(&marked_up().report, &other).unwrap();
    all
}

#[test]
fn the_text_card_and_the_markdown_card_read_as_they_should() {
    insta::assert_snapshot!("text", unstyled(text::Card { width: Some(100) }, &capped()));
    insta::assert_snapshot!("markdown", render(markdown::Card, &[capped()]));
}

#[test]
fn the_text_card_fits_eighty_columns() {
    let mut card = capped();
    card.report.behavioral_runs[0].self_reported = true;
    let shown = unstyled(text::Card { width: Some(80) }, &card);
    assert!(shown.contains("Reached the site, self-reported"), "{shown}");
    assert!(shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
}

#[test]
fn one_long_name_does_not_widen_every_row() {
    let mut card = capped();
    card.report.behavioral_runs[0].model = "m".repeat(70_000);
    let shown = unstyled(text::Card { width: None }, &card);
    assert!(shown.contains("m trial 1 ✓"));
    assert!(shown.replace(&card.report.behavioral_runs[0].model, "").len() < 10_000);
}

#[test]
fn a_text_list_has_a_line_a_site_and_a_summary() {
    let printed = render(text::List::default(), &three());
    assert_eq!(printed.lines().count(), 5);
    assert!(printed.contains("3 reports: 1 A+, 1 C, 1 not scored. Mean score"), "{printed}");
}

#[test]
fn a_list_ends_with_the_notices_that_all_its_reports_share() {
    let mut cards = three();
    cards[0].report.notices.push("Only the first.".into());
    cards.iter_mut().for_each(|card| card.report.notices.push("All of them.".into()));
    for list in [render(text::List::default(), &cards), render(markdown::List::default(), &cards)] {
        assert!(list.trim_end().ends_with("All of them."), "{list}");
        assert!(!list.contains("Only the first."), "{list}");
    }
}

#[test]
fn the_baseline_shopper_is_named_wherever_a_grade_stands_alone() {
    let mut card = capped();
    card.report.notices.push(crate::judge::site::BASELINE_NOTICE.into());
    let mut compared = Comparisons::default();
    compared.add(&capped().report, &card.report).unwrap();
    assert!(markdown::comparisons(&compared).contains("baseline"));
    let cards = [card];
    let lists = [render(text::List::default(), &cards), render(markdown::List::default(), &cards)];
    assert!(lists.into_iter().chain([render(badge::Badge::default(), &cards)]).all(|shown| shown.contains("baseline")));
}

#[test]
fn no_control_reaches_a_terminal() {
    let compared = anstream::adapter::strip_str(&text::comparisons(&comparison_of_markup(), None)).to_string();
    for shown in
        [unstyled(text::Card { width: None }, &marked_up()), unstyled(text::List::default(), &marked_up()), compared]
    {
        assert!(shown.contains(&*plain(MARKUP)));
        assert!(!shown.contains(|letter: char| letter.is_control() && letter != '\n'));
        assert!(!shown.contains("\n# Title"), "outside text began a line of its own");
    }
}

#[test]
fn json_keeps_outside_text_exactly() {
    let card = marked_up();
    let line = render(json::Lines, std::slice::from_ref(&card));
    assert!(!line.trim_end().contains(char::is_control));
    assert_eq!(serde_json::from_str::<Report>(&line).unwrap(), card.report);
}

#[test]
fn markdown_makes_no_markup_of_outside_text() {
    let list = render(markdown::List::default(), &[marked_up()]);
    for page in [render(markdown::Card, &[marked_up()]), list, markdown::comparisons(&comparison_of_markup())] {
        let mut shown = String::new();
        for event in Parser::new_ext(&page, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Text(text) => shown += &text,
                Event::Code(code) => shown += &format!("`{code}`"),
                Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::HtmlBlock | Tag::Emphasis) => {
                    panic!("{event:?}")
                }
                Event::Start(_) | Event::End(_) => shown.push('\n'),
                other => panic!("{other:?}"),
            }
        }
        let shown_text = shown.replace('\u{2060}', "");
        assert_eq!(shown_text.matches(&*plain(MARKUP)).count(), shown.matches("=1+1").count());
        assert!(shown.contains("=1+1"));
        assert!(!shown.contains("@team"));
        assert!(!page.contains("https://a.example"));
    }
}

#[test]
fn csv_has_a_row_a_site_and_no_formula() {
    let cards = [&three()[..], &[marked_up()]].concat();
    let table = render(crate::report::csv::Rows::default(), &cards);
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect();
    let column = |name: &str| rows.iter().map(|row| row[name].as_str()).collect::<Vec<_>>();
    assert_eq!(column("site"), ["shop.example", "down.example", "good.example:8443", &format!("'{}", plain(MARKUP))]);
    assert_eq!(column("sitemap"), ["", "", "2", "0"], "an untested check is blank, not zero");
    assert!(rows.iter().flat_map(|row| row.values()).all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
    assert!(render(crate::report::csv::Rows::default(), &[]).starts_with("site,"));
}

/// The names of a well-formed document's elements, in order.
fn elements(xml: &str) -> Vec<String> {
    use quick_xml::events::Event::{Empty, Eof, Start};
    assert!(!xml.contains(|letter: char| letter.is_control() && letter != '\n'));
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut names = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Start(tag) | Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                names.push(tag.name().as_ref().to_owned());
            }
            Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn junit_tells_failures_from_what_was_not_measured() {
    let xml = render(junit::Suites, &three());
    let count = |name: &str| elements(&xml).iter().filter(|found| *found == name).count();
    assert_eq!(["testsuites", "testsuite", "failure", "error", "skipped"].map(count), [1, 3, 4, 1, 16]);
    assert!(xml.contains(r#"name="shop.example" tests="24" failures="4" errors="0" skipped="1""#), "{xml}");
    assert_eq!(elements(&render(junit::Suites, &[])), ["testsuites"]);
}

#[test]
fn xml_makes_no_markup_of_outside_text() {
    for xml in [render(junit::Suites, &[marked_up()]), render(badge::Badge::default(), &[marked_up()])] {
        assert!(xml.contains("alert(1)"));
        assert!(!xml.contains("]]>"));
        assert!(!elements(&xml).iter().any(|name| name == "script" || name == "img"));
    }
}

#[test]
fn a_badge_shows_the_grade_or_a_lists_mean() {
    let title =
        |cards: &[Scorecard]| render(badge::Badge::default(), cards).split(['<', '>']).nth(4).unwrap().to_owned();
    assert_eq!(title(&three()[2..]), "agent readiness: A+ 100.0");
    assert_eq!(title(&three()[1..2]), "agent readiness: not scored");
    assert_eq!(title(&three()[1..]), "agent readiness: mean 100.0 of 1 score");
    let [.., mut cut_short] = three();
    cut_short.report.harness_failures.push("a trial 1: the budget is spent".into());
    assert_eq!(title(&[cut_short]), "agent readiness: A+ 100.0, incomplete");
}

fn sarif_run(cards: &[Scorecard]) -> Value {
    serde_json::from_str::<Value>(&render(sarif::Log::default(), cards)).unwrap()["runs"][0].take()
}

#[test]
fn sarif_is_one_run_whose_results_name_their_rules() {
    let run = sarif_run(&three());
    let results = run["results"].as_array().unwrap();
    let rule = |result: &Value| &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert!(results.iter().all(|result| rule(result)["id"] == result["ruleId"]));
    assert_eq!(results.iter().map(|result| &result["level"]).collect::<Vec<_>>(), ["error", "warning", "note", "note"]);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    assert_eq!(sarif_run(&[])["results"], json!([]));
    let message = sarif_run(&[marked_up()])["results"][0]["message"]["text"].to_string();
    assert!(message.contains(r"\\[link\\](javascript"), "{message}");
}

#[test]
fn an_imported_site_is_not_taken_for_an_agent() {
    let mut imported = Sample::of("shop.example", 1).card();
    let mut script = agent();
    imported.report.header.url = None;
    script.report.checks.clear();
    assert_eq!([imported, script].map(|card| render(html::Card, &[card]).contains("Agent Script")), [false, true]);
}

#[test]
fn diagnostics_point_at_their_lines() {
    let line = "my agents/Help.agent:12:5: error: Nothing is called refund. [undefined-reference]\n";
    assert!(unstyled(text::Card { width: Some(40) }, &agent()).contains(line));
    assert!(unstyled(text::List::default(), &agent()).contains(line));
    assert!(render(html::Card, &[agent()]).contains(">12:5<"));
    let region = json!({"startLine": 12, "startColumn": 5, "endLine": 12, "endColumn": 24});
    let place = json!({"artifactLocation": {"uri": "my%20agents/Help.agent"}, "region": region});
    assert_eq!(sarif_run(&[agent()])["results"][0]["locations"][0]["physicalLocation"], place);
}
