//! Builds a program from the sources as they are now.
//!
//! Cargo knows a local crate by its path and judges its files by their times, so it can take an old
//! build, or another project's, for a current one. Two rules prevent that. [`sources`] judges the
//! user's crates by content, and [`cache`] shares between projects only the crates whose version
//! stands for their content.
//!
//! The rest only saves time. [`layout`] keeps what Cargo says of a package, [`early`] calls Cargo
//! while the engine starts, [`receipt`] hands its result to the run, and [`seed`] passes the compiled
//! dependencies on to plain Cargo.

pub mod binary;
mod cache;
mod compiled;
pub mod early;
mod layout;
mod messages;
mod metadata;
mod receipt;
mod seed;
mod sources;

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::process::Command;
use tokio::task::spawn_blocking;

use crate::manifest::Manifest;
use crate::project::Project;
use crate::sdks::{checksum, stamp};
use crate::workspace::{self, Graph};
use crate::{cargo, files, progress};
use cache::Cache;
use compiled::Compiled;
use layout::Layout;
use messages::Unit;
use receipt::Receipt;
use sources::Sources;

/// How often to look at what cannot be waited for.
const POLL: Duration = Duration::from_millis(5);

/// The file that names the dependencies which were last offered to the cache and to plain Cargo.
const SHARED: &str = "shared.txt";

/// A program that is ready to be started.
pub struct Executable {
    pub path: PathBuf,
    /// Keeps another stack's build from replacing the file. Drop it once the program has started.
    pub lock: Option<File>,
}

/// Builds a package's program. Returns nothing if that failed and Cargo has said why.
pub async fn build(
    project: &Project,
    manifest: &Manifest,
    graph: &Graph,
    debug: bool,
) -> Result<Option<Executable>> {
    let layout = Layout::of(manifest).await?;
    let bin = layout.program(project)?;
    let lock = Some(lock(&layout.state_dir).await?);
    let receipt = Receipt::take(&layout)?.filter(|_| !debug);
    early::report(&layout)?;

    let mut build = Build::open(manifest, graph, &layout).await?;
    if let Some((receipt, engine)) = receipt.zip(early::parent()) {
        let inputs = receipt::inputs(engine, bin, &layout, &build.sources);
        if let Some(path) = receipt.executable(&inputs) {
            return Ok(Some(Executable { path, lock }));
        }
    }
    if !build.restore().await? {
        return Ok(None);
    }
    let purpose = if debug { Purpose::Debug } else { Purpose::Run };
    let Some(Built { path, units, .. }) = build.compile(bin, purpose).await? else {
        return Ok(None);
    };
    build.share(&units).await?;
    Ok(Some(Executable { path, lock }))
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Run,
    /// A run under a debugger.
    Debug,
    /// A build ahead of the run, which says nothing and changes no dependency.
    Early,
}

/// What a build that succeeded has left.
struct Built {
    /// The executable.
    path: PathBuf,
    units: Vec<Unit>,
    has_warnings: bool,
}

/// One build of a package, by a process that holds the package's lock.
struct Build<'a> {
    manifest: &'a Manifest,
    graph: &'a Graph,
    layout: &'a Layout,
    cache: Option<Cache>,
    /// The folder that Cargo is told to build in.
    build_dir: PathBuf,
    /// Whether plain Cargo is set to build for a target of its own.
    overrides_target: bool,
    sources: Sources,
}

