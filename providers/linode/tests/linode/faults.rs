//! Whatever goes wrong, nothing is created twice, taken over or lost, and the next `up` converges.

use std::time::Duration;

use fakes::kit::Fault;
use pulumi_provider::Result;
use pulumi_provider::harness::{Harness, Step, secret};
use serde_json::json;

use crate::cloud::{Cloud, GROUP, INSTANCE, assert_fails, config, group, server, with};

const CREATE: &str = "POST */linode/instances";

scenarios![
    a_create_outlasts_faults_and_happens_once,
    a_label_that_is_taken_is_never_taken_over,
    of_two_creates_with_one_label_only_one_succeeds,
    a_rate_limit_is_waited_out,
    an_oversized_reply_is_refused_and_loses_nothing,
    a_lasting_fault_or_a_refusal_ends_the_tries,
    an_instance_that_does_not_start_is_not_left_behind,
    a_failed_job_is_run_again_by_the_next_up,
    a_job_whose_reply_is_lost_runs_once,
    a_timeout_keeps_the_instance_in_the_stack,
    ctrl_c_keeps_an_instance_whose_reply_was_lost,
];

fn only_instance(id: &str) -> [String; 1] {
    [format!("linode/instances/{id}")]
}

async fn a_create_outlasts_faults_and_happens_once(cloud: &Cloud) -> Result<()> {
    let groups = (GROUP, "POST */placement/groups", group("apart"));
    for (token, request, inputs) in [groups, (INSTANCE, CREATE, server())] {
        for fault in [Fault::Status(429), Fault::Status(502), Fault::DropReply] {
            cloud.inject(request, fault);
            cloud.inject("GET *", fault);
            cloud.inject("DELETE *", fault);
        }
        let mut thing = cloud.harness.resource(token, "thing");
        assert_eq!(thing.up(inputs).await?, Step::Create);
        let held = cloud.linode.resources();
        assert!(
            matches!(&held[..], [one] if one.ends_with(thing.id())),
            "{held:?}"
        );
        assert_eq!(cloud.control().requests(request).len(), 3);
        thing.destroy().await?;
        assert_eq!(cloud.linode.resources(), [""; 0]);
    }
    Ok(())
}

async fn a_label_that_is_taken_is_never_taken_over(cloud: &Cloud) -> Result<()> {
    let theirs = cloud.others_instance("web");
    let alike = json!({ "label": "web", "region": "us-east", "type": "g6-nanode-1" });
    let mut web = cloud.harness.resource(INSTANCE, "web");
    assert_fails(web.up(alike).await, &format!("by its id, {theirs}"));
    assert!(!web.exists());

    // Someone takes the label while our create is in doubt. The rate limit holds us meanwhile.
    cloud.linode.set_rate_limit(1, Duration::from_secs(2));
    cloud.inject("POST */placement/groups", Fault::Status(500));
    let mut apart = cloud.harness.resource(GROUP, "apart");
    let (ours, _) = tokio::join!(apart.up(group("apart")), async {
        cloud.wait_for("GET */placement/groups", 1).await;
        cloud.others_group("apart");
        cloud.linode.set_rate_limit(100, Duration::from_secs(2));
    });
    assert_fails(ours, "Label must be unique");
    assert!(!apart.exists());
    Ok(())
}

async fn of_two_creates_with_one_label_only_one_succeeds(cloud: &Cloud) -> Result<()> {
    (cloud.control()).inject("POST *", 2, Fault::DropReply);
    let [mut a, mut b] = ["a", "b"].map(|name| cloud.harness.resource(GROUP, name));
    let _ = tokio::join!(a.up(group("same")), b.up(group("same")));
    assert_ne!(a.exists(), b.exists());
    cloud.control().clear_faults();
    Ok(())
}

async fn a_rate_limit_is_waited_out(cloud: &Cloud) -> Result<()> {
    cloud.linode.set_rate_limit(1, Duration::from_secs(1));
    for name in ["a", "b"] {
        cloud.harness.resource(GROUP, name).up(group(name)).await?;
    }
    // With waits of only `maxRetryDelayMs` there would be hundreds.
    let log = cloud.control().log();
    assert!(log.len() <= 6, "{log:?}");
    assert_eq!(cloud.linode.resources().len(), 2);
    Ok(())
}

async fn a_lasting_fault_or_a_refusal_ends_the_tries(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    cloud.control().inject(CREATE, 9, Fault::Status(503));
    assert_fails(web.up(server()).await, "503 Service Unavailable");
    cloud.inject(CREATE, Fault::Status(412));
    assert_fails(web.up(server()).await, "412");
    let nowhere = with(server(), json!({ "region": "atlantis" }));
    assert_fails(web.up(nowhere).await, "region: region is not valid");
    assert_eq!(cloud.control().requests(CREATE).len(), 11);
    assert!(!web.exists());

    let stranger = with(config(&cloud.linode), json!({ "token": secret("expired") }));
    let stranger = Harness::new(pulumi_resource_linode::package(), stranger).await?;
    let refused = stranger.resource(INSTANCE, "web").up(server()).await;
    assert_fails(refused, "Invalid Token; check `linode:token`");
    Ok(())
}

