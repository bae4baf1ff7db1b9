//! Calls Cargo.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Command;

use crate::files;
use crate::manifest::{INDEX, Manifest, REGISTRY};
use crate::process::ProcessTree;

/// The flag that makes Cargo work for this machine, whatever `build.target` says.
pub const THIS_MACHINE: &str = "--target=host-tuple";

/// The part of the output of `cargo metadata` that the host reads.
#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    pub target_directory: PathBuf,
    pub build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
pub struct Package {
    pub id: String,
    pub name: String,
    pub manifest_path: PathBuf,
    pub default_run: Option<String>,
    pub targets: Vec<Target>,
    /// Its registry or git repository. A package in a folder has none.
    pub source: Option<String>,
    pub dependencies: Vec<Requirement>,
}

#[derive(Deserialize)]
pub struct Requirement {
    /// The index of its registry, unless that is crates.io.
    pub registry: Option<String>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
}

impl Target {
    pub fn is_bin(&self) -> bool {
        self.kind.iter().any(|kind| kind == "bin")
    }
}

/// Prepares to run Cargo in a package's folder, where it finds the user's configuration and toolchain.
pub fn command(dir: &Path) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(dir);
    cargo
}

pub fn not_started(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotFound => {
            anyhow!("`cargo` is not on PATH; install Rust from https://rustup.rs")
        }
        _ => anyhow!(error).context("cannot start `cargo`"),
    }
}

/// Returns Cargo's home folder.
pub fn home() -> Option<PathBuf> {
    match std::env::var_os("CARGO_HOME").filter(|home| !home.is_empty()) {
        Some(home) => std::path::absolute(home).ok(),
        None => Some(std::env::home_dir()?.join(".cargo")),
    }
}

/// Reads the configuration files that Cargo reads in `dir`. Each has the folder that its paths are
/// relative to. Stable Cargo cannot print its configuration.
pub fn configuration(dir: &Path) -> Vec<Manifest> {
    let folders = dir.ancestors().map(|dir| dir.join(".cargo")).chain(home());
    let paths = folders.flat_map(|dir| [dir.join("config.toml"), dir.join("config")]);
    let (mut queue, mut seen, mut all) = (Vec::from_iter(paths), BTreeSet::new(), Vec::new());
    while let Some(path) = queue.pop() {
        let text = files::read(&path)
            .ok()
            .filter(|_| seen.insert(path.clone()));
        let parse = |text: Vec<u8>| Manifest::parse(&files::join(&path, "../.."), &text).ok();
        let Some(config) = text.and_then(parse) else {
            continue;
        };
        let include = config.get(&["include"]);
        for item in (0..).map_while(|index: usize| include?.get(index)) {
            let name = item.get("path").unwrap_or(item).as_str();
            queue.extend(name.map(|name| files::join(&path.with_file_name(""), name)));
        }
        all.push(config);
    }
    all
}

/// Runs a command, and hands over each line of its progress and errors as it comes.
pub async fn stream(command: &mut Command, mut show: impl FnMut(&[u8])) -> Result<Output> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = ProcessTree::spawn(command).map_err(not_started)?;
    let pipes = process.child.stdout.take().zip(process.child.stderr.take());
    let (mut out, errors) = pipes.expect("both were asked for");
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let lines = async {
        let mut errors = BufReader::new(errors);
        while let length @ 1.. = errors.read_until(b'\n', &mut stderr).await? {
            show(&stderr[stderr.len() - length..]);
        }
        Ok(())
    };
    let (_, (), status) =
        tokio::try_join!(out.read_to_end(&mut stdout), lines, process.child.wait())?;
    ensure!(status.code().is_some(), "Cargo was ended by {status}");
    process.spare_servers()?;
    if let Some(hint) = hint(&stderr).filter(|_| !status.success()) {
        show(hint.as_bytes());
        stderr.extend(hint.bytes());
    }
    Ok(Output {
        status,
        stdout,
        stderr,
    })
}

