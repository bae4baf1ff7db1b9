//! Removes the documentation from a schema.
//!
//! A stand-alone SDK is never generated again, so only the sandbox and other SDKs read its schema.
//! They need no descriptions, which are most of a schema's size and, with their unresolved markup,
//! a worse copy of the SDK's own docs.

use std::fmt;

use serde::Serialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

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
    Definitions::plain(&mut out).deserialize(&mut serde_json::Deserializer::from_slice(json))?;
    Ok(out)
}

/// Copies a definition, a list of them, or a map of them `by_name`. It writes as it reads, because a
/// tree of a large schema's values is slow to build and to free.
struct Definitions<'a> {
    by_name: bool,
    out: &'a mut Vec<u8>,
}

impl<'a> Definitions<'a> {
    fn plain(out: &'a mut Vec<u8>) -> Self {
        Definitions {
            by_name: false,
            out,
        }
    }

    fn write<E: Error>(&mut self, value: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(&mut *self.out, &value).map_err(E::custom)
    }

    fn close(self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for Definitions<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Definitions<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.out.push(b'[');
        while (items.next_element_seed(Definitions::plain(self.out))?).is_some() {
            self.out.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        self.out.push(b'{');
        while let Some(key) = fields.next_key::<String>()? {
            if key == "description" && !self.by_name {
                fields.next_value::<IgnoredAny>()?;
                continue;
            }
            self.write(&key)?;
            self.out.push(b':');
            let out = &mut *self.out;
            if self.by_name || ONE.contains(&&*key) {
                fields.next_value_seed(Definitions::plain(out))?;
            } else if NAMED.contains(&&*key) {
                fields.next_value_seed(Definitions { by_name: true, out })?;
            } else {
                let value = fields.next_value::<&RawValue>()?.get();
                // A message that is not empty is what marks a deprecation.
                let is_message = key == "deprecationMessage" && !["\"\"", "null"].contains(&value);
                out.extend(if is_message { "\"Deprecated.\"" } else { value }.as_bytes());
            }
            self.out.push(b',');
        }
        self.close(b'}');
        Ok(())
    }

    fn visit_unit<E: Error>(mut self) -> Result<(), E> {
        self.write(())
    }

    fn visit_bool<E: Error>(mut self, value: bool) -> Result<(), E> {
        self.write(value)
    }

    fn visit_i64<E: Error>(mut self, value: i64) -> Result<(), E> {
        self.write(value)
    }

    fn visit_u64<E: Error>(mut self, value: u64) -> Result<(), E> {
        self.write(value)
    }

    fn visit_f64<E: Error>(mut self, value: f64) -> Result<(), E> {
        self.write(value)
    }

    fn visit_str<E: Error>(mut self, value: &str) -> Result<(), E> {
        self.write(value)
    }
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
                "odd": {"items": null, "enum": [true, -1, 1, 0.5, "a\"b", []], "default": {}},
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
