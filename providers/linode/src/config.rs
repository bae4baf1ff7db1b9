//! The provider's settings.

use pulumi_provider::{Object, Secret};
use reqwest::Url;

/// Where requests go unless `linode:url` or `LINODE_URL` says otherwise.
pub const DEFAULT_URL: &str = "https://api.linode.com";

/// The account to use, and how to reach it.
#[derive(Object)]
pub struct Config {
    /// A personal access token that may read and write Linodes, and ideally read events.
    #[pulumi(env = "LINODE_TOKEN")]
    pub token: Secret<String>,
    /// The API's address, without its version. By default, `https://api.linode.com`. It must use
    /// https, unless it is on loopback.
    #[pulumi(env = "LINODE_URL", check = url_rule)]
    pub url: Option<String>,
    /// `v4`, which is the default, or `v4beta`.
    #[pulumi(env = "LINODE_API_VERSION")]
    pub api_version: Option<String>,
    /// Text to put first in each request's `User-Agent`.
    #[pulumi(env = "LINODE_UA_PREFIX")]
    pub ua_prefix: Option<String>,
    /// Milliseconds between polls of an instance that is busy.
    #[pulumi(default = 4000)]
    pub event_poll_ms: u32,
    /// Milliseconds before a request is first tried again. Each further wait is twice as long.
    #[pulumi(default = 100)]
    pub min_retry_delay_ms: u32,
    /// The most milliseconds that those waits grow to. A rate limit is waited out in full.
    #[pulumi(default = 2000)]
    pub max_retry_delay_ms: u32,
}

impl Config {
    /// What each request's path is appended to.
    pub fn endpoint(&self) -> String {
        endpoint(self.url.as_deref(), self.api_version.as_deref())
    }
}

fn endpoint(url: Option<&str>, version: Option<&str>) -> String {
    let url = url.unwrap_or(DEFAULT_URL).trim_end_matches('/');
    format!("{url}/{}", version.unwrap_or("v4"))
}

fn url_rule(url: &str) -> Result<(), String> {
    match Url::parse(url) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => {
            pulumi_provider_http::require_tls(&url).map_err(Into::into)
        }
        _ => Err(format!("must be an address such as {DEFAULT_URL}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_settings_requests_go_to_linode() {
        assert_eq!(endpoint(None, None), "https://api.linode.com/v4");
        let ours = endpoint(Some("http://127.0.0.1:1/"), Some("v4beta"));
        assert_eq!(ours, "http://127.0.0.1:1/v4beta");
    }

    #[test]
    fn plain_http_is_accepted_only_on_loopback() {
        for url in [
            "http://api.invalid",
            "HTTP://api.invalid:443/",
            "http://127.0.0.1.invalid",
            "http://localhost@api.invalid",
        ] {
            assert!(
                url_rule(url).unwrap_err().contains("must use https"),
                "{url}"
            );
        }
        for url in [
            "http://127.0.0.1:1",
            "http://[::1]:1",
            "http://localhost:1",
            DEFAULT_URL,
        ] {
            assert_eq!(url_rule(url), Ok(()), "{url}");
        }
    }
}
