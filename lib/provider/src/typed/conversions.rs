//! Implements [`Property`] for the types that need no derive.

use std::collections::{BTreeMap, HashMap};

use pulumi_value::shape::Shape;
use pulumi_value::{Archive, Asset, AssetOrArchive, MAX_INTEGER, Secret};

use super::Property;
use super::property::{Converted, failure, inside, mismatch};
use crate::{Segment, Value};

macro_rules! plain {
    ($($type:ty => $variant:ident),*) => {$(
        impl Property for $type {
            type Plain = Self;

            fn shape() -> Shape {
                Shape::$variant
            }

            fn encode(&self) -> Converted<Value> {
                Ok(Value::$variant(self.to_owned()))
            }

            fn decode(value: Value) -> Converted<Self> {
                match value {
                    Value::$variant(inner) => Ok(inner),
                    other => Err(mismatch::<Self>(&other)),
                }
            }
        }
    )*};
}

plain!(bool => Bool, f64 => Number, String => String, Asset => Asset, Archive => Archive);

macro_rules! integer {
    ($($type:ty),*) => {$(
        impl Property for $type {
            type Plain = i64;

            fn shape() -> Shape {
                Shape::integer(Self::MIN.into(), Self::MAX.into())
            }

            fn encode(&self) -> Converted<Value> {
                if i128::from(*self).abs() > MAX_INTEGER.into() {
                    return Err(failure("does not fit Pulumi's 64-bit floats: make it a string"));
                }
                Ok(Value::Number(*self as f64))
            }

            fn decode(value: Value) -> Converted<Self> {
                let whole = value.as_i64().and_then(|n| i128::from(n).try_into().ok());
                whole.ok_or_else(|| mismatch::<Self>(&value))
            }
        }
    )*};
}

integer!(i32, i64, u16, u32, u64);

impl Property for Value {
    type Plain = Value;

    fn shape() -> Shape {
        Shape::Any
    }

    fn encode(&self) -> Converted<Value> {
        Ok(self.clone())
    }

    fn decode(value: Value) -> Converted<Self> {
        Ok(value)
    }
}

impl Property for AssetOrArchive {
    type Plain = AssetOrArchive;

    fn shape() -> Shape {
        Shape::AssetOrArchive
    }

    fn encode(&self) -> Converted<Value> {
        match self {
            AssetOrArchive::Asset(asset) => asset.encode(),
            AssetOrArchive::Archive(archive) => archive.encode(),
        }
    }

    fn decode(value: Value) -> Converted<Self> {
        match value {
            Value::Asset(asset) => Ok(asset.into()),
            Value::Archive(archive) => Ok(archive.into()),
            other => Err(mismatch::<Self>(&other)),
        }
    }
}

impl<T: Property> Property for Option<T> {
    type Plain = Option<T::Plain>;

    const OPTIONAL: bool = true;
    const SECRET: bool = T::SECRET;

    fn shape() -> Shape {
        T::shape()
    }

    fn encode(&self) -> Converted<Value> {
        self.as_ref().map_or(Ok(Value::Null), T::encode)
    }

    fn decode(value: Value) -> Converted<Self> {
        match value {
            Value::Null => Ok(None),
            value => T::decode(value).map(Some),
        }
    }
}

impl<T: Property> Property for Box<T> {
    type Plain = T::Plain;

    const OPTIONAL: bool = T::OPTIONAL;
    const SECRET: bool = T::SECRET;

    fn shape() -> Shape {
        T::shape()
    }

    fn encode(&self) -> Converted<Value> {
        T::encode(self)
    }

    fn decode(value: Value) -> Converted<Self> {
        T::decode(value).map(Box::new)
    }
}

impl<T: Property> Property for Secret<T> {
    type Plain = T::Plain;

    const OPTIONAL: bool = T::OPTIONAL;
    const SECRET: bool = true;

    fn shape() -> Shape {
        T::shape()
    }

    fn encode(&self) -> Converted<Value> {
        self.reveal().encode().map(Value::into_secret)
    }

    fn decode(value: Value) -> Converted<Self> {
        T::decode(value).map(Secret::new)
    }
}

impl<T: Property> Property for Vec<T> {
    type Plain = Vec<T::Plain>;

    const SECRET: bool = T::SECRET;

    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn encode(&self) -> Converted<Value> {
        let items = self.iter().enumerate();
        let items = items.map(|(at, item)| inside(item.encode(), || Segment::Index(at)));
        items.collect::<Converted<_>>().map(Value::List)
    }

    fn decode(value: Value) -> Converted<Self> {
        match value {
            Value::Null => Ok(Vec::new()),
            Value::List(items) => (items.into_iter().enumerate())
                .map(|(at, item)| inside(T::decode(item), || Segment::Index(at)))
                .collect(),
            other => Err(mismatch::<Self>(&other)),
        }
    }
}

// A key may be part of a secret, so a failure's path has `*` in its place.
macro_rules! map {
    ($($map:ident),*) => {$(
        impl<T: Property> Property for $map<String, T> {
            type Plain = BTreeMap<String, T::Plain>;

            const SECRET: bool = T::SECRET;

            fn shape() -> Shape {
                Shape::Map(Box::new(T::shape()))
            }

            fn encode(&self) -> Converted<Value> {
                let entries = (self.iter())
                    .map(|(key, item)| Ok((key.clone(), inside(item.encode(), || Segment::Each)?)));
                entries.collect::<Converted<_>>().map(Value::Object)
            }

            fn decode(value: Value) -> Converted<Self> {
                match value {
                    Value::Null => Ok(Self::new()),
                    Value::Object(entries) => (entries.into_iter())
                        .map(|(key, item)| Ok((key, inside(T::decode(item), || Segment::Each)?)))
                        .collect(),
                    other => Err(mismatch::<Self>(&other)),
                }
            }
        }
    )*};
}

map!(BTreeMap, HashMap);
