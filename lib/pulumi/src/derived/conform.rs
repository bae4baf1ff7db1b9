//! Checks a value from outside the program against its type, and notes what is wrong with it.

use std::cell::RefCell;
use std::fmt;

use pulumi_value::{Properties, PropertyPath, Segment, Urn, Value};

use super::{Record, Ty};
use crate::error::Place;
use crate::run::Run;

/// Where the values that are read come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// A builder, which the compiler has checked.
    Builder,
    /// The value of an output, for a closure whose result will be secret if the value is.
    Closure,
    /// The program that uses a served component.
    Caller,
    /// The stack's configuration, in which any value may come as text.
    Config,
    /// Another stack, or a function. It may be newer than the reader, and have more fields.
    Elsewhere,
}

/// What is wrong with one value. It never quotes a secret.
pub(super) struct Problem {
    pub path: PropertyPath,
    pub kind: Kind,
}

pub(super) enum Kind {
    Missing { secret: bool },
    Invalid(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match &self.kind {
            Kind::Missing { .. } => "is missing",
            Kind::Invalid(reason) => reason,
        };
        match self.path.0.is_empty() {
            true => write!(f, "it {reason}"),
            false => write!(f, "`{}` {reason}", self.path),
        }
    }
}

pub(super) fn describe(problems: &[Problem]) -> String {
    let problems: Vec<_> = problems.iter().map(Problem::to_string).collect();
    problems.join("; ")
}

/// One reading of a struct.
pub(super) struct Reader {
    pub run: Option<Run>,
    pub at: Place,
    pub origin: Origin,
    pub problems: RefCell<Vec<Problem>>,
}

impl Reader {
    pub(super) fn new(run: Option<&Run>, at: Place, origin: Origin) -> Reader {
        Reader {
            run: run.cloned(),
            at,
            origin,
            problems: RefCell::default(),
        }
    }

    pub(super) fn note(&self, path: PropertyPath, kind: Kind) {
        self.problems.borrow_mut().push(Problem { path, kind });
    }

    /// Whoever gave a field that the struct lacks would believe that it has an effect.
    pub(super) fn note_strangers<'k>(
        &self,
        record: &Record,
        keys: impl Iterator<Item = &'k str>,
        path: &PropertyPath,
        secret: bool,
    ) {
        if !matches!(self.origin, Origin::Caller | Origin::Config) {
            return;
        }
        let known: Vec<_> = record.properties.iter().map(|known| known.name).collect();
        // Pulumi keeps names with two underscores for itself.
        for key in keys.filter(|key| !known.contains(key) && !key.starts_with("__")) {
            let reason = format!("is not one of the properties {known:?}");
            self.note(path.join(key_segment(key, secret)), Kind::Invalid(reason));
        }
    }

    /// The engine sends each configuration value as text, and a secret inside one as text too.
    pub(super) fn decode(&self, value: &mut Value, ty: &Ty) {
        match (&mut *value, ty) {
            _ if self.origin != Origin::Config => {}
            (Value::Secret(inner), _) => self.decode(inner, ty),
            (_, Ty::Optional(inner) | Ty::Later(inner)) => self.decode(value, inner),
            (_, Ty::Text | Ty::Enum(_)) => {}
            (Value::String(text), _) => {
                let json = serde_json::from_str(text).ok();
                match (json.and_then(|json| Value::from_json(json).ok()), ty) {
                    (Some(json @ (Value::List(_) | Value::Object(_))), _) => *value = json,
                    (None, _) | (_, Ty::Any) => {}
                    (Some(json), _) => *value = json,
                }
            }
            _ => {}
        }
    }

    /// Checks all that is known of a value, fills in defaults, and marks the secret fields.
    pub(super) fn conform(&self, value: &mut Value, ty: &Ty, path: &PropertyPath, secret: bool) {
        self.decode(value, ty);
        match (&mut *value, ty) {
            (Value::Secret(inner), _) => self.conform(inner, ty, path, true),
            (Value::Output(output), _) => self.conform(&mut output.value, ty, path, secret),
            (Value::Null, Ty::Optional(_)) => {}
            (_, Ty::Optional(inner) | Ty::Later(inner)) => self.conform(value, inner, path, secret),
            (Value::List(items), Ty::List(inner)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.conform(item, inner, &path.join(Segment::Index(index)), secret);
                }
            }
            (Value::Object(entries), Ty::Map(inner)) => {
                for (key, entry) in entries {
                    self.conform(entry, inner, &path.join(key_segment(key, secret)), secret);
                }
            }
            (Value::Object(fields), Ty::Object(record)) => {
                self.conform_fields(fields, record, path, secret);
            }
            (value, ty) => {
                if let Some(reason) = mismatch(value, ty) {
                    self.note(path.clone(), Kind::Invalid(reason));
                }
            }
        }
    }

    fn conform_fields(
        &self,
        fields: &mut Properties,
        record: &Record,
        path: &PropertyPath,
        secret: bool,
    ) {
        self.note_strangers(record, fields.keys().map(String::as_str), path, secret);
        for property in record.properties {
            let (ty, path) = (
                (property.ty)(),
                path.join(Segment::Key(property.name.into())),
            );
            let given = fields.remove(property.name);
            let given = given.filter(|value| *value.unwrapped() != Value::Null);
            match given.or_else(|| property.default_value()) {
                Some(mut value) => {
                    if property.secret {
                        value = value.into_secret();
                    }
                    self.conform(&mut value, &ty, &path, secret);
                    fields.insert(property.name.into(), value);
                }
                None if ty.is_optional() => {}
                None => {
                    let secret = property.secret;
                    self.note(path, Kind::Missing { secret });
                }
            }
        }
    }
}

