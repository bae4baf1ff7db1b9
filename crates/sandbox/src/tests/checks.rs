use pulumi_provider::{CheckRequest, InvokeRequest, Provider};
use serde_json::{Value as Json, json};

use super::*;

async fn problems(inputs: Json) -> Vec<String> {
    let shop = Fixture::shop();
    let request = CheckRequest::new(shelf(), properties(inputs));
    let checked = shop.provider().check(&shop.context, request).await.unwrap();
    checked.failures.into_iter().map(|f| f.reason).collect()
}

#[tokio::test]
async fn every_problem_is_named_by_its_path() {
    let inputs = json!({
        "room": null, "hieght": 2, "wood": "ash", "tags": {"a.b": 1}, "manual": "x",
        "drawers": [{"width": 1}, {"width": 1.5}], "fitting": {"kind": "sign"},
    });
    let expected = [
        "`drawers[1].width` must be an integer, not a number",
        "`fitting.text` is required",
        "`manual` must be an asset, not a string",
        "`room` is required",
        "`tags[\"a.b\"]` must be a string, not a number",
        "`wood` must be one of \"oak\", \"pine\"",
        "`hieght` is not in the schema; did you mean `height`?",
    ];
    assert_eq!(problems(inputs).await, expected);
}

#[tokio::test]
async fn unknowns_and_open_enums_pass() {
    let inputs = json!({
        "room": "?", "wood": {"secret": "?"}, "trim": "ash", "drawers": ["?"],
        "fitting": {"kind": "?", "text": "Sale"}, "__defaults": [],
    });
    assert_eq!(problems(inputs).await, [""; 0]);
}

#[tokio::test]
async fn a_secret_is_checked_and_neither_its_values_nor_its_keys_are_shown() {
    let inputs = json!({
        "room": "a", "wood": {"secret": "hunter2"}, "tags": {"secret": {"hunter2": 1}},
        "drawers": {"secret": [{"hunter2": 1}]},
    });
    let found = problems(inputs).await;
    assert_eq!(found.len(), 3);
    assert!(!found.concat().contains("hunter2"), "{found:?}");
}

#[tokio::test]
async fn a_deep_recursive_union_is_checked_once_at_each_level() {
    let nest = |inner, _| json!({"kind": "lamp", "extra": inner});
    let fitting = (0..60).fold(json!({"watts": "many"}), nest);
    let found = problems(json!({"room": "a", "fitting": fitting})).await;
    assert_eq!(found.len(), 1);
    assert!(found[0].ends_with("extra.watts` must be an integer, not a string"));
}

#[tokio::test]
async fn what_the_schema_calls_secret_becomes_secret_at_any_depth() {
    let shop = Fixture::shop();
    let inputs = json!({"room": "a", "pin": "1", "drawers": [{"lockCode": "2"}]});
    let request = CheckRequest::new(shelf(), properties(inputs));
    let checked = shop.provider().check(&shop.context, request).await.unwrap();
    let hidden =
        json!({"room": "a", "pin": {"secret": "1"}, "drawers": [{"lockCode": {"secret": "2"}}]});
    assert_eq!(checked.inputs, properties(hidden));
}

#[tokio::test]
async fn a_provider_needs_no_credentials_and_takes_numbers_as_text() {
    let shop = Fixture::shop();
    for (retries, failures) in [("3", 0), ("three", 1)] {
        let inputs = properties(json!({"retries": retries, "country": "47", "version": "1.2.0"}));
        let request = CheckRequest::new(target("pulumi:providers:shop"), inputs);
        let checked = shop.provider().check_config(&shop.context, request).await;
        assert_eq!(checked.unwrap().failures.len(), failures);
    }
}

#[tokio::test]
async fn a_type_of_another_package_is_checked_when_its_schema_is_there() {
    let mall = json!({"name": "mall", "resources": {"mall:index:Kiosk": {"inputProperties": {
        "wood": {"$ref": "/shop/v1.2.0/schema.json#/types/shop:index:Wood"},
    }}}});
    let mall = mall.to_string();
    for (schemas, failures) in [(&[&*mall, SHOP][..], 1), (&[&*mall], 0)] {
        let fixture = Fixture::with(schemas);
        let inputs = properties(json!({"wood": "ash"}));
        let request = CheckRequest::new(target("mall:index:Kiosk"), inputs);
        let checked = fixture.provider().check(&fixture.context, request).await;
        assert_eq!(checked.unwrap().failures.len(), failures);
    }
}

#[tokio::test]
async fn a_function_checks_its_token_and_its_arguments() {
    let shop = Fixture::shop();
    let provider = shop.provider();
    let invoke =
        |token| provider.invoke(&shop.context, InvokeRequest::new(token, Properties::new()));
    let refused = invoke("shop:index:getRoom").await.unwrap();
    assert_eq!(refused.failures[0].reason, "`name` is required");
    let unknown = invoke("shop:index:getRoof").await.unwrap_err().to_string();
    assert!(unknown.starts_with("the sandbox has no schema with `shop:index:getRoof`"));
}
