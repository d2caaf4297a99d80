//! Carries out the shopper's actions, and words their results.

use url::Url;

use super::PostTargets;
use super::document::Document;
use super::tools::{Action, ref_number};
use crate::browser::{Context, Page, Step, View};
use crate::formats;
use crate::gather::Fault;
use crate::limits::{Retry, retry_after};
use crate::record::{Agent, FailureKind, Method, Observation, Request, Response, Site, Visit, VisitEnd};
use crate::web::{SiteClient, guard};

/// The headers that tell a shopper something.
const TELLING_HEADERS: [&str; 8] = [
    "content-type",
    "location",
    "link",
    "allow",
    "retry-after",
    "www-authenticate",
    "payment-required",
    "x-payment-required",
];
const LONGEST_NOTE: usize = 900;

pub(super) struct Hands<'a> {
    site: Site,
    pub context: Context,
    pub visitor: SiteClient,
    post_targets: PostTargets<'a>,
    /// What `find` and `more` work on, and relative URLs start from.
    document: Document,
    url: Url,
    part: usize,
    /// Where the homepage turned out to be, once it has answered.
    home: Option<Url>,
    /// Whether the document is the browser's page, and not the answer to a request.
    pub in_browser: bool,
}

fn note(text: impl Into<String>) -> Observation {
    Observation { note: text.into(), ..Observation::default() }
}

impl<'a> Hands<'a> {
    pub fn new(site: &Site, context: Context, visitor: SiteClient, post_targets: PostTargets<'a>) -> Self {
        Self {
            site: site.clone(),
            context,
            visitor,
            post_targets,
            document: Document::default(),
            url: site.url().clone(),
            part: 1,
            home: None,
            in_browser: false,
        }
    }

    /// Opens the homepage as the probes do: once more after a passing error, and over plain HTTP if
    /// the site has no working HTTPS.
    pub async fn open_homepage(&mut self) -> Result<Observation, Fault> {
        use FailureKind::{Certificate, NoSuchHost, Refused, Reset, Tls};
        let mut url = self.site.url().clone();
        let (mut first, mut retry) = (self.perform(Action::Open { url: url.to_string() }).await?, Retry::SITE);
        while let Some(VisitEnd::Answered { status: 429 | 500.., headers, .. }) =
            first.visits.last().map(|visit| &visit.end)
            && retry.wait(retry_after(headers)).await
        {
            first = self.perform(Action::Open { url: url.to_string() }).await?;
        }
        let failure = first.visits.last().and_then(|visit| visit.end.failure());
        if url.scheme() == "https"
            && failure.is_some_and(|failure| matches!(failure.kind, Certificate | NoSuchHost | Refused | Reset | Tls))
        {
            let _ = url.set_scheme("http");
            let second = self.perform(Action::Open { url: url.into() }).await?;

            if second.visits.last().is_some_and(|visit| matches!(visit.end, VisitEnd::Answered { status: ..400, .. })) {
                return Ok(second);
            }
        }
        Ok(first)
    }

    pub async fn perform(&mut self, action: Action) -> Result<Observation, Fault> {
        let typed = action.free_text();
        let mut observation = match self.attempt(action).await? {
            Ok(observation) => observation,
            Err(problem) => note(problem),
        };
        if let Some(visit) = observation.visits.last() {
            self.rule_out_our_fault(visit).await?;
        }
        observation.typed = typed;
        observation.note = observation.note.chars().take(LONGEST_NOTE).collect();
        Ok(observation)
    }

    /// What the shopper cannot see because of us must not count against the site. A page of the
    /// site's that failed is its fault only if a control request fails too, while the homepage is up.
    async fn rule_out_our_fault(&mut self, visit: &Visit) -> Result<(), Fault> {
        use FailureKind::{Filtered, NoSuchHost, Offline, Reset, Timeout};
        let answers = async |url| self.visitor.control(url).await.response().is_some_and(Response::is_from_site);
        // Chromium has roots of its own, and so lacks one that was added to this computer's.
        if visit.end.failure().is_some_and(|failure| failure.detail.contains("ERR_CERT_AUTHORITY_INVALID"))
            && formats::same_site(&visit.url, self.home.as_ref().unwrap_or(self.site.url()))
            && answers(&visit.url).await
        {
            return Err(Fault::Other(
                "Chromium does not know a certificate authority that this computer trusts. Name it with --ca-cert"
                    .into(),
            ));
        }

        let (failure, home) = match (&visit.end, &self.home) {
            (VisitEnd::Answered { url, .. }, None) => {
                self.home = Some(url.clone());
                return Ok(());
            }
            (VisitEnd::Failed(failure), Some(home)) if formats::same_site(&visit.url, home) => (failure, home),
            _ => return Ok(()),
        };
        if !matches!(failure.kind, Filtered | NoSuchHost | Offline | Reset | Timeout) {
            return Ok(());
        }
        if answers(&visit.url).await {
            Err(Fault::Unloaded(format!("{}: {failure}", visit.url.path())))
        } else if failure.kind == Filtered || !answers(home).await {
            Err(Fault::Other(format!("the site went out of our reach during the session: {failure}")))
        } else {
            Ok(())
        }
    }

