//! The third shop's cart, which its server keeps, and the checkout that only a full cart leads to.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use parking_lot::Mutex;

use super::Shop;

const SIZES: [&str; 3] = ["Small", "Medium", "Large"];

/// The size that is in each visitor's cart, by the value of their cookie.
type Carts = Arc<Mutex<HashMap<String, &'static str>>>;

pub(super) fn routes() -> Router<Shop> {
    let routes =
        Router::new().route("/cart/add", post(add)).route("/cart", get(cart)).route("/checkout", get(checkout));
    routes.layer(Extension(Carts::default()))
}

async fn add(Extension(carts): Extension<Carts>, form: String) -> Response {
    let chosen = url::form_urlencoded::parse(form.as_bytes()).find(|(name, _)| name == "size");
    let Some(size) = chosen.and_then(|(_, chosen)| SIZES.into_iter().find(|size| *size == chosen)) else {
        return (StatusCode::UNPROCESSABLE_ENTITY, "Choose a size").into_response();
    };
    let id = format!("{:016x}", fastrand::u64(..));
    carts.lock().insert(id.clone(), size);
    ([("set-cookie", format!("cart={id}; Path=/; Secure; HttpOnly"))], Redirect::to("/cart")).into_response()
}

async fn cart(State(shop): State<Shop>, Extension(carts): Extension<Carts>, headers: HeaderMap) -> Response {
    match contents(&carts, &headers) {
        Some(size) => shop.serve("cart", &[("{size}", size)]),
        None => shop.serve("empty-cart", &[]),
    }
}

async fn checkout(State(shop): State<Shop>, Extension(carts): Extension<Carts>, headers: HeaderMap) -> Response {
    match contents(&carts, &headers) {
        Some(size) => shop.serve("checkout", &[("{size}", size)]),
        None => Redirect::to("/cart").into_response(),
    }
}

fn contents(carts: &Carts, headers: &HeaderMap) -> Option<&'static str> {
    let mut cookies = headers.get("cookie")?.to_str().ok()?.split("; ");
    carts.lock().get(cookies.find_map(|cookie| cookie.strip_prefix("cart="))?).copied()
}
