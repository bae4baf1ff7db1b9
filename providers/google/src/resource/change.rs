//! Changes in place: each goes to the method that makes it, and is then looked for in the resource.

use std::collections::BTreeMap;

use backon::BackoffBuilder;
use pulumi_provider::{Error, Properties, PropertyPath, Result, Segment, Value};

use super::diff::{is_blank, same};
use super::drift;
use super::job::Job;
use crate::api::Request;
use crate::discovery::{Kind, Method, Route, is_fingerprint};
use crate::knowledge::Fact;
use crate::values;

/// One request's share of an update.
struct Step<'a> {
    route: Route<'a>,
    paths: Vec<PropertyPath>,
}

impl<'a> Job<'a> {
    /// Makes the resource agree with the inputs at these paths.
    pub async fn change(&mut self, paths: Vec<PropertyPath>, mut now: Properties) -> Result<()> {
        let kind = self.site.kind;
        let before = now.clone();
        for step in steps(&kind, &paths) {
            let mut pauses = self.site.api.pauses().build();
            while let Some(request) = self.request_for(&step, &now)? {
                let done = self.run(&request).await;
                let stale = done.as_ref().is_err_and(|it| it.status() == Some(412));
                match pauses.next().filter(|_| stale) {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => done?,
                }
                now = self.fetch_existing().await?;
                if !stale {
                    break;
                }
            }
        }

        let passed_over: Vec<_> = (paths.iter())
            .filter(|path| self.is_passed_over(path, &before, &now))
            .filter_map(|path| Some(format!("`{}`", PropertyPath(path.0.get(..1)?.into()))))
            .collect();
        if !passed_over.is_empty() {
            return Err(Error::new(format!(
                "Compute accepted the update and did not change {}: undo the change, or replace \
                 the resource with `pulumi up --replace`",
                passed_over.join(", ")
            )));
        }
        // Drift that this update did not mend must be left for a refresh to find.
        let recorded = values::revealed(&self.properties);
        for moved in drift::moved(&kind, &recorded, &before) {
            let overlaps =
                |it: &PropertyPath| it.0.starts_with(&moved.0) || moved.0.starts_with(&it.0);
            if !paths.iter().any(overlaps) {
                values::put(&mut now, &moved.0, values::at(&recorded, &moved.0).cloned());
            }
        }
        self.properties = now;
        Ok(())
    }

    /// Whether what is at a path is as it was, and lacks something that the inputs ask for.
    fn is_passed_over(&self, path: &PropertyPath, before: &Properties, now: &Properties) -> bool {
        let seen = values::at(now, &path.0);
        let wanted = values::at(self.inputs, &path.0);
        values::at(before, &path.0) == seen && wanted.is_some_and(|it| self.lacks(path, it, seen))
    }

    fn lacks(&self, path: &PropertyPath, wanted: &Value, seen: Option<&Value>) -> bool {
        if self.site.kind.is_write_only(&path.0) {
            return false;
        }
        match (wanted.unwrapped(), seen) {
            (Value::Object(wanted), Some(Value::Object(seen))) => wanted.iter().any(|(key, it)| {
                self.lacks(&path.join(Segment::Key(key.clone())), it, seen.get(key))
            }),
            (Value::List(wanted), Some(Value::List(seen))) => {
                let each = path.join(Segment::Each);
                let is_missing = |it| seen.iter().all(|seen| self.lacks(&each, it, Some(seen)));
                wanted.len() != seen.len() || wanted.iter().any(is_missing)
            }
            (Value::String(wanted), Some(Value::String(seen)))
                if wanted.eq_ignore_ascii_case(seen) =>
            {
                false
            }
            (wanted, Some(seen)) => !same(&path.0, wanted, seen, self.project()),
            (wanted, None) => !is_blank(wanted),
        }
    }

    fn project(&self) -> &str {
        values::text(self.inputs, "project").unwrap_or_default()
    }

