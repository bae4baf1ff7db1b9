//! `cargo xtask install-check`: installs the product in each way, and uses it as a new user would.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use testbed::{CommandExt, Project, Run, checkout};

use super::Options;
use super::archive::{self, VERSION};

/// Installs the last commit from a git URL and from an archive, deletes every copy of the source
/// that the binaries were built from, and uses them.
pub fn check(Options { profile }: &Options) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("install-").tempdir()?;
    let scratch = scratch.path();
    // Cargo names its own copies after the URL's last part, and this one is unique.
    let unique = scratch.file_name().context("the folder has no name")?;
    let clone = scratch.join(unique);
    let mut git = Command::new("git");
    git.args(["clone", "--quiet"]).arg(checkout::root());
    git.arg(&clone).show()?;

    let installed = checkout::cargo()
        .args([
            "install",
            "--locked",
            "--profile",
            profile,
            "pulumi-rs-host",
        ])
        .arg(format!("--git=file://{}", clone.display()))
        .arg("--root")
        .arg(scratch)
        .arg("--target-dir")
        .arg(checkout::root().join("target"))
        .show();
    forget_git_source(&unique.to_string_lossy())?;
    installed?;
    let providers = archive::build(profile)?;
    let archive = archive::pack(&clone, &scratch.join("bin"), &providers, scratch)?;
    std::fs::remove_dir_all(&clone)?;

    eprintln!("\nInstalled with `cargo install --git`:");
    try_as_a_new_user(&scratch.join("bin"))?;
    std::fs::remove_dir_all(scratch.join("bin"))?;

    eprintln!("\nInstalled from the archive:");
    let mut tar = Command::new("tar");
    tar.arg("-xzf").arg(archive).current_dir(scratch).show()?;
    let unpacked = scratch.join(archive::name());
    try_as_a_new_user(&unpacked)?;
    try_providers(&unpacked)?;
    eprintln!("\nBoth installations work.");
    Ok(())
}

/// Removes Cargo's copies of the repository named `name`.
fn forget_git_source(name: &str) -> Result<()> {
    let git = super::cargo_home()?.join("git");
    let copies = ["db", "checkouts"].map(|kind| std::fs::read_dir(git.join(kind)));
    for copy in copies.into_iter().flatten().flatten() {
        let copy = copy?;
        if copy.file_name().to_string_lossy().starts_with(name) {
            std::fs::remove_dir_all(copy.path())?;
        }
    }
    Ok(())
}

/// Starts a project, adds a package, deploys, and deploys again from a clone in another place.
fn try_as_a_new_user(binaries: &Path) -> Result<()> {
    let mut first = Project::with_binaries("demo", binaries)?;
    first.cargo_pulumi(&["doctor"])?.ok()?;
    first.scaffold()?;
    first.init_stack()?;
    first.up()?;
    let outputs = first.outputs()?;
    ensure!(outputs["greeting"] == "Hello, world!", "{outputs}");
    first.pulumi(&["stack", "rm", "--force", "--yes"])?.ok()?;

    first.copy_example("demo")?;
    first.pulumi(&["package", "add", "./acme.json"])?.ok()?;
    first.cargo_pulumi(&["use", "testing"])?.ok()?;
    deploy(&mut first)?;
    commit(&first, binaries)?;

    let mut second = Project::with_binaries("elsewhere", binaries)?;
    git(&second, &["clone", &first.dir().to_string_lossy(), "."])?;
    std::fs::rename(first.dir().join("target"), second.dir().join("target"))?;
    drop(first);
    second.pulumi(&["install", "--no-plugins"])?.ok()?;
    deploy(&mut second)?;
    let changed = git(&second, &["diff", "--stat"])?.stdout;
    ensure!(
        changed.is_empty(),
        "restoring the clone changed it:\n{changed}"
    );
    eprintln!("    a new project deploys, and so does its clone");
    Ok(())
}

/// Installs the archive's providers as docs/projects.md says, and gives a project their SDKs.
fn try_providers(unpacked: &Path) -> Result<()> {
    let project = Project::with_binaries("clouds", unpacked)?;
    project.scaffold()?;
    project.cargo_pulumi(&["install-providers"])?.ok()?;
    // Google's provider makes its schema from a document that it downloads.
    for name in ["linode", "yandex"] {
        (project.cargo_pulumi(&["add", &format!("{name}@{VERSION}-rust")])?).ok()?;
    }
    commit(&project, unpacked)?;
    std::fs::remove_dir_all(project.dir().join("sdks"))?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    project.cargo_pulumi(&["doctor"])?.ok()?;
    eprintln!("    the providers install, and their SDKs are restored");
    Ok(())
}

/// Commits the project, and requires that no file names a place on this machine.
fn commit(project: &Project, binaries: &Path) -> Result<()> {
    git(project, &["add", "."])?;
    let author = ["-c", "user.name=check", "-c", "user.email=check@invalid"];
    git(project, &[&author[..], &["commit", "-m", "Start"]].concat())?;
    for file in git(project, &["ls-files"])?.stdout.lines() {
        for place in [project.scratch(), binaries, checkout::root()] {
            let holds = project.read(file)?.contains(&*place.to_string_lossy());
            ensure!(!holds, "{file} holds the path {}", place.display());
        }
    }
    Ok(())
}

fn git(project: &Project, args: &[&str]) -> Result<Run> {
    project.command("git").args(args).capture()?.ok()
}

fn deploy(project: &mut Project) -> Result<()> {
    project.use_sandbox();
    project.secret_config("dbPassword", "correct-horse")?;
    let up = project.up()?;
    ensure!(up.ops("Database:orders") == ["create"], "{}", up.run);
    Ok(())
}
