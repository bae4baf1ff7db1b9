//! This checkout: its folders, and the binaries built from it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

/// Names a folder in which our binaries are already built, so that the tests do not build them.
pub const PREBUILT: &str = "PULUMI_RUST_TEST_BINARIES";

/// The packages whose binaries a user installs.
const PRODUCTS: [&str; 2] = ["pulumi-rs-host", "pulumi-rs-sandbox"];

/// The top folder of the checkout.
pub fn root() -> &'static Path {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    here.ancestors().nth(2).unwrap_or(here)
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
        None => build_products("dev"),
    })
}

/// Builds our binaries in a Cargo profile, and returns their folder.
pub fn build_products(profile: &str) -> Result<PathBuf> {
    let mut args = vec!["--bins", "--profile", profile];
    args.extend(PRODUCTS.iter().flat_map(|package| ["--package", package]));
    build(&args)
}

/// Runs `cargo build`, and returns the folder in which it put `pulumi-language-rust`.
pub fn build(args: &[&str]) -> Result<PathBuf> {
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
        .filter(|m| m["target"]["name"] == "pulumi-language-rust" && m["profile"]["test"] == false)
        .find_map(|m| Some(Path::new(m["executable"].as_str()?).parent()?.to_owned()))
        .context("`cargo build` made no pulumi-language-rust")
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
