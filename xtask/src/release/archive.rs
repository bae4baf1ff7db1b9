//! `cargo xtask dist`: the release archive.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use testbed::{CommandExt, checkout, files};

use super::Options;

const BINARIES: [&str; 2] = ["cargo-pulumi", "pulumi-language-rust"];

/// The packages that our providers serve.
const PROVIDERS: [&str; 3] = ["google-native", "linode", "yandex"];

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn dist(Options { profile }: &Options) -> Result<()> {
    let built = build(profile)?;
    let out = checkout::root().join("target/dist");
    let archive = pack(checkout::root(), &built, &built, &out)?;
    println!("{}", archive.display());
    Ok(())
}

/// Builds the host and the providers with the features that they are tested with, and returns
/// their folder.
pub fn build(profile: &str) -> Result<PathBuf> {
    let bins = PROVIDERS.map(|name| format!("--bin=pulumi-resource-{name}"));
    let mut args = vec!["--locked", "--profile", profile];
    args.extend(bins.iter().map(String::as_str));
    checkout::build_binaries(&args)
}

/// The name of the archive, and of the one folder in it.
pub fn name() -> String {
    format!("pulumi-rust-{VERSION}-{OS}-{ARCH}")
}

/// Writes the archive into `out`, from a git checkout and the folders of the binaries.
pub fn pack(source: &Path, host: &Path, providers: &Path, out: &Path) -> Result<PathBuf> {
    let staged = tempfile::tempdir()?;
    let folder = staged.path().join(name());
    for binary in BINARIES.map(|binary| format!("{binary}{EXE_SUFFIX}")) {
        files::copy(&host.join(&binary), &folder.join(binary))?;
    }
    // On `PATH`, beside the host, they would take the place of Pulumi's own in every project.
    for file in PROVIDERS.map(|name| format!("pulumi-resource-{name}{EXE_SUFFIX}")) {
        files::copy(&providers.join(&file), &folder.join("providers").join(file))?;
    }
    // An example that has been run holds stack files, which are not to be shipped.
    let mut tracked = Command::new("git");
    tracked.args(["ls-files", "-z", "LICENSE", "README.md", "docs", "examples"]);
    let tracked = tracked.current_dir(source).capture()?.ok()?.stdout;
    for file in tracked.split_terminator('\0') {
        files::copy(&source.join(file), &folder.join(file))?;
    }
    std::fs::create_dir_all(out)?;
    let archive = out.join(format!("{}.tar.gz", name()));
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(&archive).arg(name());
    tar.current_dir(staged.path()).show()?;
    Ok(archive)
}
