//! Works out the inputs that describe a resource after someone else has changed it.
//!
//! Only what differs between two readings counts. Compute fills in defaults, resolves image
//! families and keeps keys to itself, so a reading never equals the inputs, and comparing it with
//! them would replace resources that nobody touched.

use std::collections::BTreeSet;

use pulumi_provider::{Properties, PropertyPath, Segment, Value};

use super::compare::{is_blank, same};
use super::lists::pair;
use crate::discovery::Kind;
use crate::knowledge::Fact;
use crate::update_rules::List;
use crate::values;

/// Those of a resource's properties that go in a request's body, with no secrecy.
pub fn settable(kind: &Kind, properties: &Properties) -> Properties {
    let mut fields = (kind.document).settable(kind.shape, &values::revealed(properties));
    fields.retain(|name, _| kind.field(name).is_some());
    fields
}

/// The inputs, with whatever has changed from `before` to `now`.
pub fn updated_inputs(
    kind: &Kind,
    inputs: &Properties,
    before: &Properties,
    now: &Properties,
) -> Properties {
    let walk = Walk {
        kind,
        project: values::text(inputs, "project").unwrap_or_default(),
    };
    let (before, now) = (settable(kind, before), settable(kind, now));
    walk.fields(&PropertyPath::default(), inputs, &before, &now)
}

/// The paths of keys at which two readings differ.
pub fn changed_paths(kind: &Kind, before: &Properties, now: &Properties) -> Vec<PropertyPath> {
    fn walk(path: &PropertyPath, before: &Properties, now: &Properties) -> Vec<PropertyPath> {
        let keys: BTreeSet<_> = before.keys().chain(now.keys()).collect();
        let differences = keys.into_iter().flat_map(|key| {
            let path = path.join(Segment::Key(key.clone()));
            match (before.get(key), now.get(key)) {
                (Some(Value::Object(before)), Some(Value::Object(now))) => walk(&path, before, now),
                (before, now) => Vec::from_iter((before != now).then_some(path)),
            }
        });
        differences.collect()
    }
    walk(
        &PropertyPath::default(),
        &settable(kind, before),
        &settable(kind, now),
    )
}

struct Walk<'a> {
    kind: &'a Kind<'a>,
    project: &'a str,
}

impl Walk<'_> {
    fn fields(
        &self,
        path: &PropertyPath,
        inputs: &Properties,
        before: &Properties,
        now: &Properties,
    ) -> Properties {
        let keys: BTreeSet<_> = inputs
            .keys()
            .chain(before.keys())
            .chain(now.keys())
            .collect();
        let each = keys.into_iter().filter_map(|key| {
            let path = path.join(Segment::Key(key.clone()));
            let value = self.value(&path, inputs.get(key), before.get(key), now.get(key))?;
            Some((key.clone(), value))
        });
        each.collect()
    }

    /// Follows each item by its identity, since Compute orders a list in its own way.
    fn items(&self, list: &List, input: &[Value], before: &[Value], now: &[Value]) -> Vec<Value> {
        let [was, is] = [before, now].map(|seen| pair(list, input, seen, self.project));
        let path = values::path(list.name).join(Segment::Each);
        let followed = input
            .iter()
            .enumerate()
            .filter_map(|(at, item)| match (was[at], is[at]) {
                (Some(was), Some(is)) => {
                    self.value(&path, Some(item), before.get(was), now.get(is))
                }
                (Some(_), None) => None,
                (None, _) => Some(item.clone()),
            });
        let known = pair(list, now, before, self.project);
        let is_new =
            |at: &usize| !list.is_shared && known[*at].is_none() && !is.contains(&Some(*at));
        let added = (0..now.len()).filter(is_new).map(|at| {
            match input.iter().any(Value::contains_secret) {
                true => now[at].clone().into_secret(),
                false => now[at].clone(),
            }
        });
        followed.chain(added).collect()
    }

    fn value(
        &self,
        path: &PropertyPath,
        input: Option<&Value>,
        before: Option<&Value>,
        now: Option<&Value>,
    ) -> Option<Value> {
        let is_same = |one: &Value, other| same(&path.0, one, other, self.project);
        if before == now
            || before
                .zip(now)
                .is_some_and(|(before, now)| is_same(before, now))
        {
            return input.cloned();
        }
        let shapes = self.kind.shapes(&path.0);
        let list = self.kind.list(&path.0);
        let is_derived = shapes.last().is_some_and(|shape| shape.is(&Fact::Derived));
        if input.is_none() && (is_derived || list.is_some()) {
            return None;
        }
        if let (Some(list), Some(Value::List(input))) = (list, input) {
            let [before, now] = [before, now].map(|it| it.and_then(Value::as_list));
            let (before, now) = (before.unwrap_or_default(), now.unwrap_or_default());
            return Some(self.items(list, input, before, now).into());
        }
        let none = Properties::new();
        let earlier = before.and_then(Value::as_object).unwrap_or(&none);
        match (input, before, now) {
            (Some(Value::Secret(input)), ..) => {
                Some(self.value(path, Some(input), before, now)?.into_secret())
            }
            (Some(Value::Object(input)), _, Some(Value::Object(now))) => {
                Some(self.fields(path, input, earlier, now).into())
            }
            (None, _, Some(Value::Object(now))) => {
                let fields = self.fields(path, &none, earlier, now);
                (!fields.is_empty()).then(|| fields.into())
            }
            (Some(Value::List(input)), Some(Value::List(before)), Some(Value::List(now)))
                if input.len() == now.len() && before.len() == now.len() =>
            {
                let items = (0..now.len()).filter_map(|at| {
                    let path = path.join(Segment::Index(at));
                    self.value(&path, input.get(at), before.get(at), now.get(at))
                });
                Some(Value::List(items.collect()))
            }
            // Nobody can have set what no method changes, so it is a new default of Compute's.
            (None, ..) if !self.kind.route(&path.0).is_in_place() => None,
            (Some(input), _, None) => is_blank(input).then(|| input.clone()),
            (Some(input), _, Some(now)) if is_same(input, now) => Some(input.clone()),
            (Some(input), _, Some(now)) if input.contains_secret() => {
                Some(now.clone().into_secret())
            }
            (_, _, now) => now.cloned(),
        }
    }
}
