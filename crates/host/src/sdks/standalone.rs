//! Answers the engine's request for an SDK in a folder of its choice.
//!
//! The runtime, and the SDKs of the packages that a schema refers to, are in no registry. Those
//! that the engine does not supply go into the SDK's folder `vendor`, so that it builds where it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use pulumi_proto::pulumirpc::GeneratePackageRequest;
use pulumi_sandbox::SCHEMA_FILE;
use pulumi_schema::Package;
use pulumi_sdkgen::names;

use super::dir::VENDOR;
use super::generate::{Step, generate};
use super::strip_docs::strip_docs;
use super::{load, runtime};
use crate::{files, progress};

/// The prefixes of the temporary folders from which the engine moves an SDK into a project.
const TEMPORARY: [&str; 2] = ["pulumi-package-", "gen-sdk-for-dependency-"];

/// A schema up to this size is stored as the engine wrote it, since a project may commit it.
const READABLE_BYTES: usize = 64 << 20;

/// A package, and the folder where its SDK is or will be.
struct Loaded {
    schema: Vec<u8>,
    package: Arc<Package>,
    dir: PathBuf,
    /// Whether the engine has its SDK already.
    supplied: bool,
}

/// Writes an SDK, and returns warnings.
pub async fn write(mut request: GeneratePackageRequest) -> Result<Vec<String>> {
    let dir = files::join(&std::env::current_dir()?, &request.directory);
    let all = load_all(&mut request, &dir).await?;
    let needed = || all.iter().filter(|it| !it.supplied);

    // The code depends on the project's other SDKs, which only the engine's next call reveals. That
    // call generates it from the schemas, whatever else it finds here.
    if request.local && is_bound_for_a_project(&dir) {
        needed().try_for_each(|it| files::write(&it.dir.join(SCHEMA_FILE), &it.schema))?;
        return Ok(Vec::new());
    }

    let supplied_runtime = request.local_dependencies.get(runtime::CORE);
    let vendored_runtime = dir.join(VENDOR).join(runtime::PACKAGE);
    let runtime = supplied_runtime.map_or(vendored_runtime, PathBuf::from);
    // Nothing is written until everything has been generated.
    let mut sdks = Vec::new();
    for it in needed() {
        let names = it.package.references();
        let others = (all.iter()).filter(|other| names.contains_key(&*other.package.name));
        let step = Step {
            package: it.package.clone(),
            dir: it.dir.clone(),
            references: (others.map(|it| (it.package.clone(), it.dir.clone()))).collect(),
        };
        sdks.push(generate(&step, &runtime, it.dir == dir)?);
    }
    for (it, sdk) in needed().zip(&sdks) {
        sdk.write(&it.dir)?;
        let path = it.dir.join(SCHEMA_FILE);
        match request.local {
            true => files::write(&path, &it.schema)?,
            false => files::write(&path, &strip_docs(&it.schema)?)?,
        }
    }
    if supplied_runtime.is_none() {
        runtime::write(&runtime)?;
    }
    files::write_tree(&dir, &request.extra_files)?;
    Ok(sdks[0].warnings.iter().map(ToString::to_string).collect())
}

/// Returns whether the engine will link this SDK next. Its request does not say so.
fn is_bound_for_a_project(dir: &Path) -> bool {
    let mut names = dir.iter().rev().take(2).map(|name| name.to_string_lossy());
    names.any(|name| TEMPORARY.iter().any(|prefix| name.starts_with(prefix)))
}

/// Drops the engine's indentation, a sixth of the size, from a schema that is too large for anyone
/// to read. No string in JSON has a line break, so nothing else changes.
fn unindent_if_large(schema: String) -> String {
    match schema.len() > READABLE_BYTES {
        true => schema.lines().map(str::trim_start).collect(),
        false => schema,
    }
}

/// Loads the request's package, and then all that it refers to.
async fn load_all(request: &mut GeneratePackageRequest, dir: &Path) -> Result<Vec<Loaded>> {
    let schema = unindent_if_large(std::mem::take(&mut request.schema)).into_bytes();
    let package = progress::during("Reading the schema", || Package::parse(&schema))?;
    let mut all = vec![Loaded {
        package: Arc::new(package),
        schema,
        dir: dir.to_owned(),
        supplied: false,
    }];
    let mut next = 0;
    while let Some(package) = all.get(next).map(|it| it.package.clone()) {
        for (name, dependency) in package.references() {
            if all[next].supplied || all.iter().any(|it| it.package.name == name) {
                continue;
            }
            let supplied = request.local_dependencies.get(name).map(PathBuf::from);
            let schema = match &supplied {
                Some(dir) => files::read(&dir.join(SCHEMA_FILE)),
                None => load::fetch(&request.loader_target, dependency).await,
            };
            let schema = schema.with_context(|| format!("cannot load the package `{name}`"))?;
            let package = Package::parse(&schema);
            all.push(Loaded {
                package: Arc::new(package.with_context(|| format!("in the package `{name}`"))?),
                schema,
                supplied: supplied.is_some(),
                dir: supplied.unwrap_or_else(|| dir.join(VENDOR).join(names::crate_name(name))),
            });
        }
        next += 1;
    }
    Ok(all)
}
