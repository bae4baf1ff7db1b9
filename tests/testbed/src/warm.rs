//! Spares each scratch project the build of the runtime and its dependencies.
//!
//! Each starts with a copy of what an empty project built. In a shared target directory, tests
//! would queue on Cargo's lock and overwrite each other's programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use crate::{Project, cache, checkout, files};

/// No test may give its program this name, or it would find a build of it in its target.
const TEMPLATE: &str = "warm-template";

/// Gives the Cargo workspace in `dir` a target directory in which the runtime is built.
pub(crate) fn seed(dir: &Path) -> Result<()> {
    static READY: OnceLock<Result<PathBuf>> = OnceLock::new();
    let template = checkout::once(&READY, refresh)?;
    let _lock = cache::lock(&template.with_extension("lock"))?;
    seed_from(&template, dir)
}

/// Builds a new project with today's host, reusing what it can of the last one, and keeps it.
fn refresh() -> Result<PathBuf> {
    let template = checkout::binaries()?.join(TEMPLATE);
    let _lock = cache::lock(&template.with_extension("lock"))?;
    let project = Project::empty(TEMPLATE)?;
    project.scaffold()?;
    checkout::pin_versions(project.dir())?;
    if template.exists() {
        seed_from(&template, project.dir())?;
    }
    project.cargo(&["build"])?.ok()?;

    // It is put in place in one step, so that a killed run leaves no half of it.
    let staged = template.with_extension("new");
    for old in [&staged, &template].into_iter().filter(|old| old.exists()) {
        fs::remove_dir_all(old)?;
    }
    copy_with_times(project.dir(), &staged)?;
    fs::rename(staged, &template)?;
    Ok(template)
}

fn seed_from(template: &Path, dir: &Path) -> Result<()> {
    copy_with_times(&template.join("target"), &dir.join("target"))?;
    if !dir.join("Cargo.lock").exists() {
        checkout::pin_versions(dir)?;
    }
    Ok(())
}

fn copy_with_times(from: &Path, to: &Path) -> Result<()> {
    for file in files::list(from, &["incremental"])? {
        files::share_built(&from.join(&file), &to.join(&file))?;
    }
    Ok(())
}
