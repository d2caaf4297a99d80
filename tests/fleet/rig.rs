//! A world with a task queue of its own, and the processes that work on it.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::support::*;

/// Far longer than any step takes on a busy machine.
const PATIENCE: Duration = Duration::from_secs(3600);
pub const S3: &str = "s3://fleet-test/runs";
pub const FOLDER: &str = "exchange";

pub struct Rig {
    pub world: World,
    exchange: &'static str,
    task_queue: String,
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is unset: run these tests with scripts/test-fleet"))
}

pub fn host(number: usize) -> String {
    format!("shop{number}.example")
}

impl Rig {
    /// Serves `count` sites, and names them in `list.txt`.
    pub async fn new(exchange: &'static str, count: usize, site: impl Fn(usize) -> Site) -> Self {
        let world = World::new().await;
        (0..count).for_each(|number| world.web.add(&host(number), site(number)));
        world.write("list.txt", (0..count).map(|number| host(number) + "\n").collect::<String>());
        Self { world, exchange, task_queue: format!("test-{}", fastrand::u64(..)) }
    }

    /// The S3 client always has keys and an endpoint, so that it looks for none elsewhere.
    fn command(&self, subcommand: &str, arguments: &str) -> Command {
        let bare = self.world.command(&["worker"]);
        let mut command = Command::new(bare.as_std().get_program());
        command.env_clear().envs(bare.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.envs([
            ("TEMPORAL_NAMESPACE", "fleet-test".into()),
            ("AWS_ACCESS_KEY_ID", setting("FLEET_S3_KEY")),
            ("AWS_SECRET_ACCESS_KEY", setting("FLEET_S3_SECRET")),
            ("AWS_ENDPOINT", setting("FLEET_S3")),
            ("AWS_ALLOW_HTTP", "true".into()),
        ]);
        command.args([subcommand, "--temporal", &setting("FLEET_TEMPORAL"), "--task-queue", &self.task_queue]);
        command.args(["--exchange", self.exchange]).args(arguments.split_whitespace());
        command.current_dir(self.world.folder.path()).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub fn worker(&self, arguments: &str) -> Child {
        self.worker_behind(&self.world.web, arguments)
    }

    pub fn worker_behind(&self, web: &FakeWeb, arguments: &str) -> Child {
        self.command("worker", arguments).args(["--proxy", &web.url, "--ca-cert", "ca.pem"]).spawn().unwrap()
    }

    /// Submits `list.txt`, with no model key.
    pub fn submitter(&self, arguments: &str) -> Child {
        let mut command = self.command("run", arguments);
        command.args(["list.txt", "--format", "json"]).env_remove("TEST_KEY");
        command.stdout(std::fs::File::create(self.world.path("reports.json")).unwrap());
        command.stderr(std::fs::File::create(self.world.path("notes.txt")).unwrap()).spawn().unwrap()
    }

    /// What the latest submitter has written to one of its two files.
    fn written(&self, file: &str) -> String {
        std::fs::read_to_string(self.world.path(file)).unwrap()
    }

    pub fn reported(&self) -> usize {
        self.written("reports.json").lines().count()
    }

    pub async fn finish(&self, mut submitter: Child) -> Ran {
        let status = tokio::time::timeout(PATIENCE, submitter.wait()).await.expect("the submitter hung").unwrap();
        Ran { code: status.code().unwrap_or(-1), out: self.written("reports.json"), err: self.written("notes.txt") }
    }

    pub async fn submit(&self, arguments: &str) -> Ran {
        self.finish(self.submitter(arguments)).await
    }

    /// Runs `list.txt` on this machine alone, into another store.
    pub async fn run_locally(&self, arguments: &str) -> Vec<Value> {
        let arguments: Vec<_> =
            ["run", "list.txt", "--out", "local"].into_iter().chain(arguments.split_whitespace()).collect();
        let printed = self.world.command(&arguments).output().await.unwrap().stdout;
        serde_json::Deserializer::from_slice(&printed).into_iter().map(Result::unwrap).collect()
    }

    /// Has member `a` follow `script`, and answer 429 past `per_second` calls, of which `burst` may come at once.
    pub fn ration(
        &self,
        per_second: f64,
        burst: f64,
        script: impl Fn(&Call) -> Says + Send + Sync + 'static,
    ) -> Refusals {
        let refusals = Refusals::default();
        let bucket = Mutex::new((burst, Instant::now()));
        let count = refusals.clone();
        self.world.provider.script("a", move |call| {
            let mut bucket = bucket.lock();
            let left = (bucket.0 + bucket.1.elapsed().as_secs_f64() * per_second).min(burst);
            if left < 1.0 {
                *count.lock() += 1;
                return Says::Raw(error(429, "rate_limit_error", "Too many requests").header("retry-after", "1"));
            }
            *bucket = (left - 1.0, Instant::now());
            script(call)
        });
        refusals
    }

    /// Writes `panel.yaml`, with these fields for its one provider and its one member.
    pub fn panel(&self, provider: &str, member: &str) {
        self.world.write("panel.yaml", self.world.provider.panel(&[("a", "openai-chat")], provider, member));
    }
}

pub type Refusals = Arc<Mutex<usize>>;

pub async fn until(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE / 4, "the fleet is stuck");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// Each site's score and checks. No site may be there twice.
pub fn standings(reports: &[Value]) -> BTreeMap<String, Value> {
    let standing = |report: &Value| {
        let checks = report["checks"].as_array().unwrap().iter();
        let checks: Value = checks
            .map(|check| {
                (check["check_id"].as_str().unwrap(), json!([check["status"], check["points"], check["finding"]]))
            })
            .collect();
        (report["domain"].as_str().unwrap().to_owned(), json!({"score": report["overall_score"], "checks": checks}))
    };
    let standings: BTreeMap<_, _> = reports.iter().map(standing).collect();
    assert_eq!(standings.len(), reports.len(), "a site is reported twice");
    standings
}
