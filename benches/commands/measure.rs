//! Wall time, processor time and memory of a command, from `/proc`.

use std::time::{Duration, Instant};

use tokio::process::Command;

const TICKS_PER_SECOND: f64 = 100.0;

pub struct Measured {
    pub seconds: f64,
    /// Of the command and the children that it waited for.
    pub cpu_seconds: f64,
    /// The command's own peak resident memory.
    pub own_mb: f64,
    /// The proportional memory of the command and all under it, twice a second.
    pub tree_mb: Vec<f64>,
    pub out: String,
}

impl std::fmt::Display for Measured {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.seconds {
            seconds if seconds < 0.2 => write!(out, "{:.0} ms", seconds * 1000.0),
            seconds => write!(out, "{seconds:.2} s, {:.0} MB", self.own_mb),
        }
    }
}

/// This process's processor seconds, and those of its finished children.
pub fn cpu_seconds() -> (f64, f64) {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let ticks: Vec<f64> =
        stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(4).map(|field| field.parse().unwrap()).collect();
    ((ticks[0] + ticks[1]) / TICKS_PER_SECOND, (ticks[2] + ticks[3]) / TICKS_PER_SECOND)
}

fn megabytes(pid: u32, file: &str, field: &str) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    let kilobytes =
        text.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse::<f64>().ok());
    kilobytes.unwrap_or(0.0) / 1024.0
}

fn tree_megabytes(pid: u32) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    megabytes(pid, "smaps_rollup", "Pss:")
        + children.split_whitespace().flat_map(str::parse).map(tree_megabytes).sum::<f64>()
}

/// Panics unless the command ends with one of the exit codes that mean it did its work.
pub async fn measure(mut command: Command) -> Measured {
    let began = Instant::now();
    let (_, cpu_before) = cpu_seconds();
    let child = command.spawn().unwrap();
    let pid = child.id().unwrap();
    let mut own_mb = 0f64;
    let mut tree_mb = Vec::new();
    let watch = async {
        for tick in 1.. {
            tokio::time::sleep(Duration::from_millis(20)).await;
            own_mb = own_mb.max(megabytes(pid, "status", "VmHWM:"));
            if tick % 25 == 0 {
                tree_mb.push(tokio::task::spawn_blocking(move || tree_megabytes(pid)).await.unwrap());
            }
        }
    };
    let output = tokio::select! { output = child.wait_with_output() => output.unwrap(), () = watch => unreachable!() };
    let seconds = began.elapsed().as_secs_f64();
    assert!(matches!(output.status.code(), Some(0 | 3)), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Measured {
        seconds,
        cpu_seconds: cpu_seconds().1 - cpu_before,
        own_mb,
        tree_mb,
        out: String::from_utf8_lossy(&output.stdout).into(),
    }
}
