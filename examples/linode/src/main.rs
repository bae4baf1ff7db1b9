//! A server in a placement group, on Linode.

use pulumi::prelude::*;
use pulumi_linode::{Instance, PlacementGroup, PlacementGroupAssignment};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let region = ctx.config().string_or("region", "us-east")?;

    let group = PlacementGroup::builder()
        .label("web")
        .region(&region)
        .placement_group_type("anti_affinity:local")
        .register(&ctx, "web");

    let vm = Instance::builder()
        .region(&region)
        .r#type("g6-nanode-1")
        .root_pass(ctx.config().secret("rootPass")?)
        .tags(list!["web", group.label()])
        .placement_group_externally_managed(true)
        .register_with(&ctx, "web-1", |o| {
            o.protect(true).ignore_changes(|p| p.tags())
        });

    PlacementGroupAssignment::builder()
        .placement_group_id(group.id().to_int())
        .linode_id(vm.id().to_int())
        .register(&ctx, "web-1");

    ctx.export("url", pulumi::format!("https://{}/", vm.ipv4s().index(0)));
    ctx.export("memory", vm.specs().index(0).memory());
    Ok(())
}
