//! A large package, in whose large modules each resource has a feature.

use serde_json::{Value, json};
use testbed::{CommandExt, files};

use crate::workspace::Workspace;
use crate::{generate, parse};

/// Returns the schema, with that many properties in the module `bulk`.
fn grid(bulk: usize) -> Value {
    let text = json!({"type": "string"});
    let texts = |count| Value::from_iter((0..count).map(|n| (format!("note{n}"), text.clone())));
    let tag = json!({"$ref": "#/types/grid:labels:Tag"});
    let route = json!({"oneOf": [text, {"$ref": "#/types/grid:net:Route"}]});
    json!({
        "name": "grid",
        "types": {
            "grid:bulk:Wide": {"properties": texts(bulk)},
            "grid:labels:Tag": {"properties": {"text": text}},
            "grid:net:Route": {"properties": {"tag": tag}},
            "grid:net:Unused": {"properties": texts(501)},
        },
        "resources": {
            "grid:net:Vpc": {"inputProperties": {"route": route}},
            "grid:net:Subnet": {"description": "A range.", "inputProperties": {"route": route}},
            "grid:net:Gateway": {"properties": {"in": {"$ref": "#/resources/grid:net:Subnet"}}},
            "grid:net/v2:Peer": {},
            "grid:disk:Volume": {},
            "grid:wall:Rule": {"inputProperties": texts(501)},
        },
        "functions": {"grid:net:getVpc": {}, "grid:net:getImage": {}},
    })
}

#[test]
fn only_the_large_modules_of_a_large_package_have_them() {
    assert!(generate(&parse(grid(1))).item_features.is_empty());
    assert_eq!(
        generate(&parse(grid(8_000))).item_features,
        [
            "net-Gateway",
            "net-Image",
            "net-Subnet",
            "net-Vpc",
            "wall-Rule"
        ]
    );
}

#[test]
fn where_they_would_be_too_many_only_larger_modules_have_them() {
    let mut schema = grid(8_000);
    schema["resources"]["grid:bulk:Load"] = json!({});
    for n in 0..2_000 {
        schema["resources"][format!("grid:wall:Rule{n}")] = json!({});
    }
    assert_eq!(generate(&parse(schema)).item_features, ["bulk-Load"]);
}

#[test]
fn one_resource_compiles_alone_and_errors_and_docs_lead_to_the_rest() {
    let mut workspace = Workspace::new("item-features");
    workspace.add(parse(grid(8_000)));
    let check = |features: &str, uses: &str| {
        let program = format!("#![allow(unused)]\nuse pulumi_grid::{uses};\nfn main() {{}}");
        files::write(&workspace.dir.join("grid/examples/uses.rs"), program).unwrap();
        let mut check = workspace.cargo(&["check", "--examples", "--features", features]);
        check.capture().unwrap().stderr
    };
    let whole = "net::{Vpc, Subnet, Gateway, get_image, types::Unused}";
    assert_eq!(check("net", whole), "");
    let own = "{net::{Vpc, get_vpc, types::Route, unions::VpcRoute}, labels::types::Tag}";
    assert_eq!(check("net-Vpc", own), "");
    for (uses, command) in [
        ("net::Subnet", "grid net-Subnet"),
        ("net::get_image", "grid net-Image"),
        ("net::types::Unused", "grid net"),
        ("net::v2", "grid net-v2"),
        ("disk", "grid disk"),
        ("wall::Rule", "grid"),
    ] {
        let (errors, hint) = (
            check("net-Vpc", uses),
            format!("Run `cargo pulumi add {command}`"),
        );
        assert!(errors.contains(&hint), "{errors}");
    }

    let docs = workspace.target().join("doc/pulumi_grid");
    workspace.cleanly(&["doc", "--no-deps", "--features=net-Vpc"]);
    let page = |path: &str| files::read(&docs.join(path));
    assert!(page("net/struct.Vpc.html").is_ok() && page("net/type.Vpc.html").is_err());
    assert!(!page("net/fn.get_vpc.html").unwrap().contains("Off."));
    for (path, text) in [
        ("net/index.html", "A range."),
        ("net/type.Subnet.html", "add grid net-Subnet"),
        ("net/v2/type.Peer.html", "add grid net-v2"),
        ("wall/type.Rule.html", "add grid wall-Rule"),
    ] {
        assert!(page(path).unwrap().contains(text), "{path}");
    }
}
