//! moto, a server that imitates AWS's APIs, on loopback.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::server::free_port;
use crate::{CommandExt, Project, Server, checkout, tools};

/// A running moto with an empty account. It ends when this is dropped.
pub struct Moto {
    url: String,
    python: PathBuf,
    _server: Server,
    dir: TempDir,
}

impl Moto {
    /// The region that clients are set to.
    pub const REGION: &str = "us-east-1";

    /// Installs moto on first use, starts it, and waits until it listens.
    pub fn start() -> Result<Self> {
        let (python, dir, port) = (tools::moto()?, tempfile::tempdir()?, free_port()?);
        let mut command = Command::new(&python);
        command
            .args(["-m", "moto.server", "--host", "127.0.0.1", "--port"])
            .arg(port.to_string())
            .current_dir(dir.path())
            .env_clear()
            .env("HOME", dir.path())
            .env("AWS_EC2_METADATA_DISABLED", "true")
            // It would spend seconds on loading Amazon's machine images.
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
        let listens = || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok();
        Ok(Self {
            url: format!("http://127.0.0.1:{port}"),
            _server: Server::start_and_wait(&mut command, listens)?,
            python,
            dir,
        })
    }

    /// The endpoint of every service.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The variables that lead an AWS SDK to this server, and away from the developer's account.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let absent = self.dir.path().join("absent").display().to_string();
        vec![
            ("AWS_ENDPOINT_URL", self.url.clone()),
            ("AWS_REGION", Self::REGION.into()),
            ("AWS_ACCESS_KEY_ID", "testing".into()),
            ("AWS_SECRET_ACCESS_KEY", "testing".into()),
            ("AWS_EC2_METADATA_DISABLED", "true".into()),
            ("AWS_CONFIG_FILE", absent.clone()),
            ("AWS_SHARED_CREDENTIALS_FILE", absent),
            ("NO_PROXY", "127.0.0.1".into()),
        ]
    }

    /// Sets those variables for every later command of the project.
    pub fn attach(&self, project: &mut Project) {
        for (name, value) in self.variables() {
            project.env(name, value);
        }
    }

    /// Calls an operation with boto3, as in `call("s3", "list_buckets", json!({}))`, and returns
    /// the response.
    pub fn call(&self, service: &str, operation: &str, parameters: Value) -> Result<Value> {
        Command::new(&self.python)
            .arg(checkout::root().join("tools/moto/call.py"))
            .args([service, operation, &parameters.to_string()])
            .env_clear()
            .envs(self.variables())
            .capture()?
            .json()
    }

    /// Creates an empty S3 bucket.
    pub fn create_bucket(&self, name: &str) -> Result<()> {
        self.call("s3", "create_bucket", json!({ "Bucket": name }))
            .map(drop)
    }
}
