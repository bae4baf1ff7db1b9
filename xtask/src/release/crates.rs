//! `cargo xtask package` and `portable`: checks of the crates that are to be published.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{CommandExt, checkout};

/// What `cargo metadata` must give for each.
const METADATA: [&str; 7] = [
    "description",
    "documentation",
    "license",
    "readme",
    "rust_version",
    "keywords",
    "categories",
];

#[derive(clap::Args)]
pub struct Portable {
    /// The system to check for, as `rustup target add` names it
    #[arg(long, default_value = "x86_64-pc-windows-gnu")]
    target: String,
    /// Leave out the cloud providers, whose TLS needs a C compiler for that system
    #[arg(long)]
    no_providers: bool,
}

/// What `cargo metadata` says of each crate that is to be published.
fn published() -> Result<Vec<Value>> {
    let mut metadata = checkout::cargo();
    metadata.args(["metadata", "--no-deps", "--format-version=1"]);
    let mut packages: Vec<Value> =
        serde_json::from_value(metadata.capture()?.json()?["packages"].take())?;
    packages.retain(|package| package["publish"].is_null());
    Ok(packages)
}

fn name(package: &Value) -> Result<&str> {
    package["name"].as_str().context("a package has no name")
}

pub fn package(no_verify: bool) -> Result<()> {
    let mut cargo = checkout::cargo();
    cargo.args(["package", "--locked", "--allow-dirty"]);
    cargo.args(no_verify.then_some("--no-verify"));
    for package in published()? {
        let name = name(&package)?;
        for key in METADATA {
            ensure!(
                !package[key].is_null() && package[key] != json!([]),
                "{name} has no `{key}`: inherit it from the workspace, or set `publish = false`"
            );
        }
        cargo.args(["--package", name]);
    }
    cargo.show()
}

/// Compiles and lints them for another system. Nothing is linked, so no linker is needed.
pub fn portable(options: &Portable) -> Result<()> {
    let mut cargo = checkout::cargo();
    cargo.args(["clippy", "--locked", "--all-features", "--keep-going"]);
    cargo.args(["--target", &options.target]);
    for package in published()? {
        let name = name(&package)?;
        if !(options.no_providers && name.starts_with("pulumi-rs-resource-")) {
            cargo.args(["--package", name]);
        }
    }
    let checked = cargo.args(["--", "-D", "warnings"]).show();
    checked.with_context(|| {
        format!(
            "the check needs `rustup target add {}`, and for the providers a C compiler for that \
             system (for Windows, MinGW-w64). If both are there, mend what Cargo reports",
            options.target
        )
    })
}
