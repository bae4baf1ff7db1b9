//! Small schemas of the kinds that break generators. The programs are in `tests/programs/cases`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use pulumi_schema::{Package, Property, Returns};
use serde_json::Value;
use testbed::checkout;

use crate::workspace::Workspace;
use crate::{generate, load};

fn case(name: &str) -> PathBuf {
    checkout::shared(&format!("cases/schemas/{name}.json")).unwrap()
}

#[track_caller]
fn assert_has(text: &str, expected: &[&str]) {
    for expected in expected {
        assert!(text.contains(expected), "no {expected:?} in:\n{text}");
    }
}

/// The probes go by the parsed package, so this holds that against the file's own spelling.
fn assert_nothing_is_dropped(package: &Package, json: &Value) {
    fn entries(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
        json.as_object().into_iter().flatten()
    }
    let same = |parsed: &[Property], written: &Value| {
        let parsed: BTreeSet<_> = parsed.iter().map(|it| &it.name).collect();
        assert_eq!(parsed, entries(written).map(|(name, _)| name).collect());
    };
    same(&package.config, &json["config"]["variables"]);
    for (token, written) in entries(&json["resources"]) {
        same(
            &package.resources[token].inputs,
            &written["inputProperties"],
        );
        same(&package.resources[token].outputs, &written["properties"]);
    }
    for (token, written) in entries(&json["functions"]) {
        let function = &package.functions[token];
        same(&function.inputs, &written["inputs"]["properties"]);
        if let Some(outputs) = written["outputs"].get("properties") {
            match &function.returns {
                Returns::Object(object) => same(&object.properties, outputs),
                _ => same(&[], outputs),
            }
        }
    }
    for (token, written) in entries(&json["types"]) {
        let Some(values) = written["enum"].as_array() else {
            same(&package.objects[token].properties, &written["properties"]);
            continue;
        };
        let parsed = &package.enums[token].values;
        assert_eq!(parsed.len(), values.len(), "{token}");
        for (parsed, written) in parsed.iter().zip(values) {
            let (a, b) = (crate::probe::constant(&parsed.value), &written["value"]);
            assert!(
                a == *b || (a.is_number() && a.as_f64() == b.as_f64()),
                "{token}: {b}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_case_builds_documents_and_sends_what_its_schema_says() {
    let mut workspace = Workspace::new("cases");
    for file in std::fs::read_dir(checkout::shared("cases/schemas").unwrap()).unwrap() {
        let path = file.unwrap().path();
        if path.is_file() {
            let (package, json) = (load(&path), std::fs::read(&path).unwrap());
            assert_nothing_is_dropped(&package, &serde_json::from_slice(&json).unwrap());
            assert_eq!(workspace.add(package).warnings, []);
        }
    }
    workspace.add(load(&case("invalid/dangling-ref")));
    workspace.add(load(&case("invalid/module-with-path")));
    workspace.add_program();
    workspace.test_program(None, &[]);
    let environment = [
        ("DEFAULTS_FALLBACK_REGION", "east"),
        ("DEFAULTS_RETRIES", "5"),
        ("DEFAULTS_INSECURE", "true"),
        ("DEFAULTS_TIER", "paid"),
        ("DEFAULTS_TOKEN", "t"),
        ("DEFAULTS_LIMIT", "9"),
    ];
    workspace.test_program(
        Some("the_environment_comes_before_the_default"),
        &environment,
    );
    let both = [environment[0], ("DEFAULTS_REGION", "west")];
    workspace.test_program(Some("the_first_variable_wins"), &both);
    workspace.check_docs();

    let errors = workspace.compile_mistake("missing_field").stderr;
    assert_has(
        &errors,
        &[
            "`Filing` is missing its required input `field27`",
            "`Form` is missing its required input `field40`",
            "due to 2 previous errors",
        ],
    );
    let warned = workspace.compile_mistake("deprecated").ok().unwrap().stderr;
    assert_has(
        &warned,
        &[
            "Replaced by \"Current\".",
            "First line.",
            "Second {line}.",
            "Gone in v2\\v3.",
            "Use \"new\" instead.",
            "backslash \\",
        ],
    );
}

/// The doc comments of a case's SDK, as rustdoc reads them.
fn docs(name: &str) -> String {
    let sdk = generate(&load(&case(name)));
    let lines = sdk
        .files
        .values()
        .flat_map(|text| text.lines().map(str::trim_start));
    let docs = lines.filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
    let markdown: String = docs.flat_map(|line| [line.trim_start(), "\n"]).collect();
    let mut shown = String::new();
    for event in pulldown_cmark::Parser::new(&markdown) {
        match event {
            pulldown_cmark::Event::Text(text) | pulldown_cmark::Event::Code(text) => shown += &text,
            _ => shown += " ",
        }
    }
    shown
}

#[test]
#[ignore = "needs ../shared"]
fn docs_keep_the_text_and_lose_the_markup() {
    assert_has(
        &docs("doc-code-blocks"),
        &[
            "tool --flag value",
            "pulumi import doccode:index:Page home 42",
            "{\"retries\": 3}",
            "tool init --all",
            "Then wait.",
            "tool sync",
            "key = value",
            "Ends with a fence.",
            "inner",
            "not code either",
            "other_crate::call()",
            "and then not",
            "An unclosed `span.",
        ],
    );
    assert_has(
        &docs("doc-characters"),
        &[
            "logs/*/today and */5 * * * *.",
            "logs/* only",
            "First second",
            "Shown as abc and def.",
            "One two three four",
            "\"# or \"## and ends in a backslash \\",
            "/ starts with a slash /// and three ! and a bang",
            "{name}, {0} and {{x}}",
        ],
    );
    let markup = docs("doc-markup");
    assert_has(
        &markup,
        &[
            "Text after the examples.",
            "Text after the chooser.",
            "A draft.",
            "a list of <name> like List<String>",
            "[the guide], items[0], [a-z]+",
            "https://example.com/guide?a=1&b=2",
            "See limits.",
            "Set max_age too.",
        ],
    );
    for unwanted in [
        "{{%",
        "Chooser",
        "void 0",
        "<p>",
        "<b>",
        "span",
        "docmarkup.Site",
        "NewMirror",
        "resources: {}",
        "Example Usage",
    ] {
        assert!(!markup.contains(unwanted), "{unwanted:?} in:\n{markup}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn an_invalid_schema_is_an_error_that_names_the_place() {
    for (name, expected) in [
        (
            "unknown-required",
            &[
                "#/resources/unknownreq:index:Thing/requiredInputs",
                "`lable`",
            ][..],
        ),
        (
            "default-wrong-type",
            &["Thing/inputProperties/count/default"],
        ),
        (
            "enum-wrong-type",
            &["#/types/badenum:index:Level/enum/1/value", "2.5"],
        ),
        ("required-cycle", &["cycle:index:Egg", "cycle:index:Hen"]),
        ("root-provider", &["#/resources/rootprov:index:Provider"]),
        ("truncated", &["at line ", " column "]),
        ("name-with-path", &["#/name", "../outside"]),
    ] {
        let json = std::fs::read(case(&format!("invalid/{name}"))).unwrap();
        assert_has(&Package::parse(&json).unwrap_err().to_string(), expected);
    }
    let dangling = generate(&load(&case("invalid/dangling-ref")));
    assert_has(
        &dangling.warnings[0].to_string(),
        &["dangling:index:Missing"],
    );
    let dots = generate(&load(&case("invalid/module-with-path")));
    assert!(dots.files.keys().all(|name| !name.contains("..")));
}
