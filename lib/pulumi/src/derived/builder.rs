//! The builders of derived structs, which are bags of inputs as those of an SDK are.

use std::collections::BTreeMap;
use std::panic::Location;

use pulumi_value::Value;

use super::{Field, FieldShape, Structured, ValueOf};

use crate::expr::{Expr, Kind};
use crate::output::{Bag, Input, Later, Now, OptionalInput};
use crate::run::Resolved;
use crate::task::Place;

/// The timing of an input that a field with the timing `F` can hold.
#[diagnostic::on_unimplemented(
    message = "this input takes a plain value, not an output",
    label = "this is an output",
    note = "its field is no `Output`, so the component needs the value at once"
)]
pub trait Suits<F> {}

#[diagnostic::do_not_recommend]
impl<F> Suits<F> for Now {}
#[diagnostic::do_not_recommend]
impl Suits<Later> for Later {}

/// What the setter of an optional field of type `F` takes: an [`OptionalInput`] of its type, which
/// may be an output only if the field is one.
pub trait OptionalArgument<F> {
    fn into_argument(self) -> Expr;
}

impl<F: Field, V: OptionalInput<ValueOf<F>, Timing: Suits<F::Timing>>> OptionalArgument<F> for V {
    fn into_argument(self) -> Expr {
        self.into_expr()
    }
}

/// What the setter of a required field of type `F` takes: the same, but no `Option`.
pub trait Argument<F>: OptionalArgument<F> {}

impl<F: Field, V: OptionalArgument<F> + Input<ValueOf<F>>> Argument<F> for V {}

/// The body of a setter. A secret is marked at once, so that the builder's `Debug` hides it.
pub fn set<S, Next, C>(
    bag: Bag<S, C>,
    key: &'static str,
    secret: bool,
    value: Expr,
) -> Bag<Next, C> {
    bag.put(key.into(), if secret { value.secret() } else { value })
}

/// The body of the setter of a flattened struct, which sets each of that struct's fields.
pub fn set_flattened<T: Structured, S, Next, C>(
    mut bag: Bag<S, C>,
    mut value: Expr,
) -> Bag<Next, C> {
    let mut entries = take_entries(&mut value);
    for field in &T::object_shape().fields {
        let entry = match &mut entries {
            Some(entries) => entries.remove(field.name).unwrap_or_default(),
            None => Expr::invalid("a flattened struct must be given as an object"),
        };
        bag = bag.put(field.name.into(), entry);
    }
    bag.restate()
}

/// Takes the entries out of an object or a map, if it is one.
pub(super) fn take_entries(expr: &mut Expr) -> Option<BTreeMap<String, Expr>> {
    Some(match &mut expr.kind {
        Kind::Map(all) | Kind::Object(all, _) => {
            all.drain(..).map(|(k, v)| (k.into(), v)).collect()
        }
        Kind::Value(Value::Object(all)) => {
            (std::mem::take(all).into_iter().map(|(k, v)| (k, v.into()))).collect()
        }
        _ => return None,
    })
}

pub(super) fn is_unset(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Unset => true,
        Kind::Secret(inner) => is_unset(inner),
        Kind::Value(value) => *value.unwrapped() == Value::Null,
        _ => false,
    }
}

fn is_output(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Secret(inner) => is_output(inner),
        other => matches!(other, Kind::Output(_)),
    }
}

/// Gives the default of a struct's field, by its wire name.
pub(super) type Defaults = fn(&str) -> Option<Expr>;

/// Gives a property its default and its secrecy.
pub(super) fn complete(
    property: &'static FieldShape,
    defaults: Defaults,
    given: Expr,
    at: Place,
) -> Expr {
    let default = move || defaults(property.name).unwrap_or_default();
    let given = match property.default {
        Some(_) if is_unset(&given) => default(),
        // An output that turns out to be `None` or absent leaves the property unset.
        Some(_) if is_output(&given) => {
            let work = move |given: Expr| async move {
                let given: Resolved = given.optional().resolve().await?;
                match given.value.unwrapped() {
                    Value::Null => Ok(default().resolve().await?.after(&given)),
                    _ => Ok(given),
                }
            };
            given.compute(at, |given| Box::pin(work(given))).into()
        }
        _ => given,
    };
    if property.secret {
        given.secret()
    } else {
        given
    }
}

