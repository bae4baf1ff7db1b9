//! The Rust that is written for programs of our own. The end-to-end tests build and run it.
//!
//! `UPDATE_GOLDEN=1` rewrites the files in `tests/golden`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use pulumi_pcl::{Diagnostics, Packages, Source, Strictness, bind};
use pulumi_programgen::{Generated, generate};
use pulumi_schema::Package;

fn folder(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(path)
}

fn convert(source: Source, strictness: Strictness) -> Result<Generated, Diagnostics> {
    let mut packages = Packages::default();
    let shop = Package::parse(include_bytes!("programs/shop.json")).unwrap();
    packages.insert(Arc::new(shop));
    generate(&bind(&source, &packages, strictness)?)
}

fn text(pcl: &str) -> Result<Generated, Diagnostics> {
    convert(Source::from_files([("main.pp", pcl)])?, Strictness::Lenient)
}

fn main_of(pcl: &str) -> String {
    text(pcl).unwrap().files["main.rs"].clone()
}

#[test]
fn each_program_gives_its_golden_files() {
    for name in ["components", "outputs", "resources", "values"] {
        let source = Source::read(&folder("programs").join(name)).unwrap();
        let files = convert(source, Strictness::Strict).unwrap().files;
        let dir = folder("golden").join(name);
        if env::var_os("UPDATE_GOLDEN").is_some() {
            fs::create_dir_all(&dir).unwrap();
            for (file, code) in &files {
                fs::write(dir.join(file), code).unwrap();
            }
        }
        let read = |entry: std::io::Result<fs::DirEntry>| {
            let entry = entry.unwrap();
            let code = fs::read_to_string(entry.path())
                .unwrap()
                .replace("\r\n", "\n");
            (entry.file_name().into_string().unwrap(), code)
        };
        let golden: BTreeMap<_, _> = fs::read_dir(dir).unwrap().map(read).collect();
        assert!(
            files == golden,
            "{name} differs: see how with UPDATE_GOLDEN=1"
        );
    }
}

#[test]
fn a_program_needs_only_the_crates_and_features_that_it_uses() {
    let plain = text("resource a \"shop:net:Server\" { label = \"builtins::sha1\" }\n").unwrap();
    assert_eq!(Vec::from_iter(&plain.packages["shop"]), ["net"]);
    assert!(!plain.uses_builtins && !plain.uses_serde);

    let hashed = text("output a { value = sha1(\"a\") }\n").unwrap();
    assert!(hashed.uses_builtins && hashed.packages.is_empty());
}

#[test]
fn an_output_where_a_plain_value_is_needed_is_a_located_error() {
    let pcl = "resource a \"shop:net:Server\" { label = \"a\" }\n\
               resource b \"shop:net:Server\" {\n  label = \"b\"\n  options { protect = a.ready }\n}\n";
    let error = text(pcl).unwrap_err().to_string();
    assert!(error.starts_with("main.pp:4:"), "{error}");
    assert!(error.contains("`protect` must be known at once"), "{error}");
}

#[test]
fn what_no_schema_has_is_untyped() {
    let code = main_of(
        "resource a \"shop:net:Router\" { hops = 3 }\n\
         resource b \"shop:net:Server\" { colour = a.colour }\n",
    );
    for expected in [
        "Resource::custom(\"shop:net:Router\")",
        ".set(\"hops\", 3)",
        ".untyped(\"colour\", a.output(\"colour\"))",
        ".assume_complete()",
    ] {
        assert!(code.contains(expected), "{expected} is not in:\n{code}");
    }
}

#[test]
fn nested_objects_name_no_type_unless_only_that_can_say_what_they_are() {
    let code = main_of(
        "config on \"bool\" {}\n\
         resource a \"shop:net:Server\" {\n  label = \"a\"\n  rules = [{ colour = 1 }]\n}\n\
         resource b \"shop:net:Server\" {\n  label = \"b\"\n  rule = on ? { port = 1 } : { port = 2 }\n}\n\
         output c { value = invoke(\"shop:index:getZones\", { rule = { port = 3 } }).names }\n",
    );
    for expected in [
        "rules: [{}.untyped(\"colour\", 1).assume_complete()]",
        "shop::types::Rule::builder().port(2)",
        "new!(shop::get_zones() { rule: { port: 3 } })",
    ] {
        assert!(code.contains(expected), "{expected} is not in:\n{code}");
    }
}

#[test]
fn structs_where_another_shape_is_wanted_fail_only_when_the_program_runs() {
    let code = main_of(
        "config all \"list(object({a = int}))\" {}\n\
         resource a \"shop:net:Server\" {\n  label = \"a\"\n  tags = all\n}\n",
    );
    assert!(code.contains("builtins::convert::<"), "{code}");
}

#[test]
fn a_wide_object_stays_a_map() {
    let object = |width| {
        let fields: String = (1..width).map(|n| format!("k{n} = 1\n")).collect();
        main_of(&format!(
            "a = {{\nk = true\n{fields}}}\noutput a {{ value = a }}"
        ))
    };
    assert!(object(64).contains("pub struct") && !object(65).contains("pub struct"));
}

