//! Holds the sources of the runtime and of our other libraries, which the build script embeds.
//!
//! The libraries lie inside the runtime's folder and name it as `..`, so a build has one runtime.
//! Cargo reads none of them unless a manifest names it, and each has a checksum of its own, so a
//! change to one does not affect a program that does not use it.

use std::path::Path;

use super::checksum::Sealed;
use crate::files::{self, Tree};

/// The version of this release: of the host, and of every crate that it embeds.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The runtime's Cargo package, and the folder that it is written to.
pub const PACKAGE: &str = "pulumi-rs";

/// The crate that converted programs may need, and its folder in the runtime's.
pub const BUILTINS: (&str, &str) = ("pulumi-rs-builtins", "builtins");

/// The name by which the engine knows the runtime, among packages.
pub const CORE: &str = "pulumi";

/// An embedded crate.
pub struct Crate {
    pub package: &'static str,
    /// Its folder in the runtime's, which is empty for the runtime itself.
    pub folder: &'static str,
    files: &'static [(&'static str, &'static str)],
}

const CRATES: &[Crate] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

impl Crate {
    /// Returns its files, by their paths in the runtime's folder.
    fn tree(&self) -> Tree {
        let joint = if self.folder.is_empty() { "" } else { "/" };
        let file = |(name, text): &(&str, &str)| {
            let path = format!("{}{joint}{name}", self.folder);
            (path, text.as_bytes().to_vec())
        };
        self.files.iter().map(file).collect()
    }
}

/// Lists every crate but the runtime itself.
pub fn libraries() -> impl Iterator<Item = &'static Crate> {
    CRATES.iter().filter(|it| it.package != PACKAGE)
}

/// Returns the folder, within the runtime's, of the embedded crate with this name.
pub fn folder(package: &str) -> Option<&'static str> {
    let found = CRATES.iter().find(|it| it.package == package);
    found.map(|it| it.folder)
}

fn tree() -> Tree {
    CRATES.iter().flat_map(Crate::tree).collect()
}

/// Returns the runtime as it is to be written into `dir`.
pub fn sealed(dir: &Path) -> anyhow::Result<Sealed> {
    Sealed::new(dir, tree())
}

/// Writes the runtime into `dir`, with the libraries inside it.
pub fn write(dir: &Path) -> anyhow::Result<()> {
    sealed(dir)?.write()
}

/// Returns whether `dir` holds just what [`write`] would put there.
pub fn is_current(dir: &Path) -> anyhow::Result<bool> {
    sealed(dir)?.is_written()
}

/// Returns a hash that changes with this release, and with the crate that SDKs depend on.
pub fn digest() -> String {
    let runtime = CRATES.iter().filter(|it| it.package == PACKAGE);
    let texts = runtime.flat_map(|it| it.files).map(|(_, text)| *text);
    files::digest(texts.chain([VERSION]))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_hosts_package_holds_every_crate_that_it_embeds() {
        let links = Path::new(env!("CARGO_MANIFEST_DIR")).join("embedded");
        for it in CRATES {
            let name = if it.package == PACKAGE {
                "pulumi"
            } else {
                it.folder
            };
            assert!(
                links.join(name).join("lib.rs").is_file()
                    && links.join(format!("{name}.toml")).is_file(),
                "in crates/host/embedded, run: ln -s ../../../lib/{name}/src {name}; \
                 ln -s ../../../lib/{name}/Cargo.toml {name}.toml"
            );
        }
    }
}
