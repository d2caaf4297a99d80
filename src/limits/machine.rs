//! What this computer has to spare.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// With more threads than this waiting for each processor, new work would only slow what is under way.
const MOST_RUNNABLE_PER_PROCESSOR: f64 = 3.0;
/// About what one more heavy page takes in the browser.
const LEAST_FREE_MEMORY: u64 = 300 << 20;
/// How long one look at the system stands.
const SAMPLE_LIFE: Duration = Duration::from_millis(20);

/// The processors that this process may use.
pub fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The bytes that can still be used, within a container's limit if there is one.
pub fn free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(in_container))
}

/// The limit of open files, raised first as far as it goes: the usual 1,024 would serve only a few sites.
pub fn open_file_limit() -> usize {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| {
        let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
        for wanted in [65_536, 10_240] {
            if getrlimit(Resource::Nofile).current.is_some_and(|current| current < wanted) {
                let raised = Rlimit { current: Some(maximum.unwrap_or(wanted).min(wanted)), maximum };
                if let Err(error) = setrlimit(Resource::Nofile, raised) {
                    tracing::debug!(wanted, %error, "the limit of open files cannot be raised so far");
                }
            }
        }
        getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
    });
    usize::try_from(*LIMIT).unwrap_or(usize::MAX)
}

/// Whether the processors are crowded or memory is short, through our work or another program's.
pub(super) fn is_strained() -> bool {
    static LAST: Mutex<Option<(Instant, bool)>> = Mutex::new(None);
    let mut last = LAST.lock();
    if let Some((_, strained)) = last.filter(|(at, _)| at.elapsed() < SAMPLE_LIFE) {
        return strained;
    }
    // Only Linux says how many threads are waiting right now.
    let crowding = std::fs::read_to_string("/proc/stat").ok().and_then(|stat| runnable_per_processor(&stat));
    let strained = crowding.is_some_and(|crowding| crowding > MOST_RUNNABLE_PER_PROCESSOR)
        || free_memory().is_some_and(|free| free < LEAST_FREE_MEMORY);
    *last = Some((Instant::now(), strained));
    strained
}

/// Both counts are the whole machine's, even in a container.
fn runnable_per_processor(stat: &str) -> Option<f64> {
    let runnable: f64 = stat.lines().find_map(|line| line.strip_prefix("procs_running "))?.parse().ok()?;
    let processors = stat.lines().filter(|line| line.starts_with("cpu") && !line.starts_with("cpu ")).count();
    Some(runnable / processors.max(1) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_threads_are_shared_among_the_processors() {
        assert_eq!(runnable_per_processor("cpu  9 0\ncpu0 4 0\ncpu1 5 0\nprocs_running 13\n"), Some(6.5));
        assert_eq!(runnable_per_processor(""), None);
    }
}
