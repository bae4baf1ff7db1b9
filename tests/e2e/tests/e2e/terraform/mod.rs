//! Real Terraform providers, through Pulumi's real bridge.
//!
//! The tests that need a server are ignored: `cargo xtask real` runs those.

mod adding;
mod aws;
mod postgresql;
mod random;

use std::env::consts::{ARCH, OS};
use std::path::Path;

use testbed::{CommandExt, Project, Result, files, processes, tools};

/// The bridge, at the version of a build from source. Without a version, the engine would go online.
const BRIDGE: &str = "terraform-provider@0.0.0-dev";

/// Makes a project in which the bridge is an installed plugin.
fn with_bridge(name: &str) -> Result<Project> {
    let project = Project::new(name)?;
    let mut install = project.pulumi_command(&["plugin", "install", "resource"]);
    install.args(BRIDGE.split('@')).arg("--file");
    install.arg(tools::bridge()?).capture()?.ok()?;
    Ok(project)
}

/// Puts a provider where the bridge keeps its downloads, so that it asks no registry for it.
fn download(project: &Project, address: &str, version: &str, executable: &Path) -> Result<()> {
    let os = OS.replace("macos", "darwin");
    let arch = ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let downloads = ".home/dynamic_tf_plugins/registry.opentofu.org";
    let dir = format!("{downloads}/{address}/{version}/{os}_{arch}");
    let name = executable.file_name().unwrap_or_default();
    files::copy(executable, &project.scratch().join(dir).join(name))
}

/// Imports a resource, and makes the program run the code that the engine prints for it.
fn import(project: &Project, token: &str, name: &str, id: &str) -> Result<Vec<String>> {
    let flags = ["--yes", "--skip-preview", "--protect=false"];
    let args = ["import", token, name, id, "--out=src/imported.rs"];
    let changes = project.steps(&[&args[..], &flags].concat())?.changes();
    let main = "#[pulumi::main]\nasync fn main";
    project.edit("src/imported.rs", main, "pub async fn declare")?;
    project.edit("src/main.rs", main, &format!("mod imported;\n{main}"))?;
    let call = "imported::declare(ctx.clone()).await?; Ok(())";
    project.edit("src/main.rs", "Ok(())", call)?;
    Ok(changes)
}

/// Returns these resources with an operation before each, as `Steps::changes` lists them.
fn each(op: &str, resources: &[&str]) -> Vec<String> {
    let mut steps = Vec::from_iter(resources.iter().map(|it| format!("{op} {it}")));
    steps.sort();
    steps
}

#[track_caller]
fn assert_no_process_is_left(project: &Project) {
    assert_eq!(processes::working_in(project.scratch()), []);
}
