//! What a submitter tells the workers, and how much of it they take on trust.

use serde::{Deserialize, Serialize};

use crate::config::panel::{Endpoint, Provider};
use crate::config::{Buyer, Panel, Prompts, Source};
use crate::record::{Entry, Run};
use crate::run::PanelOptions;

/// All that a worker needs to know of a run. It names keys' variables, and holds no key.
#[derive(Serialize, Deserialize)]
pub(super) struct RunManifest {
    /// The submitter's own, which a resumed run's may not be.
    pub asrs_version: String,
    /// Makes each submission a new revision, so that workers forget the providers that they gave up on.
    pub submitted_at: jiff::Timestamp,
    pub run: Run,
    pub entries: Vec<Entry>,
    pub panel: Option<PanelManifest>,
    /// Dollars that the submitter's store accounts for.
    pub spent: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PanelManifest {
    panel: Panel,
    prompts: Vec<(String, String)>,
    buyer: Buyer,
    screenshots: bool,
    budget: Option<f64>,
}

impl PanelManifest {
    pub fn new(options: &PanelOptions) -> Self {
        let PanelOptions { panel, prompts, buyer, screenshots, budget, .. } = options;
        Self {
            panel: panel.clone(),
            prompts: prompts.overrides().to_vec(),
            buyer: buyer.clone(),
            screenshots: *screenshots,
            budget: *budget,
        }
    }

    /// The options to work by, if each member's provider is `trusted` and can be called from here.
    pub fn accept(self, trusted: &[Provider]) -> Result<PanelOptions, String> {
        for listed in &self.panel.members {
            let name = &listed.provider;
            let provider = self.panel.providers.get(name).ok_or(format!("the panel has no provider {name:?}"))?;
            if !is_trusted(provider, trusted) {
                return Err(format!(
                    "it does not trust provider {name:?}. Start it with --panel and a file whose provider has the same api, base_url or command, and api_key_env"
                ));
            }
            if let Some(need) = provider.missing_requirement() {
                return Err(format!("it cannot call member {}. On that machine, {need}", listed.member.id));
            }
        }
        let overrides: Vec<_> = self.prompts.iter().map(|(name, text)| (&**name, Source { name, text })).collect();
        let prompts = Prompts::new(&overrides).map_err(|error| error.to_string())?;
        let mut panel = self.panel;
        panel.providers.retain(|_, provider| is_trusted(provider, trusted));
        Ok(PanelOptions {
            prompts,
            buyer: self.buyer,
            screenshots: self.screenshots,
            budget: self.budget,
            ..PanelOptions::new(panel)
        })
    }
}

/// A provider decides which program runs, and which variable is sent to which address.
fn is_trusted(provider: &Provider, trusted: &[Provider]) -> bool {
    provider.endpoint == Endpoint::Baseline || trusted.iter().any(|known| known.account() == provider.account())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn panel(provider: &str) -> Panel {
        let text =
            format!("{{name: p, providers: {{main: {{{provider}}}}}, members: [{{id: a, provider: main, model: m}}]}}");
        Panel::parse(Source { name: "panel.yaml", text: &text }).unwrap()
    }

    #[test]
    fn a_submitter_chooses_limits_but_no_program_address_or_variable() {
        let own = ["api: openai-chat, base_url: 'https://a.example'", "api: command, command: [sh, agent.sh]"];
        let trusted: Vec<_> = own.iter().flat_map(|own| panel(own).providers.into_values()).collect();
        let refusal = |sent| PanelManifest::new(&PanelOptions::new(panel(sent))).accept(&trusted).err();
        for sent in
            [own[1], "api: baseline", "api: openai-chat, base_url: 'https://a.example/', requests_per_minute: 5"]
        {
            assert_eq!(refusal(sent), None);
        }
        for sent in [
            "api: openai-chat, base_url: 'https://b.example'",
            "api: openai-chat, base_url: 'https://a.example', api_key_env: PATH",
            "api: command, command: [sh, other.sh]",
        ] {
            assert!(refusal(sent).unwrap().contains("does not trust"), "{sent}");
        }
    }
}
