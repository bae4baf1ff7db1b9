//! The text of an SDK.

use std::collections::BTreeSet;
use std::sync::Arc;

use pulumi_sdkgen::{ABI, Example, MAX_MODULE_DEPTH, Metadata, Options, Reference, Source};
use serde_json::json;

use crate::{fixture, generate, parse, tests_dir};

#[test]
fn the_sdk_of_the_shop_is_as_recorded() {
    let sdk = generate(&fixture("shop"));
    let text: String = sdk
        .files
        .iter()
        .map(|(name, text)| format!("==> {name} <==\n{text}\n"))
        .collect();
    let path = tests_dir().join("fixtures/shop.generated.txt");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let recorded = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let difference = text
        .lines()
        .zip(recorded.lines())
        .find(|(new, old)| new != old);
    assert!(
        text == recorded,
        "(new, old): {difference:?}. If that is meant, run with UPDATE_GOLDEN=1"
    );
}

#[test]
fn the_abi_is_the_runtime_s() {
    assert_eq!(ABI, pulumi::sdk::ABI);
}

#[test]
fn the_order_of_keys_and_the_line_ends_change_nothing() {
    let text = std::fs::read_to_string(tests_dir().join("fixtures/shop.json")).unwrap();
    let sorted: serde_json::Value = serde_json::from_str(&text).unwrap();
    let saved = format!("\u{feff}{sorted:#}").replace('\n', "\r\n");
    let package = pulumi_schema::Package::parse(saved.as_bytes()).unwrap();
    assert_eq!(generate(&package).files, generate(&fixture("shop")).files);
}

#[test]
fn features_are_forwarded_to_the_sdks_that_are_referred_to() {
    let mut options = Options::new(Source::Version("=0.1.0".into()));
    let (package, source) = (
        Arc::new(fixture("shop")),
        Source::Path("../a \"shop\"".into()),
    );
    options
        .references
        .insert("shop".into(), Reference { package, source });
    let sdk = pulumi_sdkgen::generate(&fixture("mall"), &options).unwrap();
    let manifest: toml_edit::DocumentMut = sdk.files["Cargo.toml"].parse().unwrap();
    assert_eq!(
        manifest["dependencies"]["pulumi-rs"]["version"].as_str(),
        Some("=0.1.0")
    );
    assert_eq!(
        manifest["dependencies"]["pulumi-rs-shop"]["path"].as_str(),
        Some("../a \"shop\"")
    );
    assert_eq!(
        manifest["features"]["floors"].to_string().trim(),
        r#"["pulumi-rs-shop/stock"]"#
    );
    assert_eq!(manifest["features"]["parking"].to_string().trim(), "[]");
    assert_eq!(
        Vec::from_iter(sdk.warnings.iter().map(|w| w.to_string())),
        ["mall:floors:Unit: the SDK of `shop` has no `shop:stock:Gone`, so it is untyped"]
    );
}

#[test]
fn a_package_that_is_not_loaded_is_untyped_with_one_warning() {
    let sdk = generate(&fixture("mall"));
    assert_eq!(sdk.warnings.len(), 1);
    assert!(
        sdk.files["src/floors/unit.rs"]
            .contains("pub fn shelf(self, value: impl OptionalInput<Resource>)")
    );
    assert!(!sdk.files["Cargo.toml"].contains("shop"));
}

#[test]
fn the_manifest_says_which_plugin_serves_an_extension() {
    let sdk = generate(&parse(json!({
        "name": "extra",
        "version": "1.0.0",
        "extensionParameterization": {"parameter": "eA==", "baseProvider": {
            "name": "base",
            "version": "2.0.0",
            "parameterization": {"basePlugin": {"name": "bridge", "version": "3.0.0"}, "parameter": "eQ=="},
        }},
    })));
    let manifest: serde_json::Value = toml_edit::de::from_str(&sdk.files["Cargo.toml"]).unwrap();
    let written = &manifest["package"]["metadata"]["pulumi"];
    let expected = json!({
        "format": 1, "package": "extra", "plugin": "bridge", "version": "3.0.0",
        "parameterization": {"name": "base", "version": "2.0.0", "value": "eQ=="},
        "extension": {"name": "extra", "version": "1.0.0", "value": "eA=="},
    });
    assert_eq!(*written, expected);
    assert_eq!(
        serde_json::from_value::<Metadata>(expected).unwrap(),
        sdk.metadata
    );
    assert!(!sdk.files.contains_key("src/provider.rs"));
}

#[test]
fn only_a_small_provider_has_its_features_on_by_default() {
    let properties: serde_json::Value = (0..9_000)
        .map(|n| (format!("p{n}"), json!({"type": "string"})))
        .collect();
    let sdk = generate(&parse(
        json!({"name": "big", "types": {"big:m:T": {"properties": properties}}}),
    ));
    assert!(sdk.files["Cargo.toml"].contains("default = []"));
    assert!(generate(&fixture("shop")).all_by_default);
}

#[test]
fn file_names_differ_on_any_file_system() {
    let long = "Long".repeat(200);
    let names = ["AB", "Ab", "A_B", "Aux", "Mod", &long, &format!("{long}er")];
    let resources: serde_json::Value = names
        .iter()
        .map(|name| (format!("p:a:{name}"), json!({})))
        .collect();
    let sdk = generate(&parse(json!({"name": "p", "resources": resources})));
    let files: BTreeSet<_> = sdk
        .files
        .keys()
        .filter_map(|name| name.strip_prefix("src/a/"))
        .collect();
    assert_eq!(files.len(), names.len() + 1, "{files:?}");
    assert!(
        files
            .iter()
            .all(|name| name.len() < 100 && **name == name.to_lowercase())
    );
    assert!(!files.contains("aux.rs"));
}

#[test]
fn modules_nest_only_so_deep() {
    let options = Options::new(Source::Version("1".into()));
    let nested = |depth| {
        let token = format!("p:{}:R", vec!["m"; depth].join("/"));
        pulumi_sdkgen::generate(
            &parse(json!({"name": "p", "resources": {token: {}}})),
            &options,
        )
    };
    assert!(nested(MAX_MODULE_DEPTH).is_ok());
    let error = nested(MAX_MODULE_DEPTH + 1).unwrap_err().to_string();
    assert!(
        error.ends_with("m/m:R: its module nests more than 12 deep"),
        "{error}"
    );
}

#[test]
fn rust_examples_reach_the_docs() {
    let mut options = Options::new(Source::Version("1".into()));
    let example = Example {
        title: String::new(),
        code: "Shelf::builder();".into(),
    };
    options
        .examples
        .insert("shop:stock:Shelf".into(), vec![example]);
    let sdk = pulumi_sdkgen::generate(&fixture("shop"), &options).unwrap();
    assert!(
        sdk.files["src/stock/shelf.rs"].contains("/// ```rust,ignore\n    /// Shelf::builder();\n")
    );
}
