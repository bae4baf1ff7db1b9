//! Placement groups and their members.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::linode::account::{Account, Call, require_label};
use crate::linode::catalog;
use crate::linode::error::{Answer, ApiError};

#[derive(Deserialize)]
pub struct Group {
    label: String,
    region: String,
    placement_group_type: String,
    placement_group_policy: String,
    /// In the order in which they joined. One that is migrating is in two groups.
    #[serde(skip)]
    pub members: Vec<u64>,
}

impl Group {
    /// What an instance says of its group.
    pub fn summary(&self, id: u64) -> Value {
        json!({
            "id": id,
            "label": self.label,
            "placement_group_type": self.placement_group_type,
            "placement_group_policy": self.placement_group_policy,
        })
    }
}

#[derive(Deserialize)]
struct Linodes {
    linodes: Vec<u64>,
    #[serde(default)]
    compliant_only: bool,
}

impl Account {
    pub fn show_group(&self, id: u64) -> Answer {
        let group = self.group(id)?;
        let members = group.members.iter().enumerate();
        let members = members
            .map(|(at, id)| json!({ "linode_id": id, "is_compliant": self.keeps_apart(at + 1) }));

        let mut migrations = Value::Null;
        for (direction, is_inbound) in [("inbound", true), ("outbound", false)] {
            let moving = group.members.iter().filter(|member| {
                let destination = self.instances[member].destination();
                destination.is_some_and(|region| (region == group.region) == is_inbound)
            });
            let moving: Vec<_> = moving.map(|id| json!({ "linode_id": id })).collect();
            if !moving.is_empty() {
                migrations[direction] = moving.into();
            }
        }

        let mut shown = group.summary(id);
        shown["region"] = json!(group.region);
        shown["is_compliant"] = self.keeps_apart(group.members.len()).into();
        shown["members"] = members.collect();
        shown["migrations"] = migrations;
        Ok(shown)
    }

    pub fn create_group(&mut self, call: &Call) -> Answer {
        let group: Group = call.body()?;
        self.require_group_label(&group.label, None)?;
        catalog::require_region(&group.region)?;
        if group.placement_group_type != "anti_affinity:local" {
            return Err(ApiError::field("placement_group_type", "Not a valid type"));
        }
        if !["strict", "flexible"].contains(&&*group.placement_group_policy) {
            return Err(ApiError::field(
                "placement_group_policy",
                "Not a valid policy",
            ));
        }
        let id = self.next_id();
        self.groups.insert(id, group);
        self.show_group(id)
    }

    pub fn update_group(&mut self, id: u64, call: &Call) -> Answer {
        if let Some(label) = call.body["label"].as_str() {
            self.require_group_label(label, Some(id))?;
            self.group_mut(id)?.label = label.to_owned();
        }
        self.show_group(id)
    }

    pub fn delete_group(&mut self, id: u64) -> Answer {
        if !self.group(id)?.members.is_empty() {
            let reason = "Cannot delete a Placement Group that has Linodes in it";
            return Err(ApiError::new(400, reason));
        }
        self.groups.remove(&id);
        Ok(json!({}))
    }

    pub fn assign(&mut self, id: u64, call: &Call) -> Answer {
        let request: Linodes = call.body()?;
        for (before, &linode) in request.linodes.iter().enumerate() {
            let Some(instance) = self.instances.get(&linode) else {
                return Err(ApiError::field("linodes", format!("No Linode {linode}")));
            };
            if let Some((other, _)) = self.group_of(linode) {
                let reason = format!("Linode {linode} already belongs to Placement Group {other}");
                return Err(ApiError::field("linodes", reason));
            }
            self.require_room(id, &instance.region, before + 1, request.compliant_only)?;
        }
        self.group_mut(id)?.members.extend(request.linodes);
        self.show_group(id)
    }

    pub fn unassign(&mut self, id: u64, call: &Call) -> Answer {
        let Linodes { linodes, .. } = call.body()?;
        let members = &mut self.group_mut(id)?.members;
        if let Some(stranger) = linodes.iter().find(|linode| !members.contains(linode)) {
            let reason = format!("Linode {stranger} does not belong to Placement Group {id}");
            return Err(ApiError::field("linodes", reason));
        }
        members.retain(|member| !linodes.contains(member));
        self.show_group(id)
    }

    /// Requires that `more` instances from `region` may join the group.
    pub fn require_room(&self, id: u64, region: &str, more: usize, compliant: bool) -> Answer<()> {
        let group = self.group(id)?;
        let size = group.members.len() + more;
        let must_comply = compliant || group.placement_group_policy == "strict";
        let reason = if group.region != region {
            "The Linode and the Placement Group must be in the same region"
        } else if size > catalog::LARGEST_GROUP {
            "The Placement Group is full"
        } else if must_comply && !self.keeps_apart(size) {
            "The Placement Group would not be compliant"
        } else {
            return Ok(());
        };
        Err(ApiError::new(400, reason))
    }

    /// The group that an instance is in, not counting one that it is migrating to.
    pub fn group_of(&self, linode: u64) -> Option<(&u64, &Group)> {
        let region = &self.instances.get(&linode)?.region;
        let mut groups = self.groups.iter();
        groups.find(|(_, group)| group.members.contains(&linode) && group.region == *region)
    }

    /// Takes an instance out of its groups, apart from one in the region `staying`.
    pub fn leave_groups(&mut self, linode: u64, staying: Option<&str>) {
        for group in self.groups.values_mut() {
            if Some(&*group.region) != staying {
                group.members.retain(|&member| member != linode);
            }
        }
    }

    pub fn group_mut(&mut self, id: u64) -> Answer<&mut Group> {
        self.groups.get_mut(&id).ok_or_else(ApiError::not_found)
    }

    fn group(&self, id: u64) -> Answer<&Group> {
        self.groups.get(&id).ok_or_else(ApiError::not_found)
    }

    fn keeps_apart(&self, members: usize) -> bool {
        self.hosts.is_none_or(|hosts| members <= hosts)
    }

    fn require_group_label(&self, label: &str, owner: Option<u64>) -> Answer<()> {
        let others = self.groups.iter().filter(|(id, _)| Some(**id) != owner);
        require_label(label, "placement groups", others.map(|(_, g)| &g.label))
    }
}
