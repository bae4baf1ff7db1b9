//! A Discovery document, and the names that `google-native` gives to what is in it.

mod convert;
mod kind;
mod route;
mod store;

use std::collections::BTreeMap;

use serde::Deserialize;

pub use kind::Kind;
pub(crate) use route::paths;
pub use route::{Route, arguments};
pub use store::Documents;

use crate::knowledge::{FACTS, Fact, RFC_1035};

/// The versions of the API.
pub const VERSIONS: [&str; 3] = ["alpha", "beta", "v1"];

#[derive(Deserialize)]
pub struct Document {
    pub id: String,
    pub version: String,
    pub revision: String,
    pub schemas: BTreeMap<String, Shape>,
    pub resources: BTreeMap<String, Collection>,
}

#[derive(Deserialize)]
pub struct Collection {
    #[serde(default)]
    pub methods: BTreeMap<String, Method>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Method {
    pub description: String,
    pub http_method: String,
    path: String,
    flat_path: Option<String>,
    pub parameters: BTreeMap<String, Shape>,
    pub request: Option<Shape>,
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
    pub description: String,
    pub pattern: Option<String>,
    #[serde(rename = "enum")]
    pub choices: Vec<String>,
    pub enum_descriptions: Vec<String>,
    pub properties: BTreeMap<String, Shape>,
    pub items: Option<Box<Shape>>,
    pub additional_properties: Option<Box<Shape>>,
    pub deprecated: bool,
    pub required: bool,
    location: String,
    read_only: bool,
    #[serde(skip)]
    pub facts: Vec<&'static Fact>,
}

impl Document {
    /// Parses a document, and adds what we know to it.
    pub fn parse(text: &str) -> serde_json::Result<Document> {
        let mut document: Document = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        for (schema, property, fact) in FACTS {
            let schema = document.schemas.get_mut(*schema);
            if let Some(shape) = schema.and_then(|it| it.properties.get_mut(*property)) {
                shape.facts.push(fact);
            }
        }
        let schemas = document.schemas.values_mut();
        for name in schemas.filter_map(|schema| schema.properties.get_mut("name")) {
            if name.pattern.is_none() && name.description.contains("RFC1035") {
                name.facts.push(&RFC_1035);
            }
        }
        Ok(document)
    }

    /// The schema that a shape refers to, or else the shape.
    pub fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        let named = shape.reference.as_ref();
        named.and_then(|n| self.schemas.get(n)).unwrap_or(shape)
    }

    /// The shape of an object's field, or of a map's value.
    pub fn child<'a>(&'a self, shape: &'a Shape, key: &str) -> Option<&'a Shape> {
        let shape = self.resolve(shape);
        let property = shape.property(key).map(|(_, property)| property);
        property.or(shape.additional_properties.as_deref())
    }
}

impl Method {
    /// The path below the version, with `{variables}`.
    pub fn template(&self) -> &str {
        self.flat_path.as_deref().unwrap_or(&self.path)
    }

    /// The SDK's names of the path's variables, in order.
    pub fn variables(&self) -> impl Iterator<Item = String> {
        self.template().split('/').filter_map(variable)
    }

    /// The query parameters that a program may give.
    pub fn query(&self) -> impl Iterator<Item = (&String, &Shape)> {
        let parameters = self.parameters.iter();
        parameters.filter(|(name, shape)| shape.location == "query" && *name != "validateOnly")
    }

    pub fn takes(&self, parameter: &str) -> bool {
        self.query().any(|(name, _)| name == parameter)
    }
}

/// The SDK's name for one part of a template, if it is a variable.
pub fn variable(part: &str) -> Option<String> {
    let name = part.strip_prefix('{')?.strip_suffix('}')?;
    Some(match name.strip_suffix("sId") {
        Some(singular) => format!("{singular}Id"),
        None => name.to_owned(),
    })
}

impl Shape {
    /// A property and its name in the API, by that name or the SDK's.
    pub fn property(&self, name: &str) -> Option<(&String, &Shape)> {
        (self.properties.get_key_value(name))
            .or_else(|| (self.properties.iter()).find(|(api, _)| sdk_name(api) == name))
    }

    pub fn is(&self, fact: &Fact) -> bool {
        self.facts.contains(&fact)
    }

    /// Whether a program may set this property. Fingerprints are ours to send.
    pub fn is_input(&self, name: &str) -> bool {
        let output_only = self.read_only || self.is_marked("output only");
        self.is(&Fact::Settable) || !(output_only || is_fingerprint(name))
    }

    /// Whether a reply may lack this property, or disguise it, though it was given.
    pub fn is_write_only(&self) -> bool {
        self.is_marked("input only") || self.is(&Fact::Secret) || self.is(&Fact::WriteOnly)
    }

    /// Whether its description says that nothing changes this property once its resource exists.
    pub fn is_immutable(&self) -> bool {
        let prose = self.description.replace('\n', " ");
        let phrases = [
            "Immutable.",
            "set only at resource creation",
            "only be set at resource creation",
        ];
        phrases.iter().any(|phrase| prose.contains(phrase))
    }

    fn is_marked(&self, mark: &str) -> bool {
        let start = self.description.trim_start_matches('[').get(..mark.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(mark))
    }
}

pub fn is_fingerprint(name: &str) -> bool {
    name == "fingerprint" || name.ends_with("Fingerprint")
}

/// A property's name in the SDK.
pub fn sdk_name(api: &str) -> String {
    match api.strip_prefix("IP") {
        Some(rest) => format!("ip{rest}"),
        None if api == "projectId" => "project".into(),
        None => api.into(),
    }
}

/// A name with its first letter in upper case, and the rest as it is.
pub fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().map(|first| first.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}
