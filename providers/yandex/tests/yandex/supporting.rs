//! The resources that a cluster needs.

use std::time::Duration;

use fakes::yandex::api::vpc;
use fakes::yandex::{FOLDER, OTHER_FOLDER, Resource};
use pulumi_provider::Provider;
use pulumi_provider::harness::{Harness, Refresh, Step, Subject};
use pulumi_resource_yandex::package;
use serde_json::{Value, json};

use crate::world::*;

const MEMBER: &str = "ResourcemanagerFolderIamMember";

/// Creates, updates, imports, repairs, moves and deletes a resource.
async fn life_cycle<P: Provider>(
    world: &World<P>,
    kind: &str,
    first: Value,
    patch: Value,
    moved: Step,
) {
    let before = world.yandex.held();
    let mut it = world.up(kind, &first).await;
    assert_eq!(it.output("folderId"), FOLDER);
    world.import(kind, it.id(), &first).await;

    let inputs = with(&with(&first, patch), json!({ "description": "Ещё" }));
    assert_eq!(it.up(inputs.clone()).await.unwrap(), Step::Update);
    assert_eq!(it.refresh().await.unwrap(), Refresh::Same);
    world.import(kind, it.id(), &inputs).await;

    world.yandex.set_description(it.id(), "by hand");
    assert_eq!(it.refresh().await.unwrap(), Refresh::Drifted);
    assert_eq!(it.up(inputs.clone()).await.unwrap(), Step::Update);
    assert_eq!(it.output("description"), "Ещё");

    // And back, which clears what the patch added.
    assert_eq!(it.up(first.clone()).await.unwrap(), Step::Update);
    world.import(kind, it.id(), &first).await;

    let inputs = with(&inputs, json!({ "folderId": OTHER_FOLDER }));
    assert_eq!(it.up(inputs.clone()).await.unwrap(), moved);
    world.import(kind, it.id(), &inputs).await;
    it.destroy().await.unwrap();
    assert_eq!(world.yandex.held(), before);
}

#[tokio::test]
async fn networks_accounts_and_keys_go_through_their_life() {
    let world = world().await;
    let labels = json!({ "labels": { "team": "web" } });
    life_cycle(
        &world,
        "VpcNetwork",
        json!({}),
        labels.clone(),
        Step::Update,
    )
    .await;
    let named = json!({ "name": "robot" });
    life_cycle(
        &world,
        "IamServiceAccount",
        named.clone(),
        json!({}),
        Step::DeleteThenReplace,
    )
    .await;
    let rotating = json!({ "rotationPeriod": "365d", "defaultAlgorithm": "AES_256" });
    life_cycle(
        &world,
        "KmsSymmetricKey",
        named,
        with(&labels, rotating),
        Step::Replace,
    )
    .await;
}

#[tokio::test]
async fn a_subnet_gives_up_its_range_before_it_is_replaced() {
    let world = world_with(json!({ "zone": ZONES[1] })).await;
    let network = world.make("VpcNetwork", json!({})).await;
    let first = json!({ "networkId": network, "v4CidrBlocks": ["10.1.0.0/24"] });
    let patch = json!({
        "v4CidrBlocks": ["10.1.0.0/24", "10.2.0.0/24"],
        "routeTableId": "enp1",
        "dhcpOptions": { "domainName": "corp", "domainNameServers": ["10.1.0.2"], "ntpServers": ["10.1.0.3"] },
    });
    life_cycle(&world, "VpcSubnet", first.clone(), patch, Step::Update).await;
    let mut subnet = world.up("VpcSubnet", &first).await;
    let step = subnet.up(with(&first, json!({ "zone": ZONES[0] }))).await;
    assert_eq!(step.unwrap(), Step::DeleteThenReplace);
    assert_eq!(
        world.sent::<vpc::CreateSubnetRequest>()[0].zone_id,
        ZONES[1]
    );
}

#[tokio::test]
async fn a_subnet_that_has_moved_with_its_network_is_not_moved_again() {
    let world = world().await;
    let mut network = world.up("VpcNetwork", &json!({})).await;
    let inputs =
        json!({ "networkId": network.id(), "zone": ZONES[0], "v4CidrBlocks": ["10.1.0.0/24"] });
    let mut subnet = world.up("VpcSubnet", &inputs).await;
    let moved = json!({ "folderId": OTHER_FOLDER });
    assert_eq!(network.up(moved.clone()).await.unwrap(), Step::Update);
    assert_eq!(subnet.up(with(&inputs, moved)).await.unwrap(), Step::Update);
    assert_eq!(subnet.output("folderId"), OTHER_FOLDER);
}

