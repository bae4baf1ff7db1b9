//! `new!` with a generated SDK: what the engine gets, and what rust-analyzer offers.

use anyhow::Context;
use serde_json::json;
use testbed::{Editor, Result};

const PROGRAM: &str = include_str!("../../../fixtures/runtime/literals.rs");

#[test]
fn the_engine_gets_each_nested_value_secret_and_dependency() -> Result<()> {
    let project = super::shop("literals", PROGRAM)?;
    project.up()?;
    let state = project.state()?;
    let second = state.resource("second")?;
    let inputs = &second["inputs"];
    let lid = json!({ "hinges": 2, "type": "oak" });
    assert_eq!(inputs["top"], json!({ "depth": 1, "lid": lid }));
    assert_eq!(inputs["bins"]["left"][0]["colour"], "attic");
    assert_eq!(inputs["finish"], json!({ "kind": "varnish", "coats": 3 }));
    assert_eq!(inputs["cover"]["hinges"], 2);
    assert_eq!(second.dependencies(), ["Shelf:first"]);
    assert!(!project.stored_state()?.contains("correct-horse"));
    Ok(())
}

/// Half-written literals, with `|` at the cursor, and a name that must be offered there.
const HALF_WRITTEN: [(&str, &str); 14] = [
    ("Shelf { | }", "room"),
    ("Shelf { room, wid| }", "width"),
    ("Shelf { top: { | } }", "depth"),
    ("Shelf { top: { lid: { hin| } } }", "hinges"),
    ("Shelf { top: { depth: 1, lid: { code, | } } }", "hinges"),
    ("Shelf { top: { lid: { hin|: 2 } } }", "hinges"),
    ("Shelf { top: { li|: { hinges: 2 } } }", "lid"),
    ("Shelf { top: { col|\n lid: { hinges: 2 } } }", "colour"),
    ("Shelf { top: { |\n lid: { hinges: 2 } } }", "colour"),
    ("Shelf { bins: { \"a\": [{ lid: { | } }] } }", "hinges"),
    ("Shelf { cover: { | } }", "hinges"),
    ("Shelf { finish: _::Var| {} }", "Varnish"),
    ("Shelf { finish: _::Paint { | } }", "coats"),
    ("Shelf { top: { colour: code.| } }", "to_uppercase"),
];

#[test]
#[ignore = "needs rust-analyzer"]
fn rust_analyzer_completes_the_fields_of_a_half_written_literal_and_shows_their_docs() -> Result<()>
{
    let program = |literal: &str| {
        let head = "use pulumi::prelude::*;\nuse pulumi_shop::Shelf;\n\n#[pulumi::main]";
        let body = format!("let (room, code) = (\"a\", \"b\");\nnew!({literal});\nOk(())");
        format!("{head}\nasync fn main(ctx: Context) -> Result<()> {{\n{body}\n}}\n")
    };
    let project = super::shop("editor", PROGRAM)?;
    let settings = json!({ "checkOnSave": false, "cachePriming": { "enable": false } });
    let mut editor = Editor::open(&project, "src/main.rs", settings)?;
    editor.wait_until_loaded()?;
    let docs = "How many hinges hold the lid.";
    for (literal, wanted) in HALF_WRITTEN {
        let cursor = editor.write(&program(literal), '|')?;
        let offered = editor.completions(&cursor)?;
        let item = offered.iter().find(|item| item["filterText"] == wanted);
        let item = item.with_context(|| format!("no `{wanted}` is offered in {literal}"))?;
        if wanted == "hinges" {
            assert_eq!(item["textEdit"]["newText"], wanted, "{literal}");
            assert!(item["documentation"].to_string().contains(docs), "{item}");
        }
    }

    let cursor = editor.write(&program("Shelf { top: { lid: { hin|ges: 2 } } }"), '|')?;
    let shown = editor.hover(&cursor)?;
    assert!(shown.contains(docs), "{shown}");
    Ok(())
}
