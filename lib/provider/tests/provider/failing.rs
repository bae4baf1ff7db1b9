use std::time::Duration;

use pulumi_provider::Result;
use pulumi_provider::harness::Step;
use serde_json::json;

use crate::cloud::{DISK, Fault, SERVER, cloud, harness, server};

fn inject(fault: Fault) {
    cloud(|cloud| cloud.fault = Some(fault));
}

fn calls() -> String {
    cloud(|cloud| cloud.calls.join(", "))
}

#[tokio::test]
async fn a_create_that_stops_half_way_is_kept_and_finished() -> Result<()> {
    for (fault, message) in [
        (Fault::Fail, "it never got ready"),
        (Fault::Panic, "the provider panicked"),
        (Fault::Hang, "timed out after 20ms"),
    ] {
        cloud(|cloud| *cloud = Default::default());
        let mut web = server().await;
        web.timeout(matches!(fault, Fault::Hang).then_some(Duration::from_millis(20)));
        inject(fault);
        let error = web.up(json!({"image": "a"})).await.unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
        assert_eq!(web.id(), "1");
        web.timeout(None);
        assert_eq!(web.up(json!({"image": "a"})).await?, Step::Update);
        assert_eq!(web.up(json!({"image": "a"})).await?, Step::Same);
        assert_eq!(calls(), "create, resume []");
    }
    Ok(())
}

#[tokio::test]
async fn ctrl_c_waits_for_the_id() -> Result<()> {
    let harness = harness().await;
    let mut web = harness.resource(SERVER, "web");
    inject(Fault::SlowReply);
    let (stuck, release) = cloud(|cloud| (cloud.stuck.clone(), cloud.release.clone()));
    let interrupt = async {
        stuck.notified().await;
        harness.cancel();
        for _ in 0..10 {
            tokio::task::yield_now().await;
        }
        release.notify_one();
    };
    let (up, ()) = tokio::join!(web.up(json!({"image": "a"})), interrupt);
    assert_eq!(up.unwrap_err().to_string(), "the operation was cancelled");
    web.destroy().await?;
    assert_eq!(calls(), "create, delete 10.0.0.1");
    Ok(())
}

#[tokio::test]
async fn a_half_made_resource_is_replaced_if_it_is_gone_or_cannot_be_finished() -> Result<()> {
    let harness = harness().await;
    for (token, inputs) in [(SERVER, json!({"image": "a"})), (DISK, json!({"size": 1}))] {
        let mut half = harness.resource(token, "half");
        inject(Fault::Fail);
        half.up(inputs.clone()).await.unwrap_err();
        cloud(|cloud| cloud.servers.clear());
        assert_eq!(half.up(inputs).await?, Step::Replace);
    }
    Ok(())
}

#[tokio::test]
async fn going_back_after_a_failed_update_undoes_what_it_did() -> Result<()> {
    let mut web = server().await;
    web.up(json!({"image": "a"})).await?;
    inject(Fault::Fail);
    web.up(json!({"image": "a", "tier": "fast:local"}))
        .await
        .unwrap_err();
    assert_eq!(web.up(json!({"image": "a"})).await?, Step::Update);
    assert_eq!(calls(), r#"create, update ["tier"], resume ["tier"]"#);
    assert_eq!(web.output("tier"), "STANDARD");
    Ok(())
}
