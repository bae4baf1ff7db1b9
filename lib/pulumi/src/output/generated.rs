//! The one struct that an SDK has for each object, resource and function.
//!
//! Every item that rustc compiles costs time and memory, so a struct serves several purposes, by
//! the mode that is its type parameter: [`Read`] has the getters, a bag has the setters, and
//! [`Inputs`] has the getters of a resource's inputs. All that is alike for every such struct is
//! written here or in a trait, once.

use std::fmt;

use pulumi_value::Value;
#[cfg(feature = "derive")]
use pulumi_value::shape::{ResourceShape, Shape};

use super::{Accepts, Always, Get, GetOptional, Handle, Mode, Type};
use crate::engine::ResourceInfo;
use crate::expr::{Expr, Plain};
use crate::run::Failure;

/// A mode that is `Send` and `Sync`.
///
/// rustc proves those two by walking all of the runtime's types, and does so again for each
/// generated item that needs them, which would be a third of an SDK's build. This takes one step.
pub trait Portable: Send + Sync {}

impl Portable for () {}

/// A generated struct, in some mode.
pub trait Generated {
    /// Its mode.
    type Mode;
    /// The same struct in another mode.
    type With<N: Portable>: Generated<Mode = N> + Send + Sync;
    /// What the schema says of it, if it is a resource.
    const RESOURCE: Option<ResourceInfo> = None;

    /// Gives a mode this struct's methods.
    fn wrap<N: Portable>(mode: N) -> Self::With<N>;
    /// The reverse of [`wrap`](Generated::wrap).
    fn mode(&self) -> &Self::Mode;
    /// Removes the fields that it does not have, if it is an object that can be an input.
    fn retain_inputs(_value: &mut Value) {}
}

/// The name of a field that holds objects, and what removes the unknown fields of those.
type Nested = (&'static str, fn(&mut Value));

/// Removes all but these fields from an object.
pub fn retain(object: &mut Value, flat: &[&str], nested: &[Nested]) {
    if let Value::Object(fields) = object.unwrapped_mut() {
        fields.retain(|key, field| {
            let found = nested.iter().find(|(name, _)| name == key);
            found.map(|(_, retain)| retain(field)).is_some() || flat.contains(&key.as_str())
        });
    }
}

/// A mode in which a generated struct is a Rust value.
pub trait Home: Sized + Portable + 'static {
    /// The mode with the same getters, which read as `M` does.
    type As<M: Mode>: Portable;

    /// Gives `mode` these getters.
    fn lift<M: Mode>(mode: M) -> Self::As<M>;
    /// The reverse of [`lift`](Home::lift).
    fn lower<M: Mode>(lifted: &Self::As<M>) -> &M;
    /// Reads a known value.
    fn read(plain: Plain) -> Result<Self, Failure>;
}

/// A mode in which the generated struct `V` is an input of type `T`.
#[diagnostic::on_unimplemented(
    message = "this builder cannot be an input of type `{T}`",
    note = "finish it first, with `.register(&ctx, name)`, `.invoke(&ctx)` or `.call()`"
)]
pub trait Feeds<V, T> {
    /// The input without its type.
    fn into_expr(self) -> Expr;
}

/// A mode in which the generated struct `V` is an input whose type follows from its own.
pub trait Yields<V>: Feeds<V, <Self as Yields<V>>::Type> {
    /// That type.
    type Type: Type;
}

macro_rules! getter_modes {
    ($($(#[$doc:meta])* $name:ident { $($home:ty => $read:expr, $input:expr;)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name<M>(pub M);

        impl<M: Mode> $name<M> {
            /// Reads a required property.
            pub fn get<T: Type>(&self, key: &'static str) -> Get<M, T> {
                self.0.get(key)
            }

            /// Reads an optional property.
            pub fn get_optional<T: Type>(&self, key: &'static str) -> GetOptional<M, T> {
                self.0.get_optional(key)
            }
        }

        impl<M: Mode> Portable for $name<M> {}

        impl<M: Mode> fmt::Debug for $name<M> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        $(
            impl Home for $name<$home> {
                type As<M: Mode> = $name<M>;

                fn lift<M: Mode>(mode: M) -> $name<M> {
                    $name(mode)
                }

                fn lower<M: Mode>(lifted: &$name<M>) -> &M {
                    &lifted.0
                }

                fn read(plain: Plain) -> Result<Self, Failure> {
                    $read(plain).map($name)
                }
            }

            impl<V, T: Accepts<V>> Feeds<V, T> for $name<$home> {
                fn into_expr(self) -> Expr {
                    $input(self.0)
                }
            }

            impl<V: Type + Accepts<V>> Yields<V> for $name<$home> {
                type Type = V;
            }
        )*
    )*};
}

getter_modes! {
    /// The mode that has the getters of an object, or of a resource's outputs.
    Read {
        Plain => Plain::into_object, Expr::from;
        Handle => Plain::into_resource, Expr::from;
    }
    /// The mode that has the getters of a resource's inputs.
    Inputs {
        Plain => Plain::into_object, Expr::from;
    }
}

#[diagnostic::do_not_recommend]
impl<O, H: Home> Type for O
where
    O: Generated<Mode = H, With<H> = O> + 'static,
{
    type As<M: Mode> = O::With<H::As<M>>;
    type Present = O;
    type Presence = Always;
    const HAS_OBJECT: bool = O::RESOURCE.is_none();

    fn retain_inputs(value: &mut Value) {
        <O as Generated>::retain_inputs(value);
    }

    fn view<M: Mode>(mode: M) -> Self::As<M> {
        O::wrap(H::lift(mode))
    }

    fn mode<M: Mode>(view: &Self::As<M>) -> &M {
        H::lower(view.mode())
    }

    fn read(plain: Plain) -> Result<O, Failure> {
        H::read(plain).map(O::wrap::<H>)
    }

    #[cfg(feature = "derive")]
    fn ty() -> Shape {
        let Some(ResourceInfo {
            token,
            aliases,
            package,
            ..
        }) = O::RESOURCE
        else {
            return Shape::Json;
        };
        let parameters = package.parameterization.as_ref();
        // A schema cannot refer to a package that extends another.
        let extends = parameters.is_some_and(|it| it.extension);
        Shape::Resource(Box::new(ResourceShape {
            token,
            aliases,
            plugin: package.plugin,
            version: if extends { "" } else { package.version },
            download_url: package.download_url,
            parameterization: (parameters.filter(|_| !extends))
                .map(|it| (it.name, it.version, it.value)),
        }))
    }
}

#[diagnostic::do_not_recommend]
impl<O: Generated> Accepts<O> for O {}

/// An object whose value is at hand, as in `apply`.
pub trait PlainObject {
    /// The object without its type, to read what the schema does not list.
    fn untyped(&self) -> &Value;
}

impl<O: Generated<Mode = Read<Plain>>> PlainObject for O {
    fn untyped(&self) -> &Value {
        Generated::mode(self).0.value()
    }
}
