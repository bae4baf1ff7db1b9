//! The sources of the runtime and of our other libraries, which the build script embeds.
//!
//! The libraries lie inside the runtime's folder and name it as `..`, so a build has one runtime.
//! Cargo reads none of them unless a manifest names it, and each has a seal of its own, so a change
//! to one is nothing to a program that does not use it.

use std::path::Path;

use super::checksum;
use crate::files::Tree;

/// The runtime's Cargo package, and the folder that it is written to.
pub const PACKAGE: &str = "pulumi-rs";

/// The crate that converted programs may need, and its folder in the runtime's.
pub const BUILTINS: (&str, &str) = ("pulumi-rs-builtins", "builtins");

/// What the engine calls the runtime, among packages.
pub const CORE: &str = "pulumi";

pub struct Crate {
    pub package: &'static str,
    /// Its folder in the runtime's, which is empty for the runtime itself.
    pub folder: &'static str,
    files: &'static [(&'static str, &'static str)],
}

const CRATES: &[Crate] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

impl Crate {
    /// Its files, by their paths in the runtime's folder.
    fn tree(&self) -> Tree {
        let joint = if self.folder.is_empty() { "" } else { "/" };
        let file = |(name, text): &(&str, &str)| {
            let path = format!("{}{joint}{name}", self.folder);
            (path, text.as_bytes().to_vec())
        };
        self.files.iter().map(file).collect()
    }
}

/// Every crate but the runtime itself.
pub fn libraries() -> impl Iterator<Item = &'static Crate> {
    CRATES.iter().filter(|it| it.package != PACKAGE)
}

pub fn write(dir: &Path) -> anyhow::Result<()> {
    checksum::write_parts(dir, CRATES.iter().map(Crate::tree))
}

/// Whether `dir` holds just what [`write`] would put there.
pub fn is_current(dir: &Path) -> anyhow::Result<bool> {
    let mut wanted = Tree::new();
    for it in CRATES {
        wanted.extend(checksum::seal(dir, it.tree())?);
    }
    Ok(crate::files::read_crate(dir)? == wanted)
}

/// Changes whenever the crate that SDKs are generated against does.
pub fn stamp() -> String {
    let runtime = CRATES.iter().filter(|it| it.package == PACKAGE);
    checksum::hash(&runtime.flat_map(Crate::tree).collect())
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
