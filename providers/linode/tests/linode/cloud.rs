//! A stand-in, and our provider pointed at it.

use std::sync::LazyLock;

use fakes::kit::{Control, Fault};
use fakes::linode::evidence::Spec;
use fakes::linode::{Linode, TOKEN};
use pulumi_provider::harness::{Harness, secret};
use pulumi_provider::{Package, Result};
use pulumi_resource_linode::Api;
use serde_json::{Value, json};

pub const GROUP: &str = "linode:index/placementGroup:PlacementGroup";
pub const INSTANCE: &str = "linode:index/instance:Instance";
pub const ASSIGNMENT: &str = "linode:index/placementGroupAssignment:PlacementGroupAssignment";
pub const PASSWORD: &str = "correct-horse-battery";

pub struct Cloud {
    pub linode: Linode,
    pub harness: Harness<Package<Api>>,
}

pub async fn run(scenario: impl AsyncFnOnce(&Cloud) -> Result<()>) -> Cloud {
    let linode = Linode::start().unwrap();
    let harness = Harness::new(pulumi_resource_linode::package(), config(&linode));
    let harness = harness.await.unwrap();
    let cloud = Cloud { linode, harness };
    scenario(&cloud).await.unwrap();
    assert_eq!(cloud.control().pending_faults(), [""; 0]);
    assert_eq!(cloud.control().violations(), [""; 0]);
    cloud
}

pub fn config(linode: &Linode) -> Value {
    json!({
        "url": linode.url(),
        "apiVersion": "v4",
        "token": secret(TOKEN),
        "eventPollMs": 1,
        "minRetryDelayMs": 1,
        "maxRetryDelayMs": 2,
    })
}

pub fn group(label: &str) -> Value {
    json!({ "label": label, "region": "us-east", "placementGroupType": "anti_affinity:local" })
}

pub fn server() -> Value {
    json!({
        "region": "us-east",
        "type": "g6-nanode-1",
        "image": "linode/debian12",
        "rootPass": secret(PASSWORD),
    })
}

/// `base`, with the fields of `more`.
pub fn with(mut base: Value, more: Value) -> Value {
    let fields = more.as_object().unwrap().clone();
    base.as_object_mut().unwrap().extend(fields);
    base
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, text: &str) {
    let error = outcome.err().expect("it should fail").to_string();
    assert!(error.contains(text), "`{text}` is not in: {error}");
}

impl Cloud {
    pub fn control(&self) -> &Control {
        self.linode.control()
    }

    pub fn inject(&self, pattern: &str, fault: Fault) {
        self.control().inject(pattern, 1, fault);
    }

    /// Waits, without stopping the provider, until so many requests have been answered.
    pub async fn wait_for(&self, pattern: &'static str, count: usize) {
        let control = self.control().clone();
        let seen = tokio::task::spawn_blocking(move || control.wait_for(pattern, count));
        seen.await.unwrap().unwrap();
    }

    /// What someone else does in the account.
    pub fn other(&self, method: &str, path: &str, body: Value) -> Value {
        self.linode.out_of_band(method, path, body).unwrap()
    }

    pub fn get(&self, path: &str) -> Value {
        self.other("GET", path, Value::Null)
    }

    /// Someone else creates a flexible group. This gives its id.
    pub fn others_group(&self, label: &str) -> Value {
        let request = json!({
            "label": label,
            "region": "us-east",
            "placement_group_type": "anti_affinity:local",
            "placement_group_policy": "flexible",
        });
        self.other("POST", "placement/groups", request)["id"].take()
    }

    /// Someone else creates an empty instance. This gives its id.
    pub fn others_instance(&self, label: &str) -> Value {
        let request = json!({ "label": label, "region": "us-east", "type": "g6-nanode-1" });
        self.other("POST", "linode/instances", request)["id"].take()
    }

    pub fn assert_traffic_keeps_to_the_spec(&self) {
        static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec::load().unwrap());
        let traffic = self.linode.transcripts();
        assert!(!traffic.is_empty());
        assert_eq!(SPEC.violations(&traffic), [].into());
    }
}
