//! Changing an instance's `rootPass`, which must keep its disks and its power state.

use fakes::kit::Fault;
use pulumi_provider::Result;
use pulumi_provider::harness::{Harness, Step, secret};
use serde_json::{Value, json};

use crate::cloud::{Cloud, INSTANCE, PASSWORD, assert_fails, config, server, with};

const NEW: &str = "another-horse-battery";

scenarios![
    a_new_password_is_set_in_place,
    an_instance_that_is_off_stays_off,
    a_password_that_is_not_set_leaves_the_instance_running,
    the_next_up_boots_what_ctrl_c_left_off,
    only_an_instance_with_one_disk_is_shut_down,
];

fn rotated() -> Value {
    with(server(), json!({ "rootPass": secret(NEW) }))
}

/// The last part of each POST's path, since the log was last cleared.
fn posts(cloud: &Cloud) -> Vec<String> {
    let sent = cloud.control().requests("POST *");
    let names = sent.iter().filter_map(|post| post.path.rsplit('/').next());
    names.map(String::from).collect()
}

/// The instance's status and password at Linode.
fn actual(cloud: &Cloud, id: &str) -> Value {
    let instance = cloud.get(&format!("linode/instances/{id}"));
    json!([instance["status"], cloud.linode.root_password(id)])
}

async fn a_new_password_is_set_in_place(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    cloud.linode.queue_jobs(3);
    cloud.control().clear_log();
    assert_eq!(web.up(rotated()).await?, Step::Update);
    assert_eq!(actual(cloud, web.id()), json!(["running", NEW]));

    // A program that stops naming a password leaves the last one.
    let unnamed = with(server(), json!({ "rootPass": null }));
    assert_eq!(web.up(unnamed).await?, Step::Update);
    assert_eq!(posts(cloud), ["shutdown", "password", "boot"]);
    Ok(())
}

async fn an_instance_that_is_off_stays_off(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    cloud.control().clear_log();
    web.up(with(rotated(), json!({ "booted": false }))).await?;
    assert_eq!(web.up(server()).await?, Step::Update);
    assert_eq!(actual(cloud, web.id()), json!(["offline", PASSWORD]));
    assert_eq!(posts(cloud), ["shutdown", "password", "password"]);
    Ok(())
}

async fn a_password_that_is_not_set_leaves_the_instance_running(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    for (fault, error) in [
        (Fault::Status(400), "400 Bad Request"),
        (Fault::FailOperation, "`password` failed"),
    ] {
        cloud.inject("POST */password", fault);
        assert_fails(web.up(rotated()).await, error);
        assert_eq!(actual(cloud, web.id()), json!(["running", PASSWORD]));
    }
    assert_eq!(web.up(rotated()).await?, Step::Update);
    assert_eq!(actual(cloud, web.id()), json!(["running", NEW]));
    Ok(())
}

async fn the_next_up_boots_what_ctrl_c_left_off(cloud: &Cloud) -> Result<()> {
    let first = Harness::new(pulumi_resource_linode::package(), config(&cloud.linode)).await?;
    let mut web = first.resource(INSTANCE, "web");
    web.up(server()).await?;
    assert_eq!(web.preview(rotated()).await?, Step::Update);
    cloud.inject("POST */password", Fault::HangOperation);
    let (stopped, ()) = tokio::join!(web.up(rotated()), async {
        cloud.wait_for("POST */password", 1).await;
        first.cancel();
    });
    assert_fails(stopped, "cancelled");
    cloud.control().release();
    assert_eq!(actual(cloud, web.id()), json!(["offline", NEW]));

    // The user goes back to the old password, which the stack still holds.
    let mut next = cloud.harness.resource(INSTANCE, "web");
    next.restore(web.id(), web.inputs().clone(), web.state().clone())?;
    let tagged = with(server(), json!({ "tags": ["again"] }));
    assert_eq!(next.up(tagged).await?, Step::Update);
    assert_eq!(next.output("status"), "running");
    assert_eq!(actual(cloud, web.id()), json!(["running", PASSWORD]));
    Ok(())
}

async fn only_an_instance_with_one_disk_is_shut_down(cloud: &Cloud) -> Result<()> {
    let [mut empty, mut web] = ["empty", "web"].map(|name| cloud.harness.resource(INSTANCE, name));
    empty.up(with(server(), json!({ "image": null }))).await?;
    web.up(server()).await?;
    let disks = format!("linode/instances/{}/disks", web.id());
    cloud.other("POST", &disks, json!({ "size": 100 }));
    cloud.control().clear_log();

    let no_disk = with(rotated(), json!({ "image": null }));
    assert_eq!(empty.up(no_disk).await?, Step::Update);
    assert_fails(web.up(rotated()).await, "has 2 disks");
    assert_eq!(posts(cloud), [""; 0]);
    Ok(())
}
