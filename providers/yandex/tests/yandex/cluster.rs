//! `KubernetesCluster`.

use fakes::yandex::api::k8s::{self, maintenance_window::Policy};
use fakes::yandex::{FOLDER, OTHER_FOLDER, Resource};
use pulumi_provider::harness::{Refresh, Step, secret, unknown};
use serde_json::{Value, json};

use crate::world::*;

const CLUSTER: &str = "KubernetesCluster";

fn windows(windows: Value) -> Value {
    let policy = json!({ "autoUpgrade": true, "maintenanceWindows": windows });
    json!({ "master": { "maintenancePolicy": policy } })
}

fn window(day: &str, start: &str, duration: &str) -> Value {
    json!({ "day": day, "startTime": start, "duration": duration })
}

#[tokio::test]
async fn every_input_reaches_the_cloud_and_comes_back_in_an_import() {
    let world = world().await;
    let base = world.prerequisites().await;
    let key = world.make("KmsSymmetricKey", json!({})).await;
    let firewall = json!({ "networkId": base.network });
    let firewall = world.make("VpcSecurityGroup", firewall).await;
    let inputs = json!({
        "name": "staging",
        "description": "Тестовый кластер",
        "labels": { "team": "platform" },
        "releaseChannel": "RAPID",
        "networkPolicyProvider": "CALICO",
        "kmsProvider": { "keyId": key },
        "clusterIpv4Range": "10.200.0.0/16",
        "serviceIpv4Range": "10.201.0.0/16",
        "clusterIpv6Range": "FC00:0::/96",
        "serviceIpv6Range": "fc01::/112",
        "nodeIpv4CidrMaskSize": 26,
        "master": { "version": "1.31", "publicIp": true, "securityGroupIds": [firewall] },
    });
    let daily = windows(json!([{ "startTime": "15:00:00", "duration": "180m" }]));
    let inputs = with(&with(&base.zonal(), inputs), daily);
    let mut cluster = world.up(CLUSTER, &inputs).await;

    let Some(Resource::Cluster(held)) = world.yandex.get(cluster.id()) else {
        panic!("there is no cluster");
    };
    assert_eq!([&held.name, &held.folder_id], ["staging", FOLDER]);
    assert_eq!(held.release_channel(), k8s::ReleaseChannel::Rapid);
    let policy = held.network_policy.unwrap().provider();
    assert_eq!(policy, k8s::network_policy::Provider::Calico);
    assert_eq!(held.kms_provider.unwrap().key_id, key);
    let ranges = k8s::IpAllocationPolicy {
        cluster_ipv4_cidr_block: "10.200.0.0/16".into(),
        service_ipv4_cidr_block: "10.201.0.0/16".into(),
        cluster_ipv6_cidr_block: "fc00::/96".into(),
        service_ipv6_cidr_block: "fc01::/112".into(),
        node_ipv4_cidr_mask_size: 26,
        ..Default::default()
    };
    assert_eq!(held.ip_allocation_policy, Some(ranges));
    let master = held.master.unwrap();
    assert_eq!(master.version, "1.31");
    assert_eq!(master.security_group_ids, [firewall]);
    assert_eq!(master.locations[0].subnet_id, base.subnets[0]);
    let window = master.maintenance_policy.unwrap().maintenance_window;
    let Some(Policy::DailyMaintenanceWindow(daily)) = window.unwrap().policy else {
        panic!("the window is not daily");
    };
    assert_eq!(daily.start_time.unwrap().hours, 15);
    assert_eq!(daily.duration.unwrap().seconds, 3 * 3600);

    let endpoint = master.endpoints.unwrap().external_v4_endpoint;
    assert!(endpoint.starts_with("https://"));
    assert_eq!(cluster.output("master.externalV4Endpoint"), endpoint);
    assert_eq!(
        cluster.output("master.versionInfos[0].currentVersion"),
        "1.31"
    );
    assert_eq!(
        ["status", "health"].map(|it| cluster.output(it)),
        ["running", "healthy"]
    );
    assert_eq!(cluster.refresh().await.unwrap(), Refresh::Same);
    world.import(CLUSTER, cluster.id(), &inputs).await;
    cluster.destroy().await.unwrap();
    assert_eq!(world.count("Cluster"), 0);
}

