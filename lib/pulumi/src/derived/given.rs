//! Takes an input apart into a struct's fields, at once. What is not known yet can go only into an
//! `Output` field, and so can what is secret or depends on a resource.

use std::collections::BTreeMap;
use std::panic::Location;

use pulumi_value::Value;
use pulumi_value::shape::{FieldShape, ObjectShape, Position, Problem, Rewrite, Shape, UnionShape};

use super::builder::{Defaults, complete, is_unset, take_entries};
use super::reader::{self, Origin, Reader};
use super::{Field, Source, Structured, Variant};

use crate::engine::Urns;
use crate::expr::{Expr, Kind, Plain};
use crate::output::Type;
use crate::run::{Dependencies, Failure, Resolved, Resource};

const NOT_PLAIN: &str = "takes a plain value, not an output";
const SECRET: &str = "is secret, or part of a secret: only an `Output` field keeps it so";

/// What is given for one field, or for a part of one. Reading it gives `None` once a problem has
/// been recorded.
pub struct Given<'a> {
    expr: Expr,
    cursor: Cursor<'a>,
}

/// Where a value lies, and what it inherits from the values around it.
#[derive(Clone)]
struct Cursor<'a> {
    reader: &'a Reader,
    position: Position,
    dependencies: Dependencies,
}

/// What is given for a struct's fields.
pub struct Fields<'a> {
    given: BTreeMap<String, Expr>,
    object: &'static ObjectShape,
    defaults: Defaults,
    /// What the outputs in each field depend on, beside what they say themselves.
    dependencies: BTreeMap<String, Dependencies>,
    cursor: Cursor<'a>,
}

impl<'a> Cursor<'a> {
    fn refuse<T>(&self, reason: impl Into<String>) -> Option<T> {
        (self.reader.checker.borrow_mut()).fail(&self.position, reason);
        None
    }

    fn check(&self, shape: &Shape, value: &Value) -> Option<()> {
        let mut checker = self.reader.checker.borrow_mut();
        let before = checker.problems.len();
        checker.value(&self.position, shape, value);
        (checker.problems.len() == before).then_some(())
    }

    fn child(&self, position: Position, expr: Expr) -> Given<'a> {
        let mut cursor = self.clone();
        cursor.position = position;
        Given { expr, cursor }
    }

    /// Refuses to read a secret as a plain value, except for a closure.
    fn reveal(&self) -> Option<()> {
        match self.position.secret && self.reader.origin != Origin::Closure {
            true => self.refuse(SECRET),
            false => Some(()),
        }
    }

    /// What is given for a field, or else its default.
    fn field(
        &self,
        field: &'static FieldShape,
        defaults: Defaults,
        given: Expr,
    ) -> Option<Given<'a>> {
        let mut expr = complete(field, defaults, given, self.reader.at);
        let position = self.position.field(field);
        match field.shape {
            _ if !is_unset(&expr) || field.optional => {}
            // Its fields may all have defaults, and if not, those are the keys to set.
            Shape::Object(_) if self.reader.origin == Origin::Config => {
                expr = Expr::object(Vec::new(), &[]);
            }
            _ => {
                self.reader.checker.borrow_mut().missing(&position, field);
                return None;
            }
        }
        Some(self.child(position, expr))
    }
}

impl Reader {
    fn root(&self, expr: Expr) -> Given<'_> {
        let cursor = Cursor {
            reader: self,
            position: Position::default(),
            dependencies: Dependencies::default(),
        };
        Given { expr, cursor }
    }

    /// Reads a whole struct, whose fields depend on these URNs.
    pub(super) fn read<T: Structured>(
        &self,
        expr: Expr,
        urns: &BTreeMap<String, Urns>,
    ) -> Result<T, Vec<Problem>> {
        let fields = self.root(expr).fields(T::object_shape, T::default_of, urns);
        self.finish(fields.and_then(|mut fields| T::from_fields(&mut fields)))
    }

    /// Checks what is given for one field of a struct of outputs.
    pub(super) fn output(
        &self,
        field: &'static FieldShape,
        given: Expr,
    ) -> Result<Expr, Vec<Problem>> {
        let given = (self.root(Expr::default()).cursor).field(field, |_| None, given);
        let source = given.and_then(|given| given.unwrapped().output(&field.shape));
        self.finish(source.map(Expr::from))
    }
}

