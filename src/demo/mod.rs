//! The demo's three shops, served over HTTPS on loopback.

mod cart;
mod payment_endpoint;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use include_dir::{Dir, include_dir};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use crate::record::{Allow, Entry, Site};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fixtures/demo");

/// The shops are served for as long as this lives.
pub struct Shops {
    /// One for each shop, with how far its shopper may go.
    pub entries: Vec<Entry>,
    /// The PEM certificate that the shops present. It is made afresh each time.
    pub authority: String,
    _servers: JoinSet<()>,
}

#[derive(Clone)]
struct Shop {
    folder: &'static str,
    origin: String,
}

impl Shops {
    /// Starts the shops, each on a port of its own.
    pub async fn serve() -> anyhow::Result<Self> {
        let shops = [
            ("agent-ready", payment_endpoint::routes(), Allow::Read),
            ("people-only", Router::new(), Allow::Read),
            ("with-cart", cart::routes(), Allow::Cart),
        ];
        let (authority, tls) = self_signed(shops.iter().map(|(folder, ..)| format!("{folder}.localhost")).collect())?;
        let mut entries = Vec::new();
        let mut servers = JoinSet::new();
        for (folder, routes, allow) in shops {
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let origin = format!("https://{folder}.localhost:{}", listener.local_addr()?.port());
            entries.push(Entry { allow: Some(allow), ..origin.parse::<Site>()?.into() });
            servers.spawn(serve_tls(listener, tls.clone(), routes.fallback(file).with_state(Shop { folder, origin })));
        }
        Ok(Self { entries, authority, _servers: servers })
    }
}

impl Shop {
    /// One of the shop's files, with each of these marks replaced.
    fn serve(&self, path: &str, values: &[(&str, &str)]) -> Response {
        let found =
            ["", ".html"].into_iter().find_map(|ending| FILES.get_file(format!("{}/{path}{ending}", self.folder)));
        let Some(file) = found else { return (StatusCode::NOT_FOUND, "Not found").into_response() };
        let kind = match file.path().extension().and_then(|extension| extension.to_str()) {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css",
            Some("json") => "application/json",
            Some("xml") => "application/xml",
            _ => "text/plain; charset=utf-8",
        };
        let text = file.contents_utf8().unwrap_or_default().replace("{origin}", &self.origin);
        let body = values.iter().fold(text, |text, (mark, value)| text.replace(mark, value));
        ([("content-type", kind), ("strict-transport-security", "max-age=31536000")], body).into_response()
    }
}

/// A certificate for these hosts as PEM, and a TLS server that presents it.
pub fn self_signed(hosts: Vec<String>) -> anyhow::Result<(String, TlsAcceptor)> {
    let made = rcgen::generate_simple_self_signed(hosts)?;
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = builder.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into())?;
    Ok((made.cert.pem(), Arc::new(config).into()))
}

async fn serve_tls(listener: TcpListener, tls: TlsAcceptor, routes: Router) {
    while let Ok((stream, _)) = listener.accept().await {
        let tls = tls.clone();
        let service = TowerToHyperService::new(routes.clone());
        tokio::spawn(async move {
            stream.set_nodelay(true).ok()?;
            let stream = TokioIo::new(tls.accept(stream).await.ok()?);
            hyper::server::conn::http1::Builder::new().serve_connection(stream, service).await.ok()
        });
    }
}

async fn file(State(shop): State<Shop>, uri: Uri) -> Response {
    let path = Some(uri.path().trim_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index");
    shop.serve(path, &[])
}
