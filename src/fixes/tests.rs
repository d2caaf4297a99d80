//! Advice for sites of each kind, from their results.

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::checks::{Citation, Credit, Evidence};
use crate::config::Rubric;
use crate::config::rubric::SITE_RUBRIC;
use crate::facts::profile::{DocumentedCall, Firewall, PageLink, Platform, SiteKind, SiteProfile};
use crate::fake_site::{shop, titled};
use crate::score::{CheckResult, roll_up, round};

/// A check's id, its finding and its credit.
type Loss = (&'static str, &'static str, Credit);

const NO_PAYMENT: Loss = ("x402_probe", "no-machine-payment", Credit::Share(0.0));
const SIGNUP: Loss = ("self_serve_payg", "self-serve-signup", Credit::Share(0.5));
const NOT_PAYABLE: Loss = ("bhv_machine_payable", "not-machine-payable", Credit::Share(0.0));
const NO_GUIDE: Loss = ("llms_txt", "llms-txt-missing", Credit::Share(0.0));

fn rubric() -> Rubric {
    Rubric::parse(SITE_RUBRIC, &crate::judge::site::known()).unwrap()
}

/// Every check has full marks but for `losses`.
fn results(rubric: &Rubric, losses: &[Loss]) -> Vec<CheckResult> {
    let results = rubric.checks.iter().map(|spec| {
        let loss = losses.iter().find(|(id, ..)| *id == spec.id).copied();
        let (_, finding, credit) = loss.unwrap_or(("", "", Credit::Share(1.0)));
        let sources = vec![Citation::new("POST https://shop.example/v1/tiles")];
        let evidence = Evidence { summary: format!("What {} saw.", spec.id), sources };
        CheckResult { finding: finding.into(), evidence, ..CheckResult::priced(spec, credit) }
    });
    results.collect()
}

fn site(kind: SiteKind) -> SiteProfile {
    let page = PageLink { url: "https://shop.example/mug".parse().unwrap(), title: "Blue mug".into() };
    SiteProfile {
        home: Some("https://shop.example/".parse().unwrap()),
        name: Some("Kiln".into()),
        kind,
        pages: vec![page.clone()],
        offer_page: Some(page),
        ..SiteProfile::default()
    }
}

fn situation<'a>(rubric: &'a Rubric, checks: &'a [CheckResult], profile: &'a SiteProfile) -> Situation<'a> {
    Situation { subject: "shop.example", rubric, checks, sessions: &[], votes: &[], profile, facts: None }
}

fn fixes(profile: &SiteProfile, losses: &[Loss]) -> Vec<Fix> {
    let rubric = rubric();
    let checks = results(&rubric, losses);
    plan(&situation(&rubric, &checks, profile))
}

fn only_fix(profile: &SiteProfile, losses: &[Loss]) -> Fix {
    fixes(profile, losses).into_iter().exactly_one().unwrap()
}

#[test]
fn taking_payment_is_one_job_with_its_whole_gain() {
    let fix = only_fix(&site(SiteKind::Api), &[NO_PAYMENT, SIGNUP, NOT_PAYABLE]);
    assert_eq!(fix.checks, ["x402_probe", "self_serve_payg", "bhv_machine_payable"]);
    assert_eq!(fix.gain, 24.6);
    assert_eq!(fix.title, "Let agents pay per call with x402 or MPP");
    assert_eq!(fix.verify, "asrs score shop.example --only x402_probe,self_serve_payg");
}

#[test]
fn a_retail_shop_is_asked_for_ucp_and_promised_only_what_that_earns() {
    let no_way_in = ("self_serve_payg", "no-way-in-found", Credit::CantTest);
    let pottery = SiteProfile { platform: Some(Platform::WooCommerce), ..site(SiteKind::Retail) };
    let fix = only_fix(&pottery, &[NO_PAYMENT, no_way_in]);
    assert_eq!(fix.title, "Let agents check out with UCP");
    assert_eq!(fix.gain, 10.9);
    assert!(fix.steps[0].contains("WooCommerce"), "{fix:?}");
    assert!(!fix.steps.concat().contains("x402"), "{fix:?}");
    let example = serde_json::from_str(&fix.example.unwrap().code).unwrap();
    assert_eq!(crate::formats::commerce::protocol(&example), Some("UCP"));
}

#[test]
fn nothing_is_asked_for_that_the_site_has_or_may_have() {
    let ucp = ("x402_probe", "commerce-protocol-only", Credit::Share(0.5));
    assert_eq!(fixes(&site(SiteKind::Retail), &[ucp, SIGNUP]), []);
    let unknown = ("x402_probe", "no-clear-answer", Credit::CantTest);
    assert_eq!(fixes(&site(SiteKind::Api), &[unknown, SIGNUP, NOT_PAYABLE]), []);

    let live = ("x402_probe", "x402-live", Credit::Share(1.0));
    let fix = only_fix(&site(SiteKind::Api), &[live, NOT_PAYABLE]);
    assert!(fix.problem.starts_with("`POST https://shop.example/v1/tiles` already takes payment"), "{fix:?}");
    assert_eq!(fix.verify, "asrs score shop.example --behavioral --only bhv_machine_payable");
}

#[test]
fn a_fix_starts_from_the_sites_own_call() {
    let call = DocumentedCall { method: "POST".into(), path: "/v1/images".into(), is_paid: true, status: Some(404) };
    let documented = ("x402_probe", "x402-documented-only", Credit::Share(0.5));
    let fix = only_fix(&SiteProfile { call: Some(call), ..site(SiteKind::Api) }, &[documented, SIGNUP]);
    assert_eq!(fix.problem, "`POST /v1/images` is documented as paid but answers 404.");
    assert!(fix.example.unwrap().code.contains("\"POST /v1/images\""));
}

