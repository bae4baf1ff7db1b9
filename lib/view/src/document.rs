//! A document is a value that a test or a policy looks at, and a place is a path into it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pulumi::sdk::Mode;
use pulumi::{Type, Value};
use pulumi_value::{PropertyPath, Segment};

use crate::access_log::AccessLog;
use crate::error::{Problem, PropertyError};
use crate::property::Property;

/// Locks a mutex even if it is poisoned, which is safe as none is held while the user's code runs.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `Missing` says what it means that a document lacks a property at its top.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// It is not set.
    Absent,
    /// A preview cannot know it.
    Unknown,
    /// Either: it counts as unknown only to code that requires it.
    Either,
}

/// A `Document` holds the inputs or the outputs of a resource, a call or a stack.
pub struct Document {
    pub(crate) value: Mutex<Arc<Value>>,
    /// What messages call it, as in `the inputs of …`.
    title: String,
    missing: Missing,
    /// Whether a property at its top may be JSON text in place of what that text stands for.
    pub(crate) has_json_text: bool,
    pub(crate) accesses: AccessLog,
}

impl Document {
    /// Makes a document whose reads and writes go into `accesses`.
    pub fn new(
        title: String,
        value: Arc<Value>,
        missing: Missing,
        accesses: &AccessLog,
    ) -> Arc<Self> {
        Arc::new(Document {
            value: Mutex::new(value),
            title,
            missing,
            has_json_text: false,
            accesses: accesses.clone(),
        })
    }

    /// Marks a new document as a provider's settings. TypeScript, Python and a stack's configuration
    /// send each setting that is no string as JSON text, which is parsed where code takes it for
    /// something else.
    pub fn of_provider(mut self: Arc<Self>) -> Arc<Self> {
        Arc::get_mut(&mut self).expect("it is new").has_json_text = true;
        self
    }

    /// Returns the whole document as a typed property.
    pub fn root<T: Type, const EDITABLE: bool>(self: &Arc<Self>) -> Property<T, EDITABLE> {
        Property::at(PropertyMode(Place {
            document: Arc::clone(self),
            path: PropertyPath::default(),
            shown: usize::MAX,
        }))
    }

    /// Returns its value now.
    pub fn value(&self) -> Arc<Value> {
        Arc::clone(&lock(&self.value))
    }
}

/// This is a place in a document, which need hold nothing.
#[derive(Clone)]
pub(crate) struct Place {
    pub document: Arc<Document>,
    pub path: PropertyPath,
    /// How many steps messages may show. The keys of a secret map are secret.
    pub shown: usize,
}

impl Place {
    pub fn step(&self, segment: Segment) -> Place {
        Place {
            document: Arc::clone(&self.document),
            path: self.path.join(segment),
            shown: self.shown,
        }
    }

    pub fn error(&self, problem: Problem) -> PropertyError {
        let title = &self.document.title;
        let steps = (self.path.0.iter().enumerate()).map(|(at, step)| match at < self.shown {
            true => step.clone(),
            false => Segment::Each,
        });
        let property = match self.path.0.is_empty() {
            true => title.clone(),
            false => format!("`{}` in {title}", PropertyPath(steps.collect())),
        };
        PropertyError { property, problem }
    }

    /// Returns the error for code that needs the value, which a preview cannot know.
    pub fn unknown(&self) -> PropertyError {
        let error = self.error(Problem::Unknown);
        self.document.accesses.record_error(&error);
        error
    }

    /// Returns the error for code that needs the value, which is not there.
    pub fn absent(&self) -> PropertyError {
        match self.document.missing == Missing::Either && self.is_missing_at_top() {
            true => self.unknown(),
            false => self.error(Problem::Absent),
        }
    }

    fn is_missing_at_top(&self) -> bool {
        match (self.document.value().unwrapped(), self.path.0.first()) {
            (Value::Object(fields), Some(Segment::Key(key))) => !fields.contains_key(key),
            _ => false,
        }
    }

