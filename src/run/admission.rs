//! How many sites and browser sessions this computer takes on at once.
//!
//! The open files are shared half and half. The bytes of the probes' pages have a budget of their own, in `Web`.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::limits::LoadGate;
use crate::limits::machine::{free_memory, open_file_limit, processors};

/// Probes mostly wait for sites.
const SITES_PER_BUSY_PROCESSOR: usize = 16;
const SITES_PER_IDLE_PROCESSOR: usize = 64;
/// Six connections to each of a few hosts.
const FILES_PER_SITE: usize = 24;

/// Sessions mostly wait for a model.
const SESSIONS_PER_BUSY_PROCESSOR: usize = 4;
const SESSIONS_PER_IDLE_PROCESSOR: usize = 16;
/// What one session on a heavy real page may take.
const BYTES_PER_SESSION: u64 = 300 << 20;
/// Each of a page's connections has two ends in our tunnel.
const FILES_PER_SESSION: usize = 64;
const SESSION_SPACING: Duration = Duration::from_millis(50);
const MOST_TURNS: usize = 4096;

pub(super) fn site_gate() -> LoadGate {
    let most = (SITES_PER_IDLE_PROCESSOR * processors()).min(open_file_limit() / 2 / FILES_PER_SITE);
    LoadGate::new(SITES_PER_BUSY_PROCESSOR * processors(), most, Duration::ZERO)
}

/// The jobs that one of `providers` may have under way. `chosen` is the user's own total.
pub(super) fn provider_turns(providers: usize, chosen: Option<NonZeroUsize>) -> usize {
    let usual = (SESSIONS_PER_IDLE_PROCESSOR * processors() / providers).max(SESSIONS_PER_IDLE_PROCESSOR);
    chosen.map_or(usual, |total| total.get() / providers).clamp(1, MOST_TURNS)
}

/// Which of one provider's jobs may have a browser tab.
pub(super) fn browser_gate(providers: usize, chosen: Option<NonZeroUsize>) -> LoadGate {
    let by_files = open_file_limit() / 2 / FILES_PER_SESSION / providers;
    let most = provider_turns(providers, chosen).min(by_files);
    if chosen.is_some() {
        return LoadGate::new(most, most, Duration::ZERO);
    }
    let by_memory = free_memory().map_or(most, |free| (free / BYTES_PER_SESSION) as usize / providers);
    LoadGate::new(SESSIONS_PER_BUSY_PROCESSOR * processors() / providers, most.min(by_memory), SESSION_SPACING)
}
