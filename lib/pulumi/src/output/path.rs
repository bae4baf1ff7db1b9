//! Typed paths to properties, for options such as `ignore_changes`.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

use pulumi_value::{PathError, PropertyPath, Segment, Value};

use super::{Mode, Type};

/// The way to a property of type `T`, for options such as
/// [`ignore_changes`](crate::ResourceOptions::ignore_changes). It has the getters of `T`, so a
/// misspelt path does not compile.
pub struct Path<T: Type>(T::As<Route>);

/// The mode of the getters that a [`Path`] has.
#[derive(Clone, Debug, Default)]
pub struct Route(PropertyPath);

impl Route {
    fn to<T: Type>(&self, segment: Segment) -> Path<T> {
        Path(T::view(Route(self.0.join(segment))))
    }
}

impl Mode for Route {
    type Get<T: Type> = Path<T>;
    type GetOptional<T: Type> = Path<T>;

    fn get<T: Type>(&self, key: &'static str) -> Path<T> {
        self.to(Segment::Key(key.into()))
    }

    fn get_optional<T: Type>(&self, key: &'static str) -> Path<T> {
        self.get(key)
    }
}

impl<T: Type> Path<T> {
    pub(crate) fn root() -> Path<T> {
        Path(T::view(Route::default()))
    }

    fn route(&self) -> &Route {
        T::mode(&self.0)
    }

    /// The same path without its type, to go on where the schema does not.
    pub fn untyped(&self) -> Path<Value> {
        Path(Value::view(self.route().clone()))
    }
}

macro_rules! steps {
    ($([$($generics:tt)*] $container:ty => $item:ty: $($step:ident)*;)*) => {$(
        impl<$($generics)*> Path<$container> {
            $(steps!(@$step $item);)*

            /// Everything in it.
            pub fn each(&self) -> Path<$item> {
                self.route().to(Segment::Each)
            }
        }
    )*};
    (@index $item:ty) => {
        /// The item at an index.
        pub fn index(&self, index: usize) -> Path<$item> {
            self.route().to(Segment::Index(index))
        }
    };
    (@get $item:ty) => {
        /// The value at a key.
        pub fn get(&self, key: impl Into<String>) -> Path<$item> {
            self.route().to(Segment::Key(key.into()))
        }
    };
}

steps! {
    [T: Type] Vec<T> => T: index;
    [T: Type] BTreeMap<String, T> => T: get;
    [] Value => Value: index get;
}

impl<T: Type> Deref for Path<T> {
    type Target = T::As<Route>;

    fn deref(&self) -> &T::As<Route> {
        &self.0
    }
}

impl<T: Type> fmt::Debug for Path<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Path({})", self.route().0)
    }
}

/// A [`Path`], or a path as Pulumi writes it, such as `"rules[*].tags"`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a property path",
    note = "follow the getters, as in `|p| p.tags()`; for several paths, give the option several times"
)]
pub trait IntoPath {
    #[doc(hidden)]
    fn into_path(self) -> Result<PropertyPath, PathError>;
}

impl<T: Type> IntoPath for Path<T> {
    /// The path to all of a resource's properties is `*`.
    fn into_path(self) -> Result<PropertyPath, PathError> {
        let Route(path) = self.route();
        Ok(if path.0.is_empty() {
            path.join(Segment::Each)
        } else {
            path.clone()
        })
    }
}

impl IntoPath for &str {
    fn into_path(self) -> Result<PropertyPath, PathError> {
        self.parse()
    }
}

impl IntoPath for String {
    fn into_path(self) -> Result<PropertyPath, PathError> {
        self.parse()
    }
}
