//! A project, and its stacks.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use semver::Version;
use serde::Deserialize;
use tempfile::TempDir;

use crate::cli::{Call, Cli};
use crate::{Error, ErrorKind, Result, Stack, json};

/// The first whose `config set` has `--raw`, without which a secret loses its last line end.
const OLDEST_CLI: Version = Version::new(3, 247, 0);

/// A Pulumi project, and the settings with which the CLI runs in it. Clones are cheap, and share
/// everything.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) cli: Arc<Cli>,
    secrets_provider: Option<String>,
}

/// The settings of a [`Workspace`]. The CLI also inherits this process's environment.
#[must_use = "call `open`"]
pub struct WorkspaceBuilder {
    project: Project,
    program: PathBuf,
    env: Vec<(OsString, Option<OsString>)>,
    hidden: Vec<String>,
    secrets_provider: Option<String>,
}

#[derive(Debug)]
enum Project {
    Folder(PathBuf),
    Named(String),
}

/// A stack, as the backend lists it.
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
    /// The project in a folder that has a `Pulumi.yaml`, in any language.
    pub fn local(dir: impl Into<PathBuf>) -> WorkspaceBuilder {
        WorkspaceBuilder::new(Project::Folder(dir.into()))
    }

    /// A project of this name, for [inline programs](Stack::with_program). Its folder is temporary,
    /// so the stacks' configuration lasts only as long as the workspace.
    pub fn inline(project: impl Into<String>) -> WorkspaceBuilder {
        WorkspaceBuilder::new(Project::Named(project.into()))
    }

    /// The folder in which the engine runs, and from which it resolves an asset's relative path.
    pub fn dir(&self) -> &Path {
        &self.cli.dir
    }

    /// Creates a stack, or fails with [`ErrorKind::StackExists`].
    pub async fn create_stack(&self, name: &str) -> Result<Stack> {
        let stack = Stack::new(self, name)?;
        let mut call = stack.call("stack init").flag("--no-select");
        if let Some(provider) = &self.secrets_provider {
            call = call.option("--secrets-provider", provider);
        }
        self.cli.run(call).await.map(|()| stack)
    }

    /// Finds a stack, or fails with [`ErrorKind::StackNotFound`]. Unlike `pulumi stack select`, it
    /// changes nothing for anyone else.
    pub async fn select_stack(&self, name: &str) -> Result<Stack> {
        let stack = Stack::new(self, name)?;
        let call = stack.call("stack").flag("--show-name");
        self.cli.run(call).await.map(|()| stack)
    }

    /// Finds a stack, and creates it if there is none.
    pub async fn create_or_select_stack(&self, name: &str) -> Result<Stack> {
        match self.select_stack(name).await {
            Err(error) if error.kind() == ErrorKind::StackNotFound => {}
            other => return other,
        }
        match self.create_stack(name).await {
            Err(error) if error.kind() == ErrorKind::StackExists => Stack::new(self, name),
            other => other,
        }
    }

    /// The project's stacks.
    pub async fn list_stacks(&self) -> Result<Vec<StackSummary>> {
        let call = Call::new("stack ls").flag("--json");
        self.cli.read(call, json::parse).await
    }

    /// Removes a stack with its configuration, or fails with [`ErrorKind::StackNotEmpty`].
    pub async fn remove_stack(&self, name: &str) -> Result<()> {
        let call = Stack::new(self, name)?.call("stack rm");
        self.cli.run(call.flag("--yes")).await
    }

    /// Removes a stack even if it has resources. They go on existing, and nothing manages them.
    pub async fn force_remove_stack(&self, name: &str) -> Result<()> {
        let call = Stack::new(self, name)?.call("stack rm");
        self.cli.run(call.flag("--yes").flag("--force")).await
    }

    /// Does [`Stack::stop`] for all stacks. Call it before the process exits.
    pub async fn stop(&self) {
        self.cli.jobs.stop(None).await;
    }
}

impl WorkspaceBuilder {
    fn new(project: Project) -> Self {
        WorkspaceBuilder {
            project,
            program: "pulumi".into(),
            env: Vec::new(),
            hidden: Vec::new(),
            secrets_provider: None,
        }
    }

    /// Where state is kept, such as `file:///var/lib/stacks` or `s3://bucket`. By default it is the
    /// project's backend, or that of the latest `pulumi login`.
    pub fn backend(self, url: impl AsRef<OsStr>) -> Self {
        self.env("PULUMI_BACKEND_URL", url)
    }

    /// The passphrase that encrypts the stacks' secrets.
    pub fn passphrase(self, passphrase: impl Into<String>) -> Self {
        self.secret_env("PULUMI_CONFIG_PASSPHRASE", passphrase)
    }

    /// What encrypts the secrets of new stacks, such as `awskms://alias/stacks`.
    pub fn secrets_provider(mut self, provider: impl Into<String>) -> Self {
        self.secrets_provider = Some(provider.into());
        self
    }

