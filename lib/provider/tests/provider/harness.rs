//! The harness must catch an untyped provider that breaks a rule.

use pulumi_provider::harness::{Harness, secret};
use pulumi_provider::{
    Change, ChangeKind, Context, CreateRequest, CreateResponse, DiffRequest, DiffResponse,
    Provider, Result, Severity, Value,
};
use serde_json::json;

/// Its resources behave as their names say.
struct Faulty;

impl Provider for Faulty {
    fn version(&self) -> &str {
        "1.0.0"
    }

    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        let mut state = request.inputs;
        let extra = match request.target.name.as_str() {
            "lies" => request.preview.into(),
            "vague" => Value::Unknown,
            "leaks" => "https://me:hunter2@host".into(),
            _ => 1.into(),
        };
        if request.target.name == "talks" {
            context.log(Severity::Info, "using hunter2").await;
        }
        state.insert("extra".into(), Value::List(vec![extra]));
        Ok(CreateResponse::new("1", state))
    }

    async fn diff(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let change = Change::new("key".parse()?, ChangeKind::Update);
        Ok(match request.target.name.as_str() {
            "restless" => DiffResponse::new(vec![change]),
            _ => DiffResponse::undecided(),
        })
    }
}

#[tokio::test]
async fn each_broken_rule_is_named() -> Result<()> {
    let harness = Harness::new(Faulty, json!({})).await?;
    let inputs = json!({"key": secret("hunter2")});
    harness
        .resource("a:b:C", "sound")
        .up(inputs.clone())
        .await?;
    for (name, rule) in [
        (
            "lies",
            "the preview knew `extra[0]`, but the result has another value there",
        ),
        ("vague", "`extra` is unknown outside a preview"),
        (
            "leaks",
            "`extra[0]` of the state holds a secret as plain text",
        ),
        ("talks", "a message shows a secret: using [secret]"),
        (
            "restless",
            "a second `up` would Update it, because of [\"key\"]",
        ),
    ] {
        let error = harness
            .resource("a:b:C", name)
            .up(inputs.clone())
            .await
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("the provider breaks a rule: {rule}")
        );
    }
    Ok(())
}
