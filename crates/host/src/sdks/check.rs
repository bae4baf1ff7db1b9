//! Checks before a build that the runtime and the SDKs are the ones that the project asks for.
//!
//! A pull, a change of branch or an edit can leave others in place. A run never edits what is
//! committed, so it refuses them, and `pulumi install` brings them up to date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use pulumi_sandbox::SCHEMA_FILE;
use pulumi_sdkgen::Metadata;

use super::dir::{self, SdkDir};
use super::{checksum, committed, link, metadata, origin, runtime, stamp};
use crate::lockfile::{Locked, Lockfile};
use crate::manifest::{Dependency, Manifest, REGISTRY};
use crate::project::{Listed, PLUGIN, Project};
use crate::workspace::{self, Graph};
use crate::{files, providers};

/// Says how a crate from another repository gets the program's runtime and SDKs.
fn by_version() -> String {
    format!(
        "A library from another repository must name `{}` and its SDKs by version, with \
         `registry = \"{REGISTRY}\"`",
        runtime::PACKAGE
    )
}

/// Fails if a crate that the host provides is missing.
pub fn ensure_present(project: &Project, graph: &Graph) -> Result<()> {
    let Some(dir) = graph.missing.iter().find(|dir| dir::is_managed(dir)) else {
        return Ok(());
    };
    let place = files::relative(&project.root, dir);
    let package = project.package()?;
    let sdk_dir = SdkDir::of(&package, Some(&project.root))?;
    let is_own = |it: &Dependency| it.dir.as_ref() == Some(dir);
    let is_foreign =
        !dir.starts_with(&sdk_dir.path) && !workspace::dependencies(&package)?.iter().any(is_own);
    ensure!(
        !is_foreign,
        "{place} is missing, and belongs to another project. {}",
        by_version()
    );
    bail!(
        "{place} is missing. Run `pulumi install`, or `pulumi package add` in the project that \
         uses it if that does not bring it back"
    )
}

/// Fails if a package uses a crate of ours or an SDK from two places, of which one is a library's.
pub fn ensure_shared(package: &Manifest, graph: &Graph) -> Result<()> {
    let lock = Lockfile::read(&workspace::root(package)?.dir);
    let used = lock.used_by(package.name().unwrap_or_default());
    let users = |of: &Locked| {
        let users = used.iter().filter(|it| it.depends_on(of));
        let users = users.filter(|it| !it.name.starts_with(runtime::PACKAGE));
        Vec::from_iter(users.map(|it| format!("`{}`", it.name))).join(", ")
    };
    for remote in used
        .iter()
        .filter(|it| it.name.starts_with(runtime::PACKAGE))
    {
        let is_copy = |it: &&Locked| it.name == remote.name && it.source.is_none();
        if let Some(source) = remote.source.as_ref().filter(|_| used.iter().any(is_copy)) {
            // A URL may hold a password.
            let kind = source.split('+').next().unwrap_or_default();
            let kind = if kind == "git" { "git" } else { "a registry" };
            bail!(
                "the program has its own `{}`, and also gets one from {kind}, whose types do not \
                 mix with it. Take both from one place, and run `pulumi install`. {}",
                remote.name,
                by_version()
            );
        }
    }
    for patch in &graph.patches {
        let own = workspace::dependency(package, &patch.package)?.and_then(|it| it.dir);
        let load = |dir: &Option<PathBuf>| Manifest::load(dir.as_ref()?).ok();
        if let (Some(own), Some(theirs)) = (load(&own), load(&patch.dir)) {
            let is_theirs =
                |it: &&&Locked| it.name == patch.package && it.version == theirs.version();
            ensure!(
                own.dir == theirs.dir,
                "the program has the SDK of {} {}, but {} gets {}. They must share one SDK, so \
                 move them to versions that fit, and run `pulumi install`",
                dir::stem(&patch.package),
                link::release(own.version()),
                (used.iter().find(is_theirs)).map_or("a library".into(), |it| users(it)),
                link::release(theirs.version()),
            );
        }
    }
    Ok(())
}

