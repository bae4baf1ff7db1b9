//! Finds the folder that holds a Cargo workspace's one runtime, and its one SDK for each package and
//! major version.
//!
//! The workspace's own crates name these by path. A library that is shared with other workspaces
//! names them by version, and gets them through [patches](super::patch).

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pulumi_sandbox::SCHEMA_FILE;

use super::{checksum, metadata, runtime, tracked};
use crate::manifest::{Dependency, Manifest, Source};
use crate::{files, progress, project, workspace};

/// The folder in which the engine puts SDKs. They stay there if the workspace is the project's own.
pub const OWN: &str = "sdks";

/// The folder at the root of a larger workspace, whose `sdks` may well be taken.
const SHARED: &str = "pulumi-sdks";

/// The folder, inside an SDK's, for the packages that it refers to.
pub const VENDOR: &str = "vendor";

/// A workspace's SDK folder, as one of its packages sees it.
pub struct SdkDir {
    pub path: PathBuf,
    /// The root of the Cargo workspace.
    pub workspace: PathBuf,
    /// The package for which the crates are wanted.
    pub package: PathBuf,
    /// The runtime, which is elsewhere if the package has chosen its own.
    pub runtime: PathBuf,
    /// The registry that the runtime and our libraries come from, if they are not to be copied.
    pub registry: Option<String>,
    /// Whether committed files must stay as they are, as in a preview or an update.
    pub is_frozen: bool,
    /// The SDKs that are being added, by crate name. The manifests may not name them yet.
    pub incoming: BTreeMap<String, PathBuf>,
}

/// Returns whether a crate is in the SDK folder of any workspace.
pub fn is_managed(dir: &Path) -> bool {
    let runtime = dir.parent().filter(|it| it.ends_with(runtime::PACKAGE));
    (runtime.unwrap_or(dir).parent())
        .is_some_and(|above| above.ends_with(OWN) || above.ends_with(SHARED))
}

/// Returns whether the host wrote a crate.
pub fn is_generated(manifest: &Manifest) -> bool {
    checksum::is_present(manifest) || !matches!(metadata::read(manifest), Ok(None))
}

impl SdkDir {
    /// Finds the SDK folder of a package. `project` is the folder of its project, if it has one.
    pub fn of(package: &Manifest, project: Option<&Path>) -> Result<SdkDir> {
        let root = workspace::root(package)?;
        let workspace = root.dir.clone();
        let dir = match project {
            Some(project) if workspace.starts_with(project) => project.join(OWN),
            _ if project::is_project(&workspace) => workspace.join(OWN),
            _ => workspace.join(SHARED),
        };
        let mut own = workspace::dependency(package, runtime::PACKAGE)?;
        if own.as_ref().is_some_and(Dependency::is_patched) {
            let mut patches = workspace::patches(&root)?.into_iter();
            own = patches.find(|it| it.package == runtime::PACKAGE);
        }
        // A new member does as the others do.
        let of_member = |dir: PathBuf| {
            let it =
                workspace::dependency(&Manifest::load(&dir).ok()?, runtime::PACKAGE).ok()??;
            it.real_registry().map(str::to_owned)
        };
        let registry = match &own {
            Some(own) => own.real_registry().map(str::to_owned),
            None => workspace::members(&root).into_iter().find_map(of_member),
        };
        let chosen = own.and_then(|it| it.dir).filter(|dir| !is_managed(dir));
        Ok(SdkDir {
            runtime: chosen.unwrap_or_else(|| dir.join(runtime::PACKAGE)),
            package: package.dir.clone(),
            registry,
            is_frozen: false,
            incoming: BTreeMap::new(),
            path: dir,
            workspace,
        })
    }

    pub fn holds(&self, dir: &Path) -> bool {
        dir.parent() == Some(&self.path)
    }

    /// Returns whether the runtime is the copy that the host writes.
    pub fn holds_runtime(&self) -> bool {
        self.holds(&self.runtime) && self.registry.is_none()
    }

    /// Returns where the workspace takes the crate from that is, or would be, in `dir`. `version` is
    /// the requirement for one of ours in a registry.
    pub fn source(&self, dir: &Path, version: &str) -> Source {
        match self
            .registry
            .clone()
            .filter(|_| dir.starts_with(&self.runtime))
        {
            Some(name) => Source::Registry {
                name,
                version: version.to_owned(),
            },
            None => Source::Folder(dir.to_owned()),
        }
    }

