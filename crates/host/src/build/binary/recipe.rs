//! What a program's `Binary` says, and the flags that follow from it.

use anyhow::{Result, ensure};
use pulumi_artifacts::Platform;
use serde::Deserialize;

/// A binary, and how to build it.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Recipe {
    pub name: String,
    pub platform: Platform,
    pub(super) package: Option<String>,
    #[serde(default)]
    musl: bool,
    pub(super) glibc: Option<String>,
    #[serde(default)]
    features: Vec<String>,
    #[serde(default)]
    no_default_features: bool,
    #[serde(default = "release")]
    pub(super) profile: String,
    pub(super) toolchain: Option<String>,
}

fn release() -> String {
    "release".into()
}

impl Recipe {
    /// Returns the name of its target in Rust.
    pub(super) fn target(&self) -> Result<String> {
        if let Some(version) = &self.glibc {
            ensure!(!self.musl, "it cannot have both `.musl()` and `.glibc(…)`");
            let minor = version.strip_prefix("2.").map(str::parse::<u8>);
            ensure!(
                matches!(minor, Some(Ok(_))),
                "{version:?} is not a release of glibc, as \"2.34\" is"
            );
        }
        let library = if self.musl { "musl" } else { "gnu" };
        Ok(format!("{}-{library}", self.platform.target_prefix()))
    }

    /// Returns the flags that choose what to build. cargo-zigbuild reads glibc's from the target.
    pub(super) fn flags(&self, target: &str) -> Vec<String> {
        let glibc = self.glibc.as_ref().map(|it| format!(".{it}"));
        let mut flags = vec![
            format!("--bin={}", self.name),
            format!("--target={target}{}", glibc.unwrap_or_default()),
        ];
        flags.extend(self.features.iter().map(|it| format!("--features={it}")));
        flags.extend(
            self.no_default_features
                .then(|| "--no-default-features".into()),
        );
        flags
    }
}
