//! Generates an SDK that builds where it lies.
//!
//! The runtime, and the SDKs of the packages that a schema refers to, are in no registry. Those
//! that the caller does not supply go into the SDK's folder `vendor`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use pulumi_proto::codegen::loader_client::LoaderClient;
use pulumi_proto::codegen::{GetSchemaRequest, Parameterization};
use pulumi_proto::pulumirpc::GeneratePackageRequest;
use pulumi_proto::{connect, with_limits};
use pulumi_schema::{Dependency, Package};
use pulumi_sdkgen::{Options, Reference, Source, names};

use super::{SCHEMA, runtime, strip_docs};
use crate::{files, progress};

pub const VENDOR: &str = "vendor";

/// A package, and where its SDK is or will be.
struct Placed {
    schema: Vec<u8>,
    package: Arc<Package>,
    dir: PathBuf,
    /// Whether the caller has its SDK already.
    supplied: bool,
}

/// Returns warnings.
pub async fn generate(request: GeneratePackageRequest) -> Result<Vec<String>> {
    let dir = files::join(&std::env::current_dir()?, &request.directory);
    let local = |name: &str| request.local_dependencies.get(name).map(PathBuf::from);
    let vendored = |name: &str| dir.join(VENDOR).join(name);
    let runtime = local(runtime::CORE).unwrap_or_else(|| vendored(runtime::PACKAGE));

    let mut warnings = Vec::new();
    let mut all = vec![Placed {
        package: Arc::new(progress::during("Reading the schema", || {
            Package::parse(request.schema.as_bytes())
        })?),
        schema: request.schema.into_bytes(),
        dir: dir.clone(),
        supplied: false,
    }];
    let mut next = 0;
    while let Some(package) = all.get(next).map(|placed| placed.package.clone()) {
        for (name, dependency) in package.references() {
            if all[next].supplied || all.iter().any(|placed| placed.package.name == name) {
                continue;
            }
            let supplied = local(name);
            let loaded = match &supplied {
                Some(dir) => files::read(&dir.join(SCHEMA)),
                None => load(&request.loader_target, dependency).await,
            };
            let schema = loaded.with_context(|| format!("cannot load the package `{name}`"))?;
            let parsed =
                Package::parse(&schema).with_context(|| format!("in the package `{name}`"));
            all.push(Placed {
                package: Arc::new(parsed?),
                schema,
                supplied: supplied.is_some(),
                dir: supplied.unwrap_or_else(|| vendored(&names::crate_name(name))),
            });
        }
        next += 1;
    }

    // Nothing is written until everything has been generated.
    let mut sdks = Vec::new();
    for placed in all.iter().filter(|placed| !placed.supplied) {
        let others = all
            .iter()
            .map(|other| (other.package.clone(), other.dir.clone()));
        let what = format!("Generating the SDK of {}", placed.package.name);
        let sdk = progress::during(&what, || {
            let mut options = options(&placed.package, &placed.dir, &runtime, others);
            options.standalone = placed.dir == dir;
            pulumi_sdkgen::generate(&placed.package, &options)
        })?;
        if placed.dir == dir {
            warnings.extend(sdk.warnings.iter().map(ToString::to_string));
        }
        sdks.push((placed, sdk));
    }
    for (placed, sdk) in sdks {
        sdk.write(&placed.dir)?;
        let path = placed.dir.join(SCHEMA);
        match request.local {
            true => files::write(&path, &placed.schema)?,
            false => files::write(&path, &strip_docs::schema(&placed.schema)?)?,
        }
    }
    if local(runtime::CORE).is_none() {
        runtime::write(&runtime)?;
    }
    files::write_tree(&dir, &request.extra_files)?;
    Ok(warnings)
}

/// The options for an SDK in `dir`, given other packages and the folders of their SDKs.
pub fn options(
    package: &Arc<Package>,
    dir: &Path,
    runtime: &Path,
    others: impl IntoIterator<Item = (Arc<Package>, PathBuf)>,
) -> Options {
    let source = |to: &Path| Source::Path(files::relative(dir, to).into());
    let wanted = package.references();
    let mut options = Options::new(source(runtime));
    options.references = (others.into_iter())
        .filter(|(other, _)| wanted.contains_key(other.name.as_str()))
        .map(|(package, dir)| {
            (
                package.name.clone(),
                Reference {
                    package,
                    source: source(&dir),
                },
            )
        })
        .collect::<BTreeMap<_, _>>();
    options.examples = crate::examples::convert(package, &options.references);
    options
}

pub async fn load(loader: &str, dependency: &Dependency) -> Result<Vec<u8>> {
    let request = GetSchemaRequest {
        package: dependency.name.clone(),
        version: (dependency.version.as_ref()).map_or(String::new(), ToString::to_string),
        download_url: dependency.download_url.clone().unwrap_or_default(),
        parameterization: (dependency.parameterization.as_ref()).map(|p| Parameterization {
            name: p.name.clone(),
            version: p.version.to_string(),
            value: p.value.clone(),
        }),
    };
    let mut loader = with_limits!(LoaderClient::new(connect(loader)?));
    let response = loader.get_schema(request).await;
    let response = response.map_err(|status| anyhow::anyhow!("{}", status.message()))?;
    Ok(response.into_inner().schema)
}