#[test]
fn code_that_would_multiply_at_each_level_is_refused() {
    let (open, close) = ("toJSON(c ? {b = 1, a = ", "} : {b = 2, a = \"\"})");
    let value = format!("{}\"\"{}", open.repeat(15), close.repeat(15));
    let error = text(&format!("c = true\noutput a {{ value = {value} }}")).unwrap_err();
    assert!(error.to_string().contains("repeated too often"), "{error}");
}

#[test]
fn names_and_text_cannot_become_code() {
    let code = main_of(
        "// */ one\u{202e}\nfn = \"\\\"); panic!(\\\"{x}\\r\"\nctx = \"${fn}{}\"\n\
         output \"a\\\"b\" { value = ctx }\n",
    );
    for expected in [
        "// */ one\n",
        r#"let fn_ = "\"); panic!(\"{x}\r";"#,
        r#"let ctx_2 = format!("{fn_}{{}}");"#,
        r##"ctx.export(r#"a"b"#, &ctx_2);"##,
    ] {
        assert!(code.contains(expected), "{expected} is not in:\n{code}");
    }
}

#[test]
fn the_items_of_a_secret_range_stay_outputs() {
    let code = main_of(
        "config keys \"list(string)\" { secret = true }\n\
         resource a \"shop:net:Server\" {\n  options { range = keys }\n  label = range.value\n}\n",
    );
    assert!(code.contains(".label(keys.index(index))"), "{code}");
}

#[test]
fn a_literal_that_the_schema_rules_out_is_sent_as_it_is() {
    let code = main_of(
        "resource a \"shop:net:Server\" {\n  label = \"a\"\n  size = 1.5\n  rule = { port = \"any\" }\n}\n",
    );
    for expected in [".untyped(\"size\", 1.5)", ".untyped(\"port\", \"any\")"] {
        assert!(code.contains(expected), "{expected} is not in:\n{code}");
    }
    assert!(!code.contains("builtins"), "{code}");
}

#[test]
fn each_option_becomes_the_method_of_its_name() {
    let options = [
        ("protect = true", ".protect(true)"),
        ("retainOnDelete = true", ".retain_on_delete(true)"),
        ("deleteBeforeReplace = true", ".delete_before_replace(true)"),
        ("pluginDownloadURL = \"u\"", ".plugin_download_url(\"u\")"),
        ("import = \"i\"", ".import(\"i\")"),
        ("replacementTrigger = 1", ".replacement_trigger(1)"),
        (
            "envVarMappings = { A = \"B\" }",
            ".env_var_mapping(\"A\", \"B\")",
        ),
        (
            "customTimeouts = { read = \"2m\" }",
            ".read_timeout(std::time::Duration::from_mins(2))",
        ),
        (
            "aliases = [{ type = \"t\", noParent = true }]",
            ".alias(Alias::new().token(\"t\").no_parent())",
        ),
        (
            "ignoreChanges = [\"rules[0].port\"]",
            ".ignore_changes(|p| p.rules().index(0).port())",
        ),
        (
            "replaceOnChanges = [\"*\"]",
            ".replace_on_changes(|_| \"*\")",
        ),
        (
            "additionalSecretOutputs = [note]",
            ".additional_secret_outputs(|p| p.note())",
        ),
    ];
    let all = options.map(|(pcl, _)| pcl).join("\n");
    let code = main_of(&format!(
        "resource a \"shop:net:Server\" {{\noptions {{\n{all}\n}}\n}}"
    ));
    for (_, expected) in options {
        assert!(code.contains(expected), "{expected} is not in:\n{code}");
    }
}

#[test]
fn an_option_may_name_resources_of_another_program() {
    let code = main_of(
        "resource a \"shop:net:Server\" {\n  label = \"a\"\n  options {\n    dependsOn = [b, c]\n    \
         deletedWith = d\n    replaceWith = [e]\n    providers = [f]\n  }\n}\n",
    );
    assert_eq!(code.matches("crate::todo_resource(").count(), 5, "{code}");
    assert!(!code.contains("builtins"), "{code}");
}

#[test]
fn a_closure_holds_the_context_only_to_register_something() {
    let code = main_of(
        "resource a \"shop:net:Server\" { label = \"a\" }\n\
         output b { value = a.ready ? [stack(), project()] : [organization(), rootDirectory()] }\n",
    );
    let (_, closure) = code.split_once(".apply(").unwrap();
    assert!(
        closure.contains("stack") && !closure.contains("ctx"),
        "{code}"
    );

    // One closure calls a function, and the other registers resources.
    let code = main_of(
        "resource a \"shop:net:Server\" { label = \"a\" }\n\
         output b { value = a.ready ? invoke(\"shop:index:getZones\", {}).names : [] }\n\
         resource c \"shop:net:Server\" {\n  label = \"c\"\n  options { range = a.size }\n}\n",
    );
    let (call, range) = code.split_once(".invoke(").unwrap();
    assert!(
        call.contains("ctx.detached()") && range.contains("ctx.clone()"),
        "{code}"
    );
}
