//! Turns a new Cargo package into a Pulumi program, for `cargo pulumi new`, `pulumi new` and
//! `pulumi convert`.

use std::path::Path;

use anyhow::Result;
use toml_edit::Item;

use crate::manifest::{Kind, Manifest, REGISTRY, Source};
use crate::project::Project;
use crate::sdks::runtime;
use crate::{files, workspace};

const PROFILE: &str = include_str!("../templates/profile.toml");

/// The keys of `[package]` that a workspace can share and that matter to a build.
const BUILD_KEYS: [&str; 3] = ["version", "edition", "rust-version"];

/// Gives a package that Cargo has just created the settings that a program should have.
pub fn finish_package(dir: &Path) -> Result<()> {
    Manifest::edit(dir, |manifest| {
        manifest.suggest(&["package"], "publish", false)
    })?;
    finish_workspace(dir)
}

/// Makes a package that Cargo has just created a library, which uses the runtime of any program.
pub fn finish_library(dir: &Path) -> Result<()> {
    let source = Source::Registry {
        name: REGISTRY.to_owned(),
        version: runtime::VERSION.to_owned(),
    };
    Manifest::edit(dir, |it| {
        it.add_dependency(Kind::Normal.table(), runtime::PACKAGE, &source)
    })?;
    finish_workspace(dir)
}

/// Does what [`finish_package`] does, and undoes what Cargo made the package inherit from its
/// workspace. A policy pack is published without that.
pub fn finish_policy_pack(dir: &Path) -> Result<()> {
    let root = workspace::root(&Manifest::load(dir)?)?;
    Manifest::edit(dir, |manifest| {
        for key in root.keys(&["workspace", "package"]) {
            if manifest.get(&["package", key, "workspace"]).is_some() {
                manifest.remove(&["package", key])?;
                let shared = root.string(&["workspace", "package", key]);
                if let Some(text) = shared.filter(|_| BUILD_KEYS.contains(&key)) {
                    manifest.set(&["package"], key, text)?;
                }
            }
        }
        manifest.remove(&["lints"])
    })?;
    finish_package(dir)
}

fn finish_workspace(dir: &Path) -> Result<()> {
    let root = workspace::root(&Manifest::load(dir)?)?;
    // A profile holds for the whole workspace, and other members may want their debug information.
    let alone = workspace::members(&root).iter().all(|member| member == dir);
    let unset = |profiles: &Item| profiles.is_table() && profiles.get("dev").is_none();
    if alone && root.get(&["profile"]).is_none_or(unset) {
        Manifest::edit(&root.dir, |root| root.append(PROFILE))?;
    }
    ignore_target(&root.dir.join(".gitignore"))
}

fn ignore_target(path: &Path) -> Result<()> {
    let mut rules = match path.exists() {
        true => files::read(path)?,
        false => Vec::new(),
    };
    let text = String::from_utf8_lossy(&rules);
    let names_it = |rule: &str| rule.trim_matches(['/', '*', ' ', '\u{feff}']) == "target";
    if text.lines().any(names_it) {
        return Ok(());
    }
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !rules.is_empty() && !rules.ends_with(b"\n") {
        rules.extend(end.bytes());
    }
    rules.extend(format!("/target{end}").bytes());
    files::write(path, &rules)
}

/// Gives a project from `pulumi new` a Cargo package, if its template has none, and makes the
/// package's name legal. The engine puts the project's name into a template's files, but Cargo
/// allows fewer names.
pub fn finish_template(project: &Project, name: &str) -> Result<()> {
    if project.package_dir().is_none() && project.main.join("src/main.rs").is_file() {
        let dir = &project.main;
        // `cargo init` refuses names that a manifest may have, such as `test`.
        crate::cargo::create(&["init", "--vcs=none", "--name=program"], dir)?;
        Manifest::edit(dir, |manifest| {
            manifest.set(&["package"], "name", package_name(name))
        })?;
        return finish_package(dir);
    }
    let Some(dir) = project.package_dir() else {
        return Ok(());
    };
    Manifest::edit(dir, |manifest| {
        let Some(name) = manifest.name() else {
            return Ok(());
        };
        manifest.set(&["package"], "name", package_name(name))
    })
}

/// Returns a name for a Cargo package that is as close to a project's as it can be.
pub fn package_name(project: &str) -> String {
    let mut legal = project.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    if !legal.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        legal.insert_str(0, "program-");
    }
    legal
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The root's manifest and ignore rules, once `app` has been started in a workspace.
    fn finished(manifest: &str, rules: Option<&str>) -> Result<(String, String)> {
        let scratch = tempfile::tempdir()?;
        let root = files::canonical(scratch.path())?;
        let write = |path: &str, text: &str| files::write(&root.join(path), text.as_bytes());
        write("Cargo.toml", manifest)?;
        write("app/Cargo.toml", "[package]\nname = 'app'\n")?;
        write("other/Cargo.toml", "[package]\nname = 'other'\n")?;
        rules.map_or(Ok(()), |rules| write(".gitignore", rules))?;
        finish_package(&root.join("app"))?;
        let read = |name| files::read_text(&root.join(name));
        Ok((read("Cargo.toml")?, read(".gitignore")?))
    }

    const ALONE: &str = "[workspace]\nmembers = ['app']\n";

    #[test]
    fn only_a_workspace_with_no_other_member_and_no_dev_profile_gets_ours() -> Result<()> {
        let ours = format!("{ALONE}{PROFILE}");
        assert_eq!(finished(ALONE, None)?.0, ours);
        let crlf = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(finished(&crlf(ALONE), None)?.0, crlf(&ours));
        let chosen = format!("{ALONE}[profile.dev]\nopt-level = 1\n");
        for unchanged in [&chosen, "[workspace]\nmembers = ['app', 'other']\n"] {
            assert_eq!(finished(unchanged, None)?.0, unchanged);
        }
        Ok(())
    }

    #[test]
    fn the_workspaces_target_is_ignored_once() -> Result<()> {
        for (before, after) in [
            (None, "/target\n"),
            (Some("*.log"), "*.log\n/target\n"),
            (Some("# target\r\n"), "# target\r\n/target\r\n"),
            (Some("a\r\n**/target/\r\n"), "a\r\n**/target/\r\n"),
        ] {
            assert_eq!(finished(ALONE, before)?.1, after);
        }
        Ok(())
    }
}
