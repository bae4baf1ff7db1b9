//! Brings a project to where it can be built, for `pulumi install` and `pulumi package add`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use pulumi_proto::pulumirpc::InstallDependenciesRequest;
use tokio::sync::Mutex;

use crate::project::Project;
use crate::sdks::check::{ensure_present, ensure_shared};
use crate::sdks::committed::Added;
use crate::sdks::dir::SdkDir;
use crate::{blocking, cargo, files, sdks, workspace};

/// Links and installs packages, and remembers them until the engine is done with the host.
#[derive(Clone, Default)]
pub struct Installer {
    added: Arc<Mutex<Vec<Added>>>,
}

/// Returns whether a project has only a prebuilt program, and no package to install anything for.
fn is_prebuilt(project: &Project) -> bool {
    project.binary.is_some() && project.package_dir().is_none()
}

impl Installer {
    /// Links the crates in `dirs`, and restores the others. Returns notes for the user.
    pub async fn link(&self, project: Project, dirs: Vec<PathBuf>) -> Result<String> {
        if is_prebuilt(&project) {
            return Ok(String::new());
        }
        let mut added = self.added.clone().lock_owned().await;
        let sync = move || {
            let synced = sdks::sync(&project, &dirs, &added)?;
            added.extend(synced.added);
            Ok(synced.notes)
        };
        blocking::run(sync).await
    }

    /// Restores the runtime and the SDKs of a whole workspace, and downloads the other crates.
    pub async fn install(
        &self,
        project: Project,
        request: &InstallDependenciesRequest,
        mut show: impl FnMut(&[u8]),
    ) -> Result<()> {
        let project = project.with_main()?;
        if is_prebuilt(&project) {
            return Ok(());
        }
        let added = self.added.clone().lock_owned().await;
        let (is_adding, own) = (!added.is_empty(), project.clone());
        let restore = move || match sdks::fetch::is_frozen() {
            true => sdks::restore::frozen(&own),
            false => sdks::install(&own, &added),
        };
        for warning in blocking::run(restore).await? {
            show(format!("warning: {warning}\n").as_bytes());
        }
        if project.binary.is_some() {
            return Ok(());
        }
        let package = project.package()?;
        let sdk_dir = SdkDir::of(&package, Some(&project.root))?;
        if let Err(missing) = ensure_present(&project, &sdk_dir.graph()?) {
            let own = ensure_present(&project, &workspace::used_by(&package)?);
            if own.is_err() && !is_adding {
                return own;
            }
            // The engine installs a plugin just before it generates the SDK that is missing.
            if !(request.is_plugin && own.is_ok()) {
                show(format!("note: {missing}\n").as_bytes());
            }
            return Ok(());
        }
        let mut cargo = cargo::command(&package.dir);
        cargo.args(["fetch", cargo::THIS_MACHINE]);
        if request.is_terminal {
            cargo.arg("--color=always");
        }
        let fetched = cargo::stream(&mut cargo, show).await?.status.success();
        ensure!(fetched, "`cargo fetch` failed");
        ensure_shared(&package, &workspace::used_by(&package)?)
    }

    /// Saves the schemas that must be committed, once the engine has written Pulumi.yaml.
    pub async fn finish(&self) {
        for added in self.added.lock().await.drain(..) {
            let package = &added.package;
            let note = match added.finish() {
                Ok(None) => continue,
                Ok(Some(file)) => format!(
                    "Commit {}: `pulumi install` restores the SDK of {package} from it.",
                    files::relative(&added.project.root, &file),
                ),
                Err(error) => format!("warning: cannot save the schema of {package}: {error:#}"),
            };
            let _ = writeln!(std::io::stderr(), "{note}");
        }
    }
}
