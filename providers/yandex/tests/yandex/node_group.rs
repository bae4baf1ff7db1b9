//! `KubernetesNodeGroup`.

use fakes::yandex::Resource;
use fakes::yandex::api::k8s;
use pulumi_provider::harness::{Refresh, Step, unknown};
use serde_json::{Value, json};

use crate::world::*;

const GROUP: &str = "KubernetesNodeGroup";

fn least(cluster: &str) -> Value {
    json!({ "clusterId": cluster, "instanceTemplate": {}, "scalePolicy": { "fixedScale": {} } })
}

fn template(patch: Value) -> Value {
    json!({ "instanceTemplate": patch })
}

fn auto_scale(min: u32, initial: u32, max: u32) -> Value {
    let auto = json!({ "min": min, "initial": initial, "max": max });
    json!({ "scalePolicy": { "fixedScale": null, "autoScale": auto } })
}

#[tokio::test]
async fn each_input_is_updated_by_its_own_path_and_imported() {
    let world = world().await;
    let base = world.prerequisites().await;
    let newest = with(&base.zonal(), json!({ "master": { "version": "1.33" } }));
    let cluster = world.make("KubernetesCluster", newest).await;
    let mut inputs = with(&least(&cluster), json!({ "version": "1.32" }));
    let mut group = world.up(GROUP, &inputs).await;
    assert_eq!(group.output("instanceTemplate.resources.memory"), 4);

    let interface = json!([{ "subnetIds": base.subnets, "nat": true }]);
    let zones = json!([{ "zone": ZONES[1] }, { "zone": ZONES[0] }]);
    let night = json!([{ "day": "Sunday", "startTime": "2:00", "duration": "2h" }]);
    let upkeep = json!({ "autoUpgrade": false, "autoRepair": true, "maintenanceWindows": night });
    #[rustfmt::skip]
    let changes = [
        (json!({ "name": "workers" }), "name"),
        (json!({ "description": "new" }), "description"),
        (json!({ "labels": { "example.com/team": "web" } }), "labels"),
        (json!({ "nodeLabels": { "Role": "Web" } }), "node_labels"),
        (json!({ "nodeTaints": ["gpu=yes:NoSchedule", "spot:NoExecute"] }), "node_taints"),
        (json!({ "version": "1.33" }), "version"),
        (json!({ "maintenancePolicy": upkeep }), "maintenance_policy"),
        (json!({ "deployPolicy": { "maxExpansion": 5, "maxUnavailable": 0 } }), "deploy_policy.max_expansion"),
        (json!({ "deployPolicy": { "maxUnavailable": 1 } }), "deploy_policy.max_unavailable"),
        (json!({ "scalePolicy": { "fixedScale": { "size": 0 } } }), "scale_policy.fixed_scale.size"),
        (template(json!({ "networkInterfaces": interface })), "node_template.network_interface_specs"),
        (json!({ "allocationPolicy": { "locations": zones } }), "allocation_policy.locations"),
        (template(json!({ "platformId": "standard-v2" })), "node_template.platform_id"),
        (template(json!({ "metadata": { "ssh-keys": "me:key" } })), "node_template.metadata"),
        (template(json!({ "resources": { "memory": 1.5 } })), "node_template.resources_spec.memory"),
        (template(json!({ "resources": { "cores": 4 } })), "node_template.resources_spec.cores"),
        (template(json!({ "resources": { "coreFraction": 20 } })), "node_template.resources_spec.core_fraction"),
        (template(json!({ "resources": { "gpus": 1 } })), "node_template.resources_spec.gpus"),
        (template(json!({ "bootDisk": { "size": 64 } })), "node_template.boot_disk_spec.disk_size"),
        (template(json!({ "bootDisk": { "type": "network-ssd" } })), "node_template.boot_disk_spec.disk_type_id"),
        (template(json!({ "networkAccelerationType": "software_accelerated" })), "node_template.network_settings"),
        (template(json!({ "containerRuntime": { "type": "docker" } })), "node_template.container_runtime_settings.type"),
        (template(json!({ "schedulingPolicy": { "preemptible": true } })), "node_template.scheduling_policy.preemptible"),
        (template(json!({ "placementPolicy": { "placementGroupId": "fd81" } })), "node_template.placement_policy.placement_group_id"),
        (template(json!({ "placementPolicy": null })), "node_template.placement_policy.placement_group_id"),
    ];
    for (patch, path) in changes {
        inputs = with(&inputs, patch);
        assert_eq!(
            group.up(inputs.clone()).await.unwrap(),
            Step::Update,
            "{path}"
        );
        let sent = world.sent::<k8s::UpdateNodeGroupRequest>().pop().unwrap();
        assert_eq!(sent.update_mask.unwrap().paths, [path]);
    }
    assert_eq!(group.refresh().await.unwrap(), Refresh::Same);
    world.import(GROUP, group.id(), &inputs).await;

    // A new group is made with all of them at once.
    let inputs = with(
        &inputs,
        json!({ "allowedUnsafeSysctls": ["net.core.somaxconn"] }),
    );
    assert_eq!(
        group.up(inputs.clone()).await.unwrap(),
        Step::DeleteThenReplace
    );
    world.import(GROUP, group.id(), &inputs).await;
    let Some(Resource::NodeGroup(held)) = world.yandex.get(group.id()) else {
        panic!("there is no group");
    };
    let machine = held.node_template.unwrap();
    assert_eq!(machine.resources_spec.unwrap().memory, 3 << 29);
    assert_eq!(machine.boot_disk_spec.unwrap().disk_size, 64 << 30);
    assert_eq!(held.node_taints[1].effect(), k8s::taint::Effect::NoExecute);
    group.destroy().await.unwrap();
    assert_eq!(world.count("NodeGroup"), 0);
}

