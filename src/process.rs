//! A bound on the life of a program that we start.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

/// Kills a program and all its children when dropped.
pub struct ProcessGroup(Option<Pid>);

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> std::io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok((child, Self(leader)))
    }

    /// A process that kills the group if we die without the chance to, which it learns when its
    /// input closes.
    pub fn watchdog(&self) -> std::io::Result<Child> {
        let group = self.0.map(|leader| format!("-{}", leader.as_raw_nonzero())).unwrap_or_default();
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", r#"read -r _; kill -s KILL -- "$0""#, &group]).process_group(0).kill_on_drop(true);
        watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // The group may have ended by itself.
        let _ = self.0.map(|leader| kill_process_group(leader, Signal::KILL));
    }
}
