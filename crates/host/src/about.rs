//! Describes the toolchain and the dependencies for `pulumi about`.

use std::collections::BTreeSet;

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
    let mut tree = cargo::command(&project.package()?.dir);
    tree.args([
        "tree",
        "--prefix=none",
        "--color=never",
        cargo::THIS_MACHINE,
    ]);
    tree.args((!transitive).then_some("--depth=1"));
    let tree = cargo::output(&mut tree).await?;
    let tree = String::from_utf8_lossy(&tree);
    // The first line is the program's own package.
    let used: BTreeSet<_> = tree
        .lines()
        .skip(1)
        .filter_map(cargo::tree_package)
        .collect();
    let info = |(name, version): (&str, &str)| DependencyInfo {
        name: name.to_owned(),
        version: checksum::plain_version(version).to_owned(),
    };
    Ok(used.into_iter().map(info).collect())
}
