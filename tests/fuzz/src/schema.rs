//! Fuzzes schemas and their descriptions. Each must be refused, or give a well-formed SDK.

use std::path::{Component, Path};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use pulumi_schema::Package;
use pulumi_sdkgen::{Options, Sdk, Source};
use serde_json::json;

use crate::assert_rust;

pub const SEEDS: &[&str] = &[
    include_str!("../../../crates/sdkgen/tests/fixtures/shop.json"),
    include_str!("../../../crates/sdkgen/tests/fixtures/mall.json"),
    r##"{"name":"a","meta":{"moduleFormat":"(.*)(?:/[^/]*)"},"resources":{"a:b/c:D":{"properties":{"e":{"$ref":"#/types/a:b%2Ff:G","replaceOnChanges":true}}}},"types":{"a:b/f:G":{"type":"number","enum":[{"value":-1.5,"name":"h"}]}}}"##,
    r##"{"name":"a","version":"1.0.0-b","config":{"variables":{"c":{"type":"integer","default":1,"defaultInfo":{"environment":["D"]}}}},"functions":{"a:e:f":{"inputs":{"properties":{"g":{"oneOf":[{"type":"string"},{"type":"array","items":{"type":"boolean"}}]}}},"multiArgumentInputs":["g"],"returnType":{"type":"string"}}}}"##,
];

#[rustfmt::skip]
pub const WORDS: &[&str] = &[
    "\"\"", "{}", "[]", "null", "1e308", "-0", "\\u0000", "\\\"", "\\n", "\\r", "é", "²", "self", "Self", "_", "..", "/", ":", "%2F",
    "index", "Provider", "\"plain\":true,", "\"secret\":true,", "\"const\":\"a\",", "\"isOverlay\":true,", "\"isComponent\":true,",
    "\"deprecationMessage\":\"a\",", "\"object\"", "\"array\"", "pulumi.json#/Any", "#/resources/", "#/provider",
];

pub const DESCRIPTIONS: &[&str] = &[
    "# A\n\n> b *c* [d](https://e) `f`\n\n1. g\n   - h\n\n     ```sh\n     i\n     ```\n\n| j | k |\n|---|---|\n| <b>l</b> | m |",
    "{{% examples %}}\n## Example Usage\n```go\na\n```\n{{% /examples %}}\n{{% ref #/resources/a:index:B/properties/c %}} <span pulumi-lang-nodejs=\"`dE`\">`d_e`</span> <a href=\"https://f\">g</a>",
];

#[rustfmt::skip]
pub const MARKUP: &[&str] = &[
    "```", "~~~", "\n\n", "\n    ", "\t", "\r", "> ", "- ", "1. ", "<br>", "<script>", "</script>", "<!--", "-->", "&#10;", "&#13;", "&#96;",
    "&#x202e;", "[^a]", "![", "](", "*/", "\\", "{{%", "%}}", "<!--Start PulumiCodeChooser -->", "<!--End PulumiCodeChooser -->",
];

fn generate(json: &[u8]) -> Option<Sdk> {
    let options = Options::new(Source::Version("1".into()));
    let sdk = pulumi_sdkgen::generate(&Package::parse(json).ok()?, &options).ok()?;
    for (name, text) in &sdk.files {
        let plain = |part| matches!(part, Component::Normal(_));
        assert!(Path::new(name).components().all(plain), "{name}");
        if name.ends_with(".rs") {
            assert_rust(text);
        } else if name.ends_with(".toml") {
            assert!(text.parse::<toml_edit::DocumentMut>().is_ok(), "{text}");
        }
    }
    Some(sdk)
}

pub fn package(data: &[u8]) -> bool {
    generate(data).is_some()
}

/// Checks that rustdoc finds no HTML and nothing to run, whatever a description holds.
pub fn description(data: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(data) else {
        return false;
    };
    let object = json!({"type": "object", "description": text});
    let schema = json!({"name": "a", "types": {"a:index:B": object}}).to_string();
    let sdk = generate(schema.as_bytes()).expect("no description is refused");
    for code in sdk.files.values() {
        let lines = code.lines().map(|line| {
            let comment = line.trim_start().strip_prefix("///").unwrap_or_default();
            comment.strip_prefix(' ').unwrap_or(comment)
        });
        let markdown = lines.collect::<Vec<_>>().join("\n");
        for event in Parser::new_ext(&markdown, pulldown_cmark::Options::ENABLE_TABLES) {
            let is_harmless = match &event {
                Event::Html(_) | Event::InlineHtml(_) => false,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => false,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    !matches!(&**language, "" | "rust")
                }
                _ => true,
            };
            assert!(is_harmless, "{event:?} in:\n{}", markdown.trim());
        }
    }
    true
}
