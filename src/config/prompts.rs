//! Prompt templates. A user's file of the same name replaces a built-in one.

use std::collections::BTreeMap;

use handlebars::Handlebars;

use super::{ConfigError, Source};

macro_rules! template {
    ($name:literal $(, $variable:literal)*) => {
        ($name, include_str!(concat!("../../prompts/", $name, ".hbs")), &[$($variable),*])
    };
}

/// Each template's name, built-in text and variables.
const TEMPLATES: &[(&str, &str, &[&str])] = &[
    template!("checkpoints"),
    template!("evidence"),
    template!("shopper-system"),
    template!("shopper-start", "host", "task", "page"),
    template!("shopper-cart"),
    template!("shopper-order", "buyer"),
    template!("shopper-mend", "problems"),
    template!("shopper-look"),
    template!("shopper-repair", "problem"),
    template!("shopper-finish"),
    template!("shopper-reread", "host", "task", "steps"),
    template!("hosted", "host", "url", "task"),
    template!("trust", "host", "task", "page"),
    template!("audit", "host", "claims"),
    template!("agent-review", "file", "facts", "questions"),
    template!("agent-mend", "problems"),
];

/// The templates of all that the models are told.
pub struct Prompts {
    registry: Handlebars<'static>,
    hash: String,
    overrides: Vec<(String, String)>,
}

impl Prompts {
    /// Each override is a template's name with the file that replaces it.
    pub fn new(overrides: &[(&str, Source<'_>)]) -> Result<Self, ConfigError> {
        let mut sources: BTreeMap<_, _> =
            TEMPLATES.iter().map(|&(name, text, _)| (name, Source { name, text })).collect();
        for (name, source) in overrides {
            let names = || TEMPLATES.iter().map(|template| template.0).collect::<Vec<_>>().join(", ");
            *sources
                .get_mut(name)
                .ok_or_else(|| source.error(1, format!("no prompt has this name; they are {}", names())))? = *source;
        }
        let mut registry = Handlebars::new();
        let mut hasher = blake3::Hasher::new();
        registry.set_strict_mode(true);
        registry.register_escape_fn(handlebars::no_escape);
        for (name, source) in &sources {
            let text = source.text.replace("\r\n", "\n");
            let registered = registry.register_template_string(name, &text);
            registered.map_err(|error| {
                source.error(error.pos().map_or(1, |(line, _)| line as u64), error.reason().to_string())
            })?;
            hasher.update(text.as_bytes());
        }
        // Rendering a sample finds a misspelt variable before any money is spent.
        for ((name, _, variables), value) in TEMPLATES.iter().flat_map(|template| [(template, "x"), (template, "")]) {
            let sample: BTreeMap<_, _> = variables.iter().map(|variable| (variable, value)).collect();
            registry.render(name, &sample).map_err(|error| {
                let cause = format!("{}; this prompt's variables are: {}", error.reason(), variables.join(", "));
                sources[name].error(error.line_no.unwrap_or(1) as u64, cause)
            })?;
        }
        let overrides = overrides.iter().map(|(name, source)| ((*name).to_owned(), source.text.to_owned())).collect();
        Ok(Self { registry, hash: hasher.finalize().to_hex()[..16].to_owned(), overrides })
    }

    /// The name and text of each template that is not the built-in one.
    #[cfg_attr(not(feature = "temporal"), allow(dead_code, reason = "only a fleet needs it"))]
    pub(crate) fn overrides(&self) -> &[(String, String)] {
        &self.overrides
    }

    /// Changes whenever any template does.
    pub(crate) fn hash(&self) -> &str {
        &self.hash
    }

    /// Fills in the template called `name`. Values are neither escaped nor expanded.
    pub(crate) fn render(&self, name: &str, variables: &[(&str, &str)]) -> Result<String, handlebars::RenderError> {
        let variables: BTreeMap<_, _> = variables.iter().copied().collect();
        Ok(self.registry.render(name, &variables)?.trim_end().to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_neither_escaped_nor_expanded() {
        let prompt = Prompts::new(&[])
            .unwrap()
            .render("shopper-start", &[("host", "a"), ("task", "<b> & {{host}}"), ("page", "")]);
        assert!(prompt.unwrap().contains("<b> & {{host}}"));
    }

    #[test]
    fn an_override_is_checked_and_changes_the_hash() {
        let with = |name, text| Prompts::new(&[(name, Source { name: "mine.hbs", text })]);
        assert_ne!(with("trust", "{{page}}").unwrap().hash(), Prompts::new(&[]).unwrap().hash());
        assert!(with("trust", "Hello\n{{pgae}}").err().unwrap().to_string().starts_with("mine.hbs:2: "));
        assert!(with("thrust", "").err().unwrap().to_string().contains("no prompt has this name"));
    }
}
