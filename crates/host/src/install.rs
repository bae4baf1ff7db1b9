//! Brings a project to where it can be built, for `pulumi install` and `pulumi package add`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use pulumi_proto::pulumirpc::InstallDependenciesRequest;
use tokio::sync::Mutex;

use crate::project::Project;
use crate::sdks::check::ensure_present;
use crate::sdks::committed::Added;
use crate::sdks::dir::SdkDir;
use crate::{cargo, files, sdks, workspace};

/// Links and installs packages, and remembers them until the engine is done with the host.
#[derive(Clone, Default)]
pub struct Installer {
    added: Arc<Mutex<Vec<Added>>>,
}

impl Installer {
    /// Links the crates in `dirs`, and restores the others. Returns notes for the user.
    pub async fn link(&self, project: Project, dirs: Vec<PathBuf>) -> Result<String> {
        if project.binary.is_some() && project.package_dir().is_none() {
            return Ok(String::new());
        }
        let mut added = self.added.clone().lock_owned().await;
        let sync = move || {
            let synced = sdks::sync(&project, &dirs, &added)?;
            added.extend(synced.added);
            Ok(synced.notes)
        };
        tokio::task::spawn_blocking(sync).await?
    }

    /// Restores the runtime and the SDKs, and downloads the other crates.
    pub async fn install(
        &self,
        project: Project,
        request: &InstallDependenciesRequest,
        mut show: impl FnMut(&[u8]),
    ) -> Result<()> {
        let project = project.with_main()?;
        self.link(project.clone(), Vec::new()).await?;
        if project.binary.is_some() {
            return Ok(());
        }
        let is_adding = !self.added.lock().await.is_empty();
        let package = project.package()?;
        let sdk_dir = SdkDir::of(&package, Some(&project.root))?;
        // A clone is restored one package, or one project, at a time: what is missing may be next.
        if let Err(missing) = ensure_present(&project, &sdk_dir.graph()?) {
            let own = ensure_present(&project, &workspace::graph([package.dir])?);
            if own.is_err() && sdk_dir.path.starts_with(&project.root) && !is_adding {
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
        fetched.then_some(()).context("`cargo fetch` failed")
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
