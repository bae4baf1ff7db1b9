//! Collects a workspace's settings, and checks them when it opens.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use semver::Version;
use tempfile::TempDir;

use super::Workspace;
use crate::cli::{Call, Cli, PASSPHRASE};
use crate::paths::{absolute, private_folder};
use crate::stack::{NAME_RULE, is_name};
use crate::{Error, ErrorKind, GitSource, Result, settings, url};

/// This is the first CLI with `config set --raw`, without which a secret loses its last line end.
const OLDEST_CLI: Version = Version::new(3, 247, 0);

/// `WorkspaceBuilder` holds the settings of a [`Workspace`]. The CLI also inherits this process's
/// environment.
#[must_use = "call `open`"]
pub struct WorkspaceBuilder {
    project: Project,
    program: PathBuf,
    env: Vec<(OsString, Option<OsString>)>,
    hidden: Vec<String>,
    secrets_provider: Option<String>,
}

#[derive(Debug)]
pub(super) enum Project {
    Folder(PathBuf),
    Named(String),
    Git(GitSource),
}

impl WorkspaceBuilder {
    pub(super) fn new(project: Project) -> Self {
        WorkspaceBuilder {
            project,
            program: "pulumi".into(),
            env: Vec::new(),
            hidden: Vec::new(),
            secrets_provider: None,
        }
    }

    /// Sets where state is kept, such as `file:///var/lib/stacks` or `s3://bucket`. By default it
    /// is the project's backend, or that of the latest `pulumi login`.
    pub fn backend(mut self, url: impl AsRef<OsStr>) -> Self {
        let text = url.as_ref().to_string_lossy();
        self.hidden.extend(url::password(&text).map(str::to_owned));
        self.env("PULUMI_BACKEND_URL", url)
    }

    /// Sets the passphrase that encrypts the stacks' secrets.
    pub fn passphrase(self, passphrase: impl Into<String>) -> Self {
        self.secret_env(PASSPHRASE, passphrase)
    }

    /// Sets what encrypts the secrets of new stacks, such as `awskms://alias/stacks`.
    pub fn secrets_provider(mut self, provider: impl Into<String>) -> Self {
        self.secrets_provider = Some(provider.into());
        self
    }

    /// Sets the folder of the CLI's plugins and credentials, instead of `~/.pulumi`.
    pub fn home(self, dir: impl AsRef<Path>) -> Self {
        self.env("PULUMI_HOME", absolute(dir.as_ref()))
    }

    /// Sets the CLI's executable, instead of the `pulumi` on `PATH`.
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

    /// Works like [`env`](Self::env), and cuts the value from errors, diagnostics and the CLI's
    /// display.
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

    /// Checks the CLI's version and the project's folder, which it first fetches if it is in git.
    pub async fn open(mut self) -> Result<Workspace> {
        let (dir, scratch) = match &self.project {
            Project::Folder(dir) => (absolute(dir), None),
            Project::Named(name) => {
                let scratch = temporary_project(name)?;
                (scratch.path().to_owned(), Some(scratch))
            }
            Project::Git(source) => {
                let scratch = private_folder()?;
                (source.project_in(scratch.path())?, Some(scratch))
            }
        };
        if scratch.is_some() {
            // With no settings file, the engine would give an existing stack a new key.
            let keep_key = "PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER";
            self.env.insert(0, (keep_key.into(), Some("true".into())));
        }
        let cli = Arc::new(Cli {
            program: self.program,
            dir,
            env: self.env,
            hidden: self.hidden,
            passphrases: Default::default(),
            scratch,
            is_inline: matches!(self.project, Project::Named(_)),
            jobs: Arc::default(),
        });
        let project = self.project;
        let prepare = move |cli: &Cli| {
            if let (Project::Git(source), Some(scratch)) = (project, &cli.scratch) {
                source.check_out(cli, scratch.path())?;
            }
            settings::project_file(&cli.dir)?;
            check_version(cli.capture(&Call::new("version"))?)
        };
        cli.in_turn(None, prepare).await?;
        Ok(Workspace {
            cli,
            secrets_provider: self.secrets_provider,
        })
    }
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

fn check_version(text: String) -> Result<()> {
    let text = text.trim();
    let problem = match Version::parse(text.trim_start_matches('v')) {
        Ok(found) if found.major == OLDEST_CLI.major && found >= OLDEST_CLI => return Ok(()),
        Ok(found) => format!("the Pulumi CLI is version {found}"),
        Err(_) => format!("the Pulumi CLI gives {text:?} as its version"),
    };
    let url = "https://www.pulumi.com/docs/install/";
    let message = format!("{problem}; install {OLDEST_CLI} or a later 3.x ({url})");
    Err(Error::new(ErrorKind::CliVersion, message))
}

/// Leaves out the environment, which holds credentials.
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
