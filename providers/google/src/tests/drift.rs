use pulumi_provider::harness::{Refresh, Step};

use super::*;

#[tokio::test]
async fn refresh_finds_drift_and_the_next_up_undoes_it() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    let before = cloud.held(&fleet.group);
    let mut policies = before["autoHealingPolicies"].clone();
    policies[0]["initialDelaySec"] = 1.into();
    for drift in [
        json!({"targetSize": 9}),
        json!({"description": null}),
        json!({"autoHealingPolicies": policies}),
        json!({"namedPorts": [{"name": "a", "port": 1}, {"name": "b", "port": 2}]}),
        json!({"updatePolicy": {"maxUnavailable": {"fixed": 5}}}),
    ] {
        cloud.server.change(fleet.group.id(), drift.clone());
        assert_eq!(fleet.group.refresh().await?, Refresh::Drifted, "{drift}");
        assert_eq!(fleet.group.up(fleet.inputs.clone()).await?, Step::Update);
        let after = with(
            &cloud.held(&fleet.group),
            json!({"fingerprint": before["fingerprint"]}),
        );
        assert_eq!(after, before, "{drift}");
    }
    Ok(())
}

#[tokio::test]
async fn drift_outlives_an_update_of_something_else() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    cloud
        .server
        .change(fleet.group.id(), json!({"targetSize": 9}));
    let inputs = with(&fleet.inputs, json!({"description": "new"}));
    fleet.group.up(inputs.clone()).await?;
    assert_eq!(cloud.held(&fleet.group)["targetSize"], 9);
    assert_eq!(fleet.group.refresh().await?, Refresh::Drifted);

    fleet.group.ignore_changes(["targetSize"]);
    assert_eq!(fleet.group.up(inputs.clone()).await?, Step::Same);
    fleet.group.ignore_changes([]);
    fleet.group.up(inputs).await?;
    assert_eq!(cloud.held(&fleet.group)["targetSize"], 3);
    Ok(())
}

#[tokio::test]
async fn what_compute_decides_is_not_drift() -> Result<()> {
    let cloud = Cloud::new().await?;
    let family = json!({"sourceImage": "projects/debian-cloud/global/images/family/debian-12"});
    let mut disk = cloud.create("v1:Disk", "it", family.clone()).await?;
    assert!(
        !disk
            .output("sourceImage")
            .as_str()
            .unwrap()
            .contains("/family/")
    );
    cloud.server.change(
        disk.id(),
        json!({"architecture": "X86_64", "status": "RESTORING"}),
    );
    assert_eq!(disk.refresh().await?, Refresh::Same);
    assert_eq!(disk.output("status"), "RESTORING");
    assert_eq!(disk.up(family).await?, Step::Same);
    Ok(())
}

#[tokio::test]
async fn a_resource_that_someone_deleted_is_made_again() -> Result<()> {
    let cloud = Cloud::new().await?;
    let named = |count| with(&reservation(count), json!({"name": "it"}));
    let mut capacity = cloud.create("v1:Reservation", "it", named(1)).await?;
    cloud.server.delete(capacity.id());
    assert!(message(capacity.up(named(2)).await).contains("run `pulumi refresh`"));
    assert_eq!(capacity.refresh().await?, Refresh::Gone);
    assert_eq!(capacity.up(named(1)).await?, Step::Create);
    assert!(cloud.server.delete(capacity.id()));
    capacity.destroy().await
}
