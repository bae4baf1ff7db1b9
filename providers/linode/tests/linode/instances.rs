//! `Instance`, when nothing goes wrong at Linode.

use std::time::Duration;

use pulumi_provider::Result;
use pulumi_provider::harness::{Refresh, Step, secret};
use serde_json::json;

use crate::cloud::{Cloud, GROUP, INSTANCE, assert_fails, group, run, server, with};

scenarios![
    only_a_new_disk_replaces_an_instance,
    keys_that_give_the_same_access_replace_nothing,
    an_image_needs_a_password_or_keys_only_to_make_a_disk,
    a_smaller_plan_shrinks_the_disk_only_if_allowed,
    drift_is_repaired_only_where_the_program_sets_a_value,
    an_import_has_an_empty_diff_though_linode_keeps_no_password,
];

async fn only_a_new_disk_replaces_an_instance(cloud: &Cloud) -> Result<()> {
    cloud
        .control()
        .set_operation_time(Duration::from_millis(20));
    let mut web = cloud.harness.resource(INSTANCE, "web");
    assert_eq!(web.up(server()).await?, Step::Create);
    let path = format!("linode/instances/{}", web.id());
    assert_eq!(web.output("status"), "running");
    assert_eq!(web.output("ipv4s"), cloud.get(&path)["ipv4"]);
    assert!(web.output("label").as_str().unwrap().starts_with("web-"));
    assert_eq!(web.up(server()).await?, Step::Same);

    let changes = json!({
        "label": "front",
        "tags": ["b", "a"],
        "type": "g6-standard-2",
        "region": "us-sea",
        "booted": false,
    });
    let changed = with(server(), changes);
    assert_eq!(web.up(changed.clone()).await?, Step::Update);
    let now = cloud.get(&path);
    let now = ["label", "tags", "type", "region", "status"].map(|field| &now[field]);
    let wanted = json!(["front", ["a", "b"], "g6-standard-2", "us-sea", "offline"]);
    assert_eq!(json!(now), wanted);
    assert_eq!(web.output("specs[0].memory").as_f64(), Some(4096.0));
    assert_eq!(web.output("ipv4s"), cloud.get(&path)["ipv4"]);

    let on = with(changed, json!({ "booted": true, "tags": [] }));
    assert_eq!(web.up(on.clone()).await?, Step::Update);
    assert_eq!(cloud.get(&path)["status"], "running");
    assert_eq!(cloud.get(&path)["tags"], json!([]));

    // A label that the program gives cannot be had twice, and one that we make up need not be.
    let rekeyed = with(on, json!({ "authorizedKeys": ["ssh-ed25519 AAAA"] }));
    assert_eq!(web.up(rekeyed).await?, Step::DeleteThenReplace);
    web.destroy().await?;
    web.up(server()).await?;
    let reimaged = with(server(), json!({ "image": "linode/debian13" }));
    assert_eq!(web.up(reimaged).await?, Step::Replace);
    web.destroy().await?;
    assert_eq!(cloud.linode.resources(), [""; 0]);
    Ok(())
}

async fn keys_that_give_the_same_access_replace_nothing(cloud: &Cloud) -> Result<()> {
    let keys = |base, keys: [&str; 2]| with(base, json!({ "authorizedKeys": keys }));
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(keys(server(), ["ssh-rsa A", "ssh-rsa B"])).await?;
    let same = keys(server(), ["ssh-rsa B\r\n", "ssh-rsa A"]);
    assert_eq!(web.up(same).await?, Step::Same);

    // With no image, a replacement would not get the keys either.
    let empty = json!({ "region": "us-east" });
    let mut spare = cloud.harness.resource(INSTANCE, "spare");
    spare.up(empty.clone()).await?;
    let unused = keys(empty, ["ssh-rsa A", "ssh-rsa B"]);
    assert_eq!(spare.up(unused).await?, Step::Same);
    Ok(())
}

