use fakes::kit::Fault;
use pulumi_provider::Value;
use pulumi_provider::harness::{Refresh, Step, unknown};

use super::*;

#[tokio::test]
async fn a_group_and_what_it_needs_come_and_go() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    let path = format!("projects/{PROJECT}/regions/us-central1/instanceGroupManagers/web");
    assert_eq!(
        fleet.group.id(),
        format!("https://www.googleapis.com/compute/alpha/{path}")
    );
    assert_eq!(fleet.group.output("selfLink"), fleet.group.id());
    assert_eq!(fleet.group.output("project"), PROJECT);
    assert_eq!(fleet.group.output("status.isStable"), true);
    assert_eq!(cloud.held(&fleet.group)["namedPorts"][0]["port"], 8080);

    let in_use = message(fleet.needs[1].destroy().await);
    assert!(
        in_use.contains("already being used by") && in_use.contains(&path),
        "{in_use}"
    );
    for resource in [&mut fleet.group]
        .into_iter()
        .chain(fleet.needs.iter_mut().rev())
    {
        assert_eq!(resource.refresh().await?, Refresh::Same);
        resource.destroy().await?;
    }
    assert_eq!(cloud.server.list(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_change_to_what_is_immutable_replaces() -> Result<()> {
    let cloud = Cloud::new().await?;
    let larger = json!({"specificReservation": {"count": "1", "instanceProperties": {"machineType": "n2-standard-8"}}});
    let zones = json!({"distributionPolicy": {"zones": [{"zone": "zones/us-central1-b"}]}});
    let region = json!({"region": "us-central1"});
    let group = with(&region, json!({"targetSize": 1}));
    for (kind, inputs, change) in [
        (
            "v1:NodeTemplate",
            nodes(),
            json!({"nodeAffinityLabels": {"team": "b"}}),
        ),
        (
            "v1:NodeTemplate",
            nodes(),
            json!({"nodeAffinityLabels": null}),
        ),
        (
            "v1:NodeTemplate",
            nodes(),
            json!({"region": "europe-west4"}),
        ),
        ("v1:Reservation", reservation(1), larger),
        (
            "v1:Reservation",
            reservation(1),
            json!({"description": "new"}),
        ),
        ("v1:Firewall", json!({}), json!({"direction": "EGRESS"})),
        (
            "v1:RegionBackendService",
            region.clone(),
            json!({"network": "a"}),
        ),
        (
            "v1:Subnetwork",
            with(&region, json!({"ipCidrRange": "10.0.0.0/24"})),
            json!({"ipCidrRange": "10.1.0.0/20"}),
        ),
        (
            "v1:Disk",
            json!({"type": "pd-ssd"}),
            json!({"type": "pd-balanced"}),
        ),
        (GROUP, group, zones),
    ] {
        let mut resource = cloud.create(kind, "it", inputs.clone()).await?;
        let old = resource.id().to_owned();
        assert_eq!(
            resource.up(with(&inputs, change.clone())).await?,
            Step::Replace,
            "{change}"
        );
        assert!(cloud.server.get(&old).is_none() && cloud.server.get(resource.id()).is_some());
    }
    Ok(())
}

#[tokio::test]
async fn a_name_that_stays_is_freed_first_and_made_anew() -> Result<()> {
    let cloud = Cloud::new().await?;
    let first = with(&nodes(), json!({"name": "hosts"}));
    let second = with(&first, json!({"description": "b"}));
    let mut hosts = cloud
        .create("v1:NodeTemplate", "hosts", first.clone())
        .await?;
    assert_eq!(hosts.up(second).await?, Step::DeleteThenReplace);
    assert_eq!(hosts.up(first.clone()).await?, Step::DeleteThenReplace);
    assert_eq!(cloud.held(&hosts)["description"], Json::Null);
    assert_eq!(
        hosts.up(with(&first, json!({"name": "other"}))).await?,
        Step::Replace
    );
    assert_eq!(cloud.server.list().len(), 1);
    Ok(())
}

#[tokio::test]
async fn other_ways_to_say_the_same_are_no_change() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    let link = format!(
        "https://compute.googleapis.com/compute/beta/projects/{PROJECT}/global/networks/net"
    );
    for network in [link.as_str(), crate::links::relative(&link), "net"] {
        assert_eq!(fleet.needs[1].up(template(network)).await?, Step::Same);
    }
    let mut hosts = cloud.create("v1:NodeTemplate", "hosts", nodes()).await?;
    let spelt_out = json!({
        "region": hosts.output("region"),
        "cpuOvercommitType": "NONE",
        "serverBinding": {"type": "RESTART_NODE_ON_ANY_SERVER"},
        "accelerators": [],
        "description": "",
    });
    assert_eq!(hosts.up(with(&nodes(), spelt_out)).await?, Step::Same);
    assert_eq!(hosts.up(nodes()).await?, Step::Same);
    Ok(())
}

#[tokio::test]
async fn a_preview_sends_nothing_and_keeps_links_known() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    let resized = with(&fleet.inputs, json!({"targetSize": unknown()}));
    assert_eq!(fleet.group.preview(resized).await?, Step::Update);
    assert_eq!(fleet.group.predicted()["selfLink"], fleet.group.id().into());
    assert_eq!(fleet.group.predicted()["status"], Value::Unknown);
    assert_eq!(
        fleet.needs[1]
            .preview(json!({"properties": unknown()}))
            .await?,
        Step::Replace
    );
    assert_eq!(fleet.needs[1].predicted()["selfLink"], Value::Unknown);
    assert!(cloud.control().log().is_empty());
    Ok(())
}

