//! Manages the schemas that are committed with a project, because nothing else could restore their
//! SDKs. The engine lists a package in Pulumi.yaml unless it was added from a schema file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pulumi_sandbox::SCHEMA_FILE;

use super::dir::{SdkDir, VENDOR};
use super::{listings, origin, patch};
use crate::project::Project;
use crate::{files, workspace};

pub const FOLDER: &str = "sdk-schemas";

/// A package that the engine delivered while this host ran.
pub struct Added {
    pub project: Project,
    pub package: String,
    /// The folder of its SDK.
    pub dir: PathBuf,
    /// The folders of the SDKs that it refers to.
    pub references: Vec<PathBuf>,
}

impl Added {
    /// Saves the package's schema for a commit, or removes one that is no longer needed. Returns
    /// the file if it is new.
    ///
    /// The engine saves Pulumi.yaml after it has linked a package, so this must wait until it is
    /// done with the host.
    pub fn finish(&self) -> Result<Option<PathBuf>> {
        origin::record(&self.project, &self.package, &self.dir)?;
        let own = file(&self.dir);
        if self.project.packages()?.contains_key(&self.package) {
            files::remove(&own)?;
            let name = own.file_name().unwrap_or_default();
            files::remove(&self.project.root.join(FOLDER).join(name))?;
            // This fails, as it should, while the folder holds other schemas.
            let _ = own.parent().map(std::fs::remove_dir);
            return Ok(None);
        }
        let new = !own.exists();
        let references = self.references.iter();
        for dir in (references.filter(|dir| !origin::is_recorded(dir))).chain([&self.dir]) {
            files::write(&file(dir), &files::read(&dir.join(SCHEMA_FILE))?)?;
        }
        // From now on the committed copies count, here as in a clone.
        files::remove(&self.dir.join(VENDOR))?;
        copy_to_members(&self.project)?;
        Ok(new.then_some(own))
    }
}

/// Returns whether a project is published without its workspace, and so needs its schemas inside it.
pub fn keeps_copies(project: &Project) -> Result<bool> {
    Ok(
        project.is_policy_pack()
            || (project.is_plugin() && patch::is_library(&project.package()?)?),
    )
}

/// Gives each policy pack and library of a workspace a copy of the committed schemas that it uses.
pub fn copy_to_members(project: &Project) -> Result<()> {
    let sdk_dir = SdkDir::of(&project.package()?, Some(&project.root))?;
    for member in listings::projects(&sdk_dir, project)? {
        if sdk_dir.path.parent() == Some(&member.root) || !keeps_copies(&member)? {
            continue;
        }
        let graph = workspace::used_by(&member.package()?)?;
        let used = graph
            .crates
            .into_iter()
            .map(|it| it.dir)
            .chain(graph.missing);
        let mut used = Vec::from_iter(used.filter(|dir| sdk_dir.holds(dir)).map(|dir| file(&dir)));
        used.retain(|it| it.is_file());
        for original in &used {
            let copy = member
                .root
                .join(FOLDER)
                .join(original.file_name().unwrap_or_default());
            files::write(&copy, &files::read(original)?)?;
        }
    }
    Ok(())
}

/// Lists the schemas committed in a project or a workspace, each with the name of its SDK's folder.
pub fn schemas(dir: &Path) -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
        (!name.starts_with('.') && !name.is_empty()).then(|| (name.to_owned(), path.clone()))
    };
    let paths = files::entries(&dir.join(FOLDER));
    paths.into_iter().filter_map(named).collect()
}

/// Returns the path under which the schema of the SDK in `dir` is committed, if it is.
pub fn file(dir: &Path) -> PathBuf {
    let name = dir.file_name().unwrap_or_default();
    let folder = files::join(dir, "../..").join(FOLDER);
    folder.join(name).with_added_extension("json")
}
