//! The one real call: a documented free call, and at most one authorization for zero.

pub use crate::facts::prose::allowance::Call;
use crate::policy::Permit;
use crate::web::SiteClient;

/// Makes the call, and settles its challenge if that is for zero.
pub async fn transact(call: Call, client: &SiteClient) {
    let first = client.send(Permit::free_call(&call)).await;
    if let Some(authorized) = Permit::zero_authorization(&call, &first) {
        client.send(authorized).await;
    }
}