#[tokio::test]
async fn a_regional_cluster_is_imported_with_its_locations_in_any_order() {
    let world = world().await;
    let base = world.prerequisites().await;
    let week = [
        window("Friday", "10:00", "4h30m"),
        window("monday", "15:00", "3h"),
    ];
    let inputs = with(&base.regional(), windows(json!(week)));
    let inputs = with(
        &inputs,
        json!({ "networkImplementation": { "cilium": {} } }),
    );
    let mut cluster = world.up(CLUSTER, &inputs).await;
    assert_eq!(cluster.refresh().await.unwrap(), Refresh::Same);

    let imported = world.import(CLUSTER, cluster.id(), &inputs).await;
    let locations = [0, 1, 2].map(|at| base.location(at));
    assert_eq!(
        imported.output("master.regional.locations"),
        json!(locations)
    );
    assert_eq!(
        imported.output("networkImplementation"),
        json!({ "cilium": {} })
    );
    assert_eq!(
        imported.output("master.maintenancePolicy.maintenanceWindows"),
        json!([
            window("monday", "15:00", "3h"),
            window("friday", "10:00", "4h30m")
        ])
    );
    assert_eq!(imported.output("master.publicIp"), false);
}

#[tokio::test]
async fn an_update_names_only_what_changed() {
    let world = world().await;
    let base = world.prerequisites().await;
    let other = world.account().await;
    let firewall = json!({ "networkId": base.network });
    let firewall = world.make("VpcSecurityGroup", firewall).await;
    let mut inputs = base.zonal();
    let mut cluster = world.up(CLUSTER, &inputs).await;
    let groups = |ids: Value| json!({ "master": { "securityGroupIds": ids } });
    let weekly = windows(json!([window("sunday", "01:00", "1h")]));
    for (patch, path) in [
        (json!({ "name": "renamed" }), "name"),
        (json!({ "description": "new" }), "description"),
        (json!({ "description": null }), "description"),
        (json!({ "labels": { "a": "b" } }), "labels"),
        (json!({ "labels": null }), "labels"),
        (json!({ "serviceAccountId": other }), "service_account_id"),
        (
            json!({ "nodeServiceAccountId": other }),
            "node_service_account_id",
        ),
        (
            json!({ "master": { "version": "1.33" } }),
            "master_spec.version.version",
        ),
        (groups(json!([firewall])), "master_spec.security_group_ids"),
        (groups(json!(null)), "master_spec.security_group_ids"),
        (
            json!({ "master": { "zonal": base.location(1) } }),
            "master_spec.locations",
        ),
        (
            json!({ "nodeIpv4CidrMaskSize": 25 }),
            "ip_allocation_policy.node_ipv4_cidr_mask_size",
        ),
        (weekly, "master_spec.maintenance_policy"),
        (windows(json!(null)), "master_spec.maintenance_policy"),
    ] {
        inputs = with(&inputs, patch);
        assert_eq!(
            cluster.up(inputs.clone()).await.unwrap(),
            Step::Update,
            "{path}"
        );
        let sent = world.sent::<k8s::UpdateClusterRequest>().pop().unwrap();
        assert_eq!(sent.update_mask.unwrap().paths, [path]);
        world.import(CLUSTER, cluster.id(), &inputs).await;
    }
}

#[tokio::test]
async fn a_secret_master_does_not_reset_what_it_leaves_out() {
    let world = world().await;
    let base = world.prerequisites().await;
    let inputs = |version: &str| {
        let mut inputs = base.zonal();
        inputs["master"] = secret(with(&inputs["master"], json!({ "version": version })));
        inputs
    };
    let mut cluster = world.up(CLUSTER, &inputs("1.31")).await;
    assert_eq!(cluster.up(inputs("1.32")).await.unwrap(), Step::Update);
    let sent = world.sent::<k8s::UpdateClusterRequest>().pop().unwrap();
    let paths = sent.update_mask.unwrap().paths;
    assert!(!paths.contains(&"master_spec.maintenance_policy".into()));
    assert!(!paths.contains(&"master_spec.locations".into()));
    assert_eq!(cluster.output("master.version"), "1.32");
}

