//! Compares old inputs with new ones, and decides for each difference how it is made.

use std::collections::BTreeSet;

use pulumi_provider::{Change, ChangeKind, Properties, PropertyPath, Segment, Value};

use super::{IMPORTED, lists};
use crate::discovery::{Kind, Route};
use crate::{links, values};

/// The differences between two sets of inputs.
#[derive(Default)]
pub struct Comparison {
    /// A change for each leaf that differs, and for each list whose length does.
    pub changes: Vec<Change>,
    /// What an import read, and the program does not mention.
    pub unmentioned: Vec<PropertyPath>,
    /// Those of the changes that an update must refuse.
    pub refused: Vec<Change>,
}

pub fn compare(
    kind: &Kind,
    old: &Properties,
    new: &Properties,
    state: &Properties,
    ignored: &[PropertyPath],
) -> Comparison {
    let (mut old, mut new) = (values::revealed(old), values::revealed(new));
    let is_imported = old.contains_key(IMPORTED);
    // A `requestId` names one insert, and means nothing after it.
    for inputs in [&mut old, &mut new] {
        inputs.retain(|name, _| !name.starts_with("__") && name != "requestId");
        inputs.retain(|name, _| name != "name" || !kind.is_numbered());
    }
    let mut walk = Walk {
        kind,
        state,
        project: values::text(&old, "project").unwrap_or_default(),
        is_imported,
        found: Comparison::default(),
    };
    walk.fields(&PropertyPath::default(), &old, &new);
    let mut found = walk.found;
    let is_ignored = |path: &PropertyPath| ignored.iter().any(|it| it.covers(path));
    found.changes.retain(|change| !is_ignored(&change.path));
    found.refused.retain(|change| !is_ignored(&change.path));
    found
}

/// Whether two values that are not lists or objects mean the same.
pub fn same(path: &[Segment], one: &Value, other: &Value, project: &str) -> bool {
    let is_prose =
        matches!(path.last(), Some(Segment::Key(key)) if key == "description" || key == "value");
    match (one, other) {
        (Value::String(one), Value::String(other)) if !is_prose => links::same(one, other, project),
        _ => one == other && *one != Value::Unknown,
    }
}

/// Whether a reply may leave this value out.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => !flag,
        Value::Number(number) => *number == 0.0,
        Value::String(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => false,
    }
}

struct Walk<'a> {
    kind: &'a Kind<'a>,
    state: &'a Properties,
    project: &'a str,
    is_imported: bool,
    found: Comparison,
}

