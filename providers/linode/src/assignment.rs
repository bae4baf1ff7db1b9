//! `PlacementGroupAssignment`: a resource that is only a relation between two others.

use pulumi_provider::{Error, Object, Operation, Resource, Result};
use serde_json::json;

use crate::api::{self, Api, Id, model};

/// Puts one instance in one placement group.
///
/// ## Import
///
/// By the group's id, a comma, and the instance's id:
/// `pulumi import linode:index/placementGroupAssignment:PlacementGroupAssignment web 1234567,7654321`.
#[derive(Object)]
#[pulumi(token = "linode:index/placementGroupAssignment:PlacementGroupAssignment")]
pub struct PlacementGroupAssignment {
    /// The group's id.
    #[pulumi(replace)]
    placement_group_id: Id,
    /// The instance's id.
    #[pulumi(replace)]
    linode_id: Id,
    /// Refuse to assign the instance if it cannot be placed as the group asks, even in a flexible
    /// group. It matters only at the moment of assigning.
    #[pulumi(write_only)]
    compliant_only: Option<bool>,
}

impl Resource for PlacementGroupAssignment {
    type Client = Api;
    type Inputs = Self;

    const VERSION: u32 = 0;
    /// An instance is in one group at most, so it must leave the old one first.
    const DELETE_BEFORE_REPLACE: bool = true;

    async fn create(op: Operation<Self>, wanted: Self) -> Result<(String, Self)> {
        let (api, id) = (op.client(), wanted.id());
        let _lock = api.lock(&id).await;
        if api::unless_stopped(&op, wanted.exists(api)).await? {
            return Err(Error::new(format!(
                "the instance is in that group already; to manage its place, import `{id}`"
            )));
        }
        let mut request = json!({ "linodes": [wanted.linode_id] });
        if let Some(compliant_only) = wanted.compliant_only {
            request["compliant_only"] = compliant_only.into();
        }
        let path = format!("{}/assign", wanted.group());
        api::act_once(&op, &path, &request, || wanted.exists(api)).await?;
        Ok((id, wanted))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        // Pulumi's own provider stores another form of id, and then the state tells.
        let assignment = op.state().or_else(|_| Self::from_id(op.id()))?;
        Ok(assignment.exists(op.client()).await?.then_some(assignment))
    }

    /// Only `compliantOnly` can change in place, and Linode does not store it.
    async fn update(_: Operation<Self>, wanted: Self) -> Result<Self> {
        Ok(wanted)
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        let assignment = op.state()?;
        let is_gone = || async { Ok(!assignment.exists(op.client()).await?) };
        if is_gone().await? {
            return Ok(());
        }
        let path = format!("{}/unassign", assignment.group());
        let request = json!({ "linodes": [assignment.linode_id] });
        api::act_once(&op, &path, &request, is_gone).await
    }
}

impl PlacementGroupAssignment {
    fn id(&self) -> String {
        format!("{},{}", self.placement_group_id, self.linode_id)
    }

    fn from_id(id: &str) -> Result<Self> {
        let Some((group, linode)) = id.split_once(',') else {
            return Err(Error::new(format!(
                "`{id}` is not a group's id, a comma and an instance's id, such as 1234567,7654321"
            )));
        };
        Ok(Self {
            placement_group_id: api::parse_id(group)?,
            linode_id: api::parse_id(linode)?,
            compliant_only: None,
        })
    }

    fn group(&self) -> String {
        format!("{}/{}", api::GROUPS, self.placement_group_id)
    }

    async fn exists(&self, api: &Api) -> Result<bool> {
        let group: Option<model::Group> = api.get(&self.group()).await?;
        let mut members = group.iter().flat_map(|group| &group.members);
        Ok(members.any(|member| member.linode_id == self.linode_id))
    }
}
