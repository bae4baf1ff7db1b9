//! Finds which of a workspace's projects, plugins and policy packs lists the package of each SDK.

use std::path::PathBuf;

use anyhow::Result;
use pulumi_sdkgen::names;

use super::dir::{self, SdkDir};
use super::{metadata, origin, stamp};
use crate::manifest::Manifest;
use crate::project::{Listed, Project};
use crate::workspace;

/// An entry of a project's `packages`, and the SDK that is generated from it.
pub struct Listing {
    pub project: Project,
    pub package: String,
    pub listed: Listed,
    pub dir: PathBuf,
}

/// Lists `own`, and then the projects of the workspace's other members.
pub fn projects(sdk_dir: &SdkDir, own: &Project) -> Result<Vec<Project>> {
    let mut all = vec![own.clone()];
    for member in workspace::members(&Manifest::load(&sdk_dir.workspace)?) {
        // One that cannot be read says so when it is run, and must not stop the others.
        let project = Project::around(&member).ok().flatten();
        let is_other = |it: &Project| it.root != own.root && it.package_dir() == Some(&member);
        all.extend(project.filter(is_other));
    }
    Ok(all)
}

/// Returns one listing for each SDK that has any. Projects may disagree halfway through an upgrade,
/// and then the one that agrees with the committed manifest counts.
pub fn all(sdk_dir: &SdkDir, own: &Project) -> Result<Vec<Listing>> {
    let mut all = Vec::new();
    for project in projects(sdk_dir, own)? {
        let packages = project.packages()?;
        if packages.is_empty() {
            continue;
        }
        let manifest = project.package()?;
        let (graph, direct) = (
            workspace::used_by(&manifest)?,
            workspace::dependencies(&manifest)?,
        );
        for (package, listed) in packages {
            let name = names::crate_name(&package);
            // A second major version has a name of its own, and is not what is listed.
            let direct = direct.iter().filter(|it| it.key() == name);
            let mut dirs = Vec::from_iter(direct.filter_map(|it| it.dir.clone()));
            dirs.extend(dir::used_by(&graph, &name)?);
            if let Some(dir) = dirs.into_iter().find(|dir| sdk_dir.holds(dir)) {
                let project = project.clone();
                all.push(Listing {
                    project,
                    package,
                    listed,
                    dir,
                });
            }
        }
    }
    all.sort_by_cached_key(|it| (it.dir.clone(), !it.agrees_with_manifest()));
    all.dedup_by(|a, b| a.dir == b.dir);
    Ok(all)
}

impl Listing {
    fn agrees_with_manifest(&self) -> bool {
        let sdk = Manifest::load(&self.dir).and_then(|it| metadata::read(&it));
        sdk.is_ok_and(|sdk| sdk.is_some_and(|sdk| sdk.version == self.listed.version))
    }
}

/// Lists the packages of a project whose SDK has no schema, or one from another entry.
pub fn outdated(sdk_dir: &SdkDir, project: &Project) -> Result<Vec<String>> {
    let mut outdated = Vec::new();
    for (package, listed) in project.packages()? {
        let is_current = |dir: PathBuf| {
            let has_schema = Manifest::load(&dir).is_ok_and(|it| !stamp::has_old_schema(&it));
            has_schema && origin::read(&dir).listed.as_ref() == Some(&listed)
        };
        if !(sdk_dir.find(&names::crate_name(&package))?).is_some_and(is_current) {
            outdated.push(package);
        }
    }
    Ok(outdated)
}
