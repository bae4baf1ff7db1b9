//! Asks Cargo for the crates from git and from registries that a workspace uses.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tokio::process::Command;

use super::patch;
use crate::cargo::{self, Metadata, Package};
use crate::manifest::{self, INDEX, Manifest};
use crate::workspace::{self, Graph};
use crate::{blocking, files, progress};

/// What Cargo made of a workspace.
pub struct Resolution {
    /// The libraries from git and from registries. After a failure, only those that it blames.
    pub libraries: Vec<Manifest>,
    /// What Cargo said, if it failed.
    pub failure: Option<String>,
}

/// Returns whether a workspace may use a library. One from crates.io cannot name another registry.
pub fn may_have_libraries(graph: &Graph) -> Result<bool> {
    for user in &graph.crates {
        let all = workspace::dependencies(user)?;
        if all.iter().any(|it| it.is_git || it.registry.is_some()) {
            return Ok(true);
        }
    }
    Ok(!graph.patches.is_empty())
}

/// Returns the command that resolves the workspace around `dir`, and downloads its crates.
pub fn metadata_command(dir: &Path) -> Command {
    let mut cargo = cargo::command(dir);
    cargo.args(["metadata", "--format-version=1", "--color=never"]);
    cargo.arg("--filter-platform=host-tuple");
    cargo
}

/// Reads the manifests of the crates from git and from registries that `is_wanted` picks.
pub fn remote(metadata: &[u8], is_wanted: impl Fn(&Package) -> bool) -> Result<Vec<Manifest>> {
    let metadata: Metadata = serde_json::from_slice(metadata)?;
    let remote = (metadata.packages.iter()).filter(|it| it.source.is_some() && is_wanted(it));
    (remote.map(|it| Manifest::load(&files::join(&it.manifest_path, "..")))).collect()
}

/// Resolves the workspace around `dir`, which need not define the libraries' registry yet.
pub fn libraries(dir: &Path) -> Result<Resolution> {
    let (empty, mut cargo) = (tempfile::tempdir()?, metadata_command(dir));
    for (table, key, text) in patch::settings(&empty.path().to_string_lossy()) {
        let value = toml_edit::Value::from(text);
        cargo.arg(format!("--config={}.{key}={value}", table.join(".")));
    }
    let resolve = || blocking::wait(cargo::stream(&mut cargo, |_| ()));
    let output = progress::during("Looking for libraries of components", resolve)?;
    if output.status.success() {
        let is_ours = |it: &cargo::Requirement| it.registry.as_deref() == Some(INDEX);
        let libraries = remote(&output.stdout, |it| it.dependencies.iter().any(is_ours))?;
        let failure = None;
        return Ok(Resolution { libraries, failure });
    }

    // Cargo says where a crate is only once it has resolved it, which takes the very patches that
    // are being looked for. But its error names the crate, and it has downloaded it or can.
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    let mut libraries = Vec::new();
    for found in mentions(&errors).iter().filter_map(|it| it.find(dir)) {
        if patch::is_library(&found)? {
            libraries.push(found);
        }
    }
    let failure = Some(errors);
    Ok(Resolution { libraries, failure })
}

/// A package from git or from a registry, as Cargo's errors name it.
#[derive(Debug, PartialEq)]
struct Mention<'a> {
    name: &'a str,
    version: &'a str,
    origin: Origin<'a>,
}

#[derive(Debug, PartialEq)]
enum Origin<'a> {
    Registry(&'a str),
    /// The start of a commit's hash.
    Commit(&'a str),
}

/// Reads each ``package `NAME vVERSION (SOURCE)` `` in Cargo's errors.
fn mentions(errors: &str) -> Vec<Mention<'_>> {
    fn read(text: &str) -> Option<Mention<'_>> {
        let (name, rest) = text.lines().next()?.split_once(" v")?;
        let (version, rest) = rest.split_once(" (")?;
        let source = rest.split_once(")`")?.0;
        let origin = match source.strip_prefix("registry `") {
            Some(registry) => Origin::Registry(registry.strip_suffix('`')?),
            None => Origin::Commit(source.rsplit_once('#')?.1),
        };
        let is_plain = !name.contains('`') && semver::Version::parse(version).is_ok();
        is_plain.then_some(Mention {
            name,
            version,
            origin,
        })
    }
    errors.split("package `").skip(1).filter_map(read).collect()
}

impl Mention<'_> {
    /// Finds the package in Cargo's home. A wrong guess does no harm, since the workspace is
    /// resolved again.
    fn find(&self, workspace: &Path) -> Option<Manifest> {
        let home = cargo::home()?;
        let mut dirs: Vec<PathBuf> = Vec::new();
        match self.origin {
            Origin::Registry(registry) => {
                let mut info = cargo::command(workspace);
                info.args(["info", &format!("--registry={registry}"), "--"]);
                info.arg(format!("{}@{}", self.name, self.version));
                let _ = blocking::wait(cargo::output(&mut info));
                let folder = format!("{}-{}", self.name, self.version);
                let registries = files::entries(&home.join("registry/src"));
                dirs.extend(registries.iter().map(|it| it.join(&folder)));
            }
            Origin::Commit(commit) => {
                let repositories = files::entries(&home.join("git/checkouts"));
                for checkout in repositories.iter().flat_map(|it| files::entries(it)) {
                    let name = checkout.file_name()?.to_string_lossy();
                    if name.starts_with(commit) || commit.starts_with(&*name) {
                        let all = walkdir::WalkDir::new(&checkout).into_iter().flatten();
                        dirs.extend(
                            all.filter(|it| it.file_type().is_dir())
                                .map(|it| it.into_path()),
                        );
                    }
                }
            }
        }
        dirs.retain(|dir| dir.join(manifest::FILE).is_file());
        dirs.sort_by_key(|dir| dir.metadata().and_then(|it| it.modified()).ok());
        let mut newest_first = dirs.iter().rev().filter_map(|dir| Manifest::load(dir).ok());
        newest_first.find(|it| it.name() == Some(self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_packages_from_git_and_from_registries_are_read_from_an_error() {
        let errors = "required by package `a v1.0.0-rc.1 (registry `team`)`\n\
                      ... of package `b v0.2.0 (ssh://git@host/b?tag=v2#fc955a90)`\n\
                      ... of package `c v0.0.0 (/home/my app)`\n\
                      package `d` depends on `e` with feature `f`";
        let mention = |name, version, origin| Mention {
            name,
            version,
            origin,
        };
        let expected = [
            mention("a", "1.0.0-rc.1", Origin::Registry("team")),
            mention("b", "0.2.0", Origin::Commit("fc955a90")),
        ];
        assert_eq!(mentions(errors), expected);
    }
}
