//! The parser and the binder, through the crate's public API.

mod components;
mod errors;
mod files;
mod inputs;
mod support;
mod types;
