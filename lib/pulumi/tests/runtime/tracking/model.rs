//! What an output must come to, worked out with no help from the runtime.

use std::collections::BTreeSet;

use pulumi::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fact {
    /// It may hold unknowns, but no secret wrappers.
    pub value: Value,
    pub secret: bool,
    /// The names of the resources that it depends on.
    pub needs: BTreeSet<String>,
}

impl Fact {
    pub fn of(value: impl Into<Value>) -> Fact {
        Fact::default().is(value)
    }

    /// Another value, computed from this one.
    pub fn is(&self, value: impl Into<Value>) -> Fact {
        Fact {
            value: value.into(),
            ..self.clone()
        }
    }

    pub fn secret(self, secret: bool) -> Fact {
        Fact { secret, ..self }
    }

    /// It depends on this resource too.
    pub fn needing(mut self, resource: &str) -> Fact {
        self.needs.insert(resource.into());
        self
    }

    /// It has passed through this resource, which stands for all that it depended on.
    pub fn through(&self, resource: &str) -> Fact {
        let fact = Fact::of(self.value.clone());
        fact.secret(self.secret).needing(resource)
    }

    /// It was computed from `other` too.
    pub fn and(mut self, other: &Fact) -> Fact {
        self.secret |= other.secret;
        self.needs.extend(other.needs.iter().cloned());
        self
    }

    pub fn is_known(&self) -> bool {
        !self.value.contains_unknown()
    }

    /// What code gives that needs all of the value.
    pub fn then(&self, code: impl FnOnce(&Value) -> Fact) -> Fact {
        match self.is_known() {
            true => code(&self.value).and(self),
            false => self.is(Value::Unknown),
        }
    }

    pub fn map<V: Into<Value>>(&self, code: impl FnOnce(&Value) -> V) -> Fact {
        self.then(|value| Fact::of(code(value)))
    }

    /// A part of it, which needs no other part to be known.
    pub fn part(&self, pick: impl FnOnce(&Value) -> Value) -> Fact {
        match &self.value {
            Value::Unknown => self.clone(),
            value => self.is(pick(value)),
        }
    }

    /// What a function echoes. A preview calls none that depends on a resource yet to be made.
    pub fn invoked(&self, preview: bool) -> Fact {
        match preview && self.needs.iter().any(|name| name.starts_with("new")) {
            true => self.is(Value::Unknown),
            false => self.map(Value::clone),
        }
    }

    pub fn list(&self, second: &Fact) -> Fact {
        let items = vec![self.value.clone(), second.value.clone()];
        self.is(items).and(second)
    }

    /// An object with the keys `key` and `label`.
    pub fn object(&self, label: &Fact) -> Fact {
        let fields = [("key", self), ("label", label)];
        let fields = fields.map(|(key, fact)| (key.to_owned(), fact.value.clone()));
        self.is(Value::Object(fields.into())).and(label)
    }

    pub fn json(&self) -> Fact {
        self.map(|value| value.to_json().unwrap().to_string())
    }
}
