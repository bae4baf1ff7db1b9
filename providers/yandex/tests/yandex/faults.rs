//! Whatever goes wrong, nothing is made twice or lost, and the next `up` converges.

use std::collections::BTreeSet;
use std::time::Duration;

use fakes::kit::{Control, Fault};
use fakes::yandex::api::k8s;
use fakes::yandex::{FOLDER, Resource};
use pulumi_provider::Provider;
use pulumi_provider::harness::{Harness, Refresh, Step};
use pulumi_resource_yandex::package;
use serde_json::{Value, json};

use crate::world::*;

/// Its names need not be unique, so only the idempotency key keeps a second one from being made.
const KEY: &str = "KmsSymmetricKey";
const CREATE_KEY: &str = "*.SymmetricKeyService/Create";
const CLUSTER: &str = "KubernetesCluster";
const CREATE_CLUSTER: &str = "*.ClusterService/Create";
const MEMBER: &str = "ResourcemanagerFolderIamMember";
const GRANT: &str = "*/UpdateAccessBindings";
const POLL: &str = "*.OperationService/Get";
const BRIEFLY: Duration = Duration::from_millis(300);

fn grant(role: &str) -> Value {
    json!({ "folderId": FOLDER, "role": role, "member": "userAccount:aje1" })
}

async fn seen(control: &Control, pattern: &'static str, count: usize) {
    let control = control.clone();
    let waiting = tokio::task::spawn_blocking(move || control.wait_for(pattern, count));
    waiting.await.unwrap().unwrap();
}

/// Ends the operations that hang, once the provider has looked for them.
async fn release_when_awaited(world: &World<impl Provider>) {
    let control = world.yandex.control();
    let polls = control.requests(POLL).len();
    seen(control, POLL, polls + 2).await;
    control.release();
}

#[tokio::test]
async fn a_create_that_is_repeated_makes_one_resource() {
    let world = world().await;
    let control = world.yandex.control();
    let faults = [429, 500, 503, 504, 409].map(Fault::Status);
    for (made, fault) in faults.into_iter().chain([Fault::DropReply]).enumerate() {
        control.clear_log();
        control.inject(CREATE_KEY, 1, fault);
        world.make(KEY, json!({})).await;
        assert_eq!(world.count("SymmetricKey"), made + 1, "{fault:?}");
        let [first, second] = &control.requests(CREATE_KEY)[..] else {
            panic!("{fault:?} did not lead to exactly one more request");
        };
        assert_eq!(
            first.headers["idempotency-key"],
            second.headers["idempotency-key"]
        );
    }
}

#[tokio::test]
async fn every_other_call_is_repeated_too() {
    let world = world_with(json!({ "token": fakes::yandex::OAUTH_TOKEN })).await;
    let control = world.yandex.control();
    for method in [
        "ApiEndpointService/List",
        "IamTokenService/Create",
        "OperationService/Get",
    ] {
        control.inject(&format!("*.{method}"), 1, Fault::Status(503));
    }
    for method in ["Get", "Update", "Delete", "ListOperations"] {
        control.inject(
            &format!("*.SymmetricKeyService/{method}"),
            1,
            Fault::DropReply,
        );
    }
    let mut key = world.up(KEY, &json!({})).await;
    assert_eq!(
        key.up(json!({ "name": "new" })).await.unwrap(),
        Step::Update
    );
    key.destroy().await.unwrap();
    assert_eq!(world.yandex.held(), []);
}

#[tokio::test]
async fn retries_end_and_say_whether_anything_may_have_happened() {
    let world = world_with(json!({ "maxRetries": 1 })).await;
    let control = world.yandex.control();
    let mut key = world.resource(KEY);
    for (fault, tries, ending) in [
        (
            Fault::Status(412),
            1,
            "an injected fault (FailedPrecondition)",
        ),
        (
            Fault::Status(429),
            2,
            "an injected fault (ResourceExhausted)",
        ),
        (Fault::Status(500), 2, "so look before trying again"),
    ] {
        control.clear_log();
        control.inject(CREATE_KEY, tries, fault);
        let error = key.up(json!({})).await.unwrap_err().to_string();
        assert!(error.starts_with("SymmetricKeyService/Create: "), "{error}");
        assert!(error.ends_with(ending), "{error}");
        assert_eq!(control.requests(CREATE_KEY).len(), tries);
        assert!(!key.exists());
    }
    assert_eq!(key.up(json!({})).await.unwrap(), Step::Create);
}

