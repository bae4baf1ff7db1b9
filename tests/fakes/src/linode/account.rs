//! What the account holds, and which call does what to it.

use std::collections::BTreeMap;

use crate::kit::Fate;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::linode::catalog;
use crate::linode::error::{Answer, ApiError};
use crate::linode::groups::Group;
use crate::linode::instances::Instance;
use crate::linode::jobs::Event;
use crate::linode::listing::{Paging, page};

#[derive(Default)]
pub struct Call<'a> {
    pub method: &'a str,
    /// The path without the API's version, such as `linode/instances`.
    pub path: &'a str,
    pub paging: Paging,
    pub filter: Value,
    pub body: Value,
    /// What starts the call's job. Without it, the job ends at once.
    pub fate: Option<Fate>,
}

impl Call<'_> {
    pub fn body<T: DeserializeOwned>(&self) -> Answer<T> {
        T::deserialize(&self.body).map_err(|error| ApiError::new(400, error.to_string()))
    }
}

#[derive(Default)]
pub struct Account {
    pub groups: BTreeMap<u64, Group>,
    pub instances: BTreeMap<u64, Instance>,
    /// How many members a group can keep apart. With none, all of them.
    pub hosts: Option<usize>,
    pub events: Vec<Event>,
    /// For how many reads of its instance a new job stays queued.
    pub queued_reads: u32,
    /// Whether the token lacks the scope `events:read_only`.
    pub events_denied: bool,
    made: u64,
}

impl Account {
    pub fn answer(&mut self, call: &Call) -> Answer {
        self.finish_jobs();
        let id = |text: &str| text.parse::<u64>().map_err(|_| ApiError::not_found());
        let path: Vec<_> = call.path.split('/').collect();
        match (call.method, &path[..]) {
            ("GET", ["account", "events"]) if self.events_denied => Err(ApiError::new(
                401,
                "Your OAuth token is not authorized to use this endpoint.",
            )),
            ("GET", ["account", "events"]) => self.list_events(call),

            ("GET", ["regions"]) => page(call, &[], catalog::regions()),
            ("GET", ["regions", "availability"]) => page(call, &[], std::iter::empty()),
            ("GET", ["regions", id]) => catalog::find(catalog::regions(), id),
            ("GET", ["linode", "types"]) => page(call, &["class", "label"], catalog::types()),
            ("GET", ["linode", "types", id]) => catalog::find(catalog::types(), id),

            ("GET", ["placement", "groups"]) => {
                let all = self.groups.keys().flat_map(|&id| self.show_group(id));
                page(call, &["id", "label", "region"], all)
            }
            ("POST", ["placement", "groups"]) => self.create_group(call),
            (method, ["placement", "groups", group, action @ ..]) => match (method, action) {
                ("GET", []) => self.show_group(id(group)?),
                ("PUT", []) => self.update_group(id(group)?, call),
                ("DELETE", []) => self.delete_group(id(group)?),
                ("POST", ["assign"]) => self.assign(id(group)?, call),
                ("POST", ["unassign"]) => self.unassign(id(group)?, call),
                _ => Err(ApiError::not_found()),
            },

            ("GET", ["linode", "instances"]) => {
                let all = self.instances.keys().flat_map(|&id| self.show_instance(id));
                page(call, &["id", "label", "region"], all)
            }
            ("POST", ["linode", "instances"]) => self.create_instance(call),
            (method, ["linode", "instances", instance, action @ ..]) => match (method, action) {
                ("GET", []) => self.read_instance(id(instance)?),
                ("GET", ["disks"]) => self.list_disks(id(instance)?, call),
                ("POST", ["disks"]) => self.create_disk(id(instance)?),
                ("PUT", []) => self.update_instance(id(instance)?, call),
                ("DELETE", []) => self.delete_instance(id(instance)?, call),
                ("POST", [action]) => self.act_on_instance(id(instance)?, action, call),
                _ => Err(ApiError::not_found()),
            },
            _ => Err(ApiError::not_found()),
        }
    }

    pub fn resources(&mut self) -> Vec<String> {
        self.finish_jobs();
        let groups = self
            .groups
            .keys()
            .map(|id| format!("placement/groups/{id}"));
        let instances = self.instances.keys();
        groups
            .chain(instances.map(|id| format!("linode/instances/{id}")))
            .collect()
    }

    pub fn next_id(&mut self) -> u64 {
        self.made += 1;
        1000 + self.made
    }
}

/// Requires a label that is well formed, and that nothing in `taken` has.
pub fn require_label<'a>(
    label: &str,
    plural: &str,
    mut taken: impl Iterator<Item = &'a String>,
) -> Answer<()> {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    let reason = if !label.starts_with(alphanumeric) || !label.ends_with(alphanumeric) {
        "Label must begin and end with an alphanumeric character".to_owned()
    } else if !label.chars().all(|c| alphanumeric(c) || "-_.".contains(c)) {
        "Label must include only ASCII letters, numbers, underscores, periods, and dashes".into()
    } else if taken.any(|other| other == label) {
        format!("Label must be unique among your {plural}")
    } else {
        return Ok(());
    };
    Err(ApiError::field("label", reason))
}
