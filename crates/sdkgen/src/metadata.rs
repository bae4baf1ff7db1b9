//! `[package.metadata.pulumi]` tells the language host which plugin a program needs.

use base64::Engine;
use pulumi_schema::{Package, Version};
use serde::Deserialize;

/// `Metadata` is the `[package.metadata.pulumi]` table of an SDK's manifest.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Metadata {
    /// The version of this table's format. See [`Metadata::FORMAT`].
    pub format: u32,
    /// The name of the Pulumi package.
    pub package: String,
    /// The name of the plugin that serves it.
    pub plugin: String,
    /// The plugin's version.
    pub version: Option<String>,
    /// Where the engine downloads the plugin from.
    pub download_url: Option<String>,
    /// The package that the plugin is asked to serve in place of its own.
    pub parameterization: Option<Parameter>,
    /// The package that is added to the provider.
    pub extension: Option<Parameter>,
}

/// A `Parameter` is a parameterized package in [`Metadata`].
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// The package's name.
    pub name: String,
    /// The package's version.
    pub version: String,
    /// The parameter for the plugin, which the manifest has in base64.
    #[serde(deserialize_with = "from_base64")]
    pub value: Vec<u8>,
}

impl Metadata {
    /// The format that this release writes.
    pub const FORMAT: u32 = 1;

    pub(crate) fn of(package: &Package, version: Option<&Version>) -> Metadata {
        let mut metadata = Metadata {
            format: Metadata::FORMAT,
            package: package.name.clone(),
            plugin: package.name.clone(),
            version: version.map(Version::to_string),
            download_url: package.plugin_download_url.clone(),
            parameterization: None,
            extension: None,
        };
        // Each layer turns what was the plugin so far into a parameter of the one below it.
        let mut layer = package.parameterization.as_ref();
        while let Some(parameterization) = layer {
            let base = &parameterization.base;
            let version = metadata.version.replace(base.version.to_string());
            let parameter = Some(Parameter {
                name: std::mem::replace(&mut metadata.plugin, base.name.clone()),
                version: version.unwrap_or_default(),
                value: parameterization.parameter.clone(),
            });
            if parameterization.extension {
                metadata.extension = parameter;
            } else {
                metadata.parameterization = parameter;
            }
            layer = parameterization.base_parameterization.as_deref();
        }
        metadata
    }
}

impl Parameter {
    pub(crate) fn base64(&self) -> String {
        base64::engine::general_purpose::STANDARD.encode(&self.value)
    }
}

fn from_base64<'de, D: serde::Deserializer<'de>>(text: D) -> Result<Vec<u8>, D::Error> {
    base64::engine::general_purpose::STANDARD
        .decode(String::deserialize(text)?)
        .map_err(serde::de::Error::custom)
}
