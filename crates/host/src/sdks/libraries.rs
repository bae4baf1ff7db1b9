//! Supplies libraries of components with the runtime and the SDKs that they ask for by version.
//!
//! A library gets the SDK that the workspace has chosen. If it has chosen none, the library that
//! needs the highest version brings the package, from its own PulumiPlugin.yaml or `sdk-schemas`.
//! Nothing here writes to a library's folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pulumi_sandbox::SCHEMA_FILE;
use pulumi_sdkgen::names;
use semver::{Version, VersionReq};

use super::committed::{self, Added};
use super::dir::{self, SdkDir};
use super::runtime::{self, VERSION};
use super::{fetch, link, listings, load, origin, patch, resolve};
use crate::lockfile::Lockfile;
use crate::manifest::{Manifest, Source};
use crate::project::{self, Project};
use crate::workspace::{self, Graph};

/// Each round finds at least one more library, so this is far more than any workspace takes.
const MAX_ROUNDS: usize = 200;

/// A library's dependency on the runtime, on one of our libraries or on an SDK.
struct Need {
    library: Manifest,
    requirement: VersionReq,
}

/// The needs for each crate, by its name. The one for the highest version is last.
type Needs = BTreeMap<String, Vec<Need>>;

impl Need {
    fn describe(&self) -> String {
        let name = self.library.name().unwrap_or_default();
        format!("`{name}` needs {}", self.requirement)
    }

    /// Orders needs, in the same way on every machine.
    fn rank(&self) -> impl Ord + use<> {
        let lowest = self.requirement.comparators.first();
        let lowest = lowest.map(|it| (it.major, it.minor, it.patch));
        let (name, version) = (self.library.name(), self.library.version());
        (
            lowest,
            name.map(str::to_owned),
            Version::parse(version).ok(),
        )
    }
}

/// Lists what the local libraries in a graph need, and what the `remote` ones do.
fn needs(sdk_dir: &SdkDir, graph: &Graph, remote: &[Manifest]) -> Result<Needs> {
    let mut needs = Needs::new();
    for library in graph.crates.iter().chain(remote) {
        // Cargo resolves what a crate's tests use only if it is a member.
        let is_member = || workspace::root(library).is_ok_and(|it| it.dir == sdk_dir.workspace);
        for it in workspace::dependencies(library)? {
            if it.is_patched() && (!it.is_dev() || is_member()) {
                let text = it.version.as_deref().unwrap_or("*");
                let requirement = VersionReq::parse(text).with_context(|| {
                    let path = library.path();
                    format!(
                        "{}: the version of `{}` is invalid",
                        path.display(),
                        it.key()
                    )
                })?;
                needs.entry(it.package).or_default().push(Need {
                    library: library.clone(),
                    requirement,
                });
            }
        }
    }
    (needs.values_mut()).for_each(|it| it.sort_by_cached_key(Need::rank));
    Ok(needs)
}

