use std::collections::BTreeSet;

use fakes::google::project_number;
use pulumi_provider::harness::{Refresh, Step};

use super::*;

#[tokio::test]
async fn each_change_to_a_group_goes_to_its_own_method() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    let changed = with(
        &fleet.inputs,
        json!({
            "targetSize": 30,
            "namedPorts": [{"name": "https", "port": 443}],
            "updatePolicy": {"type": "PROACTIVE", "maxSurge": {"percent": 20}},
        }),
    );
    assert_eq!(fleet.group.up(changed).await?, Step::Update);
    let patch: Json = serde_json::from_slice(&cloud.control().requests("PATCH *")[0].body)?;
    assert_eq!(
        patch["updatePolicy"],
        json!({"maxSurge": {"fixed": null, "percent": 20}})
    );
    assert!(patch["fingerprint"].is_string());
    assert_eq!(
        cloud.writes(),
        ["PATCH web", "POST setNamedPorts", "POST resize"]
    );
    let held = cloud.held(&fleet.group);
    assert_eq!(
        (&held["targetSize"], &held["namedPorts"][0]["port"]),
        (&json!(30), &json!(443))
    );
    assert_eq!(held["updatePolicy"]["maxSurge"], json!({"percent": 20}));
    Ok(())
}

#[tokio::test]
async fn what_is_removed_is_cleared() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    let removed = json!({
        "description": null, "autoHealingPolicies": null, "updatePolicy": null, "namedPorts": null,
        "versions": [{"instanceTemplate": fleet.needs[2].id()}],
    });
    assert_eq!(
        fleet.group.up(with(&fleet.inputs, removed)).await?,
        Step::Update
    );
    let held = cloud.held(&fleet.group);
    for path in [
        "/description",
        "/autoHealingPolicies",
        "/namedPorts",
        "/updatePolicy/maxSurge",
        "/versions/0/name",
    ] {
        assert_eq!(held.pointer(path), None, "{path}");
    }

    let check = &mut fleet.needs[3];
    assert_eq!(
        check
            .up(json!({"type": "TCP", "tcpHealthCheck": {}}))
            .await?,
        Step::Update
    );
    assert_eq!(cloud.held(check).get("httpHealthCheck"), None);
    Ok(())
}

#[tokio::test]
async fn a_reservation_is_shared_and_unshared_by_id_or_by_number() -> Result<()> {
    let cloud = Cloud::new().await?;
    let shared = |projects: &[&str]| {
        let entries = (projects.iter()).map(|it| (it.to_string(), json!({ "project": it })));
        let projects = serde_json::Map::from_iter(entries);
        let settings = json!({"shareType": "SPECIFIC_PROJECTS", "projectMap": projects});
        with(&reservation(1), json!({ "shareSettings": settings }))
    };
    let mut capacity = cloud
        .create("v1:Reservation", "it", shared(&["red", "blue"]))
        .await?;
    cloud.writes();
    let blue = project_number("blue");
    for (projects, requests) in [
        (vec!["blue"], 1),
        (vec!["blue", "green", "111"], 2),
        (vec![&blue, "222"], 3),
        (vec!["blue", "222"], 0),
    ] {
        assert_eq!(capacity.up(shared(&projects)).await?, Step::Update);
        let held = cloud.held(&capacity)["shareSettings"]["projectMap"].take();
        let held = BTreeSet::from_iter(held.as_object().unwrap().keys().cloned());
        assert_eq!(held, projects.into_iter().map(project_number).collect());
        assert_eq!(cloud.writes().len(), requests);
        assert_eq!(capacity.refresh().await?, Refresh::Same);
    }

    (cloud.server).change(
        capacity.id(),
        json!({"shareSettings": {"projectMap": {&blue: null}}}),
    );
    assert_eq!(capacity.refresh().await?, Refresh::Drifted);
    capacity.up(shared(&["blue", "222"])).await?;
    assert!(cloud.held(&capacity)["shareSettings"]["projectMap"][&blue].is_object());

    cloud.server.freeze("shareSettings");
    assert!(message(capacity.up(shared(&["222"])).await).contains("did not change"));
    Ok(())
}

#[tokio::test]
async fn a_reservation_gets_and_loses_a_time_to_live() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut capacity = cloud.create("v1:Reservation", "it", reservation(1)).await?;
    let after = json!({"deleteAfterDuration": {"seconds": "3600"}});
    let at = json!({"deleteAtTime": "2100-01-01T00:00:00Z"});
    for change in [&after, &at, &after, &json!({})] {
        let inputs = with(&reservation(1), change.clone());
        assert_eq!(capacity.up(inputs).await?, Step::Update, "{change}");
        let time = cloud.held(&capacity)["deleteAtTime"].take();
        assert_eq!(time.is_null(), *change == json!({}), "{change}");
        assert_eq!(time == at["deleteAtTime"], *change == at, "{change}");
        assert_eq!(capacity.refresh().await?, Refresh::Same);
    }
    Ok(())
}

