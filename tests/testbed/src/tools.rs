//! The real parts that are not ours: the engine, providers and servers, made on demand.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache::Entry;
use crate::{CommandExt, checkout, files};

/// Keeps the engine from looking for updates, news, plugins and packages on the internet.
pub const OFFLINE: [(&str, &str); 4] = [
    ("PULUMI_SKIP_UPDATE_CHECK", "true"),
    ("PULUMI_HIDE_NOTIFICATIONS", "true"),
    ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"),
    ("PULUMI_DISABLE_REGISTRY_RESOLVE", "true"),
];

/// Builds the providers several times faster, and their own speed does not matter to us.
const UNOPTIMIZED: &str = "-gcflags=all=-N -l";

/// The `pulumi` on `PATH`, or else the pinned version.
pub fn engine() -> Result<PathBuf> {
    engine_on_path().map_or_else(|| pinned_engine("engine"), Ok)
}

/// The engine that the developer installed, if any.
pub fn engine_on_path() -> Option<PathBuf> {
    which::which("pulumi").ok()
}

/// The oldest engine that the manual claims.
pub fn oldest_engine() -> Result<PathBuf> {
    pinned_engine("oldest-engine")
}

fn pinned_engine(tool: &str) -> Result<PathBuf> {
    const MODULE: &str = "github.com/pulumi/pulumi/pkg/v3";
    let go_mod = files::read(&go_module(tool).join("go.mod"))?;
    let version = go_mod
        .split_whitespace()
        .skip_while(|word| *word != MODULE)
        .nth(1)
        .with_context(|| format!("tools/{tool}/go.mod does not require {MODULE}"))?;
    let stamp = "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version";
    let args = [
        &format!("-ldflags=-s -w -X {stamp}={version}"),
        &format!("{MODULE}/cmd/pulumi"),
    ];
    go_build(tool, "pulumi", &args.map(String::as_str), |_| Ok(())).context(
        "there is no `pulumi` on PATH (https://www.pulumi.com/docs/install/), \
         and the pinned version could not be built",
    )
}

/// `tools/engine/typescript`, which converts PCL with Pulumi's own generator for TypeScript.
pub fn typescript_generator() -> Result<PathBuf> {
    let args = ["-ldflags=-s -w", "./typescript"];
    go_build("engine", "typescript", &args, |_| Ok(()))
}

/// `pulumi-resource-terraform-provider`, which serves any Terraform provider to Pulumi.
pub fn bridge() -> Result<PathBuf> {
    let package = "github.com/pulumi/pulumi-terraform-bridge/v3/dynamic";
    let args = [UNOPTIMIZED, "-ldflags=-s -w", package];
    let name = "pulumi-resource-terraform-provider";
    go_build("bridge", name, &args, |_| Ok(()))
}

/// `pulumi-resource-kubernetes`, with `kubernetes-schema.json` beside it.
pub fn kubernetes_provider() -> Result<PathBuf> {
    let args = [UNOPTIMIZED, "-ldflags=-s -w", "."];
    go_build("kubernetes", "pulumi-resource-kubernetes", &args, |dir| {
        let module = "github.com/pulumi/pulumi-kubernetes/provider/v4";
        let found = go(&go_module("kubernetes"))?
            .args(["list", "-m", "-f", "{{.Dir}}", module])
            .capture()?
            .ok()?;
        let schema = "cmd/pulumi-resource-kubernetes/schema.json";
        let schema = files::read(&Path::new(found.stdout.trim()).join(schema))?;
        files::write(&dir.join("kubernetes-schema.json"), schema)
    })
}

/// The program in `tools/yandex`, which is built on Yandex Cloud's own SDK.
pub fn yandex() -> Result<PathBuf> {
    let args = [UNOPTIMIZED, "-ldflags=-s -w", "."];
    go_build("yandex", "yandex", &args, |_| Ok(()))
}

/// The descriptors of Yandex Cloud's API, with their validation rules, as a `FileDescriptorSet`.
pub fn yandex_descriptors() -> Result<Vec<u8>> {
    let dumped = Command::new(yandex()?).arg("descriptors").output()?;
    let said = String::from_utf8_lossy(&dumped.stderr);
    anyhow::ensure!(dumped.status.success(), "tools/yandex failed: {said}");
    Ok(dumped.stdout)
}

/// `pulumi-language-yaml`, with `pulumi-converter-yaml` beside it.
pub fn yaml(optimized: bool) -> Result<PathBuf> {
    let module = go_module("yaml");
    let mut flags = vec![
        "-trimpath",
        "-buildvcs=false",
        UNOPTIMIZED,
        "-ldflags=-s -w",
    ];
    flags.retain(|flag| !optimized || *flag != UNOPTIMIZED);
    let dir = Entry::new("yaml", &flags, Some(&module))?.get(|dir| {
        let mut go = go(&module)?;
        go.arg("build").args(&flags).arg("-o").arg(dir);
        go.arg("tool").show()
    })?;
    Ok(dir.join("pulumi-language-yaml"))
}