#[tokio::test]
async fn grants_on_one_folder_take_turns() {
    // Without retries, which would hide a collision.
    let world = world_with(json!({ "maxRetries": 0 })).await;
    (world.yandex.control()).set_operation_time(Duration::from_millis(50));
    let grant_and_revoke = async |role: &str| {
        let grant = json!({ "folderId": FOLDER, "role": role, "member": "userAccount:aje1" });
        world.up(MEMBER, &grant).await.destroy().await.unwrap();
    };
    tokio::join!(
        grant_and_revoke("a"),
        grant_and_revoke("b"),
        grant_and_revoke("c")
    );
    assert_eq!(world.yandex.control().peak_operations(), 1);
    assert_eq!(world.yandex.held(), []);
}

#[tokio::test]
async fn a_network_lists_its_subnets_from_every_page_and_cannot_go_before_them() {
    let world = world().await;
    let base = world.prerequisites().await;
    let mut network = world.import("VpcNetwork", &base.network, &json!({})).await;
    assert_eq!(network.output("subnetIds"), json!(base.subnets));
    assert_fails(network.destroy().await, "is in use by Subnet");
    assert!(network.exists());
}

#[tokio::test]
async fn security_rules_are_a_set_whatever_their_order_and_spelling() {
    let world = world().await;
    let network = world.make("VpcNetwork", json!({})).await;
    let peer = world
        .make("VpcSecurityGroup", json!({ "networkId": network }))
        .await;
    let mut ingresses = vec![
        json!({ "protocol": "tcp", "fromPort": 443, "toPort": 443, "v4CidrBlocks": ["0.0.0.0/0"] }),
        json!({ "protocol": "UDP", "fromPort": 0, "toPort": 1023, "securityGroupId": peer }),
        json!({ "protocol": "any", "predefinedTarget": "self_security_group", "labels": { "a/b": "c" } }),
    ];
    let egresses = json!([{ "protocol": "ICMP", "v6CidrBlocks": ["::/0"], "description": "ping" }]);
    let first = json!({ "networkId": network, "ingresses": ingresses });
    let patch = json!({ "egresses": egresses });
    life_cycle(
        &world,
        "VpcSecurityGroup",
        first.clone(),
        patch,
        Step::Update,
    )
    .await;

    let mut group = world.up("VpcSecurityGroup", &first).await;
    let sent = world
        .sent::<vpc::CreateSecurityGroupRequest>()
        .pop()
        .unwrap();
    let ports = sent
        .rule_specs
        .iter()
        .map(|it| it.ports.map(|it| (it.from_port, it.to_port)));
    assert_eq!(
        ports.collect::<Vec<_>>(),
        [Some((443, 443)), Some((0, 1023)), None]
    );
    ingresses[0] = json!({ "protocol": "TCP", "port": 443, "v4CidrBlocks": ["0.0.0.0/0"] });
    ingresses.reverse();
    let respelt = with(&first, json!({ "ingresses": ingresses }));
    assert_eq!(group.up(respelt).await.unwrap(), Step::Same);

    world.yandex.change(group.id(), |held| {
        if let Resource::SecurityGroup(held) = held {
            held.rules.iter_mut().for_each(|rule| rule.ports = None);
        }
    });
    assert_eq!(group.refresh().await.unwrap(), Refresh::Drifted);
    assert_eq!(group.up(first.clone()).await.unwrap(), Step::Update);
    world.import("VpcSecurityGroup", group.id(), &first).await;
}

#[tokio::test]
async fn a_member_leaves_the_rest_of_the_policy_alone() {
    let world = world().await;
    let grant =
        |role: &str| json!({ "folderId": FOLDER, "role": role, "member": "userAccount:aje1" });
    for role in ["a", "b", "c"] {
        world.make(MEMBER, grant(role)).await;
    }
    let mut member: Subject<_> = world.up(MEMBER, &grant("viewer")).await;
    assert_eq!(member.id(), format!("{FOLDER}/viewer/userAccount:aje1"));
    for separator in [" ", ",", "/"] {
        let id = member.id().replace('/', separator);
        let imported = world.import(MEMBER, &id, &grant("viewer")).await;
        assert_eq!(imported.id(), member.id());
    }
    let outcome = world.resource(MEMBER).import(FOLDER, grant("viewer")).await;
    assert_fails(outcome, "write `FOLDER ROLE TYPE:ID`");

    let patient = with(&grant("viewer"), json!({ "sleepAfter": 30 }));
    assert_eq!(member.up(patient).await.unwrap(), Step::Update);
    assert_eq!(member.up(grant("editor")).await.unwrap(), Step::Replace);
    world.yandex.delete(member.id());
    assert_eq!(member.refresh().await.unwrap(), Refresh::Gone);
    assert_eq!(member.up(grant("editor")).await.unwrap(), Step::Create);
    member.destroy().await.unwrap();
    let roles: Vec<_> = world.yandex.held().into_iter().map(|it| it.name).collect();
    assert_eq!(roles, ["a", "b", "c"]);
}

