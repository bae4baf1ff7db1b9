//! Packages that use our heavier libraries, and spares each test the build of their dependencies.
//!
//! Which features tonic or syn get depends on all of a package's dependencies, so no one template
//! would fit every test. Instead Cargo builds each package's own dependencies in one target
//! directory in the cache, where most are there already, and the package gets links to them. That
//! is sound across checkouts, because a generated crate's version has a checksum of its content.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{CommandExt, Project, cache, checkout, files};

/// Past this many bytes, the target directory is mostly builds of earlier versions.
const LIMIT: u64 = 4 << 30;

impl Project {
    /// Runs `cargo pulumi use` in the project, and compiles what that adds.
    pub fn use_libraries(&self, libraries: &[&str]) -> Result<()> {
        self.use_libraries_in("", libraries)
    }

    /// Makes `../NAME`, a provider with these libraries and this `main.rs`, ready to be run.
    pub fn provider_folder(&self, name: &str, libraries: &[&str], main: &str) -> Result<PathBuf> {
        self.plugin_folder("PulumiPlugin.yaml", name, libraries, main)
    }

    /// Makes `../NAME`, a policy pack with these libraries and this `main.rs`, ready to be run.
    pub fn policy_folder(&self, name: &str, libraries: &[&str], main: &str) -> Result<PathBuf> {
        self.plugin_folder("PulumiPolicy.yaml", name, libraries, main)
    }

    fn plugin_folder(
        &self,
        settings: &str,
        name: &str,
        libraries: &[&str],
        main: &str,
    ) -> Result<PathBuf> {
        let dir = self.scratch().join(name);
        let profile = files::read(&checkout::root().join("crates/host/templates/profile.toml"))?;
        let package =
            format!("[package]\nname = {name:?}\nversion = \"0.1.0\"\nedition = \"2024\"\n");
        files::write(&dir.join("Cargo.toml"), package + &profile)?;
        files::write(&dir.join(settings), "runtime: rust\n")?;
        files::write(&dir.join("src/main.rs"), main)?;
        self.use_libraries_in(&format!("../{name}"), libraries)?;
        Ok(dir)
    }

    fn use_libraries_in(&self, dir: &str, libraries: &[&str]) -> Result<()> {
        (self.cargo_pulumi_in(dir, &[&["use"], libraries].concat())?).ok()?;
        self.warm_libraries(dir)
    }

    /// Gives the package in `dir` a build of all that it depends on, at the checkout's versions.
    /// Its runtime and SDKs must be there.
    pub fn warm_libraries(&self, dir: &str) -> Result<()> {
        let cargo = |args: &[&str]| {
            let mut cargo = self.command("cargo");
            cargo.args(args).current_dir(self.dir().join(dir));
            cargo
        };
        let root = cargo(&["locate-project", "--workspace"])
            .capture()?
            .json()?;
        checkout::pin_versions(&path(&root["root"])?.with_file_name(""))?;
        let mut metadata = cargo(&["metadata", "--format-version=1"]);
        let metadata = metadata
            .arg("--filter-platform=host-tuple")
            .capture()?
            .json()?;

        let shared = cache::root()?.join("libraries");
        let _lock = cache::lock(&shared.with_extension("lock"))?;
        if files::size(&shared) > LIMIT {
            std::fs::remove_dir_all(&shared)?;
        }
        let mut build = cargo(&["build", "--message-format=json-render-diagnostics"]);
        build.arg("--target-dir").arg(&shared);
        build.args(dependencies(&metadata).map(|id| format!("--package={id}")));
        let built = build.capture()?.ok()?.stdout;

        // Each file of a unit has the unit's hash in its path, and Cargo has named one such path.
        let units: BTreeSet<_> = hashes(&built).collect();
        let target = path(&metadata["target_directory"])?;
        for file in files::list(&shared, &["incremental"])? {
            if hashes(&file.to_string_lossy()).any(|hash| units.contains(hash)) {
                files::share_built(&shared.join(&file), &target.join(&file))?;
            }
        }
        Ok(())
    }
}

fn path(value: &Value) -> Result<PathBuf> {
    (value.as_str().map(PathBuf::from)).context("Cargo gave no path")
}

fn hashes(text: &str) -> impl Iterator<Item = &str> {
    (text.split(|c: char| !c.is_ascii_hexdigit())).filter(|word| word.len() == 16)
}

/// The ids of the registry crates and generated crates that the package's own code uses.
fn dependencies(metadata: &Value) -> impl Iterator<Item = &str> {
    fn list(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_array().into_iter().flatten()
    }
    let resolve = &metadata["resolve"];
    (list(&resolve["nodes"]).filter(|node| node["id"] == resolve["root"]))
        .flat_map(|node| list(&node["deps"]))
        .filter(|dependency| list(&dependency["dep_kinds"]).any(|it| it["kind"].is_null()))
        .filter_map(|dependency| dependency["pkg"].as_str())
        .filter(|id| id.starts_with("registry+") || id.contains("sealed-"))
}
