//! A fake web: an HTTP proxy that serves its own sites over TLS and forwards nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use futures::FutureExt;
use futures::future::BoxFuture;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::io::AsyncReadExt;

use super::wire::{Reply, Request, Sent, listen, serve_http};

type Handler = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

/// Routes are `"/path"` or `"POST /path"`, and `"*"` takes the rest.
#[derive(Clone, Default)]
pub struct Site {
    routes: HashMap<String, Handler>,
    pub latency: Duration,
    pub tls: Tls,
    /// The proxy refuses a client whose user agent has this word.
    pub filtered_agent: Option<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tls {
    #[default]
    Valid,
    WrongName,
    None,
}

impl Site {
    pub fn with(self, route: &str, reply: Reply) -> Self {
        self.answering(route, move |_| reply.clone())
    }

    pub fn answering(mut self, route: &str, handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        self.routes.insert(route.to_owned(), Arc::new(handler));
        self
    }

    pub fn answer(&self, request: &Request) -> Reply {
        let route = if matches!(&*request.method, "GET" | "HEAD") {
            request.path.clone()
        } else {
            format!("{} {}", request.method, request.path)
        };
        let reply = self
            .routes
            .get(&route)
            .or(self.routes.get("*"))
            .map_or(Reply::text("Not found").status(404), |handler| handler(request));
        let delay = reply.delay + self.latency;
        reply.header("strict-transport-security", "max-age=31536000").after(delay)
    }
}

pub struct FakeWeb {
    pub url: String,
    /// PEM.
    pub authority: String,
    shared: Arc<Shared>,
}

struct Shared {
    issuer: CertifiedIssuer<'static, KeyPair>,
    sites: Mutex<HashMap<String, (Arc<Site>, tokio_rustls::TlsAcceptor)>>,
    log: Mutex<Vec<Request>>,
}

impl FakeWeb {
    pub async fn start() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Fake web");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let authority = issuer.pem();
        let shared = Arc::new(Shared { issuer, sites: Mutex::default(), log: Mutex::default() });
        let server = shared.clone();
        Self { url: listen(move |stream| server.clone().connection(stream)).await, authority, shared }
    }

    /// The authority's own certificate is not sent, as most servers do not send it.
    pub fn add(&self, host: &str, site: Site) {
        let key = KeyPair::generate().unwrap();
        let name = if site.tls == Tls::WrongName { "other.example" } else { host };
        let certificate =
            CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &self.shared.issuer).unwrap();
        let key = rustls::pki_types::PrivatePkcs8KeyDer::from(key.serialize_der());
        let builder = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls = builder.with_single_cert(vec![certificate.into()], key.into()).unwrap();
        self.shared.sites.lock().insert(host.to_owned(), (Arc::new(site), Arc::new(tls).into()));
    }

    /// Makes every host unreachable, as when the proxy loses its own network.
    pub fn cut_off(&self) {
        self.shared.sites.lock().clear();
    }

    /// Takes all requests so far. A message on a WebSocket has the method `SEND`.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.log.lock())
    }
}

impl Shared {
    fn connection(
        self: Arc<Self>,
        stream: impl tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin + 'static,
    ) -> BoxFuture<'static, ()> {
        serve_http(stream, move |request| self.clone().answer(request)).boxed()
    }

    async fn answer(self: Arc<Self>, mut raw: http::Request<Incoming>) -> Sent {
        let upgrade = hyper::upgrade::on(&mut raw);
        let request = Request::read(raw).await;
        let found = self.sites.lock().get(&request.host).cloned();
        if request.method != "CONNECT" || found.is_none() {
            self.log.lock().push(request.clone());
        }
        let reply = match found {
            Some((site, _)) if site.filtered_agent.is_some_and(|word| request.header("user-agent").contains(word)) => {
                Reply::text("").status(403).header("proxy-status", "fake; error=http_request_denied")
            }
            Some((site, tls)) if request.method == "CONNECT" => match site.tls {
                Tls::None => Reply::text("").status(502),
                _ => {
                    tokio::spawn(async move {
                        self.connection(tls.accept(TokioIo::new(upgrade.await.ok()?)).await.ok()?).await;
                        Some(())
                    });
                    Reply::text("")
                }
            },
            Some(_) if request.header("upgrade") == "websocket" => {
                let key = format!("{}258EAFA5-E914-47DA-95CA-C5AB0DC85B11", request.header("sec-websocket-key"));
                let accept = BASE64_STANDARD
                    .encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA1_FOR_LEGACY_USE_ONLY, key.as_bytes()));
                tokio::spawn(async move {
                    const TEXT_FRAME: u8 = 0x81;
                    let mut socket = TokioIo::new(upgrade.await.ok()?);
                    let mut frame = [0; 200];
                    while socket.read(&mut frame).await.ok()? > 0 && frame[0] == TEXT_FRAME {
                        self.log.lock().push(Request { method: "SEND".into(), ..request.clone() });
                    }
                    Some(())
                });
                Reply::text("")
                    .status(101)
                    .header("upgrade", "websocket")
                    .header("connection", "upgrade")
                    .header("sec-websocket-accept", accept)
            }
            Some((site, _)) => site.answer(&request),
            None => Reply::text("No such host").status(502),
        };
        reply.send().await
    }
}
