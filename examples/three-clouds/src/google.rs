//! Google Compute Engine: a group of web servers on reserved capacity, and sole-tenant hosts.

use std::time::Duration;

use pulumi::prelude::*;
use pulumi_google_native::compute::alpha::types::{
    HealthCheckType, InstanceGroupManagerUpdatePolicyType, NodeTemplateCpuOvercommitType,
    ServerBindingType,
};
use pulumi_google_native::compute::alpha::{
    HealthCheck, InstanceTemplate, Network, NodeTemplate, RegionInstanceGroupManager,
};
use pulumi_google_native::compute::v1::Reservation;

const MACHINE_TYPE: &str = "n2-standard-2";
const IMAGE: &str = "projects/debian-cloud/global/images/family/debian-12";

/// A self-healing group of `size` servers, of which `canary` percent run the canary.
pub fn web_fleet(
    ctx: &Context,
    region: &str,
    size: i64,
    canary: i64,
) -> RegionInstanceGroupManager {
    let capacity = new!(Reservation {
        zone: format!("{region}-a"),
        specific_reservation_required: false,
        specific_reservation: {
            count: size.to_string(),
            instance_properties: { machine_type: MACHINE_TYPE },
        },
    })
    .register(ctx, "web");

    let network = Network::builder()
        .auto_create_subnetworks(true)
        .register(ctx, "web");
    let template = new!(InstanceTemplate {
        properties: {
            machine_type: MACHINE_TYPE,
            disks: [{ boot: true, auto_delete: true, initialize_params: { source_image: IMAGE } }],
            network_interfaces: [{ network: network.self_link() }],
        },
    });
    let version = |name: &str| template.clone().register(ctx, name).self_link();
    let health = new!(HealthCheck {
        type: HealthCheckType::Http,
        http_health_check: { port: 8080 },
    })
    .register(ctx, "web");

    new!(RegionInstanceGroupManager {
        region,
        base_instance_name: "web",
        target_size: size,
        named_ports: [{ name: "http", port: 8080 }],
        versions: [
            { name: "stable", instance_template: version("stable") },
            { name: "canary", instance_template: version("canary"), target_size: { percent: canary } },
        ],
        auto_healing_policies: [{ health_check: health.self_link(), initial_delay_sec: 120 }],
        update_policy: {
            type: InstanceGroupManagerUpdatePolicyType::Proactive,
            max_surge: { fixed: 3 },
        },
    })
    .register_with(ctx, "web", |o| {
        o.depends_on(&capacity)
            .create_timeout(Duration::from_secs(20 * 60))
    })
}

/// Hosts for software that is licensed by the physical server.
pub fn dedicated_hosts(ctx: &Context, region: &str, team: &str) -> NodeTemplate {
    new!(NodeTemplate {
        region,
        node_type: "n2-node-80-640",
        node_affinity_labels: { "team": team },
        cpu_overcommit_type: NodeTemplateCpuOvercommitType::Enabled,
        server_binding: { type: ServerBindingType::RestartNodeOnMinimalServers },
    })
    .register(ctx, "licensed")
}
