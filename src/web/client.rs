//! Requests on behalf of one job.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use url::Url;

use super::guard::{self, Reach};
use super::{Web, classify, proxys_own_answer, recorded_headers};
use crate::limits::{Retry, retry_after};
use crate::record::{Agent, Cut, Event, Exchange, Failure, FailureKind, Method, Redirect, Request, Response, Site};
use crate::store::JobLog;

/// The most decoded bytes that are read of one body.
pub const BODY_LIMIT: usize = 8 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 10;
const BROWSER_ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/// What a job's requests showed of the network.
#[derive(Clone, Debug, Default)]
pub struct Contact {
    /// Some site's own server was heard from.
    pub answered: bool,
    /// A sign that our own network, resolver or proxy is down.
    pub offline: Option<Failure>,
}

pub struct SiteClient {
    web: Arc<Web>,
    site: Site,
    log: JobLog,
    sent: AtomicUsize,
    limit: AtomicUsize,
    contact: parking_lot::Mutex<Contact>,
    proxied: OnceLock<reqwest::Client>,
    named: OnceLock<reqwest::Client>,
    public: OnceLock<reqwest::Client>,
}

impl SiteClient {
    pub(super) fn new(web: Arc<Web>, site: Site, log: JobLog) -> Self {
        Self {
            web,
            site,
            log,
            sent: 0.into(),
            limit: usize::MAX.into(),
            contact: Default::default(),
            proxied: OnceLock::new(),
            named: OnceLock::new(),
            public: OnceLock::new(),
        }
    }

    /// Follows the redirects of a GET or HEAD, and tries once more after a reset, a 429 or a 5xx.
    pub async fn fetch(&self, request: Request) -> Exchange {
        let (mut exchange, mut retry) = (self.exchange(&request, true).await, Retry::SITE);
        while is_retryable(&exchange)
            && retry.wait(exchange.response().and_then(|answer| retry_after(&answer.headers))).await
        {
            self.log.record(Event::Retried(exchange));
            exchange = self.exchange(&request, true).await;
        }
        self.log.record(Event::Http(exchange.clone()));
        exchange
    }

    /// Sends a request that must not be repeated: it is on disk before it leaves, and is never
    /// retried or redirected.
    pub async fn send_once(&self, request: Request) -> Exchange {
        self.log.record(Event::Intent { request: request.clone() });
        let exchange = match self.log.commit().await {
            Ok(()) => self.exchange(&request, false).await,
            Err(error) => {
                let result = Err(Failure::new(FailureKind::Offline, error.to_string()));
                Exchange { request, started_at: jiff::Timestamp::now(), millis: 0, redirects: Vec::new(), result }
            }
        };
        self.log.record(Event::Http(exchange.clone()));
        exchange
    }

    /// Asks for a page under our own name, to learn whether it can be had at all.
    pub async fn control(&self, url: &Url) -> Exchange {
        let exchange = self.exchange(&Request::get(url.clone()).agent(Agent::Asrs), true).await;
        self.log.record(Event::Control(exchange.clone()));
        exchange
    }

    /// Refuses to send more than this many in all, even in the middle of a chain of redirects.
    pub fn limit_requests(&self, most: usize) {
        self.limit.store(most, Ordering::Relaxed);
    }

    /// Requests sent so far, redirects and retries included.
    pub fn requests_sent(&self) -> usize {
        self.sent.load(Ordering::Relaxed)
    }

    pub fn contact(&self) -> Contact {
        self.contact.lock().clone()
    }

    async fn exchange(&self, request: &Request, follow: bool) -> Exchange {
        let follow = follow && matches!(request.method, Method::Get | Method::Head);
        let (started_at, mut spent, mut redirects) = (jiff::Timestamp::now(), Duration::ZERO, Vec::<Redirect>::new());
        let result = loop {
            let url = redirects.last().map_or(&request.url, |redirect| &redirect.to);
            // Waiting for our own gate is not the site's slowness, so the clock starts after it.
            let _turn = self.web.turn_at(url).await;
            let began = Instant::now();
            let result = self.hop(request, url, began + TIME_LIMIT.saturating_sub(spent)).await;
            spent += began.elapsed();
            match &result {
                Ok(response) => self.contact.lock().answered |= response.is_from_site(),
                Err(Failure { kind: FailureKind::Certificate, .. }) => self.contact.lock().answered = true,
                Err(failure @ Failure { kind: FailureKind::Offline, .. }) => {
                    self.contact.lock().offline = Some(failure.clone())
                }
                Err(_) => {}
            }
            let target = result.as_ref().ok().filter(|_| follow).and_then(|response| location(url, response));
            match (result, target) {
                (Ok(Response { status, headers, .. }), Some(to)) => {
                    let seen = redirects.iter().filter(|redirect| redirect.to == to).count();
                    if seen > 1 || redirects.len() == MOST_REDIRECTS {
                        break Err(Failure::new(FailureKind::RedirectLoop, "the redirects do not end"));
                    }
                    redirects.push(Redirect { status, headers, to });
                }
                (result, _) => break result,
            }
        };
        Exchange { request: request.clone(), started_at, millis: spent.as_millis() as u32, redirects, result }
    }

