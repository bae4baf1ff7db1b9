//! Decides how a property changes: by which method, or by a replacement, or not at all.

use pulumi_provider::{PropertyPath, Segment, Value};

use super::{Kind, Method, Shape, capitalized};
use crate::update_rules::{List, RULES, Rule};
use crate::values;

/// The way in which a property is changed.
#[derive(Clone, Copy)]
pub enum Route<'a> {
    /// The resource's `patch` or `update` changes it.
    Update(&'a Method),
    /// A method takes it, with any others that [`arguments`] lists.
    Setter(&'a Method, &'a str),
    /// A list's own methods add, patch and remove items.
    Items(&'static List),
    /// Only a new resource can have the new value, or nothing is lost by making one.
    Replace,
    /// No method is known, and a replacement could lose something for no reason.
    Refuse,
}

impl Route<'_> {
    pub fn is_in_place(self) -> bool {
        !matches!(self, Route::Replace | Route::Refuse)
    }
}

/// The path and the name of each of a setter's arguments.
pub fn arguments(written: &str) -> impl Iterator<Item = (&str, &str)> {
    (written.split(' ')).map(|it| it.split_once(':').unwrap_or((it, it)))
}

/// Picks the paths out of each rule of one variant.
macro_rules! paths {
    ($kind:expr, $variant:ident) => {
        $kind.rules().flat_map(|rule| {
            let paths = match rule {
                $crate::update_rules::Rule::$variant(paths) => *paths,
                _ => "",
            };
            paths.split_whitespace()
        })
    };
}
pub(crate) use paths;

impl<'a> Kind<'a> {
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> + use<'a> {
        let collection = self.collection;
        let rows = RULES.iter();
        rows.filter(move |(names, _)| names.split(' ').any(|name| name == collection))
            .flat_map(|(_, rules)| *rules)
    }

    pub fn is_stateful(&self) -> bool {
        self.rules().any(|rule| matches!(rule, Rule::Stateful))
    }

    pub fn is_numbered(&self) -> bool {
        self.rules().any(|rule| matches!(rule, Rule::Numbered))
    }

    /// The list at exactly this path, if it changes item by item.
    pub fn list(&self, path: &[Segment]) -> Option<&'static List> {
        self.rules().find_map(|rule| match (rule, path) {
            (Rule::Items(list), [Segment::Key(name)]) if list.name == name => Some(list),
            _ => None,
        })
    }

    /// How what is at a path changes, for the values with which it can change in place at all.
    pub fn route(&self, path: &[Segment]) -> Route<'a> {
        let Some(Segment::Key(input)) = path.first() else {
            return Route::Replace;
        };
        if let Some(route) = self.own_method(path) {
            return route;
        }
        let field = self.field(input).filter(|_| input != "name");
        let Some(field) = field.filter(|_| !self.is_immutable(path)) else {
            return self.without_method(path);
        };
        let covers = |pattern| values::is_under(path, pattern);
        let mut only = paths!(self, UpdatesOnly).peekable();
        let is_covered = (only.peek().is_none() || only.any(covers))
            && !paths!(self, UpdatesAllBut).any(covers)
            // `params` is not stored, so it can do nothing after an insert.
            && !(input == "params" && field.is_write_only());
        let update = self.method("patch").or_else(|| self.method("update"));
        match (self.setter(input), update.filter(|_| is_covered)) {
            // Updates leave labels alone wherever they have a method and a fingerprint of their own.
            (Some(setter), _) if input == "labels" => setter,
            (_, Some(update)) => Route::Update(update),
            (setter, None) => setter.unwrap_or_else(|| self.without_method(path)),
        }
    }

    /// How what is at a path changes between these values.
    pub fn route_between(&self, path: &[Segment], old: &Value, new: &Value) -> Route<'a> {
        let forbids = |rule: &Rule| match rule {
            Rule::OnlyIf(name, test) => path == values::path(name).0 && !test(old, new),
            _ => false,
        };
        match *new != Value::Unknown && self.rules().any(forbids) {
            true => self.without_method(path),
            false => self.route(path),
        }
    }

    fn without_method(&self, path: &[Segment]) -> Route<'a> {
        let has_evidence = match path {
            [Segment::Key(input)] if input == "name" => {
                self.method("setName").or(self.method("move")).is_none()
            }
            [Segment::Key(input)] if self.is_scope(input) => true,
            _ => self.is_immutable(path),
        };
        match has_evidence || !self.is_stateful() {
            true => Route::Replace,
            false => Route::Refuse,
        }
    }

    /// Whether what is at a path, or a field of it, is known never to change.
    fn is_immutable(&self, path: &[Segment]) -> bool {
        let shapes = self.shapes(path);
        let fields = shapes.last().map(|last| self.document.resolve(last));
        let fields = fields.into_iter().flat_map(|last| last.properties.values());
        let is_parent = |pattern: &str| {
            let parent = pattern.rsplit_once('.').map(|(parent, _)| parent);
            parent.is_some_and(|it| it.parse() == Ok(PropertyPath(path.to_vec())))
        };
        paths!(self, Immutable).any(|it| values::is_under(path, it) || is_parent(it))
            || (shapes.iter().copied().chain(fields)).any(Shape::is_immutable)
    }

    /// The method `setX`, if its request has the property `x`.
    fn setter(&self, input: &str) -> Option<Route<'a>> {
        let method = self.method(&format!("set{}", capitalized(input)))?;
        let request = self.document.resolve(method.request.as_ref()?);
        Some(Route::Setter(method, request.property(input)?.0))
    }

    /// The method that a rule names for a path. One without a collection is the resource's own.
    fn own_method(&self, path: &[Segment]) -> Option<Route<'a>> {
        let find = |name: &str| {
            let (collection, name) = name.split_once('.').unwrap_or((self.collection, name));
            let method = self.document.resources.get(collection)?.methods.get(name)?;
            let mut scope = self.insert.variables().zip(method.variables());
            scope.all(|(ours, its)| ours == its).then_some(method)
        };
        self.rules().find_map(|rule| match rule {
            Rule::Setter(methods, taken) => {
                arguments(taken).find(|(at, _)| values::is_under(path, at))?;
                Some(Route::Setter(methods.split(' ').find_map(find)?, taken))
            }
            Rule::Items(list) if values::is_under(path, list.name) => {
                find(&format!("add{}", list.noun)).map(|_| Route::Items(list))
            }
            _ => None,
        })
    }
}
