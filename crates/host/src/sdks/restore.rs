//! Restores the ignored sources of a workspace's generated crates, after a clone or a pull.
//!
//! `pulumi install` may change the committed files too. A preview or an update may not, so it
//! restores a crate only if that comes out as it was committed.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use pulumi_sandbox::SCHEMA_FILE;

use super::dir::SdkDir;
use super::runtime::{self, VERSION};
use super::{check, checksum, committed, fetch, libraries, listings, load, origin, plan, stamp};
use crate::manifest::Manifest;
use crate::project::Project;
use crate::{files, workspace};

/// The crates that a project restores, and what went wrong with those that it does not use.
pub struct Scope {
    /// The folders of the local crates that it compiles.
    own: Vec<PathBuf>,
    /// Whether it restores the others too. The engine may be waiting for a plugin to give it the
    /// schema of one of them.
    is_whole: bool,
    pub warnings: Vec<String>,
}

impl Scope {
    pub fn new(project: &Project, is_whole: bool) -> Result<Scope> {
        let graph = workspace::used_by(&project.package()?)?;
        let present = graph.crates.into_iter().map(|it| it.dir);
        Ok(Scope {
            own: present.chain(graph.missing).collect(),
            is_whole,
            warnings: Vec::new(),
        })
    }

    fn has(&self, dir: &Path) -> bool {
        self.is_whole || self.own.iter().any(|it| it == dir)
    }

    /// Fails if an SDK that the project uses is still without its sources.
    pub fn ensure_restored(&mut self, sdk_dir: &SdkDir) -> Result<()> {
        for sdk in sdk_dir.graph()?.crates {
            let is_failed = !self.warnings.is_empty() && !self.own.contains(&sdk.dir);
            if sdk_dir.holds(&sdk.dir) && stamp::needs_restoring(&sdk) && !is_failed {
                self.attempt(&sdk.dir, || {
                    bail!(
                        "nothing says where the SDK in {} comes from. Add its package again with \
                         `cargo pulumi add`, or remove it from Cargo.toml",
                        sdk.dir.display()
                    )
                })?;
            }
        }
        Ok(())
    }

    /// Does work for the SDK in `dir`. Another project's failure is only a warning.
    fn attempt(&mut self, dir: &Path, work: impl FnOnce() -> Result<()>) -> Result<()> {
        match self.has(dir).then(work) {
            Some(Err(error)) if self.own.iter().any(|it| it == dir) => return Err(error),
            Some(Err(error)) => self.warnings.push(format!("{error:#}")),
            _ => {}
        }
        Ok(())
    }
}

/// Gets the schemas of the listed packages that lack theirs. Returns whether there were any.
pub fn listed(sdk_dir: &SdkDir, project: &Project, scope: &mut Scope) -> Result<bool> {
    let mut any = false;
    for listing in listings::all(sdk_dir, project)? {
        let dir = &listing.dir;
        // Linking this project may have put there the version that one of its SDKs refers to.
        let is_guess = !sdk_dir.is_frozen && listing.project.root != project.root;
        let is_here = dir.join(SCHEMA_FILE).is_file() && (!is_guess || origin::is_recorded(dir));
        if !is_here && !committed::file(dir).is_file() {
            any |= scope.has(dir);
            scope.attempt(dir, || {
                let delivery = fetch::fetch(&listing.project, &listing.package, sdk_dir.is_frozen)?;
                let _lock = sdk_dir.lock()?;
                load::receive_listed(&delivery.dir, dir, &listing.project, &listing.package)
            })?;
        }
    }
    Ok(any)
}

/// Restores what a build needs, and changes no committed file. Returns warnings.
pub fn frozen(project: &Project) -> Result<Vec<String>> {
    let package = project.package()?;
    let mut sdk_dir = SdkDir::of(&package, Some(&project.root))?;
    sdk_dir.is_frozen = true;
    let graph = sdk_dir.graph()?;
    let is_ours = |it: &&Manifest| it.dir.starts_with(&sdk_dir.path);
    let committed = Vec::from_iter(graph.crates.iter().filter(is_ours).cloned());
    let lacking = |dir: &Path| {
        let is_lacking = |it: &&Manifest| it.dir.starts_with(dir) && stamp::needs_restoring(it);
        Vec::from_iter(committed.iter().filter(is_lacking).map(|it| it.dir.clone()))
    };
    if lacking(&sdk_dir.path).is_empty() {
        return Ok(Vec::new());
    }
    let mut scope = Scope::new(project, !project.is_plugin())?;
    if !lacking(&sdk_dir.path).iter().any(|dir| scope.has(dir)) {
        return Ok(Vec::new());
    }
    check::ensure_present(project, &graph)?;

    let lock = sdk_dir.lock()?;
    if !lacking(&sdk_dir.runtime).is_empty() {
        let sealed = runtime::sealed(&sdk_dir.runtime)?;
        if let Some(file) = sealed.first_change(&committed) {
            bail!(
                "{} is not what pulumi-language-rust {VERSION} writes. Install the release that \
                 wrote it, or run `pulumi install` to move to this one, and commit the result",
                files::relative(&project.root, &file)
            );
        }
        sealed.write()?;
    }
    load::forget_old_schemas(&sdk_dir)?;
    drop(lock);

    listed(&sdk_dir, project, &mut scope)?;
    libraries::restore(&sdk_dir, project, |dir| scope.has(dir))?;

    let _lock = sdk_dir.lock()?;
    load::load(project, &mut sdk_dir, &[], &[])?;
    for step in plan::plan(&sdk_dir)? {
        if lacking(&step.dir).is_empty() {
            continue;
        }
        scope.attempt(&step.dir, || {
            let sealed = checksum::Sealed::new(&step.dir, super::build(&step, &sdk_dir)?.0)?;
            match sealed.first_change(&committed) {
                None => sealed.write(),
                Some(file) => Err(anyhow!(
                    "the SDK of `{}` no longer comes out as {} says. Run `pulumi install`, and \
                     commit the result",
                    step.package.name,
                    files::relative(&project.root, &file)
                )),
            }
        })?;
    }
    Ok(scope.warnings)
}
