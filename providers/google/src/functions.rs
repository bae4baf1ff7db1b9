//! Functions: `getX` and `listXs` for each type of resource, and two about the provider itself.

use std::collections::HashSet;

use pulumi_provider::{Error, Failure, InvokeResponse, Properties, Result, Value};
use serde_json::Value as Json;

use crate::api::{Api, Request};
use crate::config::Config;
use crate::discovery::{Kind, Method, Shape, capitalized};
use crate::resource::{Address, Handler};
use crate::values;

pub const CLIENT_CONFIG: &str = "google-native:authorization:getClientConfig";
pub const CLIENT_TOKEN: &str = "google-native:authorization:getClientToken";

pub fn get_name(kind: &Kind) -> String {
    format!("get{}", kind.name())
}

pub fn list_name(kind: &Kind) -> String {
    format!("list{}", capitalized(kind.collection))
}

/// The query parameters that a function takes. It gives all pages, so it takes none for paging.
pub fn options(method: &Method) -> impl Iterator<Item = (&String, &Shape)> {
    let paging = ["pageToken", "maxResults", "returnPartialSuccess"];
    (method.query()).filter(move |(name, _)| !paging.contains(&name.as_str()))
}

pub fn client_config(config: &Config) -> InvokeResponse {
    let entry = |name: &str| (name.to_owned(), config.get(name).unwrap_or("").into());
    InvokeResponse::new(["project", "region", "zone"].map(entry).into())
}

pub async fn client_token(api: &Api) -> Result<InvokeResponse> {
    let token = Value::from(api.access_token().await?).into_secret();
    Ok(InvokeResponse::new(Properties::from([
        ("accessToken".into(), token),
        ("tokenType".into(), "Bearer".into()),
    ])))
}

pub async fn get(handler: Handler<'_>, args: &Properties) -> Result<InvokeResponse> {
    let request = match request(handler, handler.kind.get, args) {
        Ok(request) => request,
        Err(failure) => return Ok(InvokeResponse::failed(vec![failure])),
    };
    let work = async { outputs(handler, handler.api.send(&request).await?) };
    Ok(answer(handler.with_timeout(None, args, work).await?, args))
}

pub async fn list(handler: Handler<'_>, args: &Properties) -> Result<InvokeResponse> {
    let method = handler.kind.method("list");
    let method = method.ok_or_else(|| Error::new("Compute cannot list these resources"))?;
    let first = match request(handler, method, args) {
        Ok(request) => request,
        Err(failure) => return Ok(InvokeResponse::failed(vec![failure])),
    };
    let work = async {
        let (mut items, mut seen, mut request) = (Vec::new(), HashSet::new(), first.clone());
        loop {
            let page = handler.api.send(&request).await?;
            for item in page["items"].as_array().into_iter().flatten() {
                items.push(outputs(handler, item.clone())?.into());
            }
            let Some(token) = page["nextPageToken"].as_str().filter(|it| !it.is_empty()) else {
                return Ok(Properties::from([("items".into(), items.into())]));
            };
            if !seen.insert(token.to_owned()) {
                return Err(Error::new(format!("the pages of {} repeat", first.path)));
            }
            request = first.clone();
            request.with("pageToken", token);
        }
    };
    Ok(answer(handler.with_timeout(None, args, work).await?, args))
}

fn outputs(handler: Handler<'_>, reply: Json) -> Result<Properties> {
    let Kind {
        document, shape, ..
    } = handler.kind;
    let mut outputs = document.outputs(shape, reply)?;
    document.mark_secrets(shape, &mut outputs, None);
    Ok(outputs)
}

/// What a secret argument finds is a secret, since it repeats the argument.
fn answer(mut result: Properties, args: &Properties) -> InvokeResponse {
    if args.values().any(Value::contains_secret) {
        for value in result.values_mut() {
            *value = std::mem::take(value).into_secret();
        }
    }
    InvokeResponse::new(result)
}

fn request<'a>(
    handler: Handler<'a>,
    method: &'a Method,
    args: &Properties,
) -> Result<Request<'a>, Failure> {
    let config = &handler.api.config;
    let given = |name: &str| values::text(args, name).or(config.scope(name));
    let address = Address::of(method, given)?;
    let version = &handler.kind.document.version;
    let mut request = Request::new(&method.http_method, version, address.path(method));
    for (name, value) in values::revealed(args) {
        let fail = |reason: String| Failure::new(values::path(&name), reason);
        if options(method).any(|(option, _)| *option == name) {
            if value != Value::Null {
                request.with(&name, value.to_json().map_err(|it| fail(it.to_string()))?);
            }
        } else if !method.variables().any(|variable| variable == name) {
            return Err(fail("is not an argument of this function".into()));
        } else if !matches!(value, Value::String(_) | Value::Null) {
            return Err(fail(format!("must be a string, not {}", value.kind())));
        }
    }
    Ok(request)
}