#[tokio::test]
async fn an_import_has_no_diff_with_the_program_that_made_the_resource() -> Result<()> {
    let cloud = Cloud::new().await?;
    let fleet = Fleet::new(&cloud).await?;
    let hosts = cloud.create("v1:NodeTemplate", "hosts", nodes()).await?;
    let capacity = cloud.create("v1:Reservation", "it", reservation(2)).await?;
    let (name, template) = (capacity.output("name"), template("global/networks/net"));
    cloud.writes();
    for (kind, id, inputs) in [
        (GROUP, fleet.group.id(), fleet.inputs.clone()),
        (
            GROUP,
            "regions/us-central1/instanceGroupManagers/web",
            fleet.inputs.clone(),
        ),
        ("v1:Network", "net", json!({"autoCreateSubnetworks": true})),
        ("v1:InstanceTemplate", fleet.needs[1].id(), template),
        ("v1:HealthCheck", fleet.needs[3].id(), health_check()),
        (
            "v1:NodeTemplate",
            crate::links::relative(hosts.id()),
            nodes(),
        ),
        ("v1:Reservation", name.as_str().unwrap(), reservation(2)),
    ] {
        let mut imported = cloud.resource(kind, "imported");
        imported.import(id, inputs).await?;
        assert_eq!(imported.output("selfLink"), imported.id());
    }
    assert_eq!(cloud.writes(), [""; 0]);

    let mut wrong = cloud.resource("v1:Reservation", "wrong");
    assert!(message(wrong.import(capacity.id(), reservation(3)).await).contains("count"));
    for id in [hosts.id(), "", "..", "zones/z/reservations/a/b"] {
        let error = message(wrong.import(id, json!({})).await);
        assert!(error.contains("is not the id of a Reservation"), "{error}");
    }
    Ok(())
}

