//! Which releases of Pulumi's engine will do.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use pulumi_proto::connect;
use pulumi_proto::pulumirpc::resource_monitor_client::ResourceMonitorClient;
use semver::Version;

/// The first release with `GetDeploymentInfo`, which every run begins with.
pub const OLDEST: Version = Version::new(3, 231, 0);

const DOWNLOAD: &str = "https://www.pulumi.com/docs/install/";

/// The version of the `pulumi` on `PATH`, unless it is missing or too old.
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

/// Refuses an engine that is too old to run a program. It does not tell a plugin its version.
pub async fn ensure_recent(monitor: &str) -> Result<()> {
    let mut monitor = ResourceMonitorClient::new(connect(monitor)?);
    let answer = monitor.get_deployment_info(()).await;
    let lacking = answer.is_err_and(|status| status.code() == tonic::Code::Unimplemented);
    ensure!(!lacking, too_old("this release of Pulumi"));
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
