//! Makes a package's Cargo.toml use the runtime and its SDKs.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulumi_schema::Package;
use pulumi_sdkgen::names;

use super::committed::{self, Added};
use super::dir::{self, Home};
use super::generate::VENDOR;
use super::{SCHEMA, runtime};
use crate::manifest::{Dependency, Kind, Manifest};
use crate::project::Project;
use crate::{files, workspace};

/// Links the crates in `dirs`, and restores whatever else the workspace lacks. Each package that
/// the engine has just put in the project is noted in `added`.
///
/// Returns what the user should know.
pub fn link(project: &Project, dirs: &[PathBuf], added: &mut Vec<Added>) -> Result<String> {
    let package = project.package()?;
    let mut home = Home::of(&package, Some(&project.root))?;
    let mut sdks = Vec::new();
    for dir in dirs {
        let manifest = Manifest::load(dir)?;
        match manifest.name() {
            Some(runtime::PACKAGE) => home.runtime = manifest.dir,
            _ => sdks.push(manifest),
        }
    }
    let _lock = home.open()?;
    use_runtime(&home)?;
    bring_kept(project, &home)?;

    let mut linked = Vec::new();
    for sdk in &sdks {
        let not_an_sdk = || format!("{} is not a generated SDK", sdk.dir.display());
        let name = sdk.name().with_context(not_an_sdk)?;
        let package = super::metadata(sdk)?.with_context(not_an_sdk)?.package;
        let mut dir = sdk.dir.clone();
        let mut vendored = Vec::new();
        if dir.parent() == Some(&project.root.join(dir::OWN)) {
            dir = home.folder(name, super::major(sdk), &sdk.dir)?;
            vendored = take_in(&home, sdk, &dir)?;
            added.push(Added {
                project: project.clone(),
                package,
                folders: vec![dir.clone()],
            });
        }
        depend(&home, name, &dir)?;
        linked.push((dir, vendored));
    }
    committed::restore(&home, added)?;
    for (dir, vendored) in &linked {
        let placed = place_vendored(&home, vendored)?;
        if let Some(added) = added.iter_mut().rfind(|added| added.folders[0] == *dir) {
            added.folders.extend(placed);
        }
    }
    home.refresh()?;
    override_profiles(&home)?;

    let mut notes = String::new();
    for (dir, _) in &linked {
        instruct(&mut notes, &home, &Manifest::load(dir)?)?;
    }
    Ok(notes)
}

/// Makes the package use the home's runtime, and takes from there each of our libraries it names.
pub fn use_runtime(home: &Home) -> Result<()> {
    exclude(home)?;
    depend(home, runtime::PACKAGE, &home.runtime)?;
    let mut named = BTreeSet::new();
    for user in workspace::graph([home.package.clone()])?.crates {
        // A provider's SDK may have the name of one of them.
        let is_sdk = |it: &Dependency| it.dir.as_deref().is_some_and(|dir| home.holds(dir));
        let all = workspace::dependencies(&user)?.into_iter();
        named.extend(all.filter(|it| !is_sdk(it)).map(|it| it.package));
    }
    for library in runtime::libraries().filter(|it| named.contains(it.package)) {
        let dir = home.runtime.join(library.folder);
        if dir.is_dir() {
            redirect(home, library.package, &dir)?;
        }
    }
    Ok(())
}

/// An SDK that came inside another.
struct Vendored {
    manifest: Manifest,
    schema: Vec<u8>,
}

/// Moves an SDK from where the engine put it to `dir`, which may be the same place.
fn take_in(home: &Home, sdk: &Manifest, dir: &Path) -> Result<Vec<Vendored>> {
    ensure!(
        *dir != home.runtime,
        "the SDK's folder {} is the runtime's",
        dir.display()
    );
    let mut vendored = Vec::new();
    for inner in files::entries(&sdk.dir.join(VENDOR)) {
        if inner.join(SCHEMA).is_file() {
            let (manifest, schema) = (Manifest::load(&inner)?, files::read(&inner.join(SCHEMA))?);
            vendored.push(Vendored { manifest, schema });
        }
    }
    files::remove(&sdk.dir.join(VENDOR))?;
    match vendored.is_empty() {
        true => home.adopt(dir, files::read_crate(&sdk.dir)?)?,
        // It must be generated against the program's SDKs of those packages.
        false => home.assign(dir, &files::read(&sdk.dir.join(SCHEMA))?)?,
    }
    if sdk.dir != dir {
        files::remove(&sdk.dir)?;
        // This fails, as it should, if the folder holds anything else.
        let _ = sdk.dir.parent().map(std::fs::remove_dir);
    }
    Ok(vendored)
}

/// Gives a folder to each SDK that came inside another, unless the user has chosen its version.
fn place_vendored(home: &Home, vendored: &[Vendored]) -> Result<Vec<PathBuf>> {
    let mut placed = Vec::new();
    for Vendored { manifest, schema } in vendored {
        let name = manifest.name().unwrap_or_default();
        let found = home.find(name)?;
        let wanted = Home::wanted(&home.graph()?, name)?;
        if found.as_ref().is_some_and(|dir| wanted.contains(dir)) {
            continue;
        }
        let dir = found.unwrap_or_else(|| home.default_folder(name, super::major(manifest)));
        home.assign(&dir, schema)?;
        placed.push(dir);
    }
    Ok(placed)
}

/// Moves the kept schemas of a project that has joined a workspace to the workspace's.
fn bring_kept(project: &Project, home: &Home) -> Result<()> {
    if home.dir.parent() == Some(&project.root) {
        return Ok(());
    }
    for (folder, path) in committed::schemas(&project.root) {
        let schema = files::read(&path)?;
        let package = Package::parse(&schema).with_context(|| path.display().to_string())?;
        let name = names::crate_name(&package.name);
        let major = package.version.map_or(0, |version| version.major);
        let dir = home.folder(&name, major, &project.root.join(dir::OWN).join(folder))?;
        files::write(&committed::file(&dir), &schema)?;
        redirect(home, &name, &dir)?;
        files::remove(&path)?;
    }
    Ok(())
}

