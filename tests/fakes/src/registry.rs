//! A proxy in front of a real container registry, which logs requests and makes them fail.
//!
//! It can also ask for bearer tokens, as Docker Hub, GitHub and Google do. Each token is good only
//! for the repositories and the actions that it was asked for. As in Quay, nobody may pull from a
//! repository until someone has asked to push to it.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{
    AUTHORIZATION, CONTENT_LENGTH, CONTENT_RANGE, RETRY_AFTER, WWW_AUTHENTICATE,
};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::net::TcpStream;

use crate::kit::{Control, Server};

/// A running proxy. It stops when this is dropped.
pub struct Proxy {
    server: Server,
    control: Control,
}

impl Proxy {
    /// Passes each request on to `registry`, with its credentials.
    pub fn start(registry: SocketAddr) -> io::Result<Self> {
        Self::start_with(registry, None)
    }

    /// Guards an open registry with tokens, which it gives to this user.
    pub fn with_tokens(registry: SocketAddr, user: &str, password: &str) -> io::Result<Self> {
        let login = BASE64_STANDARD.encode(format!("{user}:{password}"));
        Self::start_with(registry, Some(format!("Basic {login}")))
    }

    fn start_with(registry: SocketAddr, login: Option<String>) -> io::Result<Self> {
        let control = Control::new();
        let server = Server::start_with(|address| {
            let tokens = login.map(|login| Tokens {
                address,
                login,
                issued: Mutex::default(),
            });
            let tokens = Arc::new(tokens);
            let answer = move |request: Request| async move {
                if let Some(reply) = tokens.as_ref().as_ref().and_then(|it| it.answer(&request)) {
                    return reply;
                }
                let reply = forward(registry, request).await;
                reply.unwrap_or_else(|_| refuse(StatusCode::BAD_GATEWAY))
            };
            control.watch(Router::new().fallback(answer), refuse)
        })?;
        Ok(Self { server, control })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.server.address()
    }

    /// Its faults and its log. An injected 429 says to retry after one second.
    pub fn control(&self) -> &Control {
        &self.control
    }
}

/// Keeps the `Host` header, from which the registry makes the addresses of uploads.
async fn forward(registry: SocketAddr, request: Request) -> anyhow::Result<Response> {
    let (mut head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await?;
    // What is left of a request that was cut still reaches the registry, and stays in its upload.
    if (head.headers.get(CONTENT_LENGTH)).is_some_and(|it| *it != body.len().to_string()) {
        head.headers.remove(CONTENT_LENGTH);
        head.headers.remove(CONTENT_RANGE);
    }
    let stream = TcpStream::connect(registry).await?;
    stream.set_nodelay(true)?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let reply = sender.send_request(Request::from_parts(head, Body::from(body)));
    Ok(reply.await?.map(Body::new))
}

fn refuse(status: StatusCode) -> Response {
    let code = match status {
        StatusCode::UNAUTHORIZED => "UNAUTHORIZED",
        StatusCode::FORBIDDEN => "DENIED",
        StatusCode::TOO_MANY_REQUESTS => "TOOMANYREQUESTS",
        _ => return (status, "<html>The server is in trouble.</html>").into_response(),
    };
    let errors = Json(json!({"errors": [{"code": code, "message": "the proxy refuses"}]}));
    match status {
        StatusCode::TOO_MANY_REQUESTS => (status, [(RETRY_AFTER, "1")], errors).into_response(),
        _ => (status, errors).into_response(),
    }
}

/// The token server of Docker's protocol for authentication.
struct Tokens {
    address: SocketAddr,
    /// The `Authorization` header that gets a token.
    login: String,
    /// The scopes of each token, such as `repository:shop/api:pull,push`.
    issued: Mutex<Vec<Vec<String>>>,
}

impl Tokens {
    /// Answers a request for a token, or one that lacks the right token.
    fn answer(&self, request: &Request) -> Option<Response> {
        let mut issued = self.issued.lock().unwrap_or_else(PoisonError::into_inner);
        let given = request.headers().get(AUTHORIZATION);
        let given = given.and_then(|it| it.to_str().ok()).unwrap_or_default();
        let (path, query) = (request.uri().path(), request.uri().query());
        if path == "/token" {
            if given != self.login {
                return Some(refuse(StatusCode::UNAUTHORIZED));
            }
            let pairs = form_urlencoded::parse(query.unwrap_or_default().as_bytes());
            let scopes = pairs.filter(|(key, _)| key == "scope");
            let token = format!("bearer-token-{}", issued.len());
            let exists = |scope: &String| {
                let pushed = format!("{scope},push");
                !scope.ends_with(":pull") || issued.iter().flatten().any(|it| *it == pushed)
            };
            let granted = Vec::from_iter(scopes.map(|it| it.1.into_owned()).filter(exists));
            issued.push(granted);
            return Some(Json(json!({"token": token, "expires_in": 300})).into_response());
        }

        let action = match *request.method() {
            Method::GET | Method::HEAD => "pull",
            Method::DELETE => "delete",
            _ => "push",
        };
        let resource = (["/blobs/", "/manifests/", "/tags/"].iter())
            .find_map(|part| path.strip_prefix("/v2/")?.split_once(part))
            .map(|(repository, _)| format!("repository:{repository}:"));
        let number = given.strip_prefix("Bearer bearer-token-");
        let scopes = number.and_then(|number| issued.get(number.parse::<usize>().ok()?));
        let allows = |scopes: &Vec<String>| {
            resource.as_ref().is_none_or(|resource| {
                (scopes.iter().filter_map(|it| it.strip_prefix(resource)))
                    .flat_map(|actions| actions.split(','))
                    .any(|granted| granted == action || granted == "*")
            })
        };
        if scopes.is_some_and(allows) {
            return None;
        }
        let address = self.address;
        let scope = resource.map(|resource| format!(",scope=\"{resource}{action}\""));
        let scope = scope.unwrap_or_default();
        let challenge = format!("Bearer realm=\"http://{address}/token\",service=\"proxy\"{scope}");
        let refusal = refuse(StatusCode::UNAUTHORIZED);
        Some(([(WWW_AUTHENTICATE, challenge)], refusal).into_response())
    }
}
