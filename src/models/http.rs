//! One HTTP call to a provider.

use std::sync::Arc;
use std::time::Duration;

use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use futures::FutureExt;
use futures::future::BoxFuture;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use url::Url;

use super::environment::{Secrets, expand, variable};
use super::key::Key;
use super::transport::{NoAnswer, Transport};
use crate::config::panel::{HttpEndpoint, KeyPlace};
use crate::formats::model_api::{ApiErrorKind, ModelApi, ModelRequest, Route};
use crate::record::{Agent, Response, Site};
use crate::web::recorded_headers;

const LARGEST_REPLY: usize = 16 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

pub(super) struct HttpTransport {
    client: reqwest::Client,
    api: &'static dyn ModelApi,
    base_url: Url,
    headers: HeaderMap,
    key: Key,
    key_place: KeyPlace,
}

impl From<reqwest::Error> for NoAnswer {
    fn from(error: reqwest::Error) -> Self {
        let sent = !error.is_connect();
        // The URL is left out, since it may hold the key.
        Self { kind: ApiErrorKind::Outage, sent, cause: crate::web::classify(&error.without_url(), false).detail }
    }
}

impl Transport for HttpTransport {
    fn encode(&self, request: &ModelRequest<'_>) -> String {
        request.body(self.api).to_string()
    }

    fn send<'a>(&'a self, model: &'a str, payload: &'a str) -> BoxFuture<'a, Result<Response, NoAnswer>> {
        async move {
            let key = self.key.get(None).await?;
            let response = self.post(model, payload, &key).await?;
            if response.status == 401 && matches!(self.key, Key::Printed(_)) {
                return self.post(model, payload, &self.key.get(Some(&key)).await?).await;
            }
            Ok(response)
        }
        .boxed()
    }
}

impl HttpTransport {
    /// The error says what the user must do.
    pub fn new(
        endpoint: &HttpEndpoint,
        api: &'static dyn ModelApi,
        key: Key,
        secrets: &Secrets,
    ) -> Result<Self, String> {
        // An endpoint that is copied from a cloud's console ends in a slash.
        let base_url = expand(&endpoint.base_url, |name| Ok(variable(name)?.trim_end_matches('/').to_owned()))?;
        let base_url = HttpEndpoint::parse_url(&base_url)
            .ok_or_else(|| format!("make {} an http or https URL with no password", endpoint.base_url))?;
        let mut headers = HeaderMap::new();
        for (name, value) in api.fixed_headers() {
            headers.insert(*name, HeaderValue::from_static(value));
        }
        for (name, value) in &endpoint.headers {
            let value = expand(value, |name| variable(name).inspect(|secret| secrets.add(secret)))?;
            insert_secret(&mut headers, name, &value)?;
        }
        Ok(Self {
            client: client(&base_url).map_err(|error| format!("mend the proxy or certificate settings ({error})"))?,
            api,
            base_url,
            headers,
            key,
            key_place: endpoint.key_place.clone().unwrap_or_else(|| KeyPlace::Header(api.key_header().into())),
        })
    }

    async fn post(&self, model: &str, payload: &str, key: &SecretString) -> Result<Response, NoAnswer> {
        let target = self.target(key).map_err(unsent)?;
        match self.api.route(model) {
            Route::Path(path) => {
                let request = self.client.post(target.join(&path)).headers(target.headers);
                read(request.header(CONTENT_TYPE, "application/json").body(payload.to_owned()).send().await?).await
            }
            route => self.post_to_openai(route, target, payload).await,
        }
    }

    fn target(&self, key: &SecretString) -> Result<Target, String> {
        let mut target = Target { base_url: self.base_url.clone(), headers: self.headers.clone(), key: key.clone() };
        let key = key.expose_secret();
        match &self.key_place {
            KeyPlace::Header(name) if name == AUTHORIZATION.as_str() => {
                insert_secret(&mut target.headers, name, &format!("Bearer {key}"))?;
            }
            KeyPlace::Header(name) => insert_secret(&mut target.headers, name, key)?,
            KeyPlace::Query(name) => {
                target.base_url.query_pairs_mut().append_pair(name, key);
            }
        }
        Ok(target)
    }

    /// Left alone, async-openai retries by itself and hides status and headers. So it is given a
    /// service that keeps the raw answer for us, and hands it an empty one.
    async fn post_to_openai(&self, route: Route, target: Target, payload: &str) -> Result<Response, NoAnswer> {
        let body: &RawValue = serde_json::from_str(payload).map_err(unsent)?;
        let kept = Arc::new(Mutex::new(None));
        let client = self.client.clone();
        let slot = kept.clone();
        let service = tower::service_fn(move |factory: HttpRequestFactory| {
            let client = client.clone();
            let slot = slot.clone();
            async move {
                let request = factory.build().await?;
                let answer = async { read(client.execute(request).await?).await }.await;
                *slot.lock() = Some(answer);
                Ok::<_, OpenAIError>(reqwest::Response::from(http::Response::new("{}")))
            }
        });
        let openai = async_openai::Client::build(self.client.clone(), target).with_http_service(service);
        let built: Result<IgnoredAny, _> = if route == Route::Responses {
            openai.responses().create_byot(body).await
        } else {
            openai.chat().create_byot(body).await
        };
        built.map_err(unsent)?;
        kept.lock().take().unwrap_or_else(|| Err(unsent("the request was not sent")))
    }
}

/// A provider's address and headers, with the key in its place. As async-openai's configuration, it
/// also keeps the environment's OpenAI account from going to other providers.
#[derive(Clone)]
struct Target {
    base_url: Url,
    headers: HeaderMap,
    key: SecretString,
}

impl Target {
    /// The base URL's query stays after the path.
    fn join(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}{path}", self.base_url.path().trim_end_matches('/')));
        url
    }
}

impl async_openai::config::Config for Target {
    fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    fn url(&self, path: &str) -> String {
        self.join(path).into()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        self.base_url.as_str()
    }

    fn api_key(&self) -> &SecretString {
        &self.key
    }
}

fn insert_secret(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), String> {
    let unusable = || format!("remove the special characters from header {name}");
    let mut value = HeaderValue::from_str(value).map_err(|_| unusable())?;
    value.set_sensitive(true);
    headers.insert(HeaderName::try_from(name).map_err(|_| unusable())?, value);
    Ok(())
}

fn unsent(cause: impl ToString) -> NoAnswer {
    NoAnswer { kind: ApiErrorKind::Unexplained, cause: cause.to_string(), sent: false }
}

fn client(base_url: &Url) -> reqwest::Result<reqwest::Client> {
    let builder = reqwest::Client::builder()
        // A redirect would carry the key to wherever it pointed.
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(Agent::Asrs.header())
        .connect_timeout(CONNECT_TIMEOUT);
    let is_local = base_url.origin().ascii_serialization().parse::<Site>().is_ok_and(|server| server.is_loopback());
    if is_local { builder.no_proxy() } else { builder }.build()
}

async fn read(mut answer: reqwest::Response) -> Result<Response, NoAnswer> {
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_REPLY {
            return Err(NoAnswer { kind: ApiErrorKind::Outage, cause: "the reply is over 16 MB".into(), sent: true });
        }
    }
    Ok(Response {
        status: answer.status().as_u16(),
        headers: recorded_headers(answer.headers()),
        body: body.into(),
        cut: None,
    })
}