/// Patches in all that the workspace's libraries need, and nothing else. `added` are the packages
/// that the engine has delivered and not yet listed.
///
/// If Cargo fails for another reason, that is left for the next call of Cargo to report.
pub fn link(sdk_dir: &SdkDir, project: &Project, added: &[Added]) -> Result<()> {
    let graph = sdk_dir.graph()?;
    if !resolve::may_have_libraries(&graph)? {
        return Ok(());
    }
    // Cargo would stop at a patch whose crate is missing, before it names any library.
    for it in &graph.patches {
        let is_lost = |dir: &PathBuf| sdk_dir.holds(dir) && graph.missing.contains(dir);
        if it.dir.as_ref().is_some_and(is_lost) {
            patch::remove(&sdk_dir.workspace, &it.package)?;
        }
    }

    let (mut remote, mut supplied) = (Vec::<Manifest>::new(), None);
    for _ in 0..MAX_ROUNDS {
        let resolution = resolve::libraries(&sdk_dir.package)?;
        let (is_resolved, lock) = (
            resolution.failure.is_none(),
            Lockfile::read(&sdk_dir.workspace),
        );
        // A resolution leaves out the libraries for other systems, which the lock file has.
        remote.retain(|old| {
            let is_locked = !is_resolved || lock.has(old.name().unwrap_or_default());
            is_locked
                && resolution
                    .libraries
                    .iter()
                    .all(|new| new.name() != old.name())
        });
        remote.extend(resolution.libraries);
        remote.sort_by(|a, b| a.dir.cmp(&b.dir));
        remote.dedup_by(|a, b| a.dir == b.dir);

        let needs = needs(sdk_dir, &graph, &remote)?;
        let dirs = Some(Vec::from_iter(remote.iter().map(|it| it.dir.clone())));
        if supplied == dirs || (is_resolved && needs.is_empty()) {
            for it in sdk_dir.graph()?.patches.iter().filter(|_| is_resolved) {
                if !needs.contains_key(&it.package) || !lock.has(&it.package) {
                    patch::remove(&sdk_dir.workspace, &it.package)?;
                }
            }
            return Ok(());
        }
        for (name, needs) in &needs {
            supply(sdk_dir, project, added, name, needs)?;
        }
        supplied = dirs;
    }
    bail!("Cargo chooses other libraries each time; give each an exact version in Cargo.toml")
}

