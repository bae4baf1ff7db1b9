//! What the hand-written part of an SDK needs beside the public API. None of it becomes machine
//! code in a program that has no such part.

pub use pulumi_value::{PathError, PropertyPath, Segment};
pub use serde_core::Serialize;
pub use serde_core::de::DeserializeOwned;

use pulumi_value::Value;

use crate::expr::Expr;
use crate::output::finite;

/// Returns the Serde form of a value, or the reason why Pulumi cannot hold it.
pub fn to_value(value: &impl Serialize) -> Result<Value, String> {
    let json = finite::to_json(value).map_err(|error| error.to_string())?;
    Value::from_json(json).map_err(|error| error.to_string())
}

/// Returns an object that leaves out each field that is unset, or is an absent output.
pub fn object(fields: impl Iterator<Item = (String, Expr)>) -> Expr {
    let fields = fields.map(|(key, field)| (key.into(), field.optional()));
    Expr::object(fields.collect(), &[])
}

/// Returns an input that fails whatever it is given to.
#[inline]
pub fn invalid(reason: &str) -> Expr {
    Expr::invalid(reason)
}
