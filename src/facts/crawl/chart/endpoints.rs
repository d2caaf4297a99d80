//! The requests that are more than a page's GET: paid calls and MCP handshakes.

use url::Url;

use super::Chart;
use crate::facts::crawl::{Availability, Document, Naming};
use crate::facts::links::Role;
use crate::facts::operation::{Cost, Operation, get_json, is_opt_in};
use crate::facts::prose::lexicon::WORDS;
use crate::formats::hosts::{at_path, subdomain};
use crate::formats::mcp;
use crate::record::{Method, Request};

const MOST_PAID_CALLS: usize = 8;
const MOST_OTHER_CALLS: usize = 3;
/// One live offer is enough, so only this many calls wait for an answer at a time.
const CALLS_AT_ONCE: usize = 3;

impl<'a> Chart<'a> {
    /// Calls documented operations until one answers with an offer.
    pub(super) fn elicit_payment(&mut self) {
        let paywalled = self
            .crawl
            .answered_except(&self.leads, &[Role::Control, Role::AsAgent])
            .filter(|page| page.status() == Some(402) && page.availability == Availability::Refused && page.is_own);
        for page in paywalled.take(2).collect::<Vec<_>>() {
            if page.live_offer.is_some() {
                return;
            }
            self.add(Role::Endpoint, get_json(page.url()), Naming::Hinted);
        }
        let (paid, others): (Vec<_>, Vec<_>) = self
            .crawl
            .operations_among(&self.leads, MOST_PAID_CALLS)
            .into_iter()
            .partition(|call| call.cost <= Cost::Implied);
        let is_page = |call: &Operation| self.leads.iter().any(|lead| lead.request.url == call.url);
        let reads = others
            .iter()
            .filter(|call| call.cost == Cost::Unstated && call.method != Some(Method::Post) && !is_page(call));
        let calls: Vec<_> = paid.iter().take(MOST_PAID_CALLS).chain(reads.take(MOST_OTHER_CALLS)).collect();
        let mut waiting = 0;
        for call in calls {
            match self.call(call) {
                Some(answer) if answer.live_offer.is_some() && answer.is_own => return,
                Some(_) => {}
                None if waiting + 1 == CALLS_AT_ONCE => break,
                None => waiting += 1,
            }
        }
        if waiting == 0
            && let Some(home) = self.crawl.homepage()
        {
            self.guess_paths(Role::Commerce, home.url(), &["/.well-known/ucp", "/.well-known/acp.json"]);
        }
    }

    /// Makes one call, first with `{}` and then with its example. Returns the last answer, once it has come.
    fn call(&mut self, call: &Operation) -> Option<&'a Document> {
        let naming = if call.cost == Cost::Paid { Naming::Named } else { Naming::Hinted };
        let mut answer = self.add(Role::Endpoint, call.request(call.method.unwrap_or(Method::Get), "{}"), naming)?;
        // Paywalls are per method, and a listing may not say which.
        let only_posts =
            answer.status() == Some(405) || answer.availability == Availability::Absent && call.at.is_empty();
        if call.method.is_none() && call.cost == Cost::Paid && answer.status().is_some() && only_posts {
            answer = self.add(Role::Endpoint, call.request(Method::Post, "{}"), naming)?;
        }
        let wants_more = answer.exchange.request.method == Method::Post
            && matches!(answer.status(), Some(400 | 406 | 409 | 411..=428 | 500));
        let Some(mut example) = call.example.clone().filter(|_| wants_more) else { return Some(answer) };
        if let Some(fields) = example.as_object_mut() {
            fields.retain(|name, value| !is_opt_in(name, value.as_str().unwrap_or_default()));
        }
        self.add(Role::Endpoint, call.request(Method::Post, &example.to_string()), naming)
    }

    /// Looks for an MCP server until one shows itself.
    pub(super) fn greet_mcp(&mut self, home: &Url) {
        let names_one = |file: &&Document| file.is_present() && file.json().and_then(mcp::named_endpoint).is_some();
        let files = self.answers(&[Role::McpFile]);
        if files.is_empty() || files.iter().any(names_one) {
            return;
        }
        let named = self.mcp_endpoints.iter().take(2).map(|url| ((*url).clone(), Naming::Named));
        let services = self
            .services
            .iter()
            .copied()
            .filter(|root| !WORDS.docs.occur_in(subdomain(root)) || subdomain(root) == "api");
        let guessed =
            [home].into_iter().chain(services).map(|root| at_path(root, "/mcp")).chain([at_path(home, "/api/mcp")]);
        let endpoints: Vec<_> = named.chain(guessed.map(|url| (url, Naming::Guessed))).collect();
        for (url, naming) in endpoints {
            let mut answers = vec![self.add(Role::Mcp, mcp::initialize(&url), naming)];
            let is_likely = naming == Naming::Named || url == at_path(home, "/mcp");
            if answers[0].is_some_and(|first| {
                first.mcp_proof.is_none()
                    && first.status().is_some()
                    && (is_likely || first.availability != Availability::Absent)
            }) {
                answers.extend(
                    [mcp::discover(&url), mcp::listen(&url)].map(|request| self.add(Role::Mcp, request, naming)),
                );
            }
            for answer in answers.into_iter().flatten() {
                if let Some(session) =
                    answer.exchange.response().and_then(|response| response.headers.get("mcp-session-id"))
                {
                    self.add(
                        Role::Mcp,
                        Request::new(Method::Delete, url.clone()).header("mcp-session-id", session),
                        Naming::Hinted,
                    );
                }
                if answer.mcp_proof.is_some() && answer.availability != Availability::Absent {
                    return;
                }
                if answer.status() == Some(401) {
                    let metadata = "/.well-known/oauth-protected-resource";
                    self.guess_paths(Role::McpFile, &url, &[metadata, &format!("{metadata}{}", url.path())]);
                }
            }
        }
        self.guess_paths(
            Role::McpFile,
            home,
            &["/.well-known/mcp/server-card.json", "/.well-known/ai-catalog.json", "/mcp/server-card"],
        );
    }
}
