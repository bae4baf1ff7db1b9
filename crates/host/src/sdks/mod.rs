//! The runtime and the SDKs that a project compiles: making them, and linking them in.

pub mod checksum;
pub mod committed;
pub mod dir;
pub mod generate;
pub mod link;
mod origin;
pub mod pack;
pub mod placeholder;
pub mod runtime;
mod strip_docs;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use pulumi_proto::pulumirpc::{PackageDependency, PackageParameterization};
use pulumi_sdkgen::{Metadata, Parameter};
use semver::Version;
use serde::de::{Deserialize, IntoDeserializer};

use crate::manifest::Manifest;
use crate::project::Project;
use crate::workspace::{self, Graph};
use crate::{VERSION, files};

/// The schema that an SDK was generated from, beside its Cargo.toml.
pub const SCHEMA: &str = pulumi_sandbox::SCHEMA_FILE;

/// What an SDK's manifest says of its package, or nothing for any other crate.
pub fn metadata(manifest: &Manifest) -> Result<Option<Metadata>> {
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

/// The major version of a crate.
pub fn major(manifest: &Manifest) -> u64 {
    let version = manifest.string(&["package", "version"]).unwrap_or_default();
    Version::parse(version).map_or(0, |version| version.major)
}

/// The plugins that a program's SDKs need.
pub fn required(project: &Project) -> Result<Vec<PackageDependency>> {
    let parameter = |parameter: Parameter| PackageParameterization {
        name: parameter.name,
        version: parameter.version,
        value: parameter.value,
    };
    let mut packages = Vec::new();
    for manifest in workspace::graph([project.package()?.dir])?.crates {
        packages.extend(metadata(&manifest)?.map(|sdk| PackageDependency {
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

/// Fails if a crate that the host provides is missing.
pub fn ensure_present(project: &Project, graph: &Graph) -> Result<()> {
    match graph.missing.iter().find(|dir| dir::is_managed(dir)) {
        Some(dir) => bail!(
            "{} is missing. Run `pulumi install` in the project that uses it, or \
             `pulumi package add` if that does not bring it back",
            files::relative(&project.root, dir)
        ),
        None => Ok(()),
    }
}

/// Finds, before a build, the faults that Cargo or rustc would explain badly. Returns warnings.
pub fn check(project: &Project, package: &Manifest, graph: &Graph) -> Result<Vec<String>> {
    ensure_present(project, graph)?;
    let members = workspace::members(&workspace::root(package)?);
    if members != [package.dir.clone()] {
        // Cargo resolves a whole workspace to build any part of it.
        ensure_present(project, &workspace::graph(members)?)?;
    }

    // The engine has read the file already; that only it can do so must not stop a deployment.
    let pinned = project.packages().unwrap_or_default();
    let mut seen = BTreeMap::new();
    let mut warnings = Vec::new();
    for manifest in &graph.crates {
        let (name, sdk) = (manifest.name().unwrap_or_default(), metadata(manifest)?);
        if sdk.is_none() && name != runtime::PACKAGE {
            continue;
        }
        let major = sdk.as_ref().map(|_| major(manifest));
        if let Some(other) = seen.insert((name, major), &manifest.dir) {
            bail!(
                "the program uses two copies of `{name}`, whose types do not mix: {} and {}. Put \
                 the crates that use it in one Cargo workspace and run `pulumi install`, or point \
                 them at one copy",
                files::relative(&project.root, other),
                files::relative(&project.root, &manifest.dir),
            );
        }
        let Some(sdk) = sdk else { continue };
        let version = pinned.get(&sdk.package).and_then(Option::as_ref);
        warnings.extend(version.and_then(|version| drift(&sdk, version)));
        warnings.extend(crate::providers::warning(&sdk));
        warnings.extend(origin::drift(project, &sdk.package, &manifest.dir));
    }
    Ok(warnings)
}

/// An SDK differs from Pulumi.yaml after a `git pull`, or an upgrade elsewhere in the workspace.
fn drift(sdk: &Metadata, pinned: &str) -> Option<String> {
    let parse = |text: &str| Version::parse(text.trim_start_matches('v')).ok();
    let (pinned, actual) = (parse(pinned)?, parse(sdk.version.as_ref()?)?);
    let (package, plugin) = (&sdk.package, &sdk.plugin);
    (pinned != actual).then(|| {
        format!(
            "Pulumi.yaml asks for {plugin} {pinned}, but the SDK of `{package}` uses {actual}. Run \
             `pulumi install` to follow Pulumi.yaml, or `pulumi package add` to change it"
        )
    })
}
