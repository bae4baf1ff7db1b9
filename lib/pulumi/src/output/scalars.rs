//! Plain values as inputs.

use std::borrow::Cow;

use pulumi_value::{Archive, Asset, AssetOrArchive, Value};
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;

use super::finite;
use super::{Accepts, Always, IntoOutput, Now, OptionalInput, Serde};
use crate::expr::Expr;

macro_rules! plain_inputs {
    ($($($source:ty),+ => $target:ty: $convert:expr;)*) => {$($(
        impl<T: Accepts<$target>> OptionalInput<T> for $source {
            type Presence = Always;
            type Timing = Now;

            fn into_expr(self) -> Expr {
                let convert: fn(Self) -> Expr = $convert;
                convert(self)
            }
        }

        impl IntoOutput for $source {
            type Type = $target;
        }
    )+)*};
}

plain_inputs! {
    &str, Cow<'_, str> => String: |text| Value::String(text.into()).into();
    String => String: |text| Value::String(text).into();
    i32, i64, u8, u16, u32, u64, usize => i64: |number| Expr::integer(number as i128);
    f64 => f64: |number| Value::Number(number).into();
    bool => bool: |flag| Value::Bool(flag).into();
    () => (): |()| Value::Null.into();
    Value => Value: Expr::from;
    serde_json::Value => Value: Expr::from_json;
    Asset => Asset: |asset| Value::Asset(asset).into();
    Archive => Archive: |archive| Value::Archive(archive).into();
    AssetOrArchive => AssetOrArchive: |either| match either {
        AssetOrArchive::Asset(asset) => Value::Asset(asset).into(),
        AssetOrArchive::Archive(archive) => Value::Archive(archive).into(),
    };
}

impl<T: Accepts<Serde<S>>, S: Serialize> OptionalInput<T> for Serde<S> {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        finite::to_json(&self.0).map_or_else(Expr::invalid, Expr::from_json)
    }
}

impl<S: Serialize + DeserializeOwned + 'static> IntoOutput for Serde<S> {
    type Type = Serde<S>;
}
