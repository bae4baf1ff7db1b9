//! Checks before a build that the runtime and the SDKs are the ones that the project asks for.
//!
//! They are not committed, so a `git pull` or a change of branch leaves the old ones in place. A run
//! never edits a project, so it refuses them, and `pulumi install` brings them up to date.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use pulumi_sandbox::SCHEMA_FILE;
use pulumi_sdkgen::Metadata;

use super::{checksum, committed, dir, metadata, origin, runtime};
use crate::manifest::Manifest;
use crate::project::{Listed, PLUGIN, Project};
use crate::workspace::{self, Graph};
use crate::{files, providers};

/// Fails if a crate that the host provides is missing.
pub fn ensure_present(project: &Project, graph: &Graph) -> Result<()> {
    match graph.missing.iter().find(|dir| dir::is_managed(dir)) {
        Some(dir) => bail!(
            "{} is missing. Run `pulumi install` in the project that uses it, or \
             `pulumi package add` if that does not bring it back",
            files::relative(&project.root, dir)
        ),
        None => Ok(()),
    }
}

/// Fails if a crate in the package's graph is missing, out of date or there twice. Returns warnings.
pub fn check(project: &Project, package: &Manifest, graph: &Graph) -> Result<Vec<String>> {
    ensure_present(project, graph)?;
    // The engine has read the file already, so a failure to read it here must not stop the run.
    let listed = project.packages().unwrap_or_default();
    let mut seen = BTreeMap::new();
    let mut warnings = Vec::new();
    for manifest in &graph.crates {
        let name = manifest.name().unwrap_or_default();
        let sdk = metadata::read(manifest)?;
        if sdk.is_none() && name != runtime::PACKAGE {
            continue;
        }
        let major = sdk.as_ref().map(|_| metadata::major(manifest));
        if let Some(other) = seen.insert((name, major), &manifest.dir) {
            bail!(
                "the program uses two copies of `{name}`, whose types do not mix: {} and {}. Put \
                 the crates that use it in one Cargo workspace and run `pulumi install`, or point \
                 them at one copy",
                files::relative(&project.root, other),
                files::relative(&project.root, &manifest.dir),
            );
        }
        warnings.extend(sdk.as_ref().and_then(providers::warning));
        let Some(sdk) = sdk.filter(|_| dir::is_managed(&manifest.dir)) else {
            continue;
        };
        ensure_as_committed(project, &manifest.dir)?;
        // A second major version, under a name of its own, is not what Pulumi.yaml is about.
        let own = workspace::dependency(package, name)?.and_then(|it| it.dir);
        let is_second = own.is_some_and(|own| own != manifest.dir);
        if let Some(listed) = listed.get(&sdk.package).filter(|_| !is_second) {
            warnings.extend(compare(project, listed, &sdk, &manifest.dir)?);
        }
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

/// Fails if an SDK was generated from another schema than the committed one.
fn ensure_as_committed(project: &Project, sdk: &Path) -> Result<()> {
    let path = committed::file(sdk);
    ensure!(
        !path.is_file() || files::holds(&sdk.join(SCHEMA_FILE), &files::read(&path)?),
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
    let mut locked = workspace::locked(root);
    locked.retain(|(_, version)| checksum::plain_version(version) != version);
    for manifest in crates.filter(|it| checksum::is_present(it)) {
        let named = (locked.iter()).filter(|(name, _)| manifest.name() == Some(name));
        let versions: Vec<_> = named.map(|(_, version)| &**version).collect();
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
            project.file,
            sdk.plugin
        );
    }
    ensure!(
        then.is_none_or(|then| then.parameters == listed.parameters),
        "the parameters of `{package}` in {} have changed since its SDK was generated. Run \
         `pulumi install`",
        project.file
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
