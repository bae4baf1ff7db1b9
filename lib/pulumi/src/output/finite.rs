//! Turns a Serde value into JSON. `serde_json` writes NaN and infinity as null; this refuses them.

use serde_core::ser::{self, Error, Serialize, Serializer};

type Name = &'static str;

/// Like `serde_json::to_value`, but a number that is not finite is an error.
pub fn to_json(value: &impl Serialize) -> serde_json::Result<serde_json::Value> {
    serde_json::to_value(Finite(value, None))
}

/// A value or a serializer whose numbers are checked, and the nearest field that holds it.
struct Finite<T>(T, Option<Name>);

impl<T> Finite<T> {
    fn check<E: Error>(&self, number: f64) -> Result<(), E> {
        let place = match self.1 {
            _ if number.is_finite() => return Ok(()),
            Some(field) => format!(" in the field `{field}`"),
            None => String::new(),
        };
        Err(E::custom(format!("a number{place} is infinite or NaN")))
    }
}

impl<T: Serialize + ?Sized> Serialize for Finite<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Finite(serializer, self.1))
    }
}

/// Implements methods that pass their arguments on, and wrap the one after a `;`.
macro_rules! forward {
    ($($method:ident($($name:ident: $ty:ty),* $(; $value:ident: &$of:ident)?))*) => {$(
        fn $method<$($of: Serialize + ?Sized)?>(self, $($name: $ty,)* $($value: &$of)?) -> Result<S::Ok, S::Error> {
            self.0.$method($($name,)* $(&Finite($value, self.1))?)
        }
    )*};
}

/// Implements the methods that start a list or an object.
macro_rules! start {
    ($($kind:ident $method:ident($($name:ident: $ty:ty),*))*) => {$(
        type $kind = Finite<S::$kind>;

        fn $method(self, $($name: $ty),*) -> Result<Self::$kind, S::Error> {
            Ok(Finite(self.0.$method($($name),*)?, self.1))
        }
    )*};
}

impl<S: Serializer> Serializer for Finite<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    forward! {
        serialize_i8(it: i8) serialize_i16(it: i16) serialize_i32(it: i32) serialize_i64(it: i64)
        serialize_u8(it: u8) serialize_u16(it: u16) serialize_u32(it: u32) serialize_u64(it: u64)
        serialize_i128(it: i128) serialize_u128(it: u128) serialize_bool(it: bool)
        serialize_char(it: char) serialize_str(it: &str) serialize_bytes(it: &[u8])
        serialize_none() serialize_some(; it: &T) serialize_unit() serialize_unit_struct(name: Name)
        serialize_unit_variant(name: Name, index: u32, variant: Name)
        serialize_newtype_struct(name: Name; it: &T)
        serialize_newtype_variant(name: Name, index: u32, variant: Name; it: &T)
    }

    start! {
        SerializeSeq serialize_seq(len: Option<usize>)
        SerializeTuple serialize_tuple(len: usize)
        SerializeTupleStruct serialize_tuple_struct(name: Name, len: usize)
        SerializeTupleVariant serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize)
        SerializeMap serialize_map(len: Option<usize>)
        SerializeStruct serialize_struct(name: Name, len: usize)
        SerializeStructVariant serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize)
    }

    fn serialize_f32(self, number: f32) -> Result<S::Ok, S::Error> {
        self.check::<S::Error>(number.into())?;
        self.0.serialize_f32(number)
    }

    fn serialize_f64(self, number: f64) -> Result<S::Ok, S::Error> {
        self.check::<S::Error>(number)?;
        self.0.serialize_f64(number)
    }
}

/// Implements the traits that write the parts of a list or an object.
macro_rules! parts {
    ($($kind:ident $($method:ident($($field:ident)?))+;)*) => {$(
        impl<S: ser::$kind> ser::$kind for Finite<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($field: Name,)? value: &T) -> Result<(), S::Error> {
                $(self.1 = Some($field);)?
                self.0.$method($($field,)? &Finite(value, self.1))
            })+

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

parts! {
    SerializeSeq serialize_element();
    SerializeTuple serialize_element();
    SerializeTupleStruct serialize_field();
    SerializeTupleVariant serialize_field();
    SerializeMap serialize_key() serialize_value();
    SerializeStruct serialize_field(field);
    SerializeStructVariant serialize_field(field);
}
