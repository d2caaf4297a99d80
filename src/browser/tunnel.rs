//! The proxy through which all of one session's traffic leaves. It holds the browser to the address
//! guard and to the user's proxy, and is the only place where a WebSocket can be stopped. It does
//! not open TLS, so that sites see the browser as it is.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::HeaderValue;
use http_body_util::{Either, Empty};
use hyper::body::Incoming;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::connector::{Connector, Stream};
use super::gate::{Gate, with_our_name};
use crate::record::{Failure, FailureKind};

/// The first byte of a TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;
const MOST_FAILURES_KEPT: usize = 1000;
/// A connection that cannot be accepted for want of files waits in the queue until some are closed.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// The ports of a tunnel. Nothing passes until it is opened.
pub(super) struct Ports {
    /// The value of Chromium's proxy setting.
    pub rules: String,
    web: TcpListener,
    sockets: TcpListener,
}

pub(super) struct Tunnel {
    relay: Arc<Relay>,
    _open: DropGuard,
}

struct Relay {
    connector: Connector,
    gate: Arc<Gate>,
    failures: Mutex<HashMap<String, Failure>>,
    closing: CancellationToken,
    /// Ends the WebSockets that are open now.
    cutting: Mutex<CancellationToken>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Traffic {
    Web,
    Sockets,
}

impl Ports {
    pub async fn bind() -> io::Result<Self> {
        let web = TcpListener::bind("127.0.0.1:0").await?;
        let sockets = TcpListener::bind("127.0.0.1:0").await?;
        // Chromium sends WebSockets, and nothing else, to the proxy that is filed under "socks".
        let rules = format!("http={0};https={0};socks=http://{1}", web.local_addr()?, sockets.local_addr()?);
        Ok(Self { rules, web, sockets })
    }
}

impl Tunnel {
    pub fn open(Ports { web, sockets, .. }: Ports, gate: Arc<Gate>) -> Self {
        let closing = CancellationToken::new();
        let relay = Arc::new(Relay {
            connector: Connector::new(gate.web.clone(), gate.site.clone()),
            gate,
            failures: Mutex::default(),
            cutting: Mutex::new(closing.child_token()),
            closing: closing.clone(),
        });
        for (listener, traffic) in [(web, Traffic::Web), (sockets, Traffic::Sockets)] {
            tokio::spawn(closing.clone().run_until_cancelled_owned(relay.clone().serve(listener, traffic)));
        }
        Self { relay, _open: closing.drop_guard() }
    }

    /// Ends every open WebSocket, so that one of a closed page cannot send under the rules of the next.
    pub fn cut_sockets(&self) {
        std::mem::replace(&mut *self.relay.cutting.lock(), self.relay.closing.child_token()).cancel();
    }

