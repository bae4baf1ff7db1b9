//! A Kubernetes control plane without nodes. Every listener and every peer is on 127.0.0.1.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use testbed::{CommandExt, Project, Result, Server, files, processes, tools};

const START_DEADLINE: Duration = Duration::from_secs(300);
const STOP_DEADLINE: Duration = Duration::from_secs(30);

pub struct Cluster {
    servers: Vec<(&'static str, Server)>,
    url: String,
    token: String,
    curl: PathBuf,
    dir: TempDir,
}

impl Cluster {
    pub fn start() -> Result<Self> {
        let [etcd_port, peer_port, api_port] = free_ports()?;
        let etcd = format!("http://127.0.0.1:{etcd_port}");
        let peer = format!("http://127.0.0.1:{peer_port}");
        let mut cluster = Self {
            servers: Vec::new(),
            url: format!("https://127.0.0.1:{api_port}"),
            token: format!("{:x}", RandomState::new().hash_one(api_port)),
            curl: tools::require("curl", "install it (https://curl.se/download.html)")?,
            dir: tempfile::tempdir()?,
        };
        let users = format!("{},admin,admin,system:masters\n", cluster.token);
        files::write(&cluster.dir.path().join("tokens.csv"), users)?;

        cluster.serve(
            "etcd",
            &[
                "--name=only",
                "--data-dir=etcd",
                &format!("--listen-client-urls={etcd}"),
                &format!("--advertise-client-urls={etcd}"),
                &format!("--listen-peer-urls={peer}"),
                &format!("--initial-advertise-peer-urls={peer}"),
                &format!("--initial-cluster=only={peer}"),
            ],
        )?;
        cluster.serve(
            "kube-apiserver",
            &[
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                &format!("--secure-port={api_port}"),
                &format!("--etcd-servers={etcd}"),
                // The reconciler refuses a loopback address.
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--authorization-mode=RBAC",
                "--token-auth-file=tokens.csv",
                // The server makes this key for its own certificate, before it reads it here.
                "--cert-dir=.",
                "--service-account-key-file=apiserver.key",
                "--service-account-signing-key-file=apiserver.key",
                &format!("--service-account-issuer={}", cluster.url),
            ],
        )?;
        cluster.wait_for("/api/v1/namespaces/default")?;
        cluster.wait_for("/readyz")?;

        files::write(&cluster.kubeconfig(), cluster.describe().to_string())?;
        // Without a garbage collector, deletions wait for ever.
        cluster.serve(
            "kube-controller-manager",
            &[
                "--kubeconfig=kubeconfig",
                "--controllers=garbagecollector,namespace",
                "--bind-address=127.0.0.1",
                "--secure-port=0",
                "--leader-elect=false",
            ],
        )?;
        Ok(cluster)
    }

    /// The file that tells a client where this cluster is, and how to sign in.
    pub fn kubeconfig(&self) -> PathBuf {
        self.dir.path().join("kubeconfig")
    }

    /// An object as the API server has it, read without Pulumi; `None` if there is none.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        match self.request(path, &[])? {
            (200, body) => Ok(Some(serde_json::from_str(&body)?)),
            (404, _) => Ok(None),
            (status, body) => bail!("GET {path} gave {status}: {body}"),
        }
    }

    /// Returns an object that must be there.
    pub fn object(&self, path: &str) -> Result<Value> {
        (self.get(path)?).with_context(|| format!("the server has no {path}"))
    }

    /// Adds an object to a collection, without Pulumi.
    pub fn create(&self, collection: &str, object: &Value) -> Result<()> {
        self.change("POST", collection, "json", object)
    }

    /// Writes an object's status, as its controller would.
    pub fn set_status(&self, path: &str, status: Value) -> Result<()> {
        let patch = json!({ "status": status });
        self.change(
            "PATCH",
            &format!("{path}/status"),
            "merge-patch+json",
            &patch,
        )
    }

    /// Deletes an object, without Pulumi.
    pub fn delete(&self, path: &str) -> Result<()> {
        self.change("DELETE", path, "json", &json!({}))
    }

    /// Ends the servers, and requires that nothing that they or the project started is left.
    pub fn stop(mut self, project: &Project) -> Result<()> {
        self.servers.clear();
        let start = Instant::now();
        loop {
            let mut left = processes::working_in(self.dir.path());
            left.extend(processes::working_in(project.scratch()));
            if left.is_empty() {
                return Ok(());
            }
            ensure!(start.elapsed() < STOP_DEADLINE, "these still run: {left:?}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn change(&self, method: &str, path: &str, format: &str, body: &Value) -> Result<()> {
        let header = format!("Content-Type: application/{format}");
        let body = body.to_string();
        let options = ["--request", method, "--header", &header, "--data", &body];
        let (status, reply) = self.request(path, &options)?;
        ensure!(status < 300, "{method} {path} gave {status}: {reply}");
        Ok(())
    }

    fn request(&self, path: &str, options: &[&str]) -> Result<(u16, String)> {
        let reply = Command::new(&self.curl)
            .args(["--disable", "--silent", "--show-error", "--noproxy", "*"])
            .args(["--max-time", "60", "--write-out", "%{stderr}%{http_code}"])
            .args(options)
            .args(["--oauth2-bearer", &self.token, "--cacert"])
            .arg(self.dir.path().join("apiserver.crt"))
            .arg(format!("{}{path}", self.url))
            .capture()?
            .ok()?;
        Ok((reply.stderr.parse()?, reply.stdout))
    }

    fn describe(&self) -> Value {
        let authority = self.dir.path().join("apiserver.crt");
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "loopback",
            "contexts": [{ "name": "loopback", "context": { "cluster": "loopback", "user": "admin" } }],
            "clusters": [{
                "name": "loopback",
                "cluster": { "server": self.url, "certificate-authority": authority },
            }],
            "users": [{ "name": "admin", "user": { "token": self.token } }],
        })
    }

    fn serve(&mut self, name: &'static str, args: &[&str]) -> Result<()> {
        let log = File::create(self.log(name))?;
        let server = Server::start(
            Command::new(tools::kubernetes_server(name)?)
                .args(args)
                .current_dir(self.dir.path())
                // The developer's ETCD_* and KUBERNETES_* settings would point it elsewhere.
                .env_clear()
                .stdin(Stdio::null())
                .stdout(log.try_clone()?)
                .stderr(log),
        )?;
        // First in the list, so that each is ended before the one that it stands on.
        self.servers.insert(0, (name, server));
        Ok(())
    }

    fn log(&self, name: &str) -> PathBuf {
        self.dir.path().join(name).with_extension("log")
    }

    fn wait_for(&mut self, path: &str) -> Result<()> {
        let start = Instant::now();
        loop {
            let reply = self.request(path, &[]);
            if matches!(reply, Ok((200, _))) {
                return Ok(());
            }
            for at in 0..self.servers.len() {
                if self.servers[at].1.has_ended()? {
                    let name = self.servers[at].0;
                    bail!("{name} ended:\n{}", files::read(&self.log(name))?);
                }
            }
            let in_time = start.elapsed() < START_DEADLINE;
            ensure!(in_time, "the API server is not ready: {reply:?}");
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

/// Ports that were all free at one moment, so that they differ.
fn free_ports() -> Result<[u16; 3]> {
    let bind = || TcpListener::bind("127.0.0.1:0");
    let (a, b, c) = (bind()?, bind()?, bind()?);
    Ok([a.local_addr()?, b.local_addr()?, c.local_addr()?].map(|address| address.port()))
}
