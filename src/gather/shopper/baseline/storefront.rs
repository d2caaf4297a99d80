//! The baseline's search for an offer and a way to buy it, through the site's pages.

use itertools::Itertools;
use serde_json::json;
use url::Url;

use super::page::Page;
use super::{Baseline, Stop};
use crate::facts::address;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::shopping::SHOPPING;
use crate::formats::same_site;
use crate::record::{Allow, Control};
use crate::verdict::{Answer, Checkpoint};

/// How many pages are opened in search of an offer.
const MOST_PAGES: usize = 6;

/// How promising a link is. The first kind is followed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    NamesTheThing,
    HasAPrice,
    FoundByProbes,
    Storefront,
}

impl Baseline<'_, '_> {
    /// Looks for a page with the offer and its buy control, and goes on from there as far as it may.
    pub(super) async fn look_as_a_person(&mut self, homepage: Page) -> Result<(), Stop> {
        let is_in_view = self.browsing.executor.view.in_browser();
        let first = if is_in_view { Some(homepage) } else { self.go("open", json!({"url": self.home})).await? };
        let Some(first) = first else { return Ok(()) };
        let mut page = self.answer_consent(first).await?;
        let mut queue = self.leads.offer_pages.iter().map(|url| (Promise::FoundByProbes, url.clone())).collect_vec();
        let mut has_searched = false;
        let mut signup = None;
        let mut sales = None;
        let mut has_another_way = false;
        for opened in 0.. {
            let shows_offer = self.note_offer(&page).await?;
            if shows_offer && let Some(button) = self.buy_control(&page) {
                return self.buy(page, button).await;
            }
            signup = signup.or_else(|| signup_controls(&page).find(|it| it.link.is_some()).cloned());
            if shows_offer
                && signup.is_none()
                && let Some(button) = signup_controls(&page).next()
            {
                return self.sign_up(button.clone()).await;
            }
            has_another_way |= signup_controls(&page).chain(page.labelled(&WORDS.checkout)).next().is_some();
            sales = sales.or_else(|| page.labelled(&WORDS.sales).next().map(|control| control.name.clone()));
            queue.extend(self.promising_links(&page));
            queue.retain(|(_, url)| !self.visited.contains(url));
            queue.sort_by_key(|(promise, _)| *promise);
            let is_led = queue.first().is_some_and(|(promise, _)| *promise == Promise::NamesTheThing);
            if !self.wanted.is_anything() && !shows_offer && !is_led && !has_searched {
                has_searched = true;
                if let Some(results) = self.search(&page).await? {
                    page = results;
                    continue;
                }
            }
            // A plan's page has a signup and no buy control, and its neighbours would show no more.
            let is_done = shows_offer && signup.is_some() && queue.iter().all(|(it, _)| *it > Promise::HasAPrice);
            if is_done || opened >= MOST_PAGES || queue.is_empty() {
                break;
            }
            let (_, url) = queue.remove(0);
            if let Some(next) = self.open(url).await? {
                page = next;
            }
        }
        match (signup, sales) {
            (Some(signup), _) => self.sign_up(signup).await,
            (None, Some(sales)) if !has_another_way && queue.is_empty() => self.meet_gate(vec![sales]).await,
            (None, _) => Ok(()),
        }
    }

    pub(super) async fn open(&mut self, url: Url) -> Result<Option<Page>, Stop> {
        self.visited.insert(url.clone());
        let page = self.go("open", json!({"url": url})).await?;
        self.visited.extend(page.as_ref().map(|page| page.url.clone()));
        Ok(page)
    }

    pub(super) async fn click(&mut self, control: &Control) -> Result<Option<Page>, Stop> {
        self.go("click", json!({"ref": format!("e{}", control.reference)})).await
    }

    /// Notes a step that needs a person, unless a program can pay without passing it.
    pub(super) async fn meet_gate(&mut self, quotations: Vec<String>) -> Result<(), Stop> {
        if !self.has(Checkpoint::MachinePayablePath) {
            self.verdict.blockers.extend(quotations.first().map(|gate| format!("A step needs a person: {gate}")));
            self.answer(Checkpoint::NoHumanGate, Answer::False, quotations).await?;
        }
        Ok(())
    }

