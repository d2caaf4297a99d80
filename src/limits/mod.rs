//! The gates that work passes through, and the one retry policy.

mod budget;
mod host;
mod process;
mod provider;
mod retry;
mod shared;

pub use budget::{Budget, Reservation};
pub use host::{HostGates, IN_FLIGHT_PER_HOST};
pub use process::ProcessGroup;
pub use provider::{Pass, ProviderGate};
pub use retry::{Retry, told_to_wait};
pub use shared::{Call, Receipt, SharedLimits, Used};
