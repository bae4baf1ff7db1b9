//! The providers that come with Rust for Pulumi, and how to tell them from Pulumi's own, which
//! have the same names.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use semver::Version;

/// The packages that they serve.
pub const NAMES: [&str; 3] = ["google-native", "linode", "yandex"];

/// The version that this release's providers report. `providers/http` explains it and the URL.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "-rust");

/// The download URL in their schemas.
pub const DOWNLOAD_URL: &str = "run-cargo-pulumi-install-providers://local";

/// Whether a version of the package `name` is one that only our provider has.
pub fn is_ours(name: &str, version: &str) -> bool {
    NAMES.contains(&name) && version.ends_with("-rust")
}

/// Whether it is an earlier release of our provider. The first had the plain version 0.1.0.
pub fn is_outdated(name: &str, version: &str) -> bool {
    let version = version.trim_start_matches('v');
    match (Version::parse(version), Version::parse(VERSION)) {
        (Ok(found), Ok(current)) if is_ours(name, version) => found < current,
        _ => NAMES.contains(&name) && version == "0.1.0",
    }
}

/// The name of a provider's executable.
pub fn executable(name: &str) -> String {
    format!("pulumi-resource-{name}{EXE_SUFFIX}")
}

/// Returns the folder in which Pulumi keeps the plugins that it has installed.
pub fn plugin_cache() -> Result<PathBuf> {
    let home = std::env::var_os("PULUMI_HOME").filter(|home| !home.is_empty());
    let home = (home.map(PathBuf::from)).or_else(|| Some(std::env::home_dir()?.join(".pulumi")));
    let home = home.context("there is no home folder; set PULUMI_HOME")?;
    Ok(std::path::absolute(home.join("plugins"))?)
}

/// Finds the executable of one of ours in Pulumi's plugin cache.
pub fn installed(name: &str, version: &str) -> Result<PathBuf> {
    let plugin = format!("resource-{name}-v{}", version.trim_start_matches('v'));
    let file = plugin_cache()?.join(plugin).join(executable(name));
    ensure!(
        file.is_file(),
        "{name} {version} is not installed. Run `cargo pulumi install-providers`, which installs \
         version {VERSION}"
    );
    Ok(file)
}

/// A warning for an SDK of the release whose version Pulumi's own providers have had too.
pub fn warning(sdk: &pulumi_sdkgen::Metadata) -> Option<String> {
    let (name, version) = (&sdk.plugin, sdk.version.as_ref()?);
    (is_outdated(name, version) && !is_ours(name, version)).then(|| {
        format!(
            "on a machine that lacks {name} {version}, Pulumi downloads its own provider of that \
             name, which can lose resources. Run `cargo pulumi upgrade-providers`"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_earlier_releases_are_outdated() {
        for version in ["0.1.0", "v0.1.0", "0.0.9-rust"] {
            assert!(is_outdated("yandex", version), "{version}");
            assert!(!is_outdated("aws", version), "{version}");
        }
        for version in [VERSION, "99.0.0-rust", "0.13.0", "0.0.1", ""] {
            assert!(!is_outdated("yandex", version), "{version}");
        }
    }
}
