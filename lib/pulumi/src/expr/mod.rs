//! Inputs and outputs without their types.
//!
//! An [`Expr`] is a tree of plain values with outputs at some of its leaves. A [`Source`] says where
//! the value of one output will come from.

mod derive;
mod describe;
pub(crate) mod lineage;
mod plain;
// Only generated code makes these.
#[allow(missing_docs)]
mod preset;
mod resolve;
mod secrecy;
mod source;

use std::borrow::Cow;
use std::fmt;

pub(crate) use derive::{Author, Next};
pub use describe::type_name;
pub(crate) use describe::{at_entry, serde_error};
pub use plain::Plain;
pub use preset::{Constant, Preset, Scalar};
use pulumi_value::{MAX_DEPTH, MAX_INTEGER, Value, wire::WireError};
pub(crate) use resolve::{Marshalled, Receiver};
pub use source::Source;
pub(crate) use source::Step;

use crate::run::{Failure, Label, Resolution, Resource, Run};
use crate::task::{BoxFuture, Place};
use lineage::MadeFrom;

pub(crate) type Key = Cow<'static, str>;

/// An input without its type.
#[derive(Clone, Default)]
pub struct Expr {
    pub(crate) kind: Kind,
    depth: usize,
}

#[derive(Clone, Default)]
pub(crate) enum Kind {
    /// Left out of an object, and null anywhere else.
    #[default]
    Unset,
    Value(Value),
    Output(Source),
    List(Vec<Expr>),
    Map(Vec<(Key, Expr)>),
    /// An object of the schema, with the values for what is left unset.
    Object(Vec<(Key, Expr)>, &'static [Preset]),
    Secret(Box<Expr>),
    Invalid(Failure),
}

impl Expr {
    pub(crate) fn leaf(kind: Kind) -> Expr {
        Expr { kind, depth: 0 }
    }

    /// Refuses a tree that is too deep as it is built, so that no walk over one can overflow.
    fn branch(kind: Kind) -> Expr {
        let mut branch = Expr::leaf(kind);
        branch.depth = 1 + branch
            .children()
            .map(|child| child.depth)
            .max()
            .unwrap_or(0);
        if branch.depth > MAX_DEPTH {
            return Expr::invalid(WireError::TooDeep);
        }
        branch
    }

    pub(crate) fn invalid(reason: impl fmt::Display) -> Expr {
        Expr::leaf(Kind::Invalid(Failure::new(reason.to_string())))
    }

    pub(crate) fn integer(number: i128) -> Expr {
        if number.unsigned_abs() > MAX_INTEGER as u128 {
            return Expr::invalid(format_args!(
                "an integer is beyond ±{MAX_INTEGER}, so Pulumi's 64-bit floats would round it"
            ));
        }
        Value::Number(number as f64).into()
    }

    pub(crate) fn from_json(json: serde_json::Value) -> Expr {
        Value::from_json(json).map_or_else(Expr::invalid, Expr::from)
    }

    pub(crate) fn list(items: Vec<Expr>) -> Expr {
        Expr::branch(Kind::List(items))
    }

    pub(crate) fn map(entries: Vec<(Key, Expr)>) -> Expr {
        Expr::branch(Kind::Map(entries))
    }

    pub(crate) fn object(fields: Vec<(Key, Expr)>, presets: &'static [Preset]) -> Expr {
        Expr::branch(Kind::Object(fields, presets))
    }

    pub(crate) fn secret(self) -> Expr {
        lineage::note_secret(|| Some(self.clone()));
        self.untraced_secret()
    }

    /// Makes it secret, but not the arguments of the running component that it is made from.
    pub(crate) fn untraced_secret(self) -> Expr {
        Expr::branch(Kind::Secret(Box::new(self)))
    }

    /// Has it come to nothing, and not fail, if it is an absent output.
    pub(crate) fn optional(mut self) -> Expr {
        match &mut self.kind {
            Kind::Output(source) => source.if_absent = Some(Value::default),
            Kind::Secret(inner) => **inner = std::mem::take(&mut **inner).optional(),
            _ => {}
        }
        self
    }

