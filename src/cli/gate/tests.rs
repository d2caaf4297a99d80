//! The gates, against a real store.

use super::{Gate, GateArgs};
use crate::checks::Credit::{CantTest, Share};
use crate::judge::Scorecard;
use crate::report::json;
use crate::run::history;
use crate::store::Store;

use crate::report::samples::{Sample, render};
use crate::store::samples::keep;

fn shop(day: u8) -> Sample {
    Sample::of("shop.example", day)
}

fn exit_code(args: &GateArgs, store: &Store, cards: impl IntoIterator<Item = Scorecard>) -> anyhow::Result<u8> {
    let mut gate = Gate::new(args, || Ok(store.clone()))?;
    for mut card in cards {
        card.past = history::past(store, &card.report, &card.rubric)?;
        gate.check(&mut card)?;
    }
    Ok(gate.exit_code())
}

/// The exit code of the last of `nights`, each of which has a model and a sample.
async fn last_night(nights: &[(&str, Sample)]) -> u8 {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let mut cards = Vec::new();
    for (model, sample) in nights {
        cards = keep(&store, model, std::slice::from_ref(sample)).await;
    }
    let args = GateArgs { fail_on_regression: true, ..GateArgs::default() };
    exit_code(&args, &store, cards).unwrap()
}

#[test]
fn a_floor_fails_only_a_score_below_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let args = GateArgs { fail_under: Some(100.0), ..GateArgs::default() };
    let low = shop(1).with("sitemap", Share(0.5));
    let down = shop(1).unreachable();
    let codes = [vec![shop(1)], vec![low.clone()], vec![down.clone()], vec![low, down]];
    assert_eq!(codes.map(|samples| exit_code(&args, &store, samples.iter().map(Sample::card)).unwrap()), [0, 1, 3, 1]);
}

#[tokio::test]
async fn only_a_real_fall_exits_1() {
    let always = || shop(1).shopped(&[5; 10]);
    for (case, before, now, code) in [
        ("unchanged", shop(1), shop(2), 0),
        ("a probe fell", shop(1), shop(2).with("sitemap", Share(0.0)), 1),
        ("one fell and one rose more", shop(1).with("llms_txt", Share(0.0)), shop(2).with("sitemap", Share(0.0)), 1),
        ("a probe timed out", shop(1), shop(2).with("sitemap", CantTest), 0),
        ("the site was down", shop(1), shop(2).unreachable(), 3),
        ("one session stumbled", always(), shop(2).shopped(&[5, 5, 5, 2, 5, 5, 5, 5, 5, 5]), 0),
        ("a checkpoint is never passed", always(), shop(2).shopped(&[4; 10]), 1),
    ] {
        assert_eq!(last_night(&[("m", before), ("m", now)]).await, code, "{case}");
    }
}

#[tokio::test]
async fn the_last_run_of_the_same_kind_is_the_one_compared() {
    let good = |day| shop(day).shopped(&[5; 10]);
    let bad = |day| shop(day).shopped(&[1; 10]);
    for (case, between) in [
        ("another mode", ("m", shop(2))),
        ("another task", ("m", Sample { task: "rent a van", ..bad(2) })),
        ("another model", ("other", bad(2))),
        ("an unscored night", ("m", bad(2).unreachable())),
    ] {
        assert_eq!(last_night(&[between.clone(), ("m", bad(3))]).await, 0, "{case} alone");
        assert_eq!(last_night(&[("m", good(1)), between, ("m", bad(3))]).await, 1, "{case} in between");
    }
    assert_eq!(last_night(&[("m", good(1)), ("m", bad(2)), ("m", bad(3))]).await, 0);
}

#[tokio::test]
async fn a_baseline_is_a_run_or_a_file_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let cards = keep(&store, "m", &[Sample::of("other.example", 1), shop(1)]).await;
    let against = |baseline: &str| {
        let args = GateArgs { baseline: Some(baseline.into()), ..GateArgs::default() };
        exit_code(&args, &store, [shop(3).with("sitemap", Share(0.0)).card()]).map_err(|error| format!("{error:#}"))
    };
    let against_file = |bytes: &[u8]| {
        let path = folder.path().join("baseline.json");
        std::fs::write(&path, bytes).unwrap();
        against(path.to_str().unwrap())
    };
    assert_eq!(against("run-1"), Ok(1));
    assert!(against("run-9").unwrap_err().contains("run-9"));

    let lines = render(json::Lines, &cards);
    let windows = format!("\u{feff}{}\r\n", render(json::Indented, &cards).replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let array = serde_json::to_vec(&[&cards[0].report, &cards[1].report]).unwrap();
    for saved in [lines.clone().into_bytes(), windows.into_bytes(), wide, array] {
        assert_eq!(against_file(&saved), Ok(1));
    }
    assert_eq!(against_file(lines.lines().next().unwrap().as_bytes()), Ok(0), "a new site has nothing to fall from");
    for (saved, cause) in
        [("", "no reports"), (&lines[..99], "line 1"), (&lines.replace("\"0.4\"", "\"0.3\""), "--rubric")]
    {
        assert!(against_file(saved.as_bytes()).unwrap_err().contains(cause), "{cause}");
    }
}