#[tokio::test]
async fn only_what_the_api_cannot_change_replaces() {
    let world = world().await;
    let base = world.prerequisites().await;
    let inputs = base.zonal();
    let mut cluster = world.up(CLUSTER, &inputs).await;
    for patch in [
        json!({ "folderId": OTHER_FOLDER }),
        json!({ "networkId": unknown() }),
        json!({ "releaseChannel": "STABLE" }),
        json!({ "networkPolicyProvider": "CALICO" }),
        json!({ "networkImplementation": { "cilium": {} } }),
        json!({ "kmsProvider": { "keyId": "abj1" } }),
        json!({ "clusterIpv4Range": "10.200.0.0/16" }),
        json!({ "serviceIpv6Range": "fc01::/112" }),
        json!({ "master": { "publicIp": true } }),
        json!({ "master": { "zonal": null, "regional": { "region": "ru-central1" } } }),
    ] {
        let step = cluster.preview(with(&inputs, patch.clone())).await;
        assert_eq!(step.unwrap(), Step::Replace, "{patch}");
    }

    let chosen = json!({
        "folderId": FOLDER,
        "releaseChannel": "REGULAR",
        "clusterIpv4Range": cluster.output("clusterIpv4Range"),
        "nodeIpv4CidrMaskSize": 24,
        "master": { "version": cluster.output("master.version"), "publicIp": false },
    });
    let inputs = with(&inputs, chosen);
    assert_eq!(cluster.up(inputs.clone()).await.unwrap(), Step::Same);

    // The new cluster needs the old one's range.
    let inputs = with(&inputs, json!({ "releaseChannel": "STABLE" }));
    assert_eq!(cluster.up(inputs).await.unwrap(), Step::DeleteThenReplace);
    assert_eq!(world.count("Cluster"), 1);
}

#[tokio::test]
async fn a_regional_master_changes_a_subnet_in_place_and_keeps_those_that_the_cloud_chose() {
    let world = world().await;
    let base = world.prerequisites().await;
    let at = |locations: Value| {
        let patch = json!({ "master": { "regional": { "locations": locations } } });
        with(&base.regional(), patch)
    };
    let zones = json!(ZONES.map(|zone| json!({ "zone": zone })));
    let mut cluster = world.up(CLUSTER, &at(zones)).await;
    assert_eq!(cluster.up(base.regional()).await.unwrap(), Step::Same);

    let spare = async |at: usize| {
        let range = format!("10.{}.0.0/16", 50 + at);
        let inputs =
            json!({ "networkId": base.network, "zone": ZONES[at], "v4CidrBlocks": [range] });
        json!({ "zone": ZONES[at], "subnetId": world.make("VpcSubnet", inputs).await })
    };
    // With two subnets in the first zone, the cloud could not choose again.
    let (_, new) = (spare(0).await, spare(2).await);
    let moved = at(json!([{ "zone": ZONES[0] }, base.location(1), new]));
    assert_eq!(cluster.up(moved).await.unwrap(), Step::Update);
    assert_eq!(
        cluster.output("master.regional.locations"),
        json!([base.location(0), base.location(1), new])
    );
    assert_eq!(cluster.preview(base.zonal()).await.unwrap(), Step::Replace);
}

#[tokio::test]
async fn refresh_finds_drift_and_the_next_up_mends_it() {
    let world = world().await;
    let base = world.prerequisites().await;
    let inputs = with(
        &base.regional(),
        windows(json!([window("monday", "15:00", "3h")])),
    );
    let mut cluster = world.up(CLUSTER, &inputs).await;
    let before = world.yandex.get(cluster.id());
    world.yandex.change(cluster.id(), |held| {
        if let Resource::Cluster(held) = held {
            held.labels.insert("by".into(), "hand".into());
            let master = held.master.as_mut().unwrap();
            master
                .maintenance_policy
                .as_mut()
                .unwrap()
                .maintenance_window = None;
            master.locations.reverse();
        }
    });
    assert_eq!(cluster.refresh().await.unwrap(), Refresh::Drifted);
    assert_eq!(cluster.up(inputs.clone()).await.unwrap(), Step::Update);
    world.yandex.change(cluster.id(), |held| {
        if let Resource::Cluster(held) = held {
            held.master.as_mut().unwrap().locations.reverse();
        }
    });
    assert_eq!(world.yandex.get(cluster.id()), before);

    world.yandex.delete(cluster.id());
    assert_eq!(cluster.refresh().await.unwrap(), Refresh::Gone);
    assert_eq!(cluster.up(inputs).await.unwrap(), Step::Create);
}

