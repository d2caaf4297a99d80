//! A bound on the life of a program that we start.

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
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // The group may have ended by itself.
        let _ = self.0.map(|leader| kill_process_group(leader, Signal::KILL));
    }
}
