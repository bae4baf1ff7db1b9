//! Builds a binary that is to be deployed, so that the same source gives the same bytes.
//!
//! That rules out the salt of [`sources`](mod@sources), which is part of every symbol's name. Here a new salt
//! only means that the user's crates are cleaned. All of a workspace's binaries share one build
//! folder, apart from the user's own.

mod recipe;
mod remap;
mod toolchain;

use std::path::Path;

use anyhow::{Context, Result, bail};

pub use recipe::Recipe;
pub use remap::become_rustc;

use super::{Executable, lock, messages, run, sources};
use crate::cargo::{self, Package};
use crate::lockfile::Lockfile;
use crate::manifest::Manifest;
use crate::{files, workspace};
use toolchain::Toolchain;

/// Builds a binary of the workspace that `program` is in. The result holds the lock on the build
/// folder, so no other build replaces the file until it is dropped.
pub async fn build(program: &Path, recipe: &Recipe) -> Result<Executable> {
    let target = recipe.target()?;
    let metadata = cargo::metadata(program).await?;
    let choose = |name: &str| format!(".package({name:?})");
    let package = find(
        &metadata.packages,
        &recipe.name,
        recipe.package.as_deref(),
        choose,
    )?;
    let manifest = Manifest::load(&files::join(&package.manifest_path, ".."))?;
    let (root, configuration) = (
        workspace::root(&manifest)?,
        cargo::configuration(&manifest.dir),
    );
    let toolchain = Toolchain::new(program, &manifest.dir, recipe.toolchain.as_deref());
    let compiler = toolchain.describe().await?;
    let uses_zig = toolchain::needs_zig(recipe, &compiler.host, &configuration)?;

    let place = files::digest([root.dir.as_os_str().as_encoded_bytes()]);
    let build_dir = (metadata.build_directory.as_ref()).unwrap_or(&metadata.target_directory);
    let dir = build_dir.join(format!("pulumi/binaries-{place}"));
    let lock = lock(&dir).await?;
    let remap = remap::environment(&root.dir, &dir, &compiler, &configuration)?;
    let cargo = |subcommand: &str| {
        let mut cargo = toolchain.command("cargo");
        cargo.arg(subcommand).envs(remap.iter().cloned());
        for folder in ["TARGET_DIR", "BUILD_BUILD_DIR", "BUILD_DEP_INFO_BASEDIR"] {
            cargo.env(format!("CARGO_{folder}"), &dir);
        }
        // What is compiled incrementally depends on what was compiled before.
        cargo.env("CARGO_INCREMENTAL", "0");
        cargo.arg(format!("--profile={}", recipe.profile));
        cargo
    };

    let (graph, root_dir) = (workspace::used_by(&manifest)?, root.dir.clone());
    let mut sources = sources(&dir, &dir, root, &graph, &configuration).await?;

    // It holds the salt with which this binary's crates were last known to be current.
    let marker = dir.join(format!("salt-{}", files::digest([format!("{recipe:?}")])));
    loop {
        let salt = sources.salt().to_string();
        if !files::holds(&marker, salt.as_bytes()) {
            let locked = Lockfile::read(&root_dir);
            let own = sources.names().filter(|name| locked.has(name));
            let mut clean = cargo("clean");
            clean.args(["--target", &target, "--package", &package.id]);
            cargo::output(clean.args(own.map(|name| format!("--package={name}")))).await?;
            files::write(&marker, salt.as_bytes())?;
        }

        let mut build = cargo(if uses_zig { "zigbuild" } else { "build" });
        build.args([
            "--message-format=json-render-diagnostics",
            "--package",
            &package.name,
        ]);
        build.args(recipe.flags(&target));
        sources.before_build()?;
        let built = run(&mut build).await?;
        let units = messages::units(&built.stdout);
        let path = messages::executable(&units, &package.id).filter(|_| built.status.success());
        let is_trusted = sources.after_build(path.as_deref(), &dir, &units)?;
        match path {
            Some(path) if is_trusted => {
                return Ok(Executable {
                    path,
                    lock: Some(lock),
                });
            }
            Some(_) => {}
            None => {
                // No list says what those libraries read, and another binary's build may come next.
                if units
                    .iter()
                    .any(|it| it.is_local() && it.fresh == Some(false))
                {
                    files::remove(&marker)?;
                }
                bail!("it does not build for {target}, as Cargo says");
            }
        }
    }
}

/// Finds the member that has a binary, among those called `member` if that is given. `choose` says
/// how the user names a member.
pub fn find<'a>(
    members: &'a [Package],
    binary: &str,
    member: Option<&str>,
    choose: fn(&str) -> String,
) -> Result<&'a Package> {
    let binaries = members.iter().flat_map(|package| {
        let binaries = package.targets.iter().filter(|it| it.is_bin());
        binaries.map(move |it| (package, &it.name))
    });
    let is_wanted = |(package, name): &(&Package, &String)| {
        *name == binary && member.is_none_or(|it| it == package.name)
    };
    let mut found = binaries.clone().filter(is_wanted).map(|it| it.0);
    let first = found.next().with_context(|| {
        let all = binaries
            .clone()
            .map(|(package, name)| match package.name == *name {
                true => format!("`{name}`"),
                false => format!("`{name}` in `{}`", package.name),
            });
        let all = Vec::from_iter(all).join(", ");
        format!("no member of the program's workspace has it. They have {all}")
    })?;
    if let Some(second) = found.next() {
        let (first, second) = (&first.name, &second.name);
        bail!(
            "both `{first}` and `{second}` have it. Choose one with `{}`",
            choose(first)
        );
    }
    Ok(first)
}
