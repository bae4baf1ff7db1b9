//! The project's own schemas, compiled and used.

use pulumi_schema::Package;
use serde_json::{Map, Value, json};
use testbed::CommandExt;

use crate::workspace::Workspace;
use crate::{fixture, parse};

/// Names that the generated code, the runtime, Cargo or a file system also has a use for.
fn awkward() -> Package {
    let text =
        json!({"type": "string", "description": "*/ \"\\ <b> [x] https://a.example\n\n    code"});
    let list = |item: Value| json!({"type": "array", "items": item});
    let of = |name: &str| json!({"$ref": format!("#/types/awkward:index:{name}")});
    let fields = json!({"value": text, "self": text, "None": text, "a b\"": text, "clone": list(text.clone())});
    let required = json!(["value", "self", "None"]);
    let object = json!({"properties": fields, "required": required});
    let resource =
        json!({"inputProperties": fields, "requiredInputs": required, "properties": fields});
    let function = json!({
        "inputs": object,
        "multiArgumentInputs": ["None", "self", "a b\"", "value", "clone"],
        "outputs": object,
    });

    let mut schema = json!({"name": "awkward", "config": {"variables": {"Set": text, "rt": text, "Result": text}}});
    for name in [
        "M", "S", "S0", "Set", "Get", "Mode", "Input", "String", "Vec", "Main", "Lib", "Mod",
        "Con", "Required",
    ] {
        schema["types"][format!("awkward:index:{name}")] = object.clone();
        schema["types"][format!("awkward:index:{name}Builder")] = object.clone();
        schema["resources"][format!("awkward:index:{name}")] = resource.clone();
    }
    for name in ["Set", "rt", "type", "get-thing"] {
        schema["functions"][format!("awkward:calls:{name}")] = function.clone();
    }
    for module in [
        "bin", "lib", "mod/mod", "con", "required", "full", "pulumi", "bool", "m", "名",
    ] {
        schema["resources"][format!("awkward:{module}:Thing")] = resource.clone();
    }
    let values =
        ["Some", "Unlisted", "Type", "As", "Present", "Timing"].map(|v| json!({"value": v}));
    schema["types"]["awkward:index:Option"] = json!({"type": "string", "enum": values});
    schema["resources"]["awkward:index:Holder"] = json!({"inputProperties": {
        "mixed": {
            "oneOf": [of("M"), of("String"), of("Option"), text, list(json!({"oneOf": [text, {"type": "integer"}]})), list(of("S"))],
            "discriminator": {"propertyName": "is", "mapping": {"a": "awkward:index:M", "b": "awkward:index:M"}},
        },
        "file": {"oneOf": [{"$ref": "pulumi.json#/Asset"}, text]},
    }});
    // More than two levels of the tuples that track required inputs.
    let names: Vec<String> = (0..146).map(|index| format!("p{index}")).collect();
    let many: Value = names
        .iter()
        .map(|name| (name.clone(), json!({"type": "boolean"})))
        .collect();
    schema["resources"]["awkward:index:Many"] =
        json!({"inputProperties": many, "requiredInputs": names});
    parse(schema)
}

#[test]
fn sdks_build_with_no_warning_and_send_what_their_schemas_say() {
    let mut workspace = Workspace::new("own");
    workspace.add(fixture("shop"));
    workspace.add(fixture("mall"));
    workspace.add(fixture("kubernetes"));
    workspace.add(awkward());
    workspace.add_program();
    workspace.test_program(None, &[]);
    workspace.check_docs();

    let errors = workspace.compile_mistake("own").stderr;
    for expected in [
        "`Shelf` is missing its required input `aisle_ID`",
        "`Label` is missing its required input `text`",
        "aisle_ID(1)",
        "this input takes a plain value, not an output",
        "no function or associated item named `builder` found for struct `Audit<",
    ] {
        assert!(errors.contains(expected), "no {expected:?} in:\n{errors}");
    }
}

#[test]
fn each_feature_builds_alone_and_rustc_names_one_that_is_missing() {
    let mut workspace = Workspace::new("features");
    workspace.add(fixture("shop"));
    workspace.add(fixture("mall"));
    for (package, feature) in [
        ("shop", ""),
        ("shop", "stock"),
        ("shop", "money-v1"),
        ("mall", "parking"),
        ("mall", "floors"),
    ] {
        workspace.check_features(package, feature);
    }

    let uses = "pub use pulumi_shop::stock::{Shelf, types::Label};\nfn main() {}";
    testbed::files::write(&workspace.dir.join("shop/examples/uses.rs"), uses).unwrap();
    let only_money = [
        "check",
        "-p",
        "pulumi-rs-shop",
        "--examples",
        "--no-default-features",
        "-F",
        "money-v1",
    ];
    let errors = workspace.cargo(&only_money).capture().unwrap().stderr;
    assert!(
        errors.contains("unresolved import `pulumi_shop::stock::Shelf`"),
        "{errors}"
    );
    assert!(
        errors.contains("gated behind the `stock` feature"),
        "{errors}"
    );
}

#[test]
fn a_large_provider_is_divided_among_crates_and_keeps_its_paths() {
    let text = json!({ "type": "string" });
    let bulk: Map<_, _> = (0..=8_000)
        .map(|n| (format!("field{n}"), text.clone()))
        .collect();
    let label = json!({ "$ref": "#/types/big:labels:Label" });
    let mut inputs = json!({ "label": label, "port": { "oneOf": [text, { "type": "integer" }] } });
    (0..200).for_each(|n| inputs[format!("note{n}")] = text.clone());
    let resource = json!({ "inputProperties": inputs, "requiredInputs": ["port"] });
    let owner = json!({ "$ref": "#/resources/big:store:Box" });
    let schema = json!({
        "name": "big",
        "config": { "variables": { "label": label } },
        "types": {
            "big:bulk:Wide": { "type": "object", "properties": bulk },
            "big:labels:Label": { "type": "object", "properties": { "text": text }, "required": ["text"] },
            "big:store/lid:Fit": { "type": "object", "properties": { "owner": owner } },
        },
        "resources": { "big:store:Box": resource, "big:store:Crate": resource },
        "functions": { "big:store:lid": {} },
    });
    let mut workspace = Workspace::new("large");
    let sdk = workspace.add(Package::parse(schema.to_string().as_bytes()).unwrap());
    let home = |file: &str| {
        let path = sdk.files.keys().find(|path| path.ends_with(file)).unwrap();
        path.split('/').next().unwrap().to_owned()
    };
    assert_ne!(home("store/box.rs"), home("store/crate.rs"));
    assert_eq!(home("labels/types/label.rs"), "types");
    workspace.check_features("big", "");
    workspace.check_features("big", "labels");

    let uses = "use pulumi::prelude::*;
        use pulumi_big::{labels::types::Label, store::unions::CratePort};
        use pulumi_big::store::{Box, Crate, builders::BoxBuilder, lid, lid::types::Fit};
        pub fn declare(ctx: &Context, port: CratePort) -> Crate {
            let label = Label::builder().text(\"a\");
            let small: BoxBuilder = Box::builder().port(port.clone()).label(label.clone());
            let _ = (Fit::builder().owner(small.register(ctx, \"box\")), lid());
            Crate::builder().port(port).label(label).register(ctx, \"crate\")
        }
        fn main() {}";
    testbed::files::write(&workspace.dir.join("big/examples/uses.rs"), uses).unwrap();
    let check = [
        "check",
        "-p",
        "pulumi-rs-big",
        "--examples",
        "-F",
        "store,store-lid",
    ];
    workspace.cleanly(&check);
}