impl<'a> Build<'a> {
    async fn open(manifest: &'a Manifest, graph: &'a Graph, layout: &'a Layout) -> Result<Self> {
        let cache = Cache::from_env()?;
        // With Microsoft's linker even an intermediate executable has no hash in its name.
        let build_dir = match cache.is_some() || cfg!(windows) {
            true => layout.state_dir.join("build"),
            false => layout.cargo_build_dir.clone(),
        };
        let root = workspace::root(manifest)?;
        let configuration = cargo::configuration(&manifest.dir);
        let overrides_target = std::env::var_os("CARGO_BUILD_TARGET").is_some()
            || (configuration.iter()).any(|it| it.get(&["build", "target"]).is_some());

        let sources = sources(&layout.state_dir, &build_dir, root, graph, &configuration).await?;
        Ok(Build {
            manifest,
            graph,
            layout,
            cache,
            build_dir,
            overrides_target,
            sources,
        })
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = cargo::command(&self.manifest.dir);
        cargo.args([subcommand, "--package", &self.layout.package_id]);
        // Naming a target changes every artifact's name, so it is named only to override another.
        cargo.args(self.overrides_target.then_some(cargo::THIS_MACHINE));
        cargo
    }

    /// Takes new dependencies from the cache. Returns `false` if Cargo has said why it cannot list them.
    async fn restore(&self) -> Result<bool> {
        let Some(cache) = (self.cache.clone()).filter(|_| self.sources.dependencies_changed())
        else {
            return Ok(true);
        };
        let tree = run(self.cargo("tree").args(cache::TREE_FLAGS)).await?;
        if !tree.status.success() {
            return Ok(false);
        }
        let build_dir = self.build_dir.clone();
        spawn_blocking(move || cache.restore(&tree.stdout, &build_dir)).await??;
        Ok(true)
    }

    /// Calls Cargo. Returns nothing if the build failed.
    async fn compile(&mut self, bin: &str, purpose: Purpose) -> Result<Option<Built>> {
        let (package, output_dir) = (&self.layout.package_id, &self.layout.output_dir);
        loop {
            let mut cargo = self.cargo("build");
            cargo.args(["--message-format=json-render-diagnostics", "--bin", bin]);
            cargo.arg("--target-dir").arg(output_dir);
            // The second setting decides what the paths in the list of sources are relative to.
            for (key, dir) in [
                ("build-dir", &self.build_dir),
                ("dep-info-basedir", output_dir),
            ] {
                let dir = toml_edit::Value::from(&*dir.to_string_lossy());
                cargo.arg(format!("--config=build.{key}={dir}"));
            }
            cargo.args(profile_flags(
                &self.sources,
                self.graph,
                purpose == Purpose::Debug,
            ));

            self.sources.before_build()?;
            let built = match purpose {
                Purpose::Early => cargo::stream(cargo.arg("--frozen"), |_| ()).await?,
                Purpose::Run | Purpose::Debug => run(&mut cargo).await?,
            };
            let units = messages::units(&built.stdout);
            if self.cache.is_some() {
                cache::record(&self.build_dir, self.sources.shareable(&units))?;
            }
            let executable =
                messages::executable(&units, package).filter(|_| built.status.success());
            if (self.sources).after_build(executable.as_deref(), output_dir, &units)? {
                let has_warnings = String::from_utf8_lossy(&built.stderr).contains("warning");
                return Ok(executable.map(|path| Built {
                    path,
                    units,
                    has_warnings,
                }));
            }
        }
    }

    /// Offers the dependencies of a build to other projects and to plain Cargo. A build that had
    /// nothing to do does not even look at the cache.
    async fn share(&self, units: &[Unit]) -> Result<()> {
        let shareable = self.sources.shareable(units).cloned().collect();
        let compiled = Compiled::new(self.build_dir.clone(), shareable);
        let Some(cache) = self.cache.clone().filter(|_| !compiled.is_empty()) else {
            return Ok(());
        };
        let (record, name) = (self.layout.state_dir.join(SHARED), compiled.name());
        let is_shared = files::holds(&record, name.as_bytes());
        let was_idle = !units.iter().any(Unit::is_new);
        if (is_shared && (was_idle || cache.mark_used(&compiled))) || !self.sources.may_share() {
            return Ok(());
        }
        let plain = (!self.overrides_target).then(|| self.layout.cargo_build_dir.clone());
        let share = move || {
            cache.save(&compiled);
            // If that fails, plain Cargo compiles for itself.
            match plain.is_none_or(|dir| seed::seed(&compiled, &dir).unwrap_or(true)) {
                true => files::write(&record, name.as_bytes()),
                false => Ok(()),
            }
        };
        spawn_blocking(share).await?
    }
}

