//! The tunnel's connections to the web, direct or through the user's proxy.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{HOST, PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Request, Response};
use http_body_util::Empty;
use hyper::body::{Body, Incoming};
use hyper_util::client::proxy::matcher::Intercept;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use url::{Position, Url};

use crate::limits::timeout;
use crate::record::{Failure, FailureKind, Site};
use crate::web::{Web, classify, guard, proxys_own_answer};

const CONNECT_LIMIT: Duration = Duration::from_secs(15);
/// How long one address is tried alone before the next joins the race (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

pub(super) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
pub(super) type Stream = Box<dyn Duplex>;

pub(super) struct Connector {
    web: Arc<Web>,
    site: Site,
    verified: Mutex<HashMap<String, Arc<OnceCell<()>>>>,
}

fn broken(error: impl Error + 'static) -> Failure {
    classify(&error, false)
}

impl Connector {
    pub fn new(web: Arc<Web>, site: Site) -> Self {
        Self { web, site, verified: Mutex::default() }
    }

    /// A byte stream to the URL's host and port.
    pub async fn connect(&self, url: &Url, agent: Option<HeaderValue>) -> Result<Stream, Failure> {
        let (stream, proxy) = self.next_hop(url).await?;
        let Some(proxy) = proxy else { return Ok(stream) };
        let target = format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(443));
        let mut request =
            Request::connect(&target).header(HOST, &target).body(Empty::<Bytes>::new()).map_err(broken)?;
        request.headers_mut().extend(agent.map(|agent| (USER_AGENT, agent)));
        let response = send(stream, request, Some(&proxy)).await?;
        match response.status().as_u16() {
            200..=299 => Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(broken)?))),
            status @ (404 | 408 | 429 | 500..) => Err(unreached(status)),
            status => {
                Err(Failure::new(FailureKind::Filtered, format!("the proxy refused the browser with HTTP {status}")))
            }
        }
    }

    /// Carries a plain HTTP request.
    pub async fn forward(&self, url: &Url, mut request: Request<Incoming>) -> Result<Response<Incoming>, Failure> {
        let (stream, proxy) = self.next_hop(url).await?;
        request.headers_mut().remove("proxy-connection");
        if proxy.is_none() {
            *request.uri_mut() = url[Position::BeforePath..].parse().map_err(broken)?;
        }
        let response = send(stream, request, proxy.as_ref()).await?;
        match (proxy.is_some(), response.status().as_u16()) {
            (true, status @ (502 | 504)) => Err(unreached(status)),
            _ => Ok(response),
        }
    }

    /// Checks the host's certificate once, when the browser cannot because of `--ca-cert`.
    pub async fn verify_certificate(&self, url: &Url, agent: Option<HeaderValue>) -> Result<(), Failure> {
        if !self.web.has_own_authority {
            return Ok(());
        }
        let verified = self.verified.lock().entry(url.authority().to_owned()).or_default().clone();
        let check =
            async || self.secure(self.connect(url, agent).await?, url.host_str().unwrap_or_default()).await.map(drop);
        verified.get_or_try_init(check).await.copied()
    }

    async fn next_hop(&self, url: &Url) -> Result<(Stream, Option<Intercept>), Failure> {
        let reach = guard::reach(&self.site, url)?;
        let Some(proxy) = self.web.proxies.carrying(&self.site, url) else {
            return Ok((
                tcp(url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(443), reach).await?,
                None,
            ));
        };
        let host = proxy.uri().host().unwrap_or_default();
        let secure = proxy.uri().scheme_str() == Some("https");
        let connect = async {
            let stream =
                tcp(host, proxy.uri().port_u16().unwrap_or(if secure { 443 } else { 80 }), guard::Reach::Named).await?;
            if secure { self.secure(stream, host).await } else { Ok(stream) }
        };
        let stream = connect
            .await
            .map_err(|failure| Failure::new(FailureKind::Offline, format!("the proxy cannot be used: {failure}")))?;
        Ok((stream, Some(proxy)))
    }

    async fn secure(&self, stream: Stream, host: &str) -> Result<Stream, Failure> {
        let name = rustls::pki_types::ServerName::try_from(host.trim_matches(['[', ']']).to_owned()).map_err(broken)?;
        let connector = tokio_rustls::TlsConnector::from(self.web.tls.clone());
        Ok(Box::new(in_time(connector.with_alpn(vec![b"http/1.1".to_vec()]).connect(name, stream)).await?))
    }
}

fn unreached(status: u16) -> Failure {
    Failure::new(FailureKind::NoSuchHost, format!("the proxy cannot reach the host ({status})"))
}

async fn in_time<T>(work: impl Future<Output = std::io::Result<T>>) -> Result<T, Failure> {
    let done = timeout(CONNECT_LIMIT, work).await;
    done.ok_or_else(|| Failure::new(FailureKind::Timeout, "no connection in 15 seconds"))?.map_err(broken)
}

async fn tcp(host: &str, port: u16, reach: guard::Reach) -> Result<Stream, Failure> {
    let attempts = (0..).zip(guard::resolve(host, port, reach).await?).map(|(place, address)| {
        Box::pin(async move {
            if place > 0 {
                tokio::time::sleep(HEAD_START * place).await;
            }
            TcpStream::connect(address).await
        })
    });
    let (stream, _) = in_time(futures::future::select_ok(attempts)).await?;
    stream.set_nodelay(true).map_err(broken)?;
    Ok(Box::new(stream))
}

async fn send<B>(
    stream: Stream,
    mut request: Request<B>,
    proxy: Option<&Intercept>,
) -> Result<Response<Incoming>, Failure>
where
    B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + 'static,
{
    request
        .headers_mut()
        .extend(proxy.and_then(Intercept::basic_auth).map(|login| (PROXY_AUTHORIZATION, login.clone())));
    let mut client = hyper::client::conn::http1::Builder::new();
    let (mut sender, connection) =
        client.preserve_header_case(true).handshake(TokioIo::new(stream)).await.map_err(broken)?;
    // An error of the connection also ends the request, which reports it.
    tokio::spawn(connection.with_upgrades());
    let response = sender.send_request(request).await.map_err(broken)?;
    proxy.and_then(|_| proxys_own_answer(response.status(), response.headers())).map_or(Ok(response), Err)
}
