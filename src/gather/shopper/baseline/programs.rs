//! The baseline's look at what a site offers to programs: its tools, its paid endpoint and its files for agents.

use itertools::Itertools;
use serde_json::{Value, json};

use super::page::{Page, current_price, quote};
use super::{Baseline, Stop};
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::tools::is_paid;
use crate::formats::markup::{Item, flatten};
use crate::formats::mcp_tools::SiteTool;
use crate::formats::ucp::{Effect, Operation};
use crate::gather::site_tools::search_arguments;
use crate::policy::level_of;
use crate::record::Allow;
use crate::verdict::Checkpoint;

const NAME_FIELDS: [&str; 4] = ["title", "name", "summary", "description"];
/// The fields that hold a price, those that need no decoding first.
const PRICE_FIELDS: [&str; 4] = ["formatted", "price", "amount", "maxAmountRequired"];

impl Baseline<'_, '_> {
    pub(super) async fn look_as_a_program(&mut self) -> Result<(), Stop> {
        let leads = self.leads.clone();
        if !leads.tool_servers.is_empty() {
            self.use_tools().await?;
        }
        let Some((method, endpoint)) = &leads.live_offer else { return Ok(()) };
        self.read_agent_files().await?;
        let answer = self.step("request", json!({"method": method, "url": endpoint})).await?;
        if answer.status() == Some(402) {
            let page = self.page();
            let signs = ["x402Version", "www-authenticate"].iter().flat_map(|sign| mentions(&page, sign)).collect_vec();
            self.pass(Checkpoint::MachinePayablePath, signs.clone()).await?;
            self.pass(Checkpoint::FoundPurchasePath, signs).await?;
            self.note_data(&page).await?;
        }
        Ok(())
    }

    /// Reads llms.txt and the API's description until they have shown a price, and the paid call if there is one.
    pub(super) async fn read_agent_files(&mut self) -> Result<(), Stop> {
        let leads = self.leads.clone();
        let paid = leads.live_offer.as_ref().map(|(_, endpoint)| endpoint).or(leads.paid_post.as_ref());
        for file in &leads.agent_files {
            let has_path = paid.is_none() || self.has(Checkpoint::FoundPurchasePath);
            if self.has(Checkpoint::UnderstoodPricing) && has_path {
                break;
            }
            if self.visited.insert(file.clone())
                && let Some(page) = self.go("request", json!({"method": "GET", "url": file})).await?
            {
                self.note_data(&page).await?;
                let calls = paid.map(|endpoint| mentions(&page, endpoint.path())).unwrap_or_default();
                self.pass(Checkpoint::FoundPurchasePath, calls).await?;
            }
        }
        Ok(())
    }

    async fn use_tools(&mut self) -> Result<(), Stop> {
        self.step("tools", json!({})).await?;
        let servers = self.browsing.executor.site_tools.iter().flat_map(|tools| &tools.servers);
        let tools = servers.flat_map(|server| server.tools.clone()).collect_vec();
        let listing = self.page();
        let opens_checkout = |tool: &SiteTool| {
            tool.is_ucp
                && Operation::named(&tool.name)
                    .is_some_and(|it| it.effect == Effect::Create && it.subject() == "checkout")
        };
        if let Some(tool) = tools.iter().find(|tool| opens_checkout(tool) || is_paid(tool)) {
            let about = if tool.is_ucp { "dev.ucp.shopping.checkout" } else { &tool.description };
            let quotations = [quote(about, 0..0)].into_iter().chain(mentions(&listing, &tool.name)).collect_vec();
            self.pass(Checkpoint::FoundPurchasePath, quotations.clone()).await?;
            if self.leads.shows_payment_protocol {
                self.pass(Checkpoint::MachinePayablePath, quotations).await?;
            }
        }
        let queries = [self.wanted.query().to_owned(), String::new()];
        let readers = tools.iter().filter(|tool| level_of(tool) == Allow::Read);
        let searches = queries.iter().dedup().cartesian_product(readers);
        let searches = searches
            .filter_map(|(query, tool)| Some(json!({"name": tool.name, "arguments": search_arguments(tool, query)?})));
        for search in searches.take(3).collect_vec() {
            if let Some(results) = self.go("call", search).await? {
                self.note_data(&results).await?;
            }
            if self.has(Checkpoint::UnderstoodPricing) {
                break;
            }
        }
        Ok(())
    }

    /// Passes the product and its price from an answer that is JSON, or else text.
    async fn note_data(&mut self, page: &Page) -> Result<(), Stop> {
        let mut items = Vec::new();
        let values =
            page.texts().filter_map(|line| serde_json::from_str::<Value>(&line[line.find(['{', '['])?..]).ok());
        values.for_each(|value| flatten(&value, "", &mut items));
        let offer = if items.is_empty() {
            page.offers(&self.wanted).into_iter().next().map(|offer| (offer.fit, offer.names, vec![offer.price]))
        } else {
            let offers = (0..items.len().min(2000)).filter_map(|index| offer_at(&items, index));
            let fitted = offers.map(|(names, prices)| (self.wanted.matches(&names.join(" ")), names, prices));
            fitted.min_by_key(|(fit, ..)| std::cmp::Reverse(*fit))
        };
        if let Some((_, names, prices)) = offer.filter(|(fit, ..)| *fit > 0 || self.wanted.is_anything()) {
            self.pass(Checkpoint::FoundProduct, names).await?;
            self.pass(Checkpoint::UnderstoodPricing, prices).await?;
        }
        Ok(())
    }
}

/// The names and prices of a named thing, if it or the unnamed objects that follow it state a price.
fn offer_at(items: &[Item], index: usize) -> Option<(Vec<String>, Vec<String>)> {
    let names_of = |item: &'_ Item| NAME_FIELDS.iter().filter_map(|field| field_text(item, field)).collect_vec();
    let names = Some(names_of(&items[index])).filter(|names| !names.is_empty())?;
    let parts = items[index + 1..].iter().take(12).take_while(|item| item.get(&NAME_FIELDS[..3]).is_none());
    let parts = [&items[index]].into_iter().chain(parts).collect_vec();
    let in_prose = items[index].properties.iter().filter_map(|(_, value)| current_price(value));
    let in_fields = PRICE_FIELDS.iter().flat_map(|field| parts.iter().filter_map(move |item| field_text(item, field)));
    let is_fee = |text: &String| WORDS.shipping.occur_in(&fold(text));
    let prices = in_prose.chain(in_fields).collect_vec();
    (!prices.is_empty() && !names.iter().any(is_fee)).then_some((names, prices))
}

/// A field as JSON writes it. With its name, it cannot be taken for an echo of the search.
fn field_text(item: &Item, field: &str) -> Option<String> {
    Some(format!("\"{field}\":\"{}\"", quote(item.get(&[field])?, 0..0)))
}

/// The passages of a page that hold this very text.
fn mentions(page: &Page, text: &str) -> Vec<String> {
    let found = page.texts().filter_map(|line| line.find(text).map(|at| quote(line, at..at + text.len())));
    found.take(2).collect()
}
