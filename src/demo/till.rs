//! The agent-ready shop's paid endpoint.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use base64::prelude::*;
use serde_json::json;

use super::Shop;

pub(super) fn routes() -> Router<Shop> {
    Router::new().route("/v1/tides", post(sell))
}

async fn sell(State(shop): State<Shop>) -> Response {
    let offer = json!({
        "scheme": "exact", "network": "eip155:84532", "amount": "20000", "maxTimeoutSeconds": 60,
        "asset": "0x036CbD53842c5426634e7929541eC2318f3dCF7e", "payTo": "0x0000000000000000000000000000000000000402",
        "extra": {"name": "USDC", "version": "2"},
    });
    let terms = json!({"x402Version": 2, "resource": {"url": format!("{}/v1/tides", shop.origin)}, "accepts": [offer]});
    (StatusCode::PAYMENT_REQUIRED, [("payment-required", BASE64_STANDARD.encode(terms.to_string()))], "{}")
        .into_response()
}
