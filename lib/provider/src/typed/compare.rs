//! Finds the changes between old and new inputs.

use std::collections::{BTreeMap, BTreeSet};

use pulumi_value::shape::{FieldShape, ObjectShape, Shape, TypeInfo};

use super::drift::project;
use super::field::{key, lookup};
use crate::{Change, ChangeKind, Properties, PropertyPath, Segment, Value};

/// The old and the new value at one path, and that in the state.
#[derive(Clone, Copy, Default)]
struct Sides<'a> {
    old: Option<&'a Value>,
    new: Option<&'a Value>,
    state: Option<&'a Value>,
}

impl<'a> Sides<'a> {
    fn map(self, step: impl Fn(&'a Value) -> Option<&'a Value>) -> Sides<'a> {
        Sides {
            old: self.old.and_then(&step),
            new: self.new.and_then(&step),
            state: self.state.and_then(&step),
        }
    }

    fn entry(self, name: &str) -> Sides<'a> {
        self.map(|value| value.unwrapped().as_object()?.get(name))
    }

    fn is_empty(self, shape: &Shape) -> bool {
        self.both().all(|value| shape.is_empty(value))
    }

    fn both(self) -> impl Iterator<Item = &'a Value> {
        self.old.into_iter().chain(self.new)
    }
}

#[derive(Default)]
pub struct Comparison<'a> {
    ignored: &'a [PropertyPath],
    /// The old inputs came from an import, so they lack what the cloud does not return.
    imported: bool,
    path: PropertyPath,
    changes: Vec<Change>,
}

impl<'a> Comparison<'a> {
    pub fn new(ignored: &'a [PropertyPath], imported: bool) -> Comparison<'a> {
        Comparison {
            ignored,
            imported,
            ..Comparison::default()
        }
    }

    pub fn run(
        mut self,
        object: &ObjectShape,
        old: &Properties,
        new: &Properties,
        state: &Properties,
    ) -> Vec<Change> {
        for field in object.inputs() {
            let [old, new, state] = [old, new, state].map(|side| side.get(field.name));
            self.field(field, Sides { old, new, state });
        }
        self.changes
    }

    fn at(&mut self, segment: Segment, visit: impl FnOnce(&mut Self)) {
        self.path.0.push(segment);
        if !self.ignored.iter().any(|it| it.covers(&self.path)) {
            visit(self);
        }
        self.path.0.pop();
    }

    fn field(&mut self, field: &FieldShape, sides: Sides) {
        let mut sides = sides.map(|value| Some(value).filter(|v| *v.unwrapped() != Value::Null));
        if (field.computed && sides.new.is_none())
            || (field.write_only && self.imported && sides.old.is_none())
        {
            return;
        }
        // Writing down what the cloud chose is no change.
        let chosen = sides
            .state
            .filter(|_| field.computed && sides.old.is_none());
        let chosen = chosen.and_then(|state| project(&field.shape, &state.clone().revealed()));
        // Nor is a default that the provider has gained since.
        let default = field.default_value();
        sides.old = sides.old.or(chosen.as_ref()).or(default.as_ref());
        sides.new = sides.new.or(default.as_ref());
        let before = self.changes.len();
        self.at(key(field.name), |this| {
            let reordered = field.unordered && same_set(field.shape.item(), sides);
            if !reordered && !sides.is_empty(&field.shape) {
                this.value(&field.shape, sides);
            }
        });
        for change in &mut self.changes[before..] {
            change.replace |= field.replace;
            change.against_state |= chosen.is_some();
        }
    }

    fn value(&mut self, shape: &Shape, sides: Sides) {
        let sides = sides.map(|value| Some(value.unwrapped()));
        let before = self.changes.len();
        let kind = match (sides.old, sides.new) {
            (None, _) => ChangeKind::Add,
            (_, None) => ChangeKind::Delete,
            _ => ChangeKind::Update,
        };
        if sides.both().any(|side| *side == Value::Unknown) {
            let change = Change::new(self.path.clone(), kind);
            let replace = may_replace(shape, &mut Vec::new());
            return self.changes.push(change.with_replace(replace));
        }
        if let (Some(old), Some(new)) = (sides.old, sides.new)
            && shape.separates(old, new)
        {
            return self.other_member(shape, old, new);
        }
        let shape = &*shape.narrow(sides.both().next());
        self.inside(shape, sides);
        let whole = match (sides.old, sides.new) {
            (Some(Value::List(_)), Some(Value::List(_)))
            | (Some(Value::Object(_)), Some(Value::Object(_))) => false,
            (Some(old), Some(new)) => !same_leaf(old, new),
            _ => true,
        };
        if whole {
            let replace = self.changes.drain(before..).any(|change| change.replace)
                || sides
                    .new
                    .is_some_and(|new| unknown_member_may_replace(shape, new));
            let change = Change::new(self.path.clone(), kind);
            self.changes.push(change.with_replace(replace));
        }
    }

    /// Going to another member of a union is one change, as if one value went and another came.
    fn other_member(&mut self, union: &Shape, old: &Value, new: &Value) {
        let before = self.changes.len();
        for (old, new) in [(Some(old), None), (None, Some(new))] {
            let state = None;
            self.value(union, Sides { old, new, state });
        }
        let replace = self.changes.drain(before..).any(|change| change.replace);
        let change = Change::new(self.path.clone(), ChangeKind::Update);
        self.changes.push(change.with_replace(replace));
    }

    fn inside(&mut self, shape: &Shape, sides: Sides) {
        if let Shape::Object(object) = shape {
            for field in object().inputs() {
                // Defaults apply only inside an object that is there.
                let inner = sides.entry(field.name);
                if inner.both().next().is_some() {
                    self.field(field, inner);
                }
            }
            return;
        }
        let lists = sides.both().filter_map(Value::as_list);
        for index in 0..lists.map(<[Value]>::len).max().unwrap_or(0) {
            let item = sides.map(|list| list.as_list()?.get(index));
            self.at(Segment::Index(index), |this| this.value(shape.item(), item));
        }
        let maps = sides.both().filter_map(Value::as_object);
        for name in maps.flat_map(Properties::keys).collect::<BTreeSet<_>>() {
            self.at(key(name), |this| {
                this.value(shape.item(), sides.entry(name))
            });
        }
    }
}

/// Merges the changes inside each secret into one at the secret, since the user sees their paths.
pub fn conceal(changes: Vec<Change>, old: &Properties, new: &Properties) -> Vec<Change> {
    let mut shown: Vec<Change> = Vec::new();
    let mut secrets = BTreeMap::new();
    for change in changes {
        let mut above =
            (1..change.path.0.len()).map(|end| PropertyPath(change.path.0[..end].into()));
        let secret = above.find(|path| {
            [old, new]
                .iter()
                .any(|side| matches!(lookup(side, path), Some(Value::Secret(_))))
        });
        let Some(path) = secret else {
            shown.push(change);
            continue;
        };
        let at = *secrets.entry(path.clone()).or_insert_with(|| {
            shown.push(Change::new(path, ChangeKind::Update));
            shown.len() - 1
        });
        shown[at].replace |= change.replace;
    }
    shown
}

/// Whether going from one value to the other changes nothing.
pub fn same(shape: &Shape, old: Option<&Value>, new: Option<&Value>) -> bool {
    let mut comparison = Comparison::default();
    let state = None;
    let sides = Sides { old, new, state };
    if !sides.is_empty(shape) {
        comparison.value(shape, sides);
    }
    comparison.changes.is_empty()
}

/// A stored asset has only its hash.
fn same_leaf(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Asset(old), Value::Asset(new)) if old.hash().is_some() => old.hash() == new.hash(),
        (Value::Archive(old), Value::Archive(new)) if old.hash().is_some() => {
            old.hash() == new.hash()
        }
        _ => old == new,
    }
}

