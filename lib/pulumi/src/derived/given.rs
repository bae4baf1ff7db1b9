//! Takes an input apart into a struct's fields, at once. What is not known yet can go only into an
//! `Output` field, and so can what is secret or depends on a resource.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::Location;

use pulumi_value::{PropertyPath, Segment, Value};

use super::builder::{complete, is_unset};
use super::conform::{self, Kind as Fault, Origin, Problem, Reader, mismatch, should_be};
use super::{Choices, Field, Property, Source, Structured, Ty};
use crate::Resource;
use crate::engine::Urns;
use crate::error::Failure;
use crate::input::Expr;
use crate::input::expr::Kind;
use crate::output::Resolved;
use crate::resource::Dependencies;
use crate::types::{Plain, Type};

const NOT_PLAIN: &str = "takes a plain value, not an output";
const SECRET: &str = "is secret, or part of a secret: only an `Output` field keeps it so";

/// What is given for one field, or for a part of one.
pub struct Given<'a> {
    expr: Expr,
    spot: Spot<'a>,
}

/// Where a value lies, and what it takes on from the values around it.
#[derive(Clone)]
struct Spot<'a> {
    reader: &'a Reader,
    path: PropertyPath,
    secret: bool,
    dependencies: Dependencies,
}

/// What is given for a struct's fields.
pub struct Fields<'a> {
    given: BTreeMap<String, Expr>,
    properties: &'static [Property],
    /// What the outputs in each field depend on, beside what they say themselves.
    dependencies: BTreeMap<String, Dependencies>,
    spot: Spot<'a>,
}

impl<'a> Spot<'a> {
    fn refuse<T>(&self, reason: impl Into<String>) -> Option<T> {
        let fault = Fault::Invalid(reason.into());
        self.reader.note(self.path.clone(), fault);
        None
    }

    fn child(&self, segment: Segment, expr: Expr) -> Given<'a> {
        let spot = Spot {
            path: self.path.join(segment),
            dependencies: self.dependencies.clone(),
            ..*self
        };
        Given { expr, spot }
    }

    fn may_show(&self) -> Option<()> {
        match self.secret && self.reader.origin != Origin::Closure {
            true => self.refuse(SECRET),
            false => Some(()),
        }
    }

    fn read<T>(&self, value: Value, read: fn(Plain) -> Result<T, Failure>) -> Option<T> {
        let secret = self.secret || value.contains_secret();
        let origin = Source::ready(self.reader.run.clone(), Ok(Resolved::default()));
        read(Plain::seen(value, origin)).map_or_else(
            |failure| match failure.message().split(": `.untyped()`").next() {
                // Serde's reasons quote the value.
                Some(reason) if !secret => self.refuse(match reason.strip_prefix("the value ") {
                    Some(reason) => reason.to_owned(),
                    None => format!("is invalid: {reason}"),
                }),
                _ => self.refuse("cannot be read as the type of its field"),
            },
            Some,
        )
    }

    /// What is given for a property, or else its default.
    fn property(&self, property: &Property, given: Option<Expr>) -> Option<Given<'a>> {
        let expr = complete(property, given.unwrap_or_default(), self.reader.at);
        let mut given = self.child(Segment::Key(property.name.into()), expr);
        match (property.ty)() {
            ty if !given.is_unset() || ty.is_optional() => {}
            // Its fields may all have defaults, and if not, those are the keys to set.
            Ty::Object(_) if self.reader.origin == Origin::Config => {
                given.expr = Expr::object(Vec::new(), &[]);
            }
            _ => {
                let secret = property.secret;
                self.reader.note(given.spot.path, Fault::Missing { secret });
                return None;
            }
        }
        Some(given)
    }
}

