//! Linode: a server whose place in a placement group is a resource of its own.

use pulumi::prelude::*;
use pulumi_linode::{Instance, PlacementGroup, PlacementGroupAssignment};

/// With `None` for `policy` or `compliant_only`, the input is left unset, and has its default.
pub fn placed_server(
    ctx: &Context,
    policy: Option<String>,
    compliant_only: Option<bool>,
) -> PlacementGroupAssignment {
    let group = PlacementGroup::builder()
        .label("my-pg")
        .region("us-east")
        .placement_group_type("anti_affinity:local")
        .placement_group_policy(policy)
        .register(ctx, "my-pg");
    let server = Instance::builder()
        .label("my-inst")
        .region("us-east")
        .r#type("g6-nanode-1")
        .placement_group_externally_managed(true)
        .register(ctx, "my-inst");

    // Every id is a string to Pulumi, and these inputs are numbers.
    PlacementGroupAssignment::builder()
        .placement_group_id(group.id().to_int())
        .linode_id(server.id().to_int())
        .compliant_only(compliant_only)
        .register(ctx, "my-assignment")
}
