//! `PlacementGroupAssignment`.

use fakes::kit::Fault;
use pulumi_provider::Result;
use pulumi_provider::harness::{Refresh, Step, unknown};
use serde_json::{Value, json};

use crate::cloud::{ASSIGNMENT, Cloud, assert_fails, with};

scenarios![
    a_move_leaves_one_group_before_it_joins_the_next,
    compliant_only_refuses_what_a_flexible_group_would_take,
    it_is_gone_with_its_instance_or_its_place,
    one_that_exists_is_imported_and_never_taken_over,
    lost_replies_assign_and_unassign_once,
];

fn inputs(group: &Value, linode: &Value) -> Value {
    json!({ "placementGroupId": group, "linodeId": linode })
}

fn group_of(cloud: &Cloud, linode: &Value) -> Value {
    cloud.get(&format!("linode/instances/{linode}"))["placement_group"]["id"].clone()
}

async fn a_move_leaves_one_group_before_it_joins_the_next(cloud: &Cloud) -> Result<()> {
    let (left, right) = (cloud.others_group("left"), cloud.others_group("right"));
    let web = cloud.others_instance("web");
    let mut place = cloud.harness.resource(ASSIGNMENT, "web");
    assert_eq!(place.up(inputs(&left, &web)).await?, Step::Create);
    assert_eq!(place.id(), format!("{left},{web}"));
    assert_eq!(group_of(cloud, &web), left);

    let plan = place.preview(inputs(&unknown(), &web)).await?;
    assert_eq!(plan, Step::DeleteThenReplace);
    assert_eq!(place.up(inputs(&right, &web)).await?, plan);
    assert_eq!(group_of(cloud, &web), right);

    place.destroy().await?;
    assert_eq!(group_of(cloud, &web), Value::Null);
    Ok(())
}

async fn compliant_only_refuses_what_a_flexible_group_would_take(cloud: &Cloud) -> Result<()> {
    cloud.linode.set_hosts(0);
    let (group, web) = (cloud.others_group("group"), cloud.others_instance("web"));
    let only = |only: bool| with(inputs(&group, &web), json!({ "compliantOnly": only }));
    let mut place = cloud.harness.resource(ASSIGNMENT, "web");
    assert_fails(place.up(only(true)).await, "would not be compliant");
    assert!(!place.exists());
    assert_eq!(place.up(only(false)).await?, Step::Create);

    cloud.control().clear_log();
    assert_eq!(place.up(only(true)).await?, Step::Update);
    assert_eq!(place.refresh().await?, Refresh::Same);
    assert_eq!(place.output("compliantOnly"), true);
    assert!(cloud.control().requests("POST *").is_empty());
    Ok(())
}

async fn it_is_gone_with_its_instance_or_its_place(cloud: &Cloud) -> Result<()> {
    let (group, web) = (cloud.others_group("group"), cloud.others_instance("web"));
    let mut place = cloud.harness.resource(ASSIGNMENT, "web");
    place.up(inputs(&group, &web)).await?;
    let unassign = format!("placement/groups/{group}/unassign");
    cloud.other("POST", &unassign, json!({ "linodes": [web] }));
    assert_eq!(place.refresh().await?, Refresh::Gone);

    assert_eq!(place.up(inputs(&group, &web)).await?, Step::Create);
    cloud.other("DELETE", &format!("linode/instances/{web}"), Value::Null);
    cloud.other("DELETE", &format!("placement/groups/{group}"), Value::Null);
    place.destroy().await
}

async fn one_that_exists_is_imported_and_never_taken_over(cloud: &Cloud) -> Result<()> {
    let (group, web) = (cloud.others_group("group"), cloud.others_instance("web"));
    let assign = format!("placement/groups/{group}/assign");
    cloud.other("POST", &assign, json!({ "linodes": [web] }));

    let (id, inputs) = (format!("{group},{web}"), inputs(&group, &web));
    let mut place = cloud.harness.resource(ASSIGNMENT, "web");
    assert_fails(place.up(inputs.clone()).await, &format!("import `{id}`"));
    assert_fails(place.import("1", inputs.clone()).await, "1234567,7654321");
    let inputs = with(inputs, json!({ "compliantOnly": true }));
    place.import(&id, inputs.clone()).await?;
    assert_eq!(place.up(inputs).await?, Step::Same);
    Ok(())
}

async fn lost_replies_assign_and_unassign_once(cloud: &Cloud) -> Result<()> {
    let (group, web) = (cloud.others_group("group"), cloud.others_instance("web"));
    for request in ["POST */assign", "POST */unassign"] {
        cloud.inject(request, Fault::Status(500));
        cloud.inject(request, Fault::DropReply);
    }
    let mut place = cloud.harness.resource(ASSIGNMENT, "web");
    place.up(inputs(&group, &web)).await?;
    assert_eq!(group_of(cloud, &web), group);
    place.destroy().await?;
    assert_eq!(group_of(cloud, &web), Value::Null);
    assert_eq!(cloud.control().requests("POST *").len(), 4);
    Ok(())
}
