//! A real Chromium that opens pages from disk, for tests.

use std::path::Path;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::emulation::SetDeviceMetricsOverrideParams;
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures::StreamExt;
use serde_json::Value;

pub struct Viewer {
    pub page: Page,
    _browser: Browser,
    pub folder: tempfile::TempDir,
}

impl Viewer {
    pub async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = crate::browser::find(None).unwrap().remove(0);
        let config = BrowserConfig::builder().chrome_executable(program).no_sandbox();
        let (browser, events) =
            Browser::launch(config.user_data_dir(folder.path().join("profile")).build().unwrap()).await.unwrap();
        tokio::spawn(events.for_each(|_| async {}));
        Self { page: browser.new_page("about:blank").await.unwrap(), _browser: browser, folder }
    }

    pub async fn open(&self, path: &Path) {
        self.page.goto(url::Url::from_file_path(path).unwrap().as_str()).await.unwrap();
    }

    pub async fn show(&self, html: &str) {
        let path = self.folder.path().join(format!("{}.html", blake3::hash(html.as_bytes())));
        std::fs::write(&path, html).unwrap();
        self.open(&path).await;
    }

    pub async fn ask(&self, expression: &str) -> Value {
        self.page.evaluate_expression(expression).await.unwrap().into_value().unwrap()
    }

    /// The text of each element on show that matches.
    pub async fn texts(&self, selector: &str) -> Vec<String> {
        let shown = format!("[...document.querySelectorAll({selector:?})].filter(e => e.checkVisibility())");
        serde_json::from_value(self.ask(&format!("{shown}.map(e => e.textContent)")).await).unwrap()
    }

    /// Presses Enter on an element, and waits for the page to be drawn.
    pub async fn enter(&self, selector: &str) {
        self.page.find_element(selector).await.unwrap().focus().await.unwrap().press_key("Enter").await.unwrap();
        self.ask("new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))").await;
    }

    pub async fn type_in(&self, selector: &str, text: &str) {
        self.page.find_element(selector).await.unwrap().focus().await.unwrap().type_str(text).await.unwrap();
    }

    pub async fn resize(&self, width: i64) {
        self.page.execute(SetDeviceMetricsOverrideParams::new(width, 740, 1.0, false)).await.unwrap();
    }

    /// Waits until `condition` holds on whatever page is then shown.
    pub async fn until(&self, condition: &str) {
        let settled = format!("document.readyState === 'complete' && Boolean({condition})");
        for _ in 0..3000 {
            // A page that is being replaced cannot be asked.
            let answer = self.page.evaluate_expression(&settled).await;
            if answer.is_ok_and(|answer| answer.value() == Some(&Value::Bool(true))) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        panic!("gave up waiting until {condition}");
    }

    /// Runs a script that leaves the page or its place in it, and waits for the heading of where it leads.
    pub async fn go(&self, script: &str, heading: &str) {
        self.ask(&format!("setTimeout(() => {{ {script} }})")).await;
        let headings = "[...document.querySelectorAll('h1')].filter(e => e.checkVisibility())";
        self.until(&format!("{headings}.some(e => e.textContent === {heading:?})")).await;
    }

    pub async fn reload(&self) {
        self.ask("(window.isOld = true, setTimeout(() => location.reload()))").await;
        self.until("!window.isOld").await;
    }

    /// Whether each element that matches lies within the window's width.
    pub async fn fits(&self, selector: &str) -> bool {
        let boxes = format!("[...document.querySelectorAll({selector:?})].map(e => e.getBoundingClientRect())");
        self.ask(&format!("{boxes}.every(box => box.width > 0 && box.right <= innerWidth)")).await == true
    }
}