#[tokio::test]
async fn only_the_resources_own_not_found_means_that_it_is_gone() {
    let world = world().await;
    world.yandex.control().inject(POLL, 1, Fault::Status(404));
    let key = world.up(KEY, &json!({})).await;

    let config = config(
        &world.yandex,
        json!({ "token": fakes::yandex::OAUTH_TOKEN }),
    );
    let fresh = Harness::new(package(), config).await.unwrap();
    let mut same = fresh.resource(&token(KEY), "it");
    same.restore(key.id(), key.inputs().clone(), key.state().clone())
        .unwrap();
    for (method, step) in [
        ("*EndpointService/List", "discovery"),
        ("*TokenService/Create", "signing in"),
    ] {
        world.yandex.control().inject(method, 2, Fault::Status(404));
        assert_fails(same.refresh().await, step);
        assert_fails(same.destroy().await, step);
    }
    world.yandex.delete(key.id());
    same.destroy().await.unwrap();
}

#[tokio::test]
async fn a_delete_whose_operation_is_not_found_succeeds_only_if_the_resource_is_gone() {
    let check = async |kind: &str, inputs: Value, method: &str, is_gone: bool| {
        let world = world().await;
        let control = world.yandex.control();
        let mut it = world.up(kind, &inputs).await;
        if !is_gone {
            control.inject(method, 1, Fault::FailOperation);
        }
        control.inject(POLL, 4, Fault::Status(404));
        assert_eq!(it.destroy().await.is_ok(), is_gone, "{kind}");
        assert_eq!(world.yandex.held().is_empty(), is_gone);
    };
    tokio::join!(
        check(KEY, json!({}), "*/Delete", true),
        check(KEY, json!({}), "*/Delete", false),
        check(MEMBER, grant("viewer"), GRANT, true),
        check(MEMBER, grant("viewer"), GRANT, false),
    );
}

#[tokio::test]
async fn a_grant_is_retried_while_another_process_changes_the_folder() {
    let world = world().await;
    let control = world.yandex.control();
    let other = Harness::new(package(), config(&world.yandex, json!({}))).await;
    let mut theirs = other.unwrap().resource(&token(MEMBER), "it");
    control.inject(GRANT, 1, Fault::HangOperation);
    let ours = async {
        seen(control, GRANT, 1).await;
        world.make(MEMBER, grant("viewer")).await;
    };
    let (step, (), ()) = tokio::join!(theirs.up(grant("editor")), ours, async {
        seen(control, GRANT, 2).await;
        control.release();
    });
    assert_eq!(step.unwrap(), Step::Create);
    assert_eq!(world.count("AccessBinding"), 2);
}

#[tokio::test]
async fn a_failed_create_that_leaves_nothing_is_not_recorded() {
    let world = world().await;
    for (kind, method, inputs) in [
        (KEY, CREATE_KEY, json!({})),
        (MEMBER, GRANT, grant("viewer")),
    ] {
        world
            .yandex
            .control()
            .inject(method, 1, Fault::FailOperation);
        let mut it = world.resource(kind);
        assert_fails(it.up(inputs.clone()).await, "failed: the operation met");
        assert!(!it.exists());
        assert_eq!(it.up(inputs).await.unwrap(), Step::Create);
    }
}

#[tokio::test]
async fn a_cluster_or_a_node_group_that_never_worked_is_recorded_and_then_replaced() {
    let world = world().await;
    let base = world.prerequisites().await;
    let healthy = world.make(CLUSTER, base.regional()).await;
    let nodes = json!({ "clusterId": healthy, "instanceTemplate": {}, "scalePolicy": { "fixedScale": {} } });
    for (kind, inputs) in [("Cluster", base.zonal()), ("NodeGroup", nodes)] {
        for refreshes in 0..3 {
            let others = world.count(kind);
            let method = format!("*.{kind}Service/Create");
            world
                .yandex
                .control()
                .inject(&method, 1, Fault::FailOperation);
            let mut it = world.resource(&format!("Kubernetes{kind}"));
            assert_fails(it.up(inputs.clone()).await, "failed: the operation met");
            assert!(world.yandex.get(it.id()).is_some());
            for _ in 0..refreshes {
                it.refresh().await.unwrap();
                assert_eq!(it.output("status"), "failed");
            }
            if refreshes == 2 {
                // As if the last refresh had come before the operation failed.
                let mut state = it.state().clone();
                state.insert("status".into(), "provisioning".into());
                let (id, inputs) = (it.id().to_owned(), it.inputs().clone());
                it.restore(&id, inputs, state).unwrap();
                it.refresh().await.unwrap();
            }
            assert_eq!(
                it.up(inputs.clone()).await.unwrap(),
                Step::DeleteThenReplace
            );
            assert_eq!(it.output("status"), "running");
            assert_eq!(world.count(kind), others + 1);
        }
    }
}

