//! Google's credentials, by way of its own library.

use google_cloud_auth::credentials::{
    self, AccessToken, AccessTokenCredentials, AccessTokenCredentialsProvider, CacheableResource,
    CredentialsProvider, EntityTag, external_account, external_account_authorized_user,
    impersonated, service_account, user_account,
};
use google_cloud_auth::errors::CredentialsError;
use http::{Extensions, HeaderMap, HeaderValue, header};
use serde_json::Value as Json;

use super::ApiError;
use crate::config::Config;

const CLOUD_PLATFORM: &str = "https://www.googleapis.com/auth/cloud-platform";

/// The credentials that the settings ask for. It must be called inside a Tokio runtime.
pub fn credentials(config: &Config) -> Result<AccessTokenCredentials, ApiError> {
    pulumi_provider_http::use_ring();
    let scopes = scopes(config);
    let Some(account) = config.get("impersonateServiceAccount") else {
        return own(config, scopes);
    };
    let source = own(config, vec![CLOUD_PLATFORM.to_owned()])?;
    let delegates = config
        .delegates
        .iter()
        .map(|name| match name.contains('/') {
            true => name.clone(),
            false => format!("projects/-/serviceAccounts/{name}"),
        });
    impersonated::Builder::from_source_credentials(source.into())
        .with_target_principal(account)
        .with_delegates(delegates)
        .with_scopes(scopes)
        .build_access_token_credentials()
        .map_err(permanent)
}

pub fn scopes(config: &Config) -> Vec<String> {
    match config.scopes.as_slice() {
        [] => vec![CLOUD_PLATFORM.to_owned()],
        scopes => scopes.to_vec(),
    }
}

/// The key with which requests are signed, if the credentials are a service account's key.
pub fn service_account_key(config: &Config) -> Result<Option<Json>, ApiError> {
    if (config
        .get("accessToken")
        .or(config.get("impersonateServiceAccount")))
    .is_some()
    {
        return Ok(None);
    }
    let file = (config.credentials_file.as_ref()).or(config.gcloud_file.as_ref());
    let json = explicit_credentials(config)?.or_else(|| parse(file?).ok());
    Ok(json.filter(|json| json["type"] == "service_account"))
}

fn own(config: &Config, scopes: Vec<String>) -> Result<AccessTokenCredentials, ApiError> {
    if let Some(token) = config.get("accessToken") {
        let token = token.trim().to_owned();
        return Ok(StaticToken(AccessToken { token }).into());
    }
    let Some(json) = explicit_credentials(config)? else {
        let builder = credentials::Builder::default().with_scopes(scopes);
        return builder.build_access_token_credentials().map_err(permanent);
    };
    macro_rules! build {
        ($kind:ident) => {
            $kind::Builder::new(json)
                .with_scopes(scopes)
                .build_access_token_credentials()
        };
    }
    let kind = json["type"].as_str().unwrap_or_default().to_owned();
    let built = match kind.as_str() {
        "authorized_user" => build!(user_account),
        "external_account" => build!(external_account),
        "external_account_authorized_user" => {
            external_account_authorized_user::Builder::new(json).build_access_token_credentials()
        }
        "impersonated_service_account" => build!(impersonated),
        "service_account" => service_account::Builder::new(json)
            .with_access_specifier(service_account::AccessSpecifier::from_scopes(scopes))
            .build_access_token_credentials(),
        _ => return Err(permanent("their `type` is missing, or not one of Google's")),
    };
    built.map_err(permanent)
}

/// The credentials that are given, or `None` if Application Default Credentials may be used. Those
/// end at the metadata server, which nothing may ask when there is another endpoint.
pub fn explicit_credentials(config: &Config) -> Result<Option<Json>, ApiError> {
    let given = config.get("credentials");
    if config.get("endpoint").is_none() {
        return given.map(parse).transpose();
    }
    let needed = || permanent("`endpoint` is set, so also set `accessToken` or `credentials`");
    let json = parse(
        given
            .or(config.credentials_file.as_deref())
            .ok_or_else(needed)?,
    )?;
    if may_ask_a_metadata_server(&json) {
        return Err(permanent(
            "`endpoint` is set, so an external account must read its token from a file",
        ));
    }
    Ok(Some(json))
}

/// Reads JSON, or the file at a path. Errors show neither, since a mistyped key passes for a path.
fn parse(given: &str) -> Result<Json, ApiError> {
    let text = match given.trim_start_matches('\u{feff}').trim_start() {
        json if json.starts_with('{') => json.to_owned(),
        _ => std::fs::read_to_string(given).map_err(|error| {
            permanent(format!(
                "they are not JSON, nor a file that can be read: {error}"
            ))
        })?,
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| permanent(format!("they are not valid JSON: {error}")))
}

fn may_ask_a_metadata_server(credentials: &Json) -> bool {
    let source = &credentials["credential_source"];
    let inner = credentials.get("source_credentials");
    let is_remote = |key| source.get(key).is_some();
    ["url", "environment_id", "executable"]
        .into_iter()
        .any(is_remote)
        || inner.is_some_and(may_ask_a_metadata_server)
}

fn permanent(message: impl ToString) -> ApiError {
    ApiError::Credentials {
        message: message.to_string(),
        transient: false,
    }
}

impl From<CredentialsError> for ApiError {
    fn from(error: CredentialsError) -> ApiError {
        ApiError::Credentials {
            transient: error.is_transient(),
            message: pulumi_provider::Error::from(error).to_string(),
        }
    }
}

/// A token that was given, which nothing can renew. Its `Debug` hides it.
#[derive(Debug)]
struct StaticToken(AccessToken);

impl CredentialsProvider for StaticToken {
    async fn headers(
        &self,
        _: Extensions,
    ) -> Result<CacheableResource<HeaderMap>, CredentialsError> {
        let mut bearer = HeaderValue::try_from(format!("Bearer {}", self.0.token))
            .map_err(|_| CredentialsError::from_msg(false, "`accessToken` is not a token"))?;
        bearer.set_sensitive(true);
        Ok(CacheableResource::New {
            entity_tag: EntityTag::new(),
            data: HeaderMap::from_iter([(header::AUTHORIZATION, bearer)]),
        })
    }

    async fn universe_domain(&self) -> Option<String> {
        None
    }
}

impl AccessTokenCredentialsProvider for StaticToken {
    async fn access_token(&self) -> Result<AccessToken, CredentialsError> {
        Ok(self.0.clone())
    }
}
