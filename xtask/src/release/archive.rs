//! `cargo xtask dist`: the release archive.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use testbed::{CommandExt, checkout, files};

use super::Options;

/// The packages that our providers serve.
const PROVIDERS: [&str; 3] = ["google-native", "linode", "yandex"];

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn dist(Options { profile }: &Options) -> Result<()> {
    let built = build(profile)?;
    let archive = pack(
        checkout::root(),
        &built,
        &checkout::root().join("target/dist"),
    )?;
    println!("{}", archive.display());
    Ok(())
}

/// Builds the host and the providers, and returns their folder.
///
/// The host is built alone, as `cargo install` builds it. So it has the same features, and
/// `install-check` finds every dependency compiled.
pub fn build(profile: &str) -> Result<PathBuf> {
    let packages =
        ["google", "linode", "yandex"].map(|name| format!("-ppulumi-rs-resource-{name}"));
    let bins = PROVIDERS.map(|name| format!("--bin=pulumi-resource-{name}"));
    let mut cargo = checkout::cargo();
    cargo.args(["build", "--locked", "--profile", profile]);
    cargo.args(packages).args(bins).show()?;
    checkout::build_products(profile)
}

/// Returns the name under which the engine downloads the plugin, which has Go's words for a system.
fn file_name(os: &str, arch: &str) -> String {
    let os = if os == "macos" { "darwin" } else { os };
    let arch = match arch {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("pulumi-language-rust-v{VERSION}-{os}-{arch}.tar.gz")
}

/// Writes the archive into `out`, from a git checkout and the folder of the binaries. The engine
/// unpacks it as it is into its plugin cache, so the plugin lies at its top.
pub fn pack(source: &Path, built: &Path, out: &Path) -> Result<PathBuf> {
    let staged = tempfile::tempdir()?;
    let folder = staged.path().join("files");
    // One executable is both programs, so `cargo pulumi doctor` can compare their bytes.
    let host = built.join(format!("cargo-pulumi{EXE_SUFFIX}"));
    for name in ["cargo-pulumi", "pulumi-language-rust"] {
        files::copy(&host, &folder.join(format!("{name}{EXE_SUFFIX}")))?;
    }
    // If the folder were put on `PATH`, they would take the place of Pulumi's own in every project.
    for file in PROVIDERS.map(|name| format!("pulumi-resource-{name}{EXE_SUFFIX}")) {
        files::copy(&built.join(&file), &folder.join("providers").join(file))?;
    }
    // An example that has been run holds stack files, which are not to be shipped.
    let mut tracked = Command::new("git");
    tracked.args(["ls-files", "-z", "LICENSE", "README.md", "CHANGELOG.md"]);
    tracked.args(["docs", "examples", "crates/host/templates/program"]);
    let tracked = tracked.current_dir(source).capture()?.ok()?.stdout;
    for file in tracked.split_terminator('\0') {
        let packed = file.strip_prefix("crates/host/").unwrap_or(file);
        files::copy(&source.join(file), &folder.join(packed))?;
    }

    let name = file_name(OS, ARCH);
    let mut tar = Command::new("tar");
    // GNU tar would take a Windows drive in the archive's path for a remote machine.
    tar.arg("-czf").arg(format!("../{name}"));
    for entry in std::fs::read_dir(&folder)? {
        tar.arg(entry?.file_name());
    }
    // On macOS, tar would add a file for each one's extended attributes.
    tar.env("COPYFILE_DISABLE", "1")
        .current_dir(&folder)
        .show()?;
    files::copy(&staged.path().join(&name), &out.join(&name))?;
    Ok(out.join(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_binstall_asks_for_the_names_that_archives_have() -> Result<()> {
        let manifest = files::read(&checkout::root().join("crates/host/Cargo.toml"))?;
        let manifest = manifest.replace("{ version }", VERSION);
        for (arch, system, os) in [
            ("aarch64", "apple-darwin", "macos"),
            ("aarch64", "unknown-linux-gnu", "linux"),
            ("x86_64", "apple-darwin", "macos"),
            ("x86_64", "pc-windows-msvc", "windows"),
            ("x86_64", "unknown-linux-gnu", "linux"),
        ] {
            let url = format!(
                "{{ repo }}/releases/download/v{VERSION}/{}",
                file_name(os, arch)
            );
            let line = format!("{arch}-{system}.pkg-url = \"{url}\"");
            assert!(manifest.lines().any(|it| it == line), "no `{line}`");
        }
        Ok(())
    }
}