    /// The request for a step, unless the resource is already as the step would leave it.
    fn request_for(&self, step: &Step<'a>, now: &Properties) -> Result<Option<Request<'a>>> {
        let kind = self.site.kind;
        let (mut patch, mut whole) = (Properties::new(), now.clone());
        for path in &step.paths {
            let wanted = values::at(self.inputs, &path.0)
                .cloned()
                .map(Value::revealed);
            if wanted.as_ref() != values::at(now, &path.0) || kind.is_write_only(&path.0) {
                values::put(
                    &mut patch,
                    &path.0,
                    Some(wanted.clone().unwrap_or_default()),
                );
                values::put(&mut whole, &path.0, wanted);
            }
        }
        if patch.is_empty() {
            return Ok(None);
        }
        let (method, mut request, mut body) = match step.route {
            Route::Update(method) => {
                let mut request = self.request(method)?;
                let mut body = update_body(&kind, method, &mut request, step, patch, whole);
                body.extend(
                    now.get_key_value("name")
                        .map(|(k, v)| (k.clone(), v.clone())),
                );
                (method, request, body)
            }
            Route::Setter {
                method,
                argument,
                depth,
            } => {
                let mut request = self.request(method)?;
                let mut body = Properties::new();
                match values::at(&whole, &step.paths[0].0[..depth]) {
                    Some(value) if method.takes(argument) => {
                        request.with(argument, value.to_json()?)
                    }
                    Some(value) => drop(body.insert(argument.into(), value.clone())),
                    None => {}
                }
                (method, request, body)
            }
            Route::Replace => {
                let path = PropertyPath(step.paths[0].0[..1].into());
                return Err(Error::new(format!("`{path}` cannot change in place")));
            }
        };
        if let Some(shape) = &method.request {
            // Another collection's method wants the fingerprint of another resource.
            let is_own = kind.owns(method);
            let wanted = kind.document.resolve(shape).properties.keys();
            for name in wanted.filter(|name| is_own && is_fingerprint(name)) {
                body.extend(now.get(name).map(|value| (name.clone(), value.clone())));
            }
            request.body = Some(kind.document.to_api(shape, &body)?);
        }
        Ok(Some(request))
    }
}

/// Groups paths by request. The resource's own update is first, so that a group that grows does so
/// from its new template.
fn steps<'a>(kind: &Kind<'a>, paths: &[PropertyPath]) -> impl Iterator<Item = Step<'a>> + use<'a> {
    let mut steps = BTreeMap::new();
    for path in paths {
        let route = kind.route(&path.0);
        let key = match route {
            Route::Update(_) if !kind.shape.is(&Fact::OnePathAtATime) => Vec::new(),
            Route::Setter { depth, .. } => path.0[..depth].to_vec(),
            _ => path.0.clone(),
        };
        let paths = Vec::new();
        let step = steps.entry(key).or_insert(Step { route, paths });
        step.paths.push(path.clone());
    }
    steps.into_values()
}

/// Compute updates in four ways. `patch` holds the changes, with nulls, and `whole` their result.
fn update_body(
    kind: &Kind,
    method: &Method,
    request: &mut Request,
    step: &Step,
    patch: Properties,
    mut whole: Properties,
) -> Properties {
    if method.http_method == "PUT" {
        return whole;
    }
    if kind.shape.is(&Fact::OnePathAtATime) {
        let path = &step.paths[0].0;
        let keys = path.iter().filter_map(|step| match step {
            Segment::Key(key) => Some(key.as_str()),
            _ => None,
        });
        request.with("paths", keys.collect::<Vec<_>>().join("."));
        let mut body = Properties::new();
        values::put(&mut body, path, values::at(&whole, path).cloned());
        return body;
    }
    if !method.takes("updateMask") {
        return patch;
    }
    let fields = patch.keys().filter_map(|name| kind.shape.property(name));
    let mask: Vec<_> = fields.map(|(api, _)| api.as_str()).collect();
    request.with("updateMask", mask.join(","));
    whole.retain(|name, _| patch.contains_key(name));
    drift::settable(kind, &whole)
}
