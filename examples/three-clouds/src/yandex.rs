//! Yandex Managed Kubernetes: a zonal and a regional cluster in one network.

use pulumi::prelude::*;
use pulumi_yandex::{
    IamServiceAccount, KmsSymmetricKey, KubernetesCluster, ResourcemanagerFolderIamMember,
    VpcNetwork, VpcSecurityGroup, VpcSubnet,
};

const ZONES: [(&str, &str); 3] = [
    ("ru-central1-a", "10.1.0.0/16"),
    ("ru-central1-b", "10.2.0.0/16"),
    ("ru-central1-d", "10.3.0.0/16"),
];

/// Both clusters, by name. The one for staging follows `channel`, and runs `version`.
pub fn clusters(ctx: &Context, team: &str, channel: &str, version: &str) -> Map<KubernetesCluster> {
    let network = VpcNetwork::builder().register(ctx, "main");
    let subnets = ZONES.map(|(zone, range)| {
        VpcSubnet::builder()
            .network_id(network.id())
            .zone(zone)
            .v4_cidr_blocks([range])
            .register(ctx, zone)
    });
    let firewall = new!(VpcSecurityGroup {
        network_id: network.id(),
        ingresses: [
            { protocol: "ANY", predefined_target: "self_security_group" },
            { protocol: "TCP", predefined_target: "loadbalancer_healthchecks" },
            { protocol: "TCP", port: 443, v4_cidr_blocks: ["0.0.0.0/0"] },
        ],
        egresses: [{ protocol: "ANY", v4_cidr_blocks: ["0.0.0.0/0"] }],
    })
    .register(ctx, "masters");
    let key = KmsSymmetricKey::builder().register(ctx, "secrets");
    let [cluster_account, node_account] =
        ["cluster", "nodes"].map(|name| IamServiceAccount::builder().register(ctx, name));
    // A cluster needs this role for as long as it exists, and no input of its own says so.
    let role = ResourcemanagerFolderIamMember::builder()
        .folder_id(cluster_account.folder_id())
        .role("editor")
        .member(pulumi::format!("serviceAccount:{}", cluster_account.id()))
        .register(ctx, "cluster");

    // What the two have in common. Neither compiles until it is given its `master` too.
    let cluster = KubernetesCluster::builder()
        .network_id(network.id())
        .service_account_id(cluster_account.id())
        .node_service_account_id(node_account.id())
        .labels([("team", team)]);

    let home = &subnets[0];
    let zonal = new!(KubernetesCluster {
        description: "One master, for staging",
        release_channel: channel,
        network_policy_provider: "CALICO",
        kms_provider: { key_id: key.id() },
        master: {
            version,
            public_ip: true,
            security_group_ids: [firewall.id()],
            zonal: { zone: home.zone(), subnet_id: home.id() },
            maintenance_policy: {
                auto_upgrade: true,
                maintenance_windows: [{ start_time: "15:00", duration: "3h" }],
            },
        },
        ..cluster
    })
    .register_with(ctx, "zonal", |o| o.depends_on(&role));

    let regional = new!(KubernetesCluster {
        description: "A master in each zone, for production",
        release_channel: "STABLE",
        master: {
            version: "1.31",
            public_ip: true,
            regional: {
                region: "ru-central1",
                locations: [for subnet in subnets => { zone: subnet.zone(), subnet_id: subnet.id() }],
            },
            maintenance_policy: {
                auto_upgrade: true,
                maintenance_windows: [
                    { day: "monday", start_time: "15:00", duration: "3h" },
                    { day: "friday", start_time: "10:00", duration: "4h30m" },
                ],
            },
        },
        ..cluster
    })
    .register_with(ctx, "regional", |o| o.depends_on(&role));

    Map::from([("zonal".into(), zonal), ("regional".into(), regional)])
}