    /// The inner error is a mistake of the model's, which it is told of.
    async fn attempt(&mut self, action: Action) -> Result<Result<Observation, String>, Fault> {
        let step = match action {
            Action::Open { url } => match self.resolve(&url) {
                Ok(url) => self.context.open(&url).await?,
                Err(problem) => return Ok(Err(problem)),
            },
            Action::Click { r#ref } => self.context.click(ref_number(&r#ref).unwrap_or(0)).await?,
            Action::Fill { r#ref, text, enter } => {
                self.context.fill(ref_number(&r#ref).unwrap_or(0), &text, enter == Some(true)).await?
            }
            Action::Find { text } => return Ok(Ok(self.find(&text).await?)),
            Action::More { part } => return Ok(self.show_part(part.unwrap_or(self.part + 1), "")),
            Action::Request { method, url } => return Ok(self.request(method.as_deref().unwrap_or("GET"), &url).await),
        };
        Ok(Ok(self.describe(step).await))
    }

    fn resolve(&self, text: &str) -> Result<Url, String> {
        // Models often leave out the scheme. "docs.md" is a relative path, but "shop.example/docs" is not.
        let text = text.trim();
        let as_site = Url::parse(&format!("{}://{text}", self.url.scheme())).ok().filter(|url| {
            let is_host = text.split_once('/').is_some_and(|(first, _)| first.trim_matches('.').contains('.'));
            !text.starts_with('/') && !text.contains("://") && (is_host || formats::same_site(url, self.site.url()))
        });
        let url =
            as_site.map_or_else(|| self.url.join(text), Ok).map_err(|error| format!("That is not a URL: {error}."))?;
        guard::reach(&self.site, &url).map_err(|failure| format!("The harness refused that address: {failure}."))?;
        Ok(url)
    }

    async fn describe(&mut self, Step { view, visits, remarks }: Step) -> Observation {
        let status = match visits.last().map(|visit| &visit.end) {
            Some(VisitEnd::Answered { status, .. }) => format!("HTTP {status} "),
            _ => String::new(),
        };
        let (is_new, wants_payment) = (matches!(view, View::Page(Page { is_new: true, .. })), status.contains("402"));
        let mut observation = match view {
            View::Download(url) => self.fetch(Request::get(url).header("accept", "*/*")).await,
            View::Problem(problem) => note(problem),
            View::Nothing => {
                (self.document, self.in_browser) = (Document::default(), false);
                note(visits.last().map_or_else(|| "There is no page to show.".into(), |visit| ending(&visit.end)))
            }
            View::Page(page) => {
                let text =
                    if page.title.is_empty() { page.text } else { format!("[title] {}\n{}", page.title, page.text) };
                let document = Document::new(text);
                let (earlier, continues) =
                    (std::mem::replace(&mut self.document, document), self.in_browser && !page.is_new);
                (self.url, self.in_browser) =
                    (Url::parse(&page.url).ok().filter(Url::has_host).unwrap_or(self.url.clone()), true);
                if continues { self.show_changes(&earlier) } else { self.show_part(1, &status).unwrap_or_else(note) }
            }
        };
        observation.visits.splice(..0, visits);
        if wants_payment && self.in_browser {
            observation.note += "\nAn offer may be in its headers, which request shows.";
        }
        if !remarks.refusals.is_empty() {
            let refused = remarks.refusals.join(", ");
            observation.note += &format!(
                "\nThe harness refused {refused}, because this session only reads. That is not the site's doing."
            );
        }
        if is_new && !remarks.refusals.is_empty() {
            observation.note += " To load this page as any visitor would, open its URL.";
        }
        let dialogs: String = remarks.dialogs.iter().map(|dialog| format!("[dialog] {dialog}\n")).collect();
        Observation { content: (dialogs + &observation.content.text()).into(), ..observation }
    }

    fn place(&self) -> &str {
        let url = self.url.as_str();
        &url[..url.len().min(200)]
    }

    fn show_part(&mut self, number: usize, status: &str) -> Result<Observation, String> {
        let parts = self.document.parts();
        let part =
            parts.get(number.wrapping_sub(1)).ok_or_else(|| format!("This page has {} part(s).", parts.len()))?;
        let more = match parts.len() {
            1 if part.is_empty() => " has no text".to_owned(),
            1 => String::new(),
            count => format!(" (part {number} of {count}; use more or find for the rest)"),
        };
        self.part = number;
        Ok(Observation { content: (*part).to_owned().into(), ..note(format!("{status}{}{more}", self.place())) })
    }

    fn show_changes(&self, earlier: &Document) -> Observation {
        let (added, gone) = self.document.changes_since(earlier);
        let parts = added.parts();
        let summary = match (parts[0].is_empty(), gone) {
            (true, 0) => "nothing changed".to_owned(),
            (true, _) => format!("{gone} line(s) went and none came"),
            (false, _) if parts.len() > 1 => {
                "the first of the new lines follow; use more or find for the rest".to_owned()
            }
            (false, _) => format!("{gone} line(s) went, and these are new"),
        };
        Observation { content: parts[0].to_owned().into(), ..note(format!("On {}, {summary}.", self.place())) }
    }

    async fn find(&mut self, text: &str) -> Result<Observation, Fault> {
        // The page may have changed since it was shown.
        let fresh = if self.in_browser {
            let step = self.context.look().await?;
            self.describe(step).await
        } else {
            Observation::default()
        };
        let (count, passages) = self.document.find(text);
        let refusals = fresh.note.find('\n').map_or("", |at| &fresh.note[at..]);
        Ok(Observation { content: passages.into(), ..note(format!("{count} match(es) on {}{refusals}", self.place())) })
    }

    async fn request(&mut self, method: &str, url: &str) -> Result<Observation, String> {
        let url = self.resolve(url)?;
        let request = match method.trim().parse() {
            Ok(method @ (Method::Get | Method::Head)) => Some(Request::new(method, url)),
            // The model chooses no body and no query, so it cannot turn a probe into a purchase.
            Ok(Method::Post) => {
                let targets = self.post_targets.clone().await;
                targets
                    .iter()
                    .find(|target| same_endpoint(target, &url))
                    .map(|target| Request::post_json(target.clone(), "{}"))
            }
            _ => None,
        };
        let request = request.ok_or(
            "The harness refused that request, because this session only reads. POST goes only to operations that the \
             site documents as paid per call. That is not the site's doing.",
        )?;
        Ok(self.fetch(request.header("accept", "application/json, text/event-stream, */*;q=0.8")).await)
    }

    async fn fetch(&mut self, request: Request) -> Observation {
        let exchange = self.visitor.fetch(request.agent(Agent::Asrs)).await;
        let (asked, url) = (exchange.request.url.clone(), exchange.final_url().clone());
        let (observation, end) = match exchange.result {
            Ok(response) => {
                (self.document, self.url, self.in_browser) = (Document::new(render(&response)), url.clone(), false);
                let shown = self.show_part(1, &format!("HTTP {} ", response.status)).unwrap_or_else(note);
                (shown, VisitEnd::Answered { url, status: response.status, headers: response.headers })
            }
            Err(failure) => {
                let end = VisitEnd::Failed(failure);
                (note(ending(&end)), end)
            }
        };
        Observation { visits: vec![Visit { url: asked, end }], ..observation }
    }
}

fn same_endpoint(a: &Url, b: &Url) -> bool {
    a.origin() == b.origin() && a.path().trim_end_matches('/') == b.path().trim_end_matches('/')
}

fn ending(end: &VisitEnd) -> String {
    match end {
        VisitEnd::Answered { status, .. } => format!("The server answered HTTP {status} with nothing to show."),
        VisitEnd::Policy { detail } => format!("The browser's own policy refused that page ({detail})."),
        VisitEnd::Failed(failure) if failure.kind == FailureKind::Guarded => {
            format!("The harness refused that address: {failure}.")
        }
        VisitEnd::Failed(failure) => format!("The page could not be loaded: {failure}."),
    }
}

fn render(response: &Response) -> String {
    let mut text = format!("HTTP {}\n", response.status);
    for (name, value) in response.headers.0.iter().filter(|(name, _)| TELLING_HEADERS.contains(&name.as_str())) {
        // x402 puts its offer in a header as base64, which models misread.
        let decoded = name.ends_with("payment-required").then(|| formats::challenge::from_base64(value)).flatten();
        text += &format!("{name}: {}\n", decoded.as_ref().unwrap_or(value));
    }
    let body = formats::decode(response);
    if body.contains('\0') || body.starts_with("%PDF") {
        text
    } else if response.headers.get("content-type").is_some_and(|kind| kind.contains("html"))
        && body.trim_start().starts_with('<')
    {
        text + &formats::readable_text(&body)
    } else {
        text + &Document::new(body.into_owned()).parts().join("\n")
    }
}
