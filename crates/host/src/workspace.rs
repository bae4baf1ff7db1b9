//! Finds the local crates around a package, from their manifests.
//!
//! Cargo cannot be asked: it fails while an SDK is missing, which is when this is most needed, and
//! each call to it slows a preview.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use crate::files;
use crate::manifest::{self, Dependency, Manifest};

pub const LOCK: &str = "Cargo.lock";

/// The crates that a package reaches through path dependencies.
#[derive(Default)]
pub struct Graph {
    /// The manifests of the crates. The package comes first.
    pub crates: Vec<Manifest>,
    /// The folders that should hold a crate and do not.
    pub missing: Vec<PathBuf>,
}

/// Reads the manifest at the root of a package's workspace, which is its own if it is in none.
pub fn root(package: &Manifest) -> Result<Manifest> {
    if package.is_workspace() {
        return Ok(package.clone());
    }
    if let Some(path) = package.string(&["package", "workspace"]) {
        return Manifest::load(&files::join(&package.dir, path));
    }
    for dir in package.dir.ancestors().skip(1) {
        if dir.join(manifest::FILE).is_file() {
            let above = Manifest::load(dir)?;
            let under = |key| {
                let paths = above.strings(&["workspace", key]);
                (paths.iter()).any(|path| package.dir.starts_with(files::join(dir, path)))
            };
            if above.is_workspace() && (under("members") || !under("exclude")) {
                return Ok(above);
            }
        }
    }
    Ok(package.clone())
}

/// Lists the folders of the packages that a workspace names.
pub fn members(root: &Manifest) -> Vec<PathBuf> {
    let base = glob::Pattern::escape(&root.dir.to_string_lossy());
    let excluded = root.strings(&["workspace", "exclude"]);
    let listed = (root.strings(&["workspace", "members"]).into_iter())
        .filter_map(|pattern| glob::glob(&format!("{base}/{pattern}")).ok())
        .flat_map(|paths| paths.flatten())
        .map(|dir| files::join(&root.dir, dir))
        .filter(|dir| dir.join(manifest::FILE).is_file())
        .filter(|dir| !excluded.iter().any(|path| *dir == root.dir.join(path)));
    let own = root.name().map(|_| root.dir.clone());
    own.into_iter().chain(listed).collect()
}

/// Lists a package's dependencies, with the name and folder of each inherited one filled in.
pub fn dependencies(package: &Manifest) -> Result<Vec<Dependency>> {
    let mut all = package.dependencies();
    if all.iter().any(|dependency| dependency.inherited) {
        let shared = root(package)?.listed(&["workspace", "dependencies"]);
        for dependency in all.iter_mut().filter(|dependency| dependency.inherited) {
            if let Some(source) = shared.iter().find(|s| s.key() == dependency.key()) {
                dependency.package = source.package.clone();
                dependency.dir = source.dir.clone();
            }
        }
    }
    Ok(all)
}

/// Finds the entry by which a package's own code uses the crate `name`.
pub fn dependency(package: &Manifest, name: &str) -> Result<Option<Dependency>> {
    let mut all = dependencies(package)?.into_iter();
    Ok(all.find(|dependency| dependency.is_normal() && dependency.package == name))
}

/// Follows path dependencies from the packages in `dirs`.
pub fn graph(dirs: impl IntoIterator<Item = PathBuf>) -> Result<Graph> {
    let mut graph = Graph::default();
    let mut queue: std::collections::VecDeque<_> = dirs.into_iter().collect();
    let mut seen = BTreeSet::new();
    while let Some(dir) = queue.pop_front() {
        if !seen.insert(dir.clone()) {
            continue;
        }
        if !dir.join(manifest::FILE).is_file() {
            graph.missing.push(dir);
            continue;
        }
        let package = Manifest::load(&dir)?;
        let used = dependencies(&package)?.into_iter().filter(|d| !d.is_dev());
        queue.extend(used.filter_map(|dependency| dependency.dir));
        graph.crates.push(package);
    }
    Ok(graph)
}

/// Lists the name and version of each package in a workspace's Cargo.lock. If that cannot be read,
/// the list is empty, and Cargo will write the file or explain what is wrong with it.
pub fn locked(root: &Path) -> Vec<(String, String)> {
    #[derive(Deserialize)]
    struct Lock {
        package: Vec<Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        name: String,
        version: String,
    }
    let text = files::read(&root.join(LOCK)).unwrap_or_default();
    let packages = toml_edit::de::from_slice(&text).map_or(Vec::new(), |lock: Lock| lock.package);
    (packages.into_iter().map(|it| (it.name, it.version))).collect()
}
