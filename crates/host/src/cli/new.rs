//! `cargo pulumi new`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use yaml_rust2::{Yaml, YamlEmitter};

use super::template::Template;
use crate::manifest::{self, Manifest};
use crate::project::{self, Project};
use crate::sdks::home::Home;
use crate::{cargo, files, sdks, workspace};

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
    fill(&files::canonical(&dir)?, &name, template)?;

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
    let package = Manifest::load(dir)?;
    // Profiles and the target folder are a workspace's own business.
    if workspace::root(&package)?.dir == dir {
        let text = package.text() + include_str!("../../templates/profile.toml");
        files::write(&package.path(), text.as_bytes())?;
        if !dir.join(".gitignore").exists() {
            files::write(&dir.join(".gitignore"), b"/target\n")?;
        }
    }
    Ok(())
}