#[tokio::test]
async fn metadata_that_the_program_leaves_out_is_kept() {
    let world = world().await;
    let base = world.prerequisites().await;
    let inputs = least(&world.make("KubernetesCluster", base.zonal()).await);
    let keys = json!({ "ssh-keys": "me:key" });
    let by_hand = with(&inputs, template(json!({ "metadata": keys })));
    let id = world.make(GROUP, by_hand).await;

    let mut group = world.import(GROUP, &id, &inputs).await;
    let inputs = with(&inputs, template(json!({ "platformId": "standard-v2" })));
    assert_eq!(group.up(inputs.clone()).await.unwrap(), Step::Update);
    assert_eq!(group.output("instanceTemplate.metadata"), keys);

    let cleared = with(&inputs, template(json!({ "metadata": {} })));
    assert_eq!(group.up(cleared).await.unwrap(), Step::Update);
    assert_eq!(group.output("instanceTemplate.metadata"), json!({}));
}

#[tokio::test]
async fn turning_autoscaling_on_replaces_and_tuning_it_does_not() {
    let world = world().await;
    let base = world.prerequisites().await;
    let fixed = least(&world.make("KubernetesCluster", base.zonal()).await);
    let mut group = world.up(GROUP, &fixed).await;
    let resized = json!({ "scalePolicy": { "fixedScale": { "size": unknown() } } });
    let step = group.preview(with(&fixed, resized)).await;
    assert_eq!(step.unwrap(), Step::Update);
    let mut undecided = with(&fixed, auto_scale(0, 1, 3));
    undecided["scalePolicy"]["autoScale"]["max"] = unknown();
    assert_eq!(group.preview(undecided).await.unwrap(), Step::Replace);

    let step = group.up(with(&fixed, auto_scale(0, 1, 3))).await;
    assert_eq!(step.unwrap(), Step::Replace);
    let tuned = with(&fixed, auto_scale(1, 2, 9));
    assert_eq!(group.up(tuned.clone()).await.unwrap(), Step::Update);
    assert_eq!(group.output("scalePolicy"), tuned["scalePolicy"]);
}

#[tokio::test]
async fn check_names_the_property_at_fault() {
    let world = world().await;
    let both = json!({ "scalePolicy": { "autoScale": { "min": 1, "initial": 1, "max": 1 } } });
    let old_style =
        json!({ "allocationPolicy": { "locations": [{ "zone": "a", "subnetId": "s" }] } });
    #[rustfmt::skip]
    let cases = [
        (both, "scalePolicy", "not both"),
        (json!({ "scalePolicy": { "fixedScale": null } }), "scalePolicy", "`fixedScale` or"),
        (auto_scale(2, 1, 3), "scalePolicy.autoScale", "`initial`"),
        (json!({ "nodeTaints": ["a=b:Never"] }), "nodeTaints", "NoSchedule"),
        (template(json!({ "bootDisk": { "size": 5000 } })), "instanceTemplate.bootDisk.size", "4096"),
        (template(json!({ "nat": true })), "instanceTemplate.nat", "not a property"),
        (old_style, "allocationPolicy.locations[0].subnetId", "not a property"),
    ];
    assert_refused(&world.resource(GROUP), &least("cat1"), cases).await;
}
