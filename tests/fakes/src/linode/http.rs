//! From HTTP to a call on the account and back: versions, the token, and rate limits.

use crate::kit::Fate;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json, Router};
use serde_json::Value;

use crate::linode::account::Call;
use crate::linode::error::{Answer, ApiError};
use crate::linode::evidence::Transcript;
use crate::linode::listing::Paging;
use crate::linode::{Shared, TOKEN};

pub fn router(world: Shared) -> Router {
    Router::new().fallback(serve).with_state(world)
}

/// The reply for an injected status.
pub fn refuse(status: StatusCode) -> Response {
    let reason = status.canonical_reason().unwrap_or_default();
    (status, Json(ApiError::new(status.as_u16(), reason).body())).into_response()
}

async fn serve(
    State(world): State<Shared>,
    Extension(fate): Extension<Fate>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut world = world.lock();
    let quota = world.limits.spend(method.as_str(), uri.path());
    let answer = match quota.granted {
        true => parse(&method, &uri, &headers, &body, fate).and_then(|c| world.account.answer(&c)),
        false => Err(ApiError::new(429, "Too Many Requests")),
    };
    let (status, reply) = match answer {
        Ok(reply) => (200, reply),
        Err(refusal) => (refusal.status, refusal.body()),
    };
    world.transcripts.push(Transcript {
        method: method.to_string(),
        target: uri.to_string(),
        filter: header(&headers, "x-filter").map(str::to_owned),
        body: serde_json::from_slice(&body).ok(),
        status,
        reply: reply.clone(),
    });
    let status = StatusCode::from_u16(status).expect("our statuses are valid");
    (status, quota.headers(), Json(reply)).into_response()
}

fn parse<'a>(
    method: &'a Method,
    uri: &'a Uri,
    headers: &HeaderMap,
    body: &[u8],
    fate: Fate,
) -> Answer<Call<'a>> {
    let mut versions = ["/v4/", "/v4beta/"].iter();
    let path = versions.find_map(|version| uri.path().strip_prefix(version));
    let path = path.ok_or_else(ApiError::not_found)?;

    let is_public = path.starts_with("regions") || path.starts_with("linode/types");
    let token = header(headers, "authorization").and_then(|value| value.strip_prefix("Bearer "));
    if token != Some(TOKEN) && !is_public {
        return Err(ApiError::new(401, "Invalid Token"));
    }

    // Linode's own clients always send one, and HTTP lets a server or a gateway insist on it.
    let has_length = ["content-length", "transfer-encoding"].map(|name| headers.contains_key(name));
    if method == Method::POST && has_length == [false; 2] {
        return Err(ApiError::new(411, "Length Required"));
    }

    let json = |text: &[u8]| match text {
        [] => Ok(Value::Null),
        text => serde_json::from_slice(text).map_err(|_| ApiError::new(400, "Invalid JSON")),
    };
    let paging = Query::<Paging>::try_from_uri(uri);
    Ok(Call {
        method: method.as_str(),
        path,
        paging: paging.map_err(|e| ApiError::new(400, e.body_text()))?.0,
        filter: json(header(headers, "x-filter").unwrap_or_default().as_bytes())?,
        body: json(body)?,
        fate: Some(fate),
    })
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
