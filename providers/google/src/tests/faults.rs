use std::collections::BTreeSet;
use std::time::Duration;

use fakes::kit::Fault;
use pulumi_provider::harness::{Refresh, Step};

use super::*;

const INSERT: &str = "POST */nodeTemplates";
const WAIT: &str = "POST */wait";

/// Runs an `up` until it has sent a request, and then presses Ctrl-C.
async fn interrupt(cloud: &Cloud, up: impl Future<Output = Result<Step>>, request: &'static str) {
    cloud.control().clear_log();
    let press = async {
        cloud.seen(request, 1).await;
        cloud.harness.cancel();
    };
    let (outcome, ()) = tokio::join!(up, press);
    assert!(message(outcome).contains("cancelled"));
}

#[tokio::test]
async fn a_create_that_is_retried_makes_one_resource() -> Result<()> {
    let cloud = Cloud::new().await?;
    for pattern in [INSERT, WAIT, "GET */nodeTemplates/*", "DELETE *"] {
        cloud.control().clear_log();
        for fault in [429, 403, 500, 503]
            .map(Fault::Status)
            .into_iter()
            .chain([Fault::DropReply])
        {
            cloud.control().inject(pattern, 1, fault);
        }
        let mut hosts = cloud.create("v1:NodeTemplate", "hosts", nodes()).await?;
        let inserts = cloud.control().requests(INSERT);
        let ids: BTreeSet<_> = inserts.iter().map(|it| &it.query).collect();
        assert_eq!((ids.len(), cloud.server.list().len()), (1, 1));
        hosts.destroy().await?;
        assert_eq!(cloud.server.list(), [""; 0]);
        assert_eq!(cloud.control().pending_faults(), [""; 0]);
    }
    Ok(())
}

#[tokio::test]
async fn retries_end_and_the_next_up_converges() -> Result<()> {
    for (pattern, fault, is_kept) in [
        (INSERT, Fault::Status(429), false),
        (INSERT, Fault::Status(400), false),
        (INSERT, Fault::FailOperation, false),
        (INSERT, Fault::Status(500), true),
        (INSERT, Fault::DropReply, true),
        (WAIT, Fault::Status(500), true),
    ] {
        let cloud = Cloud::new().await?;
        cloud.control().inject(pattern, 100, fault);
        let mut hosts = cloud.resource("v1:NodeTemplate", "hosts");
        let error = message(hosts.up(nodes()).await);
        assert_eq!(hosts.exists(), is_kept, "{error}");
        if fault == Fault::FailOperation {
            assert!(
                error.contains("available. (ZONE_RESOURCE_POOL_EXHAUSTED)"),
                "{error}"
            );
        }
        cloud.control().clear_faults();
        hosts.up(nodes()).await?;
        assert_eq!(
            cloud.server.list(),
            [crate::links::relative(hosts.id())],
            "{fault:?}"
        );
        assert_eq!(hosts.refresh().await?, Refresh::Same);
    }
    Ok(())
}

#[tokio::test]
async fn a_name_that_is_taken_is_never_adopted() -> Result<()> {
    let cloud = Cloud::new().await?;
    let id = "8f14e45f-ceea-467f-a0e6-5c1f0a2b7d11";
    let inputs = with(&nodes(), json!({"name": "hosts", "requestId": id}));
    let mut hosts = cloud
        .create("v1:NodeTemplate", "hosts", inputs.clone())
        .await?;
    assert_eq!(
        cloud.control().requests(INSERT)[0].query,
        format!("requestId={id}")
    );
    let mut again = cloud.resource("v1:NodeTemplate", "hosts");
    assert!(message(again.up(inputs.clone()).await).contains("already exists"));
    assert!(!again.exists());

    // The id now stands for an operation whose resource is gone.
    hosts.destroy().await?;
    again.up(inputs).await?;
    assert_eq!(cloud.server.list().len(), 1);
    Ok(())
}

#[tokio::test]
async fn the_up_after_a_crash_finds_what_was_being_created() -> Result<()> {
    for inputs in [nodes(), with(&nodes(), json!({"name": "hosts"}))] {
        let cloud = Cloud::new().await?;
        cloud.control().inject(INSERT, 1, Fault::HangOperation);
        let mut hosts = cloud.resource("v1:NodeTemplate", "hosts");
        tokio::select! {
            _ = hosts.up(inputs.clone()) => panic!("the operation hangs"),
            () = cloud.seen(INSERT, 1) => {}
        }
        cloud.control().release();
        assert!(!hosts.exists());
        assert_eq!(hosts.up(inputs).await?, Step::Create);
        assert_eq!(cloud.server.list(), [crate::links::relative(hosts.id())]);
        let notes = cloud
            .home
            .path()
            .join("google-native/creating-1")
            .read_dir()?;
        assert_eq!(notes.count(), 0);
    }
    Ok(())
}

