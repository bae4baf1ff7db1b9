//! A known value on its way into a Rust type.

use std::fmt;

use pulumi_value::Value;

use super::{Expr, Source, Step};
use crate::run::{Failure, Resource};

/// A known value, and where it came from. It is the mode of the objects that `apply` is given.
#[derive(Clone)]
pub struct Plain {
    value: Value,
    origin: Source,
    /// Whether the code that reads it may see its secrets, because what that code returns is made
    /// secret in turn.
    trusted: bool,
    /// Whether it is known to hold no secret, so that messages may name the keys of its maps.
    public: bool,
}

impl Plain {
    /// A value for a closure whose result will be secret if this is.
    pub(crate) fn seen(value: Value, origin: Source) -> Plain {
        Plain {
            value,
            origin,
            trusted: true,
            public: false,
        }
    }

    /// A value for code that could not keep a secret.
    pub(crate) fn awaited(value: Value, origin: Source) -> Plain {
        Plain {
            value,
            origin,
            trusted: false,
            public: false,
        }
    }

    /// The same value, which is known to hold no secret.
    pub(crate) fn public(mut self) -> Plain {
        self.public = true;
        self
    }

    pub(crate) fn value(&self) -> &Value {
        &self.value
    }

    #[cfg(feature = "derive")]
    pub(crate) fn into_parts(self) -> (Value, Source, bool) {
        (self.value, self.origin, self.trusted)
    }

    pub(crate) fn is_null(&self) -> bool {
        *self.value.unwrapped() == Value::Null
    }

    /// The value itself. What stays wrapped as a secret cannot be read by mistake.
    pub(crate) fn into_value(self) -> Value {
        if self.trusted {
            self.value.revealed()
        } else {
            self.value
        }
    }

    fn child(&self, step: Option<Step>, value: Value) -> Plain {
        let origin = step.map_or_else(|| self.origin.clone(), |step| self.origin.step(step, true));
        Plain {
            value,
            origin,
            trusted: self.trusted,
            public: self.public,
        }
    }

    fn check(&self, secret: bool) -> Result<(), Failure> {
        match secret && !self.trusted {
            true => Err(Failure::new(format!(
                "{} is secret: read it as an output, which keeps it so",
                self.origin
            ))),
            false => Ok(()),
        }
    }

    /// Takes the value out from beneath its wrappers.
    fn open(&mut self) -> Result<Value, Failure> {
        loop {
            match std::mem::take(&mut self.value) {
                Value::Secret(inner) => self.value = self.check(true).map(|()| *inner)?,
                Value::Output(output) => self.value = output.value,
                value => return Ok(value),
            }
        }
    }

    fn mismatch(&self, found: &str, expected: &str) -> Failure {
        Failure::new(format!(
            "{} should be {expected}, but is {found}: `.untyped()` reads it as it is",
            self.origin
        ))
    }

    pub(crate) fn take<T>(
        mut self,
        expected: &str,
        read: fn(Value) -> Option<T>,
    ) -> Result<T, Failure> {
        let value = self.open()?;
        let found = value.kind();
        read(value).ok_or_else(|| self.mismatch(found, expected))
    }

    pub(crate) fn item(&self, index: usize) -> Result<Plain, Failure> {
        self.check(matches!(self.value, Value::Secret(_)))?;
        match self
            .value
            .unwrapped()
            .as_list()
            .and_then(|items| items.get(index))
        {
            Some(item) => Ok(self.child(Some(Step::Index(index)), item.clone())),
            None => Err(self.mismatch(
                self.value.kind(),
                &format!("a list of more than {index} items"),
            )),
        }
    }

    pub(crate) fn into_items(mut self) -> Result<Vec<Plain>, Failure> {
        match self.open()? {
            Value::List(items) => Ok(items
                .into_iter()
                .enumerate()
                .map(|(at, item)| self.child(Some(Step::Index(at)), item))
                .collect()),
            other => Err(self.mismatch(other.kind(), "a list")),
        }
    }

    pub(crate) fn into_entries(mut self) -> Result<Vec<(String, Plain)>, Failure> {
        match self.open()? {
            // A map's keys may be secret, so they stay out of the origin, which messages show.
            Value::Object(entries) => Ok(entries
                .into_iter()
                .map(|(key, value)| (self.public.then(|| Step::Key(key.clone())), key, value))
                .map(|(step, key, value)| (key, self.child(step, value)))
                .collect()),
            other => Err(self.mismatch(other.kind(), "a map")),
        }
    }

    /// Checks that it is an object. One that is secret stays wrapped, so `Debug` hides it.
    pub(crate) fn into_object(self) -> Result<Plain, Failure> {
        match self.value.unwrapped() {
            Value::Object(_) => Ok(self),
            other => Err(self.mismatch(other.kind(), "an object")),
        }
    }

    pub(crate) fn into_resource(mut self) -> Result<Resource, Failure> {
        match (self.open()?, self.origin.run()) {
            (Value::Resource(reference), Some(run)) => {
                Ok(Resource::from_reference(run, &reference))
            }
            (other, _) => Err(self.mismatch(other.kind(), "a resource")),
        }
    }

    pub(crate) fn into_json(self) -> Result<serde_json::Value, Failure> {
        self.check(self.value.contains_secret())?;
        let problem = self.complaint("JSON".into());
        self.value
            .revealed()
            .to_json()
            .map_err(|error| problem(&error))
    }

    /// Makes the failure for a value that is not what was expected.
    pub(crate) fn complaint(
        &self,
        expected: String,
    ) -> impl Fn(&dyn fmt::Display) -> Failure + use<> {
        let origin = self.origin.clone();
        move |reason| Failure::new(format!("{origin} cannot be read as {expected}: {reason}"))
    }

    /// Another value from the same place.
    pub(crate) fn replace(self, value: Value) -> Plain {
        Plain { value, ..self }
    }

    pub(crate) fn field(&self, key: &str) -> Plain {
        let field = self
            .value
            .unwrapped()
            .as_object()
            .and_then(|fields| fields.get(key));
        let field = field.cloned().unwrap_or_default();
        let secret = matches!(self.value, Value::Secret(_));
        self.child(
            Some(Step::Key(key.into())),
            if secret { field.into_secret() } else { field },
        )
    }

    pub(crate) fn absent(&self) -> Failure {
        Failure::new(format!(
            "{} is absent, though the schema says it is required: `.untyped()` reads the object as it is",
            self.origin
        ))
    }
}

impl From<Plain> for Expr {
    fn from(plain: Plain) -> Expr {
        plain.value.into()
    }
}

impl fmt::Debug for Plain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
