use pulumi_provider::harness::{IntoProperties, Refresh, Step, secret, unknown};
use pulumi_provider::{Asset, Result, Value};
use serde_json::json;

use crate::cloud::{DISK, SERVER, Tier, changes, cloud, harness, server};

#[tokio::test]
async fn changes_are_found_at_any_depth() -> Result<()> {
    let mut web = server().await;
    let old = json!({
        "image": "a", "ramGB": 4, "tags": ["x", "y"], "labels": {"a": "1", "b": "2"},
        "rules": [{"port": 1}, {"port": 2, "network": "n"}],
    });
    web.up(old.clone()).await?;
    let second = &old["rules"][1];
    for (name, value, expected) in [
        ("tags", json!(["y", "x"]), &[][..]),
        ("tags", json!(["x", "x"]), &["Update tags[1]"]),
        ("tier", json!("STANDARD"), &[]),
        ("zone", json!("north"), &[]),
        ("zone", json!("south"), &["Update zone!"]),
        ("ramGB", json!(8), &["Update ramGB"]),
        ("ramGB", json!(2), &["Update ramGB!"]),
        ("image", unknown(), &["Update image!"]),
        (
            "labels",
            json!({"a": "1", "c": "3"}),
            &["Delete labels.b", "Add labels.c"],
        ),
        (
            "labels",
            secret(json!({"a": "1", "c": "3"})),
            &["Update labels"],
        ),
        ("labels", unknown(), &["Update labels"]),
        ("rules", json!([{"port": 1, "except": []}, second]), &[]),
        (
            "rules",
            json!([{"port": 3}, second]),
            &["Update rules[0].port"],
        ),
        (
            "rules",
            json!([{"port": 1}, second, {"port": 3}]),
            &["Add rules[2]"],
        ),
        ("rules", json!([{"port": 1}]), &["Delete rules[1]!"]),
        ("rules", unknown(), &["Update rules!"]),
        ("note", json!({}), &["Add note"]),
    ] {
        let mut new = old.clone();
        new[name] = value;
        web.preview(new.clone()).await?;
        assert_eq!(changes(&web), expected, "{new}");
    }
    assert_eq!(cloud(|cloud| cloud.calls.clone()), ["create"]);
    Ok(())
}

#[tokio::test]
async fn a_preview_knows_what_it_can() -> Result<()> {
    let mut web = server().await;
    web.preview(json!({"image": "a", "rules": [{"port": unknown()}]}))
        .await?;
    let state = web.predicted();
    assert_eq!(
        [&state["image"], &state["kind"]],
        [&"a".into(), &"server".into()]
    );
    assert_eq!([&state["address"], &state["zone"]], [&Value::Unknown; 2]);

    web.up(json!({"image": "a", "name": "web"})).await?;
    let step = web
        .preview(json!({"image": "a", "name": "web", "ramGB": 1}))
        .await?;
    assert_eq!(step, Step::Update);
    let known = web
        .predicted()
        .iter()
        .filter(|(_, v)| !v.contains_unknown());
    assert_eq!(
        known
            .map(|(name, _)| name.as_str())
            .collect::<Vec<_>>()
            .join(" "),
        "address image kind labels name nameLength ramGB rules tags tier zone"
    );
    web.up(json!({"image": "a", "name": "other"})).await?;
    assert_eq!(web.predicted()["nameLength"], Value::Unknown);
    Ok(())
}

#[tokio::test]
async fn a_resource_with_a_fixed_name_goes_before_its_replacement_comes() -> Result<()> {
    let mut web = server().await;
    web.up(json!({"image": "a", "name": "one"})).await?;
    assert_eq!(
        web.up(json!({"image": "b", "name": "one"})).await?,
        Step::DeleteThenReplace
    );
    assert_eq!(
        web.up(json!({"image": "c", "name": "two"})).await?,
        Step::Replace
    );
    assert_eq!(
        cloud(|cloud| cloud.calls.join(", ")),
        "create, delete 10.0.0.1, create, create, delete 10.0.0.3"
    );
    Ok(())
}

