//! Describes the toolchain and the dependencies for `pulumi about`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use pulumi_proto::pulumirpc::{AboutResponse, DependencyInfo};
use tokio::process::Command;

use crate::cargo;
use crate::project::Project;
use crate::sdks::checksum;

/// Describes the toolchain that builds the project.
pub async fn toolchain(project: Option<&Project>) -> Result<AboutResponse> {
    if let Some(binary) = project.and_then(|project| project.binary.as_ref()) {
        return Ok(AboutResponse {
            executable: binary.display().to_string(),
            ..AboutResponse::default()
        });
    }
    let dir = project
        .and_then(Project::package_dir)
        .unwrap_or(".".as_ref());
    let cargo = which::which("cargo").context("`cargo` is not on PATH")?;
    // The engine asks before every preview, so this starts only one process.
    let rustc = cargo::output(Command::new("rustc").arg("--version").current_dir(dir)).await?;
    let rustc = String::from_utf8_lossy(&rustc);
    Ok(AboutResponse {
        executable: cargo.display().to_string(),
        version: rustc
            .split_whitespace()
            .nth(1)
            .unwrap_or_default()
            .to_owned(),
        ..AboutResponse::default()
    })
}

/// Lists the crates that the program uses.
pub async fn dependencies(project: &Project, transitive: bool) -> Result<Vec<DependencyInfo>> {
    if project.binary.is_some() {
        return Ok(Vec::new());
    }
    let package = project.package()?;
    let metadata = cargo::metadata(&package.dir, &["--filter-platform=host-tuple"]).await?;
    let resolve = metadata.resolve.context("Cargo resolved no dependencies")?;
    let edges: BTreeMap<_, _> = (resolve.nodes.iter())
        .map(|node| (&node.id, &node.dependencies))
        .collect();
    let mut used = BTreeSet::new();
    let mut queue = Vec::from_iter(&resolve.root);
    while let Some(id) = queue.pop() {
        for dependency in edges.get(id).copied().into_iter().flatten() {
            if used.insert(dependency) && transitive {
                queue.push(dependency);
            }
        }
    }
    let packages = metadata.packages.iter().filter(|p| used.contains(&p.id));
    Ok(packages
        .map(|package| DependencyInfo {
            name: package.name.clone(),
            version: checksum::plain_version(&package.version).to_owned(),
        })
        .collect())
}
