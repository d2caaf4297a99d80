//! Finding and starting Chromium.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::TempDir;
use tokio::process::{ChildStdin, ChildStdout};

use super::BrowserError;
use crate::process::ProcessGroup;

/// The headless shell comes first: a session costs it a third of what it costs the full browser.
const NAMES: [&str; 9] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const FLAGS: &[&str] = &[
    "--headless",
    // Chromium exits when the pipe closes, however we die, and no port is open to other users.
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-breakpad",
    "--disable-extensions",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,800",
    // Nothing may leave except through a session's tunnel, which resolves names itself.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    // No tab is in the background: each has a shopper waiting on it.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    // The first saves a process, and a hop for every byte.
    "--enable-features=NetworkServiceInProcess2,WebMCP",
    // With a page's frames in one process, one connection reads them all. A context lasts for
    // one session, and is never signed in to a person's account.
    "--disable-site-isolation-trials",
    "--disable-features=IsolateSandboxedIframes,OriginKeyedProcessesByDefault,RenderDocument,SpareRendererForSitePerProcess,HttpsUpgrades,\
     HttpsFirstBalancedModeAutoEnable,WebUIOmniboxPopup,WebUIOmniboxAimPopup,Translate,MediaRouter,OptimizationHints,Prerender2,PaintHolding",
];

/// Gives Chromium our pipes as descriptors 3 and 4, and removes its profile even if we were killed.
const WRAPPER: &str = r#"profile=$1; shift; "$@" 3<&0 4>&1 </dev/null >/dev/null 2>"$profile/log"
[ -e "$profile/ready" ] && rm -rf "$profile""#;

/// The browser that `named` gives, or else all those on `PATH`, best first. There is at least one.
pub fn find(named: Option<&Path>) -> Result<Vec<PathBuf>, BrowserError> {
    if let Some(path) = named {
        return which::which(path).map(|program| vec![program]).map_err(|_| BrowserError::NotAt(path.to_owned()));
    }
    let programs: Vec<_> = NAMES.iter().filter_map(|name| which::which(name).ok()).collect();
    if programs.is_empty() { Err(BrowserError::Missing) } else { Ok(programs) }
}

/// A running Chromium, which ends with this value.
pub(super) struct Process {
    _group: ProcessGroup,
    profile: TempDir,
}

impl Process {
    pub fn spawn(
        program: &Path,
        trust_tunnel: bool,
        pictures: bool,
    ) -> std::io::Result<(Self, ChildStdin, ChildStdout)> {
        let profile = tempfile::Builder::new().prefix("asrs-chromium-").tempdir()?;
        let mut command = tokio::process::Command::new("/bin/sh");
        command.args(["-c", WRAPPER, "sh"]).arg(profile.path()).arg(program).args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // With `imagesEnabled` off instead, Chromium's time grows with the square of a page's images.
        command.arg(format!("--blink-settings=defaultTextEncodingName=UTF-8,loadsImagesAutomatically={pictures}"));
        if !pictures {
            command.arg("--disable-remote-fonts");
        }
        if rustix::process::geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        if trust_tunnel {
            // Chromium has no flag that adds an authority, so the tunnel checks certificates instead.
            command.arg("--ignore-certificate-errors");
        }
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if ["KEY", "TOKEN", "SECRET", "PROXY"].iter().any(|word| upper.contains(word)) {
                command.env_remove(name);
            }
        }
        let (mut child, group) =
            ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
        let input = child.stdin.take().expect("it was piped");
        let output = child.stdout.take().expect("it was piped");
        Ok((Self { _group: group, profile }, input, output))
    }

    /// Until this is called, the log outlives Chromium, so that a failed start can be explained.
    pub fn mark_ready(&self) -> std::io::Result<()> {
        std::fs::write(self.profile.path().join("ready"), "")
    }

    pub fn last_words(&self) -> String {
        let log = std::fs::read_to_string(self.profile.path().join("log")).unwrap_or_default();
        let telling = log.lines().find(|line| line.contains("FATAL") || line.contains("sandbox"));
        telling
            .or(log.lines().rfind(|line| !line.trim().is_empty()))
            .unwrap_or("it gave no reason")
            .chars()
            .take(400)
            .collect()
    }
}
