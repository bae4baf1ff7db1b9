//! `getPlacementGroups`: a function.

use pulumi_provider::{Context, Function, Object, Result};

use crate::api::{self, Api, Id, model};

/// Lists every placement group in the account.
#[derive(Object)]
#[pulumi(token = "linode:index/getPlacementGroups:getPlacementGroups")]
pub struct GetPlacementGroups {}

/// What `getPlacementGroups` found.
#[derive(Object)]
pub struct Found {
    /// The groups.
    placement_groups: Vec<Group>,
}

/// A placement group.
#[derive(Object)]
#[pulumi(token = "linode:index/getPlacementGroupsPlacementGroup:getPlacementGroupsPlacementGroup")]
pub struct Group {
    /// Its id.
    id: Id,
    /// Its name.
    label: String,
    /// The region that its members are in.
    region: String,
    /// How its members are placed.
    placement_group_type: String,
    /// `strict` or `flexible`.
    placement_group_policy: String,
    /// Whether every member is placed as its type asks.
    is_compliant: bool,
}

impl Function for GetPlacementGroups {
    type Client = Api;
    type Output = Found;

    async fn invoke(self, _: &Context, api: &Api) -> Result<Found> {
        let groups: Vec<model::Group> = api.list(api::GROUPS, None).await?;
        let groups = groups.into_iter().map(|group| Group {
            id: group.id,
            label: group.label,
            region: group.region,
            placement_group_type: group.placement_group_type,
            placement_group_policy: group.placement_group_policy,
            is_compliant: group.is_compliant,
        });
        Ok(Found {
            placement_groups: groups.collect(),
        })
    }
}
