//! A schema without its documentation.
//!
//! An SDK that is to be published is never generated again, so only the sandbox and other SDKs read
//! its schema. They need no descriptions, which are most of a schema's size and, with their
//! unresolved markup, a worse copy of the SDK's own docs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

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

/// Compact JSON with sorted keys. It is written as it is read, since a tree of a large schema's
/// values is slow to build and to free.
pub fn schema(json: &[u8]) -> anyhow::Result<Vec<u8>> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut reader = serde_json::Deserializer::from_str(str::from_utf8(json)?);
    let mut bare = Vec::new();
    Copier(Role::Definition, &mut bare).deserialize(&mut reader)?;
    reader.end()?;
    Ok(bare)
}

/// What a value is to the schema.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A definition, or a list of them.
    Definition,
    ByName,
    Deprecation,
    Other,
}

impl Role {
    /// The role of a field of this value, unless the field goes.
    fn of_field(self, key: &str) -> Option<Role> {
        Some(match self {
            Role::Definition if key == "description" => return None,
            Role::Definition if key == "deprecationMessage" => Role::Deprecation,
            Role::Definition if NAMED.contains(&key) => Role::ByName,
            Role::Definition if ONE.contains(&key) => Role::Definition,
            Role::ByName => Role::Definition,
            _ => Role::Other,
        })
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Appends the value that it reads to a text.
struct Copier<'o>(Role, &'o mut Vec<u8>);

impl<'de> DeserializeSeed<'de> for Copier<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Copier<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        write(self.1, ())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        write(self.1, value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        write(self.1, value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        write(self.1, value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        write(self.1, value)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        // That there is a message is what marks a deprecation.
        let is_message = self.0 == Role::Deprecation && !text.is_empty();
        write(self.1, if is_message { "Deprecated." } else { text })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (role, out) = match self {
            Copier(Role::Definition, out) => (Role::Definition, out),
            Copier(_, out) => (Role::Other, out),
        };
        out.push(b'[');
        while items.next_element_seed(Copier(role, out))?.is_some() {
            out.push(b',');
        }
        close(out, b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Copier(role, out) = self;
        out.push(b'{');
        let (start, mut fields) = (out.len(), Vec::new());
        while let Some(Key(key)) = map.next_key()? {
            let Some(role) = role.of_field(&key) else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            let from = out.len() - start;
            write(out, &key)?;
            out.push(b':');
            map.next_value_seed(Copier(role, out))?;
            out.push(b',');
            fields.push((key, from..out.len() - start));
        }
        if !fields.is_sorted_by(|(a, _), (b, _)| a < b) {
            let written = out.split_off(start);
            // Of the fields with one key, the last counts.
            for field in BTreeMap::from_iter(fields).into_values() {
                out.extend(&written[field]);
            }
        }
        close(out, b'}');
        Ok(())
    }
}

fn write<E: Error>(out: &mut Vec<u8>, value: impl Serialize) -> Result<(), E> {
    serde_json::to_writer(out, &value).map_err(E::custom)
}

/// Ends a list or an object, each of whose items has a comma after it.
fn close(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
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
        let bare = schema(format!("\u{feff}{full}").as_bytes()).unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&bare).unwrap(),
            with(Value::Null, "Deprecated.")
        );
    }

    #[test]
    fn the_text_does_not_depend_on_how_the_schema_is_spelled() {
        let json = br#"{ "z": 0, "b": [1e2, -1, null, true, [], {}, ",", {"y": 1, "x": 2}],
            "\u003c": "\u003e\n", "descriptio\u006e": "gone", "z": {"description": "stays"} }"#;
        assert_eq!(
            String::from_utf8(schema(json).unwrap()).unwrap(),
            r#"{"<":">\n","b":[100.0,-1,null,true,[],{},",",{"x":2,"y":1}],"z":{"description":"stays"}}"#
        );
        assert!(schema(b"{} {}").is_err());
    }
}
