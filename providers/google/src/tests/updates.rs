use pulumi_provider::harness::Step;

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
async fn a_reservation_is_resized_and_shared_in_place() -> Result<()> {
    let cloud = Cloud::new().await?;
    let shared = |count, project: &str| {
        let settings = json!({"shareType": "SPECIFIC_PROJECTS", "projectMap": {project: {"project": project}}});
        with(
            &reservation(count),
            json!({"name": "it", "shareSettings": settings}),
        )
    };
    let mut capacity = cloud
        .create("v1:Reservation", "it", shared(2, "111"))
        .await?;
    cloud.writes();
    assert_eq!(capacity.up(shared(5, "111")).await?, Step::Update);
    assert_eq!(cloud.writes(), ["POST resize"]);
    assert_eq!(capacity.output("specificReservation.assuredCount"), "5");

    assert_eq!(capacity.up(shared(5, "222")).await?, Step::Update);
    let patches = cloud.control().requests("PATCH *");
    let paths: Vec<_> = patches
        .iter()
        .filter_map(|it| it.query.split("paths=").nth(1))
        .collect();
    assert_eq!(
        paths,
        [
            "shareSettings.projectMap.111",
            "shareSettings.projectMap.222"
        ]
    );
    assert_eq!(
        cloud.held(&capacity)["shareSettings"]["projectMap"],
        json!({"222": {"projectId": "222"}})
    );
    Ok(())
}

#[tokio::test]
async fn other_types_are_updated_in_the_way_that_their_methods_describe() -> Result<()> {
    let cloud = Cloud::new().await?;
    let region = json!({"region": "us-central1"});
    let proxy = with(&region, json!({"urlMap": "a"}));
    let rule = |protocol| json!({"allowed": [{"ipProtocol": protocol}]});
    let labels = json!({"labels": {"a": "1", "b": "2"}});
    let policy = |most| json!({"autoscalingPolicy": {"maxNumReplicas": most}});
    let routing = json!({"routingConfig": {"routingMode": "GLOBAL"}});
    for (kind, inputs, change, write, pointer, value) in [
        (
            "v1:Network",
            json!({}),
            routing,
            "PATCH it",
            "/routingConfig/routingMode",
            json!("GLOBAL"),
        ),
        (
            "v1:Firewall",
            rule("tcp"),
            rule("udp"),
            "PATCH it",
            "/allowed/0/IPProtocol",
            json!("udp"),
        ),
        (
            "v1:Autoscaler",
            policy(1),
            policy(2),
            "PATCH autoscalers",
            "/autoscalingPolicy/maxNumReplicas",
            json!(2),
        ),
        (
            "v1:Instance",
            json!({"description": "a"}),
            json!({"description": null}),
            "PUT it",
            "/description",
            Json::Null,
        ),
        (
            "v1:Image",
            labels,
            json!({"labels": {"a": "3"}}),
            "POST setLabels",
            "/labels",
            json!({"a": "3"}),
        ),
        (
            "v1:Disk",
            json!({"sizeGb": 10}),
            json!({"sizeGb": 20}),
            "POST resize",
            "/sizeGb",
            json!("20"),
        ),
        (
            "v1:RegionDisk",
            region,
            json!({"provisionedIops": "9"}),
            "PATCH it",
            "/provisionedIops",
            json!("9"),
        ),
        (
            "v1:RegionTargetHttpProxy",
            proxy,
            json!({"urlMap": "b"}),
            "POST setUrlMap",
            "/urlMap",
            json!("b"),
        ),
    ] {
        let inputs = with(&inputs, json!({"name": "it"}));
        let mut resource = cloud.create(kind, "it", inputs.clone()).await?;
        cloud.writes();
        assert_eq!(
            resource.up(with(&inputs, change)).await?,
            Step::Update,
            "{kind}"
        );
        assert_eq!(cloud.writes(), [write], "{kind}");
        assert_eq!(
            cloud.held(&resource).pointer(pointer).unwrap_or_default(),
            &value,
            "{kind}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_change_that_compute_passes_over_is_an_error() -> Result<()> {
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
