//! Checks inputs against a schema. No message shows a value, or a key that lies inside a secret.

use std::collections::HashMap;

use pulumi_provider::Failure;
use pulumi_schema::{Constant, Property, Union};
use pulumi_value::{Properties, PropertyPath, Segment, Value};

use crate::shape::{Fields, Shape, Typed, is_secret, is_set};

/// How many of an enum's values a message lists.
const CHOICES_SHOWN: usize = 12;

/// Returns everything that is wrong with a resource's inputs or a function's arguments.
pub fn inputs(fields: Fields<'_>, given: &Properties) -> Vec<Failure> {
    let mut checker = Checker::default();
    checker.object(fields, given);
    checker.failures()
}

/// Returns everything that is wrong with a provider's configuration.
///
/// Nothing is required, because the sandbox needs no credentials, and the engine adds keys of its
/// own. A stack's configuration holds only strings, so other types may come as JSON.
pub fn config(fields: Fields<'_>, given: &Properties) -> Vec<Failure> {
    let mut failures = Vec::new();
    for (name, value) in given.iter().filter(|(_, value)| is_set(value)) {
        // A secret may be the sandbox's placeholder, whatever its type.
        let Some(property) = fields.get(name).filter(|p| !p.secret && !is_secret(value)) else {
            continue;
        };
        let check = |value: &Value| {
            let mut checker = Checker::default();
            checker.property(fields, property, value);
            checker.failures()
        };
        let json = value
            .as_str()
            .and_then(|text| serde_json::from_str(text).ok());
        let decoded = json.and_then(|json| Value::from_json(json).ok());
        if !decoded.is_some_and(|decoded| check(&decoded).is_empty()) {
            failures.extend(check(value));
        }
    }
    failures
}

#[derive(Default)]
struct Checker {
    path: PropertyPath,
    in_secret: bool,
    problems: Vec<String>,
    /// Each union's problems with each value. Without this cache, recursive unions take exponential
    /// time.
    union_problems: HashMap<(*const Union, *const Value), Vec<String>>,
}

impl Checker {
    /// Turns the problems into failures with no path, since the engine would print the value there.
    fn failures(self) -> Vec<Failure> {
        let failure = |problem| Failure::new(PropertyPath::default(), problem);
        self.problems.into_iter().map(failure).collect()
    }

    fn fail(&mut self, problem: impl AsRef<str>) {
        let problem = format!("`{}` {}", self.path, problem.as_ref());
        self.problems.push(problem);
    }

    fn at(&mut self, segment: Segment, check: impl FnOnce(&mut Checker)) {
        let in_secret = self.in_secret;
        self.path.0.push(segment);
        check(self);
        self.path.0.pop();
        self.in_secret = in_secret;
    }

    /// Returns the step to a key that the program chose, and not the schema.
    fn map_key(&self, key: &str) -> Segment {
        match self.in_secret {
            true => Segment::Each,
            false => Segment::Key(key.to_owned()),
        }
    }

    fn object(&mut self, fields: Fields<'_>, given: &Properties) {
        for property in fields.properties {
            match given.get(&property.name).filter(is_set) {
                Some(value) => self.property(fields, property, value),
                None if must_be_given(property) => {
                    let name = Segment::Key(property.name.clone());
                    self.at(name, |this| this.fail("is required"));
                }
                None => {}
            }
        }
        // Names that start with `__` are the engine's and the SDKs' own.
        for (name, value) in given {
            if is_set(&value) && !name.starts_with("__") && fields.get(name).is_none() {
                let hint = nearest(fields, name).map(|near| format!("; did you mean `{near}`?"));
                let problem = format!("is not in the schema{}", hint.unwrap_or_default());
                self.at(self.map_key(name), |this| this.fail(problem));
            }
        }
    }

    fn property(&mut self, fields: Fields<'_>, property: &Property, value: &Value) {
        self.at(Segment::Key(property.name.clone()), |this| {
            this.in_secret |= property.secret;
            match &property.constant {
                Some(constant) if !equals(constant, value.unwrapped()) => {
                    this.fail(format!("must be {:?}", constant.to_value()));
                }
                _ => this.value(fields.scope.typed(&property.ty), value),
            }
        });
    }

    fn value(&mut self, typed: Typed<'_>, value: &Value) {
        self.in_secret |= is_secret(value);
        let value = value.unwrapped();
        if let Value::Null | Value::Unknown = value {
            return;
        }
        if !typed.accepts(value) {
            return self.fail(format!(
                "must be {}, not {}",
                typed.describe(),
                value.kind()
            ));
        }
        match (typed.shape(), value) {
            (Shape::Object(fields), Value::Object(given)) => self.object(fields, given),
            (Shape::List(item), Value::List(items)) => {
                for (index, value) in items.iter().enumerate() {
                    self.at(Segment::Index(index), |this| this.value(item, value));
                }
            }
            (Shape::Map(item), Value::Object(entries)) => {
                for (key, value) in entries {
                    self.at(self.map_key(key), |this| this.value(item, value));
                }
            }
            // A schema that allows other values says so with a union of the enum and its type.
            (Shape::Enum(choices), _)
                if !choices.values.iter().any(|v| equals(&v.value, value)) =>
            {
                self.not_among(choices.values.iter().map(|choice| choice.value.to_value()));
            }
            (Shape::Union(union), _) => self.union(typed, union, value),
            _ => {}
        }
    }

    fn not_among(&mut self, choices: impl ExactSizeIterator<Item = Value>) {
        let more = match choices.len().saturating_sub(CHOICES_SHOWN) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let shown = choices
            .take(CHOICES_SHOWN)
            .map(|value| format!("{value:?}"));
        let shown = shown.collect::<Vec<_>>().join(", ");
        self.fail(format!("must be one of {shown}{more}"));
    }

    /// Passes if any member does, and otherwise reports the member that came closest.
    fn union(&mut self, typed: Typed<'_>, union: &Union, value: &Value) {
        let key = (std::ptr::from_ref(union), std::ptr::from_ref(value));
        if !self.union_problems.contains_key(&key) {
            let start = self.problems.len();
            let attempts = typed.members_for(union, value).map(|member| {
                self.value(member, value);
                self.problems.split_off(start)
            });
            let closest = attempts.min_by_key(Vec::len).unwrap_or_default();
            self.union_problems.insert(key, closest);
        }
        self.problems.extend_from_slice(&self.union_problems[&key]);
    }
}

fn must_be_given(property: &Property) -> bool {
    let is_supplied = property.default.is_some() || property.constant.is_some();
    property.required && !property.omittable && !is_supplied
}

fn equals(constant: &Constant, value: &Value) -> bool {
    *value == Value::Unknown || constant.to_value() == *value
}

fn nearest<'a>(fields: Fields<'a>, name: &str) -> Option<&'a str> {
    let names = fields.properties.iter().map(|p| p.name.as_str());
    let close = names.filter(|known| known.len().abs_diff(name.len()) <= 2);
    let scored = close.map(|known| (strsim::osa_distance(known, name), known));
    let (distance, known) = scored.min()?;
    (distance <= 2).then_some(known)
}
