//! The types that a derived struct's field can have.

use std::collections::BTreeMap;

use pulumi_value::shape::{FieldShape, Shape};
use pulumi_value::{Archive, Asset, AssetOrArchive, Value};
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;

use super::reader::read_as;
use super::{Given, Source};

use crate::expr::Expr;
use crate::output::{Later, Now, OptionalInput, Output, Read, Serde, Type};
use crate::run::{AsResource, Resource, Run};
use crate::sdk::TypedResource;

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

    fn shape() -> Shape {
        Self::Type::ty()
    }

    /// `None` if a problem has been recorded.
    fn from_given(given: Given<'_>) -> Option<Self>;
    fn to_expr(&self) -> Expr;
}

/// What a field's setter takes, and its getter gives.
pub type ValueOf<F> = <<F as Field>::Type as Type>::Present;

/// A field that can hold a secret.
#[diagnostic::on_unimplemented(
    message = "a `secret` field must be an `Output`, not `{Self}`",
    note = "only an output keeps a value secret"
)]
pub trait SecretField {
    const SECRET: bool = true;
}

impl<T: Type> SecretField for Output<T> {}
impl<T: Type> SecretField for Option<Output<T>> {}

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

/// The shape of a field of type `F` that has no attributes.
pub fn field_shape<F: Field>(name: &'static str, docs: &'static str) -> FieldShape {
    FieldShape::new(name, docs, F::shape())
}

macro_rules! plain_fields {
    ($($field:ty),*) => {$(
        impl Field for $field {
            type Type = Self;
            type Timing = Now;

            fn from_given(given: Given<'_>) -> Option<Self> {
                given.plain(&Self::shape())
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

            fn shape() -> Shape {
                Shape::integer(Self::MIN as i128, Self::MAX as i128)
            }

            fn from_given(given: Given<'_>) -> Option<Self> {
                given.plain::<i64>(&Self::shape())?.try_into().ok()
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
        given.plain(&Self::shape())
    }

    fn to_expr(&self) -> Expr {
        OptionalInput::<Value>::into_expr(Serde(&self.0))
    }
}

impl Field for Resource {
    type Type = Self;
    type Timing = Now;

    fn from_given(given: Given<'_>) -> Option<Self> {
        given.resource(&Shape::Any)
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
        let resource = given.resource(&R::ty())?;
        Some(R::wrap(Read(resource)))
    }

    fn to_expr(&self) -> Expr {
        self.as_resource().clone().into()
    }
}

impl<T: Type> Field for Output<T> {
    type Type = T;
    type Timing = Later;

    fn shape() -> Shape {
        Shape::Output(Box::new(T::ty()), |value| {
            // A string that is not UTF-8 can be passed on, though it cannot be read.
            match value.any(&mut |part| matches!(part, Value::ByteString(_))) {
                true => Ok(()),
                false => read_as::<T>(value, Run::current()).map(drop),
            }
        })
    }

    fn from_given(given: Given<'_>) -> Option<Self> {
        given.output(&Self::shape()).map(Output::from_source)
    }

    fn to_expr(&self) -> Expr {
        self.source().clone().into()
    }
}

impl<F: Field> Field for Option<F> {
    type Type = Option<F::Type>;
    type Timing = F::Timing;

    fn shape() -> Shape {
        Shape::Optional(Box::new(F::shape()))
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

    fn shape() -> Shape {
        Shape::List(Box::new(F::shape()))
    }

    fn from_given(given: Given<'_>) -> Option<Self> {
        given.list()
    }

    fn to_expr(&self) -> Expr {
        Expr::list(self.iter().map(F::to_expr).collect())
    }
}

impl<F: Field> Field for BTreeMap<String, F> {
    type Type = BTreeMap<String, F::Type>;
    type Timing = Now;

    fn shape() -> Shape {
        Shape::Map(Box::new(F::shape()))
    }

    fn from_given(given: Given<'_>) -> Option<Self> {
        given.map()
    }

    fn to_expr(&self) -> Expr {
        let entry = |(key, field): (&String, &F)| (key.clone().into(), field.to_expr());
        Expr::map(self.iter().map(entry).collect())
    }
}
