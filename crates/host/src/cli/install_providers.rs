//! `cargo pulumi install-providers`: puts our providers in Pulumi's plugin cache.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pulumi_proto::pulumirpc::resource_provider_client::ResourceProviderClient;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::providers::{NAMES, VERSION, executable};
use crate::{engine, files};

const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of their executables, if not `providers` beside this one, as in a release archive
    folder: Option<PathBuf>,
}

pub fn run(Arguments { folder }: Arguments) -> Result<()> {
    let folder = match folder {
        Some(folder) => std::path::absolute(folder)?,
        None => files::canonical(&std::env::current_exe()?)?.with_file_name("providers"),
    };
    let files = NAMES.map(|name| folder.join(executable(name)));
    let found = NAMES.iter().zip(files).filter(|(_, file)| file.is_file());
    let found: Vec<_> = found.collect();
    ensure!(
        !found.is_empty(),
        "{} holds none of our providers. Name the folder `providers` of a release archive, or \
         build one with `cargo install --locked --git URL --root DIR pulumi-rs-resource-linode` \
         and name DIR/bin",
        folder.display()
    );
    for (name, file) in found {
        // The engine takes the version on trust, so any executable would pass for this release.
        let version = version_of(&file)
            .with_context(|| format!("{} does not start as a provider", file.display()))?;
        ensure!(
            version == VERSION,
            "{} is version {version:?}, and this release's providers are {VERSION}",
            file.display()
        );
        // Without `--reinstall`, the engine silently keeps whatever has that version already.
        let mut install = Command::new("pulumi");
        install.args(["plugin", "install", "resource", name, VERSION]);
        engine::run(install.args(["--reinstall", "--file"]).arg(file))?;
        eprintln!("Installed {name}. To use it, run `cargo pulumi add {name}@{VERSION}`.");
    }
    Ok(())
}

/// Starts a provider, and asks for its version.
fn version_of(file: &Path) -> Result<String> {
    let ask = async {
        let mut command = tokio::process::Command::new(file);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut provider = command.kill_on_drop(true).spawn()?;
        let stdout = provider.stdout.as_mut().context("it has no output")?;
        let line = BufReader::new(stdout).lines().next_line().await?;
        let port: u16 = (line.and_then(|line| line.parse().ok())).context("it printed no port")?;
        let channel = pulumi_proto::connect(&format!("127.0.0.1:{port}"))?;
        let info = ResourceProviderClient::new(channel)
            .get_plugin_info(())
            .await?;
        Ok(info.into_inner().version)
    };
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build()?;
    runtime.block_on(async { tokio::time::timeout(START_TIMEOUT, ask).await })?
}
