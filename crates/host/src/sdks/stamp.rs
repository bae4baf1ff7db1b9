//! Ties the two committed files of a generated crate to the sources that git ignores.
//!
//! Cargo needs a crate's manifest to resolve a workspace, and `cargo fmt --all` needs its
//! `src/lib.rs`, so those are committed. The root's first module is an empty file, the stamp, which
//! is named after the crate's checksum and is written after all its sources. In a clone, or after a
//! pull that changed the crate, rustc stops at that module with one error, which says what to run.

use std::path::Path;

use anyhow::Result;

use super::checksum;
use crate::files::{self, Tree};
use crate::manifest::Manifest;

/// The root of a crate.
pub const ROOT: &str = "src/lib.rs";

/// The start of a stamp's name, which rustc quotes.
const PREFIX: &str = "Run `pulumi install` to restore ";

/// The file beside an SDK's root that has its items. No module can have this name.
const ITEMS: &str = "lib.items.rs";

/// The file that marks an SDK whose schema is newer than its code. It holds the code's version.
const PENDING: &str = "pending";

/// Returns the path of a stamp within its crate.
pub fn path(checksum: &str) -> String {
    format!("src/{PREFIX}{checksum}")
}

/// Returns whether a file in `src` is a stamp.
pub fn is_stamp(name: &str) -> bool {
    name.starts_with(PREFIX)
}

fn module(checksum: &str) -> String {
    format!("\n#[path = \"{PREFIX}{checksum}\"]\nmod __restored;\n")
}

/// Makes a root require a stamp, before anything else.
pub fn require(root: &str, checksum: &str) -> String {
    let (header, items) = root.split_at(header_length(root));
    format!("{header}{}{items}", module(checksum))
}

/// Undoes [`require`].
pub fn release(root: &str, checksum: &str) -> String {
    root.replacen(&module(checksum), "", 1)
}

/// Measures the inner docs and attributes, which must come before any item.
fn header_length(root: &str) -> usize {
    let (mut length, mut read, mut in_attribute) = (0, 0, false);
    for line in root.split_inclusive('\n') {
        read += line.len();
        let line = line.trim();
        if in_attribute || line.starts_with("#![") {
            (length, in_attribute) = (read, !line.ends_with(']'));
        } else if line.starts_with("//!") {
            length = read;
        } else if !(line.is_empty() || line.starts_with("//")) {
            break;
        }
    }
    length
}

/// Moves the items of an SDK's roots, which may be thousands, to files that are not committed.
///
/// The runtime's roots stay whole: they are short, and rustc limits what a crate can do with macros
/// that it exports from included code.
pub fn shorten_roots(tree: &mut Tree) {
    for folder in checksum::crate_folders(tree) {
        let name = folder.clone() + ROOT;
        if let Some(root) = tree.remove(&name) {
            let root = String::from_utf8_lossy(&root);
            let (header, items) = root.split_at(header_length(&root));
            tree.insert(format!("{folder}src/{ITEMS}"), items.into());
            tree.insert(name, format!("{header}\ninclude!({ITEMS:?});\n").into());
        }
    }
}

/// Returns whether a generated crate has the stamp of its version, and no newer schema.
pub fn is_current(manifest: &Manifest) -> bool {
    let stamp = checksum::of(manifest.version()).map(path);
    stamp.is_some_and(|it| manifest.dir.join(it).is_file()) && !manifest.dir.join(PENDING).exists()
}

/// Returns whether a crate is generated, and has to be written again before it can be compiled.
pub fn needs_restoring(manifest: &Manifest) -> bool {
    // A crate that was generated whole, with nothing to commit, has no stamp to lack.
    let is_whole = || {
        let root = std::fs::read_to_string(manifest.dir.join(ROOT));
        root.is_ok_and(|root| !root.contains(PREFIX)) && !manifest.dir.join(PENDING).exists()
    };
    checksum::is_present(manifest) && !is_current(manifest) && !is_whole()
}

/// Records that the SDK in `dir` is to be generated from the schema that is about to be put there.
pub fn mark_pending(dir: &Path) -> Result<()> {
    match Manifest::load(dir) {
        Ok(manifest) => files::write(&dir.join(PENDING), manifest.version().as_bytes()),
        Err(_) => Ok(()),
    }
}

/// Returns whether an SDK's schema is from before its committed files changed, as in a pull.
pub fn has_old_schema(sdk: &Manifest) -> bool {
    needs_restoring(sdk) && !files::holds(&sdk.dir.join(PENDING), sdk.version().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_comes_after_the_inner_attributes_and_before_any_item() {
        let header = "// Mark.\n\n//! Docs.\n#![allow(\n    a,\n)]\n// Why.\n#![deny(b)]\n";
        let items = "\n/// Docs.\nmod c {\n    #![allow(d)]\n}\n";
        for header in [header, ""] {
            let root = format!("{header}{items}");
            let required = require(&root, "ab");
            assert_eq!(required, format!("{header}{}{items}", module("ab")));
            assert_eq!(release(&required, "ab"), root);
        }
    }
}
