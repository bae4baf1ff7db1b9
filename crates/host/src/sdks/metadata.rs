//! Reads what an SDK's manifest says about its package and plugin.

use anyhow::{Context, Result, ensure};
use pulumi_proto::pulumirpc::{PackageDependency, PackageParameterization};
use pulumi_sdkgen::{Metadata, Parameter};
use semver::Version;
use serde::de::{Deserialize, IntoDeserializer};

use super::published;
use super::runtime::VERSION;
use crate::manifest::Manifest;
use crate::project::Project;

/// Reads an SDK's `[package.metadata.pulumi]`. Other crates have none.
pub fn read(manifest: &Manifest) -> Result<Option<Metadata>> {
    let Some(table) = manifest.get(&["package", "metadata", "pulumi"]) else {
        return Ok(None);
    };
    let Some(format) = table.get("format").and_then(|format| format.as_integer()) else {
        return Ok(None);
    };
    let path = manifest.path();
    ensure!(
        format == i64::from(Metadata::FORMAT),
        "{} describes its SDK in format {format}, and pulumi-language-rust {VERSION} reads format \
         {}. Upgrade pulumi-language-rust, or run `pulumi install` to generate the SDK again",
        path.display(),
        Metadata::FORMAT
    );
    let invalid = || format!("{}: [package.metadata.pulumi] is damaged", path.display());
    let table = table.clone().into_value().ok().with_context(invalid)?;
    Metadata::deserialize(table.into_deserializer())
        .map(Some)
        .with_context(invalid)
}

/// Returns the major version of a crate.
pub fn major(manifest: &Manifest) -> u64 {
    Version::parse(manifest.version()).map_or(0, |version| version.major)
}

/// Lists the plugins that a program's SDKs need.
pub fn required(project: &Project) -> Result<Vec<PackageDependency>> {
    let parameter = |parameter: Parameter| PackageParameterization {
        name: parameter.name,
        version: parameter.version,
        value: parameter.value,
    };
    let mut packages = Vec::new();
    for manifest in published::all_sdks(&project.package()?)? {
        packages.extend(read(&manifest)?.map(|sdk| PackageDependency {
            name: sdk.plugin,
            kind: "resource".into(),
            version: sdk.version.unwrap_or_default(),
            server: sdk.download_url.unwrap_or_default(),
            parameterization: sdk.parameterization.map(parameter),
            extension: sdk.extension.map(parameter),
            ..PackageDependency::default()
        }));
    }
    Ok(packages)
}
