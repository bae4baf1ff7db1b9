//! The provider against the stand-in, in one process, through the life-cycle harness.

mod checks;
mod corpus;
mod drift;
mod faults;
mod instances;
mod life_cycle;
mod policies;
mod refusals;
mod schema;
mod settings;
mod stored;
mod updates;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use fakes::google::{ACCESS_TOKEN, Compute, PROJECT};
use fakes::kit::Control;
use pulumi_provider::Result;
use pulumi_provider::harness::{Harness, Subject, secret};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::Google;
use crate::discovery::Documents;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| testbed::discovery::compute().unwrap());

/// Shared, because parsing is most of a test's time in a build that is not optimized.
static DOCUMENTS: LazyLock<Arc<Documents>> = LazyLock::new(Arc::default);

/// A stand-in, and a provider that is configured for it.
struct Cloud {
    server: Compute,
    harness: Harness<Google>,
    home: TempDir,
}

impl Cloud {
    async fn new() -> Result<Cloud> {
        let server = Compute::start(&FOLDER).unwrap();
        let home = tempfile::tempdir()?;
        let harness = Harness::new(provider(&home, DOCUMENTS.clone()), config(&server)).await?;
        Ok(Cloud {
            server,
            harness,
            home,
        })
    }

    /// A resource of a type such as `v1:Network`.
    fn resource(&self, kind: &str, name: &str) -> Subject<Google> {
        let token = format!("google-native:compute/{kind}");
        self.harness.resource(&token, name)
    }

    async fn create(&self, kind: &str, name: &str, inputs: Json) -> Result<Subject<Google>> {
        let mut resource = self.resource(kind, name);
        resource.up(inputs).await?;
        Ok(resource)
    }

    fn control(&self) -> &Control {
        self.server.control()
    }

    /// What the server holds of a resource.
    fn held(&self, resource: &Subject<Google>) -> Json {
        self.server.get(resource.id()).unwrap_or_default()
    }

    /// The requests since the last call that change something, as `VERB last-part-of-path`.
    fn writes(&self) -> Vec<String> {
        let log = self.control().log();
        self.control().clear_log();
        let writes = (log.iter()).filter(|it| it.method != "GET" && !it.path.ends_with("/wait"));
        let short = writes.map(|it| format!("{} {}", it.method, crate::links::last_part(&it.path)));
        short.collect()
    }

    /// Completes when the server has answered this many matching requests.
    async fn seen(&self, pattern: &'static str, count: usize) {
        let control = self.control().clone();
        let wait = tokio::task::spawn_blocking(move || control.wait_for(pattern, count));
        wait.await.unwrap().unwrap();
    }
}

impl Drop for Cloud {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.control().violations(), [""; 0]);
        }
    }
}

/// A provider that sees nothing of the developer's environment.
fn provider(home: &TempDir, documents: Arc<Documents>) -> Google {
    let home = home.path().to_string_lossy().into_owned();
    Google::within([("PULUMI_HOME".into(), home)].into(), documents)
}

fn config(server: &Compute) -> Json {
    json!({
        "endpoint": server.url(),
        "accessToken": secret(ACCESS_TOKEN),
        "project": PROJECT,
        "zone": "us-central1-a",
        "discovery": *FOLDER,
        "pollInterval": "0.001",
    })
}

/// `base` with some top-level properties changed, or removed by a null.
fn with(base: &Json, changes: Json) -> Json {
    let mut fields = base.as_object().unwrap().clone();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    fields.into()
}

fn message<T>(result: Result<T>) -> String {
    result.err().expect("it should have failed").to_string()
}

fn nodes() -> Json {
    json!({"region": "us-central1", "nodeType": "n2-node-80-640", "nodeAffinityLabels": {"team": "a"}})
}

fn reservation(count: u32) -> Json {
    let shape = json!({"machineType": "n2-standard-2"});
    json!({"specificReservation": {"count": count.to_string(), "instanceProperties": shape}})
}

fn health_check() -> Json {
    json!({"type": "HTTP", "httpHealthCheck": {"port": 8080}})
}

fn template(network: &str) -> Json {
    let image = "projects/debian-cloud/global/images/family/debian-12";
    json!({"properties": {
        "machineType": "n2-standard-2",
        "disks": [{"boot": true, "initializeParams": {"sourceImage": image}}],
        "networkInterfaces": [{"network": network}],
    }})
}

const GROUP: &str = "alpha:RegionInstanceGroupManager";

/// A managed group that exists, with all that it needs.
struct Fleet {
    needs: Vec<Subject<Google>>,
    group: Subject<Google>,
    inputs: Json,
}

impl Fleet {
    async fn new(cloud: &Cloud) -> Result<Fleet> {
        let network = json!({"name": "net", "autoCreateSubnetworks": true});
        let needs = vec![
            cloud.create("v1:Network", "net", network).await?,
            (cloud.create(
                "alpha:InstanceTemplate",
                "stable",
                template("global/networks/net"),
            ))
            .await?,
            (cloud.create(
                "v1:InstanceTemplate",
                "canary",
                template("global/networks/net"),
            ))
            .await?,
            cloud
                .create("v1:HealthCheck", "web", health_check())
                .await?,
        ];
        let inputs = json!({
            "name": "web",
            "region": "us-central1",
            "baseInstanceName": "web",
            "description": "servers",
            "targetSize": 3,
            "namedPorts": [{"name": "http", "port": 8080}],
            "versions": [
                {"name": "stable", "instanceTemplate": needs[1].id()},
                {"name": "canary", "instanceTemplate": needs[2].id(), "targetSize": {"percent": 10}},
            ],
            "autoHealingPolicies": [{"healthCheck": needs[3].id(), "initialDelaySec": 120}],
            "updatePolicy": {"type": "PROACTIVE", "maxSurge": {"fixed": 3}},
        });
        let group = cloud.create(GROUP, "web", inputs.clone()).await?;
        cloud.writes();
        Ok(Fleet {
            needs,
            group,
            inputs,
        })
    }
}