/// Reads the value of an output.
pub fn from_plain<F: Field>(plain: Plain) -> Result<F, Failure> {
    let (value, source, trusted) = plain.into_parts();
    let origin = match trusted {
        true => Origin::Closure,
        false => Origin::Elsewhere,
    };
    let reader = Reader::new(source.run(), Location::caller(), origin);
    let read = reader.finish(reader.root(value.into()).read());
    read.map_err(|all| Failure::new(format!("{source} is invalid: {}", reader::describe(&all))))
}

impl Fields<'_> {
    /// Reads the field with this wire name.
    pub fn take<F: Field>(&mut self, name: &str) -> Option<F> {
        let expr = self.given.remove(name).unwrap_or_default();
        let mut given = (self.cursor).field(self.object.field(name)?, self.defaults, expr)?;
        if let Some(dependencies) = self.dependencies.remove(name) {
            given.cursor.dependencies = dependencies;
        }
        given.read()
    }

    /// Records the failure of a `check` on the field with this wire name, or else on the struct.
    pub fn fail(&self, name: Option<&str>, reason: &str) {
        let own = &self.cursor.position;
        let field = name.and_then(|name| self.object.field(name));
        let at = field.map_or(own.clone(), |field| own.field(field));
        self.cursor.reader.checker.borrow_mut().fail(&at, reason);
    }
}

impl<'a> Given<'a> {
    /// Reads it as a field of type `F`.
    pub fn read<F: Field>(self) -> Option<F> {
        F::from_given(self.unwrapped())
    }

