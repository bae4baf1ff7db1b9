//! Removes the documentation from a schema.
//!
//! A stand-alone SDK is never generated again, so only the sandbox and other SDKs read its schema.
//! They need no descriptions, which are most of a schema's size and, with their unresolved markup,
//! a worse copy of the SDK's own docs.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

/// The deepest level that is searched. The schema's parser refuses definitions below it.
const MAX_DEPTH: usize = 128;

/// The fields that hold one definition, or a list of them.
const ONE: [&str; 12] = [
    "additionalProperties",
    "config",
    "enum",
    "inputs",
    "items",
    "listInputs",
    "objectTypeSpec",
    "oneOf",
    "outputs",
    "provider",
    "returnType",
    "stateInputs",
];

/// The fields that hold definitions by name, where `description` is a name like any other.
const NAMED: [&str; 6] = [
    "functions",
    "inputProperties",
    "properties",
    "resources",
    "types",
    "variables",
];

/// Returns a schema without descriptions, and with a fixed text in each deprecation message.
pub fn strip_docs(json: &[u8]) -> serde_json::Result<Vec<u8>> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut out = Vec::new();
    copy(serde_json::from_slice(json)?, false, 0, &mut out)?;
    Ok(out)
}

/// Copies a definition, a list of them, or a map of them `by_name`. It parses one level at a time,
/// because a tree of a large schema's values is slow to build and to free.
fn copy(json: &RawValue, by_name: bool, depth: usize, out: &mut Vec<u8>) -> serde_json::Result<()> {
    let json = json.get();
    if json.starts_with('[') && depth < MAX_DEPTH {
        out.push(b'[');
        for item in serde_json::from_str::<Vec<&RawValue>>(json)? {
            copy(item, false, depth + 1, out)?;
            out.push(b',');
        }
        out.pop_if(|last| *last == b',');
        out.push(b']');
    } else if json.starts_with('{') && depth < MAX_DEPTH {
        let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
        if !by_name {
            fields.remove("description");
        }
        out.push(b'{');
        for (key, value) in fields {
            serde_json::to_writer(&mut *out, &key)?;
            out.push(b':');
            match &*key {
                key if by_name || ONE.contains(&key) => copy(value, false, depth + 1, out)?,
                key if NAMED.contains(&key) => copy(value, true, depth + 1, out)?,
                // A message that is not empty is what marks a deprecation.
                "deprecationMessage" if !["\"\"", "null"].contains(&value.get()) => {
                    out.extend(b"\"Deprecated.\"");
                }
                _ => out.extend(value.get().as_bytes()),
            }
            out.push(b',');
        }
        out.pop_if(|last| *last == b',');
        out.push(b'}');
    } else {
        out.extend(json.as_bytes());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn documentation_goes_and_what_is_only_named_like_it_stays() {
        let with = |docs: Value, deprecation: &str| {
            let described = |mut definition: Value| {
                if !docs.is_null() {
                    definition["description"] = docs.clone();
                }
                definition
            };
            let properties = json!({
                "description": described(json!({"type": "string", "default": "description"})),
                "items": described(json!({"deprecationMessage": deprecation})),
                "source": {"discriminator": {"mapping": {"description": "#/types/a:index:T"}}},
            });
            let object = described(json!({"properties": properties}));
            described(json!({
                "config": {"variables": properties},
                "provider": described(json!({"inputProperties": properties})),
                "resources": {"a:index:R": {"properties": properties, "stateInputs": object}},
                "functions": {"a:index:f": described(json!({"inputs": object, "outputs": object}))},
                "types": {"a:index:T": object, "a:index:E": {"enum": [described(json!({}))]}},
            }))
        };
        let full = with("See {{% ref #/types/a:index:T %}}.".into(), "Use another.");
        let stripped = strip_docs(format!("\u{feff}{full}").as_bytes()).unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&stripped).unwrap(),
            with(Value::Null, "Deprecated.")
        );
    }
}
