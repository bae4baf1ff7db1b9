//! The folder that holds a Cargo workspace's one runtime, and its one SDK for each package and
//! major version.
//!
//! Manifests name these crates by path. `[patch.crates-io]` would look each name up in the
//! registry, where anyone may publish it, and would not apply to a library built on its own.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use pulumi_schema::Package;
use pulumi_sdkgen::names;

use super::{SCHEMA, checksum, generate, runtime};
use crate::files::{self, Tree};
use crate::manifest::{self, Manifest};
use crate::{progress, project, workspace};

/// Where the engine puts SDKs, and where they stay if the workspace is the project's own.
pub const OWN: &str = "sdks";

/// Where they go at the root of a larger workspace, whose `sdks` may well be taken.
const SHARED: &str = "pulumi-sdks";

/// The table in which an SDK's manifest records what it was generated against.
const INPUTS: [&str; 3] = ["package", "metadata", "generated-against"];

pub struct Home {
    pub dir: PathBuf,
    /// The root of the Cargo workspace.
    pub workspace: PathBuf,
    /// The package for which the crates are wanted.
    pub package: PathBuf,
    /// The runtime, which is elsewhere if the package has chosen its own.
    pub runtime: PathBuf,
}

/// Whether a crate's folder is in a home, this one or another.
pub fn is_managed(dir: &Path) -> bool {
    let runtime = dir.parent().filter(|it| it.ends_with(runtime::PACKAGE));
    (runtime.unwrap_or(dir).parent())
        .is_some_and(|home| home.ends_with(OWN) || home.ends_with(SHARED))
}

/// Whether the host wrote a crate.
pub fn is_generated(manifest: &Manifest) -> bool {
    checksum::is_sealed(manifest) || !matches!(super::metadata(manifest), Ok(None))
}

impl Home {
    /// The home of a package, which is part of the project in the folder `project`, if any.
    pub fn of(package: &Manifest, project: Option<&Path>) -> Result<Home> {
        let workspace = workspace::root(package)?.dir;
        let dir = match project {
            Some(project) if workspace.starts_with(project) => project.join(OWN),
            _ if project::is_project(&workspace) => workspace.join(OWN),
            _ => workspace.join(SHARED),
        };
        let chosen = workspace::dependency(package, runtime::PACKAGE)?.and_then(|d| d.dir);
        let chosen = chosen.filter(|dir| !is_managed(dir));
        Ok(Home {
            runtime: chosen.unwrap_or_else(|| dir.join(runtime::PACKAGE)),
            package: package.dir.clone(),
            dir,
            workspace,
        })
    }

    pub fn holds(&self, dir: &Path) -> bool {
        dir.parent() == Some(&self.dir)
    }

    /// Makes the folder and its runtime, and keeps other hosts out until the result is dropped.
    pub fn open(&self) -> Result<File> {
        let ignore = self.dir.join(".gitignore");
        if !ignore.exists() {
            files::write(&ignore, b"# `pulumi install` restores this folder.\n*\n")?;
        }
        let path = self.dir.join(".lock");
        let waiting = format!(
            "Waiting for another command to finish with {}",
            self.dir.display()
        );
        let lock = || File::create(&path).and_then(|file| file.lock().map(|()| file));
        let lock = progress::during(&waiting, lock);
        let lock = lock.with_context(|| format!("cannot lock {}", path.display()))?;
        if self.holds(&self.runtime) {
            runtime::write(&self.runtime)?;
        }
        Ok(lock)
    }

    /// The package, the workspace's other members, and all that they reach.
    pub fn graph(&self) -> Result<workspace::Graph> {
        let members = workspace::members(&Manifest::load(&self.workspace)?);
        workspace::graph([self.package.clone()].into_iter().chain(members))
    }

    /// The folders in which the people's crates in a graph look for the crate `name`.
    pub fn wanted(graph: &workspace::Graph, name: &str) -> Result<Vec<PathBuf>> {
        let mut dirs = Vec::new();
        for user in graph.crates.iter().filter(|user| !is_generated(user)) {
            let named = workspace::dependencies(user)?
                .into_iter()
                .filter(|d| d.package == name);
            dirs.extend(named.filter_map(|dependency| dependency.dir));
        }
        Ok(dirs)
    }

    /// Where an SDK belongs. `inbox` is the folder that the engine gives it.
    pub fn folder(&self, name: &str, major: u64, inbox: &Path) -> Result<PathBuf> {
        let versioned = self.dir.join(format!("{}-v{major}", stem(name)));
        let plain = self.dir.join(inbox.file_name().unwrap_or_default());
        let fits = |dir: &PathBuf| {
            *dir == versioned
                || (*dir == plain
                    && Manifest::load(dir).map_or(true, |m| super::major(&m) == major))
        };
        let in_use = Home::wanted(&self.graph()?, name)?.into_iter().find(fits);
        Ok(in_use.unwrap_or(if plain == inbox { plain } else { versioned }))
    }

    /// Where an SDK belongs that the engine has given no folder.
    pub fn default_folder(&self, name: &str, major: u64) -> PathBuf {
        match self.dir.ends_with(OWN) {
            true => self.dir.join(stem(name)),
            false => self.dir.join(format!("{}-v{major}", stem(name))),
        }
    }

