//! The sandbox is a provider that simulates any other from its schema, and a launcher that runs the
//! engine with it.
//!
//! [`Sandbox`] is the make-believe cloud. [`Launch`] is `cargo pulumi sandbox`. Neither may ever
//! reach a real provider, backend or secrets service, change a user's file outside the sandbox's
//! folder, or write a secret in plain text. Nothing here knows any provider by name.

mod catalog;
mod check;
mod cursor;
mod diff;
mod error;
mod files;
mod fill;
mod launch;
mod provider;
mod samples;
mod shape;
mod store;

pub use error::Error;
pub use launch::{Launch, referenced_stack};
pub use provider::Sandbox;

/// The name of the schema that lies beside a generated SDK's `Cargo.toml`.
pub const SCHEMA_FILE: &str = "schema.json";

/// In a sandbox, the environment variable that holds the user's project folder. The engine's own
/// idea of that folder is then a copy inside the sandbox.
pub const ROOT_VAR: &str = "PULUMI_RUST_PROJECT_ROOT";

#[cfg(test)]
mod tests;
