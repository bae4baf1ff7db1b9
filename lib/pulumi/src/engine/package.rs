//! What an SDK says of its package and its resources.

/// The plugin that serves a package.
#[derive(Debug)]
pub struct Package {
    pub plugin: &'static str,
    /// Empty if the schema has none.
    pub version: &'static str,
    /// Empty for Pulumi's own servers.
    pub download_url: &'static str,
    pub parameterization: Option<Parameterization>,
}

/// What turns a plugin into the provider of another package, or adds a package to it.
#[derive(Debug)]
pub struct Parameterization {
    pub name: &'static str,
    pub version: &'static str,
    pub value: &'static [u8],
    /// Whether it adds to the plugin's own package, and does not replace it.
    pub extension: bool,
}

impl Package {
    pub(crate) fn name(&self) -> &'static str {
        self.parameterization
            .as_ref()
            .map_or(self.plugin, |parameters| parameters.name)
    }

    /// The package whose provider serves this one's resources.
    pub(crate) fn provider_name(&self) -> &'static str {
        match &self.parameterization {
            Some(parameters) if !parameters.extension => parameters.name,
            _ => self.plugin,
        }
    }
}

/// What the schema says of a resource, beside its properties.
#[derive(Debug)]
pub struct ResourceInfo {
    pub token: &'static str,
    pub package: &'static Package,
    /// Whether a component provider constructs it.
    pub component: bool,
    /// Its former tokens.
    pub aliases: &'static [&'static str],
    pub secret_outputs: &'static [&'static str],
    pub replace_on_changes: &'static [&'static str],
}
