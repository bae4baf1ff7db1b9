//! `cargo pulumi new`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use toml_edit::Item;
use yaml_rust2::{Yaml, YamlEmitter};

use super::template::Template;
use crate::manifest::{self, Manifest};
use crate::project::{self, Project};
use crate::sdks::dir::Home;
use crate::{cargo, files, sdks, workspace};

const PROFILE: &str = include_str!("../../templates/profile.toml");

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder, whose name is the project's
    #[arg(value_name = "NAME")]
    path: PathBuf,
    /// What to start
    #[arg(long, default_value = "program")]
    template: Template,
}

pub fn run(Arguments { path, template }: Arguments) -> Result<()> {
    let dir = files::join(&super::current_dir()?, &path);
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let legal = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(legal)
            && name.len() <= 100,
        "`{name}` cannot name a project: use a letter and then letters, digits, `-` and `_`, at \
         most 100 in all"
    );
    ensure!(
        !project::is_project(&dir),
        "{} is a Pulumi project already",
        dir.display()
    );
    for taken in [manifest::FILE, "src"].map(|name| dir.join(name)) {
        ensure!(
            !taken.exists(),
            "{} is there already; choose another folder",
            taken.display()
        );
    }

    // Cargo knows the reserved names, the user's version control, and how to join a workspace.
    let verb = if dir.exists() { "init" } else { "new" };
    let mut command = Command::new("cargo");
    command.args([verb, "--bin", "--quiet"]).arg(&dir);
    // Cargo would give a member a repository of its own, if its workspace is in none yet.
    if dir
        .ancestors()
        .any(|above| above.join(manifest::FILE).is_file())
    {
        command.arg("--vcs=none");
    }
    let made = command.output();
    let made = made.map_err(cargo::not_started)?;
    let complaint = String::from_utf8_lossy(&made.stderr);
    ensure!(
        made.status.success(),
        "{}",
        complaint.trim().trim_start_matches("error: ")
    );
    let dir = files::canonical(&dir)?;
    fill(&dir, &name, template)?;
    let root = workspace::root(&Manifest::load(&dir)?)?;
    if root.get(&["profile", "dev", "debug"]).is_none() {
        eprintln!(
            "note: previews build quickest with `debug = false` under [profile.dev] in {}. That \
             holds for every member of the workspace, so it is left to you.",
            root.path().display()
        );
    }

    // The engine takes a plugin's source for a folder only if it begins as a path does.
    let path = match template == Template::Program || path.starts_with("..") {
        true => path,
        false => Path::new(".").join(path.strip_prefix(".").unwrap_or(&path)),
    };
    let advice = template.advice(&path.to_string_lossy());
    eprintln!("Created the {} `{name}`. {advice}", template.what());
    Ok(())
}

fn fill(dir: &Path, name: &str, template: Template) -> Result<()> {
    let mut settings = String::from("runtime: rust\n");
    if template == Template::Program {
        // YAML takes some names, such as `null`, for other things unless they are quoted.
        let mut quoted = String::new();
        YamlEmitter::new(&mut quoted).dump(&Yaml::String(name.into()))?;
        let quoted = quoted.trim_start_matches("---").trim();
        settings.insert_str(0, &format!("name: {quoted}\n"));
    }
    files::write(&dir.join(template.settings()), settings.as_bytes())?;
    files::write(&dir.join("src/main.rs"), template.source(name).as_bytes())?;

    finish_package(dir)?;
    let project = Project::around(dir)?.context("the new project has gone")?;
    sdks::link::link(&project, &[], &mut Vec::new())?;
    let home = Home::of(&project.package()?, Some(&project.root))?;
    (template.libraries().iter()).try_for_each(|library| library.add(&home))
}

/// Makes a package that Cargo has just started fit to be a program.
pub fn finish_package(dir: &Path) -> Result<()> {
    Manifest::edit(dir, |manifest| {
        manifest.suggest(&["package"], "publish", false)
    })?;
    let root = workspace::root(&Manifest::load(dir)?)?;
    // A profile holds for the whole workspace, and other members may want their debug information.
    let alone = workspace::members(&root).iter().all(|member| member == dir);
    let unset = |profiles: &Item| profiles.is_table() && profiles.get("dev").is_none();
    if alone && root.get(&["profile"]).is_none_or(unset) {
        Manifest::edit(&root.dir, |root| {
            *root = Manifest::parse(&root.dir, (root.text() + PROFILE).as_bytes())?;
            Ok(())
        })?;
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
        for kept in [&chosen, "[workspace]\nmembers = ['app', 'other']\n"] {
            assert_eq!(finished(kept, None)?.0, kept);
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
