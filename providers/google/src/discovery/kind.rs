//! A type of resource: a collection whose members can be inserted and read.

use pulumi_provider::Segment;

use super::{Collection, Document, Method, Shape, capitalized};
use crate::knowledge::Fact;
use crate::{PACKAGE, values};

#[derive(Clone, Copy)]
pub struct Kind<'a> {
    pub document: &'a Document,
    pub collection: &'a str,
    pub insert: &'a Method,
    pub get: &'a Method,
    /// The schema of the resource.
    pub shape: &'a Shape,
    methods: &'a Collection,
}

/// How a property is changed.
#[derive(Clone, Copy)]
pub enum Route<'a> {
    /// With the resource's `patch` or `update`.
    Update(&'a Method),
    /// With a method that takes the value at the first `depth` steps of the path as `argument`.
    Setter {
        method: &'a Method,
        argument: &'a str,
        depth: usize,
    },
    Replace,
}

impl Document {
    pub fn kinds(&self) -> impl Iterator<Item = Kind<'_>> {
        self.resources.iter().filter_map(|(collection, methods)| {
            let insert = methods.methods.get("insert")?;
            Some(Kind {
                document: self,
                collection,
                insert,
                get: methods.methods.get("get")?,
                shape: self.resolve(insert.request.as_ref()?),
                methods,
            })
        })
    }

    pub fn token(&self, name: &str) -> String {
        format!("{PACKAGE}:compute/{}:{name}", self.version)
    }
}

impl<'a> Kind<'a> {
    /// The last part of its token.
    pub fn name(&self) -> String {
        let endings = [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("s", "")];
        let singular = endings.iter().find_map(|(plural, singular)| {
            Some(format!(
                "{}{singular}",
                self.collection.strip_suffix(plural)?
            ))
        });
        capitalized(singular.as_deref().unwrap_or(self.collection))
    }

    pub fn method(&self, name: &str) -> Option<&'a Method> {
        self.methods.methods.get(name)
    }

    /// Whether a method is one of its collection's.
    pub fn owns(&self, method: &Method) -> bool {
        (self.methods.methods.values()).any(|own| std::ptr::eq(own, method))
    }

    /// Whether an input is a part of the path that the resource is inserted at.
    pub fn is_scope(&self, input: &str) -> bool {
        self.insert.variables().any(|variable| variable == input)
    }

    /// The shape of an input that goes in the request's body.
    pub fn field(&self, input: &str) -> Option<&'a Shape> {
        let (name, shape) = self.shape.property(input)?;
        (shape.is_input(name) && !self.is_scope(input)).then_some(shape)
    }

    /// The shape of an input that goes in the request's query.
    pub fn parameter(&self, input: &str) -> Option<&'a Shape> {
        let mut query = self.insert.query();
        let (_, shape) = query.find(|(name, _)| *name == input)?;
        self.field(input).is_none().then_some(shape)
    }

    /// The shape at each step of a path, as far as the document describes it.
    pub fn shapes(&self, path: &[Segment]) -> Vec<&'a Shape> {
        let steps = path.iter().scan(self.shape, |shape, step| {
            *shape = match step {
                Segment::Key(key) => self.document.child(shape, key)?,
                _ => shape.items.as_deref()?,
            };
            Some(*shape)
        });
        steps.collect()
    }

    /// Whether what is at a path, or a property of it, can never change.
    pub fn is_fixed(&self, path: &[Segment]) -> bool {
        let shapes = self.shapes(path);
        let below = shapes.last().map(|last| self.document.resolve(last));
        let below = below.into_iter().flat_map(|last| last.properties.values());
        shapes.iter().copied().chain(below).any(Shape::is_fixed)
    }

    /// Whether a reply may lack what is at a path, though it was given.
    pub fn is_write_only(&self, path: &[Segment]) -> bool {
        matches!(path, [Segment::Key(name)] if self.parameter(name).is_some())
            || self.shapes(path).into_iter().any(Shape::is_write_only)
    }

    pub fn route(&self, path: &[Segment]) -> Route<'a> {
        let Some(Segment::Key(input)) = path.first() else {
            return Route::Replace;
        };
        let Some(field) = self.field(input).filter(|_| input != "name") else {
            return Route::Replace;
        };
        if let Some(route) = self.known_setter(path) {
            return route;
        }
        let is_covered = self.shape.facts.iter().all(|fact| match fact {
            Fact::UpdatesOnly(paths) => paths.iter().any(|only| values::is_under(path, only)),
            _ => true,
        });
        let update = self.method("patch").or_else(|| self.method("update"));
        let update = update.filter(|_| is_covered && !self.is_fixed(path));
        // `params` is not stored, so it can do nothing after an insert.
        let update = update.filter(|_| !(input == "params" && field.is_write_only()));
        match (self.setter(input), update) {
            // Updates leave labels alone wherever they have a method and a fingerprint of their own.
            (Some(setter), _) if input == "labels" => setter,
            (_, Some(update)) => Route::Update(update),
            (setter, None) => setter.unwrap_or(Route::Replace),
        }
    }

    /// The method `setX`, if its request has the property `x`.
    fn setter(&self, input: &str) -> Option<Route<'a>> {
        let method = self.method(&format!("set{}", capitalized(input)))?;
        let request = self.document.resolve(method.request.as_ref()?);
        Some(Route::Setter {
            method,
            argument: request.property(input)?.0,
            depth: 1,
        })
    }

    fn known_setter(&self, changed: &[Segment]) -> Option<Route<'a>> {
        let find = |name: &&str| {
            let (collection, name) = name.split_once('.').unwrap_or((self.collection, name));
            let method = self.document.resources.get(collection)?.methods.get(name)?;
            let mut scope = self.insert.variables().zip(method.variables());
            scope.all(|(ours, its)| ours == its).then_some(method)
        };
        self.shape.facts.iter().find_map(|fact| match fact {
            Fact::Method {
                path,
                methods,
                argument,
            } if values::is_under(changed, path) => Some(Route::Setter {
                method: methods.iter().find_map(find)?,
                argument,
                depth: path.split('.').count(),
            }),
            _ => None,
        })
    }
}
