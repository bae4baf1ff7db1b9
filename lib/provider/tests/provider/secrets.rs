use pulumi_provider::harness::{Harness, Step, secret};
use pulumi_provider::{Result, Value};
use serde_json::json;

use crate::cloud::{DISK, Fault, SERVER, changes, cloud, harness, package, server};

fn shown(value: &Value) -> String {
    format!("{value:?}")
}

#[tokio::test]
async fn secrecy_reaches_the_state_and_survives_a_refresh() -> Result<()> {
    let mut web = server().await;
    web.up(json!({
        "name": secret("web"), "image": secret("private"), "password": "hunter2", "ramGB": secret(2),
        "tags": ["z", secret("a")], "rules": [{"port": 1, "key": secret("k")}],
    }))
    .await?;
    for _ in 0..2 {
        let state = web.state();
        for name in [
            "name",
            "nameLength",
            "image",
            "summary",
            "password",
            "ramGB",
            "tags",
        ] {
            assert_eq!(shown(&state[name]), "[secret]", "{name}");
        }
        assert_eq!(
            shown(&state["rules"]),
            r#"[{"except": [], "handle": 1, "key": [secret], "port": 1, "protocol": "tcp"}]"#
        );
        assert_eq!(shown(&web.inputs()["password"]), "[secret]");
        web.refresh().await?;
    }
    Ok(())
}

#[tokio::test]
async fn an_input_that_becomes_a_secret_is_hidden_without_touching_the_cloud() -> Result<()> {
    let mut disk = harness().await.resource(DISK, "data");
    disk.up(json!({"size": 7})).await?;
    let id = disk.id().to_owned();
    assert_eq!(disk.up(json!({"size": secret(7)})).await?, Step::Update);
    assert_eq!(
        [disk.id(), &shown(&disk.state()["size"])],
        [&id, "[secret]"]
    );
    Ok(())
}

#[tokio::test]
async fn messages_show_no_secret() -> Result<()> {
    let harness = Harness::new(package(), json!({"token": "t0ps3cret"})).await?;
    cloud(|cloud| cloud.fault = Some(Fault::Chatter));
    let mut web = harness.resource(SERVER, "web");
    let error = web
        .up(json!({"image": secret("two\nlines")}))
        .await
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"Some("[secret]") may not use "[secret]""#
    );
    assert_eq!(harness.logs()[0].1, "sending [secret]");
    Ok(())
}

#[tokio::test]
async fn a_functions_result_that_holds_a_secret_is_one() -> Result<()> {
    let args = json!({"prefix": secret("hunter2")});
    let told = harness().await.invoke("acme:index:getConfig", args).await?;
    assert_eq!(shown(&told["text"]), "[secret]");
    Ok(())
}

#[tokio::test]
async fn inside_a_secret_the_provider_sees_each_change_and_the_user_sees_none() -> Result<()> {
    let mut web = server().await;
    let rules = |port| secret(json!([{"port": port, "to": port, "network": "n"}]));
    web.up(json!({"image": "a", "rules": rules(1)})).await?;
    web.up(json!({"image": "a", "rules": rules(2)})).await?;
    assert_eq!(changes(&web), ["Update rules"]);
    assert_eq!(
        cloud(|cloud| cloud.calls[1].clone()),
        r#"update ["rules[0].port", "rules[0].to"]"#
    );
    Ok(())
}

#[tokio::test]
async fn a_panic_shows_its_place_and_no_piece_of_a_secret() {
    let mut web = server().await;
    cloud(|cloud| cloud.fault = Some(Fault::Panic));
    let inputs = json!({"image": secret("correct-horse")});
    let said = web.up(inputs).await.unwrap_err().to_string();
    assert!(said.contains("cloud.rs:"), "{said}");
    assert!(
        said.ends_with("bug in it: no image like [secret]"),
        "{said}"
    );
}

#[tokio::test]
async fn a_generated_name_that_holds_a_secret_is_still_replaced_without_a_gap() -> Result<()> {
    let harness = Harness::new(package(), json!({"account": secret("shop")})).await?;
    let mut web = harness.resource(SERVER, "shop");
    web.up(json!({"image": "a"})).await?;
    web.refresh().await?;
    assert_eq!(shown(&web.inputs()["name"]), "[secret]");
    assert!(!format!("{:?}", web.inputs()).contains("shop"));
    assert_eq!(web.up(json!({"image": "b"})).await?, Step::Replace);
    Ok(())
}
