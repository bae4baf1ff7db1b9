//! Runs Pulumi's CLI, and checks that its release is recent enough.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use pulumi_proto::connect;
use pulumi_proto::pulumirpc::resource_monitor_client::ResourceMonitorClient;
use semver::Version;

use crate::providers;

/// The first release with `GetDeploymentInfo`, which every run begins with.
pub const OLDEST: Version = Version::new(3, 231, 0);

/// The first release in which `pulumi package add --server` records its URL in Pulumi.yaml.
const RECORDS_SERVER: Version = Version::new(3, 257, 0);

const DOWNLOAD: &str = "https://www.pulumi.com/docs/install/";

/// Returns the version of the `pulumi` on `PATH`. Fails if it is missing or too old.
pub fn installed() -> Result<Version> {
    let mut pulumi = Command::new("pulumi");
    let output = pulumi
        .arg("version")
        .env("PULUMI_SKIP_UPDATE_CHECK", "true");
    let output =
        (output.output()).with_context(|| format!("cannot start `pulumi`; see {DOWNLOAD}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version = Version::parse(text.trim().trim_start_matches('v')).with_context(|| {
        format!("`pulumi version` printed no version; install a release from {DOWNLOAD}")
    })?;
    ensure!(version >= OLDEST, too_old(&format!("Pulumi {version}")));
    Ok(version)
}

/// The command that adds a package.
pub fn package_add(source: &str) -> Result<Command> {
    let records_server = installed()? >= RECORDS_SERVER;
    let mut pulumi = Command::new("pulumi");
    pulumi.args(["package", "add"]);
    match source.split_once('@') {
        Some((name, version)) if providers::is_ours(name, version) => {
            // With the URL in Pulumi.yaml, `pulumi install` never asks Pulumi's servers for it.
            if records_server {
                pulumi.args(["--server", providers::DOWNLOAD_URL]);
            }
            // Given a name, the engine keeps any version that Pulumi.yaml has. Given an executable,
            // it records that one's name and version.
            pulumi.arg(providers::installed(name, version)?)
        }
        _ => pulumi.args(["--", source]),
    };
    Ok(pulumi)
}

/// Runs a `pulumi` command, which prints its own errors.
pub fn run(pulumi: &mut Command) -> Result<()> {
    let status = pulumi.status();
    let status = status.with_context(|| format!("cannot start `pulumi`; see {DOWNLOAD}"))?;
    ensure!(status.success(), "`pulumi` failed, as it says above");
    Ok(())
}

/// Refuses an engine that is too old to run a program. It does not tell a plugin its version.
pub async fn ensure_recent(monitor: &str) -> Result<()> {
    let mut monitor = ResourceMonitorClient::new(connect(monitor)?);
    let answer = monitor.get_deployment_info(()).await;
    let is_old = answer.is_err_and(|status| status.code() == tonic::Code::Unimplemented);
    ensure!(!is_old, too_old("this release of Pulumi"));
    Ok(())
}

fn too_old(which: &str) -> String {
    format!("{which} is too old: Rust needs {OLDEST} or later. Upgrade it from {DOWNLOAD}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_engine_without_the_first_call_is_refused_with_the_version_to_get() -> Result<()> {
        let listener = pulumi_proto::Listener::bind()?;
        let address = listener.address().to_string();
        tokio::spawn(listener.serve(Default::default(), std::future::pending()));
        let error = ensure_recent(&address).await.unwrap_err().to_string();
        assert!(error.contains("needs 3.231.0 or later"), "{error}");
        Ok(())
    }
}