#[tokio::test]
async fn a_range_that_overlaps_a_subnet_on_any_page_is_refused_before_creating() {
    let world = world().await;
    let base = world.prerequisites().await;
    let inputs = with(
        &base.zonal(),
        json!({ "serviceIpv4Range": "10.2.128.0/20" }),
    );
    let outcome = world.resource(CLUSTER).up(inputs).await;
    assert_fails(
        outcome,
        "`serviceIpv4Range` overlaps 10.2.0.0/16 of the subnet",
    );
    assert_eq!(world.sent::<k8s::CreateClusterRequest>(), []);
}

#[tokio::test]
async fn check_names_the_property_at_fault() {
    let world = world().await;
    let valid = json!({
        "networkId": unknown(),
        "serviceAccountId": unknown(),
        "nodeServiceAccountId": unknown(),
        "clusterIpv4Range": "10.96.0.0/12",
        "master": { "zonal": { "zone": ZONES[0], "subnetId": unknown() } },
    });
    let master = |patch: Value| json!({ "master": patch });
    let regional = |locations: Value| {
        master(json!({ "zonal": null, "regional": { "region": "r", "locations": locations } }))
    };
    let one = |day, start, length| windows(json!([window(day, start, length)]));
    let two = |a, b| windows(json!([window(a, "1:00", "1h"), window(b, "9:00", "1h")]));
    let list = "master.maintenancePolicy.maintenanceWindows";
    let [day, start, length] = ["day", "startTime", "duration"].map(|it| format!("{list}[0].{it}"));
    let cilium =
        json!({ "networkPolicyProvider": "CALICO", "networkImplementation": { "cilium": {} } });
    #[rustfmt::skip]
    let cases = [
        (master(json!({ "regional": { "region": "r" } })), "master", "not both"),
        (master(json!({ "zonal": null })), "master", "`zonal` or `regional`"),
        (master(json!({ "zonal": { "zone": null } })), "master.zonal.zone", "YC_ZONE"),
        (master(json!({ "externalV4Address": "1.2.3.4" })), "master.externalV4Address", "an output"),
        (master(json!({ "masterLogging": {} })), "master.masterLogging", "not a property"),
        (regional(json!([{ "subnetId": "s" }])), "master.regional.locations[0].zone", "required"),
        (regional(json!([{ "zone": "a" }, { "zone": "a" }])), "master.regional.locations[1].zone", "already"),
        (json!({ "serviceIpv4Range": "10.100.0.0/16" }), "serviceIpv4Range", "overlaps `clusterIpv4Range`"),
        (json!({ "clusterIpv6Range": "fc00::/7", "serviceIpv6Range": "fd00::/112" }), "serviceIpv6Range", "overlaps"),
        (json!({ "clusterIpv4Range": "10.96.0.1/16" }), "clusterIpv4Range", "write 10.96.0.0/16"),
        (json!({ "clusterIpv4Range": "fc00::/96" }), "clusterIpv4Range", "such as 10."),
        (json!({ "nodeIpv4CidrMaskSize": 23 }), "nodeIpv4CidrMaskSize", "24 to 28"),
        (json!({ "releaseChannel": "rapid" }), "releaseChannel", "RAPID"),
        (json!({ "networkPolicyProvider": "WEAVE" }), "networkPolicyProvider", "CALICO"),
        (cilium, "networkPolicyProvider", "Cilium"),
        (json!({ "kmsProvider": {} }), "kmsProvider", "keyId"),
        (json!({ "name": "Prod" }), "name", "lower-case"),
        (json!({ "labels": { "team": "A" } }), "labels", "\"team\""),
        (json!({ "description": "я".repeat(257) }), "description", "256"),
        (one("someday", "1:00", "1h"), &day, "monday"),
        (one("monday", "25:00", "1h"), &start, "HH:MM"),
        (one("monday", "1:00", "59m"), &length, "1h to 24h"),
        (two("", "monday"), list, "each have a `day`"),
        (two("monday", "MONDAY"), list, "two windows on monday"),
    ];
    let cluster = world.resource(CLUSTER);
    assert_refused(&cluster, &valid, cases).await;
    // An unknown may turn out to be nothing.
    for master in [
        unknown(),
        json!({ "zonal": { "zone": "a" }, "regional": unknown() }),
    ] {
        let mut inputs = valid.clone();
        inputs["master"] = master;
        assert_eq!(cluster.check(inputs).await.unwrap(), []);
    }
    assert!(world.yandex.control().log().is_empty());
}
