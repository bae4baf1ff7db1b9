//! Notices when a provider that runs from Rust source has changed since its SDK was generated.
//!
//! Only the built provider can give its schema, and the engine starts it after the program has been
//! compiled against the old one. So any change to its source counts.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{checksum, dir};
use crate::files::{self, Tree};
use crate::manifest;
use crate::project::{PLUGIN, Project};
use crate::workspace;

/// Notes what the SDK in `sdk` has just been generated from.
pub fn record(project: &Project, package: &str, sdk: &Path) -> Result<()> {
    match plugin(project, package)? {
        Some(plugin) => files::write(&record_of(sdk), fingerprint(&plugin)?.as_bytes()),
        None => files::remove(&record_of(sdk)),
    }
}

/// A warning, if that has changed since. A fault in the provider is for its own build to report.
pub fn drift(project: &Project, package: &str, sdk: &Path) -> Option<String> {
    let recorded = std::fs::read(record_of(sdk)).ok()?;
    let plugin = plugin(project, package).ok()??;
    (fingerprint(&plugin).ok()?.as_bytes() != recorded).then(|| {
        format!(
            "{} has changed since the SDK of `{package}` was generated from it. Run \
             `pulumi install` to bring the SDK up to date",
            files::relative(&project.root, &plugin.root)
        )
    })
}

/// It lies beside the SDK, whose own folder is sealed.
fn record_of(sdk: &Path) -> PathBuf {
    sdk.with_added_extension("origin")
}

/// The plugin that Pulumi.yaml names for a package, if it is a folder of Rust source.
fn plugin(project: &Project, package: &str) -> Result<Option<Project>> {
    let dir = project.source_of(package)?;
    let dir = dir.map(|source| files::join(&project.root, source));
    let Some(dir) = dir.filter(|dir| dir.join(PLUGIN).is_file()) else {
        return Ok(None);
    };
    Ok(Project::around(&dir)?.filter(|plugin| plugin.package_dir().is_some()))
}

/// A hash of the plugin's own crates.
fn fingerprint(plugin: &Project) -> Result<String> {
    let graph = workspace::graph(plugin.package_dir().map(Path::to_owned))?;
    let mut tree = Tree::new();
    for own in graph.crates.iter().filter(|it| !dir::is_generated(it)) {
        let sources = walkdir::WalkDir::new(own.dir.join("src")).into_iter();
        let sources = sources.flatten().map(walkdir::DirEntry::into_path);
        // An editor keeps files of its own among them.
        let is_source = |path: &PathBuf| path.extension() == Some("rs".as_ref()) && path.is_file();
        for path in (sources.filter(is_source)).chain([own.dir.join(manifest::FILE)]) {
            tree.insert(files::relative(&plugin.root, &path), files::read(&path)?);
        }
    }
    Ok(checksum::hash(&tree))
}
