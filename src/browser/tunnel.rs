//! The proxy through which all of one session's traffic leaves. It holds the browser to the address
//! guard and to the user's proxy, and is the only place where a WebSocket can be stopped. It does
//! not open TLS, so that sites see the browser as it is.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::Bytes;
use http_body_util::{Either, Empty};
use hyper::body::Incoming;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::connector::{Dialer, Stream};
use super::events::Remarks;
use crate::record::{Failure, FailureKind};

/// The first byte of a TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;
const MOST_FAILURES_KEPT: usize = 1000;

/// The ports of a tunnel. Nothing passes until it is opened.
pub(super) struct Entrance {
    /// The value of Chromium's proxy setting.
    pub rules: String,
    web: TcpListener,
    sockets: TcpListener,
}

pub(super) struct Tunnel {
    shared: Arc<Shared>,
    _open: DropGuard,
}

struct Shared {
    dialer: Dialer,
    remarks: Arc<Mutex<Remarks>>,
    failures: Mutex<HashMap<String, Failure>>,
    /// Odd while sockets are shut. A socket may send only in the era in which it was opened.
    era: AtomicU32,
    closing: CancellationToken,
}

impl Entrance {
    pub async fn bind() -> std::io::Result<Self> {
        let (web, sockets) = (TcpListener::bind("127.0.0.1:0").await?, TcpListener::bind("127.0.0.1:0").await?);
        // Chromium sends WebSockets, and nothing else, to the proxy that is filed under "socks".
        let rules = format!("http={0};https={0};socks=http://{1}", web.local_addr()?, sockets.local_addr()?);
        Ok(Self { rules, web, sockets })
    }
}

impl Tunnel {
    pub fn open(Entrance { web, sockets, .. }: Entrance, dialer: Dialer, remarks: Arc<Mutex<Remarks>>) -> Self {
        let closing = CancellationToken::new();
        let shared =
            Arc::new(Shared { dialer, remarks, failures: Mutex::default(), era: 0.into(), closing: closing.clone() });
        shared.spawn(shared.clone().serve(web, false));
        shared.spawn(shared.clone().serve(sockets, true));
        Self { shared, _open: closing.drop_guard() }
    }

    pub fn shut_sockets(&self) {
        self.shared.era.fetch_or(1, Ordering::SeqCst);
    }

    /// Lets new sockets be used. Those that were shut stay so.
    pub fn allow_new_sockets(&self) {
        self.shared.era.update(Ordering::SeqCst, Ordering::SeqCst, |era| era.next_multiple_of(2));
    }

    /// Why the last connection to this URL's host failed, which the browser is never told.
    pub fn failure(&self, url: &Url) -> Option<Failure> {
        self.shared.failures.lock().get(&endpoint(url)).cloned()
    }
}

fn endpoint(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

impl Shared {
    fn spawn<T>(&self, work: impl Future<Output = T> + Send + 'static) {
        let closing = self.closing.clone();
        tokio::spawn(async move { drop(closing.run_until_cancelled(work).await) });
    }

    async fn serve(self: Arc<Self>, listener: TcpListener, sockets: bool) {
        while let Ok((stream, _)) = listener.accept().await {
            let _ = stream.set_nodelay(true);
            let (shared, era) = (self.clone(), sockets.then(|| self.era.load(Ordering::SeqCst)));
            let service = hyper::service::service_fn(move |request| shared.clone().carry(request, era));
            let mut server = hyper::server::conn::http1::Builder::new();
            self.spawn(
                server.preserve_header_case(true).serve_connection(TokioIo::new(stream), service).with_upgrades(),
            );
        }
    }

    /// An error closes the connection, so that the browser never takes our words for the site's.
    async fn carry(
        self: Arc<Self>,
        request: Request<Incoming>,
        socket_era: Option<u32>,
    ) -> Result<Response<Either<Incoming, Empty<Bytes>>>, Failure> {
        let (target, connects) = (request.uri().to_string(), request.method() == hyper::Method::CONNECT);
        let url = Url::parse(&if connects { format!("https://{target}") } else { target });
        let url = url.map_err(|error| Failure::new(FailureKind::Guarded, error.to_string()))?;
        if !self.may_send(socket_era, &url) {
            return Err(Failure::new(FailureKind::Guarded, "sockets are shut"));
        }
        if !connects {
            let response = self.dialer.forward(&url, request).await;
            return self.noting(&url, response).map(|response| response.map(Either::Left));
        }
        let agent = request.headers().get("user-agent").cloned();
        let server = self.noting(&url, self.dialer.connect(&url, agent).await)?;
        self.spawn(self.clone().relay(request, server, url, socket_era));
        Ok(Response::new(Either::Right(Empty::new())))
    }

    async fn relay(
        self: Arc<Self>,
        request: Request<Incoming>,
        server: Stream,
        url: Url,
        socket_era: Option<u32>,
    ) -> Option<()> {
        let agent = request.headers().get("user-agent").cloned();
        let (mut from_browser, mut to_browser) =
            tokio::io::split(TokioIo::new(hyper::upgrade::on(request).await.ok()?));
        let (mut from_server, mut to_server) = tokio::io::split(server);
        let outward = async {
            let mut buffer = vec![0; 8 << 10];
            let mut length = from_browser.read(&mut buffer).await.ok()?;
            if buffer[0] == TLS_HANDSHAKE {
                self.noting(&url, self.dialer.verify_certificate(&url, agent).await).ok()?;
            }
            while length > 0 && self.may_send(socket_era, &url) {
                to_server.write_all(&buffer[..length]).await.ok()?;
                to_server.flush().await.ok()?;
                length = from_browser.read(&mut buffer).await.ok()?;
            }
            Some(())
        };
        tokio::select! {
            ended = outward => ended,
            ended = tokio::io::copy(&mut from_server, &mut to_browser) => ended.ok().map(drop),
        }
    }

    fn may_send(&self, socket_era: Option<u32>, url: &Url) -> bool {
        let allowed = socket_era.is_none_or(|era| era.is_multiple_of(2) && era == self.era.load(Ordering::SeqCst));
        if !allowed {
            self.remarks.lock().refused("WebSocket", url.clone());
        }
        allowed
    }

    fn noting<T>(&self, url: &Url, result: Result<T, Failure>) -> Result<T, Failure> {
        let mut failures = self.failures.lock();
        match &result {
            Err(failure) if failures.len() < MOST_FAILURES_KEPT => failures.insert(endpoint(url), failure.clone()),
            _ => failures.remove(&endpoint(url)),
        };
        result
    }
}