fn hint(errors: &[u8]) -> Option<String> {
    (read_only_hint(errors).or_else(|| library_hint(errors))).or_else(|| zig_hint(errors))
}

/// Returns a hint if the errors are those of a cargo-zigbuild that has no Zig.
fn zig_hint(errors: &[u8]) -> Option<String> {
    let hint = "hint: put `zig` on PATH. If pip has installed it in a virtual environment, activate that.\n";
    (String::from_utf8_lossy(errors).contains("Failed to find zig")).then(|| hint.into())
}

/// Returns a hint if Cargo's errors may be those of a workspace that lacks a library's patches.
fn library_hint(errors: &[u8]) -> Option<String> {
    let errors = String::from_utf8_lossy(errors);
    // Without the registry's name, Cargo skips the manifest of a library from git.
    let signs = [
        &format!("registry `{REGISTRY}`"),
        &format!("configuration: `{REGISTRY}`"),
        INDEX,
        "no matching package named `pulumi-rs",
        "location searched: Git repository",
    ];
    signs.iter().any(|it| errors.contains(it)).then(|| {
        format!(
            "hint: after you add or upgrade a library of components, run `pulumi install`. The \
             library must name `pulumi-rs` and its SDKs by version, with `registry = \"{REGISTRY}\"`.\n"
        )
    })
}

/// Returns a hint if Cargo's errors say that it could not write to its home.
fn read_only_hint(errors: &[u8]) -> Option<String> {
    let (errors, home) = (String::from_utf8_lossy(errors), home()?);
    let home = home.to_string_lossy();
    let reasons = [
        "Read-only file system",
        "Permission denied",
        "Access is denied",
    ];
    (errors.contains(&*home) && reasons.iter().any(|it| errors.contains(it))).then(|| {
        format!(
            "hint: Cargo downloads crates to {home}. If it cannot write there, set CARGO_HOME to \
             a folder where it can, or run `pulumi install` while it can.\n"
        )
    })
}

/// Runs a command for its standard output. If it fails, what it said is the error.
pub async fn output(command: &mut Command) -> Result<Vec<u8>> {
    checked(stream(command, |_| ()).await?)
}

fn checked(output: Output) -> Result<Vec<u8>> {
    let errors = String::from_utf8_lossy(&output.stderr);
    let errors = errors.trim().trim_start_matches("error: ");
    ensure!(output.status.success(), "{errors}");
    Ok(output.stdout)
}

/// Describes the members of the workspace that `dir` is in, without resolving their dependencies.
pub async fn metadata(dir: &Path) -> Result<Metadata> {
    let mut cargo = command(dir);
    cargo.args(["metadata", "--format-version=1", "--no-deps"]);
    Ok(serde_json::from_slice(&output(&mut cargo).await?)?)
}

/// Reads the name and the version from a line of `cargo tree`, such as `name v1.0.0 (place)`.
pub fn tree_package(line: &str) -> Option<(&str, &str)> {
    let mut words = line.split(' ');
    Some((words.next()?, words.next()?.strip_prefix('v')?))
}

/// Runs a command that creates a package in `dir`. Cargo knows the reserved names, the user's
/// version control, and how to join a workspace.
pub fn create(args: &[&str], dir: &Path) -> Result<()> {
    let mut cargo = std::process::Command::new("cargo");
    cargo.args(args).arg("--quiet").arg(dir);
    checked(cargo.output().map_err(not_started)?).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_to_write_to_the_home_gets_the_hint() {
        let hint = |dir: &Path, reason: &str| {
            let dir = dir.display();
            read_only_hint(format!("failed to open `{dir}/x`\n\nCaused by:\n  {reason}").as_bytes())
        };
        let home = home().unwrap();
        assert!(
            hint(&home, "Read-only file system (os error 30)")
                .unwrap()
                .contains("CARGO_HOME")
        );
        assert_eq!(hint(&home, "No space left on device"), None);
        assert_eq!(hint("/elsewhere".as_ref(), "Permission denied"), None);
    }
}