/// Fails if a crate in the package's graph is missing, out of date or there twice. Returns warnings.
pub fn check(project: &Project, package: &Manifest, graph: &Graph) -> Result<Vec<String>> {
    ensure_present(project, graph)?;
    ensure_shared(package, graph)?;
    // The engine has read the file already, so a failure to read it here must not stop the run.
    let listed = project.packages().unwrap_or_default();
    let mut seen = BTreeMap::new();
    let mut warnings = Vec::new();
    for manifest in &graph.crates {
        let name = manifest.name().unwrap_or_default();
        let sdk = metadata::read(manifest)?;
        ensure_patched(manifest, graph)?;
        if sdk.is_none() && name != runtime::PACKAGE {
            continue;
        }
        let major = sdk.as_ref().map(|_| metadata::major(manifest));
        if let Some(other) = seen.insert((name, major), &manifest.dir) {
            bail!(
                "the program uses two copies of `{name}`, whose types do not mix: {} and {}. Put \
                 the crates that use it in one Cargo workspace and run `pulumi install`, or point \
                 them at one copy. {}",
                files::relative(&project.root, other),
                files::relative(&project.root, &manifest.dir),
                by_version(),
            );
        }
        warnings.extend(sdk.as_ref().and_then(providers::warning));
        let Some(sdk) = sdk.filter(|_| dir::is_managed(&manifest.dir)) else {
            continue;
        };
        // In a fresh clone there is no schema to compare yet, which is reported below.
        if manifest.dir.join(SCHEMA_FILE).is_file() || !stamp::needs_restoring(manifest) {
            ensure_as_committed(project, &manifest.dir)?;
        }
        // A second major version, under a name of its own, is not what Pulumi.yaml is about.
        let own = workspace::dependency(package, name)?.and_then(|it| it.dir);
        let is_second = own.is_some_and(|own| own != manifest.dir);
        if let Some(listed) = listed.get(&sdk.package).filter(|_| !is_second) {
            warnings.extend(compare(project, listed, &sdk, &manifest.dir)?);
        }
    }

    if let Some(it) = graph.crates.iter().find(|it| stamp::needs_restoring(it)) {
        let place = files::relative(&project.root, &it.dir);
        bail!("{place} lacks its sources. Run `pulumi install` in the project that it belongs to");
    }

    // Cargo resolves a whole workspace, and rewrites its lock file, to build any part of it.
    let root = workspace::root(package)?;
    let members = workspace::members(&root);
    let others = match members == [package.dir.clone()] {
        true => Graph::default(),
        false => workspace::graph(members)?,
    };
    ensure_present(project, &others)?;
    // `pulumi install` builds a plugin halfway, to get its schema. Until it has generated that SDK,
    // the workspace may hold an old one, or a placeholder that keeps the lock file from being updated.
    let is_placeholder = |it: &Manifest| dir::is_managed(&it.dir) && !dir::is_generated(it);
    if project.file != PLUGIN {
        ensure_as_locked(
            project,
            &root.dir,
            graph.crates.iter().chain(&others.crates),
        )?;
    } else if !others.crates.iter().any(is_placeholder) {
        ensure_as_locked(project, &root.dir, graph.crates.iter())?;
    }
    Ok(warnings)
}

/// Fails if a local library asks for a crate that no patch supplies.
fn ensure_patched(library: &Manifest, graph: &Graph) -> Result<()> {
    for it in workspace::dependencies(library)? {
        let is_optional = library.is_optional(&it) || it.is_dev();
        ensure!(
            !it.is_patched()
                || is_optional
                || graph
                    .patches
                    .iter()
                    .any(|patch| patch.package == it.package),
            "`{}` needs the program's `{}`. Run `pulumi install`",
            library.name().unwrap_or_default(),
            it.package
        );
    }
    Ok(())
}

/// Fails if an SDK was generated from another schema than the committed one.
fn ensure_as_committed(project: &Project, sdk: &Path) -> Result<()> {
    let path = committed::file(sdk);
    ensure!(
        !path.is_file() || files::is_copy(&sdk.join(SCHEMA_FILE), &path)?,
        "{} has changed since its SDK was generated. Run `pulumi install`, with `--no-plugins` if \
         the package has no plugin to download",
        files::relative(&project.root, &path)
    );
    Ok(())
}

/// Fails if Cargo.lock names other content for a generated crate than is here.
fn ensure_as_locked<'a>(
    project: &Project,
    root: &Path,
    crates: impl Iterator<Item = &'a Manifest>,
) -> Result<()> {
    let lock = Lockfile::read(root);
    let mut locked = Vec::from_iter(&lock.packages);
    locked.retain(|it| checksum::of(&it.version).is_some());
    for manifest in crates.filter(|it| checksum::is_present(it)) {
        let named = locked.iter().filter(|it| manifest.name() == Some(&it.name));
        let versions: Vec<_> = named.map(|it| &*it.version).collect();
        ensure!(
            versions.is_empty() || versions.contains(&manifest.version()),
            "Cargo.lock asks for {} {}, but {} holds {}. Run `pulumi install` in the project \
             that uses it. If that changes Cargo.lock, the file was written with another release \
             of pulumi-language-rust",
            manifest.name().unwrap_or_default(),
            versions.join(" and "),
            files::relative(&project.root, &manifest.dir),
            manifest.version(),
        );
    }
    Ok(())
}

/// Fails if an SDK was generated for another entry than Pulumi.yaml has now.
///
/// Returns a warning if its plugin's source has changed. Most changes leave the schema as it was,
/// and only the built plugin could tell, which the engine starts after the program.
fn compare(
    project: &Project,
    listed: &Listed,
    sdk: &Metadata,
    dir: &Path,
) -> Result<Option<String>> {
    let (origin, package) = (origin::read(dir), &sdk.package);
    let then = origin.listed.as_ref();
    if let (Some(asked), Some(actual)) = (&listed.version, &sdk.version) {
        // A plugin may give its schema another version than the one that it is installed under.
        ensure!(
            asked == actual || then.is_some_and(|then| then.version == listed.version),
            "{} asks for {} {asked}, but the SDK of `{package}` uses {actual}. Run \
             `pulumi install`",
            project.packages_file(),
            sdk.plugin
        );
    }
    ensure!(
        then.is_none_or(|then| then.parameters == listed.parameters),
        "the parameters of `{package}` in {} have changed since its SDK was generated. Run \
         `pulumi install`",
        project.packages_file()
    );
    let is_behind = |then| origin::source_digest(project, listed).is_some_and(|now| now != then);
    Ok(origin.source.is_some_and(is_behind).then(|| {
        format!(
            "{} has changed since the SDK of `{package}` was generated from it. Run \
             `pulumi install` to bring the SDK up to date",
            listed.source
        )
    }))
}
