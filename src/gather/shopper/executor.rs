//! Runs the shopper's tools, and turns what came of each into an observation.

use itertools::Itertools;
use serde_json::Value;
use url::Url;

use super::consent::ConsentFiles;
use super::document::Document;
use super::reachability::Reachability;
use super::tools::{self, ToolError};
use super::view::CurrentView;
use super::{PendingLeads, notes, response_text};
use crate::browser::{Context, Line, Page, Step, View};
use crate::facts::bot_challenge;
use crate::facts::operation::is_api_like;
use crate::formats::same_site;
use crate::gather::Fault;
use crate::gather::site_tools::SiteTools;
use crate::limits::{Retry, blocking, retry_after};
use crate::policy::{Permit, SessionPosts, spare_allowance};
use crate::record::{
    Agent, Allow, Control, Event, Failure, Limit, Method, Observation, Refusal, ShopperAction, Site, StepResult, Visit,
    VisitEnd, http_fallback, http_fallback_counts,
};
use crate::web::{SiteClient, guard};

const LONGEST_NOTE: usize = 900;

/// The browser, the HTTP client and the current page of one session.
pub(super) struct ToolExecutor<'a> {
    pub site: Site,
    pub context: Context,
    pub client: SiteClient,
    pub leads: PendingLeads<'a>,
    pub view: CurrentView,
    /// Connected when they are first wanted.
    pub site_tools: Option<SiteTools>,
    pub posts: SessionPosts,
    reachability: Reachability,
    consent_files: ConsentFiles,
    effects: Effects,
}

/// What has happened during the current step, beside what its tool shows.
#[derive(Default)]
struct Effects {
    target: Option<Control>,
    visits: Vec<Visit>,
    refusals: Vec<Refusal>,
    dialogs: Vec<String>,
}

impl<'a> ToolExecutor<'a> {
    pub fn new(site: &Site, context: Context, client: SiteClient, leads: PendingLeads<'a>) -> Self {
        Self {
            site: site.clone(),
            context,
            client,
            leads,
            view: CurrentView::new(site.url().clone()),
            site_tools: None,
            posts: SessionPosts::default(),
            reachability: Reachability::new(site),
            consent_files: ConsentFiles::default(),
            effects: Effects::default(),
        }
    }

    /// Opens the homepage as the probes do: once more after a passing error, and over plain HTTP if
    /// the site has no working HTTPS.
    pub async fn open_homepage(&mut self) -> Result<Observation, Fault> {
        let url = self.site.url().clone();
        let mut retry = Retry::SITE;
        let mut first = self.open_as_a_step(&url).await?;
        while let Some(Visit { end: VisitEnd::Answered { status: 429 | 500.., headers, .. }, .. }) = first.visits.last()
            && retry.wait(retry_after(headers)).await
        {
            first = self.open_as_a_step(&url).await?;
        }
        let failure = first.visits.last().and_then(|visit| visit.end.failure());
        if let Some(plain) = failure.and_then(|failure| http_fallback(&url, failure)) {
            let second = self.open_as_a_step(&plain).await?;
            if second.status().is_some_and(http_fallback_counts) {
                return Ok(second);
            }
        }
        Ok(first)
    }

    async fn open_as_a_step(&mut self, url: &Url) -> Result<Observation, Fault> {
        self.allow_at(url).await;
        let observation = self.open(url).await?;
        if let Some(Visit { end: VisitEnd::Answered { url, .. }, .. }) = self.effects.visits.first() {
            self.context.policy().found_homepage(url);
        }
        self.finish_step(observation).await
    }

    /// What the session may do at an address now, once its host's consent file has been looked for.
    pub async fn allow_at(&mut self, url: &Url) -> Allow {
        if self.context.policy().wants_consent_from(url)
            && let Some(consent) = self.consent_files.ask_once(url, &self.client).await
        {
            self.context.policy().found_consent(url, consent);
        }
        self.context.policy().allow_at(url)
    }

    /// Connects to the tool servers that the probes found, once.
    pub async fn connect_tools(&mut self) {
        if self.site_tools.is_none() {
            let leads = self.leads.clone().await;
            self.site_tools = Some(SiteTools::connect(&leads.tool_servers, &self.client).await);
        }
    }

    /// Takes back what the session's calls have left open.
    pub async fn close(&mut self) {
        if let Some(tools) = self.site_tools.take() {
            tools.close(&self.client).await;
        }
    }