async fn an_image_needs_a_password_or_keys_only_to_make_a_disk(cloud: &Cloud) -> Result<()> {
    let locked = json!({ "label": "web", "region": "us-east", "image": "linode/debian12" });
    let keys = |keys| with(locked.clone(), json!({ "authorizedKeys": keys }));
    let refusal = "needs a `rootPass` or `authorizedKeys`";
    let mut web = cloud.harness.resource(INSTANCE, "web");
    assert_fails(web.preview(locked.clone()).await, refusal);
    assert_fails(web.preview(keys(json!([]))).await, refusal);
    assert_eq!(web.up(keys(json!(["ssh-rsa A"]))).await?, Step::Create);

    // The replacement would have deleted the instance first.
    assert_fails(web.up(locked.clone()).await, refusal);
    assert_eq!(cloud.linode.resources().len(), 1);

    let mut imported = cloud.harness.resource(INSTANCE, "imported");
    imported.import(web.id(), locked).await
}

async fn a_smaller_plan_shrinks_the_disk_only_if_allowed(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(with(server(), json!({ "type": "g6-standard-2" })))
        .await?;
    assert_fails(web.up(server()).await, "type: The Linode has more disk");
    let shrunk = with(server(), json!({ "resizeDisk": true }));
    assert_eq!(web.up(shrunk).await?, Step::Update);
    assert_eq!(
        cloud.get(&cloud.linode.resources()[0])["type"],
        "g6-nanode-1"
    );
    Ok(())
}

async fn drift_is_repaired_only_where_the_program_sets_a_value(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    assert_eq!(web.refresh().await?, Refresh::Same);
    let path = format!("linode/instances/{}", web.id());

    // The program does not say whether it is on.
    cloud.other("POST", &format!("{path}/shutdown"), json!(null));
    assert_eq!(web.refresh().await?, Refresh::Same);
    assert_eq!(web.output("booted"), false);
    assert_eq!(web.up(server()).await?, Step::Same);

    let bigger = json!({ "type": "g6-standard-1" });
    cloud.other("PUT", &path, json!({ "tags": ["theirs"] }));
    assert_eq!(web.refresh().await?, Refresh::Drifted);
    web.ignore_changes(["tags"]);
    assert_eq!(web.up(with(server(), bigger.clone())).await?, Step::Update);
    assert_eq!(cloud.get(&path)["tags"], json!(["theirs"]));
    assert_eq!(cloud.get(&path)["status"], "offline");

    let nanode = json!({ "type": "g6-nanode-1" });
    cloud.other("POST", &format!("{path}/resize"), nanode);
    assert_eq!(web.refresh().await?, Refresh::Drifted);
    assert_eq!(web.up(with(server(), bigger)).await?, Step::Update);
    assert_eq!(cloud.get(&path)["type"], "g6-standard-1");

    cloud.other("DELETE", &path, json!(null));
    assert_eq!(web.refresh().await?, Refresh::Gone);
    Ok(())
}

async fn an_import_has_an_empty_diff_though_linode_keeps_no_password(cloud: &Cloud) -> Result<()> {
    let id = cloud.others_instance("theirs").to_string();
    let more = json!({ "label": "theirs", "placementGroupExternallyManaged": true });
    let inputs = with(server(), more);
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.import(&id, inputs.clone()).await?;
    assert_eq!(web.up(inputs).await?, Step::Same);
    Ok(())
}

#[tokio::test]
async fn a_wrong_or_unimplemented_input_is_refused_by_name() {
    run(async |cloud| {
        let empty = json!({ "region": "us-east" });
        for (token, base, name, value) in [
            (INSTANCE, server(), "backupsEnabled", json!(true)),
            (INSTANCE, server(), "placementGroup", json!({ "id": 1 })),
            (INSTANCE, server(), "label", json!("ab")),
            (INSTANCE, server(), "label", json!("a--b")),
            (INSTANCE, server(), "rootPass", secret("short")),
            (INSTANCE, empty, "booted", json!(true)),
            (GROUP, group("a"), "label", json!("zoë")),
            (GROUP, group("a"), "label", json!("a-")),
            (GROUP, group("a"), "placementGroupPolicy", json!("lax")),
        ] {
            let resource = cloud.harness.resource(token, "thing");
            let failures = resource.check(with(base, json!({ name: value }))).await?;
            let paths: Vec<_> = failures.iter().map(|f| f.path.to_string()).collect();
            assert_eq!(paths, [name]);
        }
        Ok(())
    })
    .await;
}
