//! Instances, and the requests that create, change and delete them.

use std::net::Ipv4Addr;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::linode::account::{Account, Call, require_label};
use crate::linode::catalog;
use crate::linode::error::{Answer, ApiError};
use crate::linode::jobs::{Effect, Job};
use crate::linode::listing::page;

/// The range that is kept for benchmarks, which is large and routes nowhere.
const ADDRESSES: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);

pub struct Instance {
    label: String,
    pub region: String,
    pub plan: Value,
    image: Option<String>,
    /// The file system of each disk.
    disks: Vec<String>,
    pub root_password: Option<String>,
    tags: Vec<String>,
    pub address: u32,
    pub running: bool,
    pub job: Option<Job>,
}

impl Instance {
    /// The region that it is migrating to.
    pub fn destination(&self) -> Option<&str> {
        match &self.job.as_ref()?.effect {
            Effect::Migrate(region) => Some(region),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
struct Create {
    region: String,
    r#type: String,
    label: Option<String>,
    image: Option<String>,
    root_pass: Option<String>,
    #[serde(default)]
    authorized_keys: Vec<String>,
    booted: Option<bool>,
    #[serde(default)]
    tags: Vec<String>,
    placement_group: Option<Placement>,
}

#[derive(Deserialize)]
struct Update {
    label: Option<String>,
    tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Resize {
    r#type: String,
    allow_auto_disk_resize: Option<bool>,
}

#[derive(Deserialize)]
struct Migrate {
    region: String,
    placement_group: Option<Placement>,
}

#[derive(Deserialize)]
struct Password {
    root_pass: String,
}

#[derive(Deserialize)]
struct Placement {
    id: u64,
    #[serde(default)]
    compliant_only: bool,
}

impl Account {
    pub fn show_instance(&self, id: u64) -> Answer {
        let instance = self.instances.get(&id).ok_or_else(ApiError::not_found)?;
        let at_rest = if instance.running {
            "running"
        } else {
            "offline"
        };
        let plan = &instance.plan;
        let group = self.group_of(id).map(|(&id, group)| {
            let mut summary = group.summary(id);
            summary["migrating_to"] = Value::Null;
            summary
        });
        Ok(json!({
            "id": id,
            "label": instance.label,
            "group": "",
            "status": instance.job.as_ref().and_then(Job::status).unwrap_or(at_rest),
            "created": "2025-01-01T00:00:00",
            "updated": "2025-01-01T00:00:00",
            "type": plan["id"],
            "ipv4": [Ipv4Addr::from_bits(ADDRESSES.to_bits() + instance.address)],
            "ipv6": format!("2001:db8::{:x}/128", instance.address),
            "image": instance.image,
            "region": instance.region,
            "site_type": "core",
            "specs": {
                "disk": plan["disk"],
                "memory": plan["memory"],
                "vcpus": plan["vcpus"],
                "gpus": plan["gpus"],
                "transfer": plan["transfer"],
            },
            "alerts": { "cpu": 90, "network_in": 10, "network_out": 10, "transfer_quota": 80, "io": 10000 },
            "backups": {
                "enabled": false,
                "available": false,
                "schedule": { "day": null, "window": null },
                "last_successful": null,
            },
            "hypervisor": "kvm",
            "watchdog_enabled": true,
            "tags": instance.tags,
            "host_uuid": format!("{id:040x}"),
            "has_user_data": false,
            "placement_group": group,
            "lke_cluster_id": null,
            "capabilities": [],
        }))
    }

    pub fn create_instance(&mut self, call: &Call) -> Answer {
        let request: Create = call.body()?;
        catalog::require_region(&request.region)?;
        let plan = catalog::require_type(&request.r#type)?;
        match (&request.image, &request.root_pass) {
            (Some(_), Some(password)) => require_password(password)?,
            (Some(_), None) if request.authorized_keys.is_empty() => {
                let reason = "An image needs root_pass, authorized_keys or authorized_users";
                return Err(ApiError::field("root_pass", reason));
            }
            _ => {}
        }
        let id = self.next_id();
        let label = request.label.unwrap_or_else(|| format!("linode{id}"));
        self.require_instance_label(&label, id)?;
        self.place(id, &request.region, request.placement_group)?;

        let boots = request.image.is_some() && request.booted != Some(false);
        let disks = request.image.iter().flat_map(|_| ["ext4", "swap"]);
        let instance = Instance {
            label,
            region: request.region,
            plan,
            disks: disks.map(String::from).collect(),
            root_password: request.image.as_ref().and(request.root_pass),
            image: request.image,
            tags: sorted(request.tags),
            address: id as u32,
            running: false,
            job: None,
        };
        self.instances.insert(id, instance);
        self.start_job(id, "provisioning", Effect::Create { boots }, call)?;
        self.show_instance(id)
    }

    pub fn update_instance(&mut self, id: u64, call: &Call) -> Answer {
        let request: Update = call.body()?;
        if let Some(label) = request.label {
            self.require_instance_label(&label, id)?;
            self.instance_mut(id)?.label = label;
        }
        if let Some(tags) = request.tags {
            self.instance_mut(id)?.tags = sorted(tags);
        }
        self.show_instance(id)
    }

    pub fn delete_instance(&mut self, id: u64, call: &Call) -> Answer {
        self.leave_groups(id, None);
        self.start_job(id, "deleting", Effect::Delete, call)
    }

    pub fn act_on_instance(&mut self, id: u64, action: &str, call: &Call) -> Answer {
        let instance = self.instance_mut(id)?;
        if instance.job.is_some() {
            return Err(ApiError::new(400, "Linode busy."));
        }
        let (status, effect) = match action {
            "boot" | "reboot" if instance.image.is_none() => {
                return Err(ApiError::new(400, "The Linode has no config to boot"));
            }
            "boot" => ("booting", Effect::Power(true)),
            "reboot" => ("rebooting", Effect::Power(true)),
            "shutdown" => ("shutting_down", Effect::Power(false)),
            "password" => ("offline", reset_password(instance, call.body()?)?),
            "resize" => ("migrating", Effect::Resize(resize(instance, call.body()?)?)),
            "migrate" => {
                let request: Migrate = call.body()?;
                catalog::require_region(&request.region)?;
                if request.region == instance.region {
                    return Err(ApiError::field("region", "The Linode is in that region"));
                }
                self.place(id, &request.region, request.placement_group)?;
                ("migrating", Effect::Migrate(request.region))
            }
            _ => return Err(ApiError::not_found()),
        };
        self.start_job(id, status, effect, call)
    }

    /// Answers a read, which brings a queued job one step nearer to its start.
    pub fn read_instance(&mut self, id: u64) -> Answer {
        if let Some(job) = &mut self.instance_mut(id)?.job {
            job.queued_reads = job.queued_reads.saturating_sub(1);
        }
        self.show_instance(id)
    }

    pub fn list_disks(&mut self, id: u64, call: &Call) -> Answer {
        let disks = self.instance_mut(id)?.disks.iter().zip(id * 100..);
        let show = |(filesystem, id)| json!({ "id": id, "filesystem": filesystem });
        page(call, &[], disks.map(show))
    }

    pub fn create_disk(&mut self, id: u64) -> Answer {
        self.instance_mut(id)?.disks.push("ext4".into());
        Ok(json!({}))
    }

    fn place(&mut self, id: u64, region: &str, group: Option<Placement>) -> Answer<()> {
        if let Some(group) = group {
            self.require_room(group.id, region, 1, group.compliant_only)?;
            self.group_mut(group.id)?.members.push(id);
        }
        Ok(())
    }

    pub fn instance_mut(&mut self, id: u64) -> Answer<&mut Instance> {
        self.instances.get_mut(&id).ok_or_else(ApiError::not_found)
    }

    fn require_instance_label(&self, label: &str, owner: u64) -> Answer<()> {
        let is_doubled = ["--", "__", ".."].iter().any(|pair| label.contains(pair));
        if !(3..=64).contains(&label.len()) || is_doubled {
            let reason = "Label must be 3-64 characters, with no separator twice in a row";
            return Err(ApiError::field("label", reason));
        }
        let others = self.instances.iter().filter(|(id, _)| **id != owner);
        require_label(label, "linodes", others.map(|(_, other)| &other.label))
    }
}

/// Linode sets the password only on an instance that is off, and has one disk besides swap.
fn reset_password(instance: &Instance, request: Password) -> Answer<Effect> {
    require_password(&request.root_pass)?;
    if instance.running {
        return Err(ApiError::new(400, "The Linode must be shut down"));
    }
    if instance.disks.iter().filter(|disk| *disk != "swap").count() != 1 {
        return Err(ApiError::new(400, "The Linode must have exactly one disk"));
    }
    Ok(Effect::Password(request.root_pass))
}

fn require_password(password: &str) -> Answer<()> {
    match password.chars().count() {
        7..=128 => Ok(()),
        _ => Err(ApiError::field(
            "root_pass",
            "Length must be 7-128 characters",
        )),
    }
}

/// The plan to resize to. The disk made from an image fills the plan that it was made on.
fn resize(instance: &Instance, request: Resize) -> Answer {
    let plan = catalog::require_type(&request.r#type)?;
    let shrinks = plan["disk"].as_u64() < instance.plan["disk"].as_u64();
    let reason = if plan == instance.plan {
        "The Linode is already of that type"
    } else if shrinks && instance.image.is_some() && request.allow_auto_disk_resize == Some(false) {
        "The Linode has more disk allocated than that type allows"
    } else {
        return Ok(plan);
    };
    Err(ApiError::field("type", reason))
}

/// Nothing promises that tags keep their order, so here they do not.
fn sorted(mut tags: Vec<String>) -> Vec<String> {
    tags.sort();
    tags
}
