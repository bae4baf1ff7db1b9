use pulumi_provider::harness::{Harness, Step, secret, unknown};
use pulumi_provider::{Autonaming, Result, Severity};
use serde_json::{Value as Json, json};

use crate::cloud::{SERVER, harness, package, server};

async fn failures(inputs: Json) -> Vec<String> {
    let failures = server().await.check(inputs).await.unwrap();
    failures.iter().map(ToString::to_string).collect()
}

#[tokio::test]
async fn every_mistake_is_reported_at_its_path() {
    let inputs = json!({
        "name": "a b", "tier": "slow", "ram_gb": 1, "ramGB": 1.5, "tags": ["a", null], "labels": {"a.b": 1},
        "rules": [{"port": 70000, "handle": 1}, {"port": 1, "except": [{"colour": "red"}]}, {"port": 9, "to": 8}],
    });
    assert_eq!(
        failures(inputs).await,
        [
            "`ram_gb` is not a property that can be set; write `ramGB`",
            "`name` cannot be \"a b\"",
            "`image` is required",
            "`tier` must be one of `STANDARD`, `fast:local`, `VERY_OLD`",
            "`ramGB` must be a whole number from -9007199254740992 to 9007199254740992",
            "`tags[1]` is required",
            "`labels[\"a.b\"]` must be a string, not a number",
            "`rules[0].port` must be a whole number from 0 to 65535",
            "`rules[0].handle` is an output, which only the cloud sets",
            "`rules[1].except[0].colour` is not a property that can be set",
            "`rules[1].except[0].port` is required",
            "`rules[2]` ends before it begins",
        ]
    );
}

#[tokio::test]
async fn what_is_known_is_checked_beside_unknowns() {
    let rules = json!([unknown(), {"port": 23, "to": unknown()}, {"port": 2, "to": 1}]);
    assert_eq!(
        failures(json!({"image": unknown(), "name": unknown(), "rules": rules})).await,
        [
            "`rules[2]` ends before it begins",
            "`rules[1].port` is blocked"
        ]
    );
}

#[tokio::test]
async fn a_failure_shows_no_secret() {
    let inputs = json!({"image": "a", "name": secret("open \"sesame\""), "labels": secret(json!({"hush": 1}))});
    assert_eq!(
        failures(inputs).await,
        [
            "`name` cannot be \"[secret]\"",
            "`labels[*]` must be a string, not a number"
        ]
    );
}

#[tokio::test]
async fn defaults_come_from_attributes_and_from_the_check() -> Result<()> {
    let harness = Harness::new(package(), json!({"zone": "south"})).await?;
    let mut web = harness.resource(SERVER, "web");
    web.up(json!({"image": "a", "tier": null, "rules": [{"port": 1, "except": [{"port": 2}]}]}))
        .await?;
    assert_eq!(web.output("tier"), "STANDARD");
    assert_eq!(web.output("zone"), "south");
    assert_eq!(web.output("rules[0].except[0].protocol"), "tcp");
    Ok(())
}

#[tokio::test]
async fn what_is_deprecated_gets_a_warning() -> Result<()> {
    let harness = harness().await;
    let inputs = json!({"image": "a", "tier": "VERY_OLD", "note": [1]});
    assert_eq!(harness.resource(SERVER, "web").check(inputs).await?, []);
    let warnings = [
        "the value of `tier` is deprecated: use STANDARD",
        "`note` is deprecated: use `labels`",
    ];
    assert_eq!(
        harness.logs(),
        warnings.map(|w| (Severity::Warning, w.to_owned()))
    );
    Ok(())
}

#[tokio::test]
async fn a_generated_name_fits_and_lasts_until_a_replacement() -> Result<()> {
    let mut web = harness().await.resource(SERVER, "fröntënd");
    web.up(json!({"image": "a"})).await?;
    let name = web.output("name");
    assert_eq!(name, "frönt-9e3779b");
    assert_eq!(
        web.up(json!({"image": "a", "ramGB": 2})).await?,
        Step::Update
    );
    assert_eq!(web.output("name"), name);
    assert_eq!(
        web.up(json!({"image": "b", "ramGB": 2})).await?,
        Step::Replace
    );
    assert_ne!(web.output("name"), name);
    Ok(())
}

#[tokio::test]
async fn the_stack_has_its_say_in_names() -> Result<()> {
    for (autonaming, outcome) in [
        (Autonaming::Enforce("exact".into()), "exact"),
        (Autonaming::Propose("dev-web".into()), "dev-web"),
        (
            Autonaming::Propose("a".repeat(15)),
            "the limit is 14 characters",
        ),
        (Autonaming::Disable, "turns off automatic names"),
    ] {
        let mut web = server().await;
        web.autonaming(autonaming);
        match web.up(json!({"image": "a"})).await {
            Ok(_) => assert_eq!(web.output("name"), outcome),
            Err(error) => assert!(error.to_string().ends_with(outcome), "{error}"),
        }
    }
    Ok(())
}
