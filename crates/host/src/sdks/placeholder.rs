//! Lets a plugin be built before the SDK that is generated from it.
//!
//! Cargo builds no member of a workspace while another's dependency is missing. During `pulumi install`
//! the engine deletes SDKs while it builds providers, and in a clone that tracks none of their files
//! a provider's own SDK is missing, whose schema only the built provider can give.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use pulumi_sandbox::SCHEMA_FILE;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::dir::{self, SdkDir};
use crate::manifest::{self, Manifest};
use crate::project::Project;
use crate::{files, workspace};

/// The folders that hold an empty crate until this is dropped.
pub struct Placeholders(Vec<PathBuf>);

/// Generates the patched SDKs that the engine has just replaced with their schemas. It links them
/// only once it has every schema, and an empty crate would lack what a library asks for.
pub fn generate_patched(plugin: &Project) -> Result<()> {
    let graph = SdkDir::of(&plugin.package()?, Some(&plugin.root))?.graph()?;
    let is_delivered =
        |dir: &PathBuf| graph.missing.contains(dir) && dir.join(SCHEMA_FILE).is_file();
    match graph
        .patches
        .iter()
        .filter_map(|it| it.dir.as_ref())
        .any(is_delivered)
    {
        true => super::sync(plugin, &[], &[]).map(drop),
        false => Ok(()),
    }
}

/// Writes an empty crate for each missing SDK that the workspace needs and that `plugin` does not.
pub fn fill(plugin: &Manifest) -> Result<Placeholders> {
    let needed = workspace::graph([plugin.dir.clone()])?.missing;
    let all = workspace::graph(workspace::members(&workspace::root(plugin)?))?;
    let needs_one =
        |dir: &PathBuf| dir::is_managed(dir) && all.missing.contains(dir) && !needed.contains(dir);
    let mut missing = BTreeMap::<_, BTreeSet<_>>::new();
    for user in &all.crates {
        for dependency in workspace::dependencies(user)? {
            if let Some(dir) = dependency.dir.clone().filter(needs_one) {
                let features = missing.entry((dir, dependency.package.clone()));
                features.or_default().extend(user.features(&dependency));
            }
        }
    }

    let mut placeholders = Placeholders(Vec::new());
    for ((dir, name), features) in missing {
        let features = features.into_iter().map(|name| (name, value(Array::new())));
        let mut document = DocumentMut::new();
        document["package"] = Item::Table(Table::from_iter([("name", value(name))]));
        // It is never compiled, so the file need not be there.
        document["lib"] = Item::Table(Table::from_iter([("path", value("absent.rs"))]));
        document["features"] = Item::Table(Table::from_iter(features));
        files::write(&dir.join(manifest::FILE), document.to_string().as_bytes())?;
        placeholders.0.push(dir);
    }
    Ok(placeholders)
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        for dir in &self.0 {
            // One that stays is replaced when its SDK is generated.
            let _ = std::fs::remove_file(dir.join(manifest::FILE));
            let _ = std::fs::remove_dir(dir);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_builds_while_its_own_sdk_is_missing() -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let root = files::canonical(scratch.path())?;
        let write = |path: &str, text: &str| files::write(&root.join(path), text.as_bytes());
        write(
            "Cargo.toml",
            "[workspace]\nmembers = ['plugin', 'app']\nexclude = ['pulumi-sdks']",
        )?;
        write("plugin/Cargo.toml", "[package]\nname = 'plugin'")?;
        let sdk = "pulumi-rs-x = { path = '../pulumi-sdks/x-v0', features = ['a'] }";
        write(
            "app/Cargo.toml",
            &format!("[package]\nname = 'app'\n[dependencies]\n{sdk}"),
        )?;
        write("plugin/src/lib.rs", "")?;
        write("app/src/lib.rs", "")?;
        let builds = || -> Result<bool> {
            let mut cargo = std::process::Command::new(env!("CARGO"));
            cargo.args([
                "check",
                "--offline",
                "--package=plugin",
                "--target-dir=target",
            ]);
            Ok(cargo.current_dir(&root).output()?.status.success())
        };

        assert!(!builds()?);
        let placeholders = fill(&Manifest::load(&root.join("plugin"))?)?;
        assert!(builds()?);
        drop(placeholders);
        assert!(!root.join("pulumi-sdks/x-v0").exists());
        assert!(fill(&Manifest::load(&root.join("app"))?)?.0.is_empty());
        Ok(())
    }
}
