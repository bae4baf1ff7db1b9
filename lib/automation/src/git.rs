//! Checks out a workspace's source with the `git` command.
//!
//! Credentials reach git only in its environment, where a helper reads them. They are never on a
//! command line or in the clone's configuration, and none of the user's own helpers stores them.

use std::fmt;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use pulumi_value::redact::Secrets;

use crate::cli::{Call, Cli};
use crate::paths::{absolute, private_folder};
use crate::{Error, ErrorKind, Result, url};

/// Answers git's request for a login. `printf` is built into the shell, so it is no process.
const CREDENTIAL_HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$SOURCE_USER" "$SOURCE_PASSWORD"; }; f"#;

/// Answers ssh's request for a key's passphrase, and refuses its other questions.
const ASKPASS: &str = r#"#!/bin/sh
case $1 in "Enter passphrase"*) printf '%s\n' "$SOURCE_KEY_PASSPHRASE" ;; *) exit 1 ;; esac
"#;

/// What a git hook inherits, and would lead our commands to the hook's own repository.
const REPOSITORY_VARIABLES: [&str; 5] = [
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
];

/// A `GitSource` is a project in a git repository, for [`Workspace::git`](crate::Workspace::git).
/// With no credentials of its own it uses those that git has, and it never
/// prompts at the terminal.
#[derive(Clone, Default)]
#[must_use]
pub struct GitSource {
    url: String,
    branch: Option<String>,
    commit: Option<String>,
    project_dir: PathBuf,
    shallow: bool,
    credentials: Option<Credentials>,
    key_passphrase: String,
}

#[derive(Clone)]
enum Credentials {
    Password { user: String, password: String },
    KeyFile(PathBuf),
    Key(String),
}

impl GitSource {
    /// Describes the default branch of a repository. The URL must hold no credentials.
    pub fn new(url: impl Into<String>) -> GitSource {
        GitSource {
            url: url.into(),
            ..GitSource::default()
        }
    }

    /// Chooses a branch by its name, or any reference in full, such as `refs/tags/v1.0.0`.
    pub fn branch(mut self, name: impl Into<String>) -> GitSource {
        self.branch = Some(name.into());
        self
    }

    /// Chooses a commit by its whole hash, whatever the branch.
    pub fn commit(mut self, hash: impl Into<String>) -> GitSource {
        self.commit = Some(hash.into());
        self
    }

    /// Sets the folder of `Pulumi.yaml` within the repository.
    pub fn project_dir(mut self, dir: impl Into<PathBuf>) -> GitSource {
        self.project_dir = dir.into();
        self
    }

    /// Sets whether the commit is fetched without its history.
    pub fn shallow(mut self, shallow: bool) -> GitSource {
        self.shallow = shallow;
        self
    }

    /// Signs in over HTTP with an access token.
    pub fn token(self, token: impl Into<String>) -> GitSource {
        self.password("git", token)
    }

    /// Signs in over HTTP with a user's name and password.
    pub fn password(mut self, user: impl Into<String>, password: impl Into<String>) -> GitSource {
        let (user, password) = (user.into(), password.into());
        self.credentials = Some(Credentials::Password { user, password });
        self
    }

    /// Signs in over SSH with the private key in a file. The server must be a known host.
    pub fn ssh_key_file(mut self, path: impl AsRef<Path>) -> GitSource {
        self.credentials = Some(Credentials::KeyFile(absolute(path.as_ref())));
        self
    }

    /// Signs in over SSH with a private key, which lies in a private file while git runs.
    pub fn ssh_key(mut self, key: impl Into<String>) -> GitSource {
        self.credentials = Some(Credentials::Key(key.into()));
        self
    }

    /// Sets the passphrase of the SSH key.
    pub fn ssh_key_passphrase(mut self, passphrase: impl Into<String>) -> GitSource {
        self.key_passphrase = passphrase.into();
        self
    }