    /// Runs one call of a tool, from a model or from a recording.
    pub async fn perform(&mut self, tool: &str, arguments: &Value) -> Result<Observation, Fault> {
        let had_ordered = self.context.policy().has_ordered();
        let mut observation = match tools::run(tool, arguments, self).await {
            Ok(observation) => observation,
            Err(ToolError::Mistake(mistake)) => impossible(mistake),
            Err(ToolError::Refused(refusal)) => {
                self.effects.refusals.push(refusal);
                Observation { result: StepResult::Refused, ..Observation::default() }
            }
            Err(ToolError::Fault(fault)) => return Err(fault),
        };
        if !had_ordered && self.context.policy().has_ordered() {
            observation.result = StepResult::Ordered;
            observation.note += notes::ORDER_SENT;
        }
        let target = self.effects.target.take();
        let action = ShopperAction { tool: tool.to_owned(), arguments: arguments.clone(), target };
        Ok(Observation { action: Some(Box::new(action)), ..self.finish_step(observation).await? })
    }

    /// Adds the step's effects to what its tool showed.
    async fn finish_step(&mut self, mut observation: Observation) -> Result<Observation, Fault> {
        let Effects { visits, refusals, dialogs, .. } = std::mem::take(&mut self.effects);
        if let Some(visit) = visits.last() {
            self.reachability.rule_out_our_fault(visit, &self.client).await?;
        }
        if let Some(url) = &observation.url {
            self.allow_at(url).await;
        }
        if refusals.iter().any(Refusal::hides_pages) && observation.result == StepResult::Done {
            observation.result = StepResult::Refused;
        }
        let sentences = [Some(observation.note).filter(|note| !note.is_empty()), notes::refusals(&refusals)];
        observation.note = sentences.iter().flatten().join("\n").chars().take(LONGEST_NOTE).collect();
        for refusal in refusals {
            self.client.log().record(Event::Refused(refusal));
        }
        if !dialogs.is_empty() {
            let dialogs: String = dialogs.iter().map(|dialog| format!("[dialog] {dialog}\n")).collect();
            observation.content = (dialogs + &observation.content.text()).into();
        }
        // A page may repeat a credential, which the model must not be shown.
        match self.site.credentials().redactor().event(Event::Observation(Observation { visits, ..observation })) {
            Event::Observation(observation) => Ok(observation),
            _ => Err(Fault::Other("a credential could not be taken out of a page".into())),
        }
    }

    /// The address that a model means, if our address guard lets it be reached.
    pub fn resolve(&self, text: &str) -> Result<Url, ToolError> {
        let url = resolve(text.trim(), self.view.url(), self.site.url())
            .map_err(|error| ToolError::Mistake(format!("That is not a URL: {error}.")))?;
        let Err(failure) = guard::reach(&self.site, &url) else { return Ok(url) };
        // An address that the model made up hides nothing of the site's.
        if self.view.names_host_of(&url) {
            self.note_if_guarded(&url, &failure);
        }
        Err(ToolError::Mistake(notes::guarded(&failure)))
    }

    fn note_if_guarded(&self, url: &Url, failure: &Failure) {
        if let Some(limit) = Limit::of_guard(url, failure) {
            self.client.log().record(Event::Limit(limit));
        }
    }

    /// Notes the control that this step works, and gives its ref back.
    pub fn aim_at(&mut self, reference: u64) -> u64 {
        self.effects.target = self.view.control(reference).cloned();
        reference
    }

    /// Where a control leads, if it is a link.
    pub fn link_of(&self, reference: u64) -> Option<Url> {
        self.view.control(reference)?.link.clone()
    }

    /// Refuses an address whose loading would draw on the site's free allowance.
    pub async fn spare_allowance(&mut self, url: &Url) -> Result<(), Refusal> {
        // An ordinary page does not wait for the probes.
        if !is_api_like(url) {
            return Ok(());
        }
        spare_allowance(url, self.leads.clone().await.allowance.as_ref())
    }

    pub async fn open(&mut self, url: &Url) -> Result<Observation, Fault> {
        let step = self.context.open(url).await?;
        Ok(self.describe(step).await)
    }

