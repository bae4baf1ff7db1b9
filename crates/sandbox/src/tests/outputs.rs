use pulumi_provider::{CheckRequest, InvokeRequest, ParameterizeRequest, Provider};
use serde_json::json;

use super::*;
use crate::catalog::Catalog;
use crate::check;

#[tokio::test]
async fn outputs_echo_the_inputs_and_the_rest_are_of_the_right_type() {
    let shop = Fixture::shop();
    let inputs = json!({"room": {"secret": "a"}, "drawers": [{"width": 2}], "trim": "ash"});
    let CreateResponse { id, state, .. } = shop.create(shelf(), inputs).await;

    let catalog = Catalog::load(&[shop.folder.path().join("0.json")]).unwrap();
    let (scope, resource) = catalog.resource("shop:index:Shelf").unwrap();
    assert_eq!(check::inputs(scope.fields(&resource.outputs), &state), []);
    let names: Vec<_> = state.keys().collect();
    assert_eq!(
        names,
        ["aisles", "drawers", "masterKey", "name", "ownerId", "room"]
    );

    assert!(id.parse::<i32>().is_ok());
    assert!(state["ownerId"].as_str().unwrap().parse::<i32>().is_ok());
    assert!(state["name"].as_str().unwrap().starts_with("left-"));
    assert_eq!(state["room"], value(json!({"secret": "a"})));
    assert!(state["masterKey"].contains_secret());
    let first = |name: &str| state[name].as_list().unwrap()[0].as_object().unwrap();
    assert_eq!(
        first("drawers").keys().collect::<Vec<_>>(),
        ["serial", "width"]
    );
    assert_eq!(
        first("aisles").keys().collect::<Vec<_>>(),
        ["branches", "number"]
    );
}

#[tokio::test]
async fn an_input_that_is_left_out_is_made_up_if_the_schema_says_it_is_always_read() {
    let properties = json!({"label": {"type": "string"}, "note": {"type": "string"}});
    let resources = json!({"shop:index:Shelf": {
        "inputProperties": properties,
        "properties": properties,
        "language": {"nodejs": {"requiredOutputs": ["label"]}},
    }});
    let schema = json!({"name": "shop", "resources": resources}).to_string();
    let created = Fixture::with(&[&schema]).create(shelf(), json!({})).await;
    assert_eq!(Vec::from_iter(created.state.keys()), ["label"]);
}

#[tokio::test]
async fn text_that_the_schema_says_is_base64_can_be_decoded() {
    use base64::prelude::*;

    let text = |description| json!({"type": "string", "description": description});
    let resources = json!({"shop:index:Shelf": {"properties": {
        "keyBase64": text(""),
        "manual": text("The manual, Base64-encoded."),
        "note": text("A note. For bytes, use base64."),
    }}});
    let schema = json!({"name": "shop", "resources": resources}).to_string();
    let state = Fixture::with(&[&schema])
        .create(shelf(), json!({}))
        .await
        .state;
    let decodes = |name: &str| {
        BASE64_STANDARD
            .decode(state[name].as_str().unwrap())
            .is_ok()
    };
    assert_eq!(
        ["keyBase64", "manual", "note"].map(decodes),
        [true, true, false]
    );
}

#[tokio::test]
async fn a_token_outside_the_schemas_modules_is_taken_for_that_of_an_overlay() {
    let text = json!({"type": "string"});
    let resources = json!({"shop:index:Shelf": {}, "shop:extras:Any": {
        "isOverlay": true,
        "inputProperties": {"kind": text, "label": text},
        "requiredInputs": ["kind"],
        "properties": {"kind": text, "label": text},
    }});
    let shop = Fixture::with(&[&json!({"name": "shop", "resources": resources}).to_string()]);
    let (lamp, inputs) = (
        "shop:lights/v1:Lamp",
        json!({"kind": "Lamp", "spec": {"secret": 1}}),
    );
    let check = async |token, inputs| {
        let request = CheckRequest::new(target(token), properties(inputs));
        let checked = shop.provider().check(&shop.context, request).await;
        checked.map(|checked| checked.failures.len()).ok()
    };
    assert_eq!(check(lamp, inputs.clone()).await, Some(0));
    assert_eq!(check(lamp, json!({"spec": 1})).await, Some(1));
    assert_eq!(check("shop:index:Shlef", inputs.clone()).await, None);

    let state = shop.create(target(lamp), inputs).await.state;
    assert_eq!(Vec::from_iter(state.keys()), ["kind", "label", "spec"]);
    assert!(state["spec"].contains_secret());
}

