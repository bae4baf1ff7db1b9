//! What the expansion of `new!` calls.
//!
//! A nested literal does not name its type. Its setter is given a [`Filled<T>`], which is an input of
//! type `T` and of no other, so rustc infers `T`. The [`Hole<T>`] then starts the builder of `T`.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use pulumi_value::Value;

use super::{Always, Bag, Fields, Generated, Input, ListOf, MapInput, MapOf, Now, OptionalInput};
use crate::expr::{Expr, Key, Kind, Preset};

/// An object type of an SDK that has a builder. Thousands of types implement this, so it has as few
/// items as it can, and none with a body.
pub trait Buildable {
    /// The state of its builder with nothing set.
    type Missing;
    /// The values for what is left unset.
    const PRESETS: &'static [Preset] = &[];
}

/// A type that `{ field: value }` can be given for.
#[diagnostic::on_unimplemented(
    message = "this input takes `{Self}`, which has no fields to set",
    label = "this is an object",
    note = "a list of objects is in brackets: `[{{ … }}]`",
    note = "the keys of a map or of a `Value` are in quotes: `{{ \"key\": value }}`",
    note = "if it is a union of several objects, say which one: `_::Member {{ … }}`"
)]
pub trait ObjectOf {
    /// The builder that has the fields' setters.
    type Builder;

    /// That builder with nothing set.
    fn start() -> Self::Builder;
}

#[diagnostic::do_not_recommend]
impl<O: Buildable + Generated> ObjectOf for O {
    type Builder = O::With<Fields<O::Missing>>;

    fn start() -> Self::Builder {
        O::wrap(Bag::new(O::PRESETS))
    }
}

#[diagnostic::do_not_recommend]
impl<T: ObjectOf> ObjectOf for Option<T> {
    type Builder = T::Builder;

    fn start() -> T::Builder {
        T::start()
    }
}

/// A type that `{}` can be given for.
#[diagnostic::on_unimplemented(
    message = "this input takes `{Self}`, not `{{}}`",
    label = "this is an empty object or map",
    note = "if it is a union, say which member this is: `_::Member {{}}`, or `map! {{}}`"
)]
pub trait Empty {
    /// The input that `{}` stands for.
    type Input;

    /// Makes that input.
    fn empty() -> Self::Input;
}

#[diagnostic::do_not_recommend]
impl<O: ObjectOf> Empty for O {
    type Input = O::Builder;

    fn empty() -> O::Builder {
        O::start()
    }
}

#[diagnostic::do_not_recommend]
impl<T> Empty for BTreeMap<String, T> {
    type Input = MapInput<T>;

    fn empty() -> MapInput<T> {
        MapInput::default()
    }
}

#[diagnostic::do_not_recommend]
impl Empty for Value {
    type Input = MapInput<Value>;

    fn empty() -> MapInput<Value> {
        MapInput::default()
    }
}

/// A union that has objects among its members.
#[diagnostic::on_unimplemented(
    message = "this input takes `{Self}`, which is no union of objects",
    label = "this is a member of a union",
    note = "leave out the `_::Member` before the braces"
)]
pub trait Union {
    /// A struct with a field for each member, of that member's name and type.
    type Members;
}

/// A builder for the same thing as `Other`, whichever inputs each has.
#[diagnostic::on_unimplemented(
    message = "this literal cannot start from `{Self}`",
    label = "this is the base",
    note = "`..base` takes a builder of the literal's own type"
)]
pub trait SameBuilder<Other> {}

#[diagnostic::do_not_recommend]
impl<B, Other, S, OtherState, K> SameBuilder<Other> for B
where
    B: Generated<Mode = Bag<S, K>>,
    Other: Generated<Mode = Bag<OtherState, K>, With<Bag<S, K>> = B>,
{
}

/// Returns `base`. The closure is never called, since a resource's builder warns if it is dropped.
pub fn same_builder<Other, B: SameBuilder<Other>>(_: impl FnOnce() -> Other, base: B) -> B {
    base
}

/// Returns a whole literal, and has rustc warn if nothing is done with it.
#[must_use = "this is only a builder: call `.register(&ctx, name)` or `.invoke(&ctx)`, or give it as an input"]
pub fn must_use<B>(builder: B) -> B {
    builder
}

/// The timing of a map that another can start from.
#[diagnostic::on_unimplemented(
    message = "a map cannot start from an output",
    label = "this is an output",
    note = "merge the two in an `apply`"
)]
pub trait AtHand {}

