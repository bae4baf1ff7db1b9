//! `cargo pulumi new` starts a project, a service, a library or a plugin.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulumi_files::yaml::{self, Node};

use super::service_template;
use super::template::Template;
use crate::manifest::{self, Manifest};
use crate::project::{self, Project};
use crate::sdks::dir::SdkDir;
use crate::{cargo, files, scaffold, sdks, workspace};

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
    let mut needed = vec![manifest::FILE, "src"];
    if template == Template::Service {
        needed.extend(service_template::FOLDERS);
    }
    for taken in needed.into_iter().map(|name| dir.join(name)) {
        ensure!(
            !taken.exists(),
            "{} is there already; choose another folder",
            taken.display()
        );
    }

    let mut args = vec![if dir.exists() { "init" } else { "new" }];
    args.extend((template == Template::Library).then_some("--lib"));
    // Cargo would give a member a repository of its own, if its workspace is in none yet.
    let is_member = (dir.ancestors()).any(|above| above.join(manifest::FILE).is_file());
    args.extend(is_member.then_some("--vcs=none"));
    cargo::create(&args, &dir)?;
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
    let path =
        match template.is_program() || template == Template::Library || path.starts_with("..") {
            true => path,
            false => Path::new(".").join(path.strip_prefix(".").unwrap_or(&path)),
        };
    let next_steps = template.next_steps(&path.to_string_lossy());
    eprintln!("Created the {} `{name}`. {next_steps}", template.what());
    Ok(())
}

fn fill(dir: &Path, name: &str, template: Template) -> Result<()> {
    let name_entry = template.is_program().then_some(("name", name));
    let entries = name_entry.into_iter().chain([("runtime", "rust")]);
    let settings = yaml::write(
        &entries
            .map(|(key, text)| (key.into(), Node::string(text)))
            .collect(),
    );
    files::write(&dir.join(template.settings()), settings.as_bytes())?;
    let source = match template {
        Template::Library => "src/lib.rs",
        _ => "src/main.rs",
    };
    files::write(&dir.join(source), template.source(name).as_bytes())?;

    match template {
        Template::Library => scaffold::finish_library(dir)?,
        Template::Policy => scaffold::finish_policy_pack(dir)?,
        _ => scaffold::finish_package(dir)?,
    }
    let project = Project::around(dir)?.context("the new project has gone")?;
    sdks::sync(&project, &[], &[])?;
    let sdk_dir = SdkDir::of(&project.package()?, Some(&project.root))?;
    if template == Template::Service {
        return service_template::add_members(sdk_dir, name);
    }
    (template.libraries().iter()).try_for_each(|library| library.add(&sdk_dir))
}
