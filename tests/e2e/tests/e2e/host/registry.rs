//! A Cargo registry in a folder.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use testbed::{CommandExt, Project, Result, files};
use toml_edit::{DocumentMut, Item};

use super::commit;

const CRATES_IO: &str = "https://github.com/rust-lang/crates.io-index";

/// The registry `team`, whose index is a git repository.
pub struct Registry(Project);

impl Registry {
    pub fn new() -> Result<Registry> {
        let index = Project::empty("index")?;
        let download = format!("{}/{{crate}}-{{version}}.crate", url(index.scratch()));
        index.write("config.json", json!({ "dl": download }).to_string())?;
        commit(&index)?;
        Ok(Registry(index))
    }

    /// Makes it known to Cargo in a project.
    pub fn attach(&self, project: &mut Project) {
        project.env("CARGO_REGISTRIES_TEAM_INDEX", url(self.0.dir()));
    }

    /// Publishes what `cargo package` has left under the target folder `target`.
    pub fn publish(&self, target: &Path) -> Result<()> {
        for entry in std::fs::read_dir(target.join("package"))? {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == "crate") {
                self.add(&path)?;
                std::fs::remove_file(path)?;
            }
        }
        commit(&self.0)
    }

    fn add(&self, archive: &Path) -> Result<()> {
        let stem = archive.file_stem().expect("it is a file").display();
        let mut tar = self.0.command("tar");
        tar.arg("-xzOf")
            .arg(archive)
            .arg(format!("{stem}/Cargo.toml"));
        let manifest: DocumentMut = tar.capture()?.ok()?.stdout.parse()?;
        let name = manifest["package"]["name"].as_str().expect("it has a name");
        let features =
            entries(manifest.get("features")).map(|(name, it)| (name.into(), strings(Some(it))));
        let dependencies = entries(manifest.get("dependencies")).map(|(name, it)| {
            let flag = |key| it.get(key).and_then(Item::as_bool);
            // To our own crates, it is what crates.io will be: the registry that has the others.
            let default = (!name.starts_with("pulumi-rs")).then_some(CRATES_IO);
            json!({
                "name": name,
                "req": it["version"].as_str(),
                "features": strings(it.get("features")),
                "optional": flag("optional").unwrap_or(false),
                "default_features": flag("default-features").unwrap_or(true),
                "kind": "normal",
                "registry": it.get("registry-index").and_then(Item::as_str).or(default),
            })
        });
        let entry = json!({
            "name": name,
            "vers": manifest["package"]["version"].as_str(),
            "deps": Vec::from_iter(dependencies),
            "features": serde_json::Map::from_iter(features),
            "cksum": hex::encode(Sha256::digest(std::fs::read(archive)?)),
        });
        let file = format!("{}/{}/{name}", &name[..2], &name[2..4]);
        let earlier = self.0.read(&file).unwrap_or_default();
        self.0.write(&file, format!("{earlier}{entry}\n"))?;
        let copy: PathBuf = self.0.scratch().join(format!("{stem}.crate"));
        files::copy(archive, &copy)
    }
}

/// Returns the URL of a folder.
pub fn url(dir: &Path) -> String {
    format!("file://{}", dir.display())
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table).into_iter().flatten()
}

fn strings(list: Option<&Item>) -> Value {
    let items = list.and_then(Item::as_array).into_iter().flatten();
    items.map(|it| it.as_str()).collect()
}
