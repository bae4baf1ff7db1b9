//! This checkout: its folders, and the binaries built from it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use crate::cache::Entry;
use crate::{CommandExt, files, tools};

/// Names a folder in which our binaries and examples are already built, for the tests to use.
pub const PREBUILT: &str = "PULUMI_RUST_TEST_BINARIES";

/// When this is set, the corpus checks take every program and module, and not a sample.
pub const WHOLE_CORPUS: &str = "PULUMI_RUST_TEST_WHOLE_CORPUS";

/// The top folder of the checkout.
pub fn root() -> &'static Path {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    here.ancestors().nth(2).unwrap_or(here)
}

/// Gives the Cargo workspace in `dir` the checkout's lock file, of which Cargo keeps what it needs.
///
/// Otherwise a crate's new release would change what a test builds, even in the middle of a run.
pub fn pin_versions(dir: &Path) -> Result<()> {
    let lock = "Cargo.lock";
    files::copy(&root().join(lock), &dir.join(lock))
}

/// A path under `../shared`, the public test data that is kept beside the checkout.
pub fn shared(path: &str) -> Result<PathBuf> {
    let path = root().with_file_name("shared").join(path);
    ensure!(
        path.exists(),
        "{} is missing: this check needs the corpus beside the checkout (docs/contributing.md)",
        path.display()
    );
    Ok(path)
}

/// A schema of the corpus, such as `linode` or `aws.rebuilt`, unpacked.
pub fn corpus_schema(name: &str) -> Result<PathBuf> {
    unpack_schema("schemas", name)
}

/// The corpus's schema of a Terraform provider, such as `aws`, as the bridge gives it.
pub fn bridged_schema(name: &str) -> Result<PathBuf> {
    unpack_schema("terraform", name)
}

fn unpack_schema(folder: &str, name: &str) -> Result<PathBuf> {
    let packed = shared(&format!("corpus/{folder}/{name}.json.xz"))?;
    let file = format!("{name}.json");
    let dir = Entry::new("schema", &[name], Some(&packed))?.get(|dir| {
        Command::new(tools::require(
            "xz",
            "install XZ Utils (https://tukaani.org/xz/)",
        )?)
        .args(["--decompress", "--stdout"])
        .arg(&packed)
        .stdout(File::create(dir.join(&file))?)
        .show()
    })?;
    Ok(dir.join(file))
}

/// `cargo`, in the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new("cargo");
    forget_our_package(&mut cargo);
    cargo.current_dir(root());
    cargo
}

/// Removes what Cargo told this process about its own package. A build script that watches one
/// of these variables would otherwise run again each time that the caller changes.
pub(crate) fn forget_our_package(command: &mut Command) {
    for (name, _) in std::env::vars_os() {
        let prefixes = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_"];
        if (prefixes.iter()).any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
}

/// The folder of our binaries in the dev profile, brought up to date once in each process.
pub fn binaries() -> Result<PathBuf> {
    static BUILT: OnceLock<Result<PathBuf>> = OnceLock::new();
    once(&BUILT, || match std::env::var_os(PREBUILT) {
        Some(dir) => Ok(dir.into()),
        None => build_binaries(&[]),
    })
}

/// Selects the features of the whole workspace's tests, so that no dependency is compiled again
/// for another command. Any example makes Cargo count the dev-dependencies.
const ALIKE: [&str; 3] = ["--workspace", "--example", "serve"];

/// Builds just what users get, in a Cargo profile, and returns its folder.
pub fn build_products(profile: &str) -> Result<PathBuf> {
    build_host(&[
        "--locked",
        "--package",
        "pulumi-rs-host",
        "--profile",
        profile,
    ])
}

/// Builds our binaries, with more arguments for `cargo build`, and returns their folder.
pub fn build_binaries(args: &[&str]) -> Result<PathBuf> {
    build_host(&[&ALIKE, args].concat())
}

/// Like [`build_binaries`], but it builds only `cargo-pulumi`, and returns that file.
pub fn build_cargo_pulumi(args: &[&str]) -> Result<PathBuf> {
    let name = "cargo-pulumi";
    build(name, &[&ALIKE, args, &["--bin", name]].concat())
}

fn build_host(args: &[&str]) -> Result<PathBuf> {
    let both = ["--bin", "pulumi-language-rust", "--bin", "cargo-pulumi"];
    let mut path = build("pulumi-language-rust", &[args, &both].concat())?;
    path.pop();
    Ok(path)
}

/// Builds one of the workspace's Cargo examples, and returns its executable.
pub fn build_example(name: &str, profile: &str) -> Result<PathBuf> {
    if let Some(dir) = std::env::var_os(PREBUILT).filter(|_| profile == "dev") {
        return Ok(Path::new(&dir).join("examples").join(name));
    }
    build(
        name,
        &["--workspace", "--example", name, "--profile", profile],
    )
}

/// Runs `cargo build`, and returns the executable of the target `name`.
fn build(name: &str, args: &[&str]) -> Result<PathBuf> {
    let built = cargo()
        .args(["build", "--message-format=json-render-diagnostics"])
        .args(args)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start `cargo`")?;
    ensure!(built.status.success(), "`cargo build` failed");
    serde_json::Deserializer::from_slice(&built.stdout)
        .into_iter::<Value>()
        .map_while(Result::ok)
        .filter(|made| made["target"]["name"] == name && made["profile"]["test"] == false)
        .find_map(|made| made["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("`cargo build` made no {name}"))
}

/// Does some set-up once, and gives its result, a failure too, to every test that asks.
pub(crate) fn once<T: Clone>(
    cell: &OnceLock<Result<T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    match cell.get_or_init(make) {
        Ok(value) => Ok(value.clone()),
        Err(error) => Err(anyhow!("{error:#}")),
    }
}
