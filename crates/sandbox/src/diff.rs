//! Compares old and new inputs.

use std::collections::BTreeSet;

use pulumi_provider::{Change, ChangeKind};
use pulumi_value::{Properties, PropertyPath, Segment, Value};

use crate::cursor::Cursor;
use crate::shape::{is_secret, is_set};

/// Returns each change at its deepest path, but never at a path that leads into a secret.
pub fn changes(
    root: &Cursor<'_>,
    old: &Properties,
    new: &Properties,
    ignored: &[PropertyPath],
) -> Vec<Change> {
    let mut differ = Differ {
        ignored,
        path: PropertyPath::default(),
        changes: Vec::new(),
    };
    differ.objects(root, old, new);
    differ.changes
}

struct Differ<'a> {
    ignored: &'a [PropertyPath],
    path: PropertyPath,
    changes: Vec<Change>,
}

impl Differ<'_> {
    fn objects(&mut self, cursor: &Cursor<'_>, old: &Properties, new: &Properties) {
        for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old.get(key).filter(is_set), new.get(key).filter(is_set));
            self.at(Segment::Key(key.clone()), &cursor.key(key), old, new);
        }
    }

    fn at(&mut self, step: Segment, cursor: &Cursor<'_>, old: Option<&Value>, new: Option<&Value>) {
        self.path.0.push(step);
        if !self.ignored.iter().any(|it| it.covers(&self.path)) {
            match (old, new) {
                (None, None) => {}
                (None, Some(new)) => self.record(ChangeKind::Add, forces_replacement(cursor, new)),
                (Some(old), None) => {
                    self.record(ChangeKind::Delete, forces_replacement(cursor, old))
                }
                (Some(old), Some(new)) => self.values(cursor, old, new),
            }
        }
        self.path.0.pop();
    }

    fn values(&mut self, cursor: &Cursor<'_>, old: &Value, new: &Value) {
        let start = self.changes.len();
        match (old.unwrapped(), new.unwrapped()) {
            (Value::Object(old), Value::Object(new)) => self.objects(cursor, old, new),
            (Value::List(old), Value::List(new)) => {
                let cursor = cursor.item();
                for index in 0..old.len().max(new.len()) {
                    self.at(
                        Segment::Index(index),
                        &cursor,
                        old.get(index),
                        new.get(index),
                    );
                }
            }
            (old, new) if same(old, new) => {}
            (old, new) => {
                let replace = forces_replacement(cursor, old) || forces_replacement(cursor, new);
                self.record(ChangeKind::Update, replace);
            }
        }
        if is_secret(old) || is_secret(new) {
            // A value that only becomes secret needs an update, to hide the outputs that echo it.
            let inside = self.changes.split_off(start);
            if !inside.is_empty() || is_secret(old) != is_secret(new) {
                self.record(
                    ChangeKind::Update,
                    inside.iter().any(|change| change.replace),
                );
            }
        }
    }

    fn record(&mut self, kind: ChangeKind, replace: bool) {
        let change = Change::new(self.path.clone(), kind);
        self.changes.push(change.with_replace(replace));
    }
}

fn same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Unknown, _) | (_, Value::Unknown) => false,
        (Value::Asset(a), Value::Asset(b)) if a.hash().is_some() => a.hash() == b.hash(),
        (Value::Archive(a), Value::Archive(b)) if a.hash().is_some() => a.hash() == b.hash(),
        (Value::Resource(a), Value::Resource(b)) => (&a.urn, &a.id) == (&b.urn, &b.id),
        _ => old == new,
    }
}

/// Returns whether the value is, or sets inside it, a property whose change replaces the resource.
fn forces_replacement(cursor: &Cursor<'_>, value: &Value) -> bool {
    cursor.replaces
        || match value.unwrapped() {
            Value::Object(fields) => (fields.iter())
                .any(|(key, field)| is_set(&field) && forces_replacement(&cursor.key(key), field)),
            Value::List(items) => {
                let cursor = cursor.item();
                items.iter().any(|item| forces_replacement(&cursor, item))
            }
            _ => false,
        }
}
