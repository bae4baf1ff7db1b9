//! Calls Cargo.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Command;

use crate::process::Family;

/// What this crate reads of `cargo metadata`.
#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    pub build_directory: Option<PathBuf>,
    pub resolve: Option<Resolve>,
}

#[derive(Deserialize)]
pub struct Package {
    pub id: String,
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
    pub default_run: Option<String>,
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
}

#[derive(Deserialize)]
pub struct Resolve {
    pub root: Option<String>,
    pub nodes: Vec<Node>,
}

#[derive(Deserialize)]
pub struct Node {
    pub id: String,
    pub dependencies: Vec<String>,
}

/// Cargo in a package's folder, where it finds the user's configuration and toolchain.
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

/// Runs a command, and hands over each line of its progress and errors as it comes.
/// Returns its standard output if it succeeds.
pub async fn stream(command: &mut Command, mut show: impl FnMut(&[u8])) -> Result<Option<Vec<u8>>> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut family = Family::spawn(command).map_err(not_started)?;
    let pipes = family.child.stdout.take().zip(family.child.stderr.take());
    let (mut stdout, stderr) = pipes.expect("both were asked for");
    let lines = async {
        let (mut stderr, mut line) = (BufReader::new(stderr), Vec::new());
        while stderr.read_until(b'\n', &mut line).await? > 0 {
            show(&line);
            line.clear();
        }
        Ok(())
    };
    let mut output = Vec::new();
    let (_, (), status) =
        tokio::try_join!(stdout.read_to_end(&mut output), lines, family.child.wait())?;
    ensure!(status.code().is_some(), "Cargo was ended by {status}");
    Ok(status.success().then_some(output))
}

/// Runs a command for its standard output. If it fails, what it said is the error.
pub async fn output(command: &mut Command) -> Result<Vec<u8>> {
    let mut errors = Vec::new();
    let output = stream(command, |line| errors.extend(line)).await?;
    let errors = String::from_utf8_lossy(&errors);
    output.ok_or_else(|| anyhow!("{}", errors.trim().trim_start_matches("error: ")))
}

pub async fn metadata(dir: &Path, flags: &[&str]) -> Result<Metadata> {
    let mut cargo = command(dir);
    cargo.args(["metadata", "--format-version=1"]).args(flags);
    Ok(serde_json::from_slice(&output(&mut cargo).await?)?)
}
