//! Writes properties.

use std::sync::Arc;

use pulumi::internal::inspect;
use pulumi::sdk::{Always, Bag, Expr, Now};
use pulumi::{Input, OptionalInput, Type, Value};
use pulumi_value::{MAX_DEPTH, Properties, Segment};

use crate::document::{Place, lock, not_a_container, parse_json_text};
use crate::error::{Problem, PropertyError};
use crate::property::Property;

/// An `Editable` is a [`Property`] that can be set, as can all that lies inside it.
///
/// A write that cannot be made fails the mock or the remediation when that returns.
pub type Editable<T> = Property<T, true>;

/// `Unknown` is an input of any type that a preview cannot know.
#[derive(Clone, Copy, Debug)]
pub struct Unknown;

impl<T> OptionalInput<T> for Unknown {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        Value::Unknown.into()
    }
}

impl<T: Type> Editable<T> {
    /// Sets it to whatever its setter takes, and makes the objects and lists on the way to it.
    ///
    /// The value becomes secret if it takes the place of a secret, or if a secret has been read.
    pub fn set(&self, value: impl OptionalInput<T>) {
        self.place().set(value.into_expr());
    }

    /// Removes it from its object or its map.
    pub fn unset(&self) {
        self.place().set(Expr::default());
    }
}

impl<T: Type> Editable<Vec<T>> {
    /// Adds an item at the end.
    pub fn push(&self, item: impl Input<T>) {
        match self.items() {
            Ok(items) => self.index(items.len()).set(item),
            Err(error) => self.place().document.accesses.record_error(&error),
        }
    }

    /// Removes the items for which `keep` gives `false`.
    ///
    /// # Errors
    /// If the list is unknown, or `keep` fails.
    pub fn retain(
        &self,
        keep: impl FnMut(Editable<T>) -> Result<bool, PropertyError>,
    ) -> Result<(), PropertyError> {
        let kept = self.items()?.into_iter().map(keep);
        let kept = kept.collect::<Result<Vec<bool>, _>>()?;
        if kept.contains(&false) {
            self.place().change(&self.place().path.0, |list| {
                if let Value::List(items) = list.unwrapped_mut() {
                    let mut kept = kept.into_iter();
                    items.retain(|_| kept.next().unwrap_or(true));
                }
                Ok(())
            });
        }
        Ok(())
    }
}

impl Place {
    fn set(&self, value: Expr) {
        let accesses = &self.document.accesses;
        let new = match inspect::constant(value) {
            Ok(new) => new.unwrap_or_default(),
            Err(reason) => return accesses.record_error(&self.error(Problem::Unwritable(reason))),
        };
        let old = self.find().ok();
        let was_secret = old.as_ref().is_some_and(Value::contains_secret);
        if old.is_some_and(|old| self.is_same(&old, &new)) {
            return;
        }
        match (new, self.path.0.as_slice()) {
            (Value::Null, [above @ .., last]) => self.change(above, |owner| remove(owner, last)),
            (new, path) => {
                let new = match (new, was_secret || accesses.is_tainted()) {
                    (new, false) => new,
                    // The engine cannot take a resource's properties as one secret.
                    (Value::Object(fields), true) if path.is_empty() => each_secret(fields).into(),
                    (new, true) => new.into_secret(),
                };
                self.change(path, |slot| {
                    *slot = new;
                    Ok(())
                });
                self.hide_keys();
            }
        }
    }

    /// Makes a map secret if its new key holds a secret, since a key cannot be secret by itself.
    fn hide_keys(&self) {
        let accesses = &self.document.accesses;
        let has_secret =
            |step: &Segment| matches!(step, Segment::Key(key) if accesses.redact_own(key) != *key);
        if let Some(at) = self.path.0.iter().skip(1).position(has_secret) {
            self.change(&self.path.0[..=at], |map| {
                *map = std::mem::take(map).into_secret();
                Ok(())
            });
        }
    }

    fn change(&self, path: &[Segment], edit: impl FnOnce(&mut Value) -> Result<(), Problem>) {
        let mut root = lock(&self.document.value);
        let value = Arc::make_mut(&mut root);
        // A provider takes a setting that is no text too, since Go programs send it so.
        if let (true, [Segment::Key(key), ..]) = (self.document.has_json_text, path)
            && let Value::Object(settings) = &mut *value
            && let Some(setting) = settings.get_mut(key)
            && let Some(parsed) = parse_json_text(setting)
        {
            *setting = parsed;
        }
        let done = make_path(value, path).and_then(edit);
        drop(root);
        if let Err(problem) = done {
            self.document.accesses.record_error(&self.error(problem));
        }
    }
}

fn make_path<'a>(mut here: &'a mut Value, path: &[Segment]) -> Result<&'a mut Value, Problem> {
    if path.len() > MAX_DEPTH {
        let reason = format!("it lies more than {MAX_DEPTH} levels deep");
        return Err(Problem::Unwritable(reason));
    }
    for step in path {
        let owner = here.unwrapped_mut();
        if *owner == Value::Null {
            *owner = match step {
                Segment::Key(_) => Value::Object(Properties::new()),
                _ => Value::List(Vec::new()),
            };
        }
        here = match (owner, step) {
            (Value::Object(fields), Segment::Key(key)) => fields.entry(key.clone()).or_default(),
            (Value::List(items), &Segment::Index(index)) => {
                if index == items.len() {
                    items.push(Value::Null);
                }
                let reason = format!("its list has only {} items", items.len());
                items.get_mut(index).ok_or(Problem::Unwritable(reason))?
            }
            (Value::Unknown, _) => return Err(Problem::Unknown),
            (other, _) => return Err(Problem::Unwritable(not_a_container(other))),
        };
    }
    Ok(here)
}

fn remove(owner: &mut Value, last: &Segment) -> Result<(), Problem> {
    match (owner.unwrapped_mut(), last) {
        (Value::Object(fields), Segment::Key(key)) => {
            fields.remove(key);
            Ok(())
        }
        (Value::Unknown, _) => Err(Problem::Unknown),
        (Value::List(_), Segment::Index(_)) => Err(Problem::Unwritable(
            "to remove an item of a list, use `retain`".into(),
        )),
        (other, _) => Err(Problem::Unwritable(not_a_container(other))),
    }
}

fn each_secret(fields: Properties) -> Properties {
    let hide = |(key, field): (_, Value)| (key, field.into_secret());
    fields.into_iter().map(hide).collect()
}

/// Returns the properties of an object that is given as an input. If it is secret, each of them is.
pub fn properties(object: Expr) -> Result<Properties, String> {
    match inspect::constant(object)? {
        Some(Value::Object(fields)) => Ok(fields),
        Some(Value::Secret(inner)) => properties((*inner).into()).map(each_secret),
        other => Err(format!(
            "it is {}, not a map",
            other.unwrap_or_default().kind()
        )),
    }
}

/// Returns the properties that a builder has been given.
pub fn builder_properties<S, K>(bag: &Bag<S, K>) -> Result<Properties, String> {
    properties(inspect::given(bag))
}
