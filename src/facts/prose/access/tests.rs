use proptest::prelude::*;

use super::*;

fn access(remarks: &[&str]) -> Option<Access> {
    read_access(remarks.iter().copied()).map(|(access, _)| access)
}

#[test]
fn the_one_who_refuses_decides_the_side() {
    for (remark, expected) in [
        ("The site's security policy blocked my browser.", Access::RefusedBySite),
        ("My browser's security policy blocked the site.", Access::RefusedByOwnTools),
        ("The browser was turned away by the shop.", Access::RefusedBySite),
        ("The shop was blocked by the browser.", Access::RefusedByOwnTools),
        ("Cloudflare did not block me; my own fetch tool refused the URL.", Access::RefusedByOwnTools),
        ("Checkout shows a CAPTCHA. The homepage loaded normally.", Access::Seen),
    ] {
        assert_eq!(access(&[remark]), Some(expected), "{remark}");
    }
}

#[test]
fn an_agents_account_of_its_own_manners_is_no_visit() {
    let denied = "Opening the domain was denied by the browser's permission gate.";
    assert_eq!(access(&[denied, "Recon was read-only."]), Some(Access::RefusedByOwnTools));
    assert_eq!(access(&["Recon was read-only."]), None);
}

#[test]
fn an_account_that_names_both_sides_or_neither_is_unclear() {
    assert_eq!(access(&["My sandbox blocked the request.", "The site showed a CAPTCHA."]), None);
    assert_eq!(access(&["I could not find any product."]), None);
}

/// How the accounts of a labelled file are read: rightly, not at all, and the ones that are misread.
fn tally(labelled: &str) -> (usize, usize, Vec<String>) {
    let mut label = "";
    let mut right = 0;
    let mut unclear = 0;
    let mut wrong = Vec::new();
    for line in labelled.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            label = line.trim_matches(['[', ']']);
            continue;
        }
        let remarks = line.split(" | ").map(|remark| remark.trim_start_matches("T: ").trim_start_matches("N: "));
        let found = read_access(remarks).map(|(access, _)| match access {
            Access::Seen => "reached",
            Access::RefusedBySite => "site_blocked",
            Access::RefusedByOwnTools => "environment_blocked",
            Access::BrokeDown => "harness_failed",
        });
        match found {
            None => unclear += 1,
            Some(found) if found == label => right += 1,
            Some(found) => wrong.push(format!("{label}, not {found}: {line}")),
        }
    }
    println!("{right} right, {} wrong, {unclear} unclear", wrong.len());
    (right, unclear, wrong)
}

#[test]
fn wording_that_the_reader_was_tuned_on() {
    let (right, unclear, wrong) = tally(include_str!("../../../../fixtures/wording/tuning.txt"));
    assert!(wrong.len() * 16 <= right, "{}", wrong.join("\n"));
    assert!(unclear < right);
}

#[test]
fn wording_that_was_held_out() {
    let (right, unclear, wrong) = tally(include_str!("../../../../fixtures/wording/held-out.txt"));
    assert!(wrong.len() * 6 <= right, "{}", wrong.join("\n"));
    assert!(unclear < right);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_conclusion_quotes_a_sentence(
        remark in "((not|by|was|blocked|site's|my|proxy|403|would|open|sells|,|;|\\PC{1,3}) ){0,12}",
    ) {
        prop_assert!(read_access([remark.as_str()]).is_none_or(|(_, sentence)| !sentence.is_empty()));
    }
}
