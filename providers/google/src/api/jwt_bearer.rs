//! Exchanges a service account's key for an OAuth access token (RFC 7523).
//!
//! Google's library makes only a self-signed JWT of a key. Compute takes that, but Kubernetes
//! clusters, registries and others to which a program hands a token may not.

use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use google_cloud_auth::credentials::service_account;
use pulumi_provider::{Error, Result};
use reqwest::header;
use serde_json::{Value as Json, json};

const TOKEN_URI: &str = "https://oauth2.googleapis.com/token";
const GRANT: &str = "urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer";

pub async fn access_token(key: &Json, scopes: &[String]) -> Result<String> {
    let audience = key["token_uri"].as_str().unwrap_or(TOKEN_URI);
    let url = crate::config::url("token_uri", audience)
        .map_err(|it| Error::new(format!("the key's `token_uri` {}", it.reason)))?;
    let client = super::http_client(&url)?;

    let now = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let head = json!({"alg": "RS256", "typ": "JWT", "kid": key["private_key_id"]});
    let claims = json!({
        "iss": key["client_email"], "scope": scopes.join(" "), "aud": audience,
        "iat": now, "exp": now + 3600,
    });
    let parts = [head, claims].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string()));
    let signed = parts.join(".");
    let signer = service_account::Builder::new(key.clone()).build_signer()?;
    let signature = BASE64_URL_SAFE_NO_PAD.encode(signer.sign(&signed).await?);

    let call = (client.post(url))
        .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
        .body(format!("grant_type={GRANT}&assertion={signed}.{signature}"));
    let reply = call.send().await?;
    let status = reply.status();
    let body = pulumi_provider_http::body(reply).await?.unwrap_or_default();
    let body: Json = serde_json::from_slice(&body).unwrap_or_default();
    let token = body["access_token"].as_str().map(str::to_owned);
    token.ok_or_else(|| {
        let why = body["error_description"].as_str().unwrap_or_default();
        Error::new(format!(
            "{audience} gave no access token: {why} (HTTP {status})"
        ))
    })
}
