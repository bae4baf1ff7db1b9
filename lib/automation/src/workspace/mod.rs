//! A workspace is a project, and it creates, finds and removes that project's stacks.

mod builder;
mod identity;
mod plugins;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use self::builder::Project;
pub use self::builder::WorkspaceBuilder;
pub use self::identity::{Identity, Token};
pub use self::plugins::{Install, Plugin};
use crate::cli::{Call, Cli};
use crate::jobs::last_part;
use crate::settings::project_file;
use crate::{ErrorKind, GitSource, Result, Settings, Stack, json, lock};

/// A `Workspace` is a Pulumi project, and the settings with which the CLI runs in it. Clones are
/// cheap, and share everything.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) cli: Arc<Cli>,
    secrets_provider: Option<String>,
}

/// A `StackSummary` is a stack, as the backend lists it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StackSummary {
    /// Its name.
    pub name: String,
    /// When its latest update began, in RFC 3339.
    pub last_update: Option<String>,
    /// How many resources it has.
    pub resource_count: Option<u64>,
    /// Whether an update is under way. Only Pulumi Cloud says.
    pub update_in_progress: Option<bool>,
    /// Its page in Pulumi Cloud.
    pub url: Option<String>,
}

impl Workspace {
    /// Describes the project in a folder that has a `Pulumi.yaml`, in any language.
    pub fn local(dir: impl Into<PathBuf>) -> WorkspaceBuilder {
        WorkspaceBuilder::new(Project::Folder(dir.into()))
    }

    /// Describes a project of this name, for [inline programs](Stack::with_program). Its folder is
    /// temporary, so a stack that exists starts with the configuration of its latest update.
    pub fn inline(project: impl Into<String>) -> WorkspaceBuilder {
        WorkspaceBuilder::new(Project::Named(project.into()))
    }

    /// Describes a project in a git repository, in any language, which `open` checks out in a
    /// temporary folder. A stack whose settings are not committed starts with the configuration of
    /// its latest update.
    pub fn git(source: GitSource) -> WorkspaceBuilder {
        WorkspaceBuilder::new(Project::Git(source))
    }

    /// Reads the project's `Pulumi.yaml`.
    pub async fn project_settings(&self) -> Result<Settings> {
        let read = |cli: &Cli| Settings::load(&project_file(&cli.dir)?);
        self.cli.in_turn(None, read).await
    }

    /// Replaces the project's `Pulumi.yaml`.
    pub async fn save_project_settings(&self, settings: &Settings) -> Result<()> {
        let settings = settings.clone();
        let save = move |cli: &Cli| settings.save(&project_file(&cli.dir)?);
        self.cli.in_turn(None, save).await
    }

    /// Returns the folder in which the engine runs, and from which it resolves an asset's relative
    /// path.
    pub fn dir(&self) -> &Path {
        &self.cli.dir
    }

    /// Creates a stack, or fails with [`ErrorKind::StackExists`].
    pub async fn create_stack(&self, name: &str) -> Result<Stack> {
        let stack = Stack::new(&self.cli, name)?;
        let mut call = stack.call("stack init").flag("--no-select");
        if let Some(provider) = &self.secrets_provider {
            call = call.option("--secrets-provider", provider);
        }
        self.cli.run(call).await.map(|()| stack)
    }

    /// Finds a stack, or fails with [`ErrorKind::StackNotFound`]. Unlike `pulumi stack select`, it
    /// changes nothing for anyone else.
    pub async fn select_stack(&self, name: &str) -> Result<Stack> {
        let stack = Stack::new(&self.cli, name)?;
        let call = stack.call("stack").flag("--show-name");
        self.cli.run(call).await?;
        if self.cli.scratch.is_some() {
            stack.restore_config().await?;
        }
        Ok(stack)
    }

    /// Finds a stack, and creates it if there is none.
    pub async fn create_or_select_stack(&self, name: &str) -> Result<Stack> {
        match self.select_stack(name).await {
            Err(error) if error.kind() == ErrorKind::StackNotFound => {}
            other => return other,
        }
        match self.create_stack(name).await {
            Err(error) if error.kind() == ErrorKind::StackExists => self.select_stack(name).await,
            other => other,
        }
    }

    /// Returns the project's stacks.
    pub async fn list_stacks(&self) -> Result<Vec<StackSummary>> {
        let call = Call::new("stack ls").flag("--json");
        self.cli.read(call, json::parse).await
    }

    /// Removes a stack with its configuration, or fails with [`ErrorKind::StackNotEmpty`].
    pub async fn remove_stack(&self, name: &str) -> Result<()> {
        self.remove(name, false).await
    }

    /// Removes a stack even if it has resources. They go on existing, and nothing manages them.
    pub async fn force_remove_stack(&self, name: &str) -> Result<()> {
        self.remove(name, true).await
    }

    async fn remove(&self, name: &str, force: bool) -> Result<()> {
        let call = Stack::new(&self.cli, name)?.call("stack rm").flag("--yes");
        (self.cli.run(call.option("--force", force.to_string()))).await?;
        lock(&self.cli.passphrases).remove(last_part(name));
        Ok(())
    }

    /// Does [`Stack::stop`] for all stacks. Call it before the process exits.
    pub async fn stop(&self) {
        self.cli.jobs.stop(None).await;
    }
}

/// Leaves out the environment, which holds credentials.
impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Workspace");
        fields.field("dir", &self.cli.dir).finish_non_exhaustive()
    }
}
