//! Builds a project's program, and no other project's.
//!
//! Cargo names a local crate's artifacts after its path within the workspace, and judges them by
//! file times. In a shared target directory it therefore takes one project's `infra` for another's,
//! and it gives their executables one path. So each local crate is built under a name that is
//! particular to its workspace, and each package has its own folder for executables. Registry
//! crates and sealed ones (see `sdks::sealed`) are still compiled once for all.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::cargo::{self, Package, Target};
use crate::manifest::Manifest;
use crate::project::Project;
use crate::sdks::checksum;
use crate::workspace::{self, Graph};

/// Names another folder for the shared cache, or is `off`.
const CACHE_VAR: &str = "PULUMI_RUST_BUILD_CACHE";

/// What this crate reads of a message from `cargo build`.
#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    target: Target,
    executable: PathBuf,
}

/// Returns the executable, or nothing if the build failed and Cargo has said why.
pub async fn build(
    project: &Project,
    manifest: &Manifest,
    graph: &Graph,
    debug: bool,
) -> Result<Option<PathBuf>> {
    let sealed = graph.crates.iter().filter(|it| checksum::is_sealed(it));
    let sealed: Vec<_> = sealed.map(|it| it.dir.clone()).collect();
    let intact = tokio::task::spawn_blocking(move || checksum::are_intact(sealed));
    let metadata = cargo::metadata(&manifest.dir, &["--no-deps"]).await?;
    let package = (metadata.packages.iter())
        .find(|package| package.manifest_path == manifest.path())
        .with_context(|| format!("Cargo finds no package in {}", manifest.dir.display()))?;
    let bin = choose_bin(project, package)?;

    let root = &metadata.workspace_root;
    let own = format!("pulumi/{}-{:016x}", package.name, identity(&manifest.dir));
    let executables = metadata.target_directory.join(own);
    let mut intermediates = metadata
        .build_directory
        .unwrap_or(metadata.target_directory);
    // An edited SDK keeps its seal, and other projects would take its build for their own.
    if intermediates == root.join("target") && intact.await? {
        intermediates = shared_cache()?.unwrap_or(intermediates);
    }
    // With Microsoft's linker even an intermediate executable has no hash in its name.
    if cfg!(windows) {
        intermediates = executables.clone();
    }
    let intermediates = toml_edit::Value::from(&*intermediates.to_string_lossy());

    let mut cargo = cargo::command(&manifest.dir);
    cargo
        .args(["build", "--message-format=json-render-diagnostics"])
        .arg(format!("--package={}", package.id))
        .arg(format!("--bin={bin}"))
        .arg("--target-dir")
        .arg(executables)
        .arg(format!("--config=build.build-dir={intermediates}"));
    // A crate's profile is part of its artifacts' names, and this is the one setting that takes any
    // number. It is only a ceiling, so a large one changes nothing else.
    let salt = (identity(root) % (1 << 30)) + 256;
    for name in confusable(manifest, graph, root)? {
        let name = toml_edit::Key::new(name);
        cargo.arg(format!(
            "--config=profile.dev.package.{name}.codegen-units={salt}"
        ));
    }

    // Only for the user's own crates, so that their dependencies are not compiled again.
    let own = graph.crates.iter().filter(|it| !checksum::is_sealed(it));
    for name in own.filter_map(Manifest::name).filter(|_| debug) {
        let name = toml_edit::Key::new(name);
        for setting in ["debug=true", "opt-level=0", "strip=false"] {
            cargo.arg(format!("--config=profile.dev.package.{name}.{setting}"));
        }
    }

    let mut said_more = false;
    let show = |line: &[u8]| {
        said_more |= !String::from_utf8_lossy(line).contains("Finished");
        if said_more {
            let _ = std::io::stderr().write_all(line);
        }
    };
    let Some(messages) = cargo::stream(&mut cargo, show).await? else {
        return Ok(None);
    };
    (messages.rsplit(|byte| *byte == b'\n'))
        .filter_map(|line| serde_json::from_slice::<Artifact>(line).ok())
        .find(|artifact| artifact.package_id == package.id && artifact.target.name == bin)
        .map(|artifact| Some(artifact.executable))
        .with_context(|| format!("Cargo reported no executable for `{bin}`"))
}

/// Where projects that have chosen no folder of their own share what they compile, if anywhere.
fn shared_cache() -> Result<Option<PathBuf>> {
    Ok(match std::env::var_os(CACHE_VAR) {
        // Cargo fills in this template.
        None => Some("{cargo-cache-home}/pulumi-build".into()),
        Some(off) if off == "off" => None,
        Some(dir) => Some(std::path::absolute(dir).context(CACHE_VAR)?),
    })
}

/// Tells a folder from every other, including one that had its path before it.
fn identity(dir: &Path) -> u64 {
    let created = dir.metadata().and_then(|metadata| metadata.created());
    let age = created
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let hash = Sha256::new()
        .chain_update(dir.as_os_str().as_encoded_bytes())
        .chain_update(age.unwrap_or_default().as_nanos().to_le_bytes())
        .finalize();
    u64::from_le_bytes(std::array::from_fn(|at| hash[at]))
}

/// The crates that Cargo could take for another workspace's. Those outside the workspace's folder
/// are not among them, because it names them after their absolute paths.
fn confusable(package: &Manifest, graph: &Graph, root: &Path) -> Result<Vec<String>> {
    let top = workspace::root(package)?;
    let patches = top.keys(&["patch"]).into_iter();
    let patches = patches.flat_map(|source| top.listed(&["patch", source]));
    let patched = workspace::graph(patches.filter_map(|patch| patch.dir))?;
    let local = graph.crates.iter().chain(&patched.crates);
    Ok(local
        .filter(|local| local.dir.starts_with(root) && !checksum::is_sealed(local))
        .filter_map(|local| local.name().map(str::to_owned))
        .collect())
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
