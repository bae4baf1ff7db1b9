//! The language host and `cargo pulumi`.

mod building;
mod cache;
#[cfg(unix)]
mod clones;
#[cfg(target_os = "linux")]
mod debugger;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod early;
mod failures;
mod groups;
#[cfg(unix)]
mod installing;
mod libraries;
mod packages;
#[cfg(unix)]
mod plugins;
#[cfg(unix)]
pub mod processes;
mod protocol;
#[cfg(unix)]
mod published;
#[cfg(unix)]
mod registry;
#[cfg(unix)]
mod rollback;
#[cfg(unix)]
mod settings;
#[cfg(unix)]
mod sharing;
mod staleness;
mod templates;
mod workspaces;

use std::path::Path;

use serde_json::json;
use testbed::{CommandExt, Project, Result, Run, SandboxProvider};

/// The schema of a provider with one resource, `Shelf`, in each of these modules.
fn shop(version: &str, modules: &[&str]) -> String {
    let properties =
        json!({"label": {"type": "string"}, "place": {"$ref": "#/types/shop:index:Place"}});
    let shelf = json!({"inputProperties": properties, "properties": properties});
    let resources = modules
        .iter()
        .map(|module| (format!("shop:{module}:Shelf"), shelf.clone()));
    json!({
        "name": "shop",
        "version": version,
        "resources": serde_json::Map::from_iter(resources),
        "types": {"shop:index:Place": {"type": "object", "properties": {"aisle": {"type": "string"}}}},
    })
    .to_string()
}

/// Gives the project's engine a provider for version 1.0.0 of `shop`.
fn serve_shop(project: &mut Project) -> Result<SandboxProvider> {
    let schema = project.scratch().join("served.json");
    std::fs::write(&schema, shop("1.0.0", &["stock"]))?;
    let provider = SandboxProvider::start("shop", &schema, "dev")?;
    provider.attach(project);
    Ok(provider)
}

/// `pulumi install` ignores `PATH`, and would download any plugin that is not installed.
fn install_plugin(project: &Project, name: &str, version: &str, file: &Path) -> Result<()> {
    let mut install = project.pulumi_command(&["plugin", "install", "resource", name, version]);
    install.arg("--file").arg(file).capture()?.ok().map(drop)
}

/// Installs version 1.0.0 of `shop` as a plugin.
#[cfg(unix)]
fn install_shop(project: &Project) -> Result<()> {
    install_served(project, "shop", "1.0.0", &shop("1.0.0", &["stock"]))
}

/// Installs a plugin that serves a schema.
#[cfg(unix)]
fn install_served(project: &Project, name: &str, version: &str, json: &str) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let serve = testbed::checkout::build_example("serve", "dev")?;
    let dir = project.scratch().join(format!("served-{name}-{version}"));
    let plugin = format!("pulumi-resource-{name}");
    let [schema, plugin, store] = ["schema.json", &plugin, "store"].map(|name| dir.join(name));
    testbed::files::write(&schema, json)?;
    let script = format!("#!/bin/sh\nexec {serve:?} {schema:?} {store:?}\n");
    std::fs::write(&plugin, script)?;
    std::fs::set_permissions(&plugin, PermissionsExt::from_mode(0o755))?;
    install_plugin(project, name, version, &plugin)
}

/// Adds a package from a schema file that does not outlive the command.
fn add_schema(project: &Project, dir: &str, schema: &str) -> Result<Run> {
    let file = project.scratch().join("schema.json");
    std::fs::write(&file, schema)?;
    let mut add = project.command("pulumi");
    let run = add
        .args(["package", "add"])
        .arg(&file)
        .current_dir(project.dir().join(dir))
        .capture();
    std::fs::remove_file(file)?;
    run
}

/// A program with this body.
fn program(body: &str) -> String {
    format!(
        "use pulumi::prelude::*;\n\n#[pulumi::main]\nasync fn main(ctx: Context) -> Result<()> {{\n    \
         {body}\n    Ok(())\n}}\n"
    )
}

/// Updates the stack, and returns its output `who`.
fn deployed(project: &Project) -> Result<serde_json::Value> {
    project.up()?;
    Ok(project.outputs()?["who"].take())
}

/// Changes a file and sets its time back, as restoring a backup or unpacking an archive does.
fn edit_unnoticed(project: &Project, path: &str, old: &str, new: &str) -> Result<()> {
    let modified = project.dir().join(path).metadata()?.modified()?;
    project.edit(path, old, new)?;
    let file = std::fs::File::options()
        .write(true)
        .open(project.dir().join(path))?;
    Ok(file.set_modified(modified)?)
}

/// A program that exports an expression as `who`.
fn exporting(expression: &str) -> String {
    program(&format!("ctx.export(\"who\", {expression});"))
}

#[track_caller]
fn assert_says(run: &Run, text: &str) {
    assert!(run.text().contains(text), "expected `{text}`, but {run}");
}

#[track_caller]
fn assert_silent_on(run: &Run, text: &str) {
    assert!(
        !run.text().contains(text),
        "did not expect `{text}`, but {run}"
    );
}

fn git(project: &Project, args: &[&str]) -> Result<Run> {
    project.command("git").args(args).capture()?.ok()
}

/// Commits all of the project, in a repository that is made if need be.
#[cfg(unix)]
fn commit(project: &Project) -> Result<()> {
    git(project, &["init"])?;
    git(project, &["add", "."])?;
    let author = ["-c", "user.name=test", "-c", "user.email=test@invalid"];
    let commit = ["commit", "--no-gpg-sign", "--allow-empty", "--message=Test"];
    git(project, &[&author[..], &commit].concat()).map(drop)
}

/// Requires that git sees no change since the last commit, and no new file.
#[cfg(unix)]
#[track_caller]
fn assert_unchanged(project: &Project) -> Result<()> {
    let status = git(project, &["status", "--porcelain"])?.stdout;
    assert_eq!(status, "", "{}", git(project, &["diff"])?.stdout);
    Ok(())
}

/// Stages the project, and replaces it with a clone of that, keeping only its build folder.
fn reclone(project: &Project) -> Result<()> {
    let git = |args: &[&str]| git(project, args);
    git(&["init"])?;
    git(&["add", "."])?;
    git(&["clean", "-xdff", "--exclude=/target"])?;
    let here = project.scratch().to_string_lossy();
    for file in git(&["ls-files"])?.stdout.lines() {
        assert!(
            !project.read(file)?.contains(&*here),
            "{file} holds an absolute path"
        );
    }
    Ok(())
}
