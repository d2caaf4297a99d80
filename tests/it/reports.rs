//! `compare`, `completions` and `man`, and what reaches standard output, through the binary.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Ran, Reply, SHOP, World, check, shop};

fn asrs(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_asrs"));
    command.args(line.split(' ')).current_dir(folder).env_clear();
    command
}

/// Standard output, or the message of a refusal.
fn answer(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() {
        return Ok(out);
    }
    assert_eq!((output.status.code(), &*out), (Some(2), ""), "{error}");
    Err(error)
}

/// A store with two static runs of a list. In the second, `b.example` has fallen and `c.example` is gone.
struct TwoNights {
    world: World,
    /// The runs' ids.
    first: String,
    second: String,
}

impl TwoNights {
    async fn new() -> Self {
        let world = World::new().await;
        let night = async |sites: &str| {
            world.write("sites.txt", sites);
            world.asrs(&["run", "sites.txt"]).await.reports()[0]["run_id"].as_str().unwrap().to_owned()
        };
        for host in ["a.example", "b.example", "c.example"] {
            world.web.add(host, shop());
        }
        let first = night("a.example\nb.example\nc.example").await;
        let gone = || Reply::text("Gone").status(404);
        world.web.add("b.example", shop().with("/sitemap.xml", gone()).with("/llms.txt", gone()));
        let second = night("a.example\nb.example").await;
        Self { world, first, second }
    }

    /// The binary, with `run-1` and `run-2` in `line` standing for the runs' ids.
    fn asrs(&self, line: &str) -> Command {
        asrs(self.world.folder.path(), &line.replace("run-1", &self.first).replace("run-2", &self.second))
    }

    fn compared(&self, sides: &str) -> Value {
        serde_json::from_str(&answer(&mut self.asrs(&format!("compare {sides} --format json"))).unwrap()).unwrap()
    }

    /// Saves the first night's report of `b.example` as `old.json`, with these fields changed.
    fn save_old_report(&self, changed: Value) {
        let printed = answer(&mut self.asrs("replay run-1 --site b.example --format json")).unwrap();
        let mut report: Value = serde_json::from_str(&printed).unwrap();
        report.as_object_mut().unwrap().extend(changed.as_object().unwrap().clone());
        self.world.write("old.json", report.to_string());
    }
}

#[tokio::test]
async fn every_way_of_naming_two_reports_gives_the_difference_and_its_causes() {
    let nights = TwoNights::new().await;
    nights.save_old_report(json!({}));
    for sides in
        ["a.example HTTPS://B.example/", "b.example", "run-1 run-2", "B.example@run-1 run-2", "old.json b.example"]
    {
        let all = nights.compared(sides);
        let [only] = &all["comparisons"].as_array().unwrap()[..] else { panic!("{sides}: {all}") };
        let legibility = &only["pillars"][1];
        assert_eq!([&only["difference"], &legibility["difference"]], [-9.1, -36.4], "{sides}");
        assert_eq!([0, 1].map(|at| &legibility["changes"][at]["check_id"]), ["llms_txt", "sitemap"], "{sides}");
    }
    let notices = json!(["Sites in both: 2. Sites that differ: 1.", "Only in A: c.example."]);
    assert_eq!(nights.compared("run-1 run-2")["notices"], notices);
}

#[tokio::test]
async fn a_difference_in_how_they_were_measured_comes_first() {
    let nights = TwoNights::new().await;
    nights.save_old_report(json!({"conditions": null, "task": "buy rope"}));
    for format in ["text", "markdown"] {
        let printed = answer(&mut nights.asrs(&format!("compare a.example old.json --format {format}"))).unwrap();
        assert!(printed.lines().next().unwrap().contains("B: buy rope"), "{printed}");
    }
}

#[tokio::test]
async fn what_cannot_be_compared_is_refused_with_the_way_out() {
    let nights = TwoNights::new().await;
    nights.save_old_report(json!({"rubric_version": "0.3", "generated_at": "2020-01-01T00:00:00Z"}));
    let rescore = format!("asrs replay {} --rubric", nights.first);
    for (sides, advice) in [
        ("old.json a.example", &*rescore),
        ("a.example old.json", &*rescore),
        ("a.example z.example", "asrs history"),
        ("c.example", "fewer than two"),
        ("c.example run-2", "SITE@RUN_ID"),
        ("run-1 run-2 --format badge", "text, json, html or markdown"),
        ("run-1 run-2 --out elsewhere", "no store"),
    ] {
        let message = answer(&mut nights.asrs(&format!("compare {sides}"))).unwrap_err();
        assert!(message.contains(advice), "{sides}: {message}");
    }
}

