//! The types that an output can hold, and which of them fit which properties.

use std::collections::BTreeMap;

#[cfg(feature = "derive")]
use pulumi_value::shape::Shape;
use pulumi_value::{Archive, Asset, AssetOrArchive, Value};
use serde_core::de::DeserializeOwned;

use super::{Allowed, Maybe, Mode};
use crate::expr::{Plain, serde_error, type_name};
use crate::run::Failure;

/// A type that an [`Output`](crate::Output) can hold: `String`, `i64`, `f64`, `bool`, [`Value`],
/// assets, the types of generated SDKs, [`Serde`] of your own, and options, vectors, maps and
/// tuples of these.
///
/// Only the runtime and generated SDKs implement this trait.
#[diagnostic::on_unimplemented(
    message = "an output cannot hold `{Self}`",
    note = "integers are `i64`, maps are `pulumi::Map<T>`, and a type of your own goes in `pulumi::Serde`",
    note = "if that is `!`, the type could not be inferred: name it, as in `config.get::<String>(key)`"
)]
pub trait Type: Sized + 'static + Accepts<<Self as Type>::Present> {
    /// What has this type's getters in a mode.
    #[doc(hidden)]
    type As<M: Mode>: Send + Sync;
    /// This type without `Option`.
    #[doc(hidden)]
    type Present: Type;
    #[doc(hidden)]
    type Presence: Allowed<Self>;
    /// Whether null is a value of this type.
    #[doc(hidden)]
    const NULLABLE: bool = false;
    /// The value that a closure reads where one of this type is absent.
    #[doc(hidden)]
    const EMPTY: Option<fn() -> Value> = None;
    /// Whether it is an object of an SDK, or holds such.
    #[doc(hidden)]
    const HAS_OBJECT: bool = false;

    /// Removes the fields that an input of this type does not have.
    #[doc(hidden)]
    fn retain_inputs(_value: &mut Value) {}

    #[doc(hidden)]
    fn view<M: Mode>(mode: M) -> Self::As<M>;
    #[doc(hidden)]
    fn mode<M: Mode>(view: &Self::As<M>) -> &M;
    #[doc(hidden)]
    fn read(plain: Plain) -> Result<Self, Failure>;

    /// What a schema says of it.
    #[cfg(feature = "derive")]
    #[doc(hidden)]
    fn ty() -> Shape {
        Shape::Json
    }
}

/// A property of this type takes values of type `U`.
#[diagnostic::on_unimplemented(
    message = "this input takes `{Self}`, not `{U}`",
    label = "expected `{Self}`, or an output of it",
    note = "an output converts with `.to_int()`, `.to_number()`, `pulumi::format!` or `.apply(…)`"
)]
pub trait Accepts<U> {}

/// The items of [`Type`] for a type without getters.
#[doc(hidden)]
#[macro_export]
macro_rules! __opaque_type {
    () => {
        type As<__M: $crate::sdk::Mode> = $crate::sdk::Opaque<__M>;
        type Present = Self;
        type Presence = $crate::sdk::Always;

        fn view<__M: $crate::sdk::Mode>(mode: __M) -> $crate::sdk::Opaque<__M> {
            $crate::sdk::Opaque(mode)
        }

        fn mode<__M: $crate::sdk::Mode>(view: &$crate::sdk::Opaque<__M>) -> &__M {
            &view.0
        }
    };
}

macro_rules! scalar_types {
    ($($scalar:ty: $shape:expr, $expected:literal, $read:expr;)*) => {$(
        impl Type for $scalar {
            __opaque_type!();

            fn read(plain: Plain) -> Result<Self, Failure> {
                plain.take($expected, $read)
            }

            #[cfg(feature = "derive")]
            fn ty() -> Shape {
                $shape
            }
        }

        #[diagnostic::do_not_recommend]
        impl Accepts<$scalar> for $scalar {}
    )*};
}

scalar_types! {
    (): Shape::Json, "anything", |_| Some(());
    bool: Shape::Bool, "a boolean", |value| value.as_bool();
    i64: Shape::integer(i128::MIN, i128::MAX), "an integer", |value| value.as_i64();
    f64: Shape::Number, "a number", |value| value.as_f64();
    String: Shape::String, "a string", |value| if let Value::String(text) = value { Some(text) } else { None };
    Asset: Shape::Asset, "an asset", |value| if let Value::Asset(asset) = value { Some(asset) } else { None };
    Archive: Shape::Archive, "an archive", |value| if let Value::Archive(archive) = value { Some(archive) } else { None };
    AssetOrArchive: Shape::AssetOrArchive, "an asset or an archive", |value| match value {
        Value::Asset(asset) => Some(asset.into()),
        Value::Archive(archive) => Some(archive.into()),
        _ => None,
    };
}

#[diagnostic::do_not_recommend]
impl Accepts<i64> for f64 {}
#[diagnostic::do_not_recommend]
impl Accepts<Asset> for AssetOrArchive {}
#[diagnostic::do_not_recommend]
impl Accepts<Archive> for AssetOrArchive {}
#[diagnostic::do_not_recommend]
impl<U> Accepts<U> for Value {}