#[tokio::test]
async fn a_change_to_the_providers_folder_moves_nothing() {
    let world = world().await;
    let network = world.up("VpcNetwork", &json!({})).await;
    for folder in [OTHER_FOLDER, ""] {
        let config = config(&world.yandex, json!({ "folderId": folder }));
        let harness = Harness::new(package(), config).await.unwrap();
        let mut same = harness.resource(&token("VpcNetwork"), "it");
        let failures = same.check(json!({})).await.unwrap();
        assert_eq!(failures.len(), usize::from(folder.is_empty()));
        let (inputs, state) = (network.inputs().clone(), network.state().clone());
        same.restore(network.id(), inputs, state).unwrap();
        assert_eq!(same.up(json!({})).await.unwrap(), Step::Same);
    }
}

#[tokio::test]
async fn any_logical_name_gives_a_name_that_the_cloud_takes() {
    let world = world().await;
    let long = "x".repeat(80);
    for (logical, stem) in [
        ("webCluster_1", "webcluster-1-"),
        ("1st.app", "st-app-"),
        ("сеть", "r-"),
        (&long, "xx"),
    ] {
        let mut account = world.harness.resource(&token("IamServiceAccount"), logical);
        account.up(json!({})).await.unwrap();
        assert!(account.output("name").as_str().unwrap().starts_with(stem));
    }
}

#[tokio::test]
async fn check_names_the_property_at_fault() {
    let world = world().await;
    let subnet = json!({ "networkId": "n", "zone": "z", "v4CidrBlocks": ["10.0.0.0/8"] });
    let ranges = |ranges: Value| json!({ "v4CidrBlocks": ranges });
    #[rustfmt::skip]
    let cases = [
        (ranges(json!(["10.0.0.0/8", "10.1.0.0/16"])), "v4CidrBlocks", "overlap"),
        (ranges(json!(["10.0.0.0"])), "v4CidrBlocks", "such as"),
        (ranges(json!([])), "v4CidrBlocks", "from 1"),
        (json!({ "zone": null }), "zone", "YC_ZONE"),
        (json!({ "name": "a b" }), "name", "letters"),
    ];
    assert_refused(&world.resource("VpcSubnet"), &subnet, cases).await;

    let valid = json!({ "protocol": "TCP", "v4CidrBlocks": ["0.0.0.0/0"] });
    let rule = |patch: Value| json!({ "egresses": [with(&valid, patch)] });
    #[rustfmt::skip]
    let cases = [
        (rule(json!({ "port": 70000 })), "egresses[0].port", "65535"),
        (rule(json!({ "port": 1, "fromPort": 1, "toPort": 2 })), "egresses[0]", "or else"),
        (rule(json!({ "fromPort": 2 })), "egresses[0]", "toPort"),
        (rule(json!({ "securityGroupId": "g" })), "egresses[0]", "in one way"),
        (rule(json!({ "v4CidrBlocks": null })), "egresses[0]", "in one way"),
    ];
    let group = json!({ "networkId": "n" });
    assert_refused(&world.resource("VpcSecurityGroup"), &group, cases).await;

    #[rustfmt::skip]
    let cases = [
        (json!({ "defaultAlgorithm": "DES" }), "defaultAlgorithm", "AES_256_HSM"),
        (json!({ "rotationPeriod": "yearly" }), "rotationPeriod", "such as"),
    ];
    assert_refused(&world.resource("KmsSymmetricKey"), &json!({}), cases).await;

    let member = json!({ "folderId": "f", "role": "r", "member": "system:allUsers" });
    let cases = [(json!({ "member": "me@example.com" }), "member", "TYPE:ID")];
    assert_refused(&world.resource(MEMBER), &member, cases).await;
}
