//! With the stacks that earlier releases stored, and with Pulumi's own `linode` package.

use pulumi_provider::Result;
use pulumi_provider::harness::{Refresh, Step};
use serde_json::{Value, json};
use testbed::{checkout, files};

use crate::cloud::{ASSIGNMENT, Cloud, assert_fails, run, with};

scenarios![
    a_stack_of_version_0_opens_unchanged,
    an_assignment_that_pulumis_provider_made_can_be_read_and_deleted,
];

/// Makes what `state-v0.json` holds, and gives its records.
fn stored_stack(cloud: &Cloud) -> Result<Vec<Value>> {
    let group = cloud.others_group("apart");
    let members = json!({ "linodes": [cloud.others_instance("web-0c0ffee")] });
    cloud.other("POST", &format!("placement/groups/{group}/assign"), members);
    Ok(serde_json::from_str(include_str!("state-v0.json"))?)
}

async fn a_stack_of_version_0_opens_unchanged(cloud: &Cloud) -> Result<()> {
    for record in stored_stack(cloud)?.iter().rev() {
        let [token, id] = ["type", "id"].map(|key| record[key].as_str().unwrap());
        let [program, inputs, state] = ["program", "inputs", "outputs"].map(|key| &record[key]);
        let mut thing = cloud.harness.resource(token, "web");

        let later = with(
            state.clone(),
            json!({ "__rust": { "format": 1, "version": 1 } }),
        );
        thing.restore(id, inputs.clone(), later)?;
        assert_fails(thing.refresh().await, "a newer release");

        thing.restore(id, inputs.clone(), state.clone())?;
        assert_eq!(thing.up(program.clone()).await?, Step::Same, "{token}");
        assert_eq!(thing.refresh().await?, Refresh::Same, "{token}");
        thing.destroy().await?;
    }
    assert_eq!(cloud.linode.resources(), [""; 0]);
    Ok(())
}

async fn an_assignment_that_pulumis_provider_made_can_be_read_and_deleted(
    cloud: &Cloud,
) -> Result<()> {
    let state = &stored_stack(cloud)?[2]["outputs"];
    let mut place = cloud.harness.resource(ASSIGNMENT, "web");
    // It is `{"pg_id":1001,"linode_id":1002}` in base 64.
    let id = "eyJwZ19pZCI6MTAwMSwibGlub2RlX2lkIjoxMDAyfQ==";
    place.restore(id, state.clone(), state.clone())?;
    assert_eq!(place.refresh().await?, Refresh::Same);
    place.destroy().await?;
    assert_eq!(cloud.get("placement/groups/1001")["members"], json!([]));
    Ok(())
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn corpus_all_of_our_schema_is_in_pulumis() {
    let theirs = files::read(&checkout::corpus_schema("linode").unwrap()).unwrap();
    let theirs: Value = serde_json::from_str(&theirs).unwrap();
    run(async |cloud| {
        let ours = cloud.harness.schema().await?;
        assert_eq!(ours["meta"], theirs["meta"]);
        let [our_inputs, their_inputs] =
            [&ours, &theirs].map(|s| &s["provider"]["inputProperties"]);
        let mut compared = compare(our_inputs, their_inputs, "provider");
        for section in ["config", "resources", "types", "functions"] {
            compared += compare(&ours[section], &theirs[section], section);
        }
        assert!(compared > 60, "only {compared} types were compared");

        for (token, ours) in ours["resources"].as_object().unwrap() {
            let theirs = &theirs["resources"][token];
            assert_eq!(
                names(&ours["requiredInputs"]),
                names(&theirs["requiredInputs"]),
                "{token}"
            );
            for (name, ours) in ours["inputProperties"].as_object().unwrap() {
                let theirs = &theirs["inputProperties"][name];
                assert_eq!(ours["secret"], theirs["secret"], "{token} {name}");
            }
        }
        // Our schema names a setting's variable in its description.
        for (name, ours) in ours["config"]["variables"].as_object().unwrap() {
            let variable = &theirs["config"]["variables"][name]["defaultInfo"]["environment"][0];
            if let Some(variable) = variable.as_str() {
                let said = ours["description"].as_str().unwrap();
                assert!(said.contains(&format!("`{variable}`")), "{name}: {said}");
            }
        }
        Ok(())
    })
    .await;
}

/// Requires each type in `ours` at the same place in `theirs`, and counts them.
fn compare(ours: &Value, theirs: &Value, at: &str) -> usize {
    let fields = ours.as_object().into_iter().flatten();
    let counts = fields.map(|(key, ours)| match (&**key, ours.as_str()) {
        // It goes without saying for a resource, so theirs does not always say it.
        ("type", Some("object")) if theirs["properties"].is_object() => 1,
        ("type" | "$ref", Some(ours)) => {
            // A `/` in a reference may be escaped or not.
            let theirs = theirs[key].as_str().map(|text| text.replace("%2F", "/"));
            assert_eq!(Some(ours.replace("%2F", "/")), theirs, "{at}");
            1
        }
        _ => compare(ours, &theirs[key], &format!("{at}.{key}")),
    });
    counts.sum()
}

fn names(list: &Value) -> std::collections::BTreeSet<&str> {
    let list = list.as_array().into_iter().flatten();
    list.filter_map(Value::as_str).collect()
}
