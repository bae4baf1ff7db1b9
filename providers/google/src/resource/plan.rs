//! The plan of an update: which paths change, and which of them share a request.

use std::collections::{BTreeMap, BTreeSet};

use pulumi_provider::{Properties, PropertyPath, Segment, Value};

use super::lists::Merge;
use crate::discovery::{Kind, Route, paths};
use crate::update_rules::{List, Rule};
use crate::values;

/// What an update sets out to do. Nothing in it is marked secret.
pub struct Plan<'a> {
    pub kind: Kind<'a>,
    pub wanted: Properties,
    /// The inputs of the last update that succeeded, and of each that has failed since.
    pub earlier: Vec<Properties>,
    /// The paths to send.
    pub paths: BTreeSet<PropertyPath>,
    pub may_restart: bool,
}

/// The paths that one method changes together.
pub struct Step<'a> {
    pub route: Route<'a>,
    pub paths: Vec<PropertyPath>,
}

impl<'a> Plan<'a> {
    pub fn new(kind: Kind<'a>, inputs: &Properties, earlier: Vec<Properties>) -> Self {
        Plan {
            kind,
            wanted: values::revealed(inputs),
            earlier,
            paths: BTreeSet::new(),
            may_restart: false,
        }
    }

    /// Adds a path that differs.
    pub fn add(&mut self, changed: &PropertyPath) {
        let kind = self.kind;
        self.may_restart |= paths!(kind, Restarts).any(|it| values::is_under(&changed.0, it));
        let unit = self.unit(changed);
        let is_removed = values::at(&self.wanted, &unit.0).is_none();
        let instead = kind.rules().find_map(|rule| match rule {
            Rule::ClearedBy(path, other) if is_removed && values::is_under(&unit.0, path) => {
                Some(values::path(other))
            }
            _ => None,
        });
        self.paths.insert(instead.unwrap_or(unit));
    }

    /// The path at which a change is sent. A list goes whole, and so does an object that is
    /// removed. A method with the parameter `paths` takes only the paths that the rules list.
    fn unit(&self, changed: &PropertyPath) -> PropertyPath {
        let kind = self.kind;
        let is_key = |step: &&Segment| matches!(step, Segment::Key(_));
        let mut path = Vec::from_iter(changed.0.iter().take_while(is_key).cloned());
        let shapes = kind.shapes(&path);
        let depth = match kind.route(&path) {
            Route::Update(method) if method.takes("paths") => {
                depth_of(paths!(kind, UpdatesOnly), &path)
            }
            _ => (1..path.len()).find(|&depth| {
                let shape = shapes.get(depth - 1);
                values::at(&self.wanted, &path[..depth]).is_none()
                    && shape.is_none_or(|it| it.additional_properties.is_none())
                    && matches!(kind.route(&path[..depth]), Route::Update(_))
            }),
        };
        path.truncate(depth.unwrap_or(path.len()));
        PropertyPath(path)
    }

    /// Groups the paths by request. The resource's own update is first, so that a group that grows
    /// does so from its new template. Removals are next, so that they undo nothing that was set.
    pub fn steps(&self) -> Vec<Step<'a>> {
        let mut steps = BTreeMap::new();
        for path in &self.paths {
            let route = self.kind.route(&path.0);
            let key = match (route, depth_of(paths!(self.kind, Separately), &path.0)) {
                (Route::Update(_), None) => (false, String::new()),
                (Route::Setter(_, arguments), _) => (true, arguments.into()),
                (_, depth) => {
                    let path = PropertyPath(path.0[..depth.unwrap_or(1)].into());
                    let is_set = values::at(&self.wanted, &path.0).is_some();
                    (is_set, path.to_string())
                }
            };
            let paths = Vec::new();
            let step = steps.entry(key).or_insert(Step { route, paths });
            step.paths.push(path.clone());
        }
        steps.into_values().collect()
    }

    /// What should be at a path of a resource that is now as given.
    pub fn target(&self, path: &PropertyPath, now: &Properties) -> Option<Value> {
        let Some(list) = self.kind.list(&path.0) else {
            return values::at(&self.wanted, &path.0).cloned();
        };
        let edits = self.merge(list).edits(now).into_iter();
        let items = Vec::from_iter(edits.filter_map(|(_, item)| item));
        (!items.is_empty()).then(|| items.into())
    }

    pub fn merge(&self, list: &'static List) -> Merge<'_> {
        Merge {
            kind: &self.kind,
            list,
            project: self.project(),
            wanted: &self.wanted,
            earlier: &self.earlier,
        }
    }

    pub fn project(&self) -> &str {
        values::text(&self.wanted, "project").unwrap_or_default()
    }
}

/// The length of the pattern that a path is under.
fn depth_of<'a>(mut patterns: impl Iterator<Item = &'a str>, path: &[Segment]) -> Option<usize> {
    let pattern = patterns.find(|it| values::is_under(path, it))?;
    Some(pattern.split('.').count())
}
