//! Installs a project's packages and dependencies, and manages the plugin cache.

use std::fmt;
use std::sync::Arc;

use futures_core::future::BoxFuture;
use semver::Version;
use serde::Deserialize;

use super::Workspace;
use crate::cli::{Call, Cli};
use crate::{Error, Result, json, url};

/// A `Plugin` is an entry of the plugin cache.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Plugin {
    /// Its name, such as `aws`.
    pub name: String,
    /// Its kind, such as `resource` or `language`.
    pub kind: String,
    /// Its version.
    pub version: String,
    /// The bytes that it takes.
    pub size: u64,
    /// When it was installed, in RFC 3339.
    pub install_time: Option<String>,
    /// When it was last used, in RFC 3339.
    pub last_used_time: Option<String>,
}

/// An `Install` is a run of `pulumi install` that has not begun. Set its options, then `.await` it
/// for what the CLI displayed.
#[must_use = "it does nothing until it is awaited"]
pub struct Install {
    cli: Arc<Cli>,
    call: Call,
}

impl Install {
    /// Sets whether the plugins that the program needs are left out.
    pub fn no_plugins(self, skip: bool) -> Install {
        self.switch("--no-plugins", skip)
    }

    /// Sets whether the program's own dependencies are left out.
    pub fn no_dependencies(self, skip: bool) -> Install {
        self.switch("--no-dependencies", skip)
    }

    /// Sets whether plugins that are installed already are installed again.
    pub fn reinstall(self, again: bool) -> Install {
        self.switch("--reinstall", again)
    }

    /// Sets whether a tool such as pyenv first installs the version of the language that the
    /// project names.
    pub fn use_language_version_tools(self, used: bool) -> Install {
        self.switch("--use-language-version-tools", used)
    }

    fn switch(mut self, flag: &'static str, on: bool) -> Install {
        self.call = self.call.option(flag, on.to_string());
        self
    }
}

impl IntoFuture for Install {
    type Output = Result<String>;
    type IntoFuture = BoxFuture<'static, Result<String>>;

    fn into_future(self) -> Self::IntoFuture {
        let Install { cli, call } = self;
        let install = move |cli: &Cli| {
            let (stdout, stderr) = cli.capture_both(&call)?;
            Ok(cli.hide(&call, &(stdout + &stderr)))
        };
        Box::pin(async move { cli.in_turn(None, install).await })
    }
}

impl fmt::Debug for Install {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Install").finish_non_exhaustive()
    }
}

impl Workspace {
    /// Restores the project's packages, and installs its program's dependencies and plugins. A fresh
    /// clone needs this before its first operation.
    pub fn install(&self) -> Install {
        Install {
            cli: Arc::clone(&self.cli),
            call: Call::new("install"),
        }
    }

    /// Downloads one version of a provider, unless it is installed.
    pub async fn install_plugin(&self, name: &str, version: &str) -> Result<()> {
        let call = plugin_call("plugin install", name, version)?;
        self.cli.run(call.flag("--exact")).await
    }

    /// Works like [`install_plugin`](Self::install_plugin), from another server than Pulumi's. Its
    /// URL must hold no password.
    pub async fn install_plugin_from_server(
        &self,
        name: &str,
        version: &str,
        server: &str,
    ) -> Result<()> {
        if url::password(server).is_some() {
            return Err(Error::invalid(format!(
                "cannot install {name}: its server's URL holds a password, which would be on the \
                 CLI's command line. Give `secret_env` a PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES instead"
            )));
        }
        let call = plugin_call("plugin install", name, version)?.flag("--exact");
        self.cli.run(call.option("--server", server)).await
    }

    /// Removes one version of a provider from the plugin cache, if it is there.
    pub async fn remove_plugin(&self, name: &str, version: &str) -> Result<()> {
        let call = plugin_call("plugin rm", name, version)?;
        self.cli.run(call.flag("--yes")).await
    }

    /// Returns the plugins in the cache.
    pub async fn list_plugins(&self) -> Result<Vec<Plugin>> {
        let call = Call::new("plugin ls").flag("--json");
        let plugins: Option<_> = self.cli.read(call, json::parse).await?;
        Ok(plugins.unwrap_or_default())
    }
}

/// Names exactly one plugin. The CLI would take an empty name for all, and a range for many.
fn plugin_call(subcommand: &'static str, name: &str, version: &str) -> Result<Call> {
    match Version::parse(version.trim_start_matches('v')) {
        Ok(version) if !name.is_empty() => {
            let call = Call::new(subcommand).operand("resource").operand(name);
            Ok(call.operand(&version.to_string()))
        }
        _ => Err(Error::invalid(format!(
            "{name:?} at {version:?} is no plugin: give a name, and a version such as `1.2.3`"
        ))),
    }
}
