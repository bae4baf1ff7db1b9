//! Following Linode's jobs, with a token that may read events and with one that may not.

use fakes::kit::Fault;
use pulumi_provider::Result;
use pulumi_provider::harness::Step;
use serde_json::json;

use crate::cloud::{Cloud, INSTANCE, assert_fails, server, with};

const CREATE: &str = "POST */linode/instances";

scenarios![
    a_queued_job_is_followed_through_its_event,
    a_queued_job_is_waited_for_without_events,
    without_events_an_instance_that_does_not_start_is_kept,
    a_failed_create_is_noticed_though_the_instance_was_not_to_boot,
    a_queued_job_whose_reply_is_lost_runs_once,
    a_post_with_no_body_states_its_length,
];

async fn a_queued_job_is_followed_through_its_event(cloud: &Cloud) -> Result<()> {
    // This is longer than the provider waits when no event shows that a job is queued.
    cloud.linode.queue_jobs(200);
    create_resize_and_delete(cloud).await
}

async fn a_queued_job_is_waited_for_without_events(cloud: &Cloud) -> Result<()> {
    cloud.linode.deny_events();
    cloud.linode.queue_jobs(30);
    create_resize_and_delete(cloud).await?;
    assert_eq!(cloud.control().requests("GET */account/events").len(), 1);
    Ok(())
}

async fn create_resize_and_delete(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    assert_eq!(web.output("status"), "running");
    let bigger = with(server(), json!({ "type": "g6-standard-2" }));
    assert_eq!(web.up(bigger).await?, Step::Update);
    assert_eq!(web.output("type"), "g6-standard-2");
    web.destroy().await?;
    assert_eq!(cloud.linode.resources(), [""; 0]);
    Ok(())
}

async fn without_events_an_instance_that_does_not_start_is_kept(cloud: &Cloud) -> Result<()> {
    cloud.linode.deny_events();
    cloud.inject(CREATE, Fault::FailOperation);
    let mut web = cloud.harness.resource(INSTANCE, "web");
    assert_fails(web.up(server()).await, "events:read_only");
    assert!(web.exists());

    assert_eq!(web.up(server()).await?, Step::Update);
    assert_eq!(web.output("status"), "running");
    assert!(cloud.control().requests("DELETE *").is_empty());
    Ok(())
}

async fn a_failed_create_is_noticed_though_the_instance_was_not_to_boot(
    cloud: &Cloud,
) -> Result<()> {
    cloud.inject(CREATE, Fault::FailOperation);
    let mut web = cloud.harness.resource(INSTANCE, "web");
    let off = with(server(), json!({ "booted": false }));
    assert_fails(web.up(off).await, "`create` failed");
    assert_eq!(cloud.linode.resources(), [""; 0]);
    Ok(())
}

async fn a_queued_job_whose_reply_is_lost_runs_once(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    cloud.linode.queue_jobs(5);
    cloud.inject("POST */migrate", Fault::DropReply);
    let moved = with(server(), json!({ "region": "us-sea" }));
    web.up(moved).await?;
    assert_eq!(cloud.control().requests("POST */migrate").len(), 1);
    Ok(())
}

async fn a_post_with_no_body_states_its_length(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    for booted in [true, false, true] {
        web.up(with(server(), json!({ "booted": booted }))).await?;
    }
    for request in ["POST */shutdown", "POST */boot"] {
        let sent = cloud.control().requests(request);
        assert_eq!(sent[0].headers["content-length"], "0");
    }
    Ok(())
}
