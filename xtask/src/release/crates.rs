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
    /// Leave out the host and the cloud providers, whose TLS needs a C compiler for that system
    #[arg(long)]
    no_tls: bool,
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
    let packages = published()?;
    for package in &packages {
        let name = name(package)?;
        for key in METADATA {
            ensure!(
                !package[key].is_null() && package[key] != json!([]),
                "{name} has no `{key}`: inherit it from the workspace, or set `publish = false`"
            );
        }
        cargo.args(["--package", name]);
    }
    if !no_verify {
        forget_last_packages(&packages)?;
    }
    cargo.show()
}

/// Cargo builds each package against the others as if they came from a registry, where a version
/// never changes. So it would use what it unpacked and compiled of them last time.
fn forget_last_packages(packages: &[Value]) -> Result<()> {
    let mut clean = checkout::cargo();
    clean.args(["clean", "--quiet"]);
    let sources = std::fs::read_dir(super::cargo_home()?.join("registry/src"));
    let mut local = Vec::new();
    for registry in sources.into_iter().flatten() {
        // A registry's folder begins with its host's name, and one on disk has none.
        let registry = registry?;
        if registry.file_name().to_string_lossy().starts_with('-') {
            local.push(registry.path());
        }
    }
    for package in packages {
        let name = name(package)?;
        clean.args(["--package", name]);
        let folder = format!("{name}-{}", super::archive::VERSION);
        let copies = local.iter().map(|registry| registry.join(&folder));
        for copy in copies.filter(|copy| copy.exists()) {
            std::fs::remove_dir_all(copy)?;
        }
    }
    clean.show()
}

/// Compiles and lints them for another system. Nothing is linked, so no linker is needed.
pub fn portable(options: &Portable) -> Result<()> {
    let mut cargo = checkout::cargo();
    cargo.args(["clippy", "--locked", "--all-features", "--keep-going"]);
    cargo.args(["--target", &options.target]);
    for package in published()? {
        let name = name(&package)?;
        let needs_tls = name.starts_with("pulumi-rs-resource-")
            || ["-provider-http", "-artifacts", "-host"]
                .iter()
                .any(|it| name.ends_with(it));
        if !(options.no_tls && needs_tls) {
            cargo.args(["--package", name]);
        }
    }
    let checked = cargo.args(["--", "-D", "warnings"]).show();
    checked.with_context(|| {
        format!(
            "the check needs `rustup target add {}`, and for the host and the providers a C compiler for that \
             system (for Windows, MinGW-w64). If both are there, fix what Cargo reports",
            options.target
        )
    })
}
