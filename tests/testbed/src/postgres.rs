//! A PostgreSQL server on loopback.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::server::free_port;
use crate::{CommandExt, Run, Server, files, tools};

/// A running PostgreSQL that has only the database `postgres`. It ends when this is dropped.
pub struct Postgres {
    port: u16,
    _server: Server,
    installation: Installation,
}

impl Postgres {
    /// The superuser's name.
    pub const USER: &str = "postgres";
    /// The superuser's password.
    pub const PASSWORD: &str = "loopback-only";

    /// Installs PostgreSQL on first use, starts it, and waits until it accepts connections.
    pub fn start() -> Result<Self> {
        let installation = Installation::new()?;
        files::write(&installation.dir.path().join("password"), Self::PASSWORD)?;
        (installation.command("initdb"))
            .args(["--username", Self::USER, "--pwfile=password", "--no-sync"])
            .args(["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"])
            .capture()?
            .ok()?;

        let port = free_port()?;
        let address = ["-h", "127.0.0.1", "-p", &port.to_string()];
        let mut postgres = installation.command("postgres");
        // With no Unix socket, and without waiting for the disk.
        postgres.args(address).args(["-k", "", "-F"]);
        let is_ready = || {
            let asked = installation.command("pg_isready").args(address).capture();
            asked.is_ok_and(|run| run.status.success())
        };
        Ok(Self {
            port,
            _server: Server::start_and_wait(&mut postgres, is_ready)?,
            installation,
        })
    }

    /// Its port on 127.0.0.1.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The URL at which the superuser reaches a database.
    pub fn url(&self, database: &str) -> String {
        let (user, password, port) = (Self::USER, Self::PASSWORD, self.port);
        format!("postgres://{user}:{password}@127.0.0.1:{port}/{database}?sslmode=disable")
    }

    /// Runs SQL as the superuser, and returns one line for each row, with `|` between columns.
    pub fn query(&self, database: &str, sql: &str) -> Result<String> {
        let run = self.psql(&self.url(database), sql)?.ok()?;
        Ok(run.stdout.trim_end().to_owned())
    }

    /// Runs SQL as the user, and in the database, that `url` names.
    pub fn psql(&self, url: &str, sql: &str) -> Result<Run> {
        (self.installation.command("psql"))
            .args([
                "--no-psqlrc",
                "--no-password",
                "--no-align",
                "--tuples-only",
            ])
            .args(["--command", sql, url])
            .capture()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Unlike a kill, this ends the server's children too, and frees its shared memory.
        let stop = ["stop", "--mode=immediate"];
        let _ = self.installation.command("pg_ctl").args(stop).capture();
    }
}

/// PostgreSQL's programs and a folder for its data, with a user who may run them.
struct Installation {
    prefix: PathBuf,
    dir: TempDir,
    /// The user and group to run as, if not our own.
    user: Option<u32>,
}

impl Installation {
    fn new() -> Result<Self> {
        let dir = tempfile::tempdir()?;
        let user = hand_over_if_root(dir.path())?;
        let prefix = match user {
            // That user cannot read the cache in root's home, and an installation cannot be moved.
            Some(_) => tools::install_postgres(dir.path())?,
            None => tools::postgres()?,
        };
        Ok(Self { prefix, dir, user })
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.prefix.join("bin").join(program));
        command
            .current_dir(self.dir.path())
            .env_clear()
            .env("PGDATA", self.dir.path().join("data"));
        #[cfg(unix)]
        if let Some(user) = self.user {
            use std::os::unix::process::CommandExt;
            command.uid(user).gid(user);
        }
        command
    }
}

/// PostgreSQL refuses to run as root. If we are root, this gives our new folder `dir` to the user
/// `nobody`, and returns that user.
#[cfg(unix)]
fn hand_over_if_root(dir: &Path) -> Result<Option<u32>> {
    use std::os::unix::fs::{MetadataExt, chown};
    const NOBODY: u32 = 65534;
    let user = (dir.metadata()?.uid() == 0).then_some(NOBODY);
    chown(dir, user, user)?;
    Ok(user)
}

#[cfg(not(unix))]
fn hand_over_if_root(_: &Path) -> Result<Option<u32>> {
    Ok(None)
}
