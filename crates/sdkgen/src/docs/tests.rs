use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, Options, Parser, Tag};

use super::{code, examples, fast_path, markdown, parse, plain, write};
use crate::Example;

#[track_caller]
fn check(description: &str, expected: &str) {
    assert_eq!(markdown(description).trim_end(), expected);
}

#[test]
fn a_line_of_words_and_code_needs_no_parser() {
    assert!(fast_path::events("Name of the `my_bucket`, such as `a*`.\n").is_some());
}

#[test]
fn ordinary_markdown_is_kept() {
    for text in [
        "A *light* and **heavy** `word`, snake_case and [a link](https://example.com/a).",
        "## Title\n\n- one\n\n- two\n\n  1. inner\n  2. next\n\n> quoted\n>\n> twice",
        "| a | b |\n|---|---|\n| `x\\|y` | 2 |",
        "## Import\n\n```sh\n$ pulumi import a b\n```",
        "# of instances",
    ] {
        check(text, text);
    }
}

#[test]
fn no_code_block_is_rust() {
    for block in ["    x", "```\nx", "```rust\nx\n```", "~~~no_run\nx\n~~~"] {
        check(block, "```text\nx\n```");
    }
    check("````\n```\n````", "````text\n```\n````");
}

#[test]
fn other_languages_go_with_the_headings_that_they_leave_empty() {
    let chooser =
        "<!--Start PulumiCodeChooser -->\n```yaml\na: 1\n```\n<!--End PulumiCodeChooser -->";
    check(
        &format!("A.\n## Usage\n### One\n{chooser}\n## Import\nB."),
        "A.\n\n## Import\n\nB.",
    );
    check(
        "A.\n{{% examples %}}\n## Usage\nSo:\n{{% /examples %}}\nB.",
        "A.\n\nB.",
    );
    check("A.\n\n{{% examples %}}\n```python\nx\n```\nB.", "A.\n\nB.");
    check("```yaml\nkind: Pod\n```", "```yaml\nkind: Pod\n```");
}

#[test]
fn names_are_spelled_as_in_rust() {
    let span = |name: &str| {
        format!("<span pulumi-lang-nodejs=\"{name}\" pulumi-lang-go=\"x\">{name}</span>")
    };
    check(&format!("Set {}.", span("`maxAge`")), "Set `max_age`.");
    check(
        &format!("See {}.", span("`shop.Shelf`")),
        "See `shop.Shelf`.",
    );
    check(
        "{{% ref #/resources/a:b%2Fc:D/inputProperties/maxAge %}}",
        "`max_age`",
    );
    check(
        "{{% ref #/functions/a:b:getD %}} {{% ref #/types/a:b:d %}}",
        "`get_d` `D`",
    );
}

#[test]
fn markup_goes_and_placeholders_stay() {
    check(
        "<p>One <b>two<br>`x` &amp; <table> of List<T>.</p><script>bad()</script>",
        "One two\n\n`x` & \\<table> of List\\<T>.",
    );
    check("<script>\n\nbad()\n\n</script>\n\nok <!-- no -->", "ok");
    check(
        "See <a href=\"https://a.example\">it</a>.",
        "See it (<https://a.example>).",
    );
}

#[test]
fn nothing_is_left_for_rustdoc_to_resolve() {
    check("[a], [`B`], [c](../d.md)", "\\[a\\], \\[`B`\\], c");
    check(
        "At https://a.example/b_c?d=1&e.",
        "At <https://a.example/b_c?d=1&e>.",
    );
}

#[test]
fn invisible_characters_go() {
    check(
        "a\rb\r\nc\u{2028}d\u{202e}e\0f&#x202e;g&#13;",
        "a\nb\nc\ndefg",
    );
    assert_eq!(plain("*a*\n[b]"), "\\*a\\* \\[b\\]");
    assert_eq!(code("a`\nb"), "`` a` b ``");
}

#[test]
fn rust_examples_are_shown_and_not_run() {
    let example = Example {
        title: "Two <zones>".into(),
        code: "let a = 1;\n".into(),
    };
    assert_eq!(
        examples(&[example]),
        "## Examples\n\n### Two \\<zones>\n\n```rust,ignore\nlet a = 1;\n```\n"
    );
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    " ",
    "    ",
    "\t",
    "word",
    "`",
    "```",
    "~~~",
    "- ",
    "* ",
    "1. ",
    "10) ",
    "> ",
    "# ",
    "*",
    "**",
    "_",
    "[",
    "]",
    "](x)",
    "](https://a.example)",
    "!",
    "<b>",
    "</b>",
    "<br>",
    "<x>",
    "<p>",
    "<!--",
    "-->",
    "|",
    "|-|",
    "---",
    "\\",
    "&#32;",
    "&#10;",
    "\r",
    "https://a.example",
    "go",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn prose_is_written_as_it_would_be_after_parsing(
        source in "(a|a|a|[ -~])( |a|1|`a`|`[ -~]{0,2}`|http://a|[ -~]|[`\\n]){0,7}"
    ) {
        if let Some(events) = fast_path::events(&source) {
            prop_assert_eq!(write(events, 0), write(parse(&source), 0));
        }
    }

    #[test]
    fn any_description_is_inert(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..16)) {
        let text = markdown(&pieces.concat());
        prop_assert!(!text.contains('\r'));
        let unresolved = Some(|_: BrokenLink| Some(("unresolved".into(), "".into())));
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        for event in Parser::new_with_broken_link_callback(&text, options, unresolved) {
            let inert = match &event {
                Event::Html(_) | Event::InlineHtml(_) => false,
                Event::Start(Tag::Link { dest_url, .. }) => dest_url.starts_with("http"),
                Event::Start(Tag::CodeBlock(kind)) => *kind == CodeBlockKind::Fenced("text".into()),
                _ => true,
            };
            prop_assert!(inert, "{event:?} in {text:?}");
        }
    }
}