/// `terraform-provider-random`: the one on `PATH`, or else conda-forge's.
///
/// Go cannot fetch its releases after 2.0, because their module path lacks the major version.
pub fn terraform_random() -> Result<PathBuf> {
    terraform_provider("random", "3.9.0")
}

/// `terraform-provider-aws`: the one on `PATH`, or else conda-forge's.
pub fn terraform_aws() -> Result<PathBuf> {
    terraform_provider("aws", "6.46.0")
}

/// `terraform-provider-postgresql`: the one on `PATH`, or else conda-forge's.
pub fn terraform_postgresql() -> Result<PathBuf> {
    terraform_provider("postgresql", "1.26.0")
}

fn terraform_provider(name: &str, version: &str) -> Result<PathBuf> {
    let name = format!("terraform-provider-{name}");
    let package = format!("{name}={version}");
    which::which(&name).or_else(|_| {
        // The bridge names a package after the file, which must not have its version in it.
        let dir = Entry::new(&name, &[&package], None)?.get(|dir| {
            let prefix = conda(dir, &[&package], &name)?;
            let plugins = prefix.join("plugins");
            let found = files::list(&plugins, &[])?.into_iter().next();
            let found = found.with_context(|| format!("{} is empty", plugins.display()))?;
            std::fs::rename(plugins.join(found), dir.join(&name))?;
            Ok(std::fs::remove_dir_all(prefix)?)
        })?;
        Ok(dir.join(name))
    })
}

const POSTGRES: [&str; 1] = ["postgresql=18.6"];

/// The folder that has conda-forge's PostgreSQL, with its programs in `bin`.
pub fn postgres() -> Result<PathBuf> {
    let entry = Entry::new("postgresql", &POSTGRES, None)?;
    Ok(entry
        .get(|dir| install_postgres(dir).map(drop))?
        .join("env"))
}

/// Makes such a folder inside `dir`.
pub(crate) fn install_postgres(dir: &Path) -> Result<PathBuf> {
    conda(dir, &POSTGRES, "PostgreSQL")
}

/// `etcd`, `kube-apiserver` or `kube-controller-manager`: the one on `PATH`, or else conda-forge's.
pub fn kubernetes_server(name: &str) -> Result<PathBuf> {
    which::which(name).or_else(|_| {
        let packages = ["kubernetes-server=1.34.3", "etcd=3.4.16"];
        let entry = Entry::new("kubernetes-server", &packages, None)?;
        let dir = entry.get(|dir| conda(dir, &packages, name).map(drop))?;
        Ok(dir.join("env/bin").join(name))
    })
}

/// A program for container images, from the Debian package that has it.
pub fn container_tool(program: &str) -> Result<PathBuf> {
    let package = program.replace("bwrap", "bubblewrap");
    let package = package.replace("qemu-aarch64", "qemu-user");
    require(
        program,
        &format!("on Debian or Ubuntu, run `apt-get install {package}`"),
    )
}

/// `aws-lambda-rie`, AWS's emulator of the interface between Lambda and a function.
pub fn lambda_emulator() -> Result<PathBuf> {
    let package = "github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie";
    let args = ["-ldflags=-s -w", package];
    go_build("lambda", "aws-lambda-rie", &args, |_| Ok(()))
}

/// conda-forge's ko, which makes images of Go programs.
pub fn ko() -> Result<PathBuf> {
    let packages = ["ko=0.18.1"];
    let dir =
        Entry::new("ko", &packages, None)?.get(|dir| conda(dir, &packages, "ko").map(drop))?;
    Ok(dir.join("env/bin/ko"))
}

/// `cargo-zigbuild`, in a folder whose Python has Zig. It finds Zig if that folder is on `PATH`.
pub fn zigbuild() -> Result<PathBuf> {
    Ok(python_environment("zigbuild")?.with_file_name("cargo-zigbuild"))
}

/// The folder of a Rust 1.94 that can build for Linux on Arm, as a value of `RUSTUP_TOOLCHAIN`.
///
/// It also has glibc 2.28 for both architectures, in `ARCH-conda-linux-gnu/sysroot`.
pub fn cross_toolchain() -> Result<PathBuf> {
    let packages = [
        "rust=1.94.0",
        "rust-std-aarch64-unknown-linux-gnu=1.94.0",
        "sysroot_linux-64=2.28",
        "sysroot_linux-aarch64=2.28",
    ];
    let entry = Entry::new("cross-toolchain", &packages, None)?;
    let dir = entry.get(|dir| conda(dir, &packages, "Rust for Arm").map(drop))?;
    Ok(dir.join("env"))
}

