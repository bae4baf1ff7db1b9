//! Reads its configuration as one struct, and exports another.

use platform::{Platform, Zone};
use pulumi::prelude::*;

#[derive(pulumi::Config)]
struct Settings {
    domain: String,
    #[pulumi(default = ["north", "south"])]
    zones: Vec<String>,
    proxy_port: Option<u16>,
    registry: Registry,
}

/// One secret makes all of a key secret, so each of these is an output.
#[derive(pulumi::Config)]
struct Registry {
    #[pulumi(default = "deploy")]
    user: Output<String>,
    #[pulumi(secret)]
    password: Output<String>,
}

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let settings: Settings = ctx.config().load()?;
    let Registry { user, password } = settings.registry;
    let zones = settings
        .zones
        .into_iter()
        .enumerate()
        .map(|(number, name)| {
            let range = format!("10.{number}.0.0/16");
            Zone { name, range }
        });
    ctx.export_all(&Platform {
        domain: Output::new(settings.domain),
        zones: Output::new(list(zones)),
        registry_login: pulumi::format!("{user}:{password}"),
        proxy_port: Output::new(settings.proxy_port),
    });
    Ok(())
}