#[tokio::test]
async fn a_create_that_is_cancelled_stays_in_the_stack() -> Result<()> {
    let cloud = Cloud::new().await?;
    for is_destroyed in [true, false] {
        cloud.control().inject(INSERT, 1, Fault::HangOperation);
        cloud.control().inject(WAIT, 1, Fault::Status(500));
        let mut hosts = cloud.resource("v1:NodeTemplate", "hosts");
        interrupt(&cloud, hosts.up(nodes()), WAIT).await;
        assert_eq!(cloud.server.list(), [crate::links::relative(hosts.id())]);
        assert!(message(hosts.refresh().await).contains("is still running"));

        // The next run begins while the operation is still running.
        cloud.control().clear_log();
        let next = async {
            match is_destroyed {
                true => hosts.destroy().await,
                false => hosts.up(nodes()).await.map(drop),
            }
        };
        let release = async {
            cloud.seen("GET */operations/*", 1).await;
            cloud.control().release();
        };
        tokio::join!(next, release).0?;
        assert_eq!(cloud.writes().len(), usize::from(is_destroyed));
        assert_eq!(cloud.server.list().len(), usize::from(!is_destroyed));
    }
    Ok(())
}

#[tokio::test]
async fn a_create_that_times_out_stays_in_the_stack() -> Result<()> {
    // On a slow machine, a short limit can end before the operation has begun.
    for limit in (6..16).map(|power| Duration::from_millis(1 << power)) {
        let cloud = Cloud::new().await?;
        cloud
            .control()
            .inject("POST */reservations", 1, Fault::HangOperation);
        let mut capacity = cloud.resource("v1:Reservation", "it");
        capacity.timeout(limit);
        assert!(message(capacity.up(reservation(1)).await).contains("timed out"));
        if capacity.output("__progress.operation").is_null() {
            continue;
        }
        cloud.control().release();
        capacity.timeout(None);
        assert_eq!(capacity.up(reservation(2)).await?, Step::Update);
        assert_eq!(capacity.output("specificReservation.count"), "2");
        assert_eq!(cloud.server.list(), [crate::links::relative(capacity.id())]);
        return Ok(());
    }
    panic!("the stack never learnt of the operation");
}

#[tokio::test]
async fn a_stale_fingerprint_is_read_again() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut fleet = Fleet::new(&cloud).await?;
    let described = |text| with(&fleet.inputs, json!({"description": text}));
    cloud.server.change(fleet.group.id(), json!({}));
    cloud.control().inject("PATCH *", 2, Fault::Status(412));
    fleet.group.up(described("a")).await?;
    let log = cloud.control().log();
    let verbs: Vec<_> = log.iter().map(|it| it.method.as_str()).collect();
    assert!(
        verbs.ends_with(&["PATCH", "GET", "PATCH", "GET", "PATCH", "POST", "GET"]),
        "{verbs:?}"
    );
    assert_eq!(cloud.held(&fleet.group)["description"], "a");

    cloud.control().inject("PATCH *", 100, Fault::Status(412));
    assert!(message(fleet.group.up(described("b")).await).contains("412 conditionNotMet"));
    Ok(())
}

#[tokio::test]
async fn an_update_that_half_worked_is_finished_or_undone() -> Result<()> {
    for (is_undone, is_refreshed) in [(false, false), (false, true), (true, false), (true, true)] {
        let cloud = Cloud::new().await?;
        let mut fleet = Fleet::new(&cloud).await?;
        let changed = with(
            &fleet.inputs,
            json!({"description": "new", "targetSize": 5}),
        );
        cloud
            .control()
            .inject("POST */resize", 1, Fault::FailOperation);
        assert!(message(fleet.group.up(changed.clone()).await).contains("failed"));
        if is_refreshed {
            fleet.group.refresh().await?;
        }
        let wanted = if is_undone { &fleet.inputs } else { &changed };
        assert_eq!(fleet.group.up(wanted.clone()).await?, Step::Update);
        for field in ["description", "targetSize"] {
            assert_eq!(cloud.held(&fleet.group)[field], wanted[field]);
        }
        assert_eq!(fleet.group.refresh().await?, Refresh::Same);
    }
    Ok(())
}

#[tokio::test]
async fn a_failed_delete_or_read_loses_nothing() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut hosts = cloud.create("v1:NodeTemplate", "hosts", nodes()).await?;
    cloud.control().inject("GET *", 1, Fault::Status(404));
    assert!(message(hosts.refresh().await).contains("404"));
    cloud.control().inject("DELETE *", 1, Fault::FailOperation);
    assert!(message(hosts.destroy().await).contains("failed"));
    assert_eq!(hosts.refresh().await?, Refresh::Same);
    hosts.destroy().await?;
    assert_eq!(cloud.server.list(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn an_oversized_reply_is_refused() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut hosts = cloud.create("v1:NodeTemplate", "hosts", nodes()).await?;
    cloud.control().inject("GET *", 1, Fault::Oversized);
    assert!(message(hosts.refresh().await).contains("larger than 64 MiB"));
    Ok(())
}