async fn an_instance_that_does_not_start_is_not_left_behind(cloud: &Cloud) -> Result<()> {
    cloud.inject(CREATE, Fault::FailOperation);
    let mut web = cloud.harness.resource(INSTANCE, "web");
    assert_fails(web.up(server()).await, "did not start");
    assert!(!web.exists());
    assert_eq!(web.up(server()).await?, Step::Create);
    assert_eq!(cloud.linode.resources(), only_instance(web.id()));
    Ok(())
}

async fn a_failed_job_is_run_again_by_the_next_up(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    let bigger = with(
        server(),
        json!({ "type": "g6-standard-2", "tags": ["big"] }),
    );
    cloud.inject("POST */resize", Fault::FailOperation);
    assert_fails(web.up(bigger.clone()).await, "`resize` failed");
    assert_eq!(web.up(bigger).await?, Step::Update);
    assert_eq!(
        cloud.get(&cloud.linode.resources()[0])["type"],
        "g6-standard-2"
    );

    cloud.inject("DELETE *", Fault::FailOperation);
    assert_fails(web.destroy().await, "`delete` failed");
    web.destroy().await?;
    assert_eq!(cloud.linode.resources(), [""; 0]);
    Ok(())
}

async fn a_job_whose_reply_is_lost_runs_once(cloud: &Cloud) -> Result<()> {
    let mut web = cloud.harness.resource(INSTANCE, "web");
    web.up(server()).await?;
    cloud
        .control()
        .set_operation_time(Duration::from_millis(20));
    cloud.inject("POST */migrate", Fault::DropReply);
    web.up(with(server(), json!({ "region": "us-sea" })))
        .await?;
    assert_eq!(web.output("region"), "us-sea");
    assert_eq!(cloud.control().requests("POST */migrate").len(), 1);
    Ok(())
}

async fn a_timeout_keeps_the_instance_in_the_stack(cloud: &Cloud) -> Result<()> {
    cloud.inject(CREATE, Fault::HangOperation);
    let mut web = cloud.harness.resource(INSTANCE, "web");
    // On a busy machine, a short limit may pass before anything is created.
    let mut limit = Duration::from_millis(200);
    while cloud.linode.resources().is_empty() && limit < Duration::from_secs(120) {
        assert!(!web.exists());
        web.timeout(limit);
        assert!(web.up(server()).await.is_err());
        limit *= 2;
    }
    assert_eq!(cloud.linode.resources(), only_instance(web.id()));
    assert_eq!(web.output("status"), "awaiting_boot");

    // The next `up` begins while it still provisions.
    web.timeout(Duration::from_secs(600));
    cloud.control().clear_log();
    let (resumed, ()) = tokio::join!(web.up(server()), async {
        // More than its preview makes, which so sees the instance before it has booted.
        cloud.wait_for("GET */linode/instances/*", 8).await;
        cloud.control().release();
    });
    assert_eq!(resumed?, Step::Update);
    assert_eq!(web.output("status"), "running");
    assert!(cloud.control().requests("POST *").is_empty());
    Ok(())
}

async fn ctrl_c_keeps_an_instance_whose_reply_was_lost(cloud: &Cloud) -> Result<()> {
    // It will be in its wait to try again when it is stopped.
    let slow = json!({ "minRetryDelayMs": 600_000, "maxRetryDelayMs": 600_000 });
    let slow = with(config(&cloud.linode), slow);
    let harness = Harness::new(pulumi_resource_linode::package(), slow).await?;
    cloud.inject(CREATE, Fault::DropReply);
    let mut web = harness.resource(INSTANCE, "web");
    let _ = tokio::join!(web.up(server()), async {
        cloud.wait_for(CREATE, 1).await;
        harness.cancel();
    });
    assert_eq!(cloud.linode.resources(), only_instance(web.id()));
    Ok(())
}

async fn an_oversized_reply_is_refused_and_loses_nothing(cloud: &Cloud) -> Result<()> {
    cloud.inject("POST */placement/groups", Fault::Oversized);
    let mut thing = cloud.harness.resource(GROUP, "thing");
    assert_eq!(thing.up(group("apart")).await?, Step::Create);
    assert_eq!(cloud.linode.resources().len(), 1);
    cloud.inject("GET *", Fault::Oversized);
    assert_fails(thing.refresh().await, "larger than 64 MiB");
    Ok(())
}
