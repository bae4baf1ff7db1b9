//! Gives a project the runtime and the SDKs that it compiles.
//!
//! A schema passes through five stages, in one direction. [`load`] puts it in its SDK's folder,
//! [`plan`] finds the SDKs that are missing or out of date, [`generate`] makes their code in
//! memory, [`checksum`] writes it, and [`link`] edits Cargo.toml. [`libraries`] then supplies the
//! crates that ask for SDKs by version. Git tracks only two files of each generated crate, so before
//! a run [`restore`] brings back the rest, and [`check`] refuses a project that needs more than that.

pub mod check;
pub mod checksum;
pub mod committed;
pub mod diagnose;
pub mod dir;
pub mod features;
pub mod fetch;
mod generate;
pub mod groups;
mod libraries;
pub mod link;
mod listings;
pub mod load;
pub mod mentions;
pub mod metadata;
pub mod origin;
pub mod pack;
mod patch;
pub mod placeholder;
mod plan;
pub mod published;
mod resolve;
pub mod restore;
pub mod runtime;
pub mod stamp;
pub mod standalone;
mod strip_docs;
mod tracked;

use std::path::PathBuf;

use anyhow::{Context, Result};
use pulumi_sandbox::SCHEMA_FILE;
use semver::Version;

use crate::files::Tree;
use crate::manifest::{self, Manifest};
use crate::project::Project;
use committed::Added;
use dir::SdkDir;
use generate::Step;
use restore::Scope;

/// The result of [`sync`].
pub struct Synced {
    /// Warnings and instructions for the user.
    pub notes: String,
    /// The packages that the engine delivered.
    pub added: Vec<Added>,
}

/// Adds the SDKs in `dirs` to a project, and restores whatever else its workspace lacks.
///
/// `earlier` are the packages from this host's earlier calls, whose schemas are not yet saved.
pub fn sync(project: &Project, dirs: &[PathBuf], earlier: &[Added]) -> Result<Synced> {
    let mut sdk_dir = SdkDir::of(&project.package()?, Some(&project.root))?;
    let delivered = project.root.join(dir::OWN);
    let is_only_schema =
        |dir: &PathBuf| dir.join(SCHEMA_FILE).is_file() && !dir.join(manifest::FILE).exists();
    let (delivered, packed): (Vec<_>, Vec<_>) =
        (dirs.iter()).partition(|dir| dir.parent() == Some(&delivered) || is_only_schema(dir));
    for dir in packed {
        load::packed(&mut sdk_dir, dir)?;
    }
    let _lock = sdk_dir.open()?;
    load::forget_old_schemas(&sdk_dir)?;
    for (name, dir) in load::move_to_workspace(project, &sdk_dir)? {
        link::redirect(&sdk_dir, &name, &dir)?;
    }
    let added = load::load(project, &mut sdk_dir, &delivered, earlier)?;
    link::adopt_strays(&sdk_dir)?;

    let mut notes = String::new();
    for step in plan::plan(&sdk_dir)? {
        let (tree, warnings) = build(&step, &sdk_dir)?;
        if sdk_dir.incoming.values().any(|dir| *dir == step.dir) {
            notes += &warnings;
        }
        checksum::write(&step.dir, tree)?;
    }
    notes += &link::link(&sdk_dir)?;
    committed::copy_to_members(project)?;
    Ok(Synced { notes, added })
}

/// Brings the whole workspace of a project up to date, or only what a plugin itself needs.
/// Returns warnings.
pub fn install(project: &Project, added: &[Added]) -> Result<Vec<String>> {
    let is_pack = project.is_policy_pack();
    let sdk_dir = SdkDir::of(&project.package()?, Some(&project.root))?;
    let mut deliveries = Vec::new();
    // The engine restores the packages of a project or a plugin, but not those of a policy pack.
    if is_pack && added.is_empty() {
        for package in listings::outdated(&sdk_dir, project)? {
            deliveries.push(fetch::fetch(project, &package, false)?);
        }
    }
    let dirs = Vec::from_iter(deliveries.iter().map(|it| it.dir.clone()));
    sync(project, &dirs, added)?;

    let mut scope = Scope::new(project, is_pack || !project.is_plugin())?;
    if restore::listed(&sdk_dir, project, &mut scope)? {
        sync(project, &[], added)?;
    }
    libraries::link(&sdk_dir, project, added)?;
    let _lock = sdk_dir.lock()?;
    tracked::prune(&sdk_dir, &project.root)?;
    // The package that is being added may be the first of several that are lacking.
    if added.is_empty() {
        scope.ensure_restored(&sdk_dir)?;
    }
    Ok(scope.warnings)
}

/// Generates an SDK as a workspace holds it. Returns its files, and the text of its warnings.
fn build(step: &Step, sdk_dir: &SdkDir) -> Result<(Tree, String)> {
    let failed = || format!("cannot generate the SDK in {}", step.dir.display());
    let sdk = generate::generate(step, &sdk_dir.runtime, false).with_context(failed)?;
    let warnings = sdk.warnings.iter().map(|it| format!("warning: {it}\n"));
    let warnings = warnings.collect();
    let mut tree = plan::record_inputs(step, sdk_dir, sdk)?;
    stamp::shorten_roots(&mut tree);
    checksum::edit_manifests(&step.dir, &mut tree, |manifest| {
        hide_prerelease(manifest)?;
        let mut registry = sdk_dir.registry.iter();
        registry.try_for_each(|registry| published::use_runtime(manifest, registry))
    })?;
    Ok((tree, warnings))
}

/// Gives the SDK of `7.2.0-rc.1` the version `7.2.0+rc.1`. A pre-release meets no plain requirement,
/// so no library could use it. The plugin's version stays in the metadata.
fn hide_prerelease(manifest: &mut Manifest) -> Result<()> {
    let version = Version::parse(manifest.version())?;
    if version.pre.is_empty() {
        return Ok(());
    }
    let release = Version::new(version.major, version.minor, version.patch);
    let text = format!("{release}+{}.{}", version.pre, version.build);
    manifest.set(&["package"], "version", text.trim_end_matches('.'))
}
