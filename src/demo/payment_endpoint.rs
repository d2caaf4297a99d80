//! The agent-ready shop's paid endpoint and its free allowance.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use base64::prelude::*;
use k256::ecdsa::{RecoveryId, Signature, VerifyingKey};
use serde_json::{Value, json};

use super::Shop;
use crate::formats::eip3009::{Address, TokenDomain, ZeroTransfer, from_hex};

const CHAIN: u64 = 84532;
const TOKEN: &str = "0x036CbD53842c5426634e7929541eC2318f3dCF7e";
const PAYEE: &str = "0x0000000000000000000000000000000000000402";

pub(super) fn routes() -> Router<Shop> {
    Router::new().route("/v1/tides", post(sell))
}

async fn sell(State(shop): State<Shop>, headers: HeaderMap) -> Response {
    let is_trial = headers.get("x-trial").is_some_and(|value| value == "on");
    if is_trial && authorizes_zero(&headers) == Some(true) {
        return Json(json!({"harbour": "Oban", "high": ["05:48", "18:07"], "low": ["11:59"]})).into_response();
    }
    let offer = json!({
        "scheme": "exact", "network": format!("eip155:{CHAIN}"), "amount": if is_trial { "0" } else { "20000" },
        "maxTimeoutSeconds": 60, "asset": TOKEN, "payTo": PAYEE,
        "extra": {"name": "USDC", "version": "2"},
    });
    let terms = json!({"x402Version": 2, "resource": {"url": format!("{}/v1/tides", shop.origin)}, "accepts": [offer]});
    (StatusCode::PAYMENT_REQUIRED, [("payment-required", BASE64_STANDARD.encode(terms.to_string()))], "{}")
        .into_response()
}

/// Whether the payer really signed a transfer of zero to this shop. `None` if there is no payment to read.
fn authorizes_zero(headers: &HeaderMap) -> Option<bool> {
    let payment: Value =
        serde_json::from_slice(&BASE64_STANDARD.decode(headers.get("payment-signature")?).ok()?).ok()?;
    let field = |name: &str| payment["payload"]["authorization"][name].as_str();
    let grant = ZeroTransfer {
        from: field("from")?.parse().ok()?,
        to: PAYEE.parse().ok()?,
        valid_after: field("validAfter")?.parse().ok()?,
        valid_before: field("validBefore")?.parse().ok()?,
        nonce: from_hex(field("nonce")?).ok()?,
    };
    let token = TokenDomain { name: "USDC", version: "2", chain: CHAIN, contract: TOKEN.parse().ok()? };
    let [r_and_s @ .., v] = from_hex::<65>(payment["payload"]["signature"].as_str()?).ok()?;
    let signature = Signature::from_slice(&r_and_s).ok()?;
    let recovery = RecoveryId::from_byte(v.checked_sub(27)?)?;
    let key = VerifyingKey::recover_from_prehash(&grant.signing_hash(&token), &signature, recovery).ok()?;
    Some(Address::of(&key) == grant.from)
}
