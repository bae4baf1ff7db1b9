//! What the service needs from its infrastructure.

use std::net::SocketAddr;

use pulumi_settings::{Secret, Settings};

/// The service's settings. Add a field, and the program stops compiling until it sets that.
#[derive(Settings, Debug)]
pub struct Settings {
    /// What the service answers.
    pub greeting: String,
    /// The bearer token that opens `/admin`, which is closed without one.
    pub admin_token: Option<Secret<String>>,
    /// Where the service listens.
    #[pulumi(default = "127.0.0.1:8080")]
    pub listen: SocketAddr,
}
