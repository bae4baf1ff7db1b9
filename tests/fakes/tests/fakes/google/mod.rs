//! Evidence that the stand-in behaves as Compute does, from sources other than our provider.

mod corpus;
mod go_client;
mod strictness;

use anyhow::Result;
use fakes::google::{ACCESS_TOKEN, Compute};
use serde_json::Value;

fn start() -> Result<Compute> {
    Compute::start(&testbed::discovery::compute()?)
}

/// Sends a request to a path below `compute/`. A null body is none.
#[allow(
    deprecated,
    reason = "the client needs a TLS provider, and ring is quick to build"
)]
async fn send(server: &Compute, verb: &str, path: &str, body: &Value) -> Result<(u16, Value)> {
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    let url = format!("{}/compute/{path}", server.url());
    let request = client.build()?.request(verb.parse()?, url);
    let request = match body {
        Value::Null => request.header("content-length", 0),
        body => request.json(body),
    };
    let reply = request.bearer_auth(ACCESS_TOKEN).send().await?;
    Ok((reply.status().as_u16(), reply.json().await?))
}
