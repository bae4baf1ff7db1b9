//! What the service needs from its infrastructure.

use std::net::SocketAddr;

use pulumi_settings::{Secret, Settings};

#[derive(Settings)]
pub struct Settings {
    pub greeting: String,
    pub api_key: Secret<String>,
    #[pulumi(default = "127.0.0.1:8080")]
    pub listen: SocketAddr,
}
