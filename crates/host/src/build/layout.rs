//! Finds a package's binaries, and the folders that they are built in.
//!
//! `cargo metadata` knows both. Its answer is kept, with a hash of all that it depends on, so that
//! most runs start Cargo only to build.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::cargo;
use crate::manifest::Manifest;
use crate::project::Project;
use crate::{files, workspace};

/// The name of the kept answer. Another format must take another name.
const FILE: &str = "layout-1.json";

/// What Cargo says of a package.
#[derive(Deserialize, Serialize)]
pub struct Layout {
    /// The result of [`inputs`] before Cargo was asked.
    pub inputs: String,
    pub package_id: String,
    name: String,
    default_run: Option<String>,
    bins: Vec<Bin>,
    /// The package's own folder in Cargo's target folder, which gets the executable.
    pub output_dir: PathBuf,
    /// The package's own folder in Cargo's build folder, which holds the host's records.
    pub state_dir: PathBuf,
    /// The folder that plain Cargo builds in.
    pub cargo_build_dir: PathBuf,
}

#[derive(Deserialize, Serialize)]
struct Bin {
    name: String,
    source: PathBuf,
}

impl Layout {
    /// Returns the kept answer if it still holds, and otherwise asks Cargo.
    pub async fn of(manifest: &Manifest) -> Result<Layout> {
        if let Some(layout) = Layout::kept(manifest) {
            return Ok(layout);
        }
        let inputs = inputs(manifest, &workspace::root(manifest)?);
        let metadata = cargo::metadata(&manifest.dir).await?;
        let package = (metadata.packages.into_iter())
            .find(|package| package.manifest_path == manifest.path())
            .with_context(|| format!("Cargo finds no package in {}", manifest.dir.display()))?;
        let bins = package.targets.into_iter().filter(cargo::Target::is_bin);
        let bins = bins.map(|bin| Bin {
            name: bin.name,
            source: bin.src_path,
        });
        let output_dir = own_folder(&metadata.target_directory, manifest);
        let cargo_build_dir = (metadata.build_directory).unwrap_or(metadata.target_directory);
        let layout = Layout {
            inputs,
            package_id: package.id,
            name: package.name,
            default_run: package.default_run,
            bins: bins.collect(),
            output_dir,
            state_dir: own_folder(&cargo_build_dir, manifest),
            cargo_build_dir,
        };
        // If the folder cannot be written to, the build says so.
        let _ = files::write(&layout.output_dir.join(FILE), &serde_json::to_vec(&layout)?);
        Ok(layout)
    }

    /// Returns the kept answer if it still holds.
    pub fn kept(manifest: &Manifest) -> Option<Layout> {
        let root = workspace::root(manifest).ok()?;
        // If this is not the folder that Cargo would choose, it has no answer with these inputs.
        let configuration = cargo_config2::Config::load_with_cwd(&manifest.dir).ok()?;
        let target_dir = match &configuration.build.target_dir {
            Some(dir) => files::join(&manifest.dir, dir),
            None => root.dir.join("target"),
        };
        let text = files::read(&own_folder(&target_dir, manifest).join(FILE)).ok()?;
        let layout: Layout = serde_json::from_slice(&text).ok()?;
        (layout.inputs == inputs(manifest, &root)).then_some(layout)
    }

    /// Returns the name of the binary that is a project's program.
    pub fn program(&self, project: &Project) -> Result<&str> {
        let names: Vec<_> = self
            .bins
            .iter()
            .map(|bin| format!("`{}`", bin.name))
            .collect();
        let (name, names, file) = (&self.name, names.join(", "), project.file);
        let mut bins = self.bins.iter();
        let bin = match (&project.bin, &self.default_run, &self.bins[..]) {
            (_, _, []) => bail!("the package `{name}` has no binary to run; add src/main.rs"),
            (Some(wanted), ..) => bins.find(|bin| bin.name == *wanted).with_context(|| {
                format!(
                    "`runtime.options.bin` in {file} is `{wanted}`, but `{name}` has only {names}"
                )
            })?,
            _ if project.main.is_file() => {
                let main = project.main.display();
                (bins.find(|bin| bin.source == project.main)).with_context(|| {
                    format!("`main` in {file} is {main}, which is not the source of {names}")
                })?
            }
            (_, Some(default), _) => return Ok(default),
            (.., [only]) => only,
            _ => bail!(
                "the package `{name}` has several binaries: {names}. Name the program with \
                 `runtime.options.bin` in {file}, or `default-run` in Cargo.toml"
            ),
        };
        Ok(&bin.name)
    }
}

/// Packages may share a name and a target folder, so each has a folder of its own in there.
fn own_folder(within: &Path, manifest: &Manifest) -> PathBuf {
    let place = files::digest([manifest.dir.as_os_str().as_encoded_bytes()]);
    let name = manifest.name().unwrap_or_default();
    within.join(format!("pulumi/{name}-{place}"))
}

/// Hashes what a layout depends on: two manifests, Cargo's configuration and variables, and the
/// names of the files that Cargo takes for binaries.
fn inputs(manifest: &Manifest, root: &Manifest) -> String {
    let configuration = cargo::configuration(&manifest.dir);
    let settings = configuration.iter().chain([manifest, root]);
    let settings = Vec::from_iter(settings.map(|it| (&it.dir, it.text())));

    let variables = [
        "CARGO_TARGET_DIR",
        "CARGO_BUILD_TARGET_DIR",
        "CARGO_BUILD_BUILD_DIR",
    ];
    let variables = (variables.map(std::env::var_os), cargo::home());

    let src = manifest.dir.join("src");
    let in_bin = files::entries(&src.join("bin")).into_iter();
    let mut bins = Vec::from_iter(in_bin.flat_map(|path| [path.join("main.rs"), path]));
    bins.push(src.join("main.rs"));
    bins.retain(|path| path.extension() == Some("rs".as_ref()) && path.exists());
    files::digest([format!("{:?}", (settings, variables, bins))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_changes_cargos_answer_changes_the_inputs() -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let write =
            |path: &str, text: &str| files::write(&scratch.path().join(path), text.as_ref());
        let now = || {
            let manifest = Manifest::load(&scratch.path().join("app"))?;
            anyhow::Ok(inputs(&manifest, &workspace::root(&manifest)?))
        };
        write("app/Cargo.toml", "package.name = 'app'")?;
        let mut seen = vec![now()?];
        for (path, text) in [
            ("app/src/main.rs", ""),
            ("app/src/bin/a.rs", ""),
            ("app/src/bin/b/main.rs", ""),
            (
                "app/Cargo.toml",
                "package = { name = 'app', autobins = false }",
            ),
            ("Cargo.toml", "workspace.members = ['app']"),
            ("Cargo.toml", "workspace.package.version = '2.0.0'"),
            (".cargo/config.toml", "include = ['more.toml']"),
            (".cargo/more.toml", "build.build-dir = 'elsewhere'"),
        ] {
            write(path, text)?;
            assert!(!seen.contains(&now()?), "{path}");
            seen.push(now()?);
        }
        for path in [
            "app/src/main.rs",
            "app/src/more.rs",
            "app/src/bin/b/more.rs",
        ] {
            write(path, "// An edit.")?;
            assert_eq!(seen.last(), Some(&now()?), "{path}");
        }
        Ok(())
    }
}
