//! What the platform's stack exports. The stacks that read it depend on this library.

use pulumi::prelude::*;

#[derive(pulumi::Object)]
pub struct Zone {
    pub name: String,
    pub range: String,
}

#[derive(pulumi::Outputs)]
pub struct Platform {
    pub domain: Output<String>,
    pub zones: Output<Vec<Zone>>,
    #[pulumi(secret)]
    pub registry_login: Output<String>,
    /// Only some platforms have one.
    pub proxy_port: Output<Option<i64>>,
}