    /// Shows where a step in the browser led.
    pub async fn describe(&mut self, step: Step) -> Observation {
        let end = step.visits.last().map(|visit| visit.end.clone());
        match self.take_effects(step) {
            View::Download(url) => match Permit::shopper_request("GET", url, &[]) {
                Ok(permit) => self.fetch(permit.accept("*/*")).await,
                // The browser was allowed to open it, and a second request would act again.
                Err(_) => Observation::note(notes::nothing_to_show(None)),
            },
            View::Refused => Observation { result: StepResult::Refused, ..Observation::default() },
            View::Problem(obstacle) => impossible(obstacle.to_string()),
            View::Nothing => {
                self.view.clear();
                Observation::note(notes::nothing_to_show(end.as_ref()))
            }
            View::Page(mut page) => {
                if let Some(VisitEnd::Answered { status, headers, .. }) = &end {
                    self.context.policy().set_at_wall(bot_challenge(*status, headers, &page.text()).is_some());
                    if *status == 402 {
                        let offer = response_text::telling_headers(headers);
                        page.lines.splice(..0, offer.lines().map(|line| Line::plain(line.to_owned())));
                    }
                }
                with_status(end.as_ref().and_then(VisitEnd::status), self.view.show_page(page))
            }
        }
    }

    /// Scrolls through the browser's page until it is `enough`, and brings the view up to date without showing it.
    /// Gives the document that the view held before, if it changed.
    pub async fn scroll(&mut self, enough: impl Fn(&Page) -> bool + Sync) -> Result<Option<Document>, Fault> {
        if !self.view.in_browser() {
            return Ok(None);
        }
        let step = self.context.scroll(enough).await?;
        match self.take_effects(step) {
            View::Page(page) => return Ok(Some(self.view.set_page(page))),
            View::Nothing => self.view.clear(),
            View::Download(_) | View::Refused | View::Problem(_) => {}
        }
        Ok(None)
    }

    fn take_effects(&mut self, step: Step) -> View {
        self.effects.visits.extend(step.visits);
        self.effects.refusals.extend(step.remarks.refusals);
        self.effects.dialogs.extend(step.remarks.dialogs);
        step.view
    }

    /// Sends a request with no browser, and shows the answer.
    pub async fn fetch(&mut self, permit: Permit) -> Observation {
        let exchange = self.client.send(permit.agent(Agent::Asrs)).await;
        let asked = exchange.request.url.clone();
        let url = exchange.final_url().clone();
        if exchange.request.method == Method::Post {
            self.posts.note_answer(exchange.response().map(|response| response.status));
        }
        let response = match exchange.result {
            Ok(response) => response,
            Err(failure) => {
                self.note_if_guarded(&url, &failure);
                let end = VisitEnd::Failed(failure);
                let note = notes::nothing_to_show(Some(&end));
                self.effects.visits.push(Visit { url: asked, end });
                return Observation::note(note);
            }
        };
        let status = response.status;
        let end = VisitEnd::Answered { url: url.clone(), status, headers: response.headers.clone() };
        self.effects.visits.push(Visit { url: asked, end });
        let text = blocking(move || response_text::render(&response)).await;
        with_status(Some(status), self.view.show_text(url, text))
    }
}

fn impossible(note: String) -> Observation {
    Observation { result: StepResult::Impossible, ..Observation::note(note) }
}

fn with_status(status: Option<u16>, mut observation: Observation) -> Observation {
    if let Some(status) = status {
        observation.note.insert_str(0, &format!("HTTP {status} "));
    }
    observation
}

/// Models often leave out the scheme. "docs.md" is a relative path, but "shop.example/docs" is not.
fn resolve(text: &str, current: &Url, site: &Url) -> Result<Url, url::ParseError> {
    let may_lack_scheme = !text.starts_with('/') && !text.contains("://");
    let starts_with_host = text.split_once('/').is_some_and(|(first, _)| first.trim_matches('.').contains('.'));
    match Url::parse(&format!("{}://{text}", current.scheme())) {
        Ok(url) if may_lack_scheme && (starts_with_host || same_site(&url, site)) => Ok(url),
        _ => current.join(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_a_model_means_it() {
        let current: Url = "https://shop.example/docs/".parse().unwrap();
        for (text, meant) in [
            ("/pricing", "https://shop.example/pricing"),
            ("api.md", "https://shop.example/docs/api.md"),
            ("www.shop.example", "https://www.shop.example/"),
            ("other.example/plans", "https://other.example/plans"),
            ("http://other.example", "http://other.example/"),
        ] {
            assert_eq!(resolve(text, &current, &current).unwrap().as_str(), meant);
        }
    }
}