/// `tools/google`, which drives our stand-in with Google's own client.
pub fn google() -> Result<PathBuf> {
    go_build("google", "google", &[UNOPTIMIZED, "."], |_| Ok(()))
}

/// `tools/linode`, which drives our stand-in with Linode's own client.
pub fn linode() -> Result<PathBuf> {
    go_build("linode", "linode", &[UNOPTIMIZED, "."], |_| Ok(()))
}

/// The program of `tools/migration`, on the SDK that Pulumi's own generator makes for Go.
pub fn migration() -> Result<PathBuf> {
    let source = go_module("migration");
    let binary = format!("program{EXE_SUFFIX}");
    let dir = Entry::new("migration", &[], Some(&source))?.get(|dir| {
        eprintln!("Building tools/migration. This takes minutes, once.");
        files::copy_sources(&source, dir)?;
        let flags = ["-trimpath", "-buildvcs=false", "-ldflags=-s -w"];
        go(dir)?.arg("run").args(flags).arg("./generate").show()?;
        let target = ["-o", "bin/", "./program"];
        go(dir)?.arg("build").args(flags).args(target).show()
    })?;
    Ok(dir.join("bin").join(binary))
}

/// The script that runs a `program.py` inline, for the interpreter from [`python`].
pub fn python_driver() -> PathBuf {
    checkout::root().join("tools/python/inline.py")
}

/// The interpreter of a Python environment that has Pulumi's SDK and its AWS SDK.
pub fn python() -> Result<PathBuf> {
    python_environment("python")
}

/// The interpreter of a Python environment that has moto's server and boto3.
pub fn moto() -> Result<PathBuf> {
    python_environment("moto")
}

/// Installs `tools/NAME/requirements.txt` into an environment, and returns its interpreter.
fn python_environment(name: &str) -> Result<PathBuf> {
    let requirements = checkout::root().join(format!("tools/{name}/requirements.txt"));
    let cure = "install Python 3.10 or later (https://www.python.org/downloads/)";
    let base = require("python3", cure)?;
    let version = Command::new(&base).arg("-VV").capture()?.ok()?.stdout;
    let interpreter = match cfg!(windows) {
        true => "Scripts/python.exe",
        false => "bin/python",
    };
    let entry = Entry::new(name, &[&version], Some(&requirements))?;
    let dir = entry.get(|dir| {
        eprintln!("Installing the Python packages of tools/{name}.");
        Command::new(base).args(["-m", "venv"]).arg(dir).show()?;
        Command::new(dir.join(interpreter))
            .args(["-m", "pip", "install", "--disable-pip-version-check"])
            .args(["--quiet", "--requirement"])
            .arg(&requirements)
            .stdout(std::io::stderr())
            .show()
    })?;
    Ok(dir.join(interpreter))
}

/// Finds a prerequisite on `PATH`, or says how to get it.
pub fn require(program: &str, cure: &str) -> Result<PathBuf> {
    which::which(program)
        .ok()
        .with_context(|| format!("`{program}` is not on PATH: {cure}"))
}

/// The `go` command, in a module.
pub fn go(module: &Path) -> Result<Command> {
    let cure = "install Go 1.26 or later (https://go.dev/dl/)";
    let mut go = Command::new(require("go", cure)?);
    go.current_dir(module)
        .env("CGO_ENABLED", "0")
        .env("GOWORK", "off");
    Ok(go)
}

fn go_module(name: &str) -> PathBuf {
    checkout::root().join("tools").join(name)
}

fn go_build(
    module: &str,
    binary: &str,
    args: &[&str],
    finish: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let source = go_module(module);
    let binary = format!("{binary}{EXE_SUFFIX}");
    let dir = Entry::new(module, args, Some(&source))?.get(|dir| {
        let mut go = go(&source)?;
        eprintln!("Building {binary} from tools/{module}. This takes minutes, once.");
        go.args(["build", "-trimpath", "-buildvcs=false", "-o"])
            .arg(dir.join(&binary))
            .args(args)
            .show()?;
        finish(dir)
    })?;
    Ok(dir.join(binary))
}

/// Installs packages from conda-forge into `dir/env`, for the sake of the program `wanted`.
fn conda(dir: &Path, packages: &[&str], wanted: &str) -> Result<PathBuf> {
    let cure =
        format!("install it (https://mamba.readthedocs.io) to get {wanted} from conda-forge");
    let micromamba = require("micromamba", &cure)?;
    let prefix = dir.join("env");
    eprintln!("Installing {} from conda-forge.", packages.join(" and "));
    Command::new(micromamba)
        .args(["create", "--yes", "--quiet", "--override-channels"])
        .args(["--channel", "conda-forge", "--prefix"])
        .arg(&prefix)
        .args(packages)
        .stdout(std::io::stderr())
        .show()?;
    Ok(prefix)
}
