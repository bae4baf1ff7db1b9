//! The last stage: makes a package's Cargo.toml use the runtime and its SDKs.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pulumi_sandbox::SCHEMA_FILE;
use pulumi_sdkgen::names::ALL_GROUPS;
use semver::{Version, VersionReq};

use super::dir::{self, SdkDir};
use super::features::Features;
use super::runtime::{self, VERSION};
use super::{groups, metadata, patch, tracked};
use crate::manifest::{Dependency, Kind, Manifest, REGISTRY, Source};
use crate::{files, workspace};

/// Links the runtime and the incoming SDKs, and returns instructions for the user.
pub fn link(sdk_dir: &SdkDir) -> Result<String> {
    use_runtime(sdk_dir)?;
    let mut notes = String::new();
    for (name, dir) in &sdk_dir.incoming {
        depend(sdk_dir, name, dir)?;
        let sdk = Manifest::load(dir)?;
        let has_modules = drop_lost_features(&mut notes, sdk_dir, &sdk)?;
        explain(&mut notes, sdk_dir, &sdk, has_modules)?;
    }
    override_profiles(sdk_dir)?;
    tracked::extend(sdk_dir)?;
    Ok(notes)
}

/// Makes the package use the runtime, and takes from there each of our libraries that it names.
pub fn use_runtime(sdk_dir: &SdkDir) -> Result<()> {
    exclude(sdk_dir)?;
    depend(sdk_dir, runtime::PACKAGE, &sdk_dir.runtime)?;
    let mut named = BTreeSet::new();
    for user in workspace::graph([sdk_dir.package.clone()])?.crates {
        // A provider's SDK may have the name of one of them.
        let is_sdk = |it: &Dependency| it.dir.as_deref().is_some_and(|dir| sdk_dir.holds(dir));
        let all = workspace::dependencies(&user)?.into_iter();
        named.extend(all.filter(|it| !is_sdk(it)).map(|it| it.package));
    }
    for library in runtime::libraries().filter(|it| named.contains(it.package)) {
        let dir = sdk_dir.runtime.join(library.folder);
        if dir.is_dir() || sdk_dir.registry.is_some() {
            redirect(sdk_dir, library.package, &dir)?;
        }
    }
    Ok(())
}

/// Keeps generated crates from becoming members, which `cargo fmt` and `cargo test` would visit.
pub fn exclude(sdk_dir: &SdkDir) -> Result<()> {
    Manifest::edit(&sdk_dir.workspace, |root| {
        if root.is_workspace() && sdk_dir.path.starts_with(&root.dir) {
            root.include(
                &["workspace"],
                "exclude",
                &files::relative(&root.dir, &sdk_dir.path),
            )?;
        }
        Ok(())
    })
}

/// Makes the package depend on the crate `name` in `dir`, and its libraries agree with it.
pub fn depend(sdk_dir: &SdkDir, name: &str, dir: &Path) -> Result<()> {
    depend_as(Kind::Normal, sdk_dir, name, dir)
}

/// Does what [`depend`] does, for the package's own code or only for its tests.
pub fn depend_as(kind: Kind, sdk_dir: &SdkDir, name: &str, dir: &Path) -> Result<()> {
    Manifest::edit(&sdk_dir.package, |package| {
        let serves = |it: &Dependency| it.is_normal() || (kind == Kind::Dev && it.is_dev());
        let all = workspace::dependencies(package)?.into_iter();
        let (others, same): (Vec<_>, Vec<_>) = (all.filter(|it| it.package == name))
            .partition(|it| only_shares_name(sdk_dir, it, dir));
        if same.iter().any(serves) {
            return Ok(());
        }
        ensure!(
            others.iter().all(|it| it.key() != name),
            "`{name}` names both one of our libraries and a provider's SDK. In {}, rename the \
             entry that is there, as in `other = {{ package = \"{name}\", path = ... }}`, and run \
             this again",
            package.path().display()
        );
        let source = match patch::is_library(package)? {
            true => Source::Registry {
                name: REGISTRY.to_owned(),
                version: version(sdk_dir, dir)?,
            },
            false => sdk_dir.source(dir, VERSION),
        };
        package.add_dependency(kind.table(), name, &source)?;
        groups::leave_off(package, name, dir)
    })?;
    redirect(sdk_dir, name, dir)?;
    tracked::extend(sdk_dir)
}

/// Returns a version without its build metadata, which has no place in a requirement.
pub fn release(version: &str) -> &str {
    version.split('+').next().unwrap_or_default()
}

/// Returns the version of the runtime, the library of ours or the SDK in `dir`.
fn version(sdk_dir: &SdkDir, dir: &Path) -> Result<String> {
    match dir.starts_with(&sdk_dir.runtime) {
        true => Ok(VERSION.to_owned()),
        false => Ok(release(Manifest::load(dir)?.version()).to_owned()),
    }
}