/// The keys in a secret are secret too.
pub(super) fn key_segment(key: &str, secret: bool) -> Segment {
    match secret {
        true => Segment::Each,
        false => Segment::Key(key.into()),
    }
}

/// Why a value is not of a type, if its top alone shows that.
pub(super) fn mismatch(value: &Value, ty: &Ty) -> Option<String> {
    let expected = match (value, ty) {
        (_, Ty::Optional(inner) | Ty::Later(inner)) => return mismatch(value, inner),
        (Value::Unknown, _)
        | (_, Ty::Any)
        | (Value::Bool(_), Ty::Bool)
        | (Value::Number(_), Ty::Number)
        | (Value::String(_) | Value::ByteString(_), Ty::Text)
        | (Value::Asset(_), Ty::Asset)
        | (Value::Archive(_), Ty::Asset | Ty::Archive) => return None,
        (_, Ty::Integer) if value.as_i64().is_some() => return None,
        (_, Ty::Enum(all)) => {
            let listed = all
                .choices
                .iter()
                .any(|one| value.as_str() == Some(one.value));
            return (!listed).then(|| all.complaint());
        }
        (Value::Resource(reference), Ty::Resource(info)) => {
            let found = Urn::parse(&reference.urn).map_or("", |urn| urn.token());
            let fits = found == info.token || info.aliases.contains(&found);
            return (!fits).then(|| format!("should be a {}, but is a {found}", info.token));
        }
        (_, Ty::Bool) => "a boolean",
        (_, Ty::Integer) => "an integer",
        (_, Ty::Number) => "a number",
        (_, Ty::Text) => "a string",
        (_, Ty::Asset) => "an asset",
        (_, Ty::Archive) => "an archive",
        (_, Ty::List(_)) => "a list",
        (_, Ty::Map(_)) => "a map",
        (_, Ty::Object(_)) => "an object",
        (_, Ty::Resource(_)) => "a resource",
    };
    Some(should_be(expected, value))
}

pub(super) fn should_be(expected: &str, value: &Value) -> String {
    format!("should be {expected}, but is {}", value.kind())
}
