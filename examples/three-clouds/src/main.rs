//! One stack across Google Cloud, Yandex Cloud and Linode.

mod google;
mod linode;
mod yandex;

use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let team = config.string_or("team", "platform")?;
    let region = config.string_or("region", "us-central1")?;

    let web = google::web_fleet(&ctx, &region, config.int_or("size", 3)?);
    google::dedicated_hosts(&ctx, &region, &team);
    ctx.export("webIsStable", web.status().is_stable());

    let clusters = yandex::clusters(&ctx, &team);
    let endpoints = clusters
        .iter()
        .map(|(name, cluster)| (name, cluster.master().external_v4_endpoint()));
    ctx.export("endpoints", map(endpoints));

    linode::placed_server(&ctx, config.optional_bool("compliantOnly")?);
    Ok(())
}
