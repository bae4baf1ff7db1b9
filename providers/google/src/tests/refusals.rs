//! A resource that holds data or an address is never replaced on a guess.

use pulumi_provider::harness::{Refresh, Step, unknown};

use super::*;

#[tokio::test]
async fn a_change_with_no_known_method_is_refused_in_the_preview() -> Result<()> {
    let boot = |size| json!({"disks": [{"initializeParams": {"diskSizeGb": size}}]});
    let key = |name| json!({"diskEncryptionKey": {"kmsKeyName": name}});
    #[rustfmt::skip]
    let cases = [
        ("Disk", json!({}), json!({"description": "new"}), "description"),
        ("Disk", json!({"sizeGb": 20}), json!({"sizeGb": 10}), "sizeGb"),
        ("Disk", json!({"sourceSnapshot": "a"}), json!({"sourceSnapshot": null}), "sourceSnapshot"),
        ("Disk", key("a"), key("b"), "diskEncryptionKey.kmsKeyName"),
        ("GlobalAddress", json!({}), json!({"description": "new"}), "description"),
        ("Instance", boot(10), boot(20), "disks[0].initializeParams.diskSizeGb"),
        ("Instance", json!({"name": "a"}), json!({"name": "b"}), "name"),
        ("Instance", json!({"networkInterfaces": [{}]}), json!({"networkInterfaces": [{}, {}]}), "networkInterfaces"),
        ("Snapshot", json!({}), json!({"chainName": "a"}), "chainName"),
    ];
    let cloud = Cloud::new().await?;
    for (kind, inputs, change, path) in cases {
        let mut resource = cloud
            .create(&format!("v1:{kind}"), "it", inputs.clone())
            .await?;
        let error = message(resource.preview(with(&inputs, change)).await);
        let command = format!(
            "pulumi up --replace 'urn:pulumi:test::test::google-native:compute/v1:{kind}::it'"
        );
        assert!(
            error.contains(&format!("`{path}`")) && error.contains(&command),
            "{error}"
        );
        assert!(!error.contains("deleteBeforeReplace"), "{error}");
    }
    Ok(())
}

#[tokio::test]
async fn a_refusal_stands_in_the_way_of_nothing_else() -> Result<()> {
    let cloud = Cloud::new().await?;
    let disk = |description| json!({"name": "it", "description": description});
    let mut resource = cloud.create("v1:Disk", "it", disk(json!("a"))).await?;
    assert_eq!(resource.preview(disk(unknown())).await?, Step::Update);

    (cloud.server).change(resource.id(), json!({"description": "b"}));
    assert_eq!(resource.refresh().await?, Refresh::Drifted);
    let error = message(resource.up(disk(json!("a"))).await);
    assert!(error.contains("`deleteBeforeReplace`"), "{error}");
    resource.ignore_changes(["description"]);
    assert_eq!(resource.up(disk(json!("a"))).await?, Step::Same);
    Ok(())
}

#[tokio::test]
async fn an_imported_disk_is_not_replaced_for_naming_its_images_family() -> Result<()> {
    let cloud = Cloud::new().await?;
    let family = json!({"sourceImage": "projects/debian-cloud/global/images/family/debian-12"});
    let disk = cloud.create("v1:Disk", "it", family.clone()).await?;
    let mut imported = cloud.resource("v1:Disk", "imported");
    message(imported.import(disk.id(), family.clone()).await);
    assert!(message(imported.up(family).await).contains("`sourceImage`"));
    assert_eq!(cloud.server.list(), [crate::links::relative(disk.id())]);
    Ok(())
}
