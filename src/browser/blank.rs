//! A browser context that has been nowhere, and so can be made before its site is known.

use std::sync::{Arc, OnceLock};

use chromiumoxide::cdp::browser_protocol::{browser, target};

use super::gate::Gate;
use super::tab::Tab;
use super::tunnel::Ports;
use super::{BrowserError, Running};

pub(super) struct BlankContext {
    pub tab: Tab,
    pub ports: Ports,
    pub handle: ContextHandle,
}

/// Disposes of the context when it is dropped, which works even when its page does not.
pub(super) struct ContextHandle {
    pub running: Arc<Running>,
    pub gate: Arc<OnceLock<Arc<Gate>>>,
    id: String,
}

impl BlankContext {
    pub async fn new(running: Arc<Running>) -> Result<Self, BrowserError> {
        let ports = Ports::bind().await.map_err(|error| BrowserError::Shortage(error.to_string()))?;
        let create = target::CreateBrowserContextParams {
            proxy_server: Some(ports.rules.clone()),
            proxy_bypass_list: Some("<-loopback>".into()),
            ..Default::default()
        };
        let id = running.cdp.call(create).await?.browser_context_id;
        let deny = browser::SetDownloadBehaviorParams::new(browser::SetDownloadBehaviorBehavior::Deny);
        running.cdp.fire(browser::SetDownloadBehaviorParams { browser_context_id: Some(id.clone()), ..deny });
        let handle = ContextHandle { running, gate: Arc::default(), id: id.into() };
        Ok(Self { tab: handle.new_tab().await?, ports, handle })
    }

    /// Its tab or its browser may have died while it waited.
    pub fn is_alive(&self) -> bool {
        !self.handle.running.cdp.is_closed() && !self.tab.state().crashed
    }
}

impl ContextHandle {
    pub async fn new_tab(&self) -> Result<Tab, BrowserError> {
        Tab::new(self.running.clone(), &self.id, self.gate.clone()).await
    }

    /// Closes its pages and workers.
    pub async fn close_targets(&self) -> Result<(), BrowserError> {
        for target in self.running.router.targets_in(&self.id) {
            match self.running.cdp.call(target::CloseTargetParams::new(target)).await {
                // It had gone already, or goes with its page.
                Ok(_) | Err(BrowserError::Protocol(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl Drop for ContextHandle {
    fn drop(&mut self) {
        self.running.cdp.fire(target::DisposeBrowserContextParams::new(self.id.clone()));
    }
}