/// Keeps generated crates from becoming members, which `cargo fmt` and `cargo test` would visit.
fn exclude(home: &Home) -> Result<()> {
    Manifest::edit(&home.workspace, |root| {
        if root.is_workspace() && home.dir.starts_with(&root.dir) {
            root.include(
                &["workspace"],
                "exclude",
                &files::relative(&root.dir, &home.dir),
            )?;
        }
        Ok(())
    })
}

/// Makes the package depend on the crate `name` in `dir`, and its libraries agree with it.
pub fn depend(home: &Home, name: &str, dir: &Path) -> Result<()> {
    depend_as(Kind::Normal, home, name, dir)
}

/// Like [`depend`], for the package's own code or only for its tests.
pub fn depend_as(kind: Kind, home: &Home, name: &str, dir: &Path) -> Result<()> {
    Manifest::edit(&home.package, |package| {
        let serves = |it: &Dependency| it.is_normal() || (kind == Kind::Dev && it.is_dev());
        let all = workspace::dependencies(package)?.into_iter();
        let (others, same): (Vec<_>, Vec<_>) =
            (all.filter(|it| it.package == name)).partition(|it| is_namesake(home, it, dir));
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
        package.add_dependency(kind, name, dir)
    })?;
    redirect(home, name, dir)
}

/// Whether one of the two is an SDK and the other is our library of the same name.
fn is_namesake(home: &Home, dependency: &Dependency, dir: &Path) -> bool {
    let differ = |sdk, library: &Path| home.holds(sdk) && library.parent() == Some(&home.runtime);
    (dependency.dir.as_deref()).is_some_and(|named| differ(named, dir) || differ(dir, named))
}

fn redirect(home: &Home, name: &str, dir: &Path) -> Result<()> {
    for (user, dependency) in uses(home, name)?.into_iter().filter(|(_, d)| !d.inherited) {
        // Where a library has chosen a folder of its own, the choice stands.
        let ours = user == home.package || dependency.dir.as_deref().is_none_or(dir::is_managed);
        // A second major version, under a name of its own, is the user's to keep.
        let second = dependency.key() != name && has_two(&user, name)?;
        if ours && !second && !is_namesake(home, &dependency, dir) {
            Manifest::edit(&user, |manifest| manifest.redirect(&dependency, dir))?;
        }
    }
    Ok(())
}

fn has_two(user: &Path, name: &str) -> Result<bool> {
    let all = workspace::dependencies(&Manifest::load(user)?)?;
    Ok(all
        .iter()
        .any(|other| other.package == name && other.key() == name))
}

/// Each entry for the crate `name` that the package's build reads, with its manifest's folder.
/// Crates that lie outside the workspace and the project are other people's, and are left out.
fn uses(home: &Home, name: &str) -> Result<Vec<(PathBuf, Dependency)>> {
    let mut uses = Vec::new();
    let top = files::join(&home.dir, "..");
    for user in workspace::graph([home.package.clone()])?.crates {
        let near = user.dir.starts_with(&top) && !dir::is_generated(&user);
        if !near && user.dir != home.package {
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

/// Debug information and incremental state are most of what it costs to compile an SDK, and
/// nobody edits one or steps through it.
pub fn override_profiles(home: &Home) -> Result<()> {
    let graph = workspace::graph([home.package.clone()])?;
    Manifest::edit(&home.workspace, |root| {
        for sdk in graph
            .crates
            .iter()
            .filter(|sdk| sdk.dir.join(SCHEMA).is_file())
        {
            if super::metadata(sdk)?.is_none() {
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

/// The modules that an SDK has features for.
pub fn modules(sdk: &Manifest) -> Vec<&str> {
    let features = sdk.keys(&["features"]).into_iter();
    features
        .filter(|name| !["default", "full"].contains(name) && !name.starts_with('_'))
        .collect()
}

/// Drops the features that an upgrade took away, and says how to use the SDK.
fn instruct(notes: &mut String, home: &Home, sdk: &Manifest) -> Result<()> {
    let name = sdk.name().unwrap_or_default();
    let (stem, features) = (dir::stem(name), sdk.keys(&["features"]));
    let mut enabled = !sdk.strings(&["features", "default"]).is_empty();
    for (user, dependency) in uses(home, name)? {
        if dependency.dir.as_ref() != Some(&sdk.dir) {
            continue;
        }
        Manifest::edit(&user, |manifest| {
            let named = manifest
                .features(&dependency)
                .into_iter()
                .map(str::to_owned);
            for feature in named.collect::<Vec<_>>() {
                if features.contains(&feature.as_str()) {
                    enabled = true;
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

    let own = workspace::dependency(&Manifest::load(&home.package)?, name)?;
    let library = match own.filter(|own| own.key() != name) {
        Some(renamed) => renamed.key().replace('-', "_"),
        None => sdk.string(&["lib", "name"]).unwrap_or(name).to_owned(),
    };
    let place = files::relative(&home.package, &sdk.dir);
    writeln!(notes, "The crate {name} is in {place}. Import it with:\n")?;
    writeln!(notes, "    use {library}::...;")?;
    if let (false, Some(module)) = (enabled, modules(sdk).first()) {
        writeln!(
            notes,
            "\nOnly the modules that you turn on are compiled. For example:\n"
        )?;
        writeln!(notes, "    cargo pulumi add {stem} {module}")?;
    }
    Ok(())
}
