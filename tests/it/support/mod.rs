//! A fake web, a scripted model provider, and the binary run against both.

pub mod provider;
pub mod shop;
pub mod web;
pub mod wire;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

pub use provider::*;
use serde_json::Value;
pub use shop::*;
pub use web::*;
pub use wire::*;

/// One test's private world.
pub struct World {
    pub web: FakeWeb,
    pub provider: Provider,
    pub folder: tempfile::TempDir,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl World {
    pub async fn new() -> Self {
        let world = Self {
            web: FakeWeb::start().await,
            provider: Provider::start().await,
            folder: tempfile::tempdir().unwrap(),
        };
        world.write("ca.pem", &world.web.authority);
        std::fs::create_dir(world.path("tmp")).unwrap();
        world
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    /// Writes `panel.yaml` with the one member `a`, which follows `script`.
    pub fn panel(&self, script: impl Fn(&Call) -> Says + Send + Sync + 'static) {
        self.provider.script("a", script);
        self.write("panel.yaml", self.provider.panel(&[("a", "openai-chat")], "", ""));
    }

    /// The binary with a bare environment, in this world's folder. `score` and `run` print JSON
    /// unless `arguments` name a format, and go to the fake web unless the site is on loopback.
    pub fn command(&self, arguments: &[&str]) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_asrs"));
        command.args(arguments).current_dir(self.folder.path()).env_clear().env("TEST_KEY", API_KEY);
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.path("tmp"));
        command.envs(std::env::var_os("ASRS_CHROMIUM").map(|program| ("ASRS_CHROMIUM", program)));
        if matches!(arguments, ["score" | "run", ..]) {
            for (option, value) in [("--proxy", &*self.web.url), ("--ca-cert", "ca.pem"), ("--format", "json")] {
                let direct = option == "--proxy" && arguments[1].contains("127.0.0.1");
                command.args([option, value].iter().filter(|_| !arguments.contains(&option) && !direct));
            }
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }

    pub async fn asrs(&self, arguments: &[&str]) -> Ran {
        Ran::wait(self.command(arguments).spawn().unwrap()).await
    }

    /// Scores `shop.example` with one trial of `panel.yaml`.
    pub async fn shop(&self, site: Site) -> Value {
        self.web.add(SHOP, site);
        self.asrs(&["score", SHOP, "--panel", "panel.yaml", "--trials", "1"]).await.report()
    }

    /// The processes of the Chromium that this world's runs started.
    pub fn browsers(&self) -> Vec<rustix::process::Pid> {
        let mark = format!("--user-data-dir={}", self.folder.path().display());
        let mut system = sysinfo::System::new().unwrap();
        let with_commands =
            sysinfo::ProcessRefreshKind::nothing().without_tasks().with_cmd(sysinfo::UpdateKind::Always);
        system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::All, true, with_commands);
        let ours = system
            .processes()
            .values()
            .filter(|process| process.cmd().iter().any(|word| word.to_string_lossy().contains(&mark)));
        ours.filter_map(|process| rustix::process::Pid::from_raw(process.pid().as_u32() as i32)).collect()
    }
}

impl Ran {
    pub async fn wait(child: tokio::process::Child) -> Self {
        let output =
            tokio::time::timeout(Duration::from_secs(240), child.wait_with_output()).await.expect("asrs hung").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) }
    }

    pub fn reports(&self) -> Vec<Value> {
        assert!(!self.out.is_empty(), "exit {}: {}", self.code, self.err);
        serde_json::Deserializer::from_str(&self.out).into_iter().map(Result::unwrap).collect()
    }

    pub fn report(&self) -> Value {
        let [report] = self.reports().try_into().unwrap();
        report
    }
}

pub fn check<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["check_id"] == id).unwrap()
}

pub fn attributions(report: &Value) -> Vec<&str> {
    report["behavioral_runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|session| session["attribution"].as_str().unwrap())
        .collect()
}

/// Waits for something that another process does.
pub async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("gave up waiting until {what}");
}

/// Writes a shell script that can be run.
pub fn script(path: &Path, body: &str) {
    use std::os::unix::fs::PermissionsExt;
    std::fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}
