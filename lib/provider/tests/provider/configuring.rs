use pulumi_provider::harness::{Harness, IntoProperties, secret, unknown};
use pulumi_provider::{
    CheckRequest, Client, Context, DiffRequest, Object, Package, Provider, Result, Secret, Target,
    Value,
};
use serde_json::{Value as Json, json};

use crate::cloud::package;

async fn told(config: Json) -> Result<String> {
    let harness = Harness::new(package(), config).await?;
    let told = harness
        .invoke("acme:index:getConfig", json!({"prefix": ""}))
        .await?;
    Ok(told["text"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn text_and_typed_configuration_mean_the_same() -> Result<()> {
    let typed =
        told(json!({"retries": 5, "insecure": true, "labels": {"a": 1}, "zone": "1"})).await?;
    assert_eq!(
        typed,
        "Config { token: None, account: None, zone: Some(\"1\"), retries: 5, insecure: Some(true), \
         labels: Some({\"a\": 1}), agent: \"pulumi-rs-provider\" }"
    );
    let text = json!({
        "retries": secret("5"), "insecure": "true", "labels": "{\"a\": \"1\"}", "zone": "1", "version": "1.2.3",
    });
    assert_eq!(told(text).await?, typed);
    Ok(())
}

#[tokio::test]
async fn bad_configuration_is_refused_by_name() {
    let error = told(json!({"retries": "many", "regoin": "x"}))
        .await
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "`regoin` is not a property that can be set; `retries` must be an integer, not a string"
    );
}

#[tokio::test]
async fn checked_configuration_hides_credentials_and_stores_no_variable() -> Result<()> {
    let inputs =
        json!({"token": "hunter2", "retries": unknown(), "agent": null}).into_properties()?;
    let request = CheckRequest::new(Target::default(), inputs);
    let checked = package().check_config(&Context::default(), request).await?;
    assert_eq!(checked.failures, []);
    assert_eq!(
        checked.inputs["token"],
        Value::from("hunter2").into_secret()
    );
    assert_eq!(
        checked.inputs.keys().collect::<Vec<_>>(),
        ["retries", "token"]
    );
    Ok(())
}

#[tokio::test]
async fn only_a_replace_field_replaces_the_provider() -> Result<()> {
    for (new, replaces) in [
        (
            json!({"account": "a", "token": "new", "version": "2.0.0"}),
            false,
        ),
        (json!({"account": "b"}), true),
        (json!({"account": unknown()}), true),
    ] {
        let old = json!({"account": "a", "token": "old"}).into_properties()?;
        let request = DiffRequest::new(Target::default(), old, new.into_properties()?);
        let diff = package().diff_config(&Context::default(), request).await?;
        assert_eq!(diff.changes.iter().flatten().any(|c| c.replace), replaces);
    }
    Ok(())
}

#[derive(Object)]
struct Login {
    #[pulumi(env = "ACME_UNSET")]
    token: Secret<String>,
    home_zone: String,
}

impl Client for Login {
    type Config = Login;

    async fn connect(_: &Context, login: Login) -> Result<Login> {
        Ok(login)
    }
}

#[tokio::test]
async fn a_missing_setting_says_how_to_give_it() -> Result<()> {
    let refusals = async |name: &str| {
        let target = Target::new(format!(
            "urn:pulumi:dev::site::pulumi:providers:acme::{name}"
        ));
        let request = CheckRequest::new(target, Default::default());
        let package = Package::<Login>::new("acme", "1.0.0");
        let checked = package.check_config(&Context::default(), request).await;
        Vec::from_iter(checked.unwrap().failures.iter().map(ToString::to_string))
    };
    assert_eq!(
        refusals("default_1_0_0").await,
        [
            "`token` is required: run `pulumi config set --secret acme:token`, or set ACME_UNSET",
            "`homeZone` is required: run `pulumi config set acme:homeZone`",
        ]
    );
    assert_eq!(
        refusals("europe").await[1],
        "`homeZone` is required: give it where the program makes this provider"
    );
    Ok(())
}
