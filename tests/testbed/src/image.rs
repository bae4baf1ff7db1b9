//! Base images that tests make for themselves, and images that they unpack and run.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{CommandExt, Registry, files, tools};

/// The files of a base image for one architecture, which umoci packs as one layer.
///
/// The image sets `PATH=/usr/bin` and `FROM_BASE=yes`, and has the label `base=yes`.
pub struct BaseImage {
    architecture: &'static str,
    root: TempDir,
}

impl BaseImage {
    /// Starts an image with no files, for `amd64` or `arm64`.
    pub fn empty(architecture: &'static str) -> Result<Self> {
        let root = tempfile::tempdir()?;
        Ok(Self { architecture, root })
    }

    /// Starts an image with the shared libraries that a Rust program needs on this machine.
    pub fn with_our_libc() -> Result<Self> {
        let base = Self::empty("amd64")?;
        let mut ldd = Command::new("ldd");
        let listed = ldd.arg(std::env::current_exe()?).capture()?.ok()?.stdout;
        for path in listed.split_whitespace() {
            if let Some(inside) = path.strip_prefix('/') {
                files::copy(Path::new(path), &base.path(inside))?;
            }
        }
        Ok(base)
    }

    /// Where to write the file that the image is to have at `inside`, which is relative to its root.
    pub fn path(&self, inside: &str) -> PathBuf {
        self.root.path().join(inside)
    }

    /// Pushes it as a single manifest, in Docker's format, as many public images are.
    pub fn push(&self, registry: &Registry, image: &str) -> Result<()> {
        let layout = Layout::of(std::slice::from_ref(self))?;
        layout.push(self.architecture, "--format=v2s2", registry, image)
    }

    /// Pushes several as one OCI index.
    pub fn push_index(bases: &[Self], registry: &Registry, image: &str) -> Result<()> {
        let layout = Layout::of(bases)?;
        let top = layout.0.path().join("oci/index.json");
        let mut index: Value = serde_json::from_str(&files::read(&top)?)?;
        let name = "org.opencontainers.image.ref.name";
        for entry in index["manifests"].as_array_mut().into_iter().flatten() {
            let architecture = entry["annotations"][name].clone();
            entry["platform"] = json!({"os": "linux", "architecture": architecture});
        }
        let kind = "application/vnd.oci.image.index.v1+json";
        index["mediaType"] = kind.into();
        let index = index.to_string();
        let hash = hex::encode(Sha256::digest(&index));
        files::write(&top.with_file_name("blobs/sha256").join(&hash), &index)?;
        let entry = json!({
            "mediaType": kind,
            "digest": format!("sha256:{hash}"),
            "size": index.len(),
            "annotations": {name: "all"},
        });
        let only = json!({"schemaVersion": 2, "manifests": [entry]});
        files::write(&top, only.to_string())?;
        layout.push("all", "--all", registry, image)
    }
}

/// A folder whose `oci` is an image layout, with a tag for each architecture.
struct Layout(TempDir);

impl Layout {
    fn of(bases: &[BaseImage]) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        umoci(dir.path(), &["init", "--layout=oci"])?;
        for base in bases {
            let image = &format!("--image=oci:{}", base.architecture);
            let root = base.root.path().to_str().context("a path is not text")?;
            umoci(dir.path(), &["new", image])?;
            umoci(dir.path(), &["insert", "--rootless", image, root, "/"])?;
            let settings = [
                &format!("--architecture={}", base.architecture),
                "--config.env=PATH=/usr/bin",
                "--config.env=FROM_BASE=yes",
                "--config.label=base=yes",
                "--config.cmd=/bin/sh",
            ];
            umoci(dir.path(), &[&["config", image], &settings[..]].concat())?;
        }
        Ok(Self(dir))
    }

    fn push(&self, tag: &str, flag: &str, registry: &Registry, image: &str) -> Result<()> {
        let mut copy = registry.skopeo("copy", "dest-")?;
        copy.args([flag, &format!("oci:oci:{tag}"), &registry.url(image)]);
        copy.current_dir(&self.0).capture()?.ok().map(drop)
    }
}

/// An image that skopeo has pulled and umoci has unpacked, each checking its digests.
pub struct Unpacked {
    /// The image's configuration, with `architecture`, `config` and `rootfs`.
    pub config: Value,
    dir: TempDir,
}

impl Unpacked {
    /// Pulls an image that is a single manifest, not an index.
    pub fn pull(registry: &Registry, image: &str) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        let mut copy = registry.skopeo("copy", "src-")?;
        copy.args([&registry.url(image), "oci:oci:pulled"]);
        copy.current_dir(&dir).capture()?.ok()?;
        let unpack = ["unpack", "--rootless", "--image=oci:pulled", "bundle"];
        umoci(dir.path(), &unpack)?;
        let mut inspect = registry.skopeo("inspect", "")?;
        inspect.args(["--raw", "--config", &registry.url(image)]);
        let config = inspect.capture()?.json()?;
        Ok(Self { config, dir })
    }

    /// Where the file is that the image has at `inside`, which is relative to its root.
    pub fn path(&self, inside: &str) -> PathBuf {
        self.dir.path().join("bundle/rootfs").join(inside)
    }

    /// Runs the image as a container runtime would, with no network, and returns what it printed.
    ///
    /// An image for Arm runs under QEMU instead, which takes its libraries from the image.
    pub fn run(&self) -> Result<String> {
        let bundle = files::read(&self.dir.path().join("bundle/config.json"))?;
        let process = &serde_json::from_str::<Value>(&bundle)?["process"];
        let list = |key: &str| process[key].as_array().into_iter().flatten();
        let mut args = list("args").filter_map(Value::as_str);
        let program = args.next().context("the image has no entrypoint")?;
        let mut command;
        if self.config["architecture"] == "arm64" {
            command = Command::new(tools::container_tool("qemu-aarch64")?);
            command.arg("-L").arg(self.path(""));
            command.arg(self.path(program.trim_start_matches('/')));
        } else {
            command = Command::new(tools::container_tool("bwrap")?);
            command.args(["--unshare-all", "--die-with-parent", "--ro-bind"]);
            command.arg(self.path("")).arg("/");
            command.args(["--chdir", process["cwd"].as_str().unwrap_or("/"), program]);
        }
        let variables = list("env").filter_map(|it| it.as_str()?.split_once('='));
        command.args(args).env_clear().envs(variables);
        Ok(command.capture()?.ok()?.stdout)
    }
}

fn umoci(dir: &Path, args: &[&str]) -> Result<()> {
    let mut umoci = Command::new(tools::container_tool("umoci")?);
    umoci.args(args).current_dir(dir).capture()?.ok().map(drop)
}
