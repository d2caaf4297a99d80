//! The gates that work passes through, and the one retry policy.

mod budget;
mod deadline;
mod host;
mod pool;
mod provider;
mod retry;
mod shared;

pub use budget::{Budget, Reservation};
pub use deadline::{Deadline, timed, timeout};
pub use host::{HostGates, IN_FLIGHT_PER_HOST};
pub use pool::blocking;
pub use provider::{Pass, ProviderGate};
pub use retry::{Retry, retry_after};
pub use shared::{Call, Receipt, SharedLimits, Used};
