//! Debian's container registry on loopback, and skopeo as its client.

use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::server::free_port;
use crate::{CommandExt, Run, Server, files, tools};

/// The passwords that a registry can ask for, with their bcrypt hashes.
const PASSWORDS: [(&str, &str); 2] = [
    (
        "first-Pa55:word",
        "$2b$04$REl0.bJZ781P.zNgiVhnPeXBhsy7b5TOJLiXgCuduqpD35UtBcv1i",
    ),
    (
        "second-Pa55:word",
        "$2b$04$6o38UNZEoN4LKu0NyJwYc.gRfHn4kkAIqhnnzJZpqgnZUsfAVyWay",
    ),
];

/// A running registry, which starts empty. It ends when this is dropped.
///
/// Its methods name an image without the registry, as `shop/api:v1` or `shop/api@sha256:…`.
pub struct Registry {
    address: SocketAddr,
    password: Option<&'static str>,
    _server: Server,
    dir: TempDir,
}

impl Registry {
    /// The one user of a registry that asks for a password.
    pub const USER: &str = "deployer";

    /// Starts a registry that anyone may write to.
    pub fn start() -> Result<Self> {
        Self::start_with(None)
    }

    /// Starts a registry that asks for [`Registry::USER`] and [`Registry::password`].
    pub fn start_private() -> Result<Self> {
        Self::start_with(Some(PASSWORDS[0]))
    }

    fn start_with(password: Option<(&'static str, &str)>) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, free_port()?));
        let mut config = json!({
            "version": "0.1",
            "log": {"level": "error", "accesslog": {"disabled": true}},
            "http": {"addr": address.to_string()},
            "storage": {
                "filesystem": {"rootdirectory": dir.path().join("storage")},
                "delete": {"enabled": true},
            },
        });
        if let Some((_, hash)) = password {
            let path = dir.path().join("htpasswd");
            files::write(&path, format!("{}:{hash}\n", Self::USER))?;
            config["auth"] = json!({"htpasswd": {"realm": "tests", "path": path}});
        }
        files::write(&dir.path().join("config.yml"), config.to_string())?;
        let mut command = Command::new(tools::container_tool("docker-registry")?);
        (command.args(["serve", "config.yml"]).current_dir(&dir)).env_clear();
        let listens = || TcpStream::connect(address).is_ok();
        Ok(Self {
            address,
            password: password.map(|(password, _)| password),
            _server: Server::start_and_wait(&mut command, listens)?,
            dir,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The password that it takes now, which is empty if it asks for none.
    pub fn password(&self) -> &'static str {
        self.password.unwrap_or_default()
    }

    /// Makes it refuse its first password and take another, as when a cloud's token expires.
    pub fn change_password(&mut self) -> Result<()> {
        let (password, hash) = PASSWORDS[1];
        self.password = Some(password);
        let entry = format!("{}:{hash}\n", Self::USER);
        files::write(&self.dir.path().join("htpasswd"), entry)
    }

    /// An image's manifest, or its index if it has several platforms.
    pub fn manifest(&self, image: &str) -> Result<Value> {
        self.inspect(image)?.json()
    }

    /// Whether it has an image.
    pub fn has(&self, image: &str) -> Result<bool> {
        let run = self.inspect(image)?;
        match run.stderr.contains("manifest unknown") {
            true => Ok(false),
            false => run.ok().map(|_| true),
        }
    }

    /// The tags of a repository, sorted.
    pub fn tags(&self, repository: &str) -> Result<Vec<String>> {
        let mut list = self.skopeo("list-tags", "")?;
        let listed = list.arg(self.url(repository)).capture()?.json()?;
        let tags = listed["Tags"].as_array().into_iter().flatten();
        let tags = tags.map(|tag| tag.as_str().map(str::to_owned));
        let mut tags = Option::<Vec<_>>::from_iter(tags).context("a tag is not text")?;
        tags.sort();
        Ok(tags)
    }

    /// Deletes an image, as a person or a retention policy might.
    pub fn delete(&self, image: &str) -> Result<()> {
        let mut delete = self.skopeo("delete", "")?;
        delete.arg(self.url(image)).capture()?.ok().map(drop)
    }

    fn inspect(&self, image: &str) -> Result<Run> {
        let mut inspect = self.skopeo("inspect", "")?;
        inspect.arg("--raw").arg(self.url(image)).capture()
    }

    /// What skopeo calls an image of this registry.
    pub(crate) fn url(&self, image: &str) -> String {
        format!("docker://{}/{image}", self.address)
    }

    /// A command of skopeo that reaches this registry. For `copy`, `side` is `src-` or `dest-`.
    pub(crate) fn skopeo(&self, verb: &str, side: &str) -> Result<Command> {
        let mut skopeo = Command::new(tools::container_tool("skopeo")?);
        skopeo.env_clear().env("HOME", self.dir.path());
        skopeo.env("XDG_RUNTIME_DIR", self.dir.path());
        skopeo.args(["--insecure-policy", verb]);
        skopeo.arg(format!("--{side}tls-verify=false"));
        skopeo.arg(match self.password {
            Some(password) => format!("--{side}creds={}:{password}", Self::USER),
            None => format!("--{side}no-creds"),
        });
        Ok(skopeo)
    }
}
