//! Has the engine deliver the schema of a listed package, outside any `pulumi install` of its project.
//!
//! It runs `pulumi install` in a temporary project that lists only that package. No other command
//! gives the very same schema, and this one would replace files in the real project.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulumi_files::yaml::{self, Node};
use tempfile::TempDir;
use tokio::process::Command;

use super::dir::OWN;
use crate::process::ProcessTree;
use crate::project::Project;
use crate::{blocking, files, progress};

/// The variable that names the packages for which the hosts above this one are waiting.
const WAITING_VAR: &str = "PULUMI_RUST_FETCHING";

/// The variable that is set if one of those hosts serves a preview or an update.
const FROZEN_VAR: &str = "PULUMI_RUST_FROZEN";

/// With a prebuilt program and no Cargo.toml, the host leaves a delivery as it is.
const SETTINGS: &str = "name: restore\nruntime: {name: rust, options: {binary: none}}";

/// A schema, with those that it refers to, in a folder that is deleted when this is dropped.
pub struct Delivery {
    pub dir: PathBuf,
    _scratch: TempDir,
}

/// Returns whether this host works for a preview or an update, which must edit no committed file.
pub fn is_frozen() -> bool {
    std::env::var_os(FROZEN_VAR).is_some()
}

/// Returns whether the source of a package in a project's settings is a file or a folder.
pub fn is_local(project: &Project, source: &str) -> bool {
    let is_there = source.contains(['/', '\\']) && project.root.join(source).exists();
    source.starts_with('.') || Path::new(source).is_absolute() || is_there
}

/// Gets the schema of a package that `project` lists. The plugin is downloaded or built if need be.
pub fn fetch(project: &Project, package: &str, is_frozen: bool) -> Result<Delivery> {
    let waiting = std::env::var(WAITING_VAR).unwrap_or_default();
    ensure!(
        waiting.split(' ').all(|it| it != package),
        "the plugin of `{package}` cannot be built before its own SDK"
    );
    let scratch = tempfile::tempdir()?;
    let root = mirror(scratch.path(), &project.root);
    let mut entry = project.package_entries()?.shift_remove(package);
    let entry = entry.as_mut().context("the package is no longer listed")?;
    let mut settings = yaml::parse(SETTINGS)?;
    make_source_absolute(project, entry);
    let packages = [(package.to_owned(), entry.clone())].into_iter().collect();
    settings.insert("packages".into(), Node::Mapping(packages));
    files::write(&root.join("Pulumi.yaml"), yaml::write(&settings).as_bytes())?;

    // A parameter is part of the schema, so a path in one must work as it is written.
    let parameters = entry.at(&["parameters"]).into_iter().flat_map(Node::items);
    for path in parameters.filter_map(Node::text) {
        let real = files::join(&project.root, path);
        let copy = mirror(scratch.path(), &real);
        if Path::new(path).is_relative() && is_local(project, path) && !copy.exists() {
            link(&real, &copy).with_context(|| format!("cannot open {}", real.display()))?;
        }
    }

    let pulumi = which::which("pulumi").context("`pulumi` is not on PATH")?;
    let mut pulumi = Command::new(pulumi);
    pulumi
        .args(["install", "--no-dependencies", "--no-plugins"])
        .arg("--non-interactive")
        .current_dir(&root)
        .env_remove(pulumi_sandbox::ROOT_VAR)
        .env("PULUMI_SKIP_UPDATE_CHECK", "true")
        .env(WAITING_VAR, format!("{waiting} {package}"))
        .envs(is_frozen.then_some((FROZEN_VAR, "1")));
    let what = format!("Getting the schema of {package}");
    progress::during(&what, || run(pulumi)).with_context(|| {
        let root = project.root.display();
        format!("cannot get the schema of `{package}`, which {root} lists")
    })?;
    let dir = files::entries(&root.join(OWN)).pop();
    Ok(Delivery {
        dir: dir.with_context(|| format!("Pulumi delivered no schema of `{package}`"))?,
        _scratch: scratch,
    })
}

/// Returns the place of an absolute path in a copy of the file system under `scratch`.
fn mirror(scratch: &Path, path: &Path) -> PathBuf {
    let is_name = |it: &Component| matches!(it, Component::Normal(_));
    scratch.join(PathBuf::from_iter(path.components().filter(is_name)))
}

fn make_source_absolute(project: &Project, entry: &mut Node) {
    let source = match entry {
        Node::Mapping(fields) => fields.get_mut("source"),
        short => Some(short),
    };
    if let Some(Node::Scalar { text, quoted }) = source
        && is_local(project, text)
    {
        let path = files::join(&project.root, &*text);
        (*text, *quoted) = (path.to_string_lossy().into_owned(), true);
    }
}

fn link(real: &Path, copy: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(copy.with_file_name(""))?;
    #[cfg(unix)]
    return std::os::unix::fs::symlink(real, copy);
    // Making a link needs a privilege there.
    #[cfg(not(unix))]
    std::fs::copy(real, copy).map(drop)
}

/// Runs the engine. If it fails, what it said is the error.
fn run(mut pulumi: Command) -> Result<()> {
    // A provider that outlives the engine would hold a pipe open.
    let log = tempfile::NamedTempFile::new()?;
    let file = log.as_file();
    pulumi.stdout(file.try_clone()?).stderr(file.try_clone()?);
    let status = blocking::wait(async {
        let mut process = ProcessTree::spawn(&mut pulumi).context("cannot start `pulumi`")?;
        Ok(process.child.wait().await?)
    })?;
    let said = files::read(log.path())?;
    ensure!(
        status.success(),
        "{}",
        String::from_utf8_lossy(&said).trim()
    );
    Ok(())
}
