//! The dialect of JSON Schema in Linode's OpenAPI 3.0 document.
//!
//! It is stricter than the standard in one way: a property that no part of a schema names is a
//! departure, since a misspelt name is the mistake that we most want to find.

use std::collections::BTreeSet;

use serde_json::Value;

/// Keywords that say nothing about which values are valid, or that `mismatches` handles itself.
const PASSED_OVER: [&str; 14] = [
    "additionalProperties",
    "allOf",
    "default",
    "deprecated",
    "description",
    "example",
    // The service's times have no zone and its UUIDs no hyphens, so formats cannot be held to.
    "format",
    "items",
    "nullable",
    "properties",
    "readOnly",
    "required",
    "title",
    "writeOnly",
];

/// Adds each way in which `value` departs from `schema`, as `place: problem`.
pub fn mismatches(schema: &Value, value: &Value, at: &str, found: &mut BTreeSet<String>) {
    let parts = parts(schema);
    if value.is_null() {
        if !parts.iter().any(|part| part["nullable"] == true) {
            found.insert(format!("{at}: is null"));
        }
        return;
    }
    for (keyword, rule) in parts.iter().filter_map(|part| part.as_object()).flatten() {
        if !holds(keyword, rule, value) {
            found.insert(format!("{at}: breaks {keyword} {rule}"));
        }
    }
    for item in value.as_array().into_iter().flatten() {
        for schema in parts.iter().filter_map(|part| part.get("items")) {
            mismatches(schema, item, &format!("{at}[]"), found);
        }
    }
    let Some(object) = value.as_object() else {
        return;
    };
    let required = parts.iter().filter_map(|part| part["required"].as_array());
    for name in required.flatten().filter_map(Value::as_str) {
        if !object.contains_key(name) {
            found.insert(format!("{at}.{name}: is missing"));
        }
    }
    for (name, value) in object {
        let at = format!("{at}.{name}");
        match parts.iter().find_map(|part| part["properties"].get(name)) {
            Some(schema) => mismatches(schema, value, &at, found),
            None => drop(found.insert(format!("{at}: is unknown"))),
        }
    }
}

fn parts(schema: &Value) -> Vec<&Value> {
    let more = schema["allOf"].as_array().into_iter().flatten();
    std::iter::once(schema)
        .chain(more.flat_map(parts))
        .collect()
}

/// A keyword that this does not know never holds, so nothing goes unchecked in silence.
fn holds(keyword: &str, rule: &Value, value: &Value) -> bool {
    let size = match value {
        Value::String(text) => Some(text.chars().count() as f64),
        Value::Array(items) => Some(items.len() as f64),
        Value::Object(object) => Some(object.len() as f64),
        other => other.as_f64(),
    };
    match keyword {
        "type" => match value {
            Value::Number(number) => rule == "number" || rule == "integer" && !number.is_f64(),
            Value::String(_) => rule == "string",
            Value::Bool(_) => rule == "boolean",
            Value::Array(_) => rule == "array",
            Value::Object(_) | Value::Null => rule == "object",
        },
        "enum" => rule.as_array().is_some_and(|all| all.contains(value)),
        "minimum" | "minLength" | "minItems" => size >= rule.as_f64(),
        "maximum" | "maxLength" | "maxItems" | "maxProperties" => size <= rule.as_f64(),
        "pattern" => {
            let pattern = rule.as_str().and_then(|p| regress::Regex::new(p).ok());
            (pattern.zip(value.as_str()))
                .is_some_and(|(pattern, text)| pattern.find(text).is_some())
        }
        other => other.starts_with("x-") || PASSED_OVER.contains(&other),
    }
}