/// Opens the record in `dir` of a graph's crates, and of those that are patched in.
async fn sources(
    dir: &Path,
    build_dir: &Path,
    root: Manifest,
    graph: &Graph,
    configuration: &[Manifest],
) -> Result<Sources> {
    let mut patched = workspace::graph(configuration.iter().chain([&root]).flat_map(patches))?;
    // Another project's libraries may have brought SDKs that this one never compiles.
    patched.crates.retain(|it| !stamp::needs_restoring(it));
    let (dir, build_dir, crates) = (dir.to_owned(), build_dir.to_owned(), graph.crates.clone());
    Ok(
        spawn_blocking(move || Sources::open(&dir, build_dir, root, crates, patched.crates))
            .await?,
    )
}

/// Waits until no other process builds or starts this package.
async fn lock(dir: &Path) -> Result<File> {
    // A blocking wait could not be cancelled.
    let poll = async {
        loop {
            match try_lock(dir)? {
                Some(lock) => return Ok(lock),
                None => tokio::time::sleep(POLL).await,
            }
        }
    };
    // An early build is silent, and after a change of toolchain it is a long one.
    progress::awaiting("Waiting for a build that is under way", poll).await
}

/// Takes the lock of [`lock`], if it is free.
fn try_lock(dir: &Path) -> Result<Option<File>> {
    let path = dir.join("lock");
    let failed = || {
        let path = path.display();
        format!("cannot lock {path}; set CARGO_TARGET_DIR to build in another folder")
    };
    let file = std::fs::create_dir_all(dir).and_then(|()| File::create(&path));
    let file = file.with_context(failed)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        locked => locked.with_context(failed).map(|()| Some(file)),
    }
}

/// Runs Cargo and shows what it says, unless that is only that it had nothing to do.
async fn run(cargo: &mut Command) -> Result<std::process::Output> {
    let mut said_more = false;
    let show = |line: &[u8]| {
        said_more |= !String::from_utf8_lossy(line).contains("Finished");
        if said_more {
            let _ = std::io::stderr().write_all(line);
        }
    };
    cargo::stream(cargo, show).await
}

/// Lists the folders that a manifest or a configuration file puts in place of other crates.
fn patches(file: &Manifest) -> Vec<PathBuf> {
    let sources = file.keys(&["patch"]).into_iter();
    let patches = sources.flat_map(|source| file.listed(&["patch", source]));
    let patches = patches.chain(file.listed(&["replace"]));
    let paths = file.strings(&["paths"]).into_iter();
    let paths = paths.map(|path| files::join(&file.dir, path));
    patches.filter_map(|it| it.dir).chain(paths).collect()
}

/// Returns the flags that set the profile of the user's crates, and leave their dependencies alone.
fn profile_flags(sources: &Sources, graph: &Graph, debug: bool) -> BTreeSet<String> {
    let flag = |name: &str, setting: &str| {
        let name = toml_edit::Key::new(name);
        format!("--config=profile.dev.package.{name}.{setting}")
    };
    // A crate's profile is part of its artifacts' names, and this is the one setting that takes any
    // number. It is only a ceiling, so a large one changes nothing else.
    let salt = format!("codegen-units={}", sources.salt());
    let mut flags = BTreeSet::from_iter(sources.names().map(|name| flag(name, &salt)));
    let own = graph.crates.iter().filter(|it| !checksum::is_present(it));
    for name in own.filter_map(Manifest::name).filter(|_| debug) {
        flags.extend(["debug=true", "opt-level=0", "strip=false"].map(|it| flag(name, it)));
    }
    flags
}
