//! Sends the requests of one job, and records them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::OptionFuture;
use tokio::time::Instant;
use url::Url;

use super::body::Admission;
use super::cookies::CookieJar;
use super::failure::is_shortage;
use super::guard::{self, Reach};
use super::resolver::Resolver;
use super::{Web, body, classify, proxys_own_answer};
use crate::formats::ucp::SAMPLE_AGENT_PROFILE;
use crate::limits::{Deadline, MemoryShare, Retry, retry_after};
use crate::policy::{Permit, Sending};
use crate::record::{Agent, Cut, Event, Exchange, Failure, FailureKind, Method, Redirect, Request, Response, Site};
use crate::store::JobLog;

const TIME_LIMIT: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 10;
/// What a browser sends, for the headers that a request does not set itself.
const DEFAULT_HEADERS: [(&str, &str); 2] = [
    ("accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"),
    ("accept-language", "en-US,en;q=0.9,*;q=0.5"),
];

/// What a job's requests showed of the network.
#[derive(Clone, Debug, Default)]
pub struct Contact {
    /// The first request that a site's own server answered, as a plain GET.
    pub answered: Option<Request>,
    /// A sign that our own network, resolver or proxy is down.
    pub offline: Option<Failure>,
    /// Set if a request could not leave, however often it was tried, for want of a socket or memory.
    pub shortage: Option<Failure>,
}

/// One try at a request.
struct Tried {
    exchange: Exchange,
    /// It met a 429, and may be served at the host's pace.
    was_too_fast: bool,
}

