//! Rustdoc: that every public item has some, and that `cargo test` compiles its samples.

use std::collections::BTreeSet;
use std::path::Path;

use testbed::{CommandExt, Result, checkout};
use toml_edit::{DocumentMut, Item};

use super::none_of;
use super::page::{self, Page};

/// What a block in rustdoc may be, if it is not Rust. Rustdoc takes one with no language for Rust.
const NOT_RUST: [&str; 6] = ["text", "sh", "toml", "json", "yaml", "hcl"];

/// The folders of the workspace's packages.
fn packages() -> Result<Vec<String>> {
    let metadata = ["metadata", "--no-deps", "--format-version=1"];
    let metadata = checkout::cargo().args(metadata).capture()?.json()?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let manifests = packages.filter_map(|package| package["manifest_path"].as_str());
    let folder = |manifest: &str| -> Result<String> {
        let path = Path::new(manifest).strip_prefix(checkout::root())?;
        let path = path.to_string_lossy().replace('\\', "/");
        Ok(path.trim_end_matches("/Cargo.toml").to_owned())
    };
    manifests.map(folder).collect()
}

fn setting(folder: &str, keys: &[&str]) -> Result<Option<Item>> {
    let manifest: DocumentMut = page::read(&format!("{folder}/Cargo.toml"))?.parse()?;
    let found = (keys.iter()).try_fold(manifest.as_item(), |item, key| item.get(key));
    Ok(found.cloned())
}

/// The files that we wrote for the packages' libraries, binaries and examples.
pub fn sources() -> Result<Vec<String>> {
    let packages = packages()?;
    let folders =
        (packages.iter()).flat_map(|it| [format!("{it}/src/"), format!("{it}/examples/")]);
    let folders: Vec<_> = folders.collect();
    let mut sources = page::find("rs", &["generated"])?;
    sources.retain(|path| folders.iter().any(|folder| path.starts_with(folder)));
    Ok(sources)
}

/// Whether `cargo test` runs the doctests of a file.
fn is_doctested(path: &str) -> Result<bool> {
    let Some((folder, file)) = path.split_once("/src/") else {
        return Ok(false);
    };
    let on = setting(folder, &["lib", "doctest"])?.and_then(|it| it.as_bool());
    let has_library = checkout::root().join(folder).join("src/lib.rs").exists();
    Ok(has_library && on != Some(false) && file != "main.rs" && !file.starts_with("bin/"))
}

/// The pages that a library includes as doctests.
pub fn doctested_pages() -> Result<BTreeSet<String>> {
    let mut pages = BTreeSet::new();
    for path in sources()? {
        for line in page::read(&path)?.lines() {
            if let Some(included) = line.strip_prefix("#[doc = include_str!(\"")
                && is_doctested(&path)?
            {
                let included = included.trim_start_matches("../");
                pages.insert(included.trim_end_matches("\")]").to_owned());
            }
        }
    }
    Ok(pages)
}

/// The places of the Rust samples in a file's comments that nothing compiles.
fn uncompiled(path: &str, source: &str, doctested: bool) -> Result<Vec<String>> {
    let comments = source.lines().map(|line| {
        let line = line.trim_start();
        let comment = line.strip_prefix("///").or(line.strip_prefix("//!"));
        comment.map_or("", |text| text.strip_prefix(' ').unwrap_or(text))
    });
    let blocks = Page::parse(path, &comments.collect::<Vec<_>>().join("\n"))?.blocks;
    Ok((blocks.into_iter())
        .filter(|block| !NOT_RUST.contains(&block.language()))
        .filter(|block| !doctested || block.info.contains("ignore"))
        .map(|block| block.place)
        .collect())
}

#[test]
fn every_sample_in_rustdoc_is_a_doctest() -> Result<()> {
    let mut places = Vec::new();
    for path in sources()? {
        let source = page::read(&path)?;
        places.extend(uncompiled(&path, &source, is_doctested(&path)?)?);
    }
    let cure = "nothing compiles this: put it in a library that has doctests, without `ignore`";
    none_of(places.iter().map(|place| format!("{place}: {cure}")))
}

#[test]
fn an_ignored_sample_is_found_and_so_is_one_in_a_crate_with_no_doctests() -> Result<()> {
    let source = "//! ```ignore\n//! ```\n\n/// ```\n/// ```\n///\n/// ```sh\n/// ```\nstruct A;";
    assert_eq!(uncompiled("a.rs", source, true)?, ["a.rs:1"]);
    assert_eq!(uncompiled("a.rs", source, false)?, ["a.rs:1", "a.rs:4"]);
    assert!(is_doctested("lib/pulumi/src/lib.rs")?);
    assert!(!is_doctested("tests/testbed/src/lib.rs")?);
    Ok(())
}

/// CI's clippy makes the warning an error.
#[test]
fn every_package_warns_of_a_public_item_with_no_rustdoc() -> Result<()> {
    let level = setting(".", &["workspace", "lints", "rust", "missing_docs"])?;
    assert_eq!(level.as_ref().and_then(Item::as_str), Some("warn"));
    let mut faults = Vec::new();
    for folder in packages()? {
        if setting(&folder, &["lints", "workspace"])?.and_then(|it| it.as_bool()) != Some(true) {
            faults.push(format!("{folder}/Cargo.toml lacks `lints.workspace`"));
        }
    }
    none_of(faults)
}
