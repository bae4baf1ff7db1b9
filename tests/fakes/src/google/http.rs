//! The routes: the API, its documents, the token endpoint, and projects' numbers.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::kit::{Control, Fate};
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{any, get, post};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};

use crate::google::cloud::Cloud;
use crate::google::methods::Call;
use crate::google::refusal::Refusal;
use crate::google::spec::Spec;
use crate::google::{ACCESS_TOKEN, token, validate};

/// When `wait` gives up. Compute takes up to two minutes, and promises no time at all.
const WAIT: Duration = Duration::from_secs(2);

pub struct Shared {
    pub control: Control,
    documents: PathBuf,
    cloud: Mutex<Cloud>,
}

impl Shared {
    pub fn new(documents: &std::path::Path) -> Self {
        let mut cloud = Cloud::default();
        cloud.page_size = 500;
        Self {
            control: Control::new(),
            documents: documents.to_owned(),
            cloud: Mutex::new(cloud),
        }
    }

    /// What the server holds at this moment.
    pub fn cloud(&self) -> MutexGuard<'_, Cloud> {
        let mut cloud = self.cloud.lock().unwrap_or_else(PoisonError::into_inner);
        cloud.settle();
        cloud
    }

    fn document(&self, version: &str) -> Result<PathBuf, Refusal> {
        let known = ["alpha", "beta", "v1"].contains(&version);
        let file = known.then(|| self.documents.join(format!("compute.{version}.json")));
        file.ok_or_else(|| Refusal::not_found(version))
    }
}

pub fn router(shared: Arc<Shared>) -> Router {
    let control = shared.control.clone();
    let routes = Router::new()
        .route("/compute/{version}/{*path}", any(api))
        .route("/discovery/v1/apis/compute/{version}/rest", get(document))
        .route("/token", post(token::exchange))
        .route("/v1/projects/{id}", get(project))
        .with_state(shared);
    control.watch(routes, |status| Refusal::standard(status).into_response())
}

async fn document(
    State(shared): State<Arc<Shared>>,
    Path(version): Path<String>,
) -> Result<Vec<u8>, Refusal> {
    std::fs::read(shared.document(&version)?).map_err(|_| Refusal::not_found(&version))
}

/// Resource Manager's `projects.get`.
async fn project(Path(id): Path<String>, headers: HeaderMap) -> Result<Json<Value>, Refusal> {
    authorize(&headers)?;
    let number = crate::google::project_number(&id);
    Ok(Json(json!({"projectId": id, "projectNumber": number})))
}

fn authorize(headers: &HeaderMap) -> Result<(), Refusal> {
    match headers.get(header::AUTHORIZATION) {
        Some(bearer) if *bearer == format!("Bearer {ACCESS_TOKEN}") => Ok(()),
        _ => Err(Refusal::standard(StatusCode::UNAUTHORIZED)),
    }
}

async fn api(
    State(shared): State<Arc<Shared>>,
    Extension(fate): Extension<Fate>,
    Path((version, path)): Path<(String, String)>,
    Query(query): Query<Vec<(String, String)>>,
    verb: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>, Refusal> {
    authorize(&headers)?;
    let violation = |what: String| {
        shared.control.violation(format!("{verb} {path}: {what}"));
        Refusal::bad("invalid", what)
    };
    // Google's front end answers this with 411.
    if verb == Method::POST && body.is_empty() && !headers.contains_key(header::CONTENT_LENGTH) {
        return Err(violation("POST requests require a Content-Length".into()));
    }
    let spec = Spec::load(&shared.document(&version)?);
    let spec = spec.map_err(|error| violation(format!("{error:#}")))?;
    let route = spec.route(verb.as_str(), &path);
    let mut call = Call {
        spec: &spec,
        route: route.ok_or_else(|| violation("There is no such method".into()))?,
        path: &path,
        query,
        body: match body.is_empty() {
            true => Value::Null,
            false => serde_json::from_slice(&body).map_err(|e| violation(e.to_string()))?,
        },
    };
    if let Some(shape) = &call.route.method.request {
        crate::google::json::quote_long_integers(&spec, shape, &mut call.body);
    }
    validate::request(&call).map_err(violation)?;
    if call.route.name == "wait" {
        let timer = (shared.cloud().operations.get(call.subject())).map(|it| it.timer.clone());
        if let Some(timer) = timer {
            let _ = tokio::time::timeout(WAIT, timer.finished()).await;
        }
    }
    let reply = call.answer(&mut shared.cloud(), &fate)?;
    validate::reply(&call, &reply).map_err(violation)?;
    Ok(Json(reply))
}
