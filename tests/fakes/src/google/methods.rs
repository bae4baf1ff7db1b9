//! The methods of a collection.

use std::collections::BTreeSet;

use crate::kit::Fate;
use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::google::cloud::{self, Cloud, Effect, Stored};
use crate::google::refusal::Refusal;
use crate::google::spec::{Route, Shape, Spec};
use crate::google::{json, links, quirks};

pub type Result<T> = std::result::Result<T, Refusal>;

pub struct Call<'a> {
    pub spec: &'a Spec,
    pub route: Route<'a>,
    pub path: &'a str,
    pub query: Vec<(String, String)>,
    pub body: Value,
}

impl Call<'_> {
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.query.iter().filter(move |(key, _)| key == name);
        named.map(|(_, value)| value.as_str())
    }

    pub fn one(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// The path without its last part, which is the name of a custom method.
    pub fn subject(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(path, _)| path)
    }

    pub fn answer(&self, cloud: &mut Cloud, fate: &Fate) -> Result<Value> {
        let operation = |cloud: &Cloud, path: &str| {
            let found = cloud.operations.get(path).map(|found| found.body.clone());
            found.ok_or_else(|| Refusal::not_found(path))
        };
        let mut reply = match self.route.name {
            "wait" => operation(cloud, self.subject())?,
            "get" if self.route.collection.ends_with("Operations") => operation(cloud, self.path)?,
            "get" => self.view(find(cloud, self.path)?)?,
            "list" => self.list(cloud)?,
            _ => {
                let path = self.mutate(cloud, fate)?;
                operation(cloud, &path)?
            }
        };
        links::show(&self.spec.version, &mut reply);
        Ok(reply)
    }

    pub fn shape(&self) -> Result<&Shape> {
        (self.spec.resource(self.route.collection)).ok_or_else(|| self.unsupported())
    }

    pub fn unsupported(&self) -> Refusal {
        let message = format!("The stand-in does not do this {}", self.route.method.id);
        Refusal::bad("unsupported", message)
    }

    /// A resource without the fields that only other versions have.
    fn view(&self, stored: &Stored) -> Result<Value> {
        let mut body = stored.body.clone();
        if stored.versions.iter().any(|it| *it != self.spec.version) {
            json::retain(self.spec, self.shape()?, &mut body, &|it, _| it.is_some());
        }
        Ok(body)
    }

    fn list(&self, cloud: &Cloud) -> Result<Value> {
        let filter = match self.one("filter") {
            Some(filter) => Some(filter.split_once('=').ok_or_else(|| self.unsupported())?),
            None => None,
        };
        let asked = self.one("maxResults").and_then(|most| most.parse().ok());
        let size = asked.unwrap_or(usize::MAX).clamp(1, cloud.page_size.max(1));
        let after = self.one("pageToken").unwrap_or_default();
        let mut rest = cloud.resources.iter().filter(|(path, stored)| {
            let place = path.rsplit_once('/');
            place.is_some_and(|(list, name)| list == self.path && name > after)
                && filter.is_none_or(|(field, wanted)| {
                    stored.body[field.trim()] == wanted.trim().trim_matches('"')
                })
        });
        let page = rest
            .by_ref()
            .take(size)
            .map(|(_, stored)| self.view(stored));
        let page = page.collect::<Result<Vec<_>>>()?;
        let mut reply = json!({"id": self.path, "selfLink": links::whole(self.path)});
        if let Some(last) = page.last() {
            if rest.next().is_some() {
                reply["nextPageToken"] = last["name"].clone();
            }
            reply["items"] = page.into();
        }
        Ok(reply)
    }

    /// Begins an operation, or finds the one that an earlier copy of the request began.
    fn mutate(&self, cloud: &mut Cloud, fate: &Fate) -> Result<String> {
        let id = self.one("requestId");
        if let Some(earlier) = id.and_then(|id| cloud.requests.get(id)) {
            return Ok(earlier.clone());
        }
        let target = self.target(cloud);
        let effect = match self.route.name {
            "insert" => Effect::Insert(self.insert(cloud, &target)?),
            _ if cloud.is_busy(&target) => {
                let message = format!("The resource '{target}' is not ready");
                return Err(Refusal::bad("resourceNotReady", message));
            }
            "delete" => delete(cloud, &target)?,
            _ => {
                let old = find(cloud, &target)?;
                let mut stored = old.clone();
                self.update(&mut stored.body)?;
                for field in &cloud.frozen {
                    stored.body[field] = old.body[field].clone();
                }
                Effect::Update(self.finish(cloud, &target, stored)?)
            }
        };
        let kind = quirks::operation_type(self.route.collection, self.route.name);
        let path = cloud.begin(kind, &target, effect, fate.start());
        if let Some((id, operation)) = id.zip(cloud.operations.get_mut(&path)) {
            operation.body["clientOperationId"] = id.into();
            cloud.requests.insert(id.to_owned(), path.clone());
        }
        Ok(path)
    }

    fn target(&self, cloud: &mut Cloud) -> String {
        let within = |name: Option<&str>| format!("{}/{}", self.path, name.unwrap_or_default());
        match self.route.name {
            "insert" if self.is_numbered() => within(Some(&cloud.next_id().to_string())),
            "insert" => within(self.body["name"].as_str()),
            "patch" | "update" if self.one("autoscaler").is_some() => {
                within(self.one("autoscaler"))
            }
            "patch" | "update" | "delete" => self.path.to_owned(),
            // A managed group's instance group is the same thing here.
            "setNamedPorts" => {
                (self.subject()).replace("/instanceGroups/", "/instanceGroupManagers/")
            }
            // The paths of some of a global proxy's methods lack its scope.
            _ if self.subject().split('/').count() == 4 && !self.is_numbered() => {
                self.subject().replace("/target", "/global/target")
            }
            _ => self.subject().to_owned(),
        }
    }

    /// Whether the call is about an organization's policy, whose name is a number of Compute's.
    pub fn is_numbered(&self) -> bool {
        self.path.starts_with("locations/")
    }

    /// The request's body without what only the server sets.
    pub fn given(&self) -> Result<Value> {
        let mut body = self.body.clone();
        let settable = |shape: Option<&Shape>, _: &Value| shape.is_some_and(|it| !it.read_only);
        json::retain(self.spec, self.shape()?, &mut body, &settable);
        Ok(body)
    }

    fn insert(&self, cloud: &mut Cloud, path: &str) -> Result<Stored> {
        if !self.body["name"].is_string() && !self.is_numbered() {
            return Err(Refusal::invalid("name", "A name is required."));
        }
        if cloud.resources.contains_key(path) {
            let message = format!("The resource '{path}' already exists");
            return Err(Refusal::new(StatusCode::CONFLICT, "alreadyExists", message));
        }
        let mut body = self.given()?;
        body["id"] = cloud.next_id().to_string().into();
        if self.is_numbered() {
            body["id"] = path.rsplit('/').next().into();
            body["name"] = body["id"].clone();
            body["parent"] = self.one("parentId").into();
        }
        body["creationTimestamp"] = cloud::now().into();
        body["selfLink"] = links::whole(path).into();
        cloud::locate(&mut body, &links::scope(path));
        for (name, shape) in &self.shape()?.properties {
            match name.as_str() {
                "kind" => body[name] = shape.default.clone().into(),
                "fingerprint" | "labelFingerprint" => body[name] = "".into(),
                "status" if shape.choices.contains(&"READY".into()) => body[name] = "READY".into(),
                _ => {}
            }
        }
        let stored = Stored {
            body,
            versions: BTreeSet::new(),
            uses: Vec::new(),
        };
        self.finish(cloud, path, stored)
    }

    /// Checks a resource as it is about to be, with its references.
    fn finish(&self, cloud: &Cloud, path: &str, mut stored: Stored) -> Result<Stored> {
        let resource = self.spec.route("GET", path);
        let shape = resource.and_then(|route| self.spec.resource(route.collection));
        let shape = shape.ok_or_else(|| self.unsupported())?;
        // Compute's replies hold no nulls, and no empty lists or maps.
        let is_set = |shape: Option<&Shape>, value: &Value| {
            let is_map = shape.is_some_and(|shape| shape.additional_properties.is_some());
            !(value.is_null() || *value == json!([]) || is_map && *value == json!({}))
        };
        json::retain(self.spec, shape, &mut stored.body, &is_set);
        quirks::finish(path, &mut stored.body)?;
        stored.versions.insert(self.spec.version.clone());
        stored.uses.clear();
        for (field, target) in links::expand(path, &mut stored.body) {
            let is_reference = !["selfLink", "instanceGroup"].contains(&field.as_str())
                && links::project(&target) == links::project(path)
                && self.spec.is_made_by_clients(&target);
            if is_reference {
                find(cloud, &target)?;
                stored
                    .uses
                    .extend(quirks::blocks_deletion(path, &field).then_some(target));
            }
        }
        Ok(stored)
    }
}

fn find<'a>(cloud: &'a Cloud, path: &str) -> Result<&'a Stored> {
    (cloud.resources.get(path)).ok_or_else(|| Refusal::not_found(path))
}

fn delete(cloud: &Cloud, path: &str) -> Result<Effect> {
    find(cloud, path)?;
    let mut resources = cloud.resources.iter();
    match resources.find(|(_, stored)| stored.uses.iter().any(|used| used == path)) {
        Some((user, _)) => Err(Refusal::bad(
            "resourceInUseByAnotherResource",
            format!("The resource '{path}' is already being used by '{user}'"),
        )),
        None => Ok(Effect::Delete),
    }
}
