//! Samples of each stored format. They must open in every later release, so never edit one.

use pulumi_provider::harness::{Refresh, Step};

use super::*;

const ID: &str =
    "https://www.googleapis.com/compute/v1/projects/stand-in-project/global/firewalls/web-1a2b3c4";

fn program(port: &str) -> Json {
    json!({"allowed": [{"ipProtocol": "tcp", "ports": [port]}]})
}

/// A firewall that exists, and a stack that holds it with these outputs.
async fn restored(cloud: &Cloud, state: impl Fn(&Json) -> Json) -> Result<Subject<Google>> {
    let inputs = with(
        &program("80"),
        json!({"name": "web-1a2b3c4", "project": PROJECT}),
    );
    cloud.create("v1:Firewall", "other", inputs.clone()).await?;
    let inputs = with(&inputs, json!({"__autonamed": true}));
    let mut firewall = cloud.resource("v1:Firewall", "web");
    firewall.restore(ID, inputs.clone(), state(&inputs))?;
    Ok(firewall)
}

#[tokio::test]
async fn state_from_google_native_opens() -> Result<()> {
    let cloud = Cloud::new().await?;
    let mut firewall = restored(&cloud, |inputs| {
        json!({
            "__inputs": secret(inputs.clone()), "__defaults": {},
            "id": "7000000000000000001", "kind": "compute#firewall", "name": "web-1a2b3c4",
            "selfLink": ID, "allowed": [{"IPProtocol": "tcp", "ports": ["80"]}],
        })
    })
    .await?;
    assert_eq!(firewall.preview(program("80")).await?, Step::Same);
    assert_eq!(firewall.up(program("443")).await?, Step::Update);
    assert_eq!(
        (firewall.id(), firewall.output("allowed")),
        (ID, program("443")["allowed"].clone())
    );
    assert!(!firewall.state().contains_key("__inputs"));
    assert_eq!(firewall.refresh().await?, Refresh::Same);
    firewall.destroy().await?;
    assert_eq!(cloud.server.list(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn version_1_opens_and_a_later_one_is_refused() -> Result<()> {
    let state = |version| {
        let operation = "projects/stand-in-project/global/operations/forgotten";
        json!({
            "name": "web-1a2b3c4", "project": PROJECT, "allowed": [{"ipProtocol": "tcp", "ports": ["80"]}],
            "__progress": {"version": version, "creating": true, "operation": operation, "unsettled": ["allowed"]},
        })
    };
    let cloud = Cloud::new().await?;
    let mut firewall = restored(&cloud, |_| state(1)).await?;
    cloud
        .server
        .change(ID, json!({"allowed": [{"IPProtocol": "udp"}]}));
    assert_eq!(firewall.up(program("80")).await?, Step::Update);
    assert_eq!(cloud.held(&firewall)["allowed"][0]["IPProtocol"], "tcp");
    assert_eq!(firewall.output("__progress"), json!({"version": 1}));

    firewall.restore(ID, program("80"), state(2))?;
    assert!(message(firewall.up(program("80")).await).contains("upgrade the provider"));
    assert!(message(firewall.destroy().await).contains("upgrade the provider"));
    Ok(())
}

#[tokio::test]
async fn version_1_opens_with_an_unfinished_update_that_no_method_makes() -> Result<()> {
    let cloud = Cloud::new().await?;
    let progress = json!({"version": 1, "unsettled": ["direction"]});
    let state = |inputs: &Json| with(inputs, json!({ "__progress": progress }));
    let mut firewall = restored(&cloud, state).await?;
    cloud.server.change(ID, json!({"direction": "INGRESS"}));
    assert_eq!(firewall.up(program("80")).await?, Step::Update);
    assert_eq!(firewall.output("__progress"), json!({"version": 1}));
    Ok(())
}

#[tokio::test]
async fn a_journal_entry_of_version_1_opens() -> Result<()> {
    let cloud = Cloud::new().await?;
    let urn = "urn:pulumi:test::test::google-native:compute/v1:Network::net";
    let name = crate::values::digest(format!("{}/ {urn}", cloud.server.url()));
    let file = (cloud.home.path()).join(format!("google-native/creating-1/{name}.json"));
    let id = "8f14e45f-ceea-467f-a0e6-5c1f0a2b7d11";
    let inputs = crate::values::digest(r#"{"__autonamed":true,"project":"stand-in-project"}"#);
    let note = json!({"inputs": inputs, "name": "net-1a2b3c4", "requestId": id});
    testbed::files::write(&file, note.to_string()).unwrap();
    let network = cloud.create("v1:Network", "net", json!({})).await?;
    assert_eq!(network.output("name"), "net-1a2b3c4");
    assert!(
        cloud.control().requests("POST */networks")[0]
            .query
            .ends_with(id)
    );
    Ok(())
}
