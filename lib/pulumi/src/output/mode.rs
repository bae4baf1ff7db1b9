//! The ways in which a generated getter can read.
//!
//! Each getter is written once, generic over a [`Mode`]. On a plain object it gives a value; on a
//! resource or an output it gives an output; on a property path it gives a longer path.

use super::{Output, Type};
use crate::expr::{Plain, Source, Step};
use crate::run::{Resource, raise};

/// How a generated type's getters read.
pub trait Mode: Clone + std::fmt::Debug + Send + Sync + 'static {
    /// What the getter of a required property gives.
    type Get<T: Type>;
    /// What the getter of an optional property gives.
    type GetOptional<T: Type>;

    /// Reads a required property.
    #[track_caller]
    fn get<T: Type>(&self, key: &'static str) -> Self::Get<T>;
    /// Reads an optional property.
    #[track_caller]
    fn get_optional<T: Type>(&self, key: &'static str) -> Self::GetOptional<T>;
}

/// `Output<T>` on a resource or an output, `T` on a plain object, and `Path<T>` on a path.
pub type Get<M, T> = <M as Mode>::Get<T>;

/// `Output<T>` on a resource or an output, `Option<T>` on a plain object, and `Path<T>` on a path.
pub type GetOptional<M, T> = <M as Mode>::GetOptional<T>;

/// A mode whose getters give outputs.
pub trait Live: Mode {
    #[doc(hidden)]
    fn source(&self) -> Source;
}

/// The mode of the getters that an output has.
#[derive(Clone, Debug)]
pub struct Lifted(pub(crate) Source);

/// The mode of a resource's handle.
pub type Handle = Resource;

impl Live for Lifted {
    fn source(&self) -> Source {
        self.0.clone()
    }
}

impl Live for Handle {
    fn source(&self) -> Source {
        self.clone().into()
    }
}

macro_rules! live_modes {
    ($($mode:ty),*) => {$(
        #[doc(hidden)]
        impl Mode for $mode {
            type Get<T: Type> = Output<T>;
            type GetOptional<T: Type> = Output<T>;

            fn get<T: Type>(&self, key: &'static str) -> Output<T> {
                Output::from_source(self.source().step(Step::Key(key.into()), T::NULLABLE))
            }

            fn get_optional<T: Type>(&self, key: &'static str) -> Output<T> {
                self.get(key)
            }
        }
    )*};
}

live_modes!(Lifted, Handle);

/// The getters of a type that has none.
#[derive(Debug)]
pub struct Opaque<M>(#[doc(hidden)] pub M);

impl Mode for Plain {
    type Get<T: Type> = T;
    type GetOptional<T: Type> = Option<T>;

    fn get<T: Type>(&self, key: &'static str) -> T {
        let mut field = self.field(key);
        if let (true, Some(empty)) = (field.is_null(), T::EMPTY) {
            field = field.replace(empty());
        }
        let read = if field.is_null() && !T::NULLABLE {
            Err(field.absent())
        } else {
            T::read(field)
        };
        match read {
            Ok(value) => value,
            Err(failure) => raise(failure),
        }
    }

    fn get_optional<T: Type>(&self, key: &'static str) -> Option<T> {
        self.get(key)
    }
}
