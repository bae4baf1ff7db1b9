//! What each node of a group is made from.

use std::collections::BTreeMap;

use pulumi_provider::Object;
use yandex_api::k8s::node_template::{
    ContainerRuntimeSettings, NetworkSettings, container_runtime_settings, network_settings,
};
use yandex_api::k8s::{self, IpVersion, NodeAddressSpec};

use crate::rules::{self, Checked, non_empty};

const GIB: i64 = 1 << 30;

/// The machine of each node. The cloud picks what is left out.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupInstanceTemplate:KubernetesNodeGroupInstanceTemplate"
)]
pub struct Template {
    /// Its hardware, such as `standard-v3`.
    #[pulumi(computed)]
    pub platform_id: Option<String>,
    /// Its processors and memory.
    #[pulumi(computed)]
    pub resources: Option<Resources>,
    /// Its disk.
    #[pulumi(computed)]
    pub boot_disk: Option<BootDisk>,
    /// Its metadata, such as `ssh-keys`. Leaving it out keeps what it has, and an empty map clears it.
    #[pulumi(computed)]
    pub metadata: Option<BTreeMap<String, String>>,
    /// Its network interfaces.
    #[pulumi(computed)]
    pub network_interfaces: Option<Vec<Interface>>,
    /// `standard` or `software_accelerated`.
    #[pulumi(computed, check = acceleration)]
    pub network_acceleration_type: Option<String>,
    /// What runs its containers.
    #[pulumi(computed)]
    pub container_runtime: Option<ContainerRuntime>,
    /// Whether the cloud may stop it.
    #[pulumi(computed)]
    pub scheduling_policy: Option<SchedulingPolicy>,
    /// Which machines it is kept apart from.
    pub placement_policy: Option<PlacementPolicy>,
}

/// The processors and memory of a node.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupInstanceTemplateResources:KubernetesNodeGroupInstanceTemplateResources"
)]
pub struct Resources {
    /// How many cores it has.
    #[pulumi(computed)]
    pub cores: Option<u32>,
    /// The percentage of each core that it is sure to get.
    #[pulumi(computed, check = super::up_to_100)]
    pub core_fraction: Option<u32>,
    /// Its memory, in GiB.
    #[pulumi(computed, check = memory)]
    pub memory: Option<f64>,
    /// How many GPUs it has.
    #[pulumi(computed)]
    pub gpus: Option<u32>,
}

/// The disk of a node.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupInstanceTemplateBootDisk:KubernetesNodeGroupInstanceTemplateBootDisk"
)]
pub struct BootDisk {
    /// Its size, in GiB.
    #[pulumi(computed, check = disk_size)]
    pub size: Option<u32>,
    /// Such as `network-hdd` or `network-ssd`.
    #[pulumi(computed)]
    pub r#type: Option<String>,
}

/// A network interface of a node.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupInstanceTemplateNetworkInterface:KubernetesNodeGroupInstanceTemplateNetworkInterface"
)]
#[pulumi(check = nat_has_ipv4)]
pub struct Interface {
    /// A subnet for each zone of the group.
    #[pulumi(unordered)]
    subnet_ids: Vec<String>,
    /// Its security groups.
    #[pulumi(default, unordered)]
    security_group_ids: Vec<String>,
    /// Whether it has an IPv4 address.
    #[pulumi(default = true)]
    ipv4: bool,
    /// Whether it has an IPv6 address.
    #[pulumi(default = false)]
    ipv6: bool,
    /// Whether it has an address on the internet.
    #[pulumi(default = false)]
    nat: bool,
}

/// What runs a node's containers.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupInstanceTemplateContainerRuntime:KubernetesNodeGroupInstanceTemplateContainerRuntime"
)]
pub struct ContainerRuntime {
    /// `containerd` or `docker`.
    #[pulumi(check = runtime)]
    r#type: String,
}

/// Whether the cloud may stop a node.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupInstanceTemplateSchedulingPolicy:KubernetesNodeGroupInstanceTemplateSchedulingPolicy"
)]
pub struct SchedulingPolicy {
    /// If so, it costs less.
    #[pulumi(computed)]
    pub preemptible: Option<bool>,
}

/// Which machines a node is kept apart from.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupInstanceTemplatePlacementPolicy:KubernetesNodeGroupInstanceTemplatePlacementPolicy"
)]
pub struct PlacementPolicy {
    /// The group of those machines.
    placement_group_id: String,
}

fn acceleration(name: &str) -> Checked {
    rules::one_of(name, &["standard", "software_accelerated"])
}

fn runtime(name: &str) -> Checked {
    rules::one_of(name, &["containerd", "docker"])
}

fn memory(gib: &f64) -> Checked {
    rules::require(*gib > 0.0, "must be more than 0")
}