    async fn hop(&self, request: &Request, url: &Url, deadline: Instant) -> Result<Response, Failure> {
        let reach = guard::reach(&self.site, url)?;
        let proxied = self.web.proxies.carrying(&self.site, url).is_some();
        let method = match request.method {
            Method::Get => reqwest::Method::GET,
            Method::Head => reqwest::Method::HEAD,
            Method::Post => reqwest::Method::POST,
            Method::Delete => reqwest::Method::DELETE,
        };
        let mut builder =
            self.client(reach, proxied).request(method, url.clone()).header("user-agent", request.agent.header());
        if request.headers.get("accept").is_none() {
            builder = builder.header("accept", BROWSER_ACCEPT);
        }
        builder = request.headers.0.iter().fold(builder, |builder, (name, value)| builder.header(name, value));
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        let within_limit = |sent| (sent < self.limit.load(Ordering::Relaxed)).then_some(sent + 1);
        (self.sent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, within_limit))
            .map_err(|_| Failure::new(FailureKind::Guarded, "the site's budget of requests is spent"))?;
        let answer = timeout_at(deadline, builder.send()).await;
        let answer = answer.map_err(|_| Failure::new(FailureKind::Timeout, "no answer in 15 seconds"))?;
        let answer = answer.map_err(|error| classify(&error.without_url(), proxied))?;
        if let Some(failure) =
            proxys_own_answer(answer.status(), answer.headers()).filter(|_| proxied && url.scheme() == "http")
        {
            return Err(failure);
        }
        Ok(read(answer, deadline).await)
    }

    fn client(&self, reach: Reach, proxied: bool) -> &reqwest::Client {
        let slot = match reach {
            _ if proxied => &self.proxied,
            Reach::Named => &self.named,
            Reach::Public => &self.public,
        };
        slot.get_or_init(|| {
            let builder = reqwest::Client::builder()
                .tls_backend_preconfigured(rustls::ClientConfig::clone(&self.web.tls))
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                .no_proxy();
            let builder =
                if proxied { self.web.proxies.apply(builder) } else { Ok(builder.dns_resolver(Resolver(reach))) };
            builder
                .and_then(reqwest::ClientBuilder::build)
                .expect("the proxy and TLS settings were checked at the start")
        })
    }
}

struct Resolver(Reach);

impl reqwest::dns::Resolve for Resolver {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let reach = self.0;
        Box::pin(async move {
            Ok(Box::new(guard::resolve(name.as_str(), 0, reach).await?.into_iter()) as reqwest::dns::Addrs)
        })
    }
}

/// Whether a second try might fare better.
fn is_retryable(exchange: &Exchange) -> bool {
    match &exchange.result {
        Ok(response) => matches!(response.status, 429 | 500 | 502..=599) || response.cut == Some(Cut::Broken),
        Err(failure) => failure.kind == FailureKind::Reset,
    }
}

fn location(from: &Url, response: &Response) -> Option<Url> {
    let target = response.headers.get("location").filter(|_| matches!(response.status, 301..=303 | 307 | 308))?;
    let mut url = from.join(target).ok()?;
    url.set_fragment(None);
    Some(url)
}

async fn read(mut answer: reqwest::Response, deadline: Instant) -> Response {
    let headers = recorded_headers(answer.headers());
    let is_stream =
        headers.get("content-type").is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"));
    let (mut body, mut scanned) = (Vec::new(), 0);
    let cut = loop {
        match timeout_at(deadline, answer.chunk()).await {
            Ok(Ok(Some(chunk))) => {
                let room = BODY_LIMIT - body.len();
                body.extend_from_slice(&chunk[..chunk.len().min(room)]);
                if chunk.len() > room {
                    break Some(Cut::TooLarge);
                }
                if is_stream && stream_has_answered(&body, &mut scanned) {
                    break Some(Cut::Stream);
                }
            }
            Ok(Ok(None)) => break None,
            Ok(Err(_)) => break Some(Cut::Broken),
            Err(_) => break Some(Cut::Timeout),
        }
    };
    Response { status: answer.status().as_u16(), headers, body: body.into(), cut }
}

/// An event stream may stay open for ever. Enough has come with the first whole message that is
/// more than a keep-alive or a JSON-RPC notification.
fn stream_has_answered(body: &[u8], scanned: &mut usize) -> bool {
    const ENOUGH: usize = 256 << 10;
    // Only at a message's end, and only what is new, or a trickle would be read over and over.
    if body.ends_with(b"\n\n") || body.ends_with(b"\n\r\n") {
        let messages = String::from_utf8_lossy(&body[std::mem::replace(scanned, body.len())..]);
        let mut data = messages.lines().filter_map(|line| line.strip_prefix("data:")).map(str::trim);
        if data.any(|data| !data.is_empty() && !data.contains("\"notifications/")) {
            return true;
        }
    }
    body.len() > ENOUGH
}
