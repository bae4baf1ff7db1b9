//! The methods of outputs of particular types.

use std::collections::BTreeMap;
use std::panic::Location;

use pulumi_value::Value;

use super::{Input, OptionalInput, Output, Type};
use crate::expr::lineage::MadeFrom;
use crate::expr::{Author, Expr, Next, Plain, Source};
use crate::run::Failure;

impl Output<String> {
    /// Reads the text as an integer, as a numeric id must be for many inputs. Text that is no
    /// integer is an error where the result is used.
    #[track_caller]
    #[inline]
    pub fn to_int(&self) -> Output<i64> {
        self.parsed("an integer", |text| {
            text.parse::<i64>()
                .ok()
                .map(OptionalInput::<i64>::into_expr)
        })
    }

    /// Reads the text as a number. Text that is none is an error where the result is used.
    #[track_caller]
    #[inline]
    pub fn to_number(&self) -> Output<f64> {
        self.parsed("a number", |text| {
            text.parse::<f64>()
                .ok()
                .map(|number| Value::from(number).into())
        })
    }

    /// Reads `true` or `false`. Other text is an error where the result is used.
    #[track_caller]
    #[inline]
    pub fn to_bool(&self) -> Output<bool> {
        self.parsed("`true` or `false`", |text| {
            text.parse::<bool>()
                .ok()
                .map(|flag| Value::from(flag).into())
        })
    }

    /// Reads the text as JSON. Text that is not JSON is an error where the result is used.
    #[track_caller]
    #[inline]
    pub fn parse_json(&self) -> Output<Value> {
        self.parsed("JSON", |text| {
            serde_json::from_str(text).ok().map(Expr::from_json)
        })
    }

    #[track_caller]
    fn parsed<U: Type>(
        &self,
        expected: &'static str,
        parse: fn(&str) -> Option<Expr>,
    ) -> Output<U> {
        let (source, at) = (self.source().clone(), Location::caller());
        self.derive(Author::Runtime, move |text| {
            let shown: String = text.chars().take(80).collect();
            // The run hides a secret only where all of it is in the message.
            let shown = if shown == text && text.len() > 2 {
                format!(": it is {shown:?}")
            } else {
                String::new()
            };
            parse(&text)
                .map(Next::Now)
                .ok_or_else(|| Failure::at(at, format!("{source} is not {expected}{shown}")))
        })
    }
}

impl<T: Type> Output<Vec<T>> {
    /// The item at an index. One past the end is absent.
    #[track_caller]
    pub fn index(&self, index: impl Input<i64>) -> Output<T> {
        lift(self.source(), index.into_expr())
    }
}

impl<T: Type> Output<BTreeMap<String, T>> {
    /// The value at a key. One that the map lacks is absent.
    #[track_caller]
    pub fn get(&self, key: impl Input<String>) -> Output<T> {
        lift(self.source(), key.into_expr())
    }
}

impl Output<Value> {
    /// The item at an index of a list.
    #[track_caller]
    pub fn index(&self, index: impl Input<i64>) -> Output<Value> {
        lift(self.source(), index.into_expr())
    }

    /// The field of an object, or the output of a resource, by its name in the schema.
    #[track_caller]
    pub fn get(&self, key: impl Input<String>) -> Output<Value> {
        lift(self.source(), key.into_expr())
    }
}

impl<T: Type> Output<Option<T>> {
    /// The value, or `default` if there is none.
    #[track_caller]
    pub fn unwrap_or(&self, default: impl Input<T>) -> Output<T> {
        let (mut source, default) = (self.source().clone(), default.into_expr());
        source.if_absent = source.empty;
        let from = MadeFrom::of(|| vec![Some(source.clone().into()), Some(default.clone())]);
        let choose = move |plain: Plain| {
            Ok(Next::Now(if plain.is_null() {
                default
            } else {
                plain.into()
            }))
        };
        let chosen = source.then(Location::caller(), Author::Runtime, Box::new(choose));
        Output::from_source(from.make(chosen))
    }
}

#[track_caller]
fn lift<T: Type>(source: &Source, key: Expr) -> Output<T> {
    Output::from_source(source.step_by(Location::caller(), key, T::NULLABLE))
}