fn same_set(item: &Shape, sides: Sides) -> bool {
    let [old, new] = [sides.old, sides.new].map(|side| side?.unwrapped().as_list());
    let (Some(old), Some(new)) = (old, new) else {
        return false;
    };
    if old.len() != new.len() || new.iter().any(Value::contains_unknown) {
        return false;
    }
    // Identical items pair off at once, which leaves few to try against each other.
    let text = |value: &Value| format!("{:?}", value.clone().revealed());
    let mut spare: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
    for value in old {
        spare.entry(text(value)).or_default().push(value);
    }
    let mut unpaired: Vec<_> = new.iter().collect();
    unpaired.retain(|value| spare.get_mut(&text(value)).and_then(Vec::pop).is_none());
    let mut spare: Vec<_> = spare.into_values().flatten().collect();
    unpaired.into_iter().all(|new| {
        let found = spare
            .iter()
            .position(|old| same(item, Some(old), Some(new)));
        found.map(|at| spare.swap_remove(at)).is_some()
    })
}

/// Whether the value is a union whose tag is unknown, and some member has a part that replaces.
fn unknown_member_may_replace(shape: &Shape, value: &Value) -> bool {
    matches!(shape, Shape::Union(union) if union.tag_of(value) == Some(&Value::Unknown))
        && may_replace(shape, &mut Vec::new())
}

/// Whether some value of this shape has a part whose change replaces the resource.
fn may_replace(shape: &Shape, seen: &mut Vec<&'static TypeInfo>) -> bool {
    let mut is_new = |info: &'static TypeInfo| {
        let is_new = !seen.iter().any(|other| std::ptr::eq(*other, info));
        seen.extend(is_new.then_some(info));
        is_new
    };
    match shape {
        Shape::List(item) | Shape::Map(item) => may_replace(item, seen),
        Shape::Object(object) if is_new(&object().info) => {
            (object().fields.iter()).any(|field| field.replace || may_replace(&field.shape, seen))
        }
        Shape::Union(union) if is_new(&union.info) => {
            (union.members.iter()).any(|member| may_replace(&(member.shape)(), seen))
        }
        _ => false,
    }
}
