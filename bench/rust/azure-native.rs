//! A resource from each of four modules of azure-native.

use pulumi::prelude::*;
use pulumi_azure_native::{compute, network, resources, storage};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let group = resources::ResourceGroup::builder().register(&ctx, "shop");
    network::VirtualNetwork::builder()
        .resource_group_name(group.name())
        .register(&ctx, "shop");
    compute::Disk::builder()
        .resource_group_name(group.name())
        .creation_data(compute::types::CreationData::builder().create_option("Empty"))
        .register(&ctx, "data");
    storage::StorageAccount::builder()
        .resource_group_name(group.name())
        .kind("StorageV2")
        .sku(storage::types::Sku::builder().name("Standard_LRS"))
        .register(&ctx, "files");
    Ok(())
}