impl Reader {
    fn root(&self) -> Spot<'_> {
        Spot {
            reader: self,
            path: PropertyPath::default(),
            secret: false,
            dependencies: Dependencies::default(),
        }
    }

    fn end<T>(&self, read: Option<T>) -> Result<T, Vec<Problem>> {
        let problems = self.problems.take();
        read.filter(|_| problems.is_empty()).ok_or(problems)
    }

    /// Reads a whole struct, whose fields depend on these URNs.
    pub(super) fn read<T: Structured>(
        &self,
        expr: Expr,
        urns: &BTreeMap<String, Urns>,
    ) -> Result<T, Vec<Problem>> {
        let spot = self.root();
        let fields = Given { expr, spot }.fields(T::RECORD, urns);
        self.end(fields.and_then(|mut fields| T::from_fields(&mut fields)))
    }

    /// Checks what is given for one field.
    pub(super) fn reread(&self, property: &Property, given: Expr) -> Result<Expr, Vec<Problem>> {
        let given = self.root().property(property, Some(given));
        self.end(given.and_then(property.reread))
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
    let (expr, spot) = (value.into(), reader.root());
    reader.end(Given { expr, spot }.read()).map_err(|problems| {
        let problems = conform::describe(&problems);
        Failure::new(format!("{source} is invalid: {problems}"))
    })
}

impl Fields<'_> {
    /// Reads the field at this position.
    pub fn take<F: Field>(&mut self, position: usize) -> Option<F> {
        let property = self.properties.get(position)?;
        let expr = self.given.remove(property.name);
        let mut given = self.spot.property(property, expr)?;
        if let Some(dependencies) = self.dependencies.remove(property.name) {
            given.spot.dependencies = dependencies;
        }
        given.read()
    }
}

impl<'a> Given<'a> {
    pub(super) fn read<F: Field>(mut self) -> Option<F> {
        self.peel();
        if let Kind::Value(value) = &mut self.expr.kind {
            self.spot.reader.decode(value, &F::shape());
        }
        F::from_given(self)
    }

    /// Takes off the wrappers that say no more than that it is secret.
    fn peel(&mut self) {
        loop {
            let inner = match &mut self.expr.kind {
                Kind::Secret(inner) => std::mem::take(&mut **inner),
                Kind::Value(Value::Secret(inner)) => std::mem::take(&mut **inner).into(),
                Kind::Value(Value::Output(output)) if output.dependencies.is_empty() => {
                    self.expr = std::mem::take(&mut output.value).into();
                    continue;
                }
                _ => return,
            };
            (self.expr, self.spot.secret) = (inner, true);
        }
    }

    pub(super) fn is_unset(&self) -> bool {
        is_unset(&self.expr)
    }

    fn misfit<T>(&self, expected: &str) -> Option<T> {
        self.spot.refuse(match &self.expr.kind {
            Kind::Output(_) | Kind::Value(Value::Unknown | Value::Output(_)) => NOT_PLAIN.into(),
            Kind::Invalid(failure) => format!("is invalid: {}", failure.message()),
            Kind::Value(value) => should_be(expected, value),
            _ => format!("should be {expected}"),
        })
    }

    pub(super) fn plain<T: Type>(self) -> Option<T> {
        fn waits(expr: &Expr) -> bool {
            let mut waits_too = |value: &Value| match value {
                Value::Output(output) => !output.dependencies.is_empty(),
                other => *other == Value::Unknown,
            };
            match &expr.kind {
                Kind::Output(_) => true,
                Kind::Value(value) => value.any(&mut waits_too),
                _ => expr.children().any(waits),
            }
        }
        let Given { expr, mut spot } = self;
        if waits(&expr) {
            return spot.refuse(NOT_PLAIN);
        }
        let value = match expr.build() {
            Ok(value) => value.unwrap_or_default(),
            Err(failure) => return spot.refuse(format!("is invalid: {}", failure.message())),
        };
        spot.secret |= value.contains_secret();
        spot.may_show()?;
        spot.read(value, T::read)
    }

    pub(super) fn integer<N: TryFrom<i64> + Display>(self, least: N, most: N) -> Option<N> {
        let spot = self.spot.clone();
        let number = N::try_from(self.plain::<i64>()?).ok();
        number.or_else(|| spot.refuse(format!("should be from {least} to {most}")))
    }

    /// The position of an enum's variant.
    pub fn choice(self, all: &Choices) -> Option<usize> {
        let (spot, text) = (self.spot.clone(), self.plain::<String>()?);
        let position = all.choices.iter().position(|choice| choice.value == text);
        position.or_else(|| spot.refuse(all.complaint()))
    }

