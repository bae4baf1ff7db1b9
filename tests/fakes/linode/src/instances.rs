//! Instances, and the jobs that provision, boot, resize, migrate and delete them.

use std::net::Ipv4Addr;

use serde::Deserialize;
use serde_json::{Value, json};
use stand_in_kit::{Fate, Operation, Progress};

use crate::account::{Account, Call, require_label};
use crate::catalog;
use crate::refusal::{Answer, Refusal};

/// The range that is kept for benchmarks, which is large and routes nowhere.
const ADDRESSES: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);

pub struct Instance {
    label: String,
    pub region: String,
    plan: Value,
    image: Option<String>,
    tags: Vec<String>,
    address: u32,
    running: bool,
    job: Option<Job>,
}

/// A job that fails leaves its instance as it was.
struct Job {
    status: &'static str,
    effect: Effect,
    operation: Option<Operation>,
}

enum Effect {
    Power(bool),
    Resize(Value),
    Migrate(String),
    Delete,
}

impl Instance {
    /// The region that it is migrating to.
    pub fn destination(&self) -> Option<&str> {
        match &self.job.as_ref()?.effect {
            Effect::Migrate(region) => Some(region),
            _ => None,
        }
    }

    fn start(&mut self, status: &'static str, effect: Effect, call: &Call) {
        let operation = call.fate.as_ref().map(Fate::start);
        self.job = Some(Job {
            status,
            effect,
            operation,
        });
    }
}

#[derive(Deserialize)]
struct Create {
    region: String,
    r#type: String,
    label: Option<String>,
    image: Option<String>,
    root_pass: Option<String>,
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
struct Placement {
    id: u64,
    #[serde(default)]
    compliant_only: bool,
}

impl Account {
    pub fn show_instance(&self, id: u64) -> Answer {
        let instance = self.instances.get(&id).ok_or_else(Refusal::not_found)?;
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
            "status": instance.job.as_ref().map_or(at_rest, |job| job.status),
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
        let password = request.root_pass.unwrap_or_default();
        if request.image.is_some() && !(7..=128).contains(&password.chars().count()) {
            return Err(Refusal::field(
                "root_pass",
                "Length must be 7-128 characters",
            ));
        }
        let id = self.next_id();
        let label = request.label.unwrap_or_else(|| format!("linode{id}"));
        self.require_instance_label(&label, id)?;
        self.place(id, &request.region, request.placement_group)?;

        let boots = request.image.is_some() && request.booted != Some(false);
        let mut instance = Instance {
            label,
            region: request.region,
            plan,
            image: request.image,
            tags: sorted(request.tags),
            address: id as u32,
            running: false,
            job: None,
        };
        instance.start("provisioning", Effect::Power(boots), call);
        self.instances.insert(id, instance);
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
        self.instance_mut(id)?
            .start("deleting", Effect::Delete, call);
        self.leave_groups(id, None);
        Ok(json!({}))
    }

    pub fn act_on_instance(&mut self, id: u64, action: &str, call: &Call) -> Answer {
        let instance = self.instance_mut(id)?;
        if instance.job.is_some() {
            return Err(Refusal::new(400, "Linode busy."));
        }
        let (status, effect) = match action {
            "boot" | "reboot" if instance.image.is_none() => {
                return Err(Refusal::new(400, "The Linode has no config to boot"));
            }
            "boot" => ("booting", Effect::Power(true)),
            "reboot" => ("rebooting", Effect::Power(true)),
            "shutdown" => ("shutting_down", Effect::Power(false)),
            "resize" => ("migrating", Effect::Resize(resize(instance, call.body()?)?)),
            "migrate" => {
                let request: Migrate = call.body()?;
                catalog::require_region(&request.region)?;
                if request.region == instance.region {
                    return Err(Refusal::field("region", "The Linode is in that region"));
                }
                self.place(id, &request.region, request.placement_group)?;
                ("migrating", Effect::Migrate(request.region))
            }
            _ => return Err(Refusal::not_found()),
        };
        self.instance_mut(id)?.start(status, effect, call);
        Ok(json!({}))
    }

    /// Gives the jobs that have ended their effects.
    pub fn finish_jobs(&mut self) {
        let progress = |job: &Job| {
            job.operation
                .as_ref()
                .map_or(Progress::Done, Operation::progress)
        };
        let ended = self.instances.iter_mut().filter_map(|(&id, instance)| {
            let job = instance
                .job
                .take_if(|job| progress(job) != Progress::Running)?;
            Some((id, (progress(&job) == Progress::Done).then_some(job.effect)))
        });
        for (id, effect) in ended.collect::<Vec<_>>() {
            let mut instance = self.instances.remove(&id).expect("it was just seen");
            match effect {
                Some(Effect::Delete) => continue,
                Some(Effect::Power(running)) => instance.running = running,
                Some(Effect::Resize(plan)) => instance.plan = plan,
                Some(Effect::Migrate(region)) => {
                    (instance.region, instance.address) = (region, self.next_id() as u32);
                }
                None => {}
            }
            self.leave_groups(id, Some(&instance.region));
            self.instances.insert(id, instance);
        }
    }

    fn place(&mut self, id: u64, region: &str, group: Option<Placement>) -> Answer<()> {
        if let Some(group) = group {
            self.require_room(group.id, region, 1, group.compliant_only)?;
            self.group_mut(group.id)?.members.push(id);
        }
        Ok(())
    }

    fn instance_mut(&mut self, id: u64) -> Answer<&mut Instance> {
        self.instances.get_mut(&id).ok_or_else(Refusal::not_found)
    }

    fn require_instance_label(&self, label: &str, owner: u64) -> Answer<()> {
        let is_doubled = ["--", "__", ".."].iter().any(|pair| label.contains(pair));
        if !(3..=64).contains(&label.len()) || is_doubled {
            let reason = "Label must be 3-64 characters, with no separator twice in a row";
            return Err(Refusal::field("label", reason));
        }
        let others = self.instances.iter().filter(|(id, _)| **id != owner);
        require_label(label, "linodes", others.map(|(_, other)| &other.label))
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
    Err(Refusal::field("type", reason))
}

/// Nothing promises that tags keep their order, so here they do not.
fn sorted(mut tags: Vec<String>) -> Vec<String> {
    tags.sort();
    tags
}
