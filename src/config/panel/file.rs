//! A panel file as it is written.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::member_entry::MemberEntry;
use super::provider_entry::ProviderEntry;
use super::{Panel, PanelMember, SessionBounds};
use crate::config::source::{Fault, require};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PanelFile {
    name: String,
    providers: IndexMap<String, ProviderEntry>,
    members: Spanned<Vec<MemberEntry>>,
    #[serde(default)]
    session: SessionBounds,
}

impl PanelFile {
    pub fn validate(self) -> Result<Panel, Fault> {
        let providers = self.providers.into_iter().map(|(name, provider)| Ok((name, provider.validate()?)));
        let providers: IndexMap<_, _> = providers.collect::<Result<_, Fault>>()?;
        require(!self.members.value.is_empty(), &self.members, || "the panel has no members".into())?;
        let mut members: Vec<PanelMember> = Vec::new();
        for member in self.members.value {
            let is_unique = members.iter().all(|other| other.member.id != member.id.value);
            require(is_unique, &member.id, || format!("two members have the id {:?}", member.id.value))?;
            members.push(member.validate(&providers)?);
        }
        Ok(Panel { name: self.name, providers, members, session: self.session })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{BUILT_IN, Endpoint};
    use super::*;
    use crate::config::{ConfigError, Source};
    use crate::record::{Price, Role};

    const SOUND: &str = "name: mine
providers:
  main:
    api: anthropic
    base_url: https://api.example/v1/
    api_key_env: MY_KEY
    requests_per_minute: 50
members:
  - {id: a, provider: main, model: m, price: {input: 2, output: 10}}
  - {id: b, provider: main, model: n, roles: [trust]}
";

    fn parse(text: &str) -> Result<Panel, ConfigError> {
        Panel::parse(Source { name: "panel.yaml", text })
    }

    #[test]
    fn built_in_panels_are_sound_and_their_paid_models_have_dated_prices() {
        for source in BUILT_IN {
            let panel = Panel::parse(source).unwrap();
            assert_eq!(panel.name, source.name);
            for listed in panel.members.iter().filter(|listed| panel.providers[&listed.provider].key.is_some()) {
                assert!(listed.price_as_of.is_some(), "{} in {}", listed.member.id, panel.name);
            }
        }
    }

    #[test]
    fn hosted_agents_get_no_connected_accounts_and_keep_no_transcript() {
        let panel = Panel::parse(BUILT_IN.into_iter().find(|source| source.name == "hosted").unwrap()).unwrap();
        let has = |provider: &str, argument: &str| match &panel.providers[provider].endpoint {
            Endpoint::Command(command) => command.arguments.iter().any(|given| given == argument),
            _ => false,
        };
        for feature in ["apps", "plugins", "hooks", "browser_use", "computer_use", "image_generation", "shell_tool"] {
            assert!(has("codex", &format!("--config=features.{feature}=false")), "{feature}");
        }
        assert!(has("codex", "--ephemeral"));
        assert!(has("claude-code", "--strict-mcp-config"));
        assert!(has("claude-code", "--no-session-persistence"));
    }

    #[test]
    fn roles_and_cache_prices_have_defaults() {
        let member = parse(SOUND).unwrap().members.remove(0).member;
        assert_eq!(member.roles, [Role::Shopper, Role::Trust]);
        assert_eq!(
            member.price,
            Some(Price::PerMillionTokens { input: 2.0, output: 10.0, cache_read: 0.2, cache_write: 2.5 })
        );
    }

    #[test]
    fn letter_case_and_pasted_spaces_change_nothing() {
        let typed = SOUND.replace("anthropic", "Anthropic").replace("[trust]", "[TRUST]").replace(": ", ":\u{a0}");
        assert_eq!(parse(&typed).unwrap(), parse(SOUND).unwrap());
    }

    #[test]
    fn faults_are_named_with_file_and_line_and_never_echo_a_key() {
        for (from, to, line, cause) in [
            ("api: anthropic", "api: antropic", 4, "antropic"),
            ("api: anthropic", "api: command", 4, "needs a command"),
            ("https://api", "api", 5, "http or https"),
            ("MY_KEY", "sk-secret", 6, "environment variable"),
            ("api_key_env: MY_KEY", "api_key: sk-secret", 6, "api_key"),
            ("api_key_env: MY_KEY", "api_key_query: key", 4, "no api_key_env"),
            ("requests_per_minute: 50", "api_key_header: 'x-key: sk-secret'", 4, "header's name"),
            ("requests_per_minute: 50", "api_key_command: [token]", 4, "not both"),
            ("minute: 50", "minute: '50'", 7, "without quotation marks"),
            ("minute: 50", "minute: 0", 7, "nonzero"),
            ("model: m, ", "", 9, "needs a model"),
            (", output: 10", "", 9, "price"),
            ("model: m", "model: m, top_p: 90", 9, "top_p must be"),
            ("model: m", "model: m, extra_body: {max_tokens: 99999}", 9, "cannot set max_tokens"),
            ("id: b", "id: a", 10, "two members"),
            ("b, provider: main", "b, provider: other", 10, "no provider"),
        ] {
            let error = parse(&SOUND.replace(from, to)).unwrap_err().to_string();
            assert!(error.starts_with(&format!("panel.yaml:{line}: ")), "{to}: {error}");
            assert!(error.contains(cause), "{to}: {error}");
            assert!(!error.contains("sk-secret"));
        }
    }
}
