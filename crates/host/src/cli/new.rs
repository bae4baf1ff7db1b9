//! `cargo pulumi new`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use yaml_rust2::{Yaml, YamlEmitter};

use crate::manifest::{self, Manifest};
use crate::project::{self, Project};
use crate::{cargo, files, sdks, workspace};

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder, whose name is the project's
    #[arg(value_name = "NAME")]
    path: PathBuf,
}

pub fn run(Arguments { path }: Arguments) -> Result<()> {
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
    fill(&files::canonical(&dir)?, &name)?;

    eprintln!(
        "Created the Pulumi project `{name}`. In {}, try:\n",
        path.display()
    );
    eprintln!("    cargo pulumi sandbox -- up    # needs no account");
    eprintln!("    cargo pulumi add aws s3       # add a provider's SDK");
    eprintln!("    pulumi up");
    Ok(())
}

fn fill(dir: &Path, name: &str) -> Result<()> {
    // YAML takes some names, such as `null`, for other things unless they are quoted.
    let mut quoted = String::new();
    YamlEmitter::new(&mut quoted).dump(&Yaml::String(name.into()))?;
    let settings = format!(
        "name: {}\nruntime: rust\n",
        quoted.trim_start_matches("---").trim()
    );
    files::write(&dir.join("Pulumi.yaml"), settings.as_bytes())?;
    files::write(
        &dir.join("src/main.rs"),
        include_bytes!("../../templates/main.rs"),
    )?;

    finish_package(dir)?;
    let project = Project::around(dir)?.context("the new project has gone")?;
    sdks::link::link(&project, &[], &mut Vec::new()).map(drop)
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
