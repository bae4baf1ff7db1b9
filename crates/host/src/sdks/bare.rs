//! A schema without its documentation.
//!
//! An SDK that is to be published is never generated again, so only the sandbox and other SDKs read
//! its schema. They need no descriptions, which are most of a schema's size and, with their
//! unresolved markup, a worse copy of the SDK's own docs.

use anyhow::Result;
use serde_json::Value;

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

pub fn schema(json: &[u8]) -> Result<Vec<u8>> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut schema = serde_json::from_slice(json)?;
    strip(&mut schema);
    Ok(serde_json::to_vec(&schema)?)
}

fn strip(definition: &mut Value) {
    if let Value::Array(definitions) = definition {
        return definitions.iter_mut().for_each(strip);
    }
    let Value::Object(fields) = definition else {
        return;
    };
    fields.remove("description");
    for (key, field) in fields {
        match field {
            // That there is a message is what marks a deprecation.
            Value::String(message) if key == "deprecationMessage" && !message.is_empty() => {
                *message = "Deprecated.".into();
            }
            Value::Object(named) if NAMED.contains(&&**key) => named.values_mut().for_each(strip),
            _ if ONE.contains(&&**key) => strip(field),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
        let bare = schema(format!("\u{feff}{full}").as_bytes()).unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&bare).unwrap(),
            with(Value::Null, "Deprecated.")
        );
    }
}
