//! Settings as a service loads them, and as a program fills them against an engine in memory.

mod filling;
mod loading;
mod round_trip;

use std::net::SocketAddr;
use std::str::FromStr;

use pulumi_settings::{Secret, Settings};

#[derive(Settings, Debug, PartialEq)]
#[pulumi(prefix = "SHOP_")]
struct Shop {
    table: String,
    database_url: Secret<String>,
    #[pulumi(rename = "PORT", default = 8080)]
    port: u16,
    #[pulumi(default = "127.0.0.1:9090")]
    metrics: SocketAddr,
    #[pulumi(default)]
    retries: Vec<u8>,
    r#type: Option<String>,
    token: Option<Secret<Token>>,
}

/// A type whose parser quotes what it refuses.
#[derive(Debug, PartialEq)]
struct Token(String);

impl FromStr for Token {
    type Err = String;

    fn from_str(text: &str) -> Result<Token, String> {
        let token = text.strip_prefix("tok_").map(|it| Token(it.into()));
        token.ok_or(format!("{} is no token", text.to_uppercase()))
    }
}
