//! The one real call: a documented free call, and at most one authorization for zero.

mod signer;

use base64::prelude::*;

pub use crate::facts::prose::allowance::Call;
use crate::formats::challenge::Challenge;
use crate::formats::zero::ZeroOffer;
use crate::web::SiteClient;

/// Makes the call, and settles its challenge if that is for zero. Each request is stored before it
/// leaves, and is never retried or redirected.
pub async fn transact(call: Call, client: &SiteClient) {
    let first = client.send_once(call.request.clone()).await;
    let Some(Ok(offer)) = first.response().and_then(Challenge::read).map(|challenge| ZeroOffer::pick(&challenge))
    else {
        return;
    };
    let payment = BASE64_STANDARD.encode(signer::authorize(&offer).to_string());
    // Each version's servers ignore the other's header, and some ask for the wrong one.
    client.send_once(call.request.header("payment-signature", &payment).header("x-payment", &payment)).await;
}
