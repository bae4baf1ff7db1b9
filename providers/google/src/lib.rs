//! A Pulumi provider for Google Compute Engine, with the tokens of `google-native`.
//!
//! Its resources, types and functions come from Google's Discovery documents at run time. What
//! those do not say is in two tables, `knowledge.rs` and `update_rules.rs`; no other code may know
//! a resource by name. It must never ignore a change or a property, lose a resource that it began
//! to create, replace data on a guess, or send a request to a host that an id or a reply names.

mod api;
mod config;
mod discovery;
mod files;
mod functions;
mod knowledge;
mod links;
mod provider;
mod resource;
mod schema;
mod update_rules;
mod values;

pub use provider::Google;

/// Where requests go, unless `endpoint` is set.
pub const DEFAULT_ENDPOINT: &str = "https://compute.googleapis.com";

/// Where Discovery documents come from, unless `discovery` or `endpoint` is set.
pub const DEFAULT_DISCOVERY: &str = "https://www.googleapis.com";

const PACKAGE: &str = "google-native";
const VERSION: &str = pulumi_provider_http::VERSION;

#[cfg(test)]
mod tests;
