//! Lists, maps and tuples as inputs.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::marker::PhantomData;

use pulumi_value::Value;

use super::{Accepts, Always, Input, IntoOutput, Later, Now, OptionalInput, Type};
use crate::expr::{Expr, Key, Kind};

/// A type that a Rust list can be given for.
#[diagnostic::on_unimplemented(
    message = "this input takes `{Self}`, not a list",
    label = "this is a list"
)]
pub trait ListOf {
    /// The type of an item.
    type Item;

    #[doc(hidden)]
    fn collect(items: Vec<Expr>) -> Expr {
        Expr::list(items)
    }
}

/// A type that a Rust map can be given for.
#[diagnostic::on_unimplemented(
    message = "this input takes `{Self}`, not a map",
    label = "this is a map",
    note = "an object's fields have no quotes, and its braces must be inside `new!`"
)]
pub trait MapOf {
    /// The type of a value.
    type Item;
}

/// A key and a value of type `T`, so that a list of pairs can be given for a map.
pub struct Entry<T>(PhantomData<T>);

impl<T> ListOf for Vec<T> {
    type Item = T;
}

impl ListOf for Value {
    type Item = Value;
}

impl<T> ListOf for BTreeMap<String, T> {
    type Item = Entry<T>;

    fn collect(pairs: Vec<Expr>) -> Expr {
        merge(pairs)
    }
}

/// One map from maps of one entry each.
fn merge(pairs: Vec<Expr>) -> Expr {
    let mut entries = Vec::with_capacity(pairs.len());
    for pair in pairs {
        match pair.kind {
            Kind::Map(entry) => entries.extend(entry),
            _ => return pair,
        }
    }
    Expr::map(entries)
}

impl<T: ListOf> ListOf for Option<T> {
    type Item = T::Item;

    fn collect(items: Vec<Expr>) -> Expr {
        T::collect(items)
    }
}

impl<T> MapOf for BTreeMap<String, T> {
    type Item = T;
}

impl MapOf for Value {
    type Item = Value;
}

impl<T: MapOf> MapOf for Option<T> {
    type Item = T::Item;
}

impl<T, K: Into<String>, V: Input<T>> OptionalInput<Entry<T>> for (K, V) {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        Expr::map(vec![(Key::Owned(self.0.into()), self.1.into_expr())])
    }
}

macro_rules! list_inputs {
    ($([$($generics:tt)*] $list:ty: $($bound:ident)?, $items:expr;)*) => {$(
        impl<T: ListOf, V: Input<T::Item> $(+ $bound)?, $($generics)*> OptionalInput<T> for $list {
            type Presence = Always;
            type Timing = Now;

            fn into_expr(self) -> Expr {
                T::collect($items(self).map(V::into_expr).collect())
            }
        }

        impl<V: IntoOutput $(+ $bound)?, $($generics)*> IntoOutput for $list {
            type Type = Vec<V::Type>;
        }
    )*};
}

list_inputs! {
    [] Vec<V>: , IntoIterator::into_iter;
    [const N: usize] [V; N]: , IntoIterator::into_iter;
    [] &[V]: Clone, |items: Self| items.iter().cloned();
}

macro_rules! map_inputs {
    ($([$($generics:tt)*] $map:ty;)*) => {$(
        impl<T: MapOf, K: Into<String>, V: Input<T::Item>, $($generics)*> OptionalInput<T> for $map {
            type Presence = Always;
            type Timing = Now;

            fn into_expr(self) -> Expr {
                sorted(self.into_iter().map(|(key, value)| (Key::Owned(key.into()), value.into_expr())).collect())
            }
        }

        impl<K: Into<String>, V: IntoOutput, $($generics)*> IntoOutput for $map {
            type Type = BTreeMap<String, V::Type>;
        }
    )*};
}

map_inputs! {
    [] BTreeMap<K, V>;
    [H] HashMap<K, V, H>;
}

/// A hash map's order differs from run to run, and would show as a change in JSON text.
fn sorted(mut entries: Vec<(Key, Expr)>) -> Expr {
    entries.sort_by(|left, right| left.0.cmp(&right.0));
    Expr::map(entries)
}

