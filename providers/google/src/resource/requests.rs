//! The requests that carry out one step of an update.

use pulumi_provider::{Error, Properties, PropertyPath, Result, Segment, Value};

use super::job::Job;
use super::plan::{Plan, Step};
use super::{drift, lists};
use crate::api::Request;
use crate::discovery::{Method, Route, arguments, is_fingerprint, paths};
use crate::update_rules::List;
use crate::values;

impl<'a> Job<'a> {
    /// The requests for a step, which are none if the resource is already as it should be.
    pub fn requests(
        &self,
        plan: &Plan<'a>,
        step: &Step<'a>,
        now: &Properties,
    ) -> Result<Vec<Request<'a>>> {
        let kind = plan.kind;
        let now = &kind.document.readable(kind.shape, now);
        // The changes as a merge patch, and the resource as they would leave it.
        let (mut patch, mut whole) = (Properties::new(), now.clone());
        let mut changed = Vec::new();
        for path in &step.paths {
            let wanted = plan.target(path, now);
            if wanted.as_ref() != values::at(now, &path.0) || kind.is_write_only(&path.0) {
                let sent = wanted.clone().or_else(|| kind.default_at(&path.0));
                values::put(&mut patch, &path.0, Some(sent.unwrap_or_default()));
                values::put(&mut whole, &path.0, wanted);
                changed.push(path);
            }
        }
        let (method, request, body) = match step.route {
            _ if changed.is_empty() => return Ok(Vec::new()),
            Route::Items(list) => return self.item_requests(plan, list, now),
            Route::Update(method) => {
                let mut request = self.request(method)?;
                let mut body = update_body(plan, method, &mut request, &changed, patch, whole);
                let name = (!kind.is_numbered()).then_some("name");
                for path in paths!(kind, AlsoSends).chain(name) {
                    let PropertyPath(path) = path.parse()?;
                    let has_parent = path.len() == 1 || values::at(&body, &path[..1]).is_some();
                    if has_parent && values::at(&body, &path).is_none() {
                        values::put(&mut body, &path, values::at(now, &path).cloned());
                    }
                }
                (method, request, body)
            }
            Route::Setter(method, taken) => {
                let (mut request, mut body) = (self.request(method)?, Properties::new());
                for (path, argument) in arguments(taken) {
                    match values::at(&whole, &path.parse::<PropertyPath>()?.0) {
                        Some(value) if method.takes(argument) => {
                            request.with(argument, value.to_json()?)
                        }
                        value => body.extend(value.map(|it| (argument.into(), it.clone()))),
                    }
                }
                (method, request, body)
            }
            Route::Replace | Route::Refuse => {
                let path = PropertyPath(step.paths[0].0[..1].into());
                return Err(Error::new(format!("`{path}` cannot change in place")));
            }
        };
        Ok(vec![self.with_body(method, request, body, now)?])
    }

    fn item_requests(
        &self,
        plan: &Plan,
        list: &'static List,
        now: &Properties,
    ) -> Result<Vec<Request<'a>>> {
        let method = |verb: &str| self.handler.kind.method(&format!("{verb}{}", list.noun));
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for (live, wanted) in plan.merge(list).edits(now) {
            match (live, wanted, method("patch")) {
                (live, wanted, _) if live == wanted.as_ref() => {}
                (Some(live), Some(wanted), Some(patch)) => {
                    let mut request = self.item_request(patch, list, &wanted, live)?;
                    let cleared = cleared(live, &wanted);
                    if patch.takes("updateMask") && !cleared.is_empty() {
                        request.with("updateMask", cleared.join(","));
                    }
                    added.push(request);
                }
                (live, wanted, _) => {
                    if let Some((item, remove)) = live.zip(method("remove")) {
                        removed.push(self.item_request(remove, list, item, item)?);
                    }
                    if let Some((item, add)) = wanted.zip(method("add")) {
                        added.push(self.item_request(add, list, &item, &item)?);
                    }
                }
            }
        }
        Ok(match list.adds_first {
            true => [added, removed].concat(),
            false => [removed, added].concat(),
        })
    }

    /// A request about one item. The key of `named` goes in the query, if the method takes it there.
    fn item_request(
        &self,
        method: &'a Method,
        list: &List,
        item: &Value,
        named: &Value,
    ) -> Result<Request<'a>> {
        let document = self.handler.kind.document;
        let mut request = self.request(method)?;
        for key in list.keys.split(' ').filter(|key| method.takes(key)) {
            if let Some(value) = lists::field(named, key) {
                request.with(key, value.to_json()?);
            }
        }
        let body = item.as_object().cloned().unwrap_or_else(|| {
            // A link goes in a list, either as it is or as the only field of an object.
            let shape = method.request.as_ref();
            let each = shape.and_then(|it| document.child(it, list.name)?.items.as_deref());
            let wrapper = each.and_then(|it| document.resolve(it).properties.keys().next());
            let wrap = |key: &String| Properties::from([(key.clone(), item.clone())]).into();
            let item: Value = wrapper.map_or_else(|| item.clone(), wrap);
            Properties::from([(list.name.into(), vec![item].into())])
        });
        self.with_body(method, request, body, &Properties::new())
    }

    /// Completes a request with its body, and the fingerprints that the body can hold.
    fn with_body(
        &self,
        method: &Method,
        mut request: Request<'a>,
        mut body: Properties,
        now: &Properties,
    ) -> Result<Request<'a>> {
        let kind = self.handler.kind;
        if let Some(shape) = &method.request {
            // Another collection's method wants the fingerprint of another resource.
            let wanted = kind.document.resolve(shape).properties.keys();
            for name in wanted.filter(|name| is_fingerprint(name) && kind.owns(method)) {
                body.extend(now.get(name).map(|value| (name.clone(), value.clone())));
            }
            request.body = Some(kind.document.to_api(shape, &body)?);
        }
        Ok(request)
    }
}

