//! Replays recorded traffic. What real Compute answered must be matched whole. Of what another
//! mock answered, the statuses must match, and the fields that both replies have.

use anyhow::{Context, Result};
use regex_lite::{Captures, Regex};
use serde_json::Value;

use crate::google::{send, start};

/// What differs in every run, or is masked in the recordings.
const VOLATILE: [&str; 6] = [
    "id",
    "targetId",
    "creationTimestamp",
    "insertTime",
    "startTime",
    "endTime",
];

/// What the other mock makes up.
const INVENTED: [&str; 4] = ["fingerprint", "labelFingerprint", "deviceName", "index"];

/// The first line and the body of a request or a reply.
fn message(text: &str) -> Result<(&str, Value)> {
    let body = text.find("\n{").map(|at| serde_json::from_str(&text[at..]));
    let line = text.lines().next().context("a message is empty")?;
    Ok((line, body.transpose()?.unwrap_or_default()))
}

/// Whether a value is only empty objects, as `resourceStatus` is in one recording and not in the rest.
fn is_hollow(value: &Value) -> bool {
    (value.as_object()).is_some_and(|fields| fields.values().all(is_hollow))
}

fn compare(place: &str, ours: &Value, theirs: &Value, is_real: bool) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            if is_real {
                let theirs = theirs.iter().filter(|(_, value)| !is_hollow(value));
                let theirs: Vec<_> = theirs.map(|(name, _)| name).collect();
                assert_eq!(Vec::from_iter(ours.keys()), theirs, "{place}");
            }
            for (name, ours) in ours {
                let differs =
                    VOLATILE.contains(&&**name) || !is_real && INVENTED.contains(&&**name);
                if let Some(theirs) = theirs.get(name).filter(|_| !differs) {
                    compare(&format!("{place}.{name}"), ours, theirs, is_real);
                }
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            let each = ours.iter().zip(theirs);
            each.for_each(|(ours, theirs)| compare(place, ours, theirs, is_real));
        }
        // The other mock leaves partial links as they were sent, and uses two hosts.
        (Value::String(ours), Value::String(theirs))
            if !is_real && theirs.contains("projects/") =>
        {
            let path = |link: &str| link.split_once("projects/").map(|(_, it)| it.to_owned());
            assert_eq!(path(ours), path(theirs), "{place}");
        }
        _ => assert_eq!(ours, theirs, "{place}"),
    }
}

/// Gives the number of exchanges that were compared.
async fn replay(name: &str) -> Result<usize> {
    let file = testbed::checkout::shared(&format!("corpus/google/http/{name}.log"))?;
    let (server, is_real) = (start()?, name.ends_with(".real"));
    let (placeholder, status_line) = (Regex::new(r"\$\{(\w+)\}")?, Regex::new(r"(?m)^\d{3} ")?);
    let (mut operation, mut project_number, mut compared) = (String::new(), 1000, 0);
    for exchange in testbed::files::read(&file)?.split("\n---\n").map(str::trim) {
        // Two projects' numbers have one mask: a patch adds a new project, or removes the old one.
        let is_patch = exchange.starts_with("PATCH") && exchange.contains("paths=");
        let is_removal = is_patch && !exchange.contains("\"projectMap\"");
        project_number += i32::from(is_patch && !is_removal);
        let fill = |text: &str, operation: &str| {
            let value = |found: &Captures| match &found[1] {
                "operationID" => operation.to_owned(),
                "projectNumber" => (project_number - i32::from(is_removal)).to_string(),
                other => other.to_lowercase(),
            };
            placeholder.replace_all(text, value).into_owned()
        };
        let at = status_line.find(exchange).context("there is no reply")?;
        let (request, reply) = exchange.split_at(at.start());
        let request = fill(request, &operation);
        let (line, body) = message(&request)?;
        let (verb, url) = line.split_once(' ').context("there is no URL")?;
        // Other APIs, and Google's public images, are not the stand-in's.
        let path = url.split_once(".googleapis.com/compute/").map(|(_, it)| it);
        let Some(path) = path.filter(|path| !path.contains("/debian-cloud/")) else {
            continue;
        };

        let (status, ours) = send(&server, verb, path, &body).await?;
        if verb != "GET" {
            operation = ours["name"].as_str().unwrap_or_default().to_owned();
        }
        let reply = fill(reply, &operation);
        let (recorded, theirs) = message(&reply)?;
        let place = format!("{name}: {line}");
        // These recordings have 404s for a template between replies that show it, under one mask.
        if !is_real && path.contains("/instanceTemplates/") && recorded.starts_with("404") {
            continue;
        }
        assert_eq!(status.to_string(), recorded[..3], "{place}: {ours}");
        if is_real || status == 200 {
            compare(&place, &ours, &theirs, is_real);
        }
        compared += 1;
    }
    assert_eq!(server.control().violations(), [""; 0]);
    Ok(compared)
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn recorded_traffic_gets_the_recorded_answers() -> Result<()> {
    for (name, exchanges) in [
        ("node-template.real", 6),
        ("reservation-basic.real", 6),
        ("reservation-full.real", 9),
        ("reservation-share-change-project.real", 11),
        ("region-instance-group-manager.mock", 23),
        ("instance-template.mock", 31),
    ] {
        assert_eq!(replay(name).await?, exchanges, "{name}");
    }
    Ok(())
}