    /// A banner may cover the page. A session that only reads leaves it, since the answer would be a refused write.
    async fn answer_consent(&mut self, page: Page) -> Result<Page, Stop> {
        let may_answer = self.browsing.executor.allow_at(&page.url).await > Allow::Read;
        let asks = page.texts().any(|line| SHOPPING.consent.occur_in(&fold(line)));
        let mut answers = page.labelled(&SHOPPING.decline).chain(page.labelled(&SHOPPING.accept));
        let answer = answers.find(|control| control.role == "button").filter(|_| may_answer && asks).cloned();
        drop(answers);
        let Some(answer) = answer else { return Ok(page) };
        Ok(self.click(&answer).await?.unwrap_or(page))
    }

    /// Passes the product and its price if the page offers what the task asks for, and says whether it does.
    async fn note_offer(&mut self, page: &Page) -> Result<bool, Stop> {
        let best = page.offers(&self.wanted).into_iter().next();
        let Some(offer) = best.filter(|offer| offer.fit > 0 || self.wanted.is_anything()) else { return Ok(false) };
        self.pass(Checkpoint::FoundProduct, offer.names).await?;
        self.pass(Checkpoint::UnderstoodPricing, [offer.price]).await?;
        Ok(true)
    }

    /// The control that buys. Where a list has several, the thing that was asked for is opened first.
    fn buy_control(&self, page: &Page) -> Option<Control> {
        let buys = page.labelled(&WORDS.checkout).filter(|it| !SHOPPING.to_checkout.occur_in(&fold(&it.name)));
        let buys = buys.collect_vec();
        let own_page =
            page.offers(&self.wanted).into_iter().next().filter(|offer| offer.fit > 0).and_then(|it| it.link);
        let is_a_list = buys.len() > 1 && own_page.is_some_and(|url| !self.visited.contains(&url));
        // Adding to a cart goes further than a button that buys at once, which is refused.
        let adds = buys.iter().find(|control| WORDS.cart.occur_in(&fold(&control.name)));
        adds.or(buys.first()).filter(|_| !is_a_list).map(|control| (*control).clone())
    }

    fn promising_links(&self, page: &Page) -> Vec<(Promise, Url)> {
        let fits =
            page.controls().map(|control| (self.wanted.matches(&control.name), control)).filter(|(fit, _)| *fit > 0);
        let named =
            fits.sorted_by_key(|(fit, _)| std::cmp::Reverse(*fit)).filter_map(|(_, it)| it.link.clone()).take(2);
        let priced = page.offers(&self.wanted).into_iter().filter_map(|offer| offer.link).take(2);
        let storefront =
            page.labelled(&WORDS.pricing).chain(page.labelled(&WORDS.product)).filter_map(|it| it.link.clone());
        let all = (named.map(|url| (Promise::NamesTheThing, url)))
            .chain(priced.filter(|_| self.wanted.is_anything()).map(|url| (Promise::HasAPrice, url)))
            .chain(storefront.take(3).map(|url| (Promise::Storefront, url)));
        all.filter(|(_, url)| same_site(url, &self.home) && address::is_safe_to_follow(url)).collect()
    }

    async fn search(&mut self, page: &Page) -> Result<Option<Page>, Stop> {
        let field = page.controls().find(|it| it.role == "field" && SHOPPING.search.occur_in(&fold(&it.name)));
        let Some(field) = field else { return Ok(None) };
        self.go("fill", json!({"ref": format!("e{}", field.reference), "text": self.wanted.query(), "enter": true}))
            .await
    }
}

/// The links and buttons that may lead to a signup. A button that follows a field sends it, as a newsletter's does.
fn signup_controls(page: &Page) -> impl Iterator<Item = &Control> {
    let after_fields =
        page.controls().tuple_windows().filter(|(field, next)| field.role == "field" && next.link.is_none());
    let senders = after_fields.map(|(_, button)| button.reference).collect_vec();
    let controls = page.labelled(&WORDS.signup).chain(page.labelled(&WORDS.start));
    controls.filter(move |it| !senders.contains(&it.reference) && !WORDS.not_signup.occur_in(&fold(&it.name)))
}