/// Compute's update methods take the whole resource, or the values at `paths`, or the properties
/// in `updateMask`, or a merge patch.
fn update_body(
    plan: &Plan,
    method: &Method,
    request: &mut Request,
    changed: &[&PropertyPath],
    patch: Properties,
    mut whole: Properties,
) -> Properties {
    if method.takes("mostDisruptiveAllowedAction") {
        let action = if plan.may_restart {
            "RESTART"
        } else {
            "REFRESH"
        };
        request.with("mostDisruptiveAllowedAction", action);
    }
    if method.http_method == "PUT" {
        whole
    } else if method.takes("paths") {
        let mut body = Properties::new();
        for PropertyPath(path) in changed {
            let keys = path.iter().filter_map(|step| match step {
                Segment::Key(key) => Some(key.as_str()),
                _ => None,
            });
            request.with("paths", Vec::from_iter(keys).join("."));
            values::put(&mut body, path, values::at(&whole, path).cloned());
        }
        body
    } else if method.takes("updateMask") {
        let fields = patch.keys().filter_map(|it| plan.kind.shape.property(it));
        let mask = Vec::from_iter(fields.map(|(api, _)| api.as_str()));
        request.with("updateMask", mask.join(","));
        whole.retain(|name, _| patch.contains_key(name));
        drift::settable(&plan.kind, &whole)
    } else {
        patch
    }
}

/// The dotted paths of the fields that `live` has and `wanted` lacks.
fn cleared(live: &Value, wanted: &Value) -> Vec<String> {
    let fields = live.as_object().into_iter().flatten();
    let each = fields.flat_map(|(key, live)| match lists::field(wanted, key) {
        Some(wanted) => {
            Vec::from_iter(cleared(live, wanted).iter().map(|it| format!("{key}.{it}")))
        }
        None => vec![key.clone()],
    });
    each.collect()
}