#[tokio::test]
async fn secrets_stay_secret_in_state_diffs_and_errors() -> Result<()> {
    let cloud = Cloud::new().await?;
    let inputs = json!({"certificate": "public", "privateKey": "the-private-key"});
    let mut certificate = cloud
        .create("v1:SslCertificate", "it", inputs.clone())
        .await?;
    assert!(certificate.inputs()["privateKey"].contains_secret());
    assert_eq!(certificate.refresh().await?, Refresh::Same);
    let mut imported = cloud.resource("v1:SslCertificate", "imported");
    imported.import(certificate.id(), inputs).await?;

    let labelled = |key: &str| {
        with(
            &nodes(),
            json!({"nodeAffinityLabels": secret(json!({key: "hunter2"}))}),
        )
    };
    let mut hosts = cloud
        .create("v1:NodeTemplate", "hosts", labelled("key"))
        .await?;
    cloud.server.change(
        hosts.id(),
        json!({"nodeAffinityLabels": {"key": "changed"}}),
    );
    assert_eq!(hosts.refresh().await?, Refresh::Drifted);
    assert!(!format!("{:?}{:?}", hosts.state(), hosts.inputs()).contains("changed"));
    assert_eq!(hosts.preview(labelled("other")).await?, Step::Replace);
    let paths: Vec<_> = hosts
        .changes()
        .iter()
        .map(|it| it.path.to_string())
        .collect();
    assert_eq!(paths, ["nodeAffinityLabels"]);

    let mut plain = cloud.create("v1:NodeTemplate", "plain", nodes()).await?;
    let hidden = with(&nodes(), json!({"nodeType": secret("n2-node-80-640")}));
    assert_eq!(plain.up(hidden).await?, Step::Update);
    assert!(plain.state()["nodeType"].contains_secret());

    let missing = secret(format!("projects/{PROJECT}/global/networks/hidden"));
    let error = message(
        cloud
            .create("v1:Firewall", "it", json!({"network": missing}))
            .await,
    );
    assert!(error.contains("'[secret]' was not found"), "{error}");
    Ok(())
}

#[tokio::test]
async fn functions_get_one_resource_and_list_every_page() -> Result<()> {
    let cloud = Cloud::new().await?;
    for name in ["a", "b", "c", "d", "e"] {
        let inputs = with(&reservation(1), json!({"name": name}));
        cloud.create("v1:Reservation", name, inputs).await?;
    }
    cloud.server.set_page_size(2);
    let invoke = async |name: &str, args| {
        let result = cloud
            .harness
            .invoke(&format!("google-native:{name}"), args)
            .await?;
        Result::<Json>::Ok(Value::Object(result).revealed().to_json()?)
    };
    let all = invoke("compute/v1:listReservations", json!({})).await?;
    let names: Vec<_> = all["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["name"])
        .collect();
    assert_eq!(names, ["a", "b", "c", "d", "e"]);
    assert_eq!(cloud.control().requests("GET */reservations").len(), 3);
    let none = invoke("compute/v1:listReservations", json!({"filter": "name = z"})).await?;
    assert_eq!(none, json!({"items": []}));

    let get = "compute/v1:getReservation";
    assert_eq!(
        invoke(get, json!({"reservation": "c"})).await?,
        all["items"][2]
    );
    assert!(message(invoke(get, json!({"reservation": "z"})).await).contains("was not found"));
    assert!(message(invoke(get, json!({"reservation": "c", "size": 1})).await).contains("size"));
    assert_eq!(
        invoke("authorization:getClientConfig", json!({})).await?["project"],
        PROJECT
    );
    assert_eq!(
        invoke("authorization:getClientToken", json!({})).await?["accessToken"],
        ACCESS_TOKEN
    );
    Ok(())
}

#[tokio::test]
async fn two_hundred_creates_are_under_way_at_once() -> Result<()> {
    let cloud = Cloud::new().await?;
    cloud
        .control()
        .inject("POST */nodeTemplates", 200, Fault::HangOperation);
    let mut creates = tokio::task::JoinSet::new();
    for index in 0..200 {
        let mut hosts = cloud.resource("v1:NodeTemplate", &format!("hosts-{index}"));
        creates.spawn(async move { hosts.up(nodes()).await });
    }
    cloud.seen("POST */nodeTemplates", 200).await;
    cloud.control().release();
    for created in creates.join_all().await {
        created?;
    }
    assert_eq!(
        (cloud.control().peak_operations(), cloud.server.list().len()),
        (200, 200)
    );
    Ok(())
}
