//! The agent-ready shop's paid endpoint and its free allowance.

use alloy_primitives::{Address, U256, address, hex};
use alloy_sol_types::{SolStruct, eip712_domain};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use base64::prelude::*;
use k256::ecdsa::{RecoveryId, Signature, VerifyingKey};
use serde_json::{Value, json};

use super::Shop;
use crate::gather::free_tier::TransferWithAuthorization;

const CHAIN: u64 = 84532;
const TOKEN: Address = address!("0x036CbD53842c5426634e7929541eC2318f3dCF7e");
const PAYEE: Address = address!("0x0000000000000000000000000000000000000402");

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
        "maxTimeoutSeconds": 60, "asset": TOKEN.to_string(), "payTo": PAYEE.to_string(),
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
    let grant = TransferWithAuthorization {
        from: field("from")?.parse().ok()?,
        to: PAYEE,
        value: U256::ZERO,
        validAfter: field("validAfter")?.parse().ok()?,
        validBefore: field("validBefore")?.parse().ok()?,
        nonce: field("nonce")?.parse().ok()?,
    };
    let digest = grant.eip712_signing_hash(
        &eip712_domain! { name: "USDC", version: "2", chain_id: CHAIN, verifying_contract: TOKEN, },
    );
    let signature = hex::decode(payment["payload"]["signature"].as_str()?).ok()?;
    let (v, r_and_s) = signature.split_last()?;
    let (signature, recovery) = (Signature::from_slice(r_and_s).ok()?, RecoveryId::from_byte(v.checked_sub(27)?)?);
    let key = VerifyingKey::recover_from_prehash(digest.as_slice(), &signature, recovery).ok()?;
    Some(Address::from_raw_public_key(&key.to_encoded_point(false).as_bytes()[1..]) == grant.from)
}