macro_rules! tuple_inputs {
    ($(($($position:tt $value:ident $target:ident),+))*) => {$(
        impl<$($target, $value: Input<$target>),+> OptionalInput<($($target,)+)> for ($($value,)+) {
            type Presence = Always;
            type Timing = Later;

            fn into_expr(self) -> Expr {
                Expr::list(vec![$(self.$position.into_expr()),+])
            }
        }

        impl<$($value: IntoOutput),+> IntoOutput for ($($value,)+) {
            type Type = ($($value::Type,)+);
        }
    )*};
}

super::types::for_tuples!(tuple_inputs);

/// A list of inputs of type `T`, in which values and outputs may be mixed. [`list!`](crate::list!)
/// and [`list`] make one.
pub struct List<T>(Vec<Expr>, PhantomData<fn() -> T>);

/// A map of inputs of type `T`, in which values and outputs may be mixed. [`map!`](crate::map!) and
/// [`map`] make one.
pub struct MapInput<T>(Vec<(Key, Expr)>, PhantomData<fn() -> T>);

/// A list of the inputs that an iterator gives.
pub fn list<T>(items: impl IntoIterator<Item: Input<T>>) -> List<T> {
    List(
        items.into_iter().map(OptionalInput::into_expr).collect(),
        PhantomData,
    )
}

/// A map of the keys and inputs that an iterator gives.
pub fn map<T>(
    entries: impl IntoIterator<Item = (impl Into<String>, impl Input<T>)>,
) -> MapInput<T> {
    let mut map = MapInput::default();
    entries
        .into_iter()
        .for_each(|(key, value)| map.insert(key, value));
    map
}

impl<T> List<T> {
    /// Adds an item at the end.
    pub fn push(&mut self, item: impl Input<T>) {
        self.0.push(item.into_expr());
    }
}

impl<T> MapInput<T> {
    /// Sets a key's value, in place of any earlier one.
    pub fn insert(&mut self, key: impl Into<String>, value: impl Input<T>) {
        self.0.push((Key::Owned(key.into()), value.into_expr()));
    }

    pub(crate) fn into_entries(self) -> Vec<(Key, Expr)> {
        self.0
    }
}

/// A [`List`] of values and outputs, which need not be of one Rust type: `list!["web", vm.label()]`.
#[macro_export]
macro_rules! list {
    ($($item:expr),* $(,)?) => {{
        #[allow(unused_mut)]
        let mut list = $crate::List::default();
        $(list.push($item);)*
        list
    }};
}

/// A [`MapInput`] of values and outputs, which need not be of one Rust type:
/// `map! { "team" => "web", "owner" => user.name() }`.
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {{
        #[allow(unused_mut)]
        let mut map = $crate::MapInput::default();
        $(map.insert($key, $value);)*
        map
    }};
}

macro_rules! mixed_collections {
    ($($name:ident: $of:ident, $target:ty, $collect:expr;)*) => {$(
        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self(Vec::new(), PhantomData)
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<T, C: $of<Item = T>> OptionalInput<C> for $name<T> {
            type Presence = Always;
            type Timing = Now;

            fn into_expr(self) -> Expr {
                $collect(self.0)
            }
        }

        impl<T: Type> IntoOutput for $name<T> {
            type Type = $target;
        }
    )*};
}

mixed_collections! {
    List: ListOf, Vec<T>, C::collect;
    MapInput: MapOf, BTreeMap<String, T>, Expr::map;
}

/// An input of no particular type, which [`value!`](crate::value!) makes.
#[derive(Clone, Debug)]
pub struct Untyped(Expr);

impl Untyped {
    /// Forgets an input's type.
    pub fn new(value: impl OptionalInput<Value>) -> Untyped {
        Untyped(value.into_expr())
    }

    #[doc(hidden)]
    pub fn __list<const N: usize>(items: [Untyped; N]) -> Untyped {
        Untyped(Expr::list(items.map(|item| item.0).into()))
    }

    #[doc(hidden)]
    pub fn __map<const N: usize>(fields: [(String, Untyped); N]) -> Untyped {
        Untyped(Expr::map(
            fields.map(|(key, field)| (Key::Owned(key), field.0)).into(),
        ))
    }
}

impl<T: Accepts<Untyped>> OptionalInput<T> for Untyped {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        self.0
    }
}

#[diagnostic::do_not_recommend]
impl Accepts<Untyped> for BTreeMap<String, Value> {}

impl IntoOutput for Untyped {
    type Type = Value;
}
