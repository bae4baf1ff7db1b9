//! Lists that change item by item, such as a policy's rules or an instance's disks.
//!
//! A live list holds more than the program says: items that others added, and fields that Compute
//! filled in, such as addresses. Only what the program gives, or once gave, is touched.

use pulumi_provider::{Properties, PropertyPath, Segment, Value};

use super::compare::{is_blank, same};
use crate::discovery::Kind;
use crate::update_rules::List;
use crate::values;

/// The items of the list at a path.
pub fn items<'a>(properties: &'a Properties, path: &[Segment]) -> &'a [Value] {
    (values::at(properties, path).and_then(Value::as_list)).unwrap_or_default()
}

pub fn field<'a>(item: &'a Value, name: &str) -> Option<&'a Value> {
    Some(item.unwrapped().as_object()?.get(name)?.unwrapped())
}

/// For each item on the left, the index of the item on the right that is the same thing.
pub fn pair(list: &List, left: &[Value], right: &[Value], project: &str) -> Vec<Option<usize>> {
    let is_same = |a: &Value, b: &Value| same(&[], a.unwrapped(), b.unwrapped(), project);
    let keys = || list.keys.split_whitespace();
    let keys_agree = |a: &Value, b: &Value| {
        let both = keys().filter_map(|key| field(a, key).zip(field(b, key)));
        both.map(|(a, b)| is_same(a, b)).reduce(|a, b| a && b) == Some(true)
    };
    let lacks_keys = |it| !list.keys.is_empty() && keys().all(|key| field(it, key).is_none());
    let tests: [&dyn Fn(usize, usize) -> bool; 3] = [
        &|i, j| is_same(&left[i], &right[j]),
        &|i, j| keys_agree(&left[i], &right[j]),
        &|i, j| i == j && (lacks_keys(&left[i]) || lacks_keys(&right[j])),
    ];
    let mut pairs = vec![None; left.len()];
    for test in tests {
        for i in 0..left.len() {
            let is_free = |j| !pairs.contains(&Some(j));
            pairs[i] = pairs[i].or_else(|| (0..right.len()).find(|&j| test(i, j) && is_free(j)));
        }
    }
    pairs
}

/// An item as it is and as it should be. The first is `None` for one to add, and the second for
/// one to remove.
pub type Edit<'a> = (Option<&'a Value>, Option<Value>);

/// The three-way merge of one list. Nothing in it is marked secret.
pub struct Merge<'a> {
    pub kind: &'a Kind<'a>,
    pub list: &'static List,
    pub project: &'a str,
    pub wanted: &'a Properties,
    /// The inputs of the last update that succeeded, and of each that has failed since.
    pub earlier: &'a [Properties],
}

impl Merge<'_> {
    /// An edit for each item that the program wants, and then for each other live item.
    pub fn edits<'a>(&self, now: &'a Properties) -> Vec<Edit<'a>> {
        let path = values::path(self.list.name);
        let (wanted, live) = (items(self.wanted, &path.0), items(now, &path.0));
        let pair = |left: &[Value], right: &[Value]| pair(self.list, left, right, self.project);
        // For each wanted item its live one, and for each live item the inputs that described it.
        let mut places = vec![None; wanted.len()];
        let (mut is_ours, mut given) = (vec![false; live.len()], vec![Vec::new(); live.len()]);
        for inputs in self.earlier {
            let old = items(inputs, &path.0);
            let found = pair(old, live);
            for (item, at) in old.iter().zip(&found) {
                let Some(at) = *at else { continue };
                is_ours[at] = true;
                // An import's inputs include what Compute filled in.
                if !inputs.contains_key(super::IMPORTED) {
                    given[at].push(item);
                }
            }
            let through_old = pair(wanted, old).into_iter().map(|at| found[at?]);
            claim(&mut places, through_old);
        }
        claim(&mut places, pair(wanted, live).into_iter());

        let each = path.join(Segment::Each);
        let mut edits = Vec::from_iter(wanted.iter().zip(&places).map(|(item, at)| match *at {
            Some(at) => (
                Some(&live[at]),
                Some(self.overlay(&each, &given[at], item, &live[at])),
            ),
            None => (None, Some(item.clone())),
        }));
        for at in (0..live.len()).filter(|at| !places.contains(&Some(*at))) {
            let priority = field(&live[at], "priority").and_then(Value::as_i64);
            let stays = !is_ours[at] || priority >= Some(self.list.reserved);
            edits.push((Some(&live[at]), stays.then(|| live[at].clone())));
        }
        edits
    }

    /// The live value, with what `new` gives and without what only `old` gave.
    fn overlay(&self, path: &PropertyPath, old: &[&Value], new: &Value, live: &Value) -> Value {
        match (new, live) {
            (Value::Object(new), Value::Object(live)) => {
                let given = |key: &str| Vec::from_iter(old.iter().filter_map(|it| field(it, key)));
                let is_key =
                    |key: &str| path.0.len() == 2 && self.list.keys.split(' ').any(|it| it == key);
                let mut fields = live.clone();
                fields
                    .retain(|key, _| new.contains_key(key) || is_key(key) || given(key).is_empty());
                for (key, value) in new {
                    let path = path.join(Segment::Key(key.clone()));
                    let value = match live.get(key) {
                        Some(live) => self.overlay(&path, &given(key), value, live),
                        None if is_blank(value) || self.kind.is_write_only(&path.0) => continue,
                        None => value.clone(),
                    };
                    fields.insert(key.clone(), value);
                }
                fields.into()
            }
            (Value::List(new), Value::List(live)) if new.len() == live.len() => {
                let each = path.join(Segment::Each);
                let item = |at: usize| {
                    let old = Vec::from_iter(old.iter().filter_map(|it| it.as_list()?.get(at)));
                    self.overlay(&each, &old, &new[at], &live[at])
                };
                Value::List((0..new.len()).map(item).collect())
            }
            _ if same(&path.0, new, live, self.project) => live.clone(),
            _ => new.clone(),
        }
    }
}

/// Gives each item that has no place yet the one that was found for it, if that is free.
fn claim(places: &mut [Option<usize>], found: impl Iterator<Item = Option<usize>>) {
    for (index, at) in found.enumerate() {
        if places[index].is_none() && !places.contains(&at) {
            places[index] = at;
        }
    }
}