#[test]
fn a_site_that_declares_its_paid_call_is_not_asked_to_declare_it() {
    let documented = ("x402_probe", "x402-documented-only", Credit::Share(0.5));
    let first_step = |is_paid| {
        let call = DocumentedCall { method: "GET".into(), path: "/news".into(), is_paid, status: None };
        only_fix(&SiteProfile { call: Some(call), ..site(SiteKind::Api) }, &[documented]).steps.remove(0)
    };
    assert!(first_step(false).contains("/.well-known/x402"));
    assert!(!first_step(true).contains("/.well-known/x402"));
}

#[test]
fn a_fix_that_lifts_a_cap_comes_first_and_the_others_name_the_cap() {
    let gate = ("bhv_no_human_gate", "human-gate-required", Credit::Share(0.0));
    let no_https = ("https_hsts", "no-https", Credit::Share(0.0));
    let ranked = fixes(&site(SiteKind::Api), &[NO_PAYMENT, SIGNUP, gate, no_https]);
    let order = ranked.iter().map(|fix| fix.check_id.as_str()).collect_vec();
    assert_eq!(order, ["https_hsts", "bhv_no_human_gate", "x402_probe"]);
    assert_eq!(ranked[0].lifts_cap.as_deref(), Some("no-https"));
    assert_eq!(ranked[2].held_back_by.as_deref(), Some("no-https"));
    assert_eq!([ranked[2].gain, ranked[2].uncapped_gain], [0.0, 20.6]);
}

#[test]
fn steps_suit_the_platform_and_only_a_firewall_that_the_owner_controls() {
    let blocked = ("agent_ua_reachability", "agent-ua-hard-blocked", Credit::Share(0.0));
    let steps = |platform, loss| {
        let profile = SiteProfile { platform, firewall: Some(Firewall::Cloudflare), ..site(SiteKind::Retail) };
        only_fix(&profile, &[loss]).steps.concat()
    };
    assert!(steps(Some(Platform::Shopify), NO_GUIDE).contains("templates/llms.txt.liquid"));
    assert!(steps(Some(Platform::NextJs), NO_GUIDE).contains("public/llms.txt"));
    assert!(steps(None, blocked).contains("Cloudflare"));
    assert!(!steps(Some(Platform::Shopify), blocked).contains("Cloudflare"));
}

#[test]
fn only_the_missing_policies_are_asked_for() {
    let rubric = rubric();
    let checks = results(&rubric, &[("policies_present", "policies-incomplete", Credit::Share(1.0 / 3.0))]);
    let facts = shop("<a href=/terms>Terms</a>").on("/terms", titled("Terms of service", "")).facts();
    let profile = site(SiteKind::Retail);
    let fixes = plan(&Situation { facts: Some(&facts), ..situation(&rubric, &checks, &profile) });
    assert_eq!(fixes[0].title, "Publish your privacy policy and refund policy");
}

#[test]
fn a_file_that_is_there_is_not_drafted() {
    let thin = ("llms_txt", "llms-txt-thin", Credit::Share(0.5));
    assert_eq!(only_fix(&site(SiteKind::Retail), &[thin]).draft, None);
    assert_eq!(only_fix(&site(SiteKind::Retail), &[NO_GUIDE]).draft.as_deref(), Some("llms.txt"));
    assert_eq!(only_fix(&SiteProfile::default(), &[NO_GUIDE]).draft, None);
}

#[test]
fn a_sites_words_stay_text_in_drafts_examples_and_commands() {
    let page = PageLink { url: "https://shop.example/a(b)&c".parse().unwrap(), title: "x](y) </script>".into() };
    let profile = SiteProfile { pages: vec![page.clone()], offer_page: Some(page), ..site(SiteKind::Retail) };
    assert!(drafts::llms_txt(&profile, 1).unwrap().contains(r"[x\](y) </script>](https://shop.example/a%28b%29&c)"));
    assert!(drafts::sitemap(&profile, 1).unwrap().contains("/a(b)&amp;c</loc>"));
    let markup = only_fix(&profile, &[("offer_catalog", "catalog-missing", Credit::Share(0.0))]).example.unwrap();
    assert_eq!(markup.code.matches("</script>").count(), 1);

    let rubric = rubric();
    let checks = results(&rubric, &[NO_GUIDE]);
    let subject = "shop.example/it's;ls";
    let situation = Situation { subject, ..situation(&rubric, &checks, &profile) };
    assert_eq!(plan(&situation)[0].verify, r"asrs score 'shop.example/it'\''s;ls' --only llms_txt");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_lost_point_is_in_one_job_that_is_worth_what_it_says(shares in prop::collection::vec(0..=2u8, 23)) {
        let rubric = rubric();
        let priced = rubric.checks.iter().zip(&shares).map(|(spec, share)| CheckResult::priced(spec, Credit::Share(f64::from(*share) / 2.0)));
        let checks = priced.collect_vec();
        let profile = site(SiteKind::Api);
        let fixes = plan(&situation(&rubric, &checks, &profile));
        prop_assert!(fixes.iter().flat_map(|fix| &fix.checks).all_unique());
        let score = |checks: &[CheckResult]| roll_up(&rubric, checks, |_| true).overall_score.unwrap();
        for fix in fixes.iter().filter(|fix| fix.check_id != "self_serve_payg") {
            let mut done = checks.clone();
            for check in done.iter_mut().filter(|check| fix.checks.contains(&check.check_id)) {
                check.points = check.max_points;
            }
            prop_assert_eq!(fix.gain, round(score(&done) - score(&checks), 1));
            prop_assert!(!fix.steps.is_empty(), "{:?}", fix);
        }
    }
}