    pub(super) fn resource(self, ty: &Ty) -> Option<Resource> {
        self.spot.may_show()?;
        match (&self.expr.kind, &self.spot.reader.run) {
            (Kind::Output(source), _) if let Some(resource) = source.resource() => {
                Some(resource.clone())
            }
            // Some SDKs send a reference as an output that depends on the resource.
            (Kind::Value(value), Some(run))
                if let found @ Value::Resource(reference) = value.unwrapped() =>
            {
                match mismatch(found, ty) {
                    Some(reason) => self.spot.refuse(reason),
                    None => Some(Resource::from_reference(run, reference)),
                }
            }
            _ => self.misfit("a resource"),
        }
    }

    /// `read` finds what the description of a type cannot: a Serde error, or a number out of range.
    pub(super) fn output(self, ty: &Ty, read: fn(Plain) -> Result<(), Failure>) -> Option<Source> {
        let Given { mut expr, spot } = self;
        let reader = spot.reader;
        let Kind::Value(value) = &mut expr.kind else {
            let expr = if spot.secret { expr.secret() } else { expr };
            return Some(expr.into_source(reader.at));
        };
        let earlier = reader.problems.borrow().len();
        reader.conform(value, ty, &spot.path, spot.secret);
        if reader.problems.borrow().len() > earlier {
            return None;
        }
        let opaque = value.any(&mut |part| matches!(part, Value::Unknown | Value::ByteString(_)));
        if !opaque && !matches!(reader.origin, Origin::Builder | Origin::Closure) {
            spot.read(value.clone(), read)?;
        }
        let resolved = Resolved::new(std::mem::take(value)).after(&Resolved {
            secret: spot.secret,
            dependencies: spot.dependencies,
            ..Resolved::default()
        });
        Some(Source::ready(reader.run.clone(), Ok(resolved)))
    }

    pub(super) fn items(self) -> Option<Vec<Given<'a>>> {
        self.spot.may_show()?;
        let items = match self.expr.kind {
            Kind::List(items) => items,
            Kind::Value(Value::List(items)) => items.into_iter().map(Expr::from).collect(),
            _ => return self.misfit("a list"),
        };
        let item = |(index, item)| self.spot.child(Segment::Index(index), item);
        Some(items.into_iter().enumerate().map(item).collect())
    }

    fn pairs(&mut self, expected: &str) -> Option<BTreeMap<String, Expr>> {
        match &mut self.expr.kind {
            Kind::Map(pairs) | Kind::Object(pairs, _) => {
                let pairs = pairs.drain(..);
                Some(pairs.map(|(key, expr)| (key.into(), expr)).collect())
            }
            Kind::Value(Value::Object(pairs)) => {
                let pairs = std::mem::take(pairs).into_iter();
                Some(pairs.map(|(key, value)| (key, value.into())).collect())
            }
            _ => self.misfit(expected),
        }
    }

    pub(super) fn entries(mut self) -> Option<Vec<(String, Given<'a>)>> {
        self.spot.may_show()?;
        let pairs = self.pairs("a map")?.into_iter();
        let segment = |key: &str| conform::key_segment(key, self.spot.secret);
        let entry = |(key, expr): (String, Expr)| {
            let given = self.spot.child(segment(&key), expr);
            (key, given)
        };
        Some(pairs.map(entry).collect())
    }

    /// Reads a struct.
    pub fn object<T: Structured>(self) -> Option<T> {
        T::from_fields(&mut self.fields(T::RECORD, &BTreeMap::new())?)
    }

    fn fields(
        mut self,
        record: &'static super::Record,
        urns: &BTreeMap<String, Urns>,
    ) -> Option<Fields<'a>> {
        let given = self.pairs("an object")?;
        let (spot, keys) = (self.spot, given.keys().map(String::as_str));
        (spot.reader).note_strangers(record, keys, &spot.path, spot.secret);
        let mut dependencies = BTreeMap::new();
        if let Some(run) = &spot.reader.run {
            for (key, urns) in urns {
                let resources = urns.iter().map(|urn| Resource::from_dependency(run, urn));
                dependencies.insert(key.clone(), Dependencies::of(resources.collect()));
            }
        }
        Some(Fields {
            given,
            properties: record.properties,
            dependencies,
            spot,
        })
    }
}