    /// Checks what it was given, and returns the project's folder in a clone.
    pub(crate) fn project_in(&self, clone: &Path) -> Result<PathBuf> {
        let has_user = self.http_origin().is_some_and(|it| it.contains('@'));
        let is_hash = |hash: &str| {
            [40, 64].contains(&hash.len()) && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let is_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let problem = match &self.credentials {
            _ if has_user || url::password(&self.url).is_some() => {
                "its URL holds credentials, which would be on git's command line. Give them to \
                 `token` or `password`"
            }
            _ if !self.commit.as_deref().is_none_or(is_hash) => "`commit` needs a whole hash",
            _ if (self.branch.as_ref())
                .is_some_and(|it| it.is_empty() || it.contains([':', '*'])) =>
            {
                "`branch` needs the name of one branch or reference"
            }
            _ if !self.project_dir.components().all(is_inside) => {
                "`project_dir` must be a relative path inside the repository"
            }
            Some(Credentials::Password { .. }) if self.http_origin().is_none() => {
                "a token or a password needs an HTTP or HTTPS URL"
            }
            Some(Credentials::Password { user, password })
                if [user, password]
                    .iter()
                    .any(|it| it.contains(['\n', '\r', '\0'])) =>
            {
                "its user, password or token has a line break"
            }
            _ => return Ok(clone.join(&self.project_dir)),
        };
        Err(Error::invalid(format!(
            "cannot use the git source: {problem}"
        )))
    }

    /// Returns the URL up to its path, if it is one of HTTP.
    fn http_origin(&self) -> Option<String> {
        let scheme = self.url.split_once("://")?.0.to_ascii_lowercase();
        let origin = format!("{scheme}://{}", url::authority(&self.url)?);
        ["http", "https"].contains(&&*scheme).then_some(origin)
    }

    /// Returns what to fetch.
    fn revision(&self) -> String {
        match (&self.commit, self.branch.as_deref()) {
            (Some(hash), _) => hash.clone(),
            (None, None) => "HEAD".into(),
            (None, Some(name)) => match name.strip_prefix("refs/remotes/origin/") {
                None if name.starts_with("refs/") => name.into(),
                branch => format!("refs/heads/{}", branch.unwrap_or(name)),
            },
        }
    }

    /// Fills the empty folder `clone`.
    pub(crate) fn check_out(&self, cli: &Cli, clone: &Path) -> Result<()> {
        let keys = private_folder()?;
        private_file(&keys.path().join("askpass"), ASKPASS, 0o700)?;
        if let Some(Credentials::Key(key)) = &self.credentials {
            // ssh refuses a key that lacks its last line end, or has those of Windows.
            let key = key.replace("\r\n", "\n").trim_end().to_owned() + "\n";
            private_file(&keys.path().join("key"), &key, 0o600)?;
        }
        let git = |args: &[&str]| {
            let mut git = self.command(cli, keys.path());
            self.run(cli, git.args(args).current_dir(clone))
        };
        let url = match Path::new(&self.url) {
            local if local.exists() => absolute(local).to_string_lossy().into_owned(),
            _ => self.url.clone(),
        };
        git(&["init", "--quiet"])?;
        git(&["remote", "add", "--", "origin", &url])?;
        let revision = self.revision();
        let mut fetch = vec!["fetch", "--quiet", "--no-tags"];
        fetch.extend(self.shallow.then_some("--depth=1"));
        fetch.extend(["--", "origin", &revision]);
        match (git(&fetch), &self.commit) {
            (fetched, None) => fetched?,
            // Some servers hand out only branches, one of which may lead to the commit.
            (Err(_), Some(_)) => git(&["fetch", "--quiet", "origin"])?,
            (Ok(()), Some(_)) => {}
        }
        let commit = self.commit.as_deref().unwrap_or("FETCH_HEAD");
        git(&["checkout", "--quiet", "--detach", commit])
    }

    fn command(&self, cli: &Cli, keys: &Path) -> Command {
        let mut git = cli.process("git");
        for name in REPOSITORY_VARIABLES {
            git.env_remove(name);
        }
        git.stdin(Stdio::null())
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("SSH_ASKPASS", keys.join("askpass"))
            .env("SSH_ASKPASS_REQUIRE", "force")
            .env("SOURCE_KEY_PASSPHRASE", &self.key_passphrase);
        let key = match &self.credentials {
            None => return git,
            Some(Credentials::Password { user, password }) => {
                // The empty value drops the user's helpers. A redirect to another host gets nothing.
                let origin = self.http_origin().unwrap_or_default();
                git.args(["-c", "credential.helper=", "-c"])
                    .arg(format!("credential.{origin}.helper={CREDENTIAL_HELPER}"))
                    .env("SOURCE_USER", user)
                    .env("SOURCE_PASSWORD", password);
                return git;
            }
            Some(Credentials::KeyFile(path)) => path.clone(),
            Some(Credentials::Key(_)) => keys.join("key"),
        };
        let ssh = r#"ssh -o IdentitiesOnly=yes -i "$SOURCE_KEY_FILE""#;
        git.env("GIT_SSH_COMMAND", ssh).env("SOURCE_KEY_FILE", key);
        git
    }

    fn run(&self, cli: &Cli, git: &mut Command) -> Result<()> {
        let failure = |message| Error::new(ErrorKind::Git, message);
        let output = (git.output()).map_err(|why| failure(format!("cannot start `git`: {why}")))?;
        if output.status.success() {
            return Ok(());
        }
        let secrets = Secrets::default();
        secrets.add_text(&self.key_passphrase);
        if let Some(Credentials::Password { password: it, .. } | Credentials::Key(it)) =
            &self.credentials
        {
            secrets.add_text(it);
        }
        let said = secrets.redact(&String::from_utf8_lossy(&output.stderr));
        let said = cli.hide(&Call::new("git"), said.trim());
        let message = format!(
            "cannot check out {} of {}:\n{said}",
            self.revision(),
            self.url
        );
        Err(failure(message).of_command(output.status.code(), said))
    }
}

/// Leaves out the credentials, and the URL, which is not checked for any until it is used.
impl fmt::Debug for GitSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GitSource")
            .field("revision", &self.revision())
            .field("project_dir", &self.project_dir)
            .finish_non_exhaustive()
    }
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn private_file(path: &Path, text: &str, mode: u32) -> Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let file = options.write(true).create_new(true).open(path);
    (file.and_then(|mut file| file.write_all(text.as_bytes())))
        .map_err(Error::io("write a temporary file"))
}
