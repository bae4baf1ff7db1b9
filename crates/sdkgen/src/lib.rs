//! Generates a typed Rust SDK from a Pulumi package schema.
//!
//! The output depends on nothing but the schema and the [`Options`]. [`generate`] does no I/O,
//! text from the schema never becomes code, and [`Sdk::write`] never touches a file that it did
//! not generate.

mod error;
mod manifest;
mod metadata;
pub mod names;
mod options;
mod sdk;

use std::collections::BTreeMap;

pub use error::Error;
pub use metadata::{Metadata, Parameter};
pub use options::{Example, Options, Reference, Source};
use pulumi_schema::Package;
pub use sdk::{Changes, Sdk};

/// Generates the SDK of a package, in memory.
pub fn generate(package: &Package, options: &Options) -> Result<Sdk, Error> {
    let version = package.version.as_ref().or(options.version.as_ref());
    let mut sdk = Sdk {
        crate_name: names::crate_name(&package.name),
        library_name: names::library_name(&package.name),
        version: version.map_or("0.0.0".into(), |version| version.to_string()),
        features: Vec::new(),
        all_by_default: true,
        metadata: Metadata::of(package, version),
        files: BTreeMap::from([("src/lib.rs".into(), format!("// {}\n", sdk::MARK))]),
        warnings: package.warnings.clone(),
    };
    let manifest = manifest::manifest(package, options, &sdk, &BTreeMap::new())?;
    sdk.files.insert("Cargo.toml".into(), manifest);
    Ok(sdk)
}