    /// Why the last connection to this URL's host failed, which the browser is never told.
    pub fn failure(&self, url: &Url) -> Option<Failure> {
        self.relay.failures.lock().get(&endpoint(url)).cloned()
    }
}

fn endpoint(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

impl Relay {
    fn spawn<E: Display>(&self, traffic: Traffic, work: impl Future<Output = Result<(), E>> + Send + 'static) {
        let ending = if traffic == Traffic::Sockets { self.cutting.lock().clone() } else { self.closing.clone() };
        tokio::spawn(async move {
            if let Some(Err(error)) = ending.run_until_cancelled(work).await {
                tracing::trace!(%error, "a connection of the browser's ended early");
            }
        });
    }

    async fn serve(self: Arc<Self>, listener: TcpListener, traffic: Traffic) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => self.spawn(traffic, self.clone().serve_connection(stream, traffic)),
                Err(error) => {
                    self.note_shortage(&error);
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }

    async fn serve_connection(self: Arc<Self>, stream: TcpStream, traffic: Traffic) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let service = hyper::service::service_fn(move |request| self.clone().carry(request, traffic));
        let mut server = hyper::server::conn::http1::Builder::new();
        let connection = server.preserve_header_case(true).serve_connection(TokioIo::new(stream), service);
        connection.with_upgrades().await.map_err(io::Error::other)
    }

    /// An error closes the connection, so that the browser never takes our words for the site's.
    async fn carry(
        self: Arc<Self>,
        request: Request<Incoming>,
        traffic: Traffic,
    ) -> Result<Response<Either<Incoming, Empty<Bytes>>>, Failure> {
        let target = request.uri().to_string();
        let connects = request.method() == hyper::Method::CONNECT;
        let url = Url::parse(&if connects { format!("https://{target}") } else { target });
        let url = url.map_err(|error| Failure::new(FailureKind::Guarded, error.to_string()))?;
        if !self.may_send(traffic, &url).await {
            return Err(Failure::new(FailureKind::Guarded, "the policy refused a WebSocket"));
        }
        // A local WebSocket is a development server's reloader or a fraud check, and shows nothing.
        let note_if_guarded = |failure: &Failure| {
            if traffic == Traffic::Web {
                self.gate.note_if_guarded(&url, failure);
            }
        };
        if !connects {
            let response = self.connector.forward(&url, request).await.inspect_err(note_if_guarded);
            return self.noting(&url, response).map(|response| response.map(Either::Left));
        }
        let server = self.connector.connect(&url, user_agent(&request)).await.inspect_err(note_if_guarded);
        let server = self.noting(&url, server)?;
        self.spawn(traffic, self.clone().pipe(request, server, url, traffic));
        Ok(Response::new(Either::Right(Empty::new())))
    }

    async fn pipe(
        self: Arc<Self>,
        request: Request<Incoming>,
        server: Stream,
        url: Url,
        traffic: Traffic,
    ) -> io::Result<()> {
        let agent = user_agent(&request);
        let browser = hyper::upgrade::on(request).await.map_err(io::Error::other)?;
        let (mut from_browser, mut to_browser) = tokio::io::split(TokioIo::new(browser));
        let (mut from_server, mut to_server) = tokio::io::split(server);
        let outward = async {
            let mut buffer = vec![0; 8 << 10];
            let mut length = from_browser.read(&mut buffer).await?;
            if buffer[0] == TLS_HANDSHAKE {
                self.noting(&url, self.connector.verify_certificate(&url, agent).await).map_err(io::Error::other)?;
            }
            while length > 0 && self.may_send(traffic, &url).await {
                to_server.write_all(&buffer[..length]).await?;
                to_server.flush().await?;
                length = from_browser.read(&mut buffer).await?;
            }
            Ok(())
        };
        tokio::select! {
            ended = outward => ended,
            ended = tokio::io::copy(&mut from_server, &mut to_browser) => ended.map(drop),
        }
    }

    /// Other requests were ruled on before they came here.
    async fn may_send(&self, traffic: Traffic, url: &Url) -> bool {
        traffic == Traffic::Web || self.gate.lets_socket_send(url).await
    }

    fn noting<T>(&self, url: &Url, result: Result<T, Failure>) -> Result<T, Failure> {
        let mut failures = self.failures.lock();
        match &result {
            Err(failure) if failures.len() < MOST_FAILURES_KEPT => failures.insert(endpoint(url), failure.clone()),
            _ => failures.remove(&endpoint(url)),
        };
        result.inspect_err(|failure| self.note_shortage(failure))
    }

    fn note_shortage(&self, error: &(dyn std::error::Error + 'static)) {
        tracing::debug!(%error, "the tunnel could not make a connection");
        if crate::web::is_shortage(error) {
            *self.gate.shortage.lock() = Some(error.to_string());
        }
    }
}

fn user_agent(request: &Request<Incoming>) -> Option<HeaderValue> {
    with_our_name(request.headers().get("user-agent")?.to_str().ok()?).parse().ok()
}