/// Returns whether a library that is built with `version` must ask for that one. A plain version is
/// the oldest that it is known to work with, and any other requirement is the user's choice.
fn is_outgrown(requirement: &str, version: &str) -> bool {
    let (Ok(range), Ok(version)) = (VersionReq::parse(requirement), Version::parse(version)) else {
        return false;
    };
    !range.matches(&version) || Version::parse(requirement).is_ok_and(|it| it < version)
}

/// Returns whether one of the two is an SDK and the other is our library of the same name.
fn only_shares_name(sdk_dir: &SdkDir, dependency: &Dependency, dir: &Path) -> bool {
    let differ =
        |sdk, library: &Path| sdk_dir.holds(sdk) && library.parent() == Some(&sdk_dir.runtime);
    (dependency.dir.as_deref()).is_some_and(|named| differ(named, dir) || differ(dir, named))
}

/// Points the existing dependencies on the crate `name` at `dir`.
pub fn redirect(sdk_dir: &SdkDir, name: &str, dir: &Path) -> Result<()> {
    for (user, dependency) in uses(sdk_dir, name)?
        .into_iter()
        .filter(|(_, d)| !d.inherited)
    {
        // A second major version, under a name of its own, is the user's to keep.
        let second = dependency.key() != name && has_unrenamed(&user, name)?;
        if second || only_shares_name(sdk_dir, &dependency, dir) {
            continue;
        }
        if dependency.is_patched() {
            if user == sdk_dir.package {
                follow(sdk_dir, &dependency, dir)?;
            }
            continue;
        }
        // Where a crate has chosen a registry, or a library a folder of its own, the choice stands.
        let ours = user == sdk_dir.package || dependency.dir.as_deref().is_none_or(dir::is_managed);
        if ours && dependency.real_registry().is_none() {
            let source = sdk_dir.source(dir, VERSION);
            Manifest::edit(&user, |manifest| manifest.redirect(&dependency, &source))?;
        }
    }
    Ok(())
}

/// Makes the package, which is a library, ask for the crate in `dir` and get it.
fn follow(sdk_dir: &SdkDir, dependency: &Dependency, dir: &Path) -> Result<()> {
    let version = version(sdk_dir, dir)?;
    if is_outgrown(dependency.version.as_deref().unwrap_or("*"), &version) {
        Manifest::edit(&sdk_dir.package, |it| {
            it.specify(dependency, "version", &version)
        })?;
    }
    let source = sdk_dir.source(dir, &format!("={VERSION}"));
    patch::set(&sdk_dir.workspace, &dependency.package, &source)
}

/// Makes the package use this workspace's copy of each SDK that it looks for in another's, where
/// there is none. That is so in the archive of a policy pack that was a member.
pub fn adopt_strays(sdk_dir: &SdkDir) -> Result<()> {
    for it in workspace::dependencies(&Manifest::load(&sdk_dir.package)?)? {
        let is_stray =
            |dir: &&PathBuf| dir::is_managed(dir) && !sdk_dir.holds(dir) && !dir.exists();
        let name = it
            .dir
            .as_ref()
            .filter(is_stray)
            .and_then(|dir| dir.file_name());
        let own = name.map(|name| sdk_dir.path.join(name));
        if let Some(own) = own.filter(|dir| dir.join(SCHEMA_FILE).is_file()) {
            redirect(sdk_dir, &it.package, &own)?;
        }
    }
    Ok(())
}

fn has_unrenamed(user: &Path, name: &str) -> Result<bool> {
    let all = workspace::dependencies(&Manifest::load(user)?)?;
    Ok(all
        .iter()
        .any(|other| other.package == name && other.key() == name))
}

/// Lists each entry for the crate `name` that the package's build reads, with its manifest's folder.
/// Crates outside the workspace and the project, or in a submodule, are other people's, and are
/// left out.
fn uses(sdk_dir: &SdkDir, name: &str) -> Result<Vec<(PathBuf, Dependency)>> {
    let mut uses = Vec::new();
    let top = files::join(&sdk_dir.path, "..");
    for user in workspace::graph([sdk_dir.package.clone()])?.crates {
        let mut between = user.dir.ancestors().take_while(|dir| *dir != top);
        let is_submodule = between.any(|dir| dir.join(".git").exists());
        let near = user.dir.starts_with(&top) && !is_submodule && !dir::is_generated(&user);
        if !near && user.dir != sdk_dir.package {
            continue;
        }
        for dependency in workspace::dependencies(&user)? {
            if dependency.package == name && dependency.inherited {
                let root = workspace::root(&user)?;
                let shared = root.listed(&["workspace", "dependencies"]).into_iter();
                let shared = shared.filter(|shared| shared.key() == dependency.key());
                uses.extend(shared.map(|shared| (root.dir.clone(), shared)));
            }
            if dependency.package == name {
                uses.push((user.dir.clone(), dependency));
            }
        }
    }
    Ok(uses)
}