#[tokio::test]
async fn two_fresh_sandboxes_make_the_same_values() {
    let one = Fixture::shop().create(shelf(), json!({"room": "a"})).await;
    let other = Fixture::shop().create(shelf(), json!({"room": "a"})).await;
    assert_eq!((one.id, one.state), (other.id, other.state));
}

#[tokio::test]
async fn a_preview_knows_only_what_it_was_given_and_stores_nothing() {
    let shop = Fixture::shop();
    let mut request =
        CreateRequest::new(shelf(), properties(json!({"room": "a", "drawers": [{}]})));
    request.preview = true;
    let preview = shop
        .provider()
        .create(&shop.context, request)
        .await
        .unwrap();
    let expected = json!({
        "room": "a", "drawers": [{"serial": "?"}], "name": "?", "ownerId": "?", "aisles": "?",
        "masterKey": {"secret": "?"},
    });
    assert_eq!(
        (preview.id.as_str(), preview.state),
        ("", properties(expected))
    );
    assert!(!shop.folder.path().join("resources").exists());
}

#[tokio::test]
async fn types_that_double_at_every_level_give_a_bounded_value() {
    let to = |level: i32| json!({"$ref": format!("#/types/shop:index:T{level}")});
    let level = |n| {
        let fields = if n < 60 {
            json!({"a": to(n + 1), "b": to(n + 1)})
        } else {
            json!({})
        };
        let required: Vec<_> = fields.as_object().unwrap().keys().cloned().collect();
        (
            format!("shop:index:T{n}"),
            json!({"type": "object", "properties": fields, "required": required}),
        )
    };
    let types: serde_json::Map<_, _> = (0..=60).map(level).collect();
    let resources = json!({"shop:index:Shelf": {"properties": {"tree": to(0)}}});
    let schema = json!({"name": "shop", "types": types, "resources": resources}).to_string();
    let created = Fixture::with(&[&schema]).create(shelf(), json!({})).await;
    let mut values = 0;
    created.state["tree"].any(&mut |_| {
        values += 1;
        false
    });
    assert!((24..4000).contains(&values), "{values}");
}

#[tokio::test]
async fn a_result_follows_the_arguments_but_not_the_secret_ones() {
    let shop = Fixture::shop();
    let invoke = async |token, args| {
        let request = InvokeRequest::new(token, properties(args));
        shop.provider()
            .invoke(&shop.context, request)
            .await
            .unwrap()
            .result
    };
    let room = async |name| invoke("shop:index:getRoom", json!({"name": name})).await;
    assert_eq!(room(json!("a")).await, room(json!("a")).await);
    assert_ne!(
        room(json!("a")).await["doorId"],
        room(json!("b")).await["doorId"]
    );
    let (a, b) = (
        room(json!({"secret": "a"})).await,
        room(json!({"secret": "b"})).await,
    );
    assert_eq!(a["doorId"], b["doorId"]);
    assert_eq!(a["name"], value(json!({"secret": "a"})));
    let count = invoke("shop:index:countShelves", json!({})).await;
    assert!(count.len() == 1 && count["res"].as_i64().is_some());
}

#[tokio::test]
async fn a_parameterized_package_is_served_as_its_base_plugin() {
    let base = json!({"baseProvider": {"name": "bridge", "version": "3.0.0"}, "parameter": "AA=="});
    let schema = json!({"name": "dice", "version": "1.0.0", "parameterization": base});
    let fixture = Fixture::with(&[&schema.to_string()]);
    assert_eq!(fixture.sandbox.plugins(), ["bridge"].into());
    let bridge = fixture.sandbox.provider("bridge");
    assert_eq!(bridge.version(), "3.0.0");
    for (name, is_served) in [("dice", true), ("cards", false)] {
        let request = ParameterizeRequest::Value {
            name: name.into(),
            version: "1.0.0".into(),
            value: vec![0],
        };
        assert_eq!(
            bridge.parameterize(&fixture.context, request).await.is_ok(),
            is_served
        );
    }
}
