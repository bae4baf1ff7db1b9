//! Generates a typed Rust SDK from a Pulumi package schema.
//!
//! It works in stages: [`names`] gives every token its place, the plan decides each item's Rust
//! types and features, and then the files are written out in memory.
//!
//! The output depends on nothing but the schema and the [`Options`]. [`generate`] does no I/O,
//! text from the schema never becomes code, and [`Sdk::write`] never touches a file that it did
//! not generate.

mod docs;
mod emit;
mod error;
mod manifest;
mod metadata;
pub mod names;
mod options;
mod plan;
mod sdk;

use std::collections::BTreeMap;

pub use error::Error;
pub use metadata::{Metadata, Parameter};
pub use options::{Example, Options, Reference, Source};
use plan::Part;
use pulumi_schema::{Diagnostic, Package};
pub use sdk::{Changes, Sdk};

/// The version of `pulumi::sdk` that generated code is written against.
pub const ABI: u32 = 2;

/// How deeply a schema's modules may nest.
pub const MAX_MODULE_DEPTH: usize = 12;

/// Generates the SDK of a package, in memory.
pub fn generate(package: &Package, options: &Options) -> Result<Sdk, Error> {
    let (crates, root) = (
        plan::Crates::new(package, options),
        names::Module::default(),
    );
    let arena = bumpalo::Bump::new();
    let (plan, features) = plan::plan(&crates, &root, &arena);
    let too_deep = |item: &&plan::Item| item.module.segments().len() > MAX_MODULE_DEPTH;
    if let Some(item) = plan.items.iter().find(too_deep) {
        return Err(Error::Limit(Diagnostic {
            place: item.token.into(),
            message: format!("its module nests more than {MAX_MODULE_DEPTH} deep"),
        }));
    }

    let version = package.version.as_ref().or(options.version.as_ref());
    let is_divided = plan.parts.iter().any(|part| *part != Part::Facade);
    let named = features.needs.keys().filter(|name| !name.is_empty());
    let (item_features, module_features) =
        (named.cloned()).partition(|name| names::split_item_feature(name).is_some());
    let mut sdk = Sdk {
        crate_name: names::crate_name(&package.name),
        library_name: names::library_name(&package.name),
        version: version.map_or("0.0.0".into(), |version| version.to_string()),
        features: module_features,
        item_features,
        groups: features.groups,
        groups_by_default: features.groups_by_default,
        all_by_default: features.all_by_default,
        part_features: BTreeMap::new(),
        metadata: Metadata::of(package, version),
        files: BTreeMap::new(),
        parts: Part::inner().filter(|_| is_divided).collect(),
        warnings: [&package.warnings[..], &plan.warnings].concat(),
    };
    for (part, gate) in plan.parts.iter().zip(&features.gates) {
        let names = sdk.part_features.entry(*part).or_default();
        names.extend(gate.iter().cloned());
    }
    sdk.files = emit::sources(&plan, &features.gates, options, &sdk);
    let manifest = manifest::manifest(package, options, &sdk, &features.needs)?;
    let formatting = format!("# {}\ndisable_all_formatting = true\n", sdk::MARK);
    for part in sdk.parts.clone() {
        let manifest = manifest::part_manifest(options, &sdk, part)?;
        sdk.files.insert(part.folder() + "Cargo.toml", manifest);
    }
    sdk.files.insert("Cargo.toml".into(), manifest);
    sdk.files.insert("rustfmt.toml".into(), formatting);
    Ok(sdk)
}
