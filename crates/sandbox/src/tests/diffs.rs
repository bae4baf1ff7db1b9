use pulumi_provider::{DiffRequest, Provider};
use serde_json::{Value as Json, json};

use super::*;

/// Each change as `Kind path`, with `!` after one that replaces.
async fn changes(old: Json, new: Json, ignored: &[&str]) -> String {
    let shop = Fixture::shop();
    let mut request = DiffRequest::new(shelf(), properties(old), properties(new));
    request.id = shop.create(shelf(), json!({})).await.id;
    request.ignore_changes = ignored.iter().map(|path| path.parse().unwrap()).collect();
    let diff = shop.provider().diff(&shop.context, request).await.unwrap();
    let show = |c: pulumi_provider::Change| {
        format!(
            "{:?} {}{}",
            c.kind,
            c.path,
            if c.replace { "!" } else { "" }
        )
    };
    let changes: Vec<_> = diff.changes.unwrap().into_iter().map(show).collect();
    changes.join(", ")
}

#[tokio::test]
async fn a_change_replaces_only_where_the_schema_says() {
    let drawers = |drawers| json!({"drawers": drawers});
    for (old, new, expected) in [
        (json!({"room": "a", "name": null}), json!({"room": "a"}), ""),
        (
            json!({"height": 1}),
            json!({"name": "n"}),
            "Delete height, Add name",
        ),
        (json!({"room": "a"}), json!({"room": "b"}), "Update room!"),
        (json!({"room": "a"}), json!({"room": "?"}), "Update room!"),
        (json!({}), json!({"wood": "oak"}), "Add wood!"),
        (
            json!({"tags": {"room": "a"}}),
            json!({"tags": {"room": "b"}}),
            "Update tags.room",
        ),
        (
            drawers(json!([{"width": 1}])),
            drawers(json!([{"width": 2}])),
            "Update drawers[0].width!",
        ),
        (
            drawers(json!([{"width": 1}])),
            drawers(json!([{"width": 1, "label": "x"}])),
            "Add drawers[0].label",
        ),
        (
            drawers(json!([])),
            drawers(json!([{"label": "x"}])),
            "Add drawers[0]",
        ),
        (drawers(json!([{"width": 1}])), json!({}), "Delete drawers!"),
        (
            drawers(json!([{"width": 1}])),
            drawers(json!("?")),
            "Update drawers!",
        ),
    ] {
        assert_eq!(changes(old, new, &[]).await, expected);
    }
}

#[tokio::test]
async fn a_path_stops_at_a_secret_and_secrecy_alone_never_replaces() {
    let tags = |key: &str| json!({"tags": {"secret": {key: "x"}}});
    let width = |width| json!({"drawers": {"secret": [{"width": width}]}});
    for (old, new, expected) in [
        (tags("a"), tags("a"), ""),
        (tags("a"), tags("b"), "Update tags"),
        (width(1), width(2), "Update drawers!"),
        (
            json!({"room": "a"}),
            json!({"room": {"secret": "a"}}),
            "Update room",
        ),
    ] {
        assert_eq!(changes(old, new, &[]).await, expected);
    }
}

#[tokio::test]
async fn ignored_paths_and_all_below_them_are_left_out() {
    let inputs =
        |n: i32| json!({"tags": {"a": n.to_string()}, "drawers": [{"width": n}], "height": n});
    let found = changes(inputs(1), inputs(2), &["tags", "drawers[*].width"]).await;
    assert_eq!(found, "Update height");
}
