//! `cargo xtask dist`, `package` and `install-check`: the ways in which users get the product.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use testbed::{CommandExt, Project, checkout, files};

const BINARIES: [&str; 2] = ["cargo-pulumi", "pulumi-language-rust"];

#[derive(clap::Args)]
pub struct Options {
    /// The Cargo profile to build in
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn dist(Options { profile }: &Options) -> Result<()> {
    let out = checkout::root().join("target/dist");
    let archive = archive(checkout::root(), &checkout::build_products(profile)?, &out)?;
    println!("{}", archive.display());
    Ok(())
}

/// The name of the archive, and of the one folder in it.
fn name() -> String {
    format!("pulumi-rust-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"))
}

fn archive(source: &Path, binaries: &Path, out: &Path) -> Result<PathBuf> {
    let staged = tempfile::tempdir()?;
    let folder = staged.path().join(name());
    for binary in BINARIES.map(|binary| format!("{binary}{EXE_SUFFIX}")) {
        files::copy(&binaries.join(&binary), &folder.join(binary))?;
    }
    for file in ["LICENSE", "README.md"] {
        files::copy(&source.join(file), &folder.join(file))?;
    }
    files::copy_sources(&source.join("docs"), &folder.join("docs"))?;
    std::fs::create_dir_all(out)?;
    let archive = out.join(format!("{}.tar.gz", name()));
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(&archive).arg(name());
    tar.current_dir(staged.path()).show()?;
    Ok(archive)
}

/// What `cargo metadata` must give for a crate that is to be published.
const METADATA: [&str; 7] = [
    "description",
    "documentation",
    "license",
    "readme",
    "rust_version",
    "keywords",
    "categories",
];

pub fn package(no_verify: bool) -> Result<()> {
    let mut metadata = checkout::cargo();
    metadata.args(["metadata", "--no-deps", "--format-version=1"]);
    let metadata = metadata.capture()?.json()?;
    let mut cargo = checkout::cargo();
    cargo.args(["package", "--allow-dirty"]);
    cargo.args(no_verify.then_some("--no-verify"));
    let all = metadata["packages"].as_array().into_iter().flatten();
    for package in all.filter(|package| package["publish"].is_null()) {
        let name = package["name"].as_str().context("a package has no name")?;
        for key in METADATA {
            let value = &package[key];
            ensure!(
                !value.is_null() && *value != serde_json::json!([]),
                "{name} has no `{key}`: inherit it from the workspace, or set `publish = false`"
            );
        }
        cargo.args(["--package", name]);
    }
    cargo.show()
}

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
    let archive = archive(&clone, &scratch.join("bin"), scratch)?;
    std::fs::remove_dir_all(&clone)?;

    eprintln!("\nInstalled with `cargo install --git`:");
    try_as_a_new_user(&scratch.join("bin"))?;
    std::fs::remove_dir_all(scratch.join("bin"))?;

    eprintln!("\nInstalled from the archive:");
    let mut tar = Command::new("tar");
    tar.arg("-xzf").arg(archive).current_dir(scratch).show()?;
    try_as_a_new_user(&scratch.join(name()))?;
    eprintln!("\nBoth installations work.");
    Ok(())
}

/// Removes Cargo's copies of the repository named `name`.
fn forget_git_source(name: &str) -> Result<()> {
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let git = home.context("Cargo has no home")?.join("git");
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
    first.copy_example("demo")?;
    first.pulumi(&["package", "add", "./acme.json"])?.ok()?;
    first.cargo_pulumi(&["use", "testing"])?.ok()?;
    deploy(&mut first)?;

    let git = |project: &Project, args: &[&str]| project.command("git").args(args).capture()?.ok();
    git(&first, &["add", "."])?;
    let author = ["-c", "user.name=check", "-c", "user.email=check@invalid"];
    git(&first, &[&author[..], &["commit", "-m", "Start"]].concat())?;
    for file in git(&first, &["ls-files"])?.stdout.lines() {
        for place in [first.scratch(), binaries, checkout::root()] {
            let holds = first.read(file)?.contains(&*place.to_string_lossy());
            ensure!(!holds, "{file} holds the path {}", place.display());
        }
    }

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

fn deploy(project: &mut Project) -> Result<()> {
    project.use_sandbox();
    project.secret_config("dbPassword", "correct-horse")?;
    let up = project.up()?;
    ensure!(up.ops("Database:orders") == ["create"], "{}", up.run);
    Ok(())
}
