//! Requests that must not take effect twice.
//!
//! Linode has no idempotency key. So when a reply is lost we look for the request's effect, and
//! send it again only if there is none.

use pulumi_provider::{Error, Operation, Resource, Result};
use reqwest::Method;
use reqwest::header::CONTENT_LENGTH;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::failure::Retries;
use super::{Api, send};

/// Creates a thing in `collection`. Its label, which Linode keeps unique, stands in for a key.
///
/// After a lost reply, a thing is taken for ours only if its label was free just before, and it is
/// as we asked.
pub async fn create_once<T: DeserializeOwned>(
    op: &Operation<impl Resource<Client = Api>>,
    collection: &str,
    request: &Value,
) -> Result<T> {
    let (api, label) = (op.client(), &request["label"]);
    let filter = json!({ "label": label });
    let labelled = || async {
        let found: Vec<Value> = api.list(collection, Some(&filter)).await?;
        Ok(found.into_iter().find(|thing| thing["label"] == *label))
    };

    let _lock = api.lock(&format!("{collection} {label}")).await;
    if let Some(other) = unless_stopped(op, labelled()).await? {
        return Err(Error::new(format!(
            "the label {label} is taken; choose another, or import what has it by its id, {}",
            other["id"]
        )));
    }
    let ours = || async {
        Ok(labelled()
            .await?
            .filter(|thing| matches_request(thing, request)))
    };
    let made = post(op, collection, request, ours).await?;
    Ok(serde_json::from_value(made)?)
}

/// Sends a request whose effect `has_worked` can see.
pub async fn act_once<F: Future<Output = Result<bool>>>(
    op: &Operation<impl Resource<Client = Api>>,
    path: &str,
    request: &Value,
    has_worked: impl Fn() -> F,
) -> Result<()> {
    let effect = || {
        let has_worked = has_worked();
        async { Ok(has_worked.await?.then_some(IgnoredAny)) }
    };
    post(op, path, request, effect).await.map(drop)
}

/// Lets a timeout or Ctrl-C end a step of a create that changes nothing. The framework would not:
/// it cannot tell which steps are safe to cut short until the resource has an id.
pub async fn unless_stopped<T>(
    op: &Operation<impl Resource>,
    step: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::select! {
        outcome = step => outcome,
        stopped = op.stopped() => Err(stopped),
    }
}

async fn post<T: DeserializeOwned, F: Future<Output = Result<Option<T>>>>(
    op: &Operation<impl Resource<Client = Api>>,
    path: &str,
    body: &Value,
    effect: impl Fn() -> F,
) -> Result<T> {
    let api = op.client();
    let (mut retries, mut ambiguous) = (Retries::new(api.backoff), false);
    loop {
        let request = match body {
            // reqwest would send no length, which a server may refuse with 411.
            Value::Null => api.request(Method::POST, path).header(CONTENT_LENGTH, 0),
            body => api.request(Method::POST, path).json(body),
        };
        let failure = match send(request).await {
            Ok(reply) => return Ok(reply),
            Err(failure) => failure,
        };
        // This stays set: a delayed request may arrive after our check, and clash with the next.
        ambiguous |= failure.is_ambiguous();
        let next = match retries.wait_after(&failure) {
            Some(wait) => op.sleep(wait).await,
            None => Err(failure.into()),
        };
        // Even after Ctrl-C we look, or the stack would lose what was made.
        if ambiguous && let Some(effect) = effect().await.map_err(outcome_unknown)? {
            return Ok(effect);
        }
        next?;
    }
}

/// Whether `thing` agrees with each piece of text in `request` that Linode shows again.
fn matches_request(thing: &Value, request: &Value) -> bool {
    let asked = request.as_object().into_iter().flatten();
    asked
        .filter(|(_, value)| value.is_string())
        .all(|(name, value)| thing.get(name).is_none_or(|shown| shown == value))
}

fn outcome_unknown(error: Error) -> Error {
    Error::new(format!(
        "a reply was lost, and so it is not known whether Linode did the work: {error}"
    ))
}
