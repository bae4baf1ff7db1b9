//! The functions of Pulumi's configuration language (PCL) that Rust's standard library lacks.
//!
//! Programs that `pulumi convert` writes call these, and so may any other. They work on plain
//! values: for an output, call them in `apply`.
//!
//! ```
//! # fn main() -> pulumi::Result<()> {
//! use pulumi_builtins as builtins;
//!
//! assert_eq!(builtins::to_base64("hello"), "aGVsbG8=");
//! assert_eq!(builtins::convert::<i64>("8080")?, 8080);
//! # Ok(())
//! # }
//! ```
//!
//! An error here never shows the value that it is about, which may be a secret. Only a file's path
//! and a command's name are shown.

mod collections;
mod commands;
mod convert;
mod files;
mod text;

pub use collections::{element, entries, get, length, required, single_or_none};
pub use commands::{run, succeeds};
pub use convert::{FromValue, ToValue, convert, to_value};
pub use files::{cwd, file_base64, file_base64_sha256, read_file};
use pulumi::{Error, Result, Value};
pub use text::{duration, from_base64, sha1, text_length, to_base64};

/// Gives a closure's result, so that a `?` in it stops the closure and not its caller. It stands
/// for PCL's `try` and `can`.
pub fn attempt<T>(expression: impl FnOnce() -> Result<T>) -> Result<T> {
    expression()
}

/// Fails. It marks what a converter could not translate, and what a person must write.
#[track_caller]
pub fn not_implemented(what: &str) -> Result<Value> {
    Err(Error::msg(format_args!("not implemented: {what}")))
}
