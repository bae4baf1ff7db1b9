use anyhow::Result;
use serde_json::{Value, json};

use crate::google::{send, start};

const NETWORKS: &str = "v1/projects/p/global/networks";

#[tokio::test]
async fn a_request_that_departs_from_the_document_is_refused_and_reported() -> Result<()> {
    let server = start()?;
    let routing = json!({"name": "n", "routingConfig": {"routingMode": "NEAR"}});
    let requests = [
        (
            "",
            json!({"name": "n", "colour": "red"}),
            "Unknown name \"colour\"",
        ),
        ("", json!({"name": "N"}), "Must be a match of regex"),
        (
            "",
            json!({"name": "n", "mtu": "large"}),
            "is not of type integer",
        ),
        (
            "",
            json!({"name": "n", "mtu": 1_u64 << 40}),
            "is not of type int32",
        ),
        ("", routing, "is not a member of the enum"),
        ("", json!({}), "Required field 'resource.name'"),
        ("", Value::Null, "Required field 'resource'"),
        ("?requestId=1", json!({"name": "n"}), "is not a UUID"),
        (
            "?force=true",
            json!({"name": "n"}),
            "Cannot bind query parameter",
        ),
        ("/n/explode", json!({}), "no such method"),
    ];
    for (count, (rest, body, why)) in requests.iter().enumerate() {
        let (status, reply) = send(&server, "POST", &format!("{NETWORKS}{rest}"), body).await?;
        let message = reply["error"]["message"].as_str().unwrap_or_default();
        assert!(status == 400 && message.contains(why), "{why}: {reply}");
        assert_eq!(server.control().violations().len(), count + 1);
    }
    assert_eq!(server.list(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_reply_that_departs_from_the_document_is_reported() -> Result<()> {
    let server = start()?;
    send(&server, "POST", NETWORKS, &json!({"name": "n"})).await?;
    assert!(server.change("projects/p/global/networks/n", json!({"colour": "red"})));
    send(&server, "GET", &format!("{NETWORKS}/n"), &Value::Null).await?;
    let violations = server.control().violations();
    assert!(violations[0].ends_with("Unknown name \"colour\" at 'reply'"));
    Ok(())
}