/// The HTTP client of one job about one site. Its cookies and connections end with it.
pub struct SiteClient {
    web: Arc<Web>,
    site: Site,
    log: JobLog,
    sent: AtomicUsize,
    limit: AtomicUsize,
    contact: parking_lot::Mutex<Contact>,
    collected: parking_lot::Mutex<Option<Vec<Exchange>>>,
    cookies: CookieJar,
    memory: Option<MemoryShare>,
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
            collected: Default::default(),
            cookies: CookieJar::default(),
            memory: None,
            proxied: OnceLock::new(),
            named: OnceLock::new(),
            public: OnceLock::new(),
        }
    }

    /// Makes the client wait while too many pages are in memory. It is for a job that keeps all that it fetches.
    pub(crate) fn within_memory_budget(self) -> Self {
        Self { memory: Some(self.web.pages.share()), ..self }
    }

    /// Sends a permitted request, in the way that its permit says.
    pub async fn send(&self, permit: Permit) -> Exchange {
        let request = permit.request().clone();
        let exchange = match permit.sending() {
            Sending::Repeatable => self.fetch(request).await,
            Sending::Once => self.send_once(request).await,
        };
        if let Some(collected) = &mut *self.collected.lock() {
            collected.push(exchange.clone());
        }
        exchange
    }

    /// Gives the exchanges that some work makes through this client, in the order recorded.
    pub async fn collect(&self, work: impl Future<Output = ()>) -> Vec<Exchange> {
        *self.collected.lock() = Some(Vec::new());
        work.await;
        self.collected.lock().take().unwrap_or_default()
    }

    /// Follows the redirects of a GET or HEAD, and tries again: once after a reset or a 5xx, and at the
    /// host's pace after a 429.
    async fn fetch(&self, request: Request) -> Exchange {
        let mut retry = Retry::SITE;
        let mut paced_retry = Retry::SITE_PACE;
        loop {
            let Tried { exchange, was_too_fast } = self.exchange(&request, Sending::Repeatable).await;
            let tries_again = if was_too_fast {
                paced_retry.wait(None).await
            } else {
                let told = exchange.response().and_then(|answer| retry_after(&answer.headers));
                is_retryable(&exchange) && retry.wait(told).await
            };
            if !tries_again {
                self.log.record(Event::Http(exchange.clone()));
                return exchange;
            }
            self.log.record(Event::Retried(exchange));
        }
    }

    /// Sends a request that must not be repeated: it is on disk before it leaves, and is never
    /// retried or redirected.
    async fn send_once(&self, request: Request) -> Exchange {
        self.log.record(Event::Intent { request: request.clone() });
        let exchange = match self.log.commit().await {
            Ok(()) => self.exchange(&request, Sending::Once).await.exchange,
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
        self.control_as(url, Agent::Asrs).await
    }

    /// Like [`Self::control`], as this agent.
    pub(crate) async fn control_as(&self, url: &Url, agent: Agent) -> Exchange {
        let exchange = self.exchange(&Request::get(url.clone()).agent(agent), Sending::Repeatable).await.exchange;
        self.log.record(Event::Control(exchange.clone()));
        exchange
    }

    /// The address of the agent profile that UCP calls name.
    pub fn agent_profile(&self) -> &Url {
        self.web.agent_profile.get_or_init(|| Url::parse(SAMPLE_AGENT_PROFILE).expect("a literal"))
    }

    /// The log of the job that the requests belong to.
    pub fn log(&self) -> &JobLog {
        &self.log
    }

    /// Refuses to send more than this many in all, even in the middle of a chain of redirects.
    pub fn limit_requests(&self, most: usize) {
        self.limit.store(most, Ordering::Relaxed);
    }

    /// What the requests so far showed of the network.
    pub fn contact(&self) -> Contact {
        self.contact.lock().clone()
    }

    async fn exchange(&self, request: &Request, sending: Sending) -> Tried {
        let follows = sending == Sending::Repeatable && matches!(request.method, Method::Get | Method::Head);
        let started_at = jiff::Timestamp::now();
        let mut deadline = Deadline::new(TIME_LIMIT);
        let mut was_too_fast = false;
        let mut redirects = Vec::<Redirect>::new();
        let result = loop {
            let url = redirects.last().map_or(&request.url, |redirect| &redirect.to);
            // Waiting at our own gates is not the site's slowness, so the deadline does not count it.
            let admission = self.admit(url).await;
            let sent_at = self.web.pace(url).await;
            let result = self.hop(request, url, !redirects.is_empty(), &mut deadline, admission).await;
            if let Ok(response) = &result {
                // Some edges answer a read with an empty 202 when they mean "slow down".
                let is_shed = request.method == Method::Get && response.status == 202 && response.body.is_empty();
                let status = if is_shed { 429 } else { response.status };
                was_too_fast = self.web.observe(url, sent_at, status, &response.headers);
            }
            self.note_contact(url, request.agent, &result);
            let outcome = result.as_ref().map(|response| response.status).map_err(|failure| failure.kind);
            tracing::debug!(method = %request.method, %url, ?outcome, "request");
            let target = result.as_ref().ok().filter(|_| follows).and_then(|response| location(url, response));
            match (result, target.filter(Permit::may_follow_redirect)) {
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
        let millis = deadline.used().as_millis() as u32;
        Tried { exchange: Exchange { request: request.clone(), started_at, millis, redirects, result }, was_too_fast }
    }

    async fn admit(&self, url: &Url) -> Admission {
        let charge = OptionFuture::from(self.memory.as_ref().map(MemoryShare::reserve)).await;
        Admission { charge, host_turn: Some(self.web.turn_at(url).await) }
    }

    fn note_contact(&self, url: &Url, agent: Agent, result: &Result<Response, Failure>) {
        let mut contact = self.contact.lock();
        let was_answered = match result {
            Ok(response) => response.is_from_site(),
            Err(failure) => failure.kind == FailureKind::Certificate,
        };
        if was_answered {
            contact.answered.get_or_insert_with(|| Request::get(url.clone()).agent(agent));
            *self.web.heard_at.lock() = Some(Instant::now());
        }
        if let Err(failure @ Failure { kind: FailureKind::Offline, .. }) = result {
            contact.offline = Some(failure.clone());
        }
    }

    /// Credentials go on here and come off the answer here, so nothing above this sees them.
    async fn hop(
        &self,
        request: &Request,
        url: &Url,
        is_redirect: bool,
        deadline: &mut Deadline,
        admission: Admission,
    ) -> Result<Response, Failure> {
        let reach = guard::reach(&self.site, url)?;
        let proxied = self.web.proxies.carrying(&self.site, url).is_some();
        let method = match request.method {
            Method::Get => reqwest::Method::GET,
            Method::Head => reqwest::Method::HEAD,
            Method::Post => reqwest::Method::POST,
            Method::Put => reqwest::Method::PUT,
            Method::Patch => reqwest::Method::PATCH,
            Method::Delete => reqwest::Method::DELETE,
        };
        let credentials = self.site.credentials();
        let mut builder = self.client(reach, proxied).request(method, credentials.address(url, is_redirect));
        for (name, value) in credentials.headers(url, self.headers(request, url)) {
            builder = builder.header(name, value);
        }
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        let within_limit = |sent| (sent < self.limit.load(Ordering::Relaxed)).then_some(sent + 1);
        (self.sent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, within_limit))
            .map_err(|_| Failure::new(FailureKind::Guarded, "the site's budget of requests is spent"))?;
        let answer = self.transmit(builder, proxied, deadline).await?;
        if let Some(failure) =
            proxys_own_answer(answer.status(), answer.headers()).filter(|_| proxied && url.scheme() == "http")
        {
            return Err(failure);
        }
        self.cookies.store(url, answer.headers());
        Ok(credentials.redactor().response(body::read(answer, deadline, admission).await))
    }

    /// A request that finds no socket has not left, so even one that must not be repeated may wait for one.
    async fn transmit(
        &self,
        request: reqwest::RequestBuilder,
        proxied: bool,
        deadline: &mut Deadline,
    ) -> Result<reqwest::Response, Failure> {
        let mut retry = Retry::SHORTAGE;
        loop {
            let Some(copy) = request.try_clone() else {
                return Err(Failure::new(FailureKind::Guarded, "the request is not valid HTTP"));
            };
            let error = match deadline.within(copy.send()).await {
                Some(Ok(answer)) => return Ok(answer),
                Some(Err(error)) => error.without_url(),
                None => return Err(Failure::new(FailureKind::Timeout, "no answer in 15 seconds")),
            };
            if !error.is_connect() || !is_shortage(&error) {
                return Err(classify(&error, proxied));
            }
            if !retry.wait(None).await {
                let failure = Failure::new(FailureKind::Offline, "this computer ran short of open files or memory");
                return Err(self.contact.lock().shortage.insert(failure).clone());
            }
        }
    }

    fn headers(&self, request: &Request, url: &Url) -> Vec<(String, String)> {
        let defaults = DEFAULT_HEADERS.into_iter().filter(|(name, _)| request.headers.get(name).is_none());
        let standard = [("user-agent", request.agent.header())].into_iter().chain(defaults);
        let mut headers: Vec<_> = standard.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        headers.extend(request.headers.0.iter().cloned());
        headers.extend(self.cookies.header(url).map(|cookies| ("cookie".to_owned(), cookies)));
        headers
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
            let builder = if proxied {
                self.web.proxies.apply(builder.dns_resolver(Resolver::OfProxy))
            } else {
                Ok(builder.dns_resolver(Resolver::OfSites(reach)))
            };
            builder
                .and_then(reqwest::ClientBuilder::build)
                .expect("the proxy and TLS settings were checked at the start")
        })
    }
}

/// Whether a second try might fare better.
fn is_retryable(exchange: &Exchange) -> bool {
    match &exchange.result {
        Ok(response) => matches!(response.status, 500 | 502..=599) || response.cut == Some(Cut::Broken),
        Err(failure) => matches!(failure.kind, FailureKind::Reset | FailureKind::Offline),
    }
}

fn location(from: &Url, response: &Response) -> Option<Url> {
    let target = response.headers.get("location").filter(|_| matches!(response.status, 301..=303 | 307 | 308))?;
    let mut url = from.join(target).ok()?;
    url.set_fragment(None);
    Some(url)
}