    /// Returns what is here: null if nothing is, and secret or unknown if it lies in something that
    /// is.
    pub fn find(&self) -> Result<Value, PropertyError> {
        if self.document.missing == Missing::Unknown && self.is_missing_at_top() {
            return Ok(Value::Unknown);
        }
        let root = self.document.value();
        let parsed = match (self.document.has_json_text, &self.path.0[..]) {
            (true, [Segment::Key(key), _, ..]) => {
                (root.as_object()).and_then(|settings| parse_json_text(settings.get(key)?))
            }
            _ => None,
        };
        let (mut here, steps) = match &parsed {
            Some(setting) => (setting, &self.path.0[1..]),
            None => (&*root, &self.path.0[..]),
        };
        let mut secret = false;
        for step in steps {
            secret |= is_secret(here);
            let next = match (here.unwrapped(), step) {
                (Value::Unknown | Value::Null, _) => break,
                (Value::Object(fields), Segment::Key(key)) => fields.get(key),
                (Value::List(items), Segment::Index(index)) => items.get(*index),
                (other, _) => return Err(self.error(Problem::Unreadable(not_a_container(other)))),
            };
            here = next.unwrap_or(&Value::Null);
        }
        secret |= is_secret(here);
        Ok(match here.unwrapped() {
            Value::Null => Value::Null,
            value if secret => value.clone().into_secret(),
            value => value.clone(),
        })
    }

    /// Returns what `found` stands for, if it is a provider's setting that is JSON text.
    pub fn parsed(&self, found: &Value) -> Option<Value> {
        let is_setting = self.document.has_json_text && self.path.0.len() == 1;
        is_setting.then(|| parse_json_text(found)).flatten()
    }

    /// Works like [`find`](Self::find), for code that wants a list or a map.
    pub fn find_container(&self) -> Result<Value, PropertyError> {
        let found = self.find()?;
        Ok(self.parsed(&found).unwrap_or(found))
    }

    /// Returns whether `found` is `other`, secret or not, or is JSON text for it.
    pub fn is_same(&self, found: &Value, other: &Value) -> bool {
        let forms = [Some(found.clone()), self.parsed(found)];
        (forms.into_iter().flatten()).any(|form| form.revealed() == *other)
    }

    /// Works like [`find`](Self::find), but it is an error if any part is unknown.
    pub fn known(&self) -> Result<Value, PropertyError> {
        match self.find()? {
            value if value.contains_unknown() => Err(self.unknown()),
            value => Ok(value),
        }
    }
}

/// Parses text that is JSON for anything but a string. What a secret stands for is secret.
pub(crate) fn parse_json_text(value: &Value) -> Option<Value> {
    let json = serde_json::from_str(value.unwrapped().as_str()?).ok()?;
    match Value::from_json(json).ok()? {
        Value::String(_) => None,
        parsed @ Value::Null => Some(parsed),
        parsed if is_secret(value) => Some(parsed.into_secret()),
        parsed => Some(parsed),
    }
}

pub(crate) fn not_a_container(other: &Value) -> String {
    format!("it would lie inside {}", other.kind())
}

/// Returns whether all of a value is secret.
pub(crate) fn is_secret(value: &Value) -> bool {
    match value {
        Value::Output(output) => is_secret(&output.value),
        value => matches!(value, Value::Secret(_)),
    }
}

/// `PropertyMode` is the mode of the getters that a [`Property`] has.
#[derive(Clone)]
pub struct PropertyMode<const EDITABLE: bool>(pub(crate) Place);

impl<const EDITABLE: bool> Mode for PropertyMode<EDITABLE> {
    type Get<T: Type> = Property<T, EDITABLE>;
    type GetOptional<T: Type> = Property<T, EDITABLE>;

    fn get<T: Type>(&self, key: &'static str) -> Property<T, EDITABLE> {
        Property::at(PropertyMode(self.0.step(Segment::Key(key.into()))))
    }

    fn get_optional<T: Type>(&self, key: &'static str) -> Property<T, EDITABLE> {
        self.get(key)
    }
}

impl<const EDITABLE: bool> fmt::Debug for PropertyMode<EDITABLE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.find() {
            Ok(Value::Null) => f.write_str("[absent]"),
            Ok(value) => value.fmt(f),
            Err(error) => write!(f, "[{error}]"),
        }
    }
}