    /// Does what [`SdkDir::lock`] does, and writes the runtime.
    pub fn open(&self) -> Result<File> {
        let lock = self.lock()?;
        if self.holds_runtime() {
            runtime::write(&self.runtime)?;
        }
        Ok(lock)
    }

    /// Makes the folder, and keeps other hosts out until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        tracked::start(&self.path)?;
        let path = self.path.join(".lock");
        let waiting = format!(
            "Waiting for another command to finish with {}",
            self.path.display()
        );
        let lock = || File::create(&path).and_then(|file| file.lock().map(|()| file));
        let lock = progress::during(&waiting, lock);
        lock.with_context(|| format!("cannot lock {}", path.display()))
    }

    /// Reads the package, the workspace's other members, and all the local crates that they use.
    pub fn graph(&self) -> Result<workspace::Graph> {
        workspace::whole(&Manifest::load(&self.workspace)?, &self.package)
    }

    /// Lists the folders of the SDKs that are incoming, or that the user's crates depend on.
    pub fn direct(&self) -> Result<Vec<PathBuf>> {
        let mut dirs = Vec::from_iter(self.incoming.values().cloned());
        let used = user_dependencies(&self.graph()?)?.into_iter();
        dirs.extend(used.filter_map(|it| it.dir));
        dirs.retain(|dir| self.holds(dir) && dir.join(SCHEMA_FILE).is_file());
        dirs.sort();
        dirs.dedup();
        Ok(dirs)
    }

    /// Chooses the folder of an SDK that the engine has put in `delivered`.
    pub fn folder(&self, name: &str, major: u64, delivered: &Path) -> Result<PathBuf> {
        let versioned = self.path.join(format!("{}-v{major}", stem(name)));
        let plain = self.path.join(delivered.file_name().unwrap_or_default());
        let fits = |dir: &PathBuf| {
            *dir == versioned
                || (*dir == plain
                    && Manifest::load(dir).map_or(true, |m| metadata::major(&m) == major))
        };
        let in_use = used_by(&self.graph()?, name)?.into_iter().find(fits);
        Ok(in_use.unwrap_or(if plain == delivered { plain } else { versioned }))
    }

    /// Chooses the folder of an SDK that the engine has not delivered.
    pub fn default_folder(&self, name: &str, major: u64) -> PathBuf {
        match self.path.ends_with(OWN) {
            true => self.path.join(stem(name)),
            false => self.path.join(format!("{}-v{major}", stem(name))),
        }
    }

    /// Finds the SDK with the crate name `name` that the package uses, or else one that it could.
    pub fn find(&self, name: &str) -> Result<Option<PathBuf>> {
        let mut dirs = Vec::from_iter(self.incoming.get(name).cloned());
        let graph = workspace::used_by(&Manifest::load(&self.package)?)?;
        dirs.extend(used_by(&graph, name)?);
        let major = |dir: &Path| {
            let rest = dir.file_name()?.to_str()?.strip_prefix(stem(name))?;
            match rest {
                "" => Some(u64::MAX),
                _ => rest.strip_prefix("-v")?.parse().ok(),
            }
        };
        let present = files::entries(&self.path).into_iter();
        let mut present: Vec<_> = present
            .filter_map(|dir| Some((major(&dir)?, dir)))
            .collect();
        present.sort();
        dirs.extend(present.into_iter().rev().map(|(_, dir)| dir));
        Ok(dirs.into_iter().find(|dir| dir.join(SCHEMA_FILE).is_file()))
    }
}

/// Returns `aws` for the crate `pulumi-rs-aws`.
pub fn stem(name: &str) -> &str {
    name.strip_prefix("pulumi-rs-").unwrap_or(name)
}

/// Lists the folders in which the user's crates in a graph expect the crate `name`.
pub fn used_by(graph: &workspace::Graph, name: &str) -> Result<Vec<PathBuf>> {
    let named = user_dependencies(graph)?
        .into_iter()
        .filter(|it| it.package == name);
    Ok(named.filter_map(|it| it.dir).collect())
}

fn user_dependencies(graph: &workspace::Graph) -> Result<Vec<Dependency>> {
    let users = graph.crates.iter().filter(|user| !is_generated(user));
    let all = users.map(workspace::dependencies);
    Ok([
        all.collect::<Result<Vec<_>>>()?.concat(),
        graph.patches.clone(),
    ]
    .concat())
}