#[diagnostic::do_not_recommend]
impl AtHand for Now {}

/// The place of a literal of type `T`.
pub struct Hole<T>(PhantomData<fn() -> T>);

impl<T> Clone for Hole<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Hole<T> {}

/// A finished literal of type `T`.
pub struct Filled<T>(Expr, Hole<T>);

#[diagnostic::do_not_recommend]
impl<T> OptionalInput<T> for Filled<T> {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        self.0
    }
}

/// Returns the place of a field's value, and what calls the field's setter with that value.
///
/// `set` is a pointer, since rustc would check a closure's bound again after each later expression.
pub fn field<T, B, Next>(
    builder: B,
    set: fn(B, Filled<T>) -> Next,
) -> (Hole<T>, impl FnOnce(Filled<T>) -> Next) {
    (Hole(PhantomData), move |value| set(builder, value))
}

// These are no methods, since rustc would not show a trait's own message for a method's bound.

/// Starts `{ field: value }`.
pub fn object<T: ObjectOf>(_: Hole<T>) -> T::Builder {
    T::start()
}

/// Starts `{}`.
pub fn braces<T: Empty>(_: Hole<T>) -> T::Input {
    T::empty()
}

/// Returns the place of one member of a union.
pub fn member<T: Union, M>(_: Hole<T>, _: fn(&T::Members) -> &M) -> Hole<M> {
    Hole(PhantomData)
}

/// Ends an object, which must have its required fields by now.
pub fn fill<T>(hole: Hole<T>, object: impl Input<T>) -> Filled<T> {
    Filled(object.into_expr(), hole)
}

/// Starts a list, and returns the place of an item too.
pub fn list<T: ListOf>(_: Hole<T>) -> (Items<T, T::Item>, Hole<T::Item>) {
    let items = Items(Vec::new(), T::collect, PhantomData);
    (items, Hole(PhantomData))
}

/// Starts a map, and returns the place of a value too.
pub fn map<T: MapOf>(_: Hole<T>) -> (Entries<T, T::Item>, Hole<T::Item>) {
    let entries = Entries {
        base: Ok(Vec::new()),
        own: Vec::new(),
        types: PhantomData,
    };
    (entries, Hole(PhantomData))
}

/// The items so far, each of type `I`, of a list of type `T`.
pub struct Items<T, I>(Vec<Expr>, fn(Vec<Expr>) -> Expr, PhantomData<Hole<(T, I)>>);

impl<T, I> Items<T, I> {
    /// Adds an item at the end.
    pub fn push(&mut self, item: impl Input<I>) {
        self.0.push(item.into_expr());
    }

    /// Ends the list.
    pub fn finish(self) -> Filled<T> {
        Filled(self.1(self.0), Hole(PhantomData))
    }
}

/// The entries so far, each of type `I`, of a map of type `T`.
pub struct Entries<T, I> {
    /// The entries of `..base` that are not replaced, or else why it is invalid.
    base: Result<Vec<(Key, Expr)>, Expr>,
    own: Vec<(Key, Expr)>,
    types: PhantomData<Hole<(T, I)>>,
}

impl<T, I> Entries<T, I> {
    /// Takes the entries of `..base`. `None` has none.
    pub fn start_from(&mut self, base: impl OptionalInput<BTreeMap<String, I>, Timing: AtHand>) {
        self.base = entries_of(base.into_expr());
    }

    /// Sets a key's value. A value of the base that this replaces is no longer waited for.
    pub fn insert(&mut self, key: impl Into<String>, value: impl Input<I>) {
        let key = Key::Owned(key.into());
        if let Ok(base) = &mut self.base {
            base.retain(|(other, _)| *other != key);
        }
        self.own.push((key, value.into_expr()));
    }

    /// Ends the map.
    pub fn finish(self) -> Filled<T> {
        let map = match self.base {
            Ok(base) => Expr::map(base.into_iter().chain(self.own).collect()),
            Err(invalid) => invalid,
        };
        Filled(map, Hole(PhantomData))
    }
}

fn entries_of(map: Expr) -> Result<Vec<(Key, Expr)>, Expr> {
    match map.kind {
        Kind::Unset => Ok(Vec::new()),
        Kind::Map(entries) => Ok(entries),
        Kind::Invalid(_) => Err(map),
        _ => Err(Expr::invalid("the `..base` of a map must be a plain map")),
    }
}