    /// The folder of the CLI's plugins and credentials, instead of `~/.pulumi`.
    pub fn home(self, dir: impl AsRef<Path>) -> Self {
        self.env("PULUMI_HOME", absolute(dir.as_ref()))
    }

    /// The CLI's executable, instead of the `pulumi` on `PATH`.
    pub fn cli(mut self, path: impl AsRef<Path>) -> Self {
        self.program = absolute(path.as_ref());
        self
    }

    /// Sets a variable for the engine, its providers and a local program. An inline program runs
    /// in this process, and does not see it.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        let value = Some(value.as_ref().to_owned());
        self.env.push((name.as_ref().to_owned(), value));
        self
    }

    /// Like [`env`](Self::env), and cuts the value from errors and from the CLI's display.
    pub fn secret_env(mut self, name: impl AsRef<OsStr>, value: impl Into<String>) -> Self {
        let value = value.into();
        self.hidden.push(value.clone());
        self.env(name, value)
    }

    /// Keeps a variable of this process from the engine.
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().to_owned(), None));
        self
    }

    /// Checks the project's folder and the CLI's version.
    pub async fn open(mut self) -> Result<Workspace> {
        let (dir, scratch) = match &self.project {
            Project::Folder(dir) => (project_folder(dir)?, None),
            Project::Named(name) => {
                // With no settings file, the engine would give an existing stack a new key.
                let keep_key = "PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER";
                self.env.insert(0, (keep_key.into(), Some("true".into())));
                let scratch = temporary_project(name)?;
                (scratch.path().to_owned(), Some(scratch))
            }
        };
        let cli = Arc::new(Cli {
            program: self.program,
            dir,
            env: self.env,
            hidden: self.hidden,
            scratch,
            jobs: Arc::default(),
        });
        cli.read(Call::new("version"), check_version).await?;
        Ok(Workspace {
            cli,
            secrets_provider: self.secrets_provider,
        })
    }
}

/// The engine runs in another folder than this process. An empty path is left for it to refuse.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// The CLI would look in the folders above too, and might deploy another project.
fn project_folder(dir: &Path) -> Result<PathBuf> {
    let dir = absolute(dir);
    let names = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];
    if names.iter().any(|name| dir.join(name).is_file()) {
        return Ok(dir);
    }
    Err(Error::invalid(format!(
        "{} has no Pulumi.yaml. Give a project's folder, or use `Workspace::inline`",
        dir.display()
    )))
}

fn temporary_project(name: &str) -> Result<TempDir> {
    if !is_name(name) {
        return Err(Error::invalid(format!(
            "{name:?} cannot name a project: {NAME_RULE}"
        )));
    }
    let dir = private_folder()?;
    let settings = format!("name: \"{name}\"\nruntime: rust\n");
    std::fs::write(dir.path().join("Pulumi.yaml"), settings)
        .map_err(Error::io("write a temporary Pulumi.yaml"))?;
    Ok(dir)
}

/// A temporary folder that other users cannot read.
pub(crate) fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("pulumi-automation-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    (builder.tempdir()).map_err(Error::io("make a temporary folder"))
}

pub(crate) const NAME_RULE: &str = "use 1 to 100 ASCII letters, digits, `-`, `_` and `.`";

/// The engine's rule, but for `.` and `..`, which a file backend would take for folders.
pub(crate) fn is_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    name.len() <= 100 && name.bytes().all(allowed) && !["", ".", ".."].contains(&name)
}

fn check_version(text: String) -> Result<()> {
    let text = text.trim();
    let problem = match Version::parse(text.trim_start_matches('v')) {
        Ok(found) if found.major == OLDEST_CLI.major && found >= OLDEST_CLI => return Ok(()),
        Ok(found) => format!("the Pulumi CLI is version {found}"),
        Err(_) => format!("the Pulumi CLI gives {text:?} as its version"),
    };
    let cure = "https://www.pulumi.com/docs/install/";
    let message = format!("{problem}; install {OLDEST_CLI} or a later 3.x ({cure})");
    Err(Error::new(ErrorKind::CliVersion, message))
}

/// It leaves out the environment, which holds credentials.
impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Workspace");
        fields.field("dir", &self.cli.dir).finish_non_exhaustive()
    }
}

/// It leaves out the environment, which holds credentials.
impl fmt::Debug for WorkspaceBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("WorkspaceBuilder");
        (fields.field("project", &self.project)).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_recent_cli_of_our_major_version_passes() {
        for good in ["v3.247.0\n", "3.277.0\r\n", "v3.300.1-alpha.x1a2b"] {
            assert!(check_version(good.into()).is_ok(), "{good}");
        }
        for bad in ["v3.246.9", "v3.99.0", "v2.300.0", "v4.0.0", "", "dev"] {
            let error = check_version(bad.into()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::CliVersion, "{bad}");
        }
    }
}
