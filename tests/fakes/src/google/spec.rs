//! A Discovery document, as far as a server needs it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Spec {
    pub version: String,
    /// The query parameters that every method takes.
    pub parameters: BTreeMap<String, Shape>,
    pub schemas: BTreeMap<String, Shape>,
    resources: BTreeMap<String, Collection>,
}

#[derive(Deserialize)]
struct Collection {
    methods: BTreeMap<String, Method>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Method {
    pub id: String,
    pub http_method: String,
    pub flat_path: String,
    #[serde(default)]
    pub parameters: BTreeMap<String, Shape>,
    pub request: Option<Shape>,
    pub response: Option<Shape>,
}

/// A schema, a property or a parameter.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shape {
    #[serde(rename = "$ref")]
    pub reference: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub format: String,
    pub pattern: Option<String>,
    pub default: Option<String>,
    #[serde(rename = "enum")]
    pub choices: Vec<String>,
    pub properties: BTreeMap<String, Shape>,
    pub items: Option<Box<Shape>>,
    pub additional_properties: Option<Box<Shape>>,
    pub read_only: bool,
    pub annotations: Annotations,
    pub location: String,
    pub required: bool,
    pub repeated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Annotations {
    /// The methods that need the property.
    pub required: Vec<String>,
}

/// The method that a request calls.
pub struct Route<'a> {
    pub collection: &'a str,
    pub name: &'a str,
    pub method: &'a Method,
}

impl Spec {
    /// Reads a document once for all the servers of a process, because it is large.
    pub fn load(file: &Path) -> Result<Arc<Spec>> {
        static LOADED: Mutex<BTreeMap<PathBuf, Arc<Spec>>> = Mutex::new(BTreeMap::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(spec) = loaded.get(file) {
            return Ok(spec.clone());
        }
        let read = || anyhow::Ok(serde_json::from_str(&std::fs::read_to_string(file)?)?);
        let spec: Arc<Spec> = Arc::new(read().with_context(|| file.display().to_string())?);
        loaded.insert(file.to_owned(), spec.clone());
        Ok(spec)
    }

    /// Of the methods whose path fits, the one with the fewest variables.
    pub fn route(&self, verb: &str, path: &str) -> Option<Route<'_>> {
        let routes = self.resources.iter().flat_map(|(collection, methods)| {
            methods.methods.iter().map(move |(name, method)| Route {
                collection,
                name,
                method,
            })
        });
        routes
            .filter(|route| route.method.http_method == verb && route.method.fits(path))
            .min_by_key(|route| route.method.flat_path.matches('{').count())
    }

    /// The schema that a shape refers to, or else the shape.
    pub fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        let named = shape.reference.as_ref();
        named.and_then(|n| self.schemas.get(n)).unwrap_or(shape)
    }

    /// The schema of a collection's resources, if clients make them.
    pub fn resource(&self, collection: &str) -> Option<&Shape> {
        let insert = self.resources.get(collection)?.methods.get("insert")?;
        Some(self.resolve(insert.request.as_ref()?))
    }

    /// Whether a path names something that clients make, unlike a zone or a machine type.
    pub fn is_made_by_clients(&self, path: &str) -> bool {
        let route = self.route("GET", path);
        route.is_some_and(|route| route.name == "get" && self.resource(route.collection).is_some())
    }
}

impl Method {
    fn fits(&self, path: &str) -> bool {
        let mut given = path.split('/');
        let all_fit = self.flat_path.split('/').all(|wanted| {
            given
                .next()
                .is_some_and(|part| part == wanted || wanted.starts_with('{') && !part.is_empty())
        });
        all_fit && given.next().is_none()
    }

    /// The variables of a path that fits.
    pub fn variables<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        (self.flat_path.split('/').zip(path.split('/')))
            .filter_map(|(wanted, part)| Some((wanted.strip_prefix('{')?.strip_suffix('}')?, part)))
    }
}

impl Shape {
    /// The shape of a field of this object, or of a value of this map.
    pub fn field(&self, name: &str) -> Option<&Shape> {
        (self.properties.get(name)).or(self.additional_properties.as_deref())
    }
}