/// A type, its inputs, a change to them, and the requests that make it.
#[rustfmt::skip]
fn changes_in_place() -> Vec<(&'static str, Json, Json, &'static str)> {
    let regional = |inputs| with(&inputs, json!({"region": "us-central1"}));
    let subnet = || regional(json!({"ipCidrRange": "10.0.1.0/24"}));
    let ranges = json!([{"rangeName": "pods", "ipCidrRange": "10.8.0.0/16"}]);
    let pool = || regional(json!({"instances": ["a", "b"], "healthChecks": ["a"]}));
    vec![
        ("Autoscaler", json!({}), json!({"autoscalingPolicy": {"maxNumReplicas": 2}}), "PATCH autoscalers"),
        ("Disk", json!({"sizeGb": 10}), json!({"sizeGb": "20"}), "POST resize"),
        ("Disk", json!({}), json!({"resourcePolicies": ["a"]}), "POST addResourcePolicies"),
        ("Disk", json!({"resourcePolicies": ["a"]}), json!({"resourcePolicies": null}), "POST removeResourcePolicies"),
        ("Disk", json!({"resourcePolicies": ["a"]}), json!({"resourcePolicies": ["b"]}), "POST removeResourcePolicies, POST addResourcePolicies"),
        ("Disk", json!({}), json!({"licenses": ["a"]}), "PATCH it"),
        ("Firewall", json!({}), json!({"sourceTags": ["a"]}), "PATCH it"),
        ("Image", json!({"labels": {"a": "1", "b": "2"}}), json!({"labels": {"a": "3"}}), "POST setLabels"),
        ("Instance", json!({"description": "a"}), json!({"description": null}), "PUT it"),
        ("Network", json!({}), json!({"enableUlaInternalIpv6": true, "mtu": 1500}), "PATCH it, PATCH it"),
        ("Network", json!({"autoCreateSubnetworks": true}), json!({"autoCreateSubnetworks": false}), "POST switchToCustomMode"),
        ("NodeGroup", json!({"initialNodeCount": 1, "nodeTemplate": "a"}), json!({"nodeTemplate": "b"}), "POST setNodeTemplate"),
        ("RegionDisk", regional(json!({})), json!({"provisionedIops": "9", "provisionedThroughput": "9"}), "PATCH it"),
        ("RegionTargetHttpProxy", regional(json!({"urlMap": "a"})), json!({"urlMap": "b"}), "POST setUrlMap"),
        ("StoragePool", json!({"poolProvisionedCapacityGb": "1"}), json!({"labels": {"a": "1"}}), "PATCH it"),
        ("Subnetwork", subnet(), json!({"ipCidrRange": "10.0.0.0/20"}), "POST expandIpCidrRange"),
        ("Subnetwork", subnet(), json!({"secondaryIpRanges": ranges, "logConfig": {"enable": true, "flowSampling": 0.5}}), "PATCH it, PATCH it"),
        ("Subnetwork", with(&subnet(), json!({"secondaryIpRanges": ranges})), json!({"secondaryIpRanges": null}), "PATCH it"),
        ("TargetHttpsProxy", json!({"urlMap": "a"}), json!({"urlMap": "b"}), "POST setUrlMap"),
        ("TargetPool", pool(), json!({"instances": ["b", "c"]}), "POST addInstance, POST removeInstance"),
        ("TargetPool", pool(), json!({"healthChecks": ["b"]}), "POST removeHealthCheck, POST addHealthCheck"),
        ("TargetPool", pool(), json!({"backupPool": "b", "failoverRatio": 0.5}), "POST setBackup"),
        ("TargetSslProxy", json!({"service": "a"}), json!({"service": "b"}), "POST setBackendService"),
        ("TargetTcpProxy", json!({"service": "a"}), json!({"service": "b"}), "POST setBackendService"),
    ]
}

#[tokio::test]
async fn each_change_goes_to_the_method_that_makes_it() -> Result<()> {
    let mut wrong = Vec::new();
    for (kind, inputs, change, writes) in changes_in_place() {
        let cloud = Cloud::new().await?;
        let inputs = with(&inputs, json!({"name": "it"}));
        let mut resource = cloud
            .create(&format!("v1:{kind}"), "it", inputs.clone())
            .await?;
        cloud.writes();
        let step = resource.up(with(&inputs, change.clone())).await;
        let (held, sent) = (cloud.held(&resource), cloud.writes().join(", "));
        let is_made = (change.as_object().unwrap().iter()).all(|(key, it)| held[key] == *it);
        if !(matches!(step, Ok(Step::Update)) && is_made && sent == writes) {
            wrong.push(format!("{kind} {change}: {step:?} by {sent}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    Ok(())
}

#[tokio::test]
async fn a_pool_keeps_the_instances_that_a_group_adds() -> Result<()> {
    let cloud = Cloud::new().await?;
    let pool = |name: &str| json!({"region": "us-central1", "instances": [name]});
    let mut resource = cloud.create("v1:TargetPool", "it", pool("a")).await?;
    (cloud.server).change(resource.id(), json!({"instances": ["member", "a"]}));
    assert_eq!(resource.refresh().await?, Refresh::Same);
    assert_eq!(resource.up(pool("b")).await?, Step::Update);
    assert_eq!(cloud.held(&resource)["instances"], json!(["member", "b"]));
    Ok(())
}

#[tokio::test]
async fn a_change_that_compute_ignores_is_an_error() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut service = cloud
        .create("v1:BackendService", "it", json!({"timeoutSec": 10}))
        .await?;
    cloud.server.freeze("timeoutSec");
    for _ in 0..2 {
        let error = message(service.up(json!({"timeoutSec": 20})).await);
        assert!(error.contains("did not change `timeoutSec`"), "{error}");
    }
    service.up(json!({"timeoutSec": 10})).await?;
    Ok(())
}
