//! Installing the language plugin, and which copy of it the engine and `doctor` choose.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use testbed::{CommandExt, Project, Result, checkout, files};

use super::{assert_says, assert_silent_on};

const PLUGIN: &str = "pulumi-language-rust";

/// Writes a script in the plugin's place, which notes that it was started and then becomes ours.
fn other_copy(project: &Project, dir: &Path) -> Result<PathBuf> {
    let (file, real) = (dir.join(PLUGIN), checkout::binaries()?.join(PLUGIN));
    let note = project.scratch().join("started");
    let script = format!("#!/bin/sh\nprintf %s \"$0\" >{note:?}\nexec {real:?} \"$@\"\n");
    files::write(&file, script)?;
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o755))?;
    Ok(file)
}

/// Requires that the engine starts `file`, and that `doctor` blames that one and gives `remedy`.
fn assert_both_choose(project: &Project, file: &Path, remedy: &str) -> Result<()> {
    project.pulumi(&["preview"])?.ok()?;
    assert_eq!(Path::new(&project.read("../started")?), file);
    let doctor = project.cargo_pulumi(&["doctor"])?.fails()?;
    let blame = format!("Pulumi runs {}, which is another build", file.display());
    assert_says(&doctor, &blame);
    assert_says(&doctor, remedy);
    Ok(())
}

#[test]
fn the_installed_plugin_gives_no_warning_and_doctor_knows_which_copy_runs() -> Result<()> {
    let bin = tempfile::tempdir()?;
    let tool = checkout::binaries()?.join("cargo-pulumi");
    std::os::unix::fs::symlink(tool, bin.path().join("cargo-pulumi"))?;
    let mut project = Project::with_binaries("test", bin.path())?;
    // The developer may have a copy on PATH.
    let path = project.command("printenv").arg("PATH").capture()?.stdout;
    let clean = std::env::split_paths(path.trim_end()).filter(|dir| !dir.join(PLUGIN).exists());
    let clean: Vec<_> = [bin.path().to_owned()].into_iter().chain(clean).collect();
    project.env("PATH", std::env::join_paths(clean)?);

    let missing = project.cargo_pulumi(&["doctor"])?.fails()?;
    assert_says(&missing, "Run `cargo pulumi install-plugin`");
    project.cargo_pulumi(&["install-plugin"])?.ok()?;

    let mut new = project.pulumi_command(&["new", "--yes", "--stack=dev"]);
    new.arg(checkout::root().join("crates/host/templates/program"));
    assert_silent_on(&new.capture()?.ok()?, "warn");
    assert!(project.read("Cargo.toml")?.contains("name = \"test\""));
    project.warm("")?;
    assert_silent_on(&project.up()?.run, "warn");
    assert_eq!(project.outputs()?["greeting"], "Hello, world!");
    assert_silent_on(&project.cargo_pulumi(&["doctor"])?.ok()?, "warn");
    let sandbox = project.cargo_pulumi(&["sandbox", "--", "preview"])?;
    assert_says(&sandbox.ok()?, "Hello, world!");

    // Each of these comes before the last. The engine passes over the two highest versions.
    let cache = project.scratch().join(".home/plugins");
    other_copy(&project, &cache.join("language-rust-v92.0.0-rc.1"))?;
    other_copy(&project, &cache.join("language-rust-v91.0.0"))?;
    files::write(&cache.join("language-rust-v91.0.0.partial"), "")?;
    let newer = other_copy(&project, &cache.join("language-rust-v90.0.0"))?;
    assert_both_choose(&project, &newer, "pulumi plugin rm language rust 90.0.0")?;

    let on_path = other_copy(&project, bin.path())?;
    assert_both_choose(&project, &on_path, "Take it off PATH")?;
    let shadowed = project.cargo_pulumi(&["install-plugin"])?.fails()?;
    assert_says(&shadowed, &format!("prefers {}", on_path.display()));
    project.env("PULUMI_IGNORE_AMBIENT_PLUGINS", "TRUE");
    assert_both_choose(&project, &newer, "pulumi plugin rm")?;

    let named = other_copy(&project, &project.scratch().join("named"))?;
    let plugins = "plugins:\n  languages:\n    - { name: rust, path: ../named }\n";
    project.write("Pulumi.yaml", project.read("Pulumi.yaml")? + plugins)?;
    assert_both_choose(&project, &named, "`plugins.languages`")
}