impl Walk<'_> {
    fn fields(&mut self, path: &PropertyPath, old: &Properties, new: &Properties) {
        for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let path = path.join(Segment::Key(key.clone()));
            self.value(path, old.get(key), new.get(key));
        }
    }

    fn value(&mut self, path: PropertyPath, old: Option<&Value>, new: Option<&Value>) {
        let none = Properties::new();
        match (old, new) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => self.fields(&path, old, new),
            (Some(Value::Object(old)), None) if !old.is_empty() => self.fields(&path, old, &none),
            (None, Some(Value::Object(new))) if !new.is_empty() => self.fields(&path, &none, new),
            (Some(Value::List(old)), Some(Value::List(new))) if old.len() == new.len() => {
                for (index, (old, new)) in old.iter().zip(new).enumerate() {
                    self.value(path.join(Segment::Index(index)), Some(old), Some(new));
                }
            }
            (Some(old), Some(new)) => {
                if !same(&path.0, old, new, self.project) && !self.matches_state(&path, new) {
                    self.items(&path, old, new);
                    self.record(path, Some(old), Some(new));
                }
            }
            (None, Some(new)) => {
                let unread =
                    self.is_imported && (is_blank(new) || self.kind.is_write_only(&path.0));
                if !(unread || self.equals_unset(&path, new) || self.matches_state(&path, new)) {
                    self.items(&path, &Value::Null, new);
                    self.record(path, None, Some(new));
                }
            }
            (Some(old), None) if self.equals_unset(&path, old) => {}
            (Some(_), None) if self.is_imported && self.may_be_a_default(&path) => {
                self.found
                    .unmentioned
                    .push(PropertyPath(path.0[..1].to_vec()));
            }
            (Some(old), None) => self.record(path, Some(old), None),
            (None, None) => {}
        }
    }

    /// Looks inside a list whose length changes, for what its update could not do.
    fn items(&mut self, path: &PropertyPath, old: &Value, new: &Value) {
        let Some(list) = self.kind.list(&path.0) else {
            return;
        };
        let [old, new] = [old, new].map(|it| it.as_list().unwrap_or_default());
        let outer = std::mem::take(&mut self.found.changes);
        for (index, at) in lists::pair(list, new, old, self.project)
            .into_iter()
            .enumerate()
        {
            self.value(
                path.join(Segment::Index(index)),
                at.map(|at| &old[at]),
                Some(&new[index]),
            );
        }
        self.found.changes.retain(|change| change.replace);
        self.found.changes.extend(outer);
    }

    fn record(&mut self, path: PropertyPath, old: Option<&Value>, new: Option<&Value>) {
        let seen = old.or(values::at(self.state, &path.0));
        let [from, to] = [seen, new].map(|it| it.unwrap_or(&Value::Null));
        let mut route = self.kind.route_between(&path.0, from, to);
        // Nothing shows that the resource would differ: a removed value may be the default, an
        // import reads what Compute made of a value, and a write-only one cannot be read.
        let is_guess = new.is_none()
            || self.is_imported && !self.is_address(&path)
            || old.is_none() && self.kind.is_write_only(&path.0);
        if matches!(route, Route::Replace) && is_guess && self.kind.is_stateful() {
            route = Route::Refuse;
        }
        let kind = match (old, new) {
            (None, _) => ChangeKind::Add,
            (_, None) => ChangeKind::Delete,
            _ => ChangeKind::Update,
        };
        let change = Change::new(path, kind).with_replace(matches!(route, Route::Replace));
        // What is not known yet may turn out to be no change.
        if matches!(route, Route::Refuse) && *to != Value::Unknown {
            self.found.refused.push(change.clone());
        }
        self.found.changes.push(change);
    }

    fn is_address(&self, path: &PropertyPath) -> bool {
        matches!(&path.0[..], [Segment::Key(it)] if it == "name" || self.kind.is_scope(it))
    }

    /// Whether the resource was last seen with this value, as when a default is spelt out.
    fn matches_state(&self, path: &PropertyPath, wanted: &Value) -> bool {
        // Compute may reorder a list, so a position in the state says nothing.
        let in_list = path.0.iter().any(|step| matches!(step, Segment::Index(_)));
        let is_new = |seen: &Value| self.has_value(path, seen, wanted);
        !in_list && values::at(self.state, &path.0).is_some_and(is_new)
    }

    fn has_value(&self, path: &PropertyPath, seen: &Value, wanted: &Value) -> bool {
        match (seen.unwrapped(), wanted) {
            (Value::Object(_), Value::Object(wanted)) => wanted.is_empty(),
            (Value::List(seen), Value::List(wanted)) => {
                let mut items = seen.iter().zip(wanted);
                seen.len() == wanted.len() && items.all(|(a, b)| same(&path.0, a, b, self.project))
            }
            (seen, _) => same(&path.0, seen, wanted, self.project),
        }
    }

    /// Whether giving this value is the same as leaving it out.
    fn equals_unset(&self, path: &PropertyPath, value: &Value) -> bool {
        let shapes = self.kind.shapes(&path.0);
        let Some(shape) = shapes.get(path.0.len() - 1) else {
            return false;
        };
        let is_collection = shape.items.is_some() || shape.additional_properties.is_some();
        let is_empty = is_collection || path.0 == values::path("description").0;
        is_empty && is_blank(value) && value.as_list().is_none_or(<[_]>::is_empty)
            || self.kind.default_at(&path.0).as_ref() == Some(value)
    }

    /// Compute never makes up a description or a label, but no guess may cost a replacement.
    fn may_be_a_default(&self, path: &PropertyPath) -> bool {
        let is_ours = ["description", "labels"].map(|name| values::is_under(&path.0, name));
        !is_ours.contains(&true) || !self.kind.route(&path.0).is_in_place()
    }
}