    /// Takes off the wrappers that say no more than that it is secret.
    fn unwrapped(mut self) -> Given<'a> {
        loop {
            let inner = match &mut self.expr.kind {
                Kind::Secret(inner) => std::mem::take(&mut **inner),
                Kind::Value(Value::Secret(inner)) => std::mem::take(&mut **inner).into(),
                Kind::Value(Value::Output(output)) if output.dependencies.is_empty() => {
                    self.expr = std::mem::take(&mut output.value).into();
                    continue;
                }
                _ => return self,
            };
            (self.expr, self.cursor.position.secret) = (inner, true);
        }
    }

    pub(super) fn is_unset(&self) -> bool {
        is_unset(&self.expr)
    }

    fn mismatch<T>(&self, shape: &Shape) -> Option<T> {
        self.cursor.refuse(match self.expr.clone().build() {
            _ if has_output(&self.expr) => NOT_PLAIN.into(),
            Ok(value) => shape.mismatch(&value.unwrap_or_default()),
            Err(failure) => format!("is invalid: {}", failure.message()),
        })
    }

    /// Reads a value that has no outputs in it.
    pub fn plain<T: Type>(mut self, shape: &Shape) -> Option<T> {
        let (false, Ok(value)) = (has_output(&self.expr), self.expr.clone().build()) else {
            return self.mismatch(shape);
        };
        let mut value = value.unwrap_or_default();
        self.cursor.position.secret |= value.contains_secret();
        self.cursor.reveal()?;
        self.cursor.check(shape, &value)?;
        if self.cursor.position.secret {
            value = value.into_secret();
        }
        let read = reader::read_as(value, self.cursor.reader.run.clone());
        read.map_or_else(|reason| self.cursor.refuse(reason), Some)
    }

    pub(super) fn resource(self, shape: &Shape) -> Option<Resource> {
        self.cursor.reveal()?;
        match (&self.expr.kind, &self.cursor.reader.run) {
            (Kind::Output(source), _) if let Some(resource) = source.resource() => {
                Some(resource.clone())
            }
            // Some SDKs send a reference as an output that depends on the resource.
            (Kind::Value(value), Some(run))
                if let Value::Resource(reference) = value.unwrapped() =>
            {
                self.cursor.check(shape, value)?;
                Some(Resource::from_reference(run, reference))
            }
            _ if has_output(&self.expr) => self.cursor.refuse(NOT_PLAIN),
            _ => self.cursor.refuse("must be a resource"),
        }
    }

    pub(super) fn output(self, shape: &Shape) -> Option<Source> {
        let Given { mut expr, cursor } = self;
        let secret = cursor.position.secret;
        let Kind::Value(value) = &mut expr.kind else {
            let expr = if secret { expr.secret() } else { expr };
            return Some(expr.into_source(cursor.reader.at));
        };
        Rewrite::FillDefaults.value(shape, value);
        Rewrite::MarkSecrets.value(shape, value);
        cursor.check(shape, value)?;
        let resolved = Resolved::new(std::mem::take(value)).after(&Resolved {
            secret,
            dependencies: cursor.dependencies,
            ..Resolved::default()
        });
        Some(Source::ready(cursor.reader.run.clone(), Ok(resolved)))
    }

    /// Reads a list. Every item is read even after one has failed, so that each problem is recorded.
    pub(super) fn list<F: Field>(self) -> Option<Vec<F>> {
        self.cursor.reveal()?;
        let items = match self.expr.kind {
            Kind::List(items) => items,
            Kind::Value(Value::List(items)) => items.into_iter().map(Expr::from).collect(),
            _ => return self.mismatch(&Vec::<F>::shape()),
        };
        let cursor = &self.cursor;
        let read = |(index, item)| cursor.child(cursor.position.index(index), item).read();
        let items: Vec<_> = items.into_iter().enumerate().map(read).collect();
        items.into_iter().collect()
    }

    /// Reads a map, in the same way.
    pub(super) fn map<F: Field>(mut self) -> Option<BTreeMap<String, F>> {
        self.cursor.reveal()?;
        let entries = take_entries(&mut self.expr);
        let entries = entries.or_else(|| self.mismatch(&BTreeMap::<String, F>::shape()))?;
        let read = |(key, expr): (String, Expr)| {
            let given = self.cursor.child(self.cursor.position.key(&key), expr);
            Some((key, given.read()?))
        };
        let entries: Vec<_> = entries.into_iter().map(read).collect();
        entries.into_iter().collect()
    }

    /// Reads a struct.
    pub fn object<T: Structured>(self) -> Option<T> {
        T::from_fields(&mut self.fields(T::object_shape, T::default_of, &BTreeMap::new())?)
    }

    /// Reads a variant that is an object.
    pub fn variant<T: Variant<N>, const N: usize>(self) -> Option<T> {
        T::from_fields(&mut self.fields(T::object_shape, T::default_of, &BTreeMap::new())?)
    }

    /// The position of the member that is given for a union. The code that gets the enum sees which
    /// variant it is, so what decides that must be a plain value.
    pub fn member(&self, union: &'static UnionShape) -> Option<usize> {
        let cursor = &self.cursor;
        cursor.reveal()?;
        let only_tag = |find: &dyn Fn(&str) -> Option<Expr>| {
            let Some((tag, given)) = union.tag.and_then(|tag| Some((tag, find(tag)?))) else {
                return Some(Value::Object(BTreeMap::new()));
            };
            let name = cursor
                .child(cursor.position.tag(tag), given)
                .read::<Value>()?;
            Some(Value::Object([(tag.to_owned(), name)].into()))
        };
        let outline = match &self.expr.kind {
            Kind::List(_) | Kind::Value(Value::List(_)) => Value::List(Vec::new()),
            Kind::Map(all) | Kind::Object(all, _) => {
                only_tag(&|tag| Some(all.iter().rfind(|(key, _)| key == tag)?.1.clone()))?
            }
            Kind::Value(Value::Object(all)) => only_tag(&|tag| Some(all.get(tag)?.clone().into()))?,
            Kind::Value(value) if !has_output(&self.expr) => value.clone(),
            _ => return self.mismatch(&Shape::Union(union)),
        };
        (cursor.reader.checker.borrow_mut()).member(&cursor.position, union, &outline)
    }

    fn fields(
        mut self,
        object: fn() -> &'static ObjectShape,
        defaults: Defaults,
        urns: &BTreeMap<String, Urns>,
    ) -> Option<Fields<'a>> {
        let given =
            take_entries(&mut self.expr).or_else(|| self.mismatch(&Shape::Object(object)))?;
        let (object, cursor) = (object(), self.cursor);
        (cursor.reader.checker.borrow_mut()).keys(&cursor.position, object, given.keys());
        let mut dependencies = BTreeMap::new();
        if let Some(run) = &cursor.reader.run {
            for (key, urns) in urns {
                let resources = urns.iter().map(|urn| Resource::from_dependency(run, urn));
                dependencies.insert(key.clone(), Dependencies::of(resources.collect()));
            }
        }
        Some(Fields {
            given,
            object,
            defaults,
            dependencies,
            cursor,
        })
    }
}

/// Whether any part of it is an output, is unknown, or depends on a resource.
fn has_output(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Output(_) => true,
        Kind::Value(value) => value.any(&mut |part| match part {
            Value::Output(output) => !output.dependencies.is_empty(),
            other => *other == Value::Unknown,
        }),
        _ => expr.children().any(has_output),
    }
}
