//! `PlacementGroup` and `getPlacementGroups`.

use pulumi_provider::harness::{Refresh, Step};
use pulumi_provider::{Result, Value};
use serde_json::json;

use crate::cloud::{Cloud, GROUP, assert_fails, group, with};

scenarios![
    a_group_is_renamed_in_place_and_replaced_for_anything_else,
    drift_is_found_and_repaired,
    an_import_has_an_empty_diff,
    a_group_with_members_is_not_deleted,
    listing_reads_every_page,
];

async fn a_group_is_renamed_in_place_and_replaced_for_anything_else(cloud: &Cloud) -> Result<()> {
    let mut apart = cloud.harness.resource(GROUP, "apart");
    assert_eq!(apart.up(group("old")).await?, Step::Create);
    let path = format!("placement/groups/{}", apart.id());
    assert_eq!(cloud.get(&path)["placement_group_policy"], "strict");
    assert_eq!(apart.output("isCompliant"), true);
    assert_eq!(apart.up(group("old")).await?, Step::Same);

    assert_eq!(apart.up(group("new")).await?, Step::Update);
    assert_eq!(cloud.get(&path)["label"], "new");

    let flexible = with(group("new"), json!({ "placementGroupPolicy": "flexible" }));
    assert_eq!(apart.up(flexible).await?, Step::DeleteThenReplace);
    let moved = with(group("west"), json!({ "region": "us-sea" }));
    assert_eq!(apart.up(moved).await?, Step::Replace);
    let path = format!("placement/groups/{}", apart.id());
    assert_eq!(cloud.get(&path)["region"], "us-sea");
    assert_eq!(cloud.linode.resources(), [path]);

    apart.destroy().await?;
    assert_eq!(cloud.linode.resources(), [""; 0]);
    Ok(())
}

async fn drift_is_found_and_repaired(cloud: &Cloud) -> Result<()> {
    let mut apart = cloud.harness.resource(GROUP, "apart");
    apart.up(group("ours")).await?;
    assert_eq!(apart.refresh().await?, Refresh::Same);
    let path = format!("placement/groups/{}", apart.id());

    cloud.other("PUT", &path, json!({ "label": "theirs" }));
    assert_eq!(apart.refresh().await?, Refresh::Drifted);
    assert_eq!(apart.up(group("ours")).await?, Step::Update);
    assert_eq!(cloud.get(&path)["label"], "ours");

    cloud.other("DELETE", &path, json!(null));
    assert_eq!(apart.refresh().await?, Refresh::Gone);
    assert_eq!(apart.up(group("ours")).await?, Step::Create);

    cloud.other("DELETE", &cloud.linode.resources()[0], json!(null));
    apart.destroy().await
}

async fn an_import_has_an_empty_diff(cloud: &Cloud) -> Result<()> {
    let id = cloud.others_group("theirs").to_string();
    let inputs = with(
        group("theirs"),
        json!({ "placementGroupPolicy": "flexible" }),
    );
    let mut apart = cloud.harness.resource(GROUP, "apart");
    assert_fails(apart.import("../1", inputs.clone()).await, "is not an id");
    apart.import(&id, inputs.clone()).await?;
    assert_eq!(apart.up(inputs).await?, Step::Same);
    Ok(())
}

async fn a_group_with_members_is_not_deleted(cloud: &Cloud) -> Result<()> {
    let mut apart = cloud.harness.resource(GROUP, "apart");
    apart.up(group("ours")).await?;
    let member = cloud.others_instance("theirs");
    let assign = format!("placement/groups/{}/assign", apart.id());
    cloud.other("POST", &assign, json!({ "linodes": [member] }));

    apart.refresh().await?;
    assert_eq!(
        apart.output("members[0].linodeId").as_f64(),
        member.as_f64()
    );
    assert_fails(apart.destroy().await, "has Linodes in it");
    assert!(apart.exists());
    Ok(())
}

async fn listing_reads_every_page(cloud: &Cloud) -> Result<()> {
    let labels: Vec<_> = (0..1001).map(|n| format!("group-{n}")).collect();
    for label in &labels {
        cloud.others_group(label);
    }
    let token = "linode:index/getPlacementGroups:getPlacementGroups";
    let found = cloud.harness.invoke(token, json!({})).await?;
    let found = Value::Object(found).to_json()?;
    let found = found["placementGroups"].as_array().unwrap().iter();
    let found: Vec<_> = found
        .map(|group| group["label"].as_str().unwrap())
        .collect();
    assert_eq!(found, labels);
    assert_eq!(cloud.control().requests("GET *").len(), 3);

    let filtered = cloud.harness.invoke(token, json!({ "orderBy": "label" }));
    assert_fails(filtered.await, "orderBy");
    Ok(())
}