#[tokio::test]
async fn colour_is_only_for_those_who_want_it() {
    let nights = TwoNights::new().await;
    let coloured = |names: &[&str]| {
        let variables = names.iter().map(|name| (name, "1"));
        answer(nights.asrs("compare b.example").envs(variables)).unwrap().contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(coloured), [false, true, false]);
}

#[tokio::test]
async fn a_closed_pipe_is_a_quiet_exit() {
    let nights = TwoNights::new().await;
    for line in ["compare b.example", "compare b.example --format html", "completions zsh", "man"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = nights.asrs(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()), "{line}");
    }
}

#[tokio::test]
async fn a_real_regression_fails_once_even_if_no_one_reads_the_report() {
    let world = World::new().await;
    world.write("sites.txt", SHOP);
    let night = async || {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = world.command(&["run", "sites.txt", "--fail-on-regression", "--format", "junit"]);
        let Ran { code, err, .. } = Ran::wait(command.stdout(closed).spawn().unwrap()).await;
        (
            code,
            err.lines()
                .find_map(|line| line.strip_prefix("shop.example: "))
                .expect(&err)
                .split(' ')
                .next()
                .unwrap()
                .to_owned(),
        )
    };
    world.web.add(SHOP, shop());
    assert_eq!(night().await, (0, "could".into()));
    world.web.add(SHOP, shop().with("/sitemap.xml", Reply::text("Gone").status(404)));
    assert_eq!([night().await, night().await], [(1, "worse".into()), (0, "within".into())]);

    let saved = || std::fs::read_dir(world.path(".asrs/reports")).unwrap().count();
    world.asrs(&["prune"]).await;
    assert_eq!(saved(), 3);
    world.asrs(&["prune", "--older-than", "0s"]).await;
    assert_eq!(saved(), 0);
}

#[tokio::test]
async fn a_missing_mcp_server_is_optional_and_no_defect_in_any_format() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    let report = world.asrs(&["score", SHOP]).await.report();
    assert_eq!(check(&report, "mcp_surface")["status"], "fail");
    assert!(!report["fixes"].to_string().contains("mcp_surface"));
    let shown = async |format| world.asrs(&["replay", "latest", "--format", format]).await.out;
    let text = shown("text").await;
    assert!(["○ mcp_surface", "○ optional", "static checks only"].iter().all(|part| text.contains(part)), "{text}");
    assert!(shown("markdown").await.contains("| mcp_surface | optional | 0/2 |"));
    assert!(shown("junit").await.contains(r#"name="mcp_surface"><skipped"#));
    assert!(!shown("sarif").await.contains("mcp_surface"));
}

#[tokio::test]
async fn a_baseline_under_another_rubric_is_refused_before_any_request() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    let first = world.asrs(&["score", SHOP]).await;
    let again = world.asrs(&["score", SHOP, "--baseline", "latest"]).await;
    assert_eq!(again.code, 0, "{}", again.err);
    assert!(again.err.contains("within noise"), "{}", again.err);
    world.web.take_requests();
    world.write("old.json", first.out.replace("\"0.4\"", "\"0.3\""));
    let refused = world.asrs(&["score", SHOP, "--baseline", "old.json"]).await;
    assert_eq!(refused.code, 2);
    assert_eq!(refused.out, "");
    assert!(refused.err.contains("--rubric"), "{}", refused.err);
    assert!(world.web.take_requests().is_empty());
}

#[test]
fn bash_completes_an_option_and_every_command_has_a_page() {
    let folder = tempfile::tempdir().unwrap();
    let script = answer(&mut asrs(folder.path(), "completions bash")).unwrap();
    let complete = "COMP_WORDS=(asrs score --fail-o); COMP_CWORD=2; _asrs asrs --fail-o score; echo $COMPREPLY";
    std::fs::write(folder.path().join("complete"), script + complete).unwrap();
    assert_eq!(answer(Command::new("bash").arg(folder.path().join("complete"))).unwrap(), "--fail-on-regression\n");

    answer(&mut asrs(folder.path(), "man --dir pages")).unwrap();
    let saved = std::fs::read_to_string(folder.path().join("pages/asrs-score.1")).unwrap();
    assert!(saved.contains(r"\-\-fail\-under"));
    assert_eq!(answer(&mut asrs(folder.path(), "man score")), Ok(saved));
}