#[tokio::test]
async fn without_an_update_every_change_replaces() -> Result<()> {
    let mut disk = harness().await.resource(DISK, "data");
    disk.up(json!({"size": 1})).await?;
    assert_eq!(disk.refresh().await?, Refresh::Same);
    assert_eq!(disk.up(json!({"size": 2})).await?, Step::Replace);
    for (text, step) in [
        ("a", Step::Replace),
        ("a", Step::Same),
        ("b", Step::Replace),
    ] {
        let mut inputs = json!({"size": 2}).into_properties()?;
        inputs.insert("content".into(), Asset::text(text).into());
        assert_eq!(disk.up(inputs).await?, step);
    }
    let error = disk.import("1", json!({})).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "`acme:index:Disk` cannot be imported or looked up"
    );
    disk.destroy().await
}

#[tokio::test]
async fn drift_is_found_and_mended() -> Result<()> {
    let mut web = server().await;
    let inputs =
        json!({"image": "a", "tags": ["y", "x"], "password": "hunter2", "rules": [{"port": 1}]});
    web.up(inputs.clone()).await?;
    let name = web.output("name");
    assert_eq!(web.refresh().await?, Refresh::Same);
    cloud(|cloud| {
        let args = &mut cloud.servers.get_mut("1").unwrap().args;
        (args.name, args.rules[0].port, args.zone) = ("mine".into(), 2, Some("east".into()));
        args.labels.insert("by".into(), "hand".into());
    });
    assert_eq!(web.refresh().await?, Refresh::Drifted);
    assert_eq!(web.up(inputs).await?, Step::Update);
    assert_eq!(
        changes(&web),
        ["Update name", "Delete labels.by", "Update rules[0].port"]
    );
    assert_eq!(
        [web.output("name"), web.output("password")],
        [name, json!("hunter2")]
    );

    cloud(|cloud| cloud.servers.clear());
    assert_eq!(web.refresh().await?, Refresh::Gone);
    Ok(())
}

#[tokio::test]
async fn the_clouds_own_spelling_is_no_drift() -> Result<()> {
    let mut web = server().await;
    web.up(json!({"image": "a", "name": "web"})).await?;
    let state = web.state().clone();
    let inputs = json!({"image": "A", "name": "web"});
    web.restore("1", inputs.clone(), state)?;
    assert_eq!(web.refresh().await?, Refresh::Same);
    assert_eq!(web.up(inputs).await?, Step::Same);
    Ok(())
}

#[tokio::test]
async fn an_ignored_change_is_left_as_it_is() -> Result<()> {
    let mut web = server().await;
    web.ignore_changes(["tier", "rules[*].port"]);
    web.up(json!({"image": "a", "rules": [{"port": 1}]}))
        .await?;
    cloud(|cloud| cloud.servers.get_mut("1").unwrap().args.tier = Tier::Fast);
    assert_eq!(web.refresh().await?, Refresh::Same);
    web.up(json!({"image": "a", "rules": [{"port": 2, "to": 9}]}))
        .await?;
    assert_eq!(changes(&web), ["Add rules[0].to"]);
    assert_eq!(web.output("tier"), "fast:local");
    Ok(())
}

#[tokio::test]
async fn an_import_has_an_empty_diff() -> Result<()> {
    let harness = harness().await;
    let mut inputs =
        json!({"image": "a", "tags": ["y", "x"], "password": "hunter2", "rules": [{"port": 1}]});
    harness.resource(SERVER, "web").up(inputs.clone()).await?;
    let mut found = harness.resource(SERVER, "found");
    found.import("servers/1", inputs.clone()).await?;
    assert_eq!(found.id(), "1");
    // From now on the password is known, so a change to it counts.
    inputs["password"] = json!("hunter3");
    assert_eq!(found.preview(inputs).await?, Step::Replace);

    let error = found.import("1", json!({"image": "b"})).await.unwrap_err();
    assert!(
        error.to_string().contains("[\"image\", \"tags[0]\""),
        "{error}"
    );
    Ok(())
}

#[tokio::test]
async fn the_state_alone_can_call_for_a_replacement() -> Result<()> {
    let mut web = server().await;
    web.up(json!({"image": "a"})).await?;
    cloud(|cloud| cloud.servers.get_mut("1").unwrap().kind = "wreck".into());
    assert_eq!(web.refresh().await?, Refresh::Drifted);
    assert_eq!(web.up(json!({"image": "a"})).await?, Step::Replace);
    Ok(())
}
