//! The runtime's sources, which the build script embeds.

use std::path::Path;

use crate::files::Tree;

/// The runtime's Cargo package, and the folder that it is written to.
pub const PACKAGE: &str = "pulumi-rs";

/// The crate that converted programs may need, and its folder in the runtime's. A program that does
/// not depend on it does not compile it.
pub const BUILTINS: (&str, &str) = ("pulumi-rs-builtins", "builtins");

/// What the engine calls the runtime, among packages.
pub const CORE: &str = "pulumi";

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

pub fn tree() -> Tree {
    let file = |(name, text): &(&str, &str)| (name.to_string(), text.as_bytes().to_vec());
    FILES.iter().map(file).collect()
}

pub fn write(dir: &Path) -> anyhow::Result<()> {
    super::sealed::write(dir, tree())
}

/// Changes whenever the runtime does.
pub fn stamp() -> String {
    super::sealed::hash(&tree())
}
