//! Rust that is converted from something else: PCL, YAML, existing resources, a schema's examples.

pub mod corpus;
mod examples;
mod import;
mod tokens;

use std::path::PathBuf;

use testbed::checkout;

fn depot_schema() -> PathBuf {
    checkout::root().join("tests/e2e/fixtures/conversion/depot.json")
}
