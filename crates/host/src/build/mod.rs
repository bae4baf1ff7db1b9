//! Builds a program from the sources as they are now.
//!
//! Cargo knows a local crate by its path and judges its files by their times, so it can take an old
//! build, or another project's, for a current one. Two rules prevent that. [`sources`] judges the
//! user's crates by content, and [`cache`] shares between projects only the crates whose version
//! stands for their content.

mod cache;
mod messages;
mod sources;

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::process::Command;
use tokio::task::spawn_blocking;

use crate::cargo::{self, Package, Target};
use crate::files;
use crate::manifest::Manifest;
use crate::project::Project;
use crate::sdks::{checksum, stamp};
use crate::workspace::{self, Graph};
use cache::Cache;
use messages::Unit;
use sources::Sources;

const LOCK_POLL: Duration = Duration::from_millis(50);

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
    let metadata = cargo::metadata(&manifest.dir).await?;
    let package = (metadata.packages.iter())
        .find(|package| package.manifest_path == manifest.path())
        .with_context(|| format!("Cargo finds no package in {}", manifest.dir.display()))?;
    let bin = choose_bin(project, package)?;

    // Packages may share a name and a target folder, so each has a folder of its own in there.
    let place = files::digest([manifest.dir.as_os_str().as_encoded_bytes()]);
    let folder = format!("pulumi/{}-{place}", package.name);
    let output_dir = metadata.target_directory.join(&folder);
    let cargo_build_dir = (metadata.build_directory).unwrap_or(metadata.target_directory);
    let state_dir = cargo_build_dir.join(&folder);
    let cache = Cache::from_env()?;
    // With Microsoft's linker even an intermediate executable has no hash in its name.
    let build_dir = match cache.is_some() || cfg!(windows) {
        true => state_dir.join("build"),
        false => cargo_build_dir,
    };
    let lock = lock(&state_dir).await?;

    let root = workspace::root(manifest)?;
    let configuration = cargo::configuration(&manifest.dir);
    // Naming a target changes every artifact's name, so it is named only to override another.
    let overrides_target = std::env::var_os("CARGO_BUILD_TARGET").is_some()
        || (configuration.iter()).any(|it| it.get(&["build", "target"]).is_some());
    let cargo = |subcommand: &str| {
        let mut cargo = cargo::command(&manifest.dir);
        cargo.args([subcommand, "--package", &package.id]);
        cargo.args(overrides_target.then_some(cargo::THIS_MACHINE));
        cargo
    };

    let mut patched = workspace::graph(configuration.iter().chain([&root]).flat_map(patches))?;
    // Another project's libraries may have brought SDKs that this one never compiles.
    patched.crates.retain(|it| !stamp::needs_restoring(it));
    let (crates, built) = (graph.crates.clone(), build_dir.clone());
    let open = move || Sources::open(&state_dir, built, root, crates, patched.crates);
    let mut sources = spawn_blocking(open).await?;

    if let Some(cache) = cache.clone().filter(|_| sources.dependencies_changed()) {
        let mut tree = cargo("tree");
        tree.args(cache::TREE_FLAGS);
        let tree = run(&mut tree).await?;
        if !tree.status.success() {
            return Ok(None);
        }
        let build_dir = build_dir.clone();
        spawn_blocking(move || cache.restore(&tree.stdout, &build_dir)).await??;
    }

    let units = loop {
        let mut cargo = cargo("build");
        cargo.args(["--message-format=json-render-diagnostics", "--bin", bin]);
        cargo.arg("--target-dir").arg(&output_dir);
        // The second setting decides what the paths in the list of sources are relative to.
        for (key, dir) in [("build-dir", &build_dir), ("dep-info-basedir", &output_dir)] {
            let dir = toml_edit::Value::from(&*dir.to_string_lossy());
            cargo.arg(format!("--config=build.{key}={dir}"));
        }
        cargo.args(profile_flags(&sources, graph, debug));

        sources.before_build()?;
        let built = run(&mut cargo).await?;
        let units = messages::units(&built.stdout);
        if cache.is_some() {
            cache::record(&build_dir, sources.shareable(&units))?;
        }
        let executable = units.iter().rfind(|it| it.package_id == package.id);
        let executable = executable.and_then(|it| it.executable.clone());
        let executable = executable.filter(|_| built.status.success());
        if sources.after_build(executable.as_deref(), &output_dir, &units)? {
            break executable.map(|path| (path, units));
        }
    };
    let Some((path, units)) = units else {
        return Ok(None);
    };
    if let Some(cache) = cache.filter(|_| sources.may_share()) {
        let units: Vec<Unit> = sources.shareable(&units).cloned().collect();
        spawn_blocking(move || cache.save(&build_dir, &units)).await?;
    }
    let lock = Some(lock);
    Ok(Some(Executable { path, lock }))
}

/// Waits until no other run builds or starts this package.
async fn lock(dir: &Path) -> Result<File> {
    let path = dir.join("lock");
    let failed = || {
        let path = path.display();
        format!("cannot lock {path}; set CARGO_TARGET_DIR to build in another folder")
    };
    let file = std::fs::create_dir_all(dir).and_then(|()| File::create(&path));
    let file = file.with_context(failed)?;
    // A blocking wait could not be cancelled.
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
            locked => return locked.with_context(failed).map(|()| file),
        }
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

fn choose_bin<'a>(project: &Project, package: &'a Package) -> Result<&'a str> {
    let is_bin = |target: &&Target| target.kind.iter().any(|kind| kind == "bin");
    let bins: Vec<_> = package.targets.iter().filter(is_bin).collect();
    let names: Vec<_> = bins.iter().map(|bin| format!("`{}`", bin.name)).collect();
    let (name, names) = (&package.name, names.join(", "));
    let file = project.file;
    let bin = match (&project.bin, &package.default_run, &bins[..]) {
        (_, _, []) => bail!("the package `{name}` has no binary to run; add src/main.rs"),
        (Some(wanted), ..) => bins
            .iter()
            .find(|bin| bin.name == *wanted)
            .with_context(|| {
                format!(
                    "`runtime.options.bin` in {file} is `{wanted}`, but `{name}` has only {names}"
                )
            })?,
        _ if project.main.is_file() => {
            let main = project.main.display();
            (bins.iter().find(|bin| bin.src_path == project.main)).with_context(|| {
                format!("`main` in {file} is {main}, which is not the source of {names}")
            })?
        }
        (_, Some(default), _) => return Ok(default),
        (.., [only]) => only,
        _ => bail!(
            "the package `{name}` has several binaries: {names}. Name the program with \
             `runtime.options.bin` in {file}, or `default-run` in Cargo.toml"
        ),
    };
    Ok(&bin.name)
}
