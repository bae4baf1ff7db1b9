//! Asks the backend who the workspace is signed in as.

use serde::Deserialize;

use super::Workspace;
use crate::cli::Call;
use crate::{Result, json, url};

/// An `Identity` is the user that a workspace acts as.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The user's name.
    pub user: String,
    /// The user's organizations in Pulumi Cloud.
    #[serde(default, deserialize_with = "json::or_default")]
    pub organizations: Vec<String>,
    /// The backend's URL, without any password.
    pub url: String,
    /// The access token, if it is not a personal one.
    #[serde(rename = "tokenInformation")]
    pub token: Option<Token>,
}

/// A `Token` describes an access token of Pulumi Cloud. It does not hold the token itself.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// Its name.
    pub name: String,
    /// The organization that it belongs to.
    pub organization: Option<String>,
    /// The team that it belongs to.
    pub team: Option<String>,
}

impl Workspace {
    /// Returns who the workspace acts as, and on which backend.
    pub async fn whoami(&self) -> Result<Identity> {
        let call = Call::new("whoami").flag("--json");
        let mut identity: Identity = self.cli.read(call, json::parse).await?;
        identity.url = url::without_password(&identity.url);
        Ok(identity)
    }
}
