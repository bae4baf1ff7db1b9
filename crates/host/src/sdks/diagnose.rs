//! Checks for `cargo pulumi doctor` that a project works here, and will in a clone.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::dir::{self, SdkDir};
use super::{check, resolve, runtime, tracked};
use crate::manifest::{self, Manifest};
use crate::project::Project;
use crate::{blocking, cargo, files, lockfile, workspace};

/// Fails if `pulumi install` has work to do, or Cargo cannot resolve the project's libraries.
/// Returns notes on what may be meant as it is.
pub fn diagnose(project: &Project) -> Result<Vec<String>> {
    let package = project.package()?;
    let warnings = check::check(project, &package, &workspace::used_by(&package)?)?;
    ensure!(warnings.is_empty(), warnings.join("; "));
    ensure!(
        workspace::dependency(&package, runtime::PACKAGE)?.is_some(),
        "Cargo.toml does not depend on `{}`. Run `pulumi install`",
        runtime::PACKAGE
    );
    let sdk_dir = SdkDir::of(&package, Some(&project.root))?;
    let shown = |path| files::relative(&project.root, path);
    ensure!(
        !sdk_dir.holds_runtime() || runtime::is_current(&sdk_dir.runtime)?,
        "{} is not the runtime of this release. Run `pulumi install`",
        shown(&sdk_dir.runtime)
    );
    if let Some(file) = tracked::first_untracked(&sdk_dir)? {
        bail!(
            "git ignores {}, so Cargo would fail in a clone. Run `pulumi install`, and commit the \
             result",
            files::relative(&project.root, &file)
        );
    }
    if resolve::may_have_libraries(&sdk_dir.graph()?)? {
        let mut resolve = resolve::metadata_command(&package.dir);
        let is_locked = sdk_dir.workspace.join(lockfile::FILE).is_file();
        blocking::wait(cargo::output(resolve.args(is_locked.then_some("--locked")))).context(
            "Cargo cannot resolve the libraries with Cargo.lock and .cargo/config.toml as they \
             are. Run `pulumi install`, which brings both up to date. Cargo's own error is",
        )?;
    }

    let mut notes = Vec::new();
    let mut git = Command::new("git");
    git.args(["check-ignore", "--quiet", "--no-index", manifest::FILE]);
    let is_ignored = git.current_dir(&sdk_dir.runtime).output();
    if sdk_dir.holds_runtime() && is_ignored.is_ok_and(|it| it.status.success()) {
        notes.push(format!(
            "Git ignores all of {}, so Cargo fails in a clone until `pulumi install` has run",
            shown(&sdk_dir.path)
        ));
    }
    if let Some(key) = outside_pack(project, &package).filter(|_| project.is_policy_pack()) {
        notes.push(format!(
            "Do not publish it: its archive would lack what `{key}` in Cargo.toml refers to"
        ));
    }
    Ok(notes)
}

/// Finds a key of a policy pack's manifest that needs files from outside its folder.
fn outside_pack(project: &Project, package: &Manifest) -> Option<String> {
    let is_inherited = |key: &&str| package.get(&["package", key, "workspace"]).is_some();
    let setting = package.keys(&["package"]).into_iter().find(is_inherited);
    let lints = package.get(&["lints", "workspace"]).map(|_| "lints");
    let dependency = package.dependencies().into_iter().find(|it| {
        let dir = it.dir.as_ref().filter(|dir| !dir::is_managed(dir));
        it.inherited || dir.is_some_and(|dir| !dir.starts_with(&project.root))
    });
    (setting.or(lints).map(str::to_owned)).or(dependency.map(|it| it.key().to_owned()))
}
