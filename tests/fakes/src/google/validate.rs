//! Checks requests and replies against the document.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex_lite::Regex;
use serde_json::Value;

use crate::google::methods::Call;
use crate::google::spec::{Shape, Spec};

/// The first way in which a request departs from its method.
pub fn request(call: &Call) -> Result<(), String> {
    let method = call.route.method;
    for (name, text) in method.variables(call.path) {
        if let Some(shape) = method.parameters.get(name) {
            string(shape, text).map_err(|why| format!("Invalid value for '{name}': {why}"))?;
        }
    }
    for (name, text) in &call.query {
        let shape = (method.parameters.get(name))
            .filter(|shape| shape.location == "query")
            .or_else(|| call.spec.parameters.get(name))
            .ok_or_else(|| format!("Cannot bind query parameter '{name}'"))?;
        let fits = match shape.kind.as_str() {
            "string" => string(shape, text),
            _ => {
                let parsed = serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into());
                Walk::reply(call.spec).check(shape, &parsed, name)
            }
        };
        fits.map_err(|why| format!("Invalid value for '{name}': {why}"))?;
    }
    for (name, shape) in &method.parameters {
        match call.all(name).count() {
            0 if shape.required && shape.location == "query" => {
                return Err(format!("Required parameter '{name}' is missing"));
            }
            2.. if !shape.repeated => return Err(format!("Parameter '{name}' is repeated")),
            _ => {}
        }
    }
    if let Some(id) = call.one("requestId")
        && !uuid::Uuid::try_parse(id).is_ok_and(|id| !id.is_nil())
    {
        return Err("Invalid value for 'requestId': it is not a UUID".into());
    }
    let walk = Walk {
        spec: call.spec,
        method: Some(&method.id),
    };
    match (&method.request, &call.body) {
        (None, Value::Null) => Ok(()),
        (None, _) => Err("The method takes no body".into()),
        (Some(_), Value::Null) => Err("Required field 'resource' not specified".into()),
        (Some(shape), body) => walk.check(shape, body, "resource"),
    }
}

/// The first way in which a reply departs from its method.
pub fn reply(call: &Call, body: &Value) -> Result<(), String> {
    let shape = call.route.method.response.as_ref();
    let shape = shape.ok_or("the method has no reply")?;
    let mut body = body.clone();
    // The document's pattern for a policy's name does not allow for an organization's policies.
    if call.is_numbered() {
        crate::google::json::remove(&mut body, "name");
    }
    Walk::reply(call.spec).check(shape, &body, "reply")
}

struct Walk<'a> {
    spec: &'a Spec,
    /// For a request, its method: it may hold nulls, and must hold what the method requires.
    method: Option<&'a String>,
}

impl Walk<'_> {
    fn reply(spec: &Spec) -> Walk<'_> {
        Walk { spec, method: None }
    }

    fn check(&self, shape: &Shape, value: &Value, place: &str) -> Result<(), String> {
        let shape = self.spec.resolve(shape);
        let invalid = |why: String| format!("Invalid value for field '{place}': {why}");
        match (shape.kind.as_str(), value) {
            ("any", _) | ("boolean", Value::Bool(_)) | ("number", Value::Number(_)) => Ok(()),
            (_, Value::Null) if self.method.is_some() => Ok(()),
            ("string", Value::String(text)) => string(shape, text).map_err(invalid),
            ("integer", Value::Number(number)) => {
                integer(&shape.format, &number.to_string()).map_err(invalid)
            }
            ("array", Value::Array(items)) => {
                let each = shape.items.as_ref().ok_or("an array has no item type")?;
                let mut items = items.iter().enumerate();
                items.try_for_each(|(i, item)| self.check(each, item, &format!("{place}[{i}]")))
            }
            ("object", Value::Object(fields)) => {
                for (name, field) in fields {
                    let unknown = || format!("Unknown name \"{name}\" at '{place}'");
                    let shape = shape.field(name).ok_or_else(unknown)?;
                    self.check(shape, field, &format!("{place}.{name}"))?;
                }
                let missing = shape.properties.iter().find(|(name, property)| {
                    let required = &property.annotations.required;
                    self.method.is_some_and(|id| required.contains(id)) && value[name].is_null()
                });
                missing.map_or(Ok(()), |(name, _)| {
                    Err(format!("Required field '{place}.{name}' not specified"))
                })
            }
            (kind, _) => Err(invalid(format!("{value} is not of type {kind}"))),
        }
    }
}

fn string(shape: &Shape, text: &str) -> Result<(), String> {
    if !shape.choices.is_empty() && !shape.choices.iter().any(|choice| choice == text) {
        return Err(format!("'{text}' is not a member of the enum"));
    }
    if let Some(pattern) = &shape.pattern {
        let regex = Regex::new(&format!("^(?:{pattern})$")).map_err(|error| error.to_string())?;
        if !regex.is_match(text) {
            return Err(format!("'{text}'. Must be a match of regex '{pattern}'"));
        }
    }
    match shape.format.as_str() {
        "int64" | "uint64" => integer(&shape.format, text),
        "byte" if BASE64_STANDARD.decode(text).is_err() => Err(format!("'{text}' is not base64")),
        _ => Ok(()),
    }
}

fn integer(format: &str, text: &str) -> Result<(), String> {
    let fits = match format {
        "int32" => text.parse::<i32>().is_ok(),
        "uint32" => text.parse::<u32>().is_ok(),
        "uint64" => text.parse::<u64>().is_ok(),
        _ => text.parse::<i64>().is_ok(),
    };
    fits.then_some(())
        .ok_or_else(|| format!("'{text}' is not of type {format}"))
}
