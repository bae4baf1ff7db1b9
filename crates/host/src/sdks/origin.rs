//! Records what the engine generated an SDK from, so that a run can tell when that has changed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dir;
use crate::project::{Listed, PLUGIN, Project};
use crate::{files, manifest, workspace};

/// The record. One that cannot be read counts as empty, until `pulumi install` writes it again.
#[derive(Default, Deserialize, Serialize)]
pub struct Origin {
    /// The package's entry in Pulumi.yaml.
    pub listed: Option<Listed>,
    /// A hash of the plugin's source, if it is a folder of Rust code.
    pub source: Option<String>,
}

/// Records what the SDK in the folder `sdk` has just been generated from.
pub fn record(project: &Project, package: &str, sdk: &Path) -> Result<()> {
    let listed = project.packages()?.remove(package);
    let source = listed.as_ref().and_then(|it| source_digest(project, it));
    files::write(&file(sdk), &serde_json::to_vec(&Origin { listed, source })?)
}

/// Records that the SDK in the folder `sdk` is generated from a schema that a library brought.
pub fn record_unlisted(sdk: &Path) -> Result<()> {
    files::write(&file(sdk), &serde_json::to_vec(&Origin::default())?)
}

pub fn read(sdk: &Path) -> Origin {
    serde_json::from_slice(&std::fs::read(file(sdk)).unwrap_or_default()).unwrap_or_default()
}

/// Returns whether the engine delivered this SDK, as it does for a package that the user added.
pub fn is_recorded(sdk: &Path) -> bool {
    file(sdk).is_file()
}

pub fn forget(sdk: &Path) -> Result<()> {
    files::remove(&file(sdk))
}

/// The record lies beside the SDK, because the engine replaces that folder.
fn file(sdk: &Path) -> PathBuf {
    sdk.with_added_extension("origin")
}

/// Hashes the crates of a package's plugin, if it is a folder of Rust code. If they cannot be read,
/// the plugin's own build will say why.
pub fn source_digest(project: &Project, listed: &Listed) -> Option<String> {
    let dir = Some(files::join(&project.root, &listed.source));
    let plugin = Project::around(&dir.filter(|dir| dir.join(PLUGIN).is_file())?).ok()??;
    let graph = workspace::graph([plugin.package_dir()?.to_owned()]).ok()?;
    let mut parts = Vec::new();
    for own in graph.crates.iter().filter(|it| !dir::is_generated(it)) {
        let sources = walkdir::WalkDir::new(own.dir.join("src")).sort_by_file_name();
        let sources = sources.into_iter().flatten().map(|it| it.into_path());
        // An editor keeps files of its own among them.
        let is_source = |path: &PathBuf| path.extension() == Some("rs".as_ref()) && path.is_file();
        for path in (sources.filter(is_source)).chain([own.dir.join(manifest::FILE)]) {
            let name = files::relative(&plugin.root, &path);
            parts.extend([name.into_bytes(), files::read(&path).ok()?]);
        }
    }
    Some(files::digest(parts))
}