    /// Like [`optional`](Expr::optional), for each output in it.
    pub(crate) fn optional_throughout(mut self) -> Expr {
        let mut outputs = Vec::new();
        self.find_outputs(&mut outputs);
        for output in outputs {
            if let Kind::Output(source) = output {
                source.if_absent = Some(Value::default);
            }
        }
        self
    }

    /// Has each of its items that is an absent list or map read as an empty one.
    fn with_empty_items(mut self) -> Expr {
        let read_empty = |item: &mut Expr| {
            if let Kind::Output(source) = &mut item.kind {
                source.if_absent = source.empty;
            }
        };
        match &mut self.kind {
            Kind::List(items) => items.iter_mut().for_each(read_empty),
            Kind::Map(entries) => entries.iter_mut().map(|it| &mut it.1).for_each(read_empty),
            _ => {}
        }
        self
    }

    pub(crate) fn is_set(&self) -> bool {
        !matches!(self.kind, Kind::Unset)
    }

    pub(crate) fn as_value(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Value(value) if !value.contains_secret() => Some(value),
            _ => None,
        }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Expr> {
        let (items, fields): (&[Expr], &[(Key, Expr)]) = match &self.kind {
            Kind::List(items) => (items, &[]),
            Kind::Map(fields) | Kind::Object(fields, _) => (&[], fields),
            Kind::Secret(inner) => (std::slice::from_ref(inner), &[]),
            _ => (&[], &[]),
        };
        items.iter().chain(fields.iter().map(|(_, field)| field))
    }

    /// The run that the outputs in it belong to.
    pub(crate) fn run(&self) -> Option<Run> {
        match &self.kind {
            Kind::Output(source) => source.run().cloned(),
            _ => self.children().find_map(Expr::run),
        }
    }

    /// The first output in it that has yet to come.
    pub(crate) fn pending(&self) -> Option<&Source> {
        match &self.kind {
            Kind::Output(source) => Some(source).filter(|source| source.is_pending()),
            Kind::Value(_) => None,
            _ => self.children().find_map(Expr::pending),
        }
    }

    /// All of it as one output.
    pub(crate) fn into_source(self, at: Place) -> Source {
        if let Kind::Output(source) = self.kind {
            return source;
        }
        (self.with_empty_items()).compute(at, |all| Box::pin(all.resolve()))
    }

    /// An output that `work` computes from it.
    pub(crate) fn compute(
        mut self,
        at: Place,
        work: impl FnOnce(Expr) -> BoxFuture<'static, Resolution>,
    ) -> Source {
        let run = self.run().or_else(Run::current);
        if let Some(run) = &run {
            // Once it is in an output that has yet to come, its text cannot be seen.
            run.conceal_quoted(&mut self);
        }
        let from = MadeFrom::of(|| vec![Some(self.clone())]);
        from.make(Source::compute(run, Label::Made(at), at, work(self)))
    }
}

impl From<Value> for Expr {
    fn from(value: Value) -> Expr {
        Expr::leaf(Kind::Value(value))
    }
}

impl From<Source> for Expr {
    fn from(source: Source) -> Expr {
        Expr::leaf(Kind::Output(source))
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Unset => f.write_str("None"),
            Kind::Value(value) => value.fmt(f),
            Kind::Output(source) => fmt::Debug::fmt(source, f),
            Kind::List(items) => items.fmt(f),
            Kind::Map(fields) | Kind::Object(fields, _) => f
                .debug_map()
                .entries(fields.iter().map(|(key, field)| (key, field)))
                .finish(),
            Kind::Secret(_) => f.write_str("[secret]"),
            Kind::Invalid(failure) => write!(f, "Invalid({failure:?})"),
        }
    }
}

impl From<Resource> for Expr {
    fn from(resource: Resource) -> Expr {
        Source::from(resource).into()
    }
}