fn disk_size(gib: &u32) -> Checked {
    rules::require((1..=4096).contains(gib), "must be from 1 to 4096")
}

fn nat_has_ipv4(interface: &Interface) -> Checked {
    rules::require(interface.ipv4 || !interface.nat, "needs `ipv4` for `nat`")
}

impl From<Template> for k8s::NodeTemplate {
    fn from(template: Template) -> Self {
        let number = |given: Option<u32>| i64::from(given.unwrap_or_default());
        let acceleration = template
            .network_acceleration_type
            .map(|it| it.to_uppercase());
        let runtime = template
            .container_runtime
            .map(|it| it.r#type.to_uppercase());
        let interfaces = template.network_interfaces.into_iter().flatten();
        let preemptible = template.scheduling_policy.and_then(|it| it.preemptible);
        k8s::NodeTemplate {
            platform_id: template.platform_id.unwrap_or_default(),
            resources_spec: template.resources.map(|it| k8s::ResourcesSpec {
                memory: (it.memory.unwrap_or_default() * GIB as f64) as i64,
                cores: number(it.cores),
                core_fraction: number(it.core_fraction),
                gpus: number(it.gpus),
            }),
            boot_disk_spec: template.boot_disk.map(|it| k8s::DiskSpec {
                disk_type_id: it.r#type.unwrap_or_default(),
                disk_size: number(it.size) * GIB,
            }),
            metadata: template.metadata.unwrap_or_default(),
            network_interface_specs: interfaces.map(Into::into).collect(),
            network_settings: acceleration
                .and_then(|name| network_settings::Type::from_str_name(&name))
                .map(|it| NetworkSettings { r#type: it.into() }),
            container_runtime_settings: runtime
                .and_then(|name| container_runtime_settings::Type::from_str_name(&name))
                .map(|it| ContainerRuntimeSettings { r#type: it.into() }),
            scheduling_policy: preemptible.map(|preemptible| k8s::SchedulingPolicy { preemptible }),
            placement_policy: template.placement_policy.map(|it| k8s::PlacementPolicy {
                placement_group_id: it.placement_group_id,
            }),
            ..Default::default()
        }
    }
}

impl From<Interface> for k8s::NetworkInterfaceSpec {
    fn from(interface: Interface) -> Self {
        let ip_version = IpVersion::Ipv4.into();
        k8s::NetworkInterfaceSpec {
            subnet_ids: interface.subnet_ids,
            security_group_ids: interface.security_group_ids,
            primary_v4_address_spec: interface.ipv4.then(|| NodeAddressSpec {
                one_to_one_nat_spec: interface.nat.then_some(k8s::OneToOneNatSpec { ip_version }),
                ..Default::default()
            }),
            primary_v6_address_spec: interface.ipv6.then(Default::default),
        }
    }
}

impl From<k8s::NodeTemplate> for Template {
    fn from(template: k8s::NodeTemplate) -> Self {
        let resources = template.resources_spec.unwrap_or_default();
        let disk = template.boot_disk_spec.unwrap_or_default();
        let acceleration = template.network_settings.filter(|it| it.r#type != 0);
        let runtime = (template.container_runtime_settings).filter(|it| it.r#type != 0);
        let placement = (template.placement_policy).and_then(|it| non_empty(it.placement_group_id));
        let interfaces = (template.network_interface_specs.into_iter()).map(|it| Interface {
            subnet_ids: it.subnet_ids,
            security_group_ids: it.security_group_ids,
            ipv4: it.primary_v4_address_spec.is_some(),
            ipv6: it.primary_v6_address_spec.is_some(),
            nat: (it.primary_v4_address_spec).is_some_and(|it| it.one_to_one_nat_spec.is_some()),
        });
        Template {
            platform_id: Some(template.platform_id),
            resources: Some(Resources {
                cores: resources.cores.try_into().ok(),
                core_fraction: resources.core_fraction.try_into().ok(),
                memory: Some(resources.memory as f64 / GIB as f64),
                gpus: resources.gpus.try_into().ok(),
            }),
            boot_disk: Some(BootDisk {
                size: (disk.disk_size / GIB).try_into().ok(),
                r#type: Some(disk.disk_type_id),
            }),
            metadata: Some(template.metadata),
            network_interfaces: Some(interfaces.collect()),
            network_acceleration_type: acceleration
                .map(|it| it.r#type().as_str_name().to_lowercase()),
            container_runtime: runtime.map(|it| ContainerRuntime {
                r#type: it.r#type().as_str_name().to_lowercase(),
            }),
            scheduling_policy: Some(SchedulingPolicy {
                preemptible: Some(template.scheduling_policy.unwrap_or_default().preemptible),
            }),
            placement_policy: placement
                .map(|placement_group_id| PlacementPolicy { placement_group_id }),
        }
    }
}
