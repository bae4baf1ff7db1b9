//! These are the settings that the caller passes to the generator.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pulumi_schema::{Package, Version};

/// `Source` says where Cargo finds a crate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A folder, absolute or relative to the SDK's own.
    Path(PathBuf),
    /// A version requirement in the registry, such as `=0.1.0`.
    Version(String),
}

/// A `Reference` is another package that the schema refers to, and its SDK.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The schema that the other SDK was generated from. Its version may differ from the one
    /// that is referred to, so that a program has one SDK for each package.
    pub package: Arc<Package>,
    /// Where the other SDK is.
    pub source: Source,
}

/// `Options` says how to generate an SDK.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Where the runtime, `pulumi-rs`, is.
    pub runtime: Source,
    /// The packages that [`Package::references`] lists, by name. What refers to one that is not
    /// here is untyped, with a warning.
    pub references: BTreeMap<String, Reference>,
    /// The version to use if the schema has none. With neither, the engine picks the plugin.
    pub version: Option<Version>,
    /// Makes the SDK the root of its own Cargo workspace, so that it builds below a workspace
    /// that does not list it. Cargo refuses such an SDK as a member of another workspace.
    pub standalone: bool,
    /// Rust examples for the docs, by the token of a resource or a function.
    pub examples: BTreeMap<String, Vec<Example>>,
}

impl Options {
    /// Makes the options for an SDK that refers to no other package.
    pub fn new(runtime: Source) -> Options {
        Options {
            runtime,
            references: BTreeMap::new(),
            version: None,
            standalone: false,
            examples: BTreeMap::new(),
        }
    }
}

/// An `Example` is a program that shows how to use an item. It is shown, and never run as a
/// doctest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// Its heading, in plain text. It may be empty.
    pub title: String,
    /// Its Rust source.
    pub code: String,
}