impl Type for Value {
    __opaque_type!();
    const NULLABLE: bool = true;

    fn read(plain: Plain) -> Result<Value, Failure> {
        Ok(plain.into_value())
    }
}

impl<T: Type> Type for Option<T> {
    type As<M: Mode> = T::As<M>;
    type Present = T::Present;
    type Presence = Maybe;
    const NULLABLE: bool = true;
    const EMPTY: Option<fn() -> Value> = Some(Value::default);
    const HAS_OBJECT: bool = T::HAS_OBJECT;

    fn retain_inputs(value: &mut Value) {
        T::retain_inputs(value);
    }

    fn view<M: Mode>(mode: M) -> T::As<M> {
        T::view(mode)
    }

    fn mode<M: Mode>(view: &T::As<M>) -> &M {
        T::mode(view)
    }

    fn read(plain: Plain) -> Result<Option<T>, Failure> {
        if plain.is_null() {
            Ok(None)
        } else {
            T::read(plain).map(Some)
        }
    }

    #[cfg(feature = "derive")]
    fn ty() -> Shape {
        Shape::Optional(Box::new(T::ty()))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Accepts<U>, U> Accepts<U> for Option<T> {}

impl<T: Type> Type for Vec<T> {
    __opaque_type!();
    const EMPTY: Option<fn() -> Value> = Some(|| Value::List(Vec::new()));
    const HAS_OBJECT: bool = T::HAS_OBJECT;

    fn retain_inputs(value: &mut Value) {
        if let Value::List(items) = value.unwrapped_mut() {
            items.iter_mut().for_each(T::retain_inputs);
        }
    }

    fn read(plain: Plain) -> Result<Vec<T>, Failure> {
        plain.into_items()?.into_iter().map(T::read).collect()
    }

    #[cfg(feature = "derive")]
    fn ty() -> Shape {
        Shape::List(Box::new(T::ty()))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Accepts<U::Present>, U: Type<Presence: Allowed<T>>> Accepts<Vec<U>> for Vec<T> {}

impl<T: Type> Type for BTreeMap<String, T> {
    __opaque_type!();
    const EMPTY: Option<fn() -> Value> = Some(|| Value::Object(BTreeMap::new()));
    const HAS_OBJECT: bool = T::HAS_OBJECT;

    fn retain_inputs(value: &mut Value) {
        if let Value::Object(entries) = value.unwrapped_mut() {
            entries.values_mut().for_each(T::retain_inputs);
        }
    }

    fn read(plain: Plain) -> Result<Self, Failure> {
        plain
            .into_entries()?
            .into_iter()
            .map(|(key, value)| Ok((key, T::read(value)?)))
            .collect()
    }

    #[cfg(feature = "derive")]
    fn ty() -> Shape {
        Shape::Map(Box::new(T::ty()))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Accepts<U::Present>, U: Type<Presence: Allowed<T>>> Accepts<BTreeMap<String, U>>
    for BTreeMap<String, T>
{
}

/// Lets an output hold a type of your own, by way of its Serde form.
///
/// It fits any property whose type is [`Value`], and stack exports. NaN or infinity in it is an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Serde<T>(pub T);

impl<T: DeserializeOwned + 'static> Type for Serde<T> {
    __opaque_type!();

    fn read(plain: Plain) -> Result<Serde<T>, Failure> {
        let problem = plain.complaint(type_name::<T>());
        let json = plain.into_json()?;
        let read = T::deserialize(&json).map(Serde);
        read.map_err(|error| problem(&serde_error::<T>(&json, &error)))
    }
}

#[diagnostic::do_not_recommend]
impl<T> Accepts<Serde<T>> for Serde<T> {}

/// Calls a macro with the tuples of up to twelve items.
macro_rules! for_tuples {
    ($each:ident) => {
        $each! {
            (0 A TA)
            (0 A TA, 1 B TB)
            (0 A TA, 1 B TB, 2 C TC)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE, 5 F TF)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE, 5 F TF, 6 G TG)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE, 5 F TF, 6 G TG, 7 H TH)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE, 5 F TF, 6 G TG, 7 H TH, 8 I TI)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE, 5 F TF, 6 G TG, 7 H TH, 8 I TI, 9 J TJ)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE, 5 F TF, 6 G TG, 7 H TH, 8 I TI, 9 J TJ, 10 K TK)
            (0 A TA, 1 B TB, 2 C TC, 3 D TD, 4 E TE, 5 F TF, 6 G TG, 7 H TH, 8 I TI, 9 J TJ, 10 K TK, 11 L TL)
        }
    };
}

pub(crate) use for_tuples;

macro_rules! tuple_types {
    ($(($($position:tt $item:ident $unused:ident),+))*) => {$(
        impl<$($item: Type),+> Type for ($($item,)+) {
            __opaque_type!();

            fn read(plain: Plain) -> Result<Self, Failure> {
                Ok(($($item::read(plain.item($position)?)?,)+))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($item),+> Accepts<($($item,)+)> for ($($item,)+) {}
    )*};
}

for_tuples!(tuple_types);