/// Gets the schemas that libraries bring, for the patched SDKs that lack theirs and `is_wanted` picks.
pub fn restore(
    sdk_dir: &SdkDir,
    project: &Project,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<()> {
    let graph = sdk_dir.graph()?;
    let listings = listings::all(sdk_dir, project)?;
    let is_lacking = |dir: &PathBuf| {
        let is_sdk = sdk_dir.holds(dir) && *dir != sdk_dir.runtime;
        let is_chosen = committed::file(dir).is_file() || listings.iter().any(|it| it.dir == *dir);
        is_sdk && is_wanted(dir) && !is_chosen && !dir.join(SCHEMA_FILE).is_file()
    };
    let mut lacking = graph.patches.clone();
    lacking.retain(|it| it.dir.as_ref().is_some_and(is_lacking));
    if lacking.is_empty() {
        return Ok(());
    }
    let resolution = resolve::libraries(&sdk_dir.package)?;
    if let Some(errors) = resolution.failure {
        bail!("{}", errors.trim().trim_start_matches("error: "));
    }
    let needs = needs(sdk_dir, &graph, &resolution.libraries)?;
    for it in lacking {
        if let Some(needs) = needs.get(&it.package) {
            bring(sdk_dir, &it.package, needs, it.dir)?;
        }
    }
    Ok(())
}

/// Patches in the crate `name`, at a version that meets all these needs.
fn supply(
    sdk_dir: &SdkDir,
    project: &Project,
    added: &[Added],
    name: &str,
    needs: &[Need],
) -> Result<()> {
    let meets = |version: &str| {
        let version = Version::parse(version);
        version.is_ok_and(|version| needs.iter().all(|it| it.requirement.matches(&version)))
    };
    let wishes = || Vec::from_iter(needs.iter().map(Need::describe)).join(", and ");
    let set = |source: &Source| {
        let _lock = sdk_dir.lock()?;
        patch::set(&sdk_dir.workspace, name, source)
    };

    if let Some(folder) = runtime::folder(name) {
        ensure!(
            meets(VERSION),
            "this release of pulumi-language-rust has {name} {VERSION}, but {}. Upgrade whichever \
             is behind",
            wishes()
        );
        let dir = crate::files::join(&sdk_dir.runtime, folder);
        return set(&sdk_dir.source(&dir, &format!("={VERSION}")));
    }

    let stem = dir::stem(name);
    let chosen = chosen(sdk_dir, project, added, name)?;
    if let Some(sdk) = chosen.iter().find(|it| meets(it.version())) {
        return set(&Source::Folder(sdk.dir.clone()));
    }
    if let Some(sdk) = chosen.first() {
        bail!(
            "the program has the SDK of {stem} {}, but {}. They must share one SDK, so move the \
             program or the library to a version that fits",
            link::release(sdk.version()),
            wishes()
        );
    }
    let old = patch::find(&sdk_dir.workspace, name)?.and_then(|it| it.dir);
    let dir = bring(sdk_dir, name, needs, old.filter(|it| sdk_dir.holds(it)))?;
    set(&Source::Folder(dir.clone()))?;
    super::sync(project, &[], added)?;
    ensure!(
        meets(Manifest::load(&dir)?.version()),
        "no one SDK of {stem} fits every library: {}. Move them to versions that agree",
        wishes()
    );
    Ok(())
}

/// Reads the SDKs with the crate name `name` whose version the workspace itself has decided.
fn chosen(
    sdk_dir: &SdkDir,
    project: &Project,
    added: &[Added],
    name: &str,
) -> Result<Vec<Manifest>> {
    let (mut graph, listings) = (sdk_dir.graph()?, listings::all(sdk_dir, project)?);
    let is_chosen = |dir: &PathBuf| {
        let is_listed = listings.iter().any(|it| it.dir == *dir);
        let is_added = added.iter().any(|it| it.dir == *dir);
        is_listed || is_added || !sdk_dir.holds(dir) || committed::file(dir).is_file()
    };
    // A patch may be left from before the programs were upgraded, so it counts last.
    let patches = std::mem::take(&mut graph.patches).into_iter();
    let mut dirs = dir::used_by(&graph, name)?;
    if dirs.is_empty() {
        dirs.extend(
            patches
                .filter(|it| it.package == name)
                .filter_map(|it| it.dir),
        );
    }
    dirs.retain(is_chosen);
    dirs.iter().map(|dir| Manifest::load(dir)).collect()
}

/// Loads the schema of the crate `name` from a library that needs it, and returns the folder of its
/// SDK. `current` is the folder that is patched in now.
fn bring(
    sdk_dir: &SdkDir,
    name: &str,
    needs: &[Need],
    current: Option<PathBuf>,
) -> Result<PathBuf> {
    let folder = |major| match &current {
        Some(dir) if sdk_dir.is_frozen => dir.clone(),
        _ => sdk_dir.default_folder(name, major),
    };
    for Need { library, .. } in needs.iter().rev() {
        let is_project = project::is_project(&library.dir);
        let project = is_project.then(|| Project::around(&library.dir));
        if let Some(project) = project.transpose()?.flatten() {
            let mut packages = project.packages()?.into_iter();
            let listed = packages.find(|(package, _)| names::crate_name(package) == name);
            // The engine would build a plugin's folder in place, and it is not ours to change.
            if let Some((package, listed)) =
                listed.filter(|it| !fetch::is_local(&project, &it.1.source))
            {
                let is_here = |dir: &&PathBuf| {
                    origin::read(dir).listed.as_ref() == Some(&listed)
                        && dir.join(SCHEMA_FILE).is_file()
                };
                if let Some(dir) = current.as_ref().filter(is_here) {
                    return Ok(dir.clone());
                }
                let delivery = fetch::fetch(&project, &package, sdk_dir.is_frozen)?;
                let _lock = sdk_dir.lock()?;
                let dir = folder(load::major(&delivery.dir)?);
                return load::receive_listed(&delivery.dir, &dir, &project, &package).map(|()| dir);
            }
        }
        // In git, a member's schemas may be at the root of its workspace.
        let root = workspace::root(library).map(|it| it.dir);
        for place in [library.dir.clone()].into_iter().chain(root) {
            let _lock = sdk_dir.lock()?;
            if let Some(dir) = load::receive_committed(&place, name, folder)? {
                return Ok(dir);
            }
        }
    }
    let (stem, needs) = (dir::stem(name), needs.iter().map(Need::describe));
    bail!(
        "the SDK of {stem} is missing: {}, and does not say where the package comes from. Add it \
         to the program, as with `cargo pulumi add {stem}`",
        Vec::from_iter(needs).join(", and ")
    )
}
