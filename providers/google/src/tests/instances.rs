use pulumi_provider::harness::{Refresh, Step};

use super::*;

fn boot(image: &str) -> Json {
    json!({"boot": true, "initializeParams": {"sourceImage": image}})
}

fn instance(disks: Json) -> Json {
    json!({"machineType": "small", "disks": disks, "networkInterfaces": [{"accessConfigs": [{}]}]})
}

/// The action that the last update allowed.
fn allowed_action(cloud: &Cloud) -> String {
    let query = cloud.control().requests("PUT *").pop().unwrap().query;
    let action = query.split("mostDisruptiveAllowedAction=").nth(1);
    action.unwrap_or_default().to_owned()
}

#[tokio::test]
async fn an_instance_restarts_only_for_a_change_that_needs_it() -> Result<()> {
    let cloud = Cloud::new().await?;
    let inputs = instance(json!([boot("a")]));
    let mut vm = cloud.create("v1:Instance", "it", inputs.clone()).await?;
    let inputs = with(&inputs, json!({"description": "new"}));
    vm.up(inputs.clone()).await?;
    assert_eq!(allowed_action(&cloud), "REFRESH");
    assert!(cloud.harness.logs().is_empty());

    let larger = with(&inputs, json!({"machineType": "large"}));
    assert_eq!(vm.preview(larger.clone()).await?, Step::Update);
    assert!(cloud.harness.logs()[0].1.contains("may restart"));
    vm.up(larger).await?;
    assert_eq!(allowed_action(&cloud), "RESTART");
    assert_eq!(cloud.held(&vm)["machineType"], "large");
    Ok(())
}

#[tokio::test]
async fn an_update_keeps_addresses_and_the_disks_that_others_attached() -> Result<()> {
    let cloud = Cloud::new().await?;
    let made = |size: &str| json!({"initializeParams": {"diskSizeGb": size}});
    let first = instance(json!([boot("a"), made("10"), made("20")]));
    let mut vm = cloud.create("v1:Instance", "it", first).await?;
    let mut before = cloud.held(&vm);
    let volume = json!({"source": "volume", "deviceName": "volume", "mode": "READ_ONLY"});
    before["disks"].as_array_mut().unwrap().push(volume);
    before["networkInterfaces"][0]["accessConfigs"][0]["natIP"] = "198.51.100.1".into();
    cloud.server.change(vm.id(), before.clone());
    assert_eq!(vm.refresh().await?, Refresh::Same);

    let data = json!({"source": "data", "deviceName": "data", "mode": "READ_WRITE"});
    let mut second = instance(json!([boot("a"), made("20")]));
    vm.up(second.clone()).await?;
    second["disks"].as_array_mut().unwrap().push(data.clone());
    second["networkInterfaces"][0]["stackType"] = "IPV4_IPV6".into();
    assert_eq!(vm.up(second).await?, Step::Update);

    let (held, disks) = (cloud.held(&vm), &before["disks"]);
    assert_eq!(held["disks"], json!([disks[0], disks[2], data, disks[3]]));
    let interface = with(
        &before["networkInterfaces"][0],
        json!({"stackType": "IPV4_IPV6"}),
    );
    assert_eq!(held["networkInterfaces"], json!([interface]));
    Ok(())
}

#[tokio::test]
async fn a_disk_that_someone_detached_does_not_cost_the_instance() -> Result<()> {
    let cloud = Cloud::new().await?;
    let first = instance(json!([boot("a"), {"source": "data"}]));
    let mut vm = cloud.create("v1:Instance", "it", first).await?;
    let disks = json!([cloud.held(&vm)["disks"][0]]);
    cloud.server.change(vm.id(), json!({ "disks": disks }));
    assert_eq!(vm.refresh().await?, Refresh::Drifted);
    assert_eq!(vm.up(instance(json!([boot("a")]))).await?, Step::Same);

    // Another image does need a new instance, whatever else happens to the list.
    let other = instance(json!([boot("b"), {"source": "data"}]));
    assert_eq!(vm.up(other).await?, Step::Replace);
    Ok(())
}
