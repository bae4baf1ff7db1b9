//! Schemas that are committed with a project, because nothing else could restore their SDKs.
//!
//! The engine lists a package in Pulumi.yaml unless it was added from a schema file.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::dir::Home;
use super::{SCHEMA, origin};
use crate::files;
use crate::project::Project;

const FOLDER: &str = "sdk-schemas";

/// A package that was linked while this host ran.
pub struct Added {
    pub project: Project,
    pub package: String,
    /// The folder of its SDK, and then those of the SDKs that came with it.
    pub folders: Vec<PathBuf>,
}

impl Added {
    /// Keeps the package's schema, or drops one that is no longer needed. The engine saves
    /// Pulumi.yaml after it has linked a package, so this must wait until it is done with the host.
    ///
    /// Returns the file if it is new.
    pub fn settle(&self) -> Result<Option<PathBuf>> {
        origin::record(&self.project, &self.package, &self.folders[0])?;
        let own = file(&self.folders[0]);
        if self.project.packages()?.contains_key(&self.package) {
            files::remove(&own)?;
            // This fails, as it should, while other schemas are kept.
            let _ = own.parent().map(std::fs::remove_dir);
            return Ok(None);
        }
        let new = !own.exists();
        for dir in &self.folders {
            files::write(&file(dir), &files::read(&dir.join(SCHEMA))?)?;
        }
        Ok(new.then_some(own))
    }
}

/// Hands each kept schema to its SDK's folder, unless that has just been given a newer one.
pub fn restore(home: &Home, added: &[Added]) -> Result<()> {
    for (name, path) in schemas(&files::join(&home.dir, "..")) {
        let dir = home.dir.join(name);
        if !added.iter().any(|added| added.folders.contains(&dir)) {
            home.assign(&dir, &files::read(&path)?)?;
        }
    }
    Ok(())
}

/// The schemas that are kept in a project's or a workspace's folder, by the name of the SDK's.
pub fn schemas(dir: &Path) -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
        (!name.starts_with('.') && !name.is_empty()).then(|| (name.to_owned(), path.clone()))
    };
    files::entries(&dir.join(FOLDER))
        .into_iter()
        .filter_map(named)
        .collect()
}

/// Where the schema of the SDK in `dir` is kept.
pub fn file(dir: &Path) -> PathBuf {
    let name = dir.file_name().unwrap_or_default();
    files::join(dir, "../..")
        .join(FOLDER)
        .join(name)
        .with_added_extension("json")
}
