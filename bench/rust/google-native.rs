//! A resource from each of four modules of google-native.

use pulumi::prelude::*;
use pulumi_google_native::{compute, container, iam, storage};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let network = compute::v1::Network::builder().register(&ctx, "shop");
    container::v1::Cluster::builder()
        .network(network.name())
        .register(&ctx, "shop");
    iam::v1::ServiceAccount::builder()
        .account_id("deployer")
        .register(&ctx, "deployer");
    storage::v1::Bucket::builder().register(&ctx, "files");
    Ok(())
}
