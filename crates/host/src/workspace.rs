//! Finds the local crates around a package, from their manifests.
//!
//! Cargo cannot be asked: it fails while an SDK is missing, which is when this is most needed, and
//! each call to it slows a preview.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::lockfile::{Locked, Lockfile};
use crate::manifest::{self, Dependency, Manifest, REGISTRY};

/// The table that supplies the crates which libraries ask for by version.
pub const PATCHES: [&str; 2] = ["patch", REGISTRY];

/// The local crates that a package reaches.
#[derive(Default)]
pub struct Graph {
    /// The manifests of the crates. The package comes first.
    pub crates: Vec<Manifest>,
    /// The folders that should hold a crate and do not.
    pub missing: Vec<PathBuf>,
    /// The entries of [`PATCHES`] that were followed, beside the path dependencies.
    pub patches: Vec<Dependency>,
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
                dependency.inherit(source);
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

/// Lists the entries of [`PATCHES`] at a workspace's root. Those of the configuration come first,
/// since Cargo prefers them.
pub fn patches(root: &Manifest) -> Result<Vec<Dependency>> {
    let files = [&Manifest::configuration(&root.dir)?, root];
    Ok(files.iter().flat_map(|it| it.listed(&PATCHES)).collect())
}

/// Reads the local crates that a package compiles, including those that its libraries bring.
pub fn used_by(package: &Manifest) -> Result<Graph> {
    let (root, own) = (root(package)?, graph([package.dir.clone()])?);
    let mut patches = patches(&root)?;
    if patches.is_empty() {
        return Ok(own);
    }
    let mut named = BTreeSet::new();
    for user in &own.crates {
        let patched = dependencies(user)?
            .into_iter()
            .filter(Dependency::is_patched);
        named.extend(patched.map(|it| it.package));
    }
    // Only the lock file knows what a library from git or from a registry asks for.
    let lock = Lockfile::read(&root.dir);
    let locked = lock.used_by(package.name().unwrap_or_default());
    patches.retain(|patch| {
        let found = patch
            .dir
            .as_deref()
            .and_then(|dir| Manifest::load(dir).ok());
        let major = |version: &str| version.split('.').next().map(str::to_owned);
        let is_it = |it: &&Locked| {
            let is_same = |found: &Manifest| major(found.version()) == major(&it.version);
            it.name == patch.package && found.as_ref().is_none_or(is_same)
        };
        named.contains(&patch.package) || locked.iter().any(is_it)
    });
    with_patches(vec![package.dir.clone()], patches)
}

/// Reads every local crate that Cargo needs to resolve a workspace. `package` comes first.
pub fn whole(root: &Manifest, package: &Path) -> Result<Graph> {
    let mut dirs = Vec::from_iter([package.to_owned()].into_iter().chain(members(root)));
    for member in dirs.clone() {
        let for_tests = dependencies(&Manifest::load(&member)?)?.into_iter();
        dirs.extend(for_tests.filter(Dependency::is_dev).filter_map(|it| it.dir));
    }
    with_patches(dirs, patches(root)?)
}

fn with_patches(mut dirs: Vec<PathBuf>, patches: Vec<Dependency>) -> Result<Graph> {
    dirs.extend(patches.iter().filter_map(|it| it.dir.clone()));
    Ok(Graph {
        patches,
        ..graph(dirs)?
    })
}
