//! `cargo xtask install-check`: installs the product in each way, and uses it as a new user would.

use std::env::consts::EXE_SUFFIX;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use testbed::{CommandExt, Project, Run, checkout, files};

use super::Options;
use super::archive::{self, VERSION};

/// Installs the last commit from a git URL, and the checkout from its archive, as docs/installing.md
/// says. It deletes the clone that Cargo built, and uses each installation.
pub fn check(Options { profile }: &Options) -> Result<()> {
    // First, since `cargo install` leaves its own executable in the target folder.
    let built = archive::build(profile)?;
    let scratch = tempfile::Builder::new().prefix("install-").tempdir()?;
    let scratch = scratch.path();
    let archive = archive::pack(checkout::root(), &built, scratch)?;

    // Cargo names its own copies after the URL's last part, and this one is unique.
    let unique = scratch.file_name().context("the folder has no name")?;
    let clone = scratch.join(unique);
    let mut git = Command::new("git");
    git.args(["clone", "--quiet"]).arg(checkout::root());
    git.arg(&clone).show()?;
    let template = scratch.join("template");
    files::copy_sources(&clone.join("crates/host/templates/program"), &template)?;
    let url = clone.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let installed = checkout::cargo()
        .args(["install", "--locked", "--profile", profile])
        .args(["pulumi-rs-host", "--bin", "cargo-pulumi"])
        .arg(format!("--git=file:///{}", url.trim_start_matches('/')))
        .arg("--root")
        .arg(scratch)
        .arg("--target-dir")
        .arg(checkout::root().join("target"))
        .show();
    forget_git_source(&unique.to_string_lossy())?;
    installed?;
    std::fs::remove_dir_all(&clone)?;

    eprintln!("\nInstalled with `cargo install --git`:");
    let machine = Machine::new(&scratch.join("bin"), &scratch.join("home-of-git"));
    let outside = machine.project("outside")?;
    outside.cargo_pulumi(&["install-plugin"])?.ok()?;
    try_template(&machine, &template)?;
    try_as_a_new_user(&machine)?;

    eprintln!("\nInstalled by the engine, from a server that has the archive:");
    let machine = Machine::new(&scratch.join("path"), &scratch.join("home-of-archive"));
    let outside = machine.project("outside")?;
    let install = ["plugin", "install", "language", "rust", VERSION];
    let name = archive.file_name().context("the archive has no name")?;
    let url = testbed::serve_download(&name.to_string_lossy(), std::fs::read(&archive)?)?;
    let server = ["--server", &url];
    outside.pulumi(&[&install[..], &server].concat())?.ok()?;
    let unpacked = (machine.home.join("plugins")).join(format!("language-rust-v{VERSION}"));
    let tool = format!("cargo-pulumi{EXE_SUFFIX}");
    files::copy(&unpacked.join(&tool), &machine.bin.join(&tool))?;
    try_template(&machine, &unpacked.join("templates/program"))?;
    try_as_a_new_user(&machine)?;
    try_providers(&machine, &unpacked.join("providers"))?;
    eprintln!("\nBoth installations work.");
    Ok(())
}

/// A user's installation: a folder on `PATH` that has `cargo-pulumi`, and Pulumi's home.
struct Machine {
    bin: PathBuf,
    home: PathBuf,
}

impl Machine {
    fn new(bin: &Path, home: &Path) -> Machine {
        let (bin, home) = (bin.to_owned(), home.to_owned());
        Machine { bin, home }
    }

    fn project(&self, name: &str) -> Result<Project> {
        let mut project = Project::with_binaries(name, &self.bin)?;
        project.env("PULUMI_HOME", &self.home);
        Ok(project)
    }
}

/// Requires that a command succeeded, and warned of nothing.
fn without_warnings(run: Run) -> Result<()> {
    let run = run.ok()?;
    ensure!(!run.text().contains("warn"), "there is a warning: {run}");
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

/// Starts a project with `pulumi new`, and deploys it.
fn try_template(machine: &Machine, template: &Path) -> Result<()> {
    let project = machine.project("templated")?;
    let mut new = project.pulumi_command(&["new", "--yes", "--stack=dev"]);
    without_warnings(new.arg(template).capture()?)?;
    without_warnings(project.cargo_pulumi(&["doctor"])?)?;
    without_warnings(project.up()?.run)?;
    let outputs = project.outputs()?;
    ensure!(outputs["greeting"] == "Hello, world!", "{outputs}");
    eprintln!("    `pulumi new` takes the template, and nothing gives a warning");
    Ok(())
}

/// Starts a project, adds a package, deploys, and deploys again from a clone in another place.
fn try_as_a_new_user(machine: &Machine) -> Result<()> {
    let mut first = machine.project("demo")?;
    first.scaffold()?;
    first.copy_example("demo")?;
    first.pulumi(&["package", "add", "./acme.json"])?.ok()?;
    first.cargo_pulumi(&["use", "testing"])?.ok()?;
    deploy(&mut first)?;
    commit(&first, machine)?;

    let mut second = machine.project("elsewhere")?;
    git(&second, &["clone", &first.dir().to_string_lossy(), "."])?;
    std::fs::rename(first.dir().join("target"), second.dir().join("target"))?;
    drop(first);
    without_warnings(second.pulumi(&["install", "--no-plugins"])?)?;
    deploy(&mut second)?;
    let changed = git(&second, &["diff", "--stat"])?.stdout;
    ensure!(
        changed.is_empty(),
        "restoring the clone changed it:\n{changed}"
    );
    eprintln!("    a new project deploys, and so does its clone");
    Ok(())
}

/// Installs the archive's providers as docs/installing.md says, and gives a project their SDKs.
fn try_providers(machine: &Machine, providers: &Path) -> Result<()> {
    let project = machine.project("clouds")?;
    project.scaffold()?;
    (project.cargo_pulumi(&["install-providers", &providers.to_string_lossy()])?).ok()?;
    // Google's provider makes its schema from a document that it downloads.
    for name in ["linode", "yandex"] {
        (project.cargo_pulumi(&["add", &format!("{name}@{VERSION}-rust")])?).ok()?;
    }
    commit(&project, machine)?;
    git(&project, &["clean", "-xdf"])?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    project.cargo_pulumi(&["doctor"])?.ok()?;
    eprintln!("    the providers install, and their SDKs are restored");
    Ok(())
}

/// Commits the project, and requires that no file names a place on this machine.
fn commit(project: &Project, machine: &Machine) -> Result<()> {
    git(project, &["add", "."])?;
    let author = ["-c", "user.name=check", "-c", "user.email=check@invalid"];
    git(project, &[&author[..], &["commit", "-m", "Start"]].concat())?;
    for file in git(project, &["ls-files"])?.stdout.lines() {
        for place in [
            project.scratch(),
            &machine.bin,
            &machine.home,
            checkout::root(),
        ] {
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
