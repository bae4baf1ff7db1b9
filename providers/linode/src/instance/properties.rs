//! An instance's inputs and state, and how they go to and from Linode's.

use pulumi_provider::{Object, Secret};
use serde_json::{Value, json};

use crate::api::model::Linode;
use crate::label;

/// A status of our own, by which a checkpoint tells the next `up` to boot the instance.
const AWAITING_BOOT: &str = "awaiting_boot";

/// What a program says about an instance.
#[derive(Default, Object)]
pub struct InstanceArgs {
    /// Its name, which no other instance in the account may have. By default, the resource's name
    /// with a random ending.
    #[pulumi(auto_name(max = 64), check = label::instance_rule)]
    pub label: String,
    /// Where it runs, such as `us-east`. A change migrates it, which stops it for a while and
    /// gives it new addresses.
    pub region: String,
    /// Its plan, such as `g6-nanode-1`. A change resizes it, which stops it for a while.
    #[pulumi(default = "g6-standard-1")]
    pub r#type: String,
    /// Whether its disk grows or shrinks with a change of `type`.
    #[pulumi(write_only)]
    pub resize_disk: Option<bool>,
    /// What its disk is made from, such as `linode/debian12`. With none, it has no disk.
    // Not read back: an image that is later deleted must not look like a reason to replace it.
    #[pulumi(replace, write_only)]
    pub image: Option<String>,
    /// The password of `root` on the disk made from `image`. A change shuts the instance down, sets
    /// the password, and boots it again.
    #[pulumi(write_only)]
    pub root_pass: Option<Secret<String>>,
    /// Public SSH keys that may sign in as `root` on the disk made from `image`.
    #[pulumi(replace, write_only)]
    pub authorized_keys: Option<Vec<String>>,
    /// Whether it is kept on or off. If this is left out, an instance with an image starts on, and
    /// is then left as it is.
    #[pulumi(computed)]
    pub booted: Option<bool>,
    /// Words to find it by.
    #[pulumi(default, unordered)]
    pub tags: Vec<String>,
    /// Says that a `PlacementGroupAssignment` decides its group. Pulumi's own provider needs this;
    /// here an instance never changes its own group.
    #[pulumi(write_only)]
    pub placement_group_externally_managed: Option<bool>,
}

/// A virtual machine, which Linode calls a Linode.
///
/// ## Import
///
/// By its id: `pulumi import linode:index/instance:Instance web 7654321`.
#[derive(Object)]
#[pulumi(token = "linode:index/instance:Instance")]
pub struct Instance {
    #[pulumi(flatten)]
    args: InstanceArgs,
    /// What it is doing, such as `running`, `offline` or `provisioning`. It is `awaiting_boot`
    /// after an update that stopped before it could boot the instance.
    status: String,
    /// Its IPv4 addresses.
    #[pulumi(derived_from = ["region"])]
    ipv4s: Vec<String>,
    /// Its IPv6 address, with the length of its prefix.
    #[pulumi(derived_from = ["region"])]
    ipv6: Option<String>,
    /// What its plan gives it, as a list of one.
    #[pulumi(derived_from = ["type"])]
    specs: Vec<Specs>,
}

/// What a plan gives an instance.
#[derive(Object)]
#[pulumi(token = "linode:index/InstanceSpec:InstanceSpec")]
pub struct Specs {
    /// Megabytes of disk.
    disk: i64,
    /// Megabytes of memory.
    memory: i64,
    /// Virtual processors.
    vcpus: i64,
    /// Graphics processors.
    gpus: i64,
    /// Gigabytes of network transfer in a month.
    transfer: i64,
}

impl InstanceArgs {
    /// The request that creates it.
    pub fn request(&self, boots: bool) -> Value {
        let mut request = json!({
            "label": self.label,
            "region": self.region,
            "type": self.r#type,
            "image": self.image,
            "root_pass": self.root_pass.as_ref().map(Secret::reveal),
            "authorized_keys": self.authorized_keys,
            "booted": boots,
            // Only some users may set tags, even to none.
            "tags": (!self.tags.is_empty()).then_some(&self.tags),
        });
        if let Value::Object(fields) = &mut request {
            fields.retain(|_, value| !value.is_null());
        }
        request
    }
}

impl Instance {
    /// The state of an instance that an operation has yet to boot, if `must_boot`.
    pub(super) fn unfinished(linode: Linode, must_boot: bool) -> Self {
        let mut state = Self::from(linode);
        if must_boot {
            state.status = AWAITING_BOOT.into();
        }
        state
    }

    pub(super) fn is_awaiting_boot(&self) -> bool {
        self.status == AWAITING_BOOT
    }
}

impl From<Linode> for Instance {
    fn from(linode: Linode) -> Self {
        Self {
            args: InstanceArgs {
                booted: Some(linode.is_on()),
                label: linode.label,
                region: linode.region,
                r#type: linode.r#type,
                tags: linode.tags,
                // The framework fills in the write-only ones from the inputs.
                ..InstanceArgs::default()
            },
            status: linode.status,
            ipv4s: linode.ipv4,
            ipv6: linode.ipv6,
            specs: vec![Specs {
                disk: linode.specs.disk,
                memory: linode.specs.memory,
                vcpus: linode.specs.vcpus,
                gpus: linode.specs.gpus,
                transfer: linode.specs.transfer,
            }],
        }
    }
}