/// A builder as an input.
#[track_caller]
pub fn finish<T: Structured, S>(bag: Bag<S>) -> Expr {
    let (at, (mut given, _)) = (Location::caller(), bag.restate::<(), ()>().submit());
    let field = |property: &'static FieldShape| {
        let position = given.iter().position(|(key, _)| key == property.name);
        let expr = position.map(|position| given.swap_remove(position).1);
        let expr = complete(property, T::default_of, expr.unwrap_or_default(), at);
        super::name_field(property, expr)
    };
    Expr::object(T::object_shape().fields.iter().map(field).collect(), &[])
}

/// A builder without its setters. `__S` tracks its required fields, and `__C` is the component that
/// it registers, or `()`.
#[doc(hidden)]
#[macro_export]
macro_rules! __derived_builder {
    ($(#[$meta:meta])* $vis:vis $name:ident for $object:ty, missing: $missing:ty, complete: $complete:ty) => {
        $(#[$meta])*
        #[must_use = "a builder does nothing until it is registered, or given as an input"]
        $vis struct $name<__S = $complete, __C = ()>($crate::sdk::Bag<__S, __C>);

        impl $crate::Object for $object {
            type Builder<__C> = $name<$missing, __C>;

            fn start<__C>(token: &::core::primitive::str) -> Self::Builder<__C> {
                $name($crate::sdk::Bag::watched(token, &[]))
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::sdk::ObjectOf for $object {
            type Builder = $name<$missing>;

            fn start() -> Self::Builder {
                $name($crate::sdk::Bag::new(&[]))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<__S, __Other, __C> $crate::sdk::SameBuilder<$name<__Other, __C>> for $name<__S, __C> {}

        #[allow(dead_code)]
        impl<__S, __C: $crate::Construct<Args = $object>> $name<__S, __C> {
            /// Declares the component and its children, and returns its handle at once.
            #[track_caller]
            pub fn register(
                self,
                ctx: &$crate::Context,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
            ) -> $crate::ComponentHandle<__C>
            where
                __S: $crate::sdk::Given<__C>,
            {
                self.register_with(ctx, name, |options| options)
            }

            /// Like [`register`](Self::register), with options: `|o| o.protect(true)`.
            #[track_caller]
            pub fn register_with(
                self,
                ctx: &$crate::Context,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
                options: impl ::core::ops::FnOnce(
                    $crate::ResourceOptions<$crate::ComponentHandle<__C>>,
                ) -> $crate::ResourceOptions<$crate::ComponentHandle<__C>>,
            ) -> $crate::ComponentHandle<__C>
            where
                __S: $crate::sdk::Given<__C>,
            {
                $crate::derived::register(ctx, name.as_ref(), self.0, options)
            }
        }

        impl<__T: $crate::sdk::Accepts<$object>, __S: $crate::sdk::Given<$object>>
            $crate::OptionalInput<__T> for $name<__S>
        {
            type Presence = $crate::sdk::Always;
            type Timing = $crate::sdk::Now;

            fn into_expr(self) -> $crate::sdk::Expr {
                $crate::derived::finish::<$object, __S>(self.0)
            }
        }

        impl<__S: $crate::sdk::Given<$object>> $crate::IntoOutput for $name<__S> {
            type Type = $object;
        }

        impl<__S, __C> ::core::clone::Clone for $name<__S, __C> {
            fn clone(&self) -> Self {
                $name(::core::clone::Clone::clone(&self.0))
            }
        }

        impl<__S, __C> ::core::fmt::Debug for $name<__S, __C> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.0, f)
            }
        }
    };
}

__derived_builder! {
    /// The builder of a component that takes no arguments.
    pub NoArguments for (), missing: (), complete: ()
}