/// Turns off debug information and incremental state for SDKs. They are most of what it costs to
/// compile one, and nobody edits one or steps through it.
pub fn override_profiles(sdk_dir: &SdkDir) -> Result<()> {
    let graph = workspace::used_by(&Manifest::load(&sdk_dir.package)?)?;
    Manifest::edit(&sdk_dir.workspace, |root| {
        for sdk in graph
            .crates
            .iter()
            .filter(|sdk| sdk.dir.join(SCHEMA_FILE).is_file())
        {
            if metadata::read(sdk)?.is_none() {
                continue;
            }
            // A large SDK has crates inside it.
            let parts = graph
                .crates
                .iter()
                .filter(|part| part.dir == sdk.dir || part.dir.parent() == Some(&sdk.dir));
            for name in parts.filter_map(Manifest::name) {
                for setting in ["debug", "incremental"] {
                    let for_all = root.get(&["profile", "dev", "package", "*", setting]);
                    if for_all.and_then(|value| value.as_bool()) != Some(false) {
                        root.suggest(&["profile", "dev", "package", name], setting, false)?;
                    }
                }
            }
        }
        Ok(())
    })
}

/// Turns off the features that an upgrade took away. Returns whether any module is still on.
fn drop_lost_features(notes: &mut String, sdk_dir: &SdkDir, sdk: &Manifest) -> Result<bool> {
    let name = sdk.name().unwrap_or_default();
    let (stem, features) = (dir::stem(name), sdk.keys(&["features"]));
    let mut enabled = sdk.strings(&["features", "default"]) == ["full"];
    for (user, dependency) in uses(sdk_dir, name)? {
        let is_own = dependency.is_patched() && user == sdk_dir.package;
        if dependency.dir.as_ref() != Some(&sdk.dir) && !is_own {
            continue;
        }
        Manifest::edit(&user, |manifest| {
            enabled |= groups::note_if_all_on(notes, manifest, &dependency, sdk)?;
            let named = manifest
                .features(&dependency)
                .into_iter()
                .map(str::to_owned);
            for feature in named.collect::<Vec<_>>() {
                if features.contains(&feature.as_str()) {
                    enabled = true;
                } else if let Some(module) = Features::of(sdk).successor(&feature) {
                    enabled = true;
                    manifest.disable(&dependency, &feature)?;
                    manifest.enable(&dependency, module)?;
                } else {
                    manifest.disable(&dependency, &feature)?;
                    writeln!(
                        notes,
                        "{stem} no longer has the module `{feature}`; its feature is off."
                    )?;
                }
            }
            Ok(())
        })?;
    }
    Ok(enabled)
}

/// Returns the name by which a package's code knows an SDK, given its entry for it.
pub fn library(sdk: &Manifest, entry: Option<&Dependency>) -> String {
    let name = sdk.name().unwrap_or_default();
    match entry.filter(|entry| entry.key() != name) {
        Some(renamed) => renamed.key().replace('-', "_"),
        None => sdk.string(&["lib", "name"]).unwrap_or(name).to_owned(),
    }
}

/// Says how to use an SDK.
fn explain(notes: &mut String, sdk_dir: &SdkDir, sdk: &Manifest, has_modules: bool) -> Result<()> {
    let name = sdk.name().unwrap_or_default();
    let stem = dir::stem(name);
    let own = workspace::dependency(&Manifest::load(&sdk_dir.package)?, name)?;
    let library = library(sdk, own.as_ref());
    let place = files::relative(&sdk_dir.package, &sdk.dir);
    writeln!(notes, "The crate {name} is in {place}. Import it with:\n")?;
    writeln!(notes, "    use {library}::...;")?;
    let modules = Features::of(sdk).modules;
    let first = modules.into_iter().find(|name| *name != ALL_GROUPS);
    if let (false, Some(module)) = (has_modules, first) {
        writeln!(
            notes,
            "\nOnly what you turn on is compiled. `cargo pulumi add {stem}` turns on what your code \
             names. For a whole module, run:\n"
        )?;
        writeln!(notes, "    cargo pulumi add {stem} {module}")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_librarys_requirement_rises_only_if_it_is_a_plain_version_or_no_longer_fits() {
        for requirement in ["7.1.0", "6", "7.3.0", "=7.1.0"] {
            assert!(is_outgrown(requirement, "7.2.0"), "{requirement}");
        }
        for requirement in ["7.2.0", "7", "^7.1.0", ">=6, <8"] {
            assert!(!is_outgrown(requirement, "7.2.0"), "{requirement}");
        }
    }
}
