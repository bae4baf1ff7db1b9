//! One stack across Google Cloud, Yandex Cloud and Linode.

mod google;
mod linode;
mod yandex;

use std::time::Duration;

use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let team = config.string_or("team", "platform")?;
    let region = config.string_or("region", "us-central1")?;

    if let Some(seconds) = config.optional_int("createSeconds")? {
        let limit = Duration::from_secs(seconds.try_into()?);
        ctx.transform(move |resource| {
            resource.options(|o| o.create_timeout(limit));
            Ok(())
        });
    }

    let (size, canary) = (config.int_or("size", 3)?, config.int_or("canary", 10)?);
    let web = google::web_fleet(&ctx, &region, size, canary);
    google::dedicated_hosts(&ctx, &region, &team);
    ctx.export("webIsStable", web.status().is_stable());

    let channel = config.string_or("channel", "RAPID")?;
    let version = config.string_or("version", "1.32")?;
    let clusters = yandex::clusters(&ctx, &team, &channel, &version);
    let endpoints = clusters
        .iter()
        .map(|(name, cluster)| (name, cluster.master().external_v4_endpoint()));
    ctx.export("endpoints", map(endpoints));

    let policy = config.optional_string("placement")?;
    linode::placed_server(&ctx, policy, config.optional_bool("compliantOnly")?);
    Ok(())
}
