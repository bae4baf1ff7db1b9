use std::fmt;
use std::ops::Deref;

use pulumi::internal::inspect;
use pulumi::{Map, OptionalInput, Type, Value};
use pulumi_value::Segment;

use crate::document::{Place, PropertyMode, is_secret};
use crate::error::{Problem, PropertyError};

type Result<T> = std::result::Result<T, PropertyError>;

/// This is a property of type `T`, which may be absent, unknown or secret.
///
/// It has the getters of `T`, and each gives another `Property`. They never fail: what lies inside
/// something absent, unknown or secret is so too. Where one of the methods here hides a getter of
/// the same name, write `(*property).getter()`.
///
/// `==` takes whatever the property's setter takes, and sees through secrets. It panics if the
/// value is unknown or of another type, since neither answer would be true. `Debug` never shows a
/// secret.
pub struct Property<T: Type, const EDITABLE: bool = false>(
    T::As<PropertyMode<EDITABLE>>,
    // With the projection as the last field, rustc 1.95 crashes on some uses of a vector of these.
    (),
);

impl<T: Type, const EDITABLE: bool> Property<T, EDITABLE> {
    pub(crate) fn at(mode: PropertyMode<EDITABLE>) -> Self {
        Property(T::view(mode), ())
    }

    pub(crate) fn place(&self) -> &Place {
        &T::mode(&self.0).0
    }

    /// Returns whether it is known not to be set. A null counts as not set.
    pub fn is_absent(&self) -> bool {
        let found = self.place().find();
        if found.as_ref().map(Value::unwrapped) == Ok(&Value::Unknown) {
            // It may yet turn out to be absent, so a policy's result is not final.
            self.place().unknown();
        }
        found == Ok(Value::Null)
    }

    /// Returns whether a preview cannot know it, or some part of it.
    pub fn is_unknown(&self) -> bool {
        (self.place().find()).is_ok_and(|value| value.contains_unknown())
    }

    /// Returns whether all of it is secret. An unknown value can be secret, and an absent one
    /// cannot.
    pub fn is_secret(&self) -> bool {
        self.place().find().is_ok_and(|value| is_secret(&value))
    }

    /// Returns whether any part of it is secret.
    pub fn contains_secret(&self) -> bool {
        (self.place().find()).is_ok_and(|value| value.contains_secret())
    }

    /// Returns its value, even if that is secret.
    ///
    /// # Errors
    /// If it is absent, unknown, or of another type.
    pub fn to_value(&self) -> Result<T> {
        self.to_option()?.ok_or_else(|| self.place().absent())
    }

    /// Returns its value, even if that is secret, or `None` if it is absent.
    ///
    /// # Errors
    /// If it is unknown, or of another type.
    pub fn to_option(&self) -> Result<Option<T>> {
        let value = self.known()?;
        self.place().document.accesses.record_read(&value);
        self.typed(value)
    }

    /// Returns the same property without its type, to read what the schema does not list.
    pub fn untyped(&self) -> Property<Value, EDITABLE> {
        self.cast()
    }

    /// Returns the same property with another type.
    pub fn cast<U: Type>(&self) -> Property<U, EDITABLE> {
        Property::at(PropertyMode(self.place().clone()))
    }

    /// Returns its value, which is parsed if it is JSON text and `T` cannot be a string.
    fn known(&self) -> Result<Value> {
        let found = self.place().known()?;
        let parsed = self.place().parsed(&found);
        let parsed = parsed.filter(|_| inspect::read::<T>(found.clone()).is_err());
        Ok(parsed.unwrap_or(found))
    }

    fn typed(&self, value: Value) -> Result<Option<T>> {
        if value == Value::Null {
            return Ok(None);
        }
        // Serde's reasons quote the value.
        let hidden = value.contains_secret().then(|| {
            let wanted = inspect::type_name::<T>();
            format!("it is {}, which does not fit {wanted}", value.kind())
        });
        let unreadable = |reason| Problem::Unreadable(hidden.unwrap_or(reason));
        let typed = inspect::read(value).map(Some);
        typed.map_err(|reason| self.place().error(unreadable(reason)))
    }