    /// The SDK with the crate name `name` that the package uses, or else one that it could.
    pub fn find(&self, name: &str) -> Result<Option<PathBuf>> {
        let mut dirs = Home::wanted(&workspace::graph([self.package.clone()])?, name)?;
        let major = |dir: &Path| {
            let rest = dir.file_name()?.to_str()?.strip_prefix(stem(name))?;
            match rest {
                "" => Some(u64::MAX),
                _ => rest.strip_prefix("-v")?.parse().ok(),
            }
        };
        let present = files::entries(&self.dir).into_iter();
        let mut present: Vec<_> = present
            .filter_map(|dir| Some((major(&dir)?, dir)))
            .collect();
        present.sort();
        dirs.extend(present.into_iter().rev().map(|(_, dir)| dir));
        Ok(dirs.into_iter().find(|dir| dir.join(SCHEMA).is_file()))
    }

    /// Says which schema a folder's SDK is of. [`Home::refresh`] then generates it.
    pub fn assign(&self, dir: &Path, schema: &[u8]) -> Result<()> {
        if !files::holds(&dir.join(SCHEMA), schema) {
            files::remove(&dir.join(manifest::FILE))?;
            files::write(&dir.join(SCHEMA), schema)?;
        }
        Ok(())
    }

    /// Takes in a generated SDK that refers to no other package, without generating it again.
    pub fn adopt(&self, dir: &Path, mut tree: Tree) -> Result<()> {
        // A large SDK has crates inside it.
        for (name, text) in &mut tree {
            if let Some(folder) = name.strip_suffix(manifest::FILE) {
                let dir = dir.join(folder);
                let mut manifest = Manifest::parse(&dir, text)?;
                manifest.remove("workspace");
                let path = files::relative(&dir, &self.runtime);
                manifest.set(&["dependencies", runtime::PACKAGE], "path", path)?;
                *text = manifest.text().into_bytes();
            }
        }
        self.seal(dir, tree, &[])
    }

    /// Generates every SDK that the workspace uses and that is missing, or was generated against
    /// another runtime or other packages than are here now.
    pub fn refresh(&self) -> Result<()> {
        let mut done = vec![self.runtime.clone()];
        loop {
            let graph = self.graph()?;
            let dirs = graph
                .crates
                .into_iter()
                .map(|sdk| sdk.dir)
                .chain(graph.missing);
            let mut dirs = dirs.filter(|dir| self.holds(dir) && dir.join(SCHEMA).is_file());
            let Some(dir) = dirs.find(|dir| !done.contains(dir)) else {
                return Ok(());
            };
            if !self.is_current(&dir)? {
                let failed = || format!("cannot generate the SDK in {}", dir.display());
                let what = format!("Generating {}", files::relative(&self.workspace, &dir));
                progress::during(&what, || self.generate(&dir)).with_context(failed)?;
            }
            done.push(dir);
        }
    }

    fn is_current(&self, dir: &Path) -> Result<bool> {
        let Ok(manifest) = Manifest::load(dir) else {
            return Ok(false);
        };
        let references = manifest.strings(&[&INPUTS[..], &["packages"]].concat());
        let stamp = manifest.string(&[&INPUTS[..], &["hash"]].concat());
        Ok(stamp == Some(&self.stamp(dir, &references)?))
    }

    fn generate(&self, dir: &Path) -> Result<()> {
        let schema = files::read(&dir.join(SCHEMA))?;
        let package = Arc::new(Package::parse(&schema)?);
        let references: Vec<_> = package.references().into_keys().collect();
        let mut others = Vec::new();
        for name in &references {
            if let Some(other) = self.find(&names::crate_name(name))? {
                let package = Package::parse(&files::read(&other.join(SCHEMA))?)?;
                others.push((Arc::new(package), other));
            }
        }
        let options = generate::options(&package, dir, &self.runtime, others);
        let sdk = pulumi_sdkgen::generate(&package, &options)?;
        let mut tree: Tree = sdk
            .files
            .into_iter()
            .map(|(n, text)| (n, text.into()))
            .collect();
        tree.insert(SCHEMA.into(), schema);
        self.seal(dir, tree, &references)
    }

    fn seal(&self, dir: &Path, mut tree: Tree, references: &[&str]) -> Result<()> {
        let text = tree
            .get_mut(manifest::FILE)
            .context("the SDK has no Cargo.toml")?;
        let mut manifest = Manifest::parse(dir, text)?;
        manifest.set(&INPUTS, "hash", self.stamp(dir, references)?)?;
        manifest.set(
            &INPUTS,
            "packages",
            toml_edit::Array::from_iter(references.iter().copied()),
        )?;
        *text = manifest.text().into_bytes();
        checksum::write(dir, tree)
    }

    /// A hash of all that an SDK depends on, besides its own schema.
    fn stamp(&self, dir: &Path, references: &[&str]) -> Result<String> {
        let mut inputs =
            Tree::from([(files::relative(dir, &self.runtime), runtime::stamp().into())]);
        for name in references {
            if let Some(other) = self.find(&names::crate_name(name))? {
                inputs.insert(
                    files::relative(dir, &other),
                    files::read(&other.join(SCHEMA))?,
                );
            }
        }
        Ok(checksum::hash(&inputs))
    }
}

/// `aws` for the crate `pulumi-rs-aws`.
pub fn stem(name: &str) -> &str {
    name.strip_prefix("pulumi-rs-").unwrap_or(name)
}
