//! The provider's settings.

use pulumi_provider::{Object, Secret};
use tonic::codegen::http::uri::Authority;

/// Where the addresses of Yandex Cloud's services are asked for, unless `endpoint` is set.
pub const DEFAULT_ENDPOINT: &str = "api.cloud.yandex.net:443";

/// How to reach Yandex Cloud, and where resources go unless they say otherwise.
#[derive(Default, Object)]
pub struct Config {
    /// An IAM token. An OAuth token is taken too, but Yandex Cloud is withdrawing those.
    #[pulumi(env = "YC_TOKEN")]
    pub token: Option<Secret<String>>,
    /// A service account's authorized key: the path of its JSON file, or the JSON itself. It wins
    /// over `token`, unless it comes from the environment and the token does not.
    #[pulumi(env = "YC_SERVICE_ACCOUNT_KEY_FILE")]
    pub service_account_key_file: Option<Secret<String>>,
    /// The folder of new resources that name none.
    #[pulumi(env = "YC_FOLDER_ID")]
    pub folder_id: Option<String>,
    /// The zone of new subnets and zonal masters that name none.
    #[pulumi(env = "YC_ZONE")]
    pub zone: Option<String>,
    /// `HOST:PORT` of endpoint discovery. It is `api.cloud.yandex.net:443` unless set.
    #[pulumi(env = "YC_ENDPOINT", check = address)]
    pub endpoint: Option<String>,
    /// Turns TLS off. It is allowed only for addresses on loopback.
    #[pulumi(env = "YC_PLAINTEXT")]
    pub plaintext: Option<bool>,
    /// Can only be false: a server's certificate is always verified.
    #[pulumi(env = "YC_INSECURE", check = verified)]
    #[allow(dead_code)]
    pub insecure: Option<bool>,
    /// How often a request is repeated after a transient failure. It is 5 unless set.
    pub max_retries: Option<u16>,
    /// No resource of this provider depends on it.
    #[allow(dead_code)]
    pub cloud_id: Option<String>,
    /// No resource of this provider depends on it.
    #[allow(dead_code)]
    pub organization_id: Option<String>,
}

/// Checks an address, which has no scheme so that only `plaintext` decides on TLS.
pub fn address(text: &str) -> Result<(), String> {
    match text.parse::<Authority>() {
        Ok(_) if !text.contains('@') => Ok(()),
        _ => Err(format!("must be HOST:PORT, such as {DEFAULT_ENDPOINT}")),
    }
}

/// Refuses an address that credentials would reach over a network unencrypted.
pub fn require_tls(address: &str, plaintext: bool) -> Result<(), String> {
    let authority = address.parse::<Authority>();
    match !plaintext || authority.is_ok_and(|it| pulumi_provider_http::is_loopback(it.host())) {
        true => Ok(()),
        false => Err(format!(
            "{address} is not on loopback, so it needs TLS: unset `yandex:plaintext` and YC_PLAINTEXT"
        )),
    }
}

fn verified(insecure: &bool) -> Result<(), String> {
    match insecure {
        true => Err("is not supported: name your certificate authority in SSL_CERT_FILE".into()),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plaintext_is_accepted_only_on_loopback() {
        for address in [DEFAULT_ENDPOINT, "127.0.0.1.invalid:80"] {
            assert!(require_tls(address, true).is_err_and(|why| why.contains("needs TLS")));
            assert_eq!(require_tls(address, false), Ok(()));
        }
        for address in ["127.0.0.1:1", "[::1]:1", "localhost:1"] {
            assert_eq!(require_tls(address, true), Ok(()));
        }
    }
}
