//! Takes a site's secrets out of what it sends back, since pages and redirects repeat them.
//!
//! Each becomes a numbered placeholder, so that a link which held one can still be followed.

use std::borrow::Cow;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::bytes::{Captures, Regex};
use url::Url;

use super::{Body, Event, Response};

const PLACEHOLDER: &str = "REDACTED";
/// What URL encoders escape.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Replaces secrets with placeholders, and back.
#[derive(Clone, Default)]
pub struct Redactor {
    /// Every spelling of every secret. A placeholder's number is a place in this list.
    secrets: Vec<String>,
    pattern: Option<Regex>,
}

impl Redactor {
    /// `secrets` are replaced wherever they occur, and `parameters` only where they stand whole in a query.
    pub(super) fn new(secrets: &[String], parameters: &[String]) -> Self {
        let spellings = secrets.iter().flat_map(|secret| spellings(secret)).unique();
        let mut secrets = spellings.sorted_by_key(|secret| std::cmp::Reverse(secret.len())).collect_vec();
        let mut choices = secrets.iter().map(|secret| regex::escape(secret)).collect_vec();
        for parameter in parameters {
            let (name, value) = parameter.split_at(parameter.find('=').map_or(0, |at| at + 1));
            if !value.is_empty() && !secrets.iter().any(|secret| secret == value) {
                // The end is matched too, so that `id=7` is not found in `id=70`.
                choices.push(format!(r"[?&;]{}({})([\w%.~+/-]*)", regex::escape(name), regex::escape(value)));
                secrets.push(value.to_owned());
            }
        }
        let pattern = (!choices.is_empty()).then(|| {
            let mut builder = regex::bytes::RegexBuilder::new(&choices.join("|"));
            builder.size_limit(usize::MAX).build().expect("every secret is escaped")
        });
        Self { secrets, pattern }
    }

    fn bytes<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(pattern) = &self.pattern else { return bytes.into() };
        pattern.replace_all(bytes, |found: &Captures| {
            let whole = found.get_match();
            let mut groups = found.iter().skip(1).flatten();
            let secret = groups.next().unwrap_or(whole);
            if groups.next().is_some_and(|rest| !rest.is_empty()) {
                return whole.as_bytes().to_vec();
            }
            let number = self.secrets.iter().position(|known| known.as_bytes() == secret.as_bytes()).unwrap_or(0);
            [&bytes[whole.start()..secret.start()], placeholder(number).as_bytes()].concat()
        })
    }

    /// Text without the secrets.
    pub fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned()
    }

    /// An address without the secrets in its path or query.
    pub fn url(&self, url: &Url) -> Url {
        self.rewrite(url, |part| self.text(part))
    }

    /// An address with the secrets back in place of their placeholders.
    pub(super) fn restore(&self, url: &Url) -> Url {
        self.rewrite(url, |part| {
            let secrets = self.secrets.iter().enumerate();
            secrets.fold(part.to_owned(), |part, (number, secret)| part.replace(&placeholder(number), secret))
        })
    }

    fn rewrite(&self, url: &Url, change: impl Fn(&str) -> String) -> Url {
        let mut changed = url.clone();
        if self.pattern.is_some() && !url.cannot_be_a_base() {
            changed.set_path(&change(url.path()));
            let query = url.query().map(|query| change(&format!("?{query}")));
            changed.set_query(query.as_deref().map(|query| query.trim_start_matches('?')));
        }
        changed
    }

    /// A body without the secrets.
    pub fn body(&self, body: Body) -> Body {
        match self.bytes(&body) {
            Cow::Owned(redacted) => redacted.into(),
            Cow::Borrowed(_) => body,
        }
    }

    /// A response without the secrets.
    pub fn response(&self, mut response: Response) -> Response {
        if self.pattern.is_some() {
            response.headers.0.iter_mut().for_each(|(_, value)| *value = self.text(value));
            response.body = self.body(response.body);
        }
        response
    }

    /// An event without the secrets, in whichever of its fields they are.
    pub fn event(&self, mut event: Event) -> Event {
        if self.pattern.is_none() {
            return event;
        }
        let body = event.body_mut().map(std::mem::take);
        let mut fields = serde_json::to_value(&event).expect("an event is JSON");
        self.redact_strings(&mut fields);
        let unreadable = |_| Event::Fault { cause: "a credential could not be kept out of the recording".into() };
        let mut event = serde_json::from_value(fields).unwrap_or_else(unreadable);
        if let Some((place, body)) = event.body_mut().zip(body) {
            *place = self.body(body);
        }
        event
    }

    /// Passes over the names of enum variants, which a password such as "request" would spoil.
    fn redact_strings(&self, value: &mut serde_json::Value) {
        use serde_json::Value;
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(members) => members.iter_mut().for_each(|member| self.redact_strings(member)),
            Value::Object(fields) => (fields.iter_mut())
                .filter(|(name, _)| !["event", "kind", "agent", "api", "started_at"].contains(&name.as_str()))
                .for_each(|(_, field)| self.redact_strings(field)),
            _ => {}
        }
    }
}

fn placeholder(number: usize) -> String {
    format!("{PLACEHOLDER}_{number}_")
}

/// The ways in which a page may write a secret: plain, in a URL, in a URL within a URL, in HTML and in JSON.
fn spellings(secret: &str) -> [String; 6] {
    let plain = percent_decode_str(secret).decode_utf8_lossy().into_owned();
    let encoded = utf8_percent_encode(&plain, RESERVED).to_string();
    let nested = utf8_percent_encode(secret, RESERVED).to_string();
    let in_html = plain.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let in_json = plain.replace('"', "\\\"").replace('/', "\\/");
    [secret.to_owned(), plain, encoded, nested, in_html, in_json]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::record::{Event, Observation, Site};

    #[test]
    fn a_token_goes_everywhere_and_a_plain_parameter_only_in_a_query() {
        let site: Site = "shop.example/?id=7&token=s3cr3t%2Fvalue".parse().unwrap();
        let text = "7 mugs. /a?id=7&amp;b /a?id=70 s3cr3t/value ?next=%2F%3Ftoken%3Ds3cr3t%252Fvalue";
        let redacted = site.credentials().redactor().text(text);
        assert!(!redacted.contains("s3cr3t"), "{redacted}");
        assert!(redacted.starts_with("7 mugs. /a?id=REDACTED_"), "{redacted}");
        assert!(redacted.contains("/a?id=70 "), "{redacted}");
    }

    #[test]
    fn every_field_of_an_event_is_redacted() {
        let site: Site = "shop.example/?key=hunter2hunter2".parse().unwrap();
        let echo = "at /?key=hunter2hunter2";
        let event = Event::Observation(Observation { note: echo.into(), content: echo.into(), ..<_>::default() });
        let written = serde_json::to_string(&site.credentials().redactor().event(event)).unwrap();
        assert_eq!(written.matches("key=REDACTED").count(), 2, "{written}");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_redacted_link_still_leads_where_it_did(name in "[a-z]{1,8}", value in "[a-z0-9][A-Za-z0-9%._~=-]{0,30}") {
            let site: Site = format!("shop.example/?{name}={value}").parse().unwrap();
            let link = format!("https://shop.example/P?X=1&{name}={value}").parse().unwrap();
            let redacted = site.credentials().redactor().url(&link);
            prop_assert!(redacted.as_str().ends_with('_'), "{}", redacted);
            prop_assert_eq!(site.credentials().address(&redacted, true), link);
        }
    }
}
