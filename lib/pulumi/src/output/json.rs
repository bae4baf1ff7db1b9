//! JSON with outputs inside.

use std::panic::Location;

use pulumi_value::Value;

use super::{OptionalInput, Output};
use crate::expr::Expr;

/// Writes a value, with any outputs in it, as JSON text. The text is secret if any part is.
///
/// Keys given by [`map!`](crate::map!), [`value!`](crate::value!) or a builder keep their order;
/// others are sorted.
#[track_caller]
pub fn to_json(value: impl OptionalInput<Value>) -> Output<String> {
    let json = |value: Expr| Box::pin(value.into_json()) as _;
    Output::from_source(value.into_expr().compute(Location::caller(), json))
}

/// JSON text, as an `Output<String>`, from JSON syntax with outputs and other expressions in it.
///
/// ```
/// # use pulumi::prelude::*;
/// # fn example(arn: Output<String>) {
/// let policy = pulumi::json!({
///     "Version": "2012-10-17",
///     "Statement": [{ "Effect": "Allow", "Resource": [arn, pulumi::format!("{arn}/*")] }],
/// });
/// # }
/// ```
#[macro_export]
macro_rules! json {
    ($($json:tt)+) => {
        $crate::to_json($crate::value!($($json)+))
    };
}

/// An untyped input, from JSON syntax with outputs and other expressions in it. It fits any
/// property whose type is [`Value`](crate::Value). A key is a string, or an expression in
/// parentheses. The expressions are borrowed, as in `format!`.
///
/// ```
/// # use pulumi::prelude::*;
/// # fn example(replicas: Output<i64>) {
/// let chart_values = pulumi::value!({ "replicas": replicas, "ingress": { "class": null } });
/// # }
/// ```
#[macro_export]
macro_rules! value {
    (null) => { $crate::Untyped::new($crate::Value::Null) };
    // One token for each item needs no recursion, so such lists and objects may be of any length.
    ([$($item:tt),* $(,)?]) => { $crate::Untyped::__list([$($crate::value!($item)),*]) };
    ({$($key:tt : $field:tt),* $(,)?}) => {
        $crate::Untyped::__map([$((::std::string::ToString::to_string(&$key), $crate::value!($field))),*])
    };
    ([$($items:tt)+]) => { $crate::__value_items!([] $($items)+) };
    ({$($fields:tt)+}) => { $crate::__value_fields!([] $($fields)+) };
    ($value:expr) => { $crate::Untyped::new(&$value) };
}

/// Puts each item of more than one token in parentheses.
#[doc(hidden)]
#[macro_export]
macro_rules! __value_items {
    ([$($done:tt)*]) => { $crate::value!([$($done),*]) };
    ([$($done:tt)*] $item:tt $(, $($rest:tt)*)?) => {
        $crate::__value_items!([$($done)* $item] $($($rest)*)?)
    };
    ([$($done:tt)*] $item:expr $(, $($rest:tt)*)?) => {
        $crate::__value_items!([$($done)* ($item)] $($($rest)*)?)
    };
}

/// Puts each field of more than one token in parentheses.
#[doc(hidden)]
#[macro_export]
macro_rules! __value_fields {
    ([$($key:tt $done:tt)*]) => { $crate::value!({$($key: $done),*}) };
    ([$($done:tt)*] $key:tt : $field:tt $(, $($rest:tt)*)?) => {
        $crate::__value_fields!([$($done)* $key $field] $($($rest)*)?)
    };
    ([$($done:tt)*] $key:tt : $field:expr $(, $($rest:tt)*)?) => {
        $crate::__value_fields!([$($done)* $key ($field)] $($($rest)*)?)
    };
}
