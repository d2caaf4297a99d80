//! One HTTP call to a provider. Retries belong to the caller, which sees status and headers.

use std::sync::Arc;

use async_openai::config::OpenAIConfig;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::record::{Api, Response};
use crate::web::recorded_headers;

const ANTHROPIC_VERSION: &str = "2026-10-21";
const LARGEST_REPLY: usize = 16 << 20;

pub(super) struct HttpEndpoint {
    pub client: reqwest::Client,
    pub base_url: String,
    pub key: Option<SecretString>,
}

/// Why no whole answer came.
pub(super) struct NoAnswer {
    pub cause: String,
    /// The request may have arrived, and so may be billed.
    pub sent: bool,
}

impl From<reqwest::Error> for NoAnswer {
    fn from(error: reqwest::Error) -> Self {
        Self { sent: !error.is_connect(), cause: crate::web::classify(&error.without_url(), false).detail }
    }
}

impl HttpEndpoint {
    pub async fn post(&self, api: Api, body: &RawValue) -> Result<Response, NoAnswer> {
        let key = self.key.as_ref().map_or("none", ExposeSecret::expose_secret);
        if api == Api::Anthropic {
            let request = self.client.post(format!("{}/messages", self.base_url)).json(body);
            return read(request.header("x-api-key", key).header("anthropic-version", ANTHROPIC_VERSION).send().await?)
                .await;
        }
        // Left alone, async-openai retries by itself and hides status and headers. This service
        // keeps the raw answer for us, and hands it an empty one.
        let kept = Arc::new(Mutex::new(None));
        let (client, slot) = (self.client.clone(), kept.clone());
        let service = tower::service_fn(move |factory: HttpRequestFactory| {
            let (client, slot) = (client.clone(), slot.clone());
            async move {
                let request = factory.build().await?;
                let answer = async { read(client.execute(request).await?).await }.await;
                *slot.lock() = Some(answer);
                Ok::<_, OpenAIError>(reqwest::Response::from(http::Response::new("{}")))
            }
        });
        // Every field is set, or the environment's OpenAI account would go to other providers.
        let config =
            OpenAIConfig::new().with_api_base(&self.base_url).with_api_key(key).with_org_id("").with_project_id("");
        let openai = async_openai::Client::build(self.client.clone(), config).with_http_service(service);
        let built: Result<IgnoredAny, _> = match api {
            Api::OpenaiResponses => openai.responses().create_byot(body).await,
            _ => openai.chat().create_byot(body).await,
        };
        let unsent = || NoAnswer { cause: built.err().map(|error| error.to_string()).unwrap_or_default(), sent: false };
        kept.lock().take().unwrap_or_else(|| Err(unsent()))
    }
}

async fn read(mut answer: reqwest::Response) -> Result<Response, NoAnswer> {
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_REPLY {
            return Err(NoAnswer { cause: "the reply is over 16 MB".into(), sent: true });
        }
    }
    Ok(Response {
        status: answer.status().as_u16(),
        headers: recorded_headers(answer.headers()),
        body: body.into(),
        cut: None,
    })
}
