//! A program of release 0.1, and `written-1.json`: what that release made of it.

// A later lint must not be a reason to edit it.
#[allow(warnings, clippy::all)]
mod program;

use pulumi::internal::{Recorder, Request};
use pulumi_provider::harness::{Harness, Refresh, Step, secret};
use pulumi_provider::{Properties, Result, Value};
use serde_json::{Value as Json, json};

use program::{components, resources};

fn written(part: &str) -> Json {
    serde_json::from_str::<Json>(include_str!("written-1.json")).unwrap()[part].take()
}

fn marked(properties: &Properties) -> Json {
    let mark = |value: &Value| match value.clone().revealed() {
        plain if plain == *value => plain.to_json().unwrap(),
        plain => secret(plain.to_json().unwrap()),
    };
    Json::from_iter(properties.iter().map(|(name, value)| (name, mark(value))))
}

/// A later release may say more in a schema, but nothing else.
fn assert_includes(now: &Json, then: &Json, at: &str) {
    match then.as_object() {
        Some(fields) => (fields.iter().filter(|(key, _)| *key != "description"))
            .for_each(|(key, then)| assert_includes(&now[key], then, &format!("{at}/{key}"))),
        None => assert_eq!(now, then, "at {at}"),
    }
}

#[tokio::test]
async fn its_schema_is_the_same() -> Result<()> {
    let harness = Harness::new(resources::package(), json!({})).await?;
    assert_includes(&harness.schema().await?, &written("schema"), "#");
    Ok(())
}

#[test]
fn it_registers_the_same_resources() {
    let engine = Recorder::new().config("project:host", "a.test");
    let run = engine.config("project:apiKey", "hunter2").run(async |ctx| {
        resources::declare(&ctx);
        components::program(ctx).await
    });
    let mut sent = json!({ "exports": marked(&run.exports()) });
    for request in &run.requests {
        if let Request::Register(it) = request
            && it.token != "pulumi:pulumi:Stack"
        {
            let aliases = Vec::from_iter(it.aliases.iter().map(|alias| &alias.token));
            let (token, version, inputs) =
                (&it.token, &it.target.version, marked(&it.inputs.to_map()));
            sent[&it.name] =
                json!({"type": token, "version": version, "aliases": aliases, "inputs": inputs});
        }
    }
    assert_eq!(sent, written("sent"));
}

#[tokio::test]
async fn the_state_of_its_dynamic_resource_opens_whole() -> Result<()> {
    let harness = Harness::new(resources::package(), json!({})).await?;
    // Under another name, so that its physical name can come only from the state.
    let mut disk = harness.resource("dynamic:store:Disk", "renamed");
    let stored = written("disk");
    let id = stored["id"].as_str().unwrap();
    disk.restore(id, stored["inputs"].clone(), stored["state"].clone())?;

    let mut inputs = json!({"owner": "ann", "key": "hunter2", "labels": ["b", "a"]});
    assert_eq!(disk.preview(inputs.clone()).await?, Step::Same);
    assert_eq!(disk.refresh().await?, Refresh::Same);
    inputs["labels"] = json!(["a", "b"]);
    inputs["gigabytes"] = json!(20);
    assert_eq!(disk.up(inputs).await?, Step::Update);
    assert_eq!(disk.id(), id);
    for (part, now) in [("inputs", disk.inputs()), ("state", disk.state())] {
        let mut grown = stored[part].clone();
        grown["gigabytes"] = json!(20);
        assert_eq!(marked(now), grown, "{part}");
    }
    Ok(())
}
