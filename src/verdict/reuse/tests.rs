use serde_json::json;
use url::Url;

use super::*;
use crate::record::{Control, Headers, Visit, VisitEnd};

const PAGE: &str = "Spring sale\n7 people looked at this\nA mug is\n$9.00\nlink Mug of the week /mugs/red\n\
                    link Details /mug?sid=a1b2\nbutton Add to cart";

/// A line that begins with `link`, `button`, `disabled` or `field` is a control. Refs count from `first_ref`.
fn page(text: &str, first_ref: u64) -> Observation {
    let url = Url::parse("https://shop.example/").unwrap();
    let mut controls = Vec::new();
    let mut content = String::new();
    for (reference, line) in (first_ref..).zip(text.lines()) {
        let control =
            |role: &str, name: &str| Control { reference, role: role.into(), name: name.into(), ..Control::default() };
        let control = match line.split_once(' ') {
            Some(("link", rest)) => {
                let (name, target) = rest.rsplit_once(' ').unwrap();
                Some(Control { link: url.join(target).ok(), ..control("link", name) })
            }
            Some(("disabled", name)) => Some(Control { states: vec!["disabled".into()], ..control("button", name) }),
            Some((role @ ("button" | "field"), name)) => Some(control(role, name)),
            _ => None,
        };
        content +=
            &control.as_ref().map_or(format!("{line}\n"), |it| format!("[e{reference} {}] {}\n", it.role, it.name));
        controls.extend(control);
    }
    let end = VisitEnd::Answered { url: url.clone(), status: 200, headers: Headers::default() };
    let visits = vec![Visit { url: url.clone(), end }];
    Observation { content: content.into(), controls, url: Some(url), visits, ..Observation::default() }
}

fn path(steps: Vec<Observation>) -> RecordedPath {
    let verdict = Verdict {
        checkpoints: [(Checkpoint::UnderstoodPricing, Answer::True)].into(),
        evidence: [(Checkpoint::UnderstoodPricing, "$9.00".into())].into(),
        ..Verdict::default()
    };
    RecordedPath { steps, verdict }
}

fn change_after(from: &str, to: &str) -> Option<PathChange> {
    assert!(PAGE.contains(from));
    let path = path(vec![page(PAGE, 1)]);
    let mut walk = path.walk();
    walk.saw(page(&PAGE.replace(from, to), 40)).and_then(|()| walk.finish()).err()
}

#[test]
fn banners_counters_ids_and_featured_links_change_nothing() {
    for (from, to) in [
        ("Spring sale", "New in: teapots\nFree postcards"),
        ("7 people", "1,204 people"),
        ("a1b2", "9f9f"),
        ("Mug of the week /mugs/red", "Our favourite jug /jugs/blue"),
    ] {
        assert_eq!(change_after(from, to), None, "{to}");
    }
}

#[test]
fn what_bears_on_buying_is_a_change() {
    for (from, to, change) in [
        ("$9.00", "$11.00", PathChange::Quotation),
        ("$9.00", "$9.00 a month", PathChange::Quotation),
        ("$9.00", "[struck]$9.00[/struck] $8.00", PathChange::Quotation),
        ("button Add", "disabled Add", PathChange::Controls),
        ("button Add to cart", "Add to cart", PathChange::Controls),
        ("Spring sale", "field Passport number", PathChange::Controls),
        ("link Mug of the week /mugs/red", "Gone", PathChange::Controls),
        ("Mug of the week /mugs/red", "Buy now /buy", PathChange::Controls),
        ("Spring sale", "Sold out", PathChange::Wording),
        ("Spring sale", "Please verify your identity first", PathChange::Wording),
    ] {
        assert_eq!(change_after(from, to), Some(change), "{to}");
    }
}

#[test]
fn a_price_that_another_product_also_has_is_still_watched() {
    let path = path(vec![page("Mug\n$9.00\nJug\n$9.00", 1)]);
    let mut walk = path.walk();
    walk.saw(page("Mug\n$11.00\nJug\n$9.00", 1)).unwrap();
    assert_eq!(walk.finish(), Err(PathChange::Quotation));
}

#[test]
fn actions_are_aimed_at_this_visits_refs_and_session_ids() {
    let homepage = page(PAGE, 1);
    let [featured, details, button] = homepage.controls.clone().try_into().unwrap();
    let opened = |link: &Control| {
        let mut step = page("", 1);
        step.visits[0].url = link.link.clone().unwrap();
        step.action = Some(Box::new(ShopperAction {
            tool: "open".into(),
            arguments: json!({"url": "as written"}),
            target: None,
        }));
        step
    };
    let click = ShopperAction { tool: "click".into(), arguments: json!({"ref": "e7"}), target: Some(button) };
    for (step, expected) in [
        (Observation { action: Some(Box::new(click)), ..page("", 1) }, Ok(json!({"ref": "e46"}))),
        (opened(&details), Ok(json!({"url": "https://shop.example/mug?sid=9f9f"}))),
        (opened(&featured), Err(PathChange::Controls)),
    ] {
        let path = path(vec![homepage.clone(), step]);
        let mut walk = path.walk();
        walk.saw(page(&PAGE.replace("a1b2", "9f9f").replace("red", "blue"), 40)).unwrap();
        assert_eq!(walk.next_action().map(|action| action.unwrap().arguments), expected);
    }
}
