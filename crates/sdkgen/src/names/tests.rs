use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulumi_schema::Package;
use serde_json::{Value, json};

use super::*;

fn package(schema: Value) -> Package {
    Package::parse(schema.to_string().as_bytes()).unwrap()
}

// Programs contain these names, hashes included. A change here breaks them.
#[test]
fn a_member_is_named_by_its_own_spelling() {
    for (name, expected) in [
        ("userId", "user_id"),
        ("userID", "user_ID"),
        ("podCIDRs", "pod_CIDRs"),
        ("IPAddress", "IPAddress"),
        ("ipv4s", "ipv4s"),
        ("s3Key", "s3_key"),
        ("2fa", "_2fa"),
        ("type", "r#type"),
        ("self", "self_"),
        ("Self", "Self_"),
        ("apply", "apply_"),
        ("tryApply", "try_apply_"),
        ("user_id", "user_id_"),
        ("user-id", "user_id__"),
        ("try_apply", "try_apply__HASH"),
        ("@odata.type", "odata_type__HASH"),
        ("größe", "grosse__HASH"),
        ("名前", "x__HASH"),
    ] {
        let expected = expected.replace("HASH", &words::hash(name));
        assert_eq!(member(name, Owner::Object), expected);
    }
    // FNV-1a of "a" is 0xe40c292c.
    assert_eq!(words::hash("a"), "cd20");
}

#[test]
fn each_owner_keeps_its_own_methods() {
    assert_eq!(member("id", Owner::Resource), "id_");
    assert_eq!(member("id", Owner::ResourceInputs), "id");
    assert_eq!(member("register", Owner::ResourceInputs), "register_");
    assert_eq!(member("register", Owner::Object), "register");
    assert_eq!(member("invoke", Owner::Function), "invoke_");
    assert_eq!(member("call", Owner::Method), "call_");
    assert_eq!(member("apply", Owner::Module), "apply");
}

#[test]
fn an_unusual_identifier_has_an_alias() {
    assert_eq!(
        alias("clusterIP", "cluster_IP").as_deref(),
        Some("cluster_ip")
    );
    assert_eq!(alias("user_id", "user_id_").as_deref(), Some("user_id"));
    assert_eq!(alias("userId", "user_id"), None);
    assert_eq!(alias("type", "r#type"), None);
}

#[test]
fn a_type_keeps_its_spelling_where_it_can() {
    for (name, expected) in [
        ("HTTPCheck", "HTTPCheck"),
        ("getZoneFilter", "GetZoneFilter"),
        ("Http_Check", "Http_Check"),
        ("_3D", "_3D"),
        ("self", "Self_"),
        ("rate-limit", "RateLimit__HASH"),
        ("3d", "_3d__HASH"),
    ] {
        assert_eq!(
            type_name(name),
            expected.replace("HASH", &words::hash(name))
        );
    }
}

#[test]
fn variants_are_pascal_case_and_the_first_keeps_a_contested_name() {
    let cases = [
        ("t2.micro", "T2Micro"),
        ("READ_ONLY", "ReadOnly"),
        ("read-only", "ReadOnly__HASH"),
        ("v1.2", "V1_2"),
        ("v12", "V12"),
        ("10Gi", "_10Gi"),
        ("-1", "Minus1"),
        ("<=", "LessEquals"),
        ("", "Empty"),
        ("日", "U65e5"),
        ("self", "Self_"),
        ("unlisted", "Unlisted_"),
    ];
    let values = cases.map(|(value, _)| json!({"value": value}));
    let package =
        package(json!({"name": "p", "types": {"p:index:E": {"type": "string", "enum": values}}}));
    let expected = cases.map(|(value, name)| name.replace("HASH", &words::hash(value)));
    assert_eq!(variants(&package.enums["p:index:E"]), expected);
}

#[test]
fn a_module_is_harmless_as_a_path_a_feature_and_a_folder() {
    for (written, path, feature) in [
        ("compute/v1beta", "compute::v1beta", "compute-v1beta"),
        ("edge-cache/2fa", "edge_cache::_2fa", "edge_cache-2fa"),
        ("type/super", "r#type::super_", "type-super"),
        (
            "config/config/types",
            "config_::config::types_",
            "config-config-types",
        ),
        ("../../up", "up", "up"),
        ("default", "default", "default_"),
    ] {
        let module = Module::new(written);
        assert_eq!(module.path(&[]), path);
        assert_eq!(module.feature().unwrap(), feature);
    }
    assert_eq!(
        ["con", "com1", "lib", "r#mod"].map(folder),
        ["con_", "com1_", "lib_", "mod_"]
    );
    assert!(file_stem(&"Long".repeat(100)).len() < 80);
}

#[test]
fn tokens_that_meet_in_one_module_stay_apart() {
    let package = package(json!({
        "name": "p",
        "meta": {"moduleFormat": "(.*)/[^/]*"},
        "language": {"go": {"moduleToPackage": {"rbac.example.io": "rbac"}}},
        "types": {"p:rbac/a:rule": {}, "p:rbac.example.io/b:Rule": {}},
    }));
    let names = Names::new(&package);
    let path = |token| names.named_type(token).unwrap().path();
    assert_eq!(path("p:rbac.example.io/b:Rule"), "rbac::types::Rule");
    assert_eq!(
        path("p:rbac/a:rule"),
        format!("rbac::types::Rule__{}", words::hash("p:rbac/a:rule"))
    );
    assert_eq!(
        names.resource("pulumi:providers:p").unwrap().path(),
        "Provider"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn siblings_never_change_a_name(names in prop::collection::btree_set("[abAB1_é$-]{0,5}", 0..40)) {
        let together = members(names.iter().map(String::as_str), Owner::Object);
        for (name, identifier) in names.iter().zip(together) {
            prop_assert_eq!(&identifier, &member(name, Owner::Object));
            prop_assert!(identifier.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic()));
            prop_assert!(identifier.bytes().all(|b| b == b'_' || b.is_ascii_alphanumeric()));
        }
    }
}
