//! The baseline's way from a buy control or a signup link to the step where a gate would be. It types nothing.

use itertools::Itertools;
use serde_json::json;

use super::page::Page;
use super::{Baseline, Stop};
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::purchase_step::is_purchase_step;
use crate::facts::prose::shopping::SHOPPING;
use crate::record::{Allow, Control};
use crate::verdict::Checkpoint;

/// How many choices, such as size and colour, are made for one product.
const MOST_CHOICES: usize = 3;
/// How many pages may stand between a product and its checkout.
const MOST_HOPS: usize = 3;

impl Baseline<'_, '_> {
    /// Presses a buy control, and follows the cart to checkout unless a step is refused.
    pub(super) async fn buy(&mut self, page: Page, button: Control) -> Result<(), Stop> {
        self.pass(Checkpoint::FoundPurchasePath, [button.name.clone()]).await?;
        // Where orders are allowed, a button that buys at once would place one.
        let may_order = self.browsing.executor.allow_at(&page.url).await == Allow::Order;
        if may_order && !WORDS.cart.occur_in(&fold(&button.name)) {
            return Ok(());
        }
        self.choose_variants(&page, &button).await?;
        let mut current = self.click(&button).await?;
        for _ in 0..MOST_HOPS {
            let Some(page) = current else { return Ok(()) };
            if is_step(&page) {
                return self.judge_step(&page).await;
            }
            let carts = page.labelled(&SHOPPING.to_cart).filter(|it| !WORDS.checkout.occur_in(&fold(&it.name)));
            let next = page.labelled(&SHOPPING.to_checkout).chain(carts).find(|control| is_enabled(control)).cloned();
            let Some(next) = next else { return Ok(()) };
            current = self.follow(&next).await?;
        }
        match current {
            Some(page) if is_step(&page) => self.judge_step(&page).await,
            _ => Ok(()),
        }
    }

    /// Follows a signup link that has been seen, or presses such a button on the current page.
    pub(super) async fn sign_up(&mut self, link: Control) -> Result<(), Stop> {
        self.pass(Checkpoint::FoundPurchasePath, [link.name.clone()]).await?;
        match self.follow(&link).await? {
            Some(page) if is_step(&page) => self.judge_step(&page).await,
            _ => Ok(()),
        }
    }

    /// A link is opened by its address, since it may be in a closed menu or on an earlier page.
    async fn follow(&mut self, control: &Control) -> Result<Option<Page>, Stop> {
        match &control.link {
            Some(url) => self.open(url.clone()).await,
            None => self.click(control).await,
        }
    }

    /// Makes the choices that stand just before the buy control and have not been made.
    async fn choose_variants(&mut self, page: &Page, button: &Control) -> Result<(), Stop> {
        let before = page.lines.iter().take_while(|line| line.control.as_ref() != Some(button)).collect_vec();
        let form =
            before.rsplit(|line| line.text.starts_with("# ") && line.control.is_none()).next().unwrap_or_default();
        let is_radio = |control: Option<&Control>| control.is_some_and(|control| control.role == "radio");
        let groups = form.chunk_by(|a, b| is_radio(a.control.as_ref()) && is_radio(b.control.as_ref()));
        let groups = groups.map(|group| group.iter().filter_map(|line| line.control.as_ref()).collect_vec());
        let choices = groups.filter_map(|group| self.choice(&group)).take(MOST_CHOICES).collect_vec();
        for (tool, arguments) in choices {
            self.step(tool, arguments).await?;
        }
        Ok(())
    }

    /// The step that chooses from a list or a group of radio buttons, if nothing is chosen yet.
    fn choice(&self, group: &[&Control]) -> Option<(&'static str, serde_json::Value)> {
        let first = group.first()?;
        let unfit = |name: &str| std::cmp::Reverse(self.wanted.matches(name));
        let is_real =
            |option: &str| option.contains(char::is_alphanumeric) && !SHOPPING.no_choice.occur_in(&fold(option));
        if first.role == "select" && !is_real(&first.value) {
            let option = first.options.iter().filter(|option| is_real(option)).min_by_key(|option| unfit(option))?;
            return Some(("fill", json!({"ref": format!("e{}", first.reference), "text": option})));
        }
        let is_open = first.role == "radio" && !group.iter().any(|radio| radio.states.iter().any(|it| it == "checked"));
        let radio = group.iter().filter(|radio| is_open && is_enabled(radio)).min_by_key(|radio| unfit(&radio.name))?;
        Some(("click", json!({"ref": format!("e{}", radio.reference)})))
    }

    /// Quotes a gate, or passes a step that goes as far as payment or a password. Any other step tells nothing.
    async fn judge_step(&mut self, page: &Page) -> Result<(), Stop> {
        let gates = page.claims(&SHOPPING.gate).take(3).collect_vec();
        if !gates.is_empty() {
            return self.meet_gate(gates).await;
        }
        let is_signup = page.labelled(&WORDS.signup).any(|control| control.role == "button")
            && page.controls().any(|field| field.link.is_none() && SHOPPING.password.occur_in(&fold(&field.name)));
        let mut signs = page.claims(&SHOPPING.payment_step).collect_vec();
        signs.extend(page.headings().filter(|_| is_signup));
        if page.claims(&SHOPPING.possible_gate).next().is_none() {
            self.pass(Checkpoint::NoHumanGate, signs).await?;
        }
        Ok(())
    }
}

fn is_enabled(control: &Control) -> bool {
    !control.states.iter().any(|state| state == "disabled")
}

/// Whether a page is a checkout, signup or payment step that asks for something. Some shops keep the cart there too.
fn is_step(page: &Page) -> bool {
    let fields =
        page.controls().filter(|it| matches!(it.role.as_str(), "field" | "password")).map(|it| it.name.as_str());
    let text = page.lines.iter().map(|line| &line.text).join("\n");
    let is_cart = page.url.path_segments().into_iter().flatten().any(|segment| WORDS.cart.include(&fold(segment)));
    !is_cart && is_purchase_step(&page.url, &text, &fields.collect_vec())
}
