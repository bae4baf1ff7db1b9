//! `PlacementGroup`: the simplest of the resources, since Linode does all its work at once.

use pulumi_provider::{Diff, Object, Operation, Resource, Result};
use serde_json::json;

use crate::api::{self, Api, Id, model};
use crate::label;

/// What a program says about a group.
#[derive(Object)]
pub struct GroupArgs {
    /// Its name, which no other group in the account may have.
    #[pulumi(check = label::rule)]
    label: String,
    /// The region that its members are in, such as `us-east`.
    #[pulumi(replace)]
    region: String,
    /// How its members are placed. `anti_affinity:local` puts each on a host of its own.
    #[pulumi(replace)]
    placement_group_type: String,
    /// `strict` refuses a member that cannot be placed so; `flexible` takes it and moves it later.
    #[pulumi(replace, default = "strict", check = policy_rule)]
    placement_group_policy: String,
}

/// A set of instances that Linode keeps on different hosts.
///
/// ## Import
///
/// By its id: `pulumi import linode:index/placementGroup:PlacementGroup apart 1234567`.
#[derive(Object)]
#[pulumi(token = "linode:index/placementGroup:PlacementGroup")]
pub struct PlacementGroup {
    #[pulumi(flatten)]
    args: GroupArgs,
    /// Whether every member is placed as the group's type asks.
    is_compliant: bool,
    /// The instances in it.
    members: Vec<Member>,
}

/// An instance in a placement group.
#[derive(Object)]
#[pulumi(token = "linode:index/PlacementGroupMember:PlacementGroupMember")]
pub struct Member {
    /// The instance's id.
    linode_id: Id,
    /// Whether it is placed as the group's type asks.
    is_compliant: bool,
}

impl Resource for PlacementGroup {
    type Client = Api;
    type Inputs = GroupArgs;

    /// Stacks outlive releases: raise this, and write `upgrade`, before a stored property changes.
    const VERSION: u32 = 0;

    fn diff(diff: &mut Diff<Self>) {
        // The old group and the new one cannot have the same label at once.
        diff.delete_before_replace(!diff.changed(GroupArgs::LABEL));
    }

    async fn create(op: Operation<Self>, args: GroupArgs) -> Result<(String, Self)> {
        let request = json!({
            "label": args.label,
            "region": args.region,
            "placement_group_type": args.placement_group_type,
            "placement_group_policy": args.placement_group_policy,
        });
        let group: model::Group = api::create_once(&op, api::GROUPS, &request).await?;
        Ok((group.id.to_string(), group.into()))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        let group: Option<model::Group> = op.client().get(&path(&op)?).await?;
        Ok(group.map(Self::from))
    }

    async fn update(op: Operation<Self>, args: GroupArgs) -> Result<Self> {
        let request = json!({ "label": args.label });
        let group: model::Group = op.client().put(&path(&op)?, &request).await?;
        Ok(group.into())
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        op.client().delete(&path(&op)?).await
    }
}

impl From<model::Group> for PlacementGroup {
    fn from(group: model::Group) -> Self {
        let member = |member: model::Member| Member {
            linode_id: member.linode_id,
            is_compliant: member.is_compliant,
        };
        Self {
            args: GroupArgs {
                label: group.label,
                region: group.region,
                placement_group_type: group.placement_group_type,
                placement_group_policy: group.placement_group_policy,
            },
            is_compliant: group.is_compliant,
            members: group.members.into_iter().map(member).collect(),
        }
    }
}

fn path(op: &Operation<PlacementGroup>) -> Result<String> {
    Ok(format!("{}/{}", api::GROUPS, api::parse_id(op.id())?))
}

fn policy_rule(policy: &str) -> Result<(), String> {
    match policy {
        "strict" | "flexible" => Ok(()),
        _ => Err("must be `strict` or `flexible`".into()),
    }
}