    fn equals(&self, other: impl OptionalInput<T>) -> Result<bool> {
        let value = self.known()?;
        self.place().document.accesses.record_comparison(&value);
        self.typed(value.clone())?;
        let other = inspect::constant(other.into_expr()).map_err(|reason| {
            let reason = format!("what it is compared with has no value: {reason}");
            self.place().error(Problem::Unreadable(reason))
        })?;
        Ok((self.place()).is_same(&value, &other.unwrap_or_default().revealed()))
    }

    fn child<U: Type>(&self, segment: Segment) -> Property<U, EDITABLE> {
        Property::at(PropertyMode(self.place().step(segment)))
    }

    /// Returns the error for what was found in place of a list or a map.
    fn not_a(&self, wanted: &str, found: &Value) -> PropertyError {
        match found {
            Value::Unknown => self.place().unknown(),
            found => {
                let reason = format!("it is {}, not a {wanted}", found.kind());
                self.place().error(Problem::Unreadable(reason))
            }
        }
    }

    fn list<U: Type>(&self) -> Result<Vec<Property<U, EDITABLE>>> {
        let length = match self.place().find_container()?.unwrapped() {
            Value::Null => 0,
            Value::List(items) => items.len(),
            other => return Err(self.not_a("list", other)),
        };
        let item = |index| self.child(Segment::Index(index));
        Ok((0..length).map(item).collect())
    }

    fn map<U: Type>(&self) -> Result<Map<Property<U, EDITABLE>>> {
        let found = self.place().find_container()?;
        let keys = match found.unwrapped() {
            Value::Null => return Ok(Map::new()),
            Value::Object(entries) => entries.keys(),
            other => return Err(self.not_a("map", other)),
        };
        let mut place = self.place().clone();
        if is_secret(&found) {
            let keys = keys.clone().map(|key| key.as_str().into()).collect();
            (place.document.accesses).record_read(&Value::List(keys).into_secret());
            place.shown = place.shown.min(place.path.0.len());
        }
        let entry =
            |key: &String| Property::at(PropertyMode(place.step(Segment::Key(key.clone()))));
        Ok(keys.map(|key| (key.clone(), entry(key))).collect())
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty => $item:ty;)*) => {$(
        impl<$($generics)* const EDITABLE: bool> Property<$list, EDITABLE> {
            /// Returns the item at an index.
            pub fn index(&self, index: usize) -> Property<$item, EDITABLE> {
                self.child(Segment::Index(index))
            }

            /// Returns its items, some of which may be unknown. An absent list has none.
            ///
            /// # Errors
            /// If the list itself is unknown, or is no list.
            pub fn items(&self) -> Result<Vec<Property<$item, EDITABLE>>> {
                self.list()
            }
        }
    )*};
}

macro_rules! maps {
    ($([$($generics:tt)*] $map:ty => $item:ty;)*) => {$(
        impl<$($generics)* const EDITABLE: bool> Property<$map, EDITABLE> {
            /// Returns the value at a key.
            pub fn get(&self, key: impl Into<String>) -> Property<$item, EDITABLE> {
                self.child(Segment::Key(key.into()))
            }

            /// Returns its keys and values, some of which may be unknown. An absent map has none.
            ///
            /// # Errors
            /// If the map itself is unknown, or is no map.
            pub fn entries(&self) -> Result<Map<Property<$item, EDITABLE>>> {
                self.map()
            }
        }
    )*};
}

lists! { [T: Type,] Vec<T> => T; [] Value => Value; }
maps! { [T: Type,] Map<T> => T; [] Value => Value; }

impl<T: Type, const EDITABLE: bool> Deref for Property<T, EDITABLE> {
    type Target = T::As<PropertyMode<EDITABLE>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Type, const EDITABLE: bool> Clone for Property<T, EDITABLE> {
    fn clone(&self) -> Self {
        self.cast()
    }
}

impl<T: Type, const EDITABLE: bool> fmt::Debug for Property<T, EDITABLE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(T::mode(&self.0), f)
    }
}

impl<T: Type, const EDITABLE: bool, V> PartialEq<V> for Property<T, EDITABLE>
where
    V: OptionalInput<T> + Clone,
{
    #[track_caller]
    fn eq(&self, other: &V) -> bool {
        match self.equals(other.clone()) {
            Ok(equal) => equal,
            Err(error) => panic!("{error}"),
        }
    }
}
