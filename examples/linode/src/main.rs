//! Database replicas on Linode, kept on different hosts.

use pulumi::prelude::*;
use pulumi_linode::{Instance, PlacementGroup, PlacementGroupAssignment};

const REGION: &str = "eu-central";

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let password = ctx.config().secret("rootPass")?;
    let apart = PlacementGroup::builder()
        .region(REGION)
        .label("replicas")
        .placement_group_type("anti_affinity:local")
        .register(&ctx, "apart");

    for name in ["primary", "standby"] {
        let replica = Instance::builder()
            .r#type("g6-standard-2")
            .region(REGION)
            .root_pass(&password)
            .placement_group_externally_managed(true)
            .tags(list![apart.label(), name])
            .register_with(&ctx, name, |o| {
                o.protect(name == "primary").ignore_changes(|p| p.tags())
            });

        // An id is text, and these inputs are numbers.
        PlacementGroupAssignment::builder()
            .linode_id(replica.id().to_int())
            .placement_group_id(apart.id().to_int())
            .register(&ctx, name);

        let address = pulumi::format!("{}:5432", replica.ipv4s().index(0));
        let disk = replica.specs().index(0).disk();
        ctx.export(name, map! { "address" => address, "disk" => disk });
    }
    Ok(())
}
