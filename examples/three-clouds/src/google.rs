//! Google Compute Engine: a group of web servers on reserved capacity, and sole-tenant hosts.

use std::time::Duration;

use pulumi::prelude::*;
use pulumi_google_native::compute::alpha::types::{
    AttachedDisk, AttachedDiskInitializeParams, FixedOrPercent, HTTPHealthCheck, HealthCheckType,
    InstanceGroupManagerAutoHealingPolicy, InstanceGroupManagerUpdatePolicy,
    InstanceGroupManagerUpdatePolicyType, InstanceGroupManagerVersion, InstanceProperties,
    NamedPort, NetworkInterface, NodeTemplateCpuOvercommitType, ServerBinding, ServerBindingType,
};
use pulumi_google_native::compute::alpha::{
    HealthCheck, InstanceTemplate, Network, NodeTemplate, RegionInstanceGroupManager,
};
use pulumi_google_native::compute::v1::Reservation;
use pulumi_google_native::compute::v1::types::{
    AllocationSpecificSKUAllocationReservedInstanceProperties as Shape,
    AllocationSpecificSKUReservation,
};

const MACHINE_TYPE: &str = "n2-standard-2";
const IMAGE: &str = "projects/debian-cloud/global/images/family/debian-12";

/// A self-healing group of `size` servers, of which `canary` percent run the canary.
pub fn web_fleet(
    ctx: &Context,
    region: &str,
    size: i64,
    canary: i64,
) -> RegionInstanceGroupManager {
    let capacity = Reservation::builder()
        .zone(format!("{region}-a"))
        .specific_reservation_required(false)
        .specific_reservation(
            AllocationSpecificSKUReservation::builder()
                .count(size.to_string())
                .instance_properties(Shape::builder().machine_type(MACHINE_TYPE)),
        )
        .register(ctx, "web");

    let network = Network::builder()
        .auto_create_subnetworks(true)
        .register(ctx, "web");
    let version = |name: &str| {
        let disk = AttachedDisk::builder()
            .boot(true)
            .auto_delete(true)
            .initialize_params(AttachedDiskInitializeParams::builder().source_image(IMAGE));
        let template = InstanceTemplate::builder()
            .properties(
                InstanceProperties::builder()
                    .machine_type(MACHINE_TYPE)
                    .disks([disk])
                    .network_interfaces([NetworkInterface::builder().network(network.self_link())]),
            )
            .register(ctx, name);
        InstanceGroupManagerVersion::builder()
            .name(name)
            .instance_template(template.self_link())
    };
    let health = HealthCheck::builder()
        .r#type(HealthCheckType::Http)
        .http_health_check(HTTPHealthCheck::builder().port(8080))
        .register(ctx, "web");

    RegionInstanceGroupManager::builder()
        .region(region)
        .base_instance_name("web")
        .target_size(size)
        .named_ports([NamedPort::builder().name("http").port(8080)])
        .versions([
            version("stable"),
            version("canary").target_size(FixedOrPercent::builder().percent(canary)),
        ])
        .auto_healing_policies([InstanceGroupManagerAutoHealingPolicy::builder()
            .health_check(health.self_link())
            .initial_delay_sec(120)])
        .update_policy(
            InstanceGroupManagerUpdatePolicy::builder()
                .r#type(InstanceGroupManagerUpdatePolicyType::Proactive)
                .max_surge(FixedOrPercent::builder().fixed(3)),
        )
        .register_with(ctx, "web", |o| {
            o.depends_on(&capacity)
                .create_timeout(Duration::from_secs(20 * 60))
        })
}

/// Hosts for software that is licensed by the physical server.
pub fn dedicated_hosts(ctx: &Context, region: &str, team: &str) -> NodeTemplate {
    NodeTemplate::builder()
        .region(region)
        .node_type("n2-node-80-640")
        .node_affinity_labels([("team", team)])
        .cpu_overcommit_type(NodeTemplateCpuOvercommitType::Enabled)
        .server_binding(
            ServerBinding::builder().r#type(ServerBindingType::RestartNodeOnMinimalServers),
        )
        .register(ctx, "licensed")
}
