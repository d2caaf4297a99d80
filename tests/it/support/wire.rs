//! Requests and replies, and the server loop that the fake web and the fake provider share.

use std::future::Future;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpSocket, TcpStream};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub host: String,
    pub path: String,
    /// The path with its query.
    pub target: String,
    pub headers: http::HeaderMap,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Reply {
    /// 0 drops the connection.
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Bytes,
    pub delay: Duration,
}

pub type Sent = std::io::Result<http::Response<Full<Bytes>>>;

impl Request {
    pub async fn read(request: http::Request<Incoming>) -> Self {
        let (parts, body) = request.into_parts();
        let body =
            body.collect().await.map(|body| String::from_utf8_lossy(&body.to_bytes()).into_owned()).unwrap_or_default();
        let host =
            parts.headers.get("host").map_or("", |host| host.to_str().unwrap()).trim_end_matches(":443").to_owned();
        let target = parts.uri.path_and_query().map(ToString::to_string).unwrap_or_default();
        Self {
            method: parts.method.to_string(),
            host,
            path: parts.uri.path().to_owned(),
            target,
            headers: parts.headers,
            body,
        }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Reply {
    pub fn new(kind: &str, body: impl Into<Bytes>) -> Self {
        Self { status: 200, headers: vec![("content-type", kind.to_owned())], body: body.into(), delay: Duration::ZERO }
    }

    pub fn text(body: impl Into<Bytes>) -> Self {
        Self::new("text/plain; charset=utf-8", body)
    }

    pub fn json(body: serde_json::Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub async fn send(self) -> Sent {
        if !self.delay.is_zero() {
            tokio::time::sleep(self.delay).await;
        }
        let response = self
            .headers
            .into_iter()
            .fold(http::Response::builder(), |response, (name, value)| response.header(name, value));
        response.status(self.status).body(Full::new(self.body)).map_err(std::io::Error::other)
    }
}

/// Listens on a free loopback port for as long as the runtime lives, and gives its URL.
pub async fn listen<F: Future<Output = ()> + Send + 'static>(
    connection: impl Fn(TcpStream) -> F + Send + 'static,
) -> String {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listener = socket.listen(4096).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let _ = stream.set_nodelay(true);
            tokio::spawn(connection(stream));
        }
    });
    url
}

pub async fn serve_http<F: Future<Output = Sent> + Send>(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    answer: impl Fn(http::Request<Incoming>) -> F,
) {
    let connection = hyper::server::conn::http1::Builder::new()
        .serve_connection(TokioIo::new(stream), hyper::service::service_fn(answer));
    let _ = connection.with_upgrades().await;
}

/// A plain HTTP server.
pub async fn serve(answer: impl Fn(Request) -> Reply + Send + Sync + 'static) -> String {
    let answer = Arc::new(answer);
    listen(move |stream| {
        let answer = answer.clone();
        serve_http(stream, move |request| {
            let answer = answer.clone();
            async move { answer(Request::read(request).await).send().await }
        })
    })
    .await
}
