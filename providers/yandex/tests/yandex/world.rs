//! A stand-in, a provider that points at it, and the resources that most tests need.

use std::sync::LazyLock;

use fakes::yandex::api::Call;
use fakes::yandex::{FOLDER, IAM_TOKEN, Yandex};
use prost::Message;
use pulumi_provider::harness::{Harness, Step, Subject, secret};
use pulumi_provider::{Provider, Result};
use pulumi_resource_yandex::package;
use serde_json::{Value, json};

pub const ZONES: [&str; 3] = ["ru-central1-a", "ru-central1-b", "ru-central1-d"];

pub fn stand_in() -> Yandex {
    static SPEC: LazyLock<Vec<u8>> =
        LazyLock::new(|| testbed::tools::yandex_descriptors().unwrap());
    Yandex::start(Some(&SPEC)).unwrap()
}

/// The settings for a stand-in, with `changes`. Each that has a variable is set, so that the
/// developer's own count for nothing.
pub fn config(yandex: &Yandex, changes: Value) -> Value {
    let config = json!({
        "endpoint": yandex.endpoint(),
        "plaintext": true,
        "insecure": false,
        "folderId": FOLDER,
        "zone": "",
        "token": secret(IAM_TOKEN),
        "serviceAccountKeyFile": "",
    });
    with(&config, changes)
}

/// `base` with a JSON merge patch applied: null removes.
pub fn with(base: &Value, patch: Value) -> Value {
    let (Value::Object(base), Value::Object(patch)) = (base, &patch) else {
        return patch;
    };
    let mut merged = base.clone();
    for (key, value) in patch {
        let old = merged.remove(key).unwrap_or_default();
        if !value.is_null() {
            merged.insert(key.clone(), with(&old, value.clone()));
        }
    }
    merged.into()
}

/// The token of a resource such as `VpcNetwork`.
pub fn token(kind: &str) -> String {
    format!(
        "yandex:index/{}{}:{kind}",
        kind[..1].to_lowercase(),
        &kind[1..]
    )
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, expected: &str) {
    let error = outcome.err().expect("it must fail").to_string();
    assert!(error.contains(expected), "{expected:?} is not in {error:?}");
}

/// Asserts that each patch of `valid` fails Check at exactly one path, for that reason.
pub async fn assert_refused<const N: usize>(
    subject: &Subject<impl Provider>,
    valid: &Value,
    cases: [(Value, &str, &str); N],
) {
    assert_eq!(subject.check(valid.clone()).await.unwrap(), []);
    for (patch, path, reason) in cases {
        let failures = subject.check(with(valid, patch.clone())).await.unwrap();
        let is_expected = matches!(&failures[..],
            [only] if only.path.to_string() == path && only.reason.contains(reason));
        assert!(is_expected, "{patch} gave {failures:?}");
    }
}

pub struct World<P> {
    pub yandex: Yandex,
    pub harness: Harness<P>,
}

pub async fn world() -> World<impl Provider> {
    world_with(json!({})).await
}

pub async fn world_with(changes: Value) -> World<impl Provider> {
    let yandex = stand_in();
    let harness = Harness::new(package(), config(&yandex, changes)).await;
    let harness = harness.unwrap();
    World { yandex, harness }
}

/// What a cluster needs.
pub struct Prerequisites {
    pub network: String,
    pub subnets: Vec<String>,
    pub account: String,
}

impl<P: Provider> World<P> {
    pub fn resource(&self, kind: &str) -> Subject<P> {
        self.harness.resource(&token(kind), "it")
    }

    pub async fn up(&self, kind: &str, inputs: &Value) -> Subject<P> {
        let mut subject = self.resource(kind);
        assert_eq!(subject.up(inputs.clone()).await.unwrap(), Step::Create);
        subject
    }

    /// Creates a resource, and returns its id.
    pub async fn make(&self, kind: &str, inputs: Value) -> String {
        self.up(kind, &inputs).await.id().into()
    }

    /// Asserts that importing a resource leaves nothing for a program with these inputs to do.
    pub async fn import(&self, kind: &str, id: &str, inputs: &Value) -> Subject<P> {
        let mut subject = self.resource(kind);
        subject.import(id, inputs.clone()).await.unwrap();
        subject
    }

    pub async fn prerequisites(&self) -> Prerequisites {
        let network = self.make("VpcNetwork", json!({})).await;
        let mut subnets = Vec::new();
        for (at, zone) in ZONES.iter().enumerate() {
            let range = format!("10.{at}.0.0/16");
            let inputs = json!({ "networkId": network, "zone": zone, "v4CidrBlocks": [range] });
            subnets.push(self.make("VpcSubnet", inputs).await);
        }
        let account = self.account().await;
        Prerequisites {
            network,
            subnets,
            account,
        }
    }

    /// A service account that may run a cluster.
    pub async fn account(&self) -> String {
        let account = self.make("IamServiceAccount", json!({})).await;
        let member = format!("serviceAccount:{account}");
        let role = json!({ "folderId": FOLDER, "role": "editor", "member": member });
        self.make("ResourcemanagerFolderIamMember", role).await;
        account
    }

    /// The requests of one type that have arrived.
    pub fn sent<C: Call>(&self) -> Vec<C> {
        let requests = self.yandex.control().requests(&format!("POST {}", C::PATH));
        // A gRPC frame has five bytes before its message.
        let decode = |body: &[u8]| <C as Message>::decode(&body[5..]).unwrap();
        requests.iter().map(|it| decode(&it.body)).collect()
    }

    pub fn count(&self, kind: &str) -> usize {
        let held = self.yandex.held();
        held.iter().filter(|it| it.kind == kind).count()
    }
}

impl<P> Drop for World<P> {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.yandex.control().pending_faults().is_empty());
        for violation in self.yandex.control().violations() {
            assert!(std::thread::panicking(), "{violation}");
        }
    }
}

impl Prerequisites {
    pub fn zonal(&self) -> Value {
        json!({
            "networkId": self.network,
            "serviceAccountId": self.account,
            "nodeServiceAccountId": self.account,
            "master": { "zonal": self.location(0) },
        })
    }

    pub fn regional(&self) -> Value {
        let locations = [1, 0, 2].map(|at| self.location(at));
        let regional = json!({ "region": "ru-central1", "locations": locations });
        with(
            &self.zonal(),
            json!({ "master": { "zonal": null, "regional": regional } }),
        )
    }

    pub fn location(&self, at: usize) -> Value {
        json!({ "zone": ZONES[at], "subnetId": self.subnets[at] })
    }
}
