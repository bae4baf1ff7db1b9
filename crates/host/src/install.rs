//! Brings a project to where it can be built.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use pulumi_proto::pulumirpc::InstallDependenciesRequest;

use crate::manifest::Manifest;
use crate::project::Project;
use crate::sdks::committed::Added;
use crate::sdks::dir::Home;
use crate::server::lock;
use crate::{cargo, sdks, workspace};

/// Links the crates in `dirs`, and restores the others. Returns what the user should know.
pub async fn link(
    project: Project,
    dirs: Vec<PathBuf>,
    added: Arc<Mutex<Vec<Added>>>,
) -> Result<String> {
    if project.binary.is_some() && project.package_dir().is_none() {
        return Ok(String::new());
    }
    tokio::task::spawn_blocking(move || sdks::link::link(&project, &dirs, &mut lock(&added)))
        .await?
}

/// Restores the runtime and the SDKs, and downloads the other crates.
pub async fn install(
    project: Project,
    added: Arc<Mutex<Vec<Added>>>,
    request: &InstallDependenciesRequest,
    mut show: impl FnMut(&[u8]),
) -> Result<()> {
    let project = project.with_main()?;
    link(project.clone(), Vec::new(), added.clone()).await?;
    if project.binary.is_some() {
        return Ok(());
    }
    let package = project.package()?;
    let home = Home::of(&package, Some(&project.root))?;
    // A fresh clone is restored one package, or one project, at a time: what is missing may be next.
    if let Err(missing) = sdks::ensure_present(&project, &home.graph()?) {
        let own = sdks::ensure_present(&project, &workspace::graph([package.dir])?);
        if own.is_err() && home.dir.starts_with(&project.root) && lock(&added).is_empty() {
            return own;
        }
        // The engine installs a plugin just before it generates the SDK that is missing.
        if !(request.is_plugin && own.is_ok()) {
            show(format!("note: {missing}\n").as_bytes());
        }
        return Ok(());
    }
    let mut cargo = cargo::command(&package.dir);
    cargo.args(["fetch", "--target=host-tuple"]);
    if request.is_terminal {
        cargo.arg("--color=always");
    }
    let fetched = cargo::stream(&mut cargo, show).await?;
    fetched.map(drop).context("`cargo fetch` failed")
}

/// `pulumi new` puts the project's name into a template's files, but Cargo allows fewer names.
pub fn finish_template(project: &Project) -> Result<()> {
    let Some(dir) = project.package_dir() else {
        return Ok(());
    };
    Manifest::edit(dir, |manifest| {
        let Some(name) = manifest.name() else {
            return Ok(());
        };
        manifest.set(&["package"], "name", package_name(name))
    })
}

/// A name for a Cargo package that is as close to a project's as it can be.
pub fn package_name(project: &str) -> String {
    let mut legal = project.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    if !legal.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        legal.insert_str(0, "program-");
    }
    legal
}
