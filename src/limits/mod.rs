//! The gates that work passes through, and the one retry policy.

mod budget;
mod deadline;
mod host;
mod load;
pub mod machine;
mod memory;
mod pace;
mod pool;
mod provider;
mod retry;
mod shared;
mod spending;

pub use budget::{Budget, Reservation};
pub use deadline::{Deadline, timed, timeout};
pub use host::{HostGates, IN_FLIGHT_PER_HOST};
pub use load::LoadGate;
pub use memory::{Charge, MemoryBudget, MemoryShare};
pub use pace::{Load, Pace, Schedule};
pub use pool::blocking;
pub use provider::{Admission, ProviderGate};
pub use retry::{Retry, retry_after};
pub use shared::{CallUsage, PlannedCall, Receipt, SharedLimits, SharedQuota};
pub use spending::{OverBudget, Spending, Usd};
