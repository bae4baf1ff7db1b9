//! What the framework itself keeps in a stack, beside a resource's inputs and its state.

use crate::{Error, Properties, Result, Value};

/// The engine's display hides a property whose name begins so.
const KEY: &str = "__rust";

/// The version of the notes themselves.
const FORMAT: i32 = 1;

/// One of the two sets of properties that a stack holds for a resource. They are upgraded apart,
/// since the engine stores new inputs beside an old state when nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// Its last inputs.
    Inputs,
    /// Its last state.
    State,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// The resource's `VERSION` when this was written.
    pub version: u32,
    /// In inputs: the physical name, if the program did not choose it. It may be a secret.
    pub auto_name: Option<Value>,
    /// In inputs: they were worked out from the state, and no program has confirmed them yet.
    pub imported: bool,
    /// In a state: a create or an update stopped part of the way.
    pub incomplete: bool,
}

impl Notes {
    pub fn take(properties: &mut Properties) -> Result<Notes> {
        let notes = properties.remove(KEY).unwrap_or_default();
        let name = notes
            .unwrapped()
            .as_object()
            .and_then(|notes| notes.get("autoName"));
        let auto_name = name.filter(|name| is_name(name)).cloned();
        let Value::Object(notes) = notes.revealed() else {
            return Ok(Notes::default());
        };
        let number = |name: &str| notes.get(name).and_then(Value::as_i64).unwrap_or(0);
        let flag = |name: &str| notes.get(name) == Some(&Value::Bool(true));
        if number("format") > FORMAT.into() {
            return Err(too_new());
        }
        Ok(Notes {
            version: number("version").try_into()?,
            auto_name,
            imported: flag("imported"),
            incomplete: flag("incomplete"),
        })
    }

    /// The properties with the notes that they have, or else with these.
    pub fn unless_present(self, properties: Properties) -> Properties {
        match properties.contains_key(KEY) {
            true => properties,
            false => self.onto(properties),
        }
    }

    /// The properties with these notes, if there is anything to note. Empty ones get them too,
    /// since a read that brings no properties at all is an import.
    pub fn onto(self, mut properties: Properties) -> Properties {
        if self != Notes::default() || properties.is_empty() {
            let notes = [
                ("format", Some(FORMAT.into())),
                ("version", Some(f64::from(self.version).into())),
                ("autoName", self.auto_name),
                ("imported", self.imported.then_some(true.into())),
                ("incomplete", self.incomplete.then_some(true.into())),
            ];
            let notes = notes.into_iter();
            let notes = notes.filter_map(|(name, value)| Some((name.to_owned(), value?)));
            properties.insert(KEY.to_owned(), Value::Object(notes.collect()));
        }
        properties
    }
}

/// Whether the value is known text, be it a secret or not.
pub fn is_name(value: &Value) -> bool {
    value.unwrapped().as_str().is_some()
}

fn too_new() -> Error {
    Error::new("a newer release of this provider wrote the resource's state: use that release")
}

/// Takes the notes off stored properties, and brings those up to `version`.
pub fn open(
    mut properties: Properties,
    stored: Stored,
    version: u32,
    upgrade: fn(u32, Stored, &mut Properties) -> Result<()>,
) -> Result<(Properties, Notes)> {
    let mut notes = Notes::take(&mut properties)?;
    if notes.version > version {
        return Err(too_new());
    }
    if !properties.is_empty() {
        for from in notes.version..version {
            upgrade(from, stored, &mut properties).map_err(|error| {
                Error::new(format!(
                    "cannot upgrade the state from version {from}: {error}"
                ))
            })?;
        }
    }
    notes.version = version;
    Ok((properties, notes))
}
