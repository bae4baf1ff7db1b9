//! The second stage: finds the SDKs that are missing or out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use pulumi_sandbox::SCHEMA_FILE;
use pulumi_schema::Package;
use pulumi_sdkgen::{Sdk, names};
use toml_edit::Array;

use super::dir::SdkDir;
use super::generate::Step;
use super::{checksum, runtime, stamp};
use crate::files::{self, Tree};
use crate::manifest::{self, Manifest};
use crate::{progress, workspace};

/// The table in which an SDK's manifest records what it was generated against.
const INPUTS: [&str; 3] = ["package", "metadata", "generated-against"];

/// Lists each SDK that the workspace needs and that is missing, has been edited, or was generated
/// against another runtime or other packages than are here now.
pub fn plan(sdk_dir: &SdkDir) -> Result<Vec<Step>> {
    let mut parsed = BTreeMap::<PathBuf, Arc<Package>>::new();
    let mut parse = |dir: &Path| -> Result<Arc<Package>> {
        if !parsed.contains_key(dir) {
            let path = dir.join(SCHEMA_FILE);
            let json = files::read(&path)?;
            let package = progress::during("Reading the schema", || Package::parse(&json));
            let package = package.with_context(|| format!("in {}", path.display()))?;
            parsed.insert(dir.to_owned(), Arc::new(package));
        }
        Ok(parsed[dir].clone())
    };

    let (mut queue, mut seen, mut steps) = (sdk_dir.direct()?, BTreeSet::new(), Vec::new());
    while let Some(dir) = queue.pop() {
        if !sdk_dir.holds(&dir) || !seen.insert(dir.clone()) {
            continue;
        }
        if let Some(references) = references_if_current(sdk_dir, &dir)? {
            queue.extend(references);
            continue;
        }
        let package = parse(&dir)?;
        let others = find_all(sdk_dir, package.references().into_keys())?;
        queue.extend(others.clone());
        let references = others.into_iter().map(|dir| Ok((parse(&dir)?, dir)));
        steps.push(Step {
            references: references.collect::<Result<_>>()?,
            package,
            dir,
        });
    }
    Ok(steps)
}

/// Returns an SDK's files, with a record in its manifest by which [`plan`] knows it to be current.
pub fn record_inputs(step: &Step, sdk_dir: &SdkDir, sdk: Sdk) -> Result<Tree> {
    let files = sdk.files.into_iter();
    let mut tree: Tree = files.map(|(name, text)| (name, text.into())).collect();
    let text = (tree.get_mut(manifest::FILE)).context("the SDK has no Cargo.toml")?;
    let mut manifest = Manifest::parse(&step.dir, text)?;
    let others = step.references.iter().map(|(_, dir)| dir);
    manifest.set(&INPUTS, "hash", inputs_digest(sdk_dir, &step.dir, others)?)?;
    let packages = Array::from_iter(step.package.references().into_keys());
    manifest.set(&INPUTS, "packages", packages)?;
    *text = manifest.text().into_bytes();
    Ok(tree)
}

/// Returns the folders of the SDKs that an SDK refers to, unless it must be generated.
fn references_if_current(sdk_dir: &SdkDir, dir: &Path) -> Result<Option<Vec<PathBuf>>> {
    let Ok(graph) = workspace::graph([dir.to_owned()]) else {
        return Ok(None);
    };
    let Some(manifest) = graph.crates.first() else {
        return Ok(None);
    };
    let packages = manifest.strings(&[&INPUTS[..], &["packages"]].concat());
    let others = find_all(sdk_dir, packages)?;
    let recorded = manifest.string(&[&INPUTS[..], &["hash"]].concat());
    // A large SDK has crates inside it.
    let mut parts = graph.crates.iter().filter(|it| it.dir.starts_with(dir));
    let is_current = recorded == Some(&inputs_digest(sdk_dir, dir, &others)?)
        && !graph.missing.iter().any(|part| part.starts_with(dir))
        && parts.all(|it| stamp::is_current(it) && checksum::is_intact(it));
    Ok(is_current.then_some(others))
}

/// Finds the folders of these packages' SDKs. A reference to a package that has none is untyped.
fn find_all<'a>(
    sdk_dir: &SdkDir,
    packages: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<PathBuf>> {
    let find = |package| sdk_dir.find(&names::crate_name(package)).transpose();
    packages.into_iter().filter_map(find).collect()
}

/// Hashes all that the SDK in `dir` depends on, besides its own schema.
fn inputs_digest<'a>(
    sdk_dir: &SdkDir,
    dir: &Path,
    others: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<String> {
    let mut inputs = vec![files::relative(dir, &sdk_dir.runtime), runtime::digest()];
    inputs.extend(sdk_dir.registry.clone());
    for other in others {
        let mut schema = files::read(&other.join(SCHEMA_FILE))?;
        // Git may have changed the line ends of a committed schema.
        schema.retain(|byte| *byte != b'\r');
        inputs.extend([files::relative(dir, other), files::digest([schema])]);
    }
    Ok(files::digest(inputs))
}
