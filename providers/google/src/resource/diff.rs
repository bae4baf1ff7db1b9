//! Diff: what new inputs change, and whether that needs a new resource.

use std::collections::BTreeSet;

use pulumi_provider::internal::conceal;
use pulumi_provider::{
    Change, ChangeKind, DiffRequest, DiffResponse, Properties, PropertyPath, Result, Segment,
    Severity, Value,
};

use super::journal::Journal;
use super::{AUTONAMED, Address, IMPORTED, Site, state};
use crate::discovery::{Kind, Route};
use crate::knowledge::Fact;
use crate::{links, values};

impl Site<'_> {
    pub async fn diff(&self, request: &DiffRequest) -> Result<DiffResponse> {
        let (kind, old, new) = (&self.kind, &request.old_inputs, &request.inputs);
        let (state, progress) = state::open(kind, &request.old_state)?;
        if let Ok(address) = Address::parse(kind, &request.id, &self.api.config) {
            Journal::new(&self.api.config, &request.target.urn).forget(address.name());
        }
        let found = compare(kind, old, new, &state, &request.ignore_changes);
        if !found.left.is_empty() {
            let paths: BTreeSet<_> = found.left.iter().map(ToString::to_string).collect();
            let paths = Vec::from_iter(paths).join(", ");
            let message = format!("imported, not in the program, and left as they are: {paths}");
            self.context.log(Severity::Debug, message).await;
        }

        let mut changes = found.changes;
        // An update stores as a secret what has become one, and finishes an interrupted update.
        let mut concealed = state.clone();
        kind.document.conceal(kind.shape, &mut concealed, Some(new));
        let now_secret = concealed
            .iter()
            .filter(|(name, value)| value.contains_secret() && !state[*name].contains_secret());
        for path in (now_secret.map(|(name, _)| values::path(name))).chain(progress.unsettled()) {
            if changes.iter().all(|change| change.path != path) {
                changes.push(Change::new(path, ChangeKind::Update));
            }
        }
        let mut changes = conceal(changes, old, new);
        // Of the changes that now share a path, one that replaces must be the one that stays.
        changes.sort_by(|a, b| (&a.path, b.replace).cmp(&(&b.path, a.replace)));
        changes.dedup_by(|a, b| a.path == b.path);

        let place = |inputs| Address::named(kind, inputs).ok().flatten();
        let mut response = DiffResponse::new(changes);
        response.delete_before_replace =
            !new.contains_key(AUTONAMED) && place(new).is_some() && place(new) == place(old);
        Ok(response)
    }
}

#[derive(Default)]
pub struct Found {
    /// A change for each leaf that differs, and for each list whose length does.
    pub changes: Vec<Change>,
    /// What an import read, and the program does not mention.
    left: Vec<PropertyPath>,
}

pub fn compare(
    kind: &Kind,
    old: &Properties,
    new: &Properties,
    state: &Properties,
    ignored: &[PropertyPath],
) -> Found {
    let (mut old, mut new) = (values::revealed(old), values::revealed(new));
    let is_imported = old.contains_key(IMPORTED);
    // A `requestId` names one insert, and means nothing after it.
    for inputs in [&mut old, &mut new] {
        inputs.retain(|name, _| !name.starts_with("__") && name != "requestId");
    }
    let mut walk = Walk {
        kind,
        state,
        project: values::text(&old, "project").unwrap_or_default(),
        is_imported,
        found: Found::default(),
    };
    walk.fields(&PropertyPath::default(), &old, &new);
    let mut found = walk.found;
    let is_ignored = |path: &PropertyPath| ignored.iter().any(|it| it.covers(path));
    found.changes.retain(|change| !is_ignored(&change.path));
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
    found: Found,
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
                if !same(&path.0, old, new, self.project) && !self.is_so(&path, new) {
                    self.note(path, ChangeKind::Update);
                }
            }
            (None, Some(new)) => {
                let unread =
                    self.is_imported && (is_blank(new) || self.kind.is_write_only(&path.0));
                if !(unread || self.is_nothing(&path, new) || self.is_so(&path, new)) {
                    self.note(path, ChangeKind::Add);
                }
            }
            (Some(old), None) if self.is_nothing(&path, old) => {}
            (Some(_), None) if self.is_imported && self.may_be_a_default(&path) => {
                self.found.left.push(PropertyPath(path.0[..1].to_vec()));
            }
            (Some(_), None) => self.note(path, ChangeKind::Delete),
            (None, None) => {}
        }
    }

    fn note(&mut self, path: PropertyPath, kind: ChangeKind) {
        let replace = matches!(self.kind.route(&path.0), Route::Replace);
        (self.found.changes).push(Change::new(path, kind).with_replace(replace));
    }

    /// Whether the resource was last seen with this value, as when a default is spelt out.
    fn is_so(&self, path: &PropertyPath, wanted: &Value) -> bool {
        // Compute may reorder a list, so a position in the state says nothing.
        let in_list = path.0.iter().any(|step| matches!(step, Segment::Index(_)));
        let is_new = |seen: &Value| self.holds(path, seen, wanted);
        !in_list && values::at(self.state, &path.0).is_some_and(is_new)
    }

    fn holds(&self, path: &PropertyPath, seen: &Value, wanted: &Value) -> bool {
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
    fn is_nothing(&self, path: &PropertyPath, value: &Value) -> bool {
        let shapes = self.kind.shapes(&path.0);
        let Some(shape) = shapes.get(path.0.len() - 1) else {
            return false;
        };
        let is_collection = shape.items.is_some() || shape.additional_properties.is_some();
        let is_usual = |fact: &&Fact| match fact {
            Fact::Usual(usual) => value.to_json().is_ok_and(|it| it.to_string().eq(usual)),
            _ => false,
        };
        let is_empty = is_collection || path.0 == values::path("description").0;
        is_empty && is_blank(value) && value.as_list().is_none_or(<[_]>::is_empty)
            || shape.facts.iter().any(is_usual)
    }

    /// Compute never makes up a description or a label, but no guess may cost a replacement.
    fn may_be_a_default(&self, path: &PropertyPath) -> bool {
        let is_ours = ["description", "labels"].map(|name| values::is_under(&path.0, name));
        !is_ours.contains(&true) || matches!(self.kind.route(&path.0), Route::Replace)
    }
}
