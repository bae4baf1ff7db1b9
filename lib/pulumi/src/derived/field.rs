//! The types that a derived struct's field can have.

use std::collections::BTreeMap;

use pulumi_value::{Archive, Asset, AssetOrArchive, Value};
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;

use super::{Given, Source, Ty};
use crate::input::{Expr, Later, Now, OptionalInput};
use crate::types::Read;
use crate::{AsResource, Output, Resource, Serde, Type, TypedResource};

/// The type of a field.
#[diagnostic::on_unimplemented(
    message = "a field cannot be of type `{Self}`",
    note = "a struct of yours needs `#[derive(pulumi::Object)]`, an enum `#[derive(pulumi::Enum)]`",
    note = "put an SDK's object or enum in an `Output`, and any other type in `pulumi::Serde`"
)]
pub trait Field: Sized {
    /// The same without `Output`.
    type Type: Type;
    /// `Later` if its setter takes an output, and else [`Now`].
    type Timing;

    fn shape() -> Ty {
        Self::Type::ty()
    }

    /// `None` if a problem has been noted.
    fn from_given(given: Given<'_>) -> Option<Self>;
    fn to_expr(&self) -> Expr;
}

/// What a field's setter takes, and its getter gives.
pub type Bare<F> = <<F as Field>::Type as Type>::Present;

/// A field that can hold a secret.
#[diagnostic::on_unimplemented(
    message = "a `secret` field must be an `Output`, not `{Self}`",
    note = "only an output keeps a value secret"
)]
pub trait Hideable {
    const SECRET: bool = true;
}

impl<T: Type> Hideable for Output<T> {}
impl<T: Type> Hideable for Option<Output<T>> {}

/// A field of a struct of outputs.
#[diagnostic::on_unimplemented(
    message = "this field must be an `Output`, not `{Self}`",
    note = "its value comes later; one that may be absent is an `Output<Option<T>>`"
)]
pub trait OutputField {
    fn from_source(source: Source) -> Self;
}

impl<T: Type> OutputField for Output<T> {
    fn from_source(source: Source) -> Self {
        Output::from_source(source)
    }
}

/// Reads a value as a field of type `F`, and gives it back.
pub fn reread<F: Field>(given: Given<'_>) -> Option<Expr> {
    given.read::<F>().as_ref().map(F::to_expr)
}

macro_rules! plain_fields {
    ($($field:ty),*) => {$(
        impl Field for $field {
            type Type = Self;
            type Timing = Now;

            fn from_given(given: Given<'_>) -> Option<Self> {
                given.plain()
            }

            fn to_expr(&self) -> Expr {
                OptionalInput::<Self>::into_expr(self)
            }
        }
    )*};
}

plain_fields!(String, bool, f64, Value, Asset, Archive, AssetOrArchive);

macro_rules! integer_fields {
    ($($field:ty),*) => {$(
        impl Field for $field {
            type Type = i64;
            type Timing = Now;

            fn from_given(given: Given<'_>) -> Option<Self> {
                given.integer(Self::MIN, Self::MAX)
            }

            fn to_expr(&self) -> Expr {
                OptionalInput::<i64>::into_expr(self)
            }
        }
    )*};
}

integer_fields!(i32, i64, u8, u16, u32, u64, usize);

impl<T: Serialize + DeserializeOwned + 'static> Field for Serde<T> {
    type Type = Self;
    type Timing = Now;

    fn from_given(given: Given<'_>) -> Option<Self> {
        given.plain()
    }

    fn to_expr(&self) -> Expr {
        OptionalInput::<Value>::into_expr(Serde(&self.0))
    }
}

impl Field for Resource {
    type Type = Self;
    type Timing = Now;

    fn from_given(given: Given<'_>) -> Option<Self> {
        given.resource(&Ty::Any)
    }

    fn to_expr(&self) -> Expr {
        self.clone().into()
    }
}

#[diagnostic::do_not_recommend]
impl<R: TypedResource> Field for R {
    type Type = R;
    type Timing = Now;

    fn from_given(given: Given<'_>) -> Option<R> {
        let resource = given.resource(&Ty::Resource(R::INFO))?;
        Some(R::wrap(Read(resource)))
    }

    fn to_expr(&self) -> Expr {
        self.as_resource().clone().into()
    }
}

impl<T: Type> Field for Output<T> {
    type Type = T;
    type Timing = Later;

    fn shape() -> Ty {
        Ty::Later(Box::new(T::ty()))
    }

    fn from_given(given: Given<'_>) -> Option<Self> {
        let source = given.output(&T::ty(), |plain| T::read(plain).map(drop));
        source.map(Output::from_source)
    }

    fn to_expr(&self) -> Expr {
        self.source().clone().into()
    }
}

impl<F: Field> Field for Option<F> {
    type Type = Option<F::Type>;
    type Timing = F::Timing;

    fn shape() -> Ty {
        Ty::Optional(Box::new(F::shape()))
    }

    fn from_given(given: Given<'_>) -> Option<Self> {
        match given.is_unset() {
            true => Some(None),
            false => F::from_given(given).map(Some),
        }
    }

    fn to_expr(&self) -> Expr {
        self.as_ref().map(F::to_expr).unwrap_or_default()
    }
}

impl<F: Field> Field for Vec<F> {
    type Type = Vec<F::Type>;
    type Timing = Now;

    fn shape() -> Ty {
        Ty::List(Box::new(F::shape()))
    }

    fn from_given(given: Given<'_>) -> Option<Self> {
        // All are read before any failure counts, so that each problem is noted.
        let items: Vec<_> = given.items()?.into_iter().map(Given::read).collect();
        items.into_iter().collect()
    }

    fn to_expr(&self) -> Expr {
        Expr::list(self.iter().map(F::to_expr).collect())
    }
}

impl<F: Field> Field for BTreeMap<String, F> {
    type Type = BTreeMap<String, F::Type>;
    type Timing = Now;

    fn shape() -> Ty {
        Ty::Map(Box::new(F::shape()))
    }

    fn from_given(given: Given<'_>) -> Option<Self> {
        let read = |(key, entry): (String, Given<'_>)| Some((key, entry.read()?));
        let entries: Vec<_> = given.entries()?.into_iter().map(read).collect();
        entries.into_iter().collect()
    }

    fn to_expr(&self) -> Expr {
        let entry = |(key, field): (&String, &F)| (key.clone().into(), field.to_expr());
        Expr::map(self.iter().map(entry).collect())
    }
}