#[tokio::test]
async fn a_cluster_that_has_worked_is_not_replaced_for_a_failed_update_or_for_being_unhealthy() {
    let world = world().await;
    let inputs = world.prerequisites().await.zonal();
    let mut cluster = world.up(CLUSTER, &inputs).await;
    world.yandex.change(cluster.id(), |held| {
        if let Resource::Cluster(held) = held {
            held.set_health(k8s::cluster::Health::Unhealthy);
        }
    });
    let inputs = with(&inputs, json!({ "description": "new" }));
    for fault in [Fault::Status(412), Fault::FailOperation] {
        world
            .yandex
            .control()
            .inject("*.ClusterService/Update", 1, fault);
        assert_fails(cluster.up(inputs.clone()).await, "injected fault");
    }
    assert_eq!(cluster.up(inputs).await.unwrap(), Step::Update);
    assert_eq!(cluster.output("description"), "new");

    world
        .yandex
        .control()
        .inject("*.ClusterService/Delete", 1, Fault::FailOperation);
    assert_fails(cluster.destroy().await, "injected fault");
    assert_eq!(cluster.refresh().await.unwrap(), Refresh::Same);
    cluster.destroy().await.unwrap();
}

#[tokio::test]
async fn the_next_run_waits_for_whatever_timed_out() {
    let world = world().await;
    let inputs = world.prerequisites().await.zonal();
    let control = world.yandex.control();
    let mut cluster = world.resource(CLUSTER);

    let changed = with(&inputs, json!({ "description": "new" }));
    for (method, inputs) in [
        (CREATE_CLUSTER, inputs),
        ("*.ClusterService/Update", changed),
    ] {
        control.inject(method, 1, Fault::HangOperation);
        cluster.timeout(BRIEFLY);
        // On a busy machine the time may run out before the request is sent.
        while !control.pending_faults().is_empty() {
            assert_fails(cluster.up(inputs.clone()).await, "timed out");
        }
        assert!(world.yandex.get(cluster.id()).is_some());
        cluster.timeout(None);
        let (step, ()) = tokio::join!(cluster.up(inputs), release_when_awaited(&world));
        assert_eq!(step.unwrap(), Step::Update);
        assert_eq!(cluster.output("status"), "running");
    }
    assert_eq!(cluster.output("description"), "new");
    assert_eq!(control.requests(CREATE_CLUSTER).len(), 1);

    control.inject("*.ClusterService/Delete", 1, Fault::HangOperation);
    cluster.timeout(BRIEFLY);
    while !control.pending_faults().is_empty() {
        assert_fails(cluster.destroy().await, "timed out");
    }
    cluster.timeout(None);
    let (outcome, ()) = tokio::join!(cluster.destroy(), release_when_awaited(&world));
    outcome.unwrap();
    assert_eq!(world.count("Cluster"), 0);
}

#[tokio::test]
async fn a_cancelled_create_is_recorded_if_and_only_if_it_reached_the_cloud() {
    for (fault, times, exists) in [
        (Fault::HangOperation, 1, true),
        // The provider goes on asking until it learns the id.
        (Fault::DropReply, 2, true),
        (Fault::Status(429), 6, false),
    ] {
        let world = world().await;
        let control = world.yandex.control();
        control.set_operation_time(Duration::from_hours(1));
        control.inject(CREATE_KEY, times, fault);
        let mut key = world.resource(KEY);
        let (outcome, ()) = tokio::join!(key.up(json!({})), async {
            seen(control, CREATE_KEY, 1).await;
            world.harness.cancel();
        });
        assert_fails(outcome, "cancelled");
        let held: Vec<_> = world.yandex.held().into_iter().map(|it| it.id).collect();
        assert_eq!(held, Vec::from_iter(exists.then(|| key.id())), "{fault:?}");
        assert_eq!(key.exists(), exists);
        control.clear_faults();
    }
}

#[tokio::test]
async fn two_hundred_creates_are_under_way_at_once_after_one_sign_in() {
    let world = world_with(json!({ "token": fakes::yandex::OAUTH_TOKEN })).await;
    let control = world.yandex.control();
    control.inject(CREATE_KEY, 200, Fault::HangOperation);
    let ids = tokio::task::LocalSet::new()
        .run_until(async {
            let mut creating = tokio::task::JoinSet::new();
            for _ in 0..200 {
                let mut key = world.resource(KEY);
                creating.spawn_local(async move {
                    key.up(json!({})).await.unwrap();
                    key.id().to_owned()
                });
            }
            seen(control, CREATE_KEY, 200).await;
            control.release();
            BTreeSet::from_iter(creating.join_all().await)
        })
        .await;
    assert_eq!((ids.len(), control.peak_operations()), (200, 200));
    for once in ["*.ApiEndpointService/List", "*.IamTokenService/Create"] {
        assert_eq!(control.requests(once).len(), 1);
    }
}
