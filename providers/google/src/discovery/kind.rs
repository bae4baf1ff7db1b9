//! A type of resource: a collection whose members can be inserted and read.

use pulumi_provider::{Segment, Value};

use super::{Collection, Document, Method, Shape, capitalized};
use crate::PACKAGE;
use crate::knowledge::Fact;

/// A type of resource, as one document describes it.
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

    /// Whether a reply may lack what is at a path, though it was given.
    pub fn is_write_only(&self, path: &[Segment]) -> bool {
        matches!(path, [Segment::Key(name)] if self.parameter(name).is_some())
            || self.shapes(path).into_iter().any(Shape::is_write_only)
    }

    /// The value that leaving out what is at a path stands for, if it is known.
    pub fn default_at(&self, path: &[Segment]) -> Option<Value> {
        let shape = *self.shapes(path).get(path.len().checked_sub(1)?)?;
        shape.facts.iter().find_map(|fact| match fact {
            Fact::DefaultsTo(json) => Value::from_json(json.parse().ok()?).ok(),
            _ => None,
        })
    }
}
