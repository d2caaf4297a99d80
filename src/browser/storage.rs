//! Saves what a site has stored in the browser, so that what one input stored can be undone.

use chromiumoxide::cdp::browser_protocol::{page, storage};
use itertools::Itertools;
use serde_json::{Value, json};

use super::BrowserError;
use super::cdp::{Cdp, text};
use super::tab::{Tab, plain_script};

/// These cannot be saved cheaply, so a rollback erases them.
const UNSAVED_KINDS: &str = "indexeddb,cache_storage,service_workers,file_systems";

/// The cookies of a context, and the web storage of the frames that the shopper is working.
#[derive(Default)]
pub(super) struct SavedStorage {
    cookies: Vec<Value>,
    /// As `storage.js` gives them.
    origins: Vec<Value>,
    frames: Vec<String>,
}

impl SavedStorage {
    /// Saves the storage of the tab's page, and of `frame`.
    pub async fn of(browser: &Cdp, tab: &Tab, frame: &str) -> Result<Self, BrowserError> {
        let mut answer =
            browser.call_untyped("Storage.getCookies", json!({"browserContextId": tab.shared.context})).await?;
        let cookies = serde_json::from_value(answer["cookies"].take()).map_err(BrowserError::protocol)?;
        let frames: Vec<_> = [tab.main_frame(), frame].into_iter().dedup().map(str::to_owned).collect();
        let mut origins = Vec::new();
        for frame in frames.iter().filter(|_| !tab.state().is_spent) {
            origins.extend(unless_stuck(tab.run::<Option<Value>>(frame, "saveStorage", json!([])).await)?.flatten());
        }
        Ok(Self { cookies, origins, frames })
    }

    /// Puts it all back while the page is still open.
    pub async fn restore(&self, browser: &Cdp, tab: &Tab) -> Result<(), BrowserError> {
        for frame in &self.frames {
            unless_stuck(tab.run::<()>(frame, "restoreStorage", json!([self.origins, true])).await)?;
        }
        self.restore_cookies(browser, tab).await?;
        self.erase(tab, UNSAVED_KINDS).await
    }

    /// Puts the cookies back and erases the rest, once the page has closed. [`Self::seed`] refills web storage.
    pub async fn reset(&self, browser: &Cdp, tab: &Tab) -> Result<(), BrowserError> {
        self.restore_cookies(browser, tab).await?;
        self.erase(tab, &format!("local_storage,{UNSAVED_KINDS}")).await
    }

    /// Has a fresh tab's next documents find the web storage that was saved, where theirs is empty.
    pub async fn seed(&self, tab: &Tab) -> Result<page::ScriptIdentifier, BrowserError> {
        let module = plain_script(include_str!("scripts/storage.js"));
        let script = format!("{{\n{module}\nrestoreStorage({}, false);\n}}", json!(self.origins));
        let seed = page::AddScriptToEvaluateOnNewDocumentParams {
            world_name: Some("asrs-storage".into()),
            ..page::AddScriptToEvaluateOnNewDocumentParams::new(script)
        };
        Ok(tab.ask(seed).await?.identifier)
    }

    async fn restore_cookies(&self, browser: &Cdp, tab: &Tab) -> Result<(), BrowserError> {
        let context = &tab.shared.context;
        let mut cookies = self.cookies.clone();
        for cookie in cookies.iter_mut().filter(|cookie| cookie["session"] == true).filter_map(Value::as_object_mut) {
            cookie.remove("expires");
        }
        browser.call_untyped("Storage.clearCookies", json!({"browserContextId": context})).await?;
        browser
            .call_untyped("Storage.setCookies", json!({"cookies": cookies, "browserContextId": context}))
            .await
            .map(drop)
    }

    async fn erase(&self, tab: &Tab, kinds: &str) -> Result<(), BrowserError> {
        for saved in &self.origins {
            tab.ask(storage::ClearDataForOriginParams::new(text(&saved["origin"]), kinds)).await?;
        }
        Ok(())
    }
}

/// A frame that has gone or does not answer has no storage to give or take.
fn unless_stuck<T>(result: Result<T, BrowserError>) -> Result<Option<T>, BrowserError> {
    match result {
        Err(error @ (BrowserError::Protocol(_) | BrowserError::Hung)) => {
            tracing::debug!(%error, "a frame's storage cannot be reached");
            Ok(None)
        }
        other => other.map(Some),
    }
}
