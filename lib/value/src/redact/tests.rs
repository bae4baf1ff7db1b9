use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;
use crate::{Asset, OutputValue};

fn cut(secret: &str, message: &str) -> String {
    let secrets = Secrets::default();
    secrets.add_text(secret);
    secrets.redact(message)
}

#[test]
fn each_line_of_a_secret_is_cut_however_it_is_indented() {
    let key = "-----BEGIN-----\r\n  c2hoaGho\r\n---\r\n}],\r\n";
    let shown = cut(key, "key:\n\t-----BEGIN-----\n\tc2hoaGho\n---\n}],");
    assert_eq!(shown, "key:\n\t[secret]\n\t[secret]\n---\n}],");
}

#[test]
fn the_values_of_a_json_secret_are_cut_and_its_keys_are_not() {
    let inner = json!({ "token": "swordfish" }).to_string();
    let json = json!({ "pin": 123456, "keys": ["line-one\nline-two"], "inner": inner });
    for secret in [format!("{json}"), format!("\u{feff}{json:#}\n")] {
        let shown = cut(&secret, "pin 123456, keys line-two, token -pswordfish");
        assert_eq!(shown, "pin [secret], keys [secret], token -p[secret]");
    }
    let lines = "{\"a\": \"first-one\"}\n{\"a\": \"second-one\"}";
    assert_eq!(cut(lines, "a second-one"), "a [secret]");
}

#[test]
fn the_small_values_of_a_json_secret_blot_out_no_other_words() {
    let secret =
        r#"{"user": "admin", "env": "dev", "tls": true, "log": "false", "n": 1, "port": 443}"#;
    let harmless = "administrator of 1 device: true, false, 14430";
    assert_eq!(cut(secret, harmless), harmless);
    let shown = cut(secret, r"admin@dev:443\nadmin");
    assert_eq!(shown, r"[secret]@[secret]:[secret]\n[secret]");
}

#[test]
fn a_secret_is_cut_however_it_is_escaped() {
    let secret = "a\"<é🔑/\\\u{1}\tz";
    let json = json!(secret).to_string();
    let ascii = r#""a\"\u003c\u00e9\ud83d\udd11\/\\\u0001\tz""#;
    let key = format!("\"{}\"", crate::path::escape(secret));
    for message in [&json, &format!("{secret:?}"), ascii, &key] {
        assert_eq!(cut(secret, message), "\"[secret]\"", "{message}");
    }
    assert_eq!(cut(secret, &format!("{json:?}")), r#""\"[secret]\"""#);
}

#[test]
fn a_very_short_secret_is_cut_only_between_quotes() {
    assert_eq!(
        cut("10", "10 of '10' and \"100\""),
        "10 of [secret] and \"100\""
    );
}

#[test]
fn a_long_secret_is_cut_whole() {
    let secret = String::from_iter((0..700).map(|n| format!("{n}é")));
    assert_eq!(cut(&secret, &format!("<{secret}> 9é")), "<[secret]> 9é");
}

#[test]
fn fragments_are_cut_only_on_request() {
    let secrets = Secrets::default();
    secrets.add_text("correct-horse");
    assert_eq!(secrets.redact("a rect, a cor"), "a rect, a cor");
    assert_eq!(
        secrets.redact_fragments("a rect, a cor"),
        "a [secret], a cor"
    );
}

#[test]
fn a_secret_is_found_again_whatever_held_it() {
    let secret = |text: &str| Value::from(text).into_secret();
    let output = OutputValue {
        value: secret("hunter2"),
        dependencies: Vec::new(),
    };
    for held in [
        secret("hunter2"),
        secret("hunter2\r\n"),
        Value::from(Asset::text("hunter2")).into_secret(),
        Value::Output(Box::new(output)),
    ] {
        let list = Value::List(vec![held, "bad".into()]);
        let secrets = Secrets::of(&[("key".into(), list)].into());
        assert_eq!(secrets.redact("bad hunter2!"), "bad [secret]!");
        let mut state = Properties::from([("url".into(), "me:hunter2@host".into())]);
        secrets.taint(&mut state);
        assert_eq!(state["url"], secret("me:hunter2@host"));
    }
}

#[test]
fn the_work_grows_with_the_text_when_secrets_and_messages_alternate() {
    let steps = |count: usize| {
        let secrets = Secrets::default();
        for n in 0..count {
            let secret = format!("password-{n:08}-0123456789abcdef");
            secrets.add_text(&secret);
            assert_eq!(secrets.redact(&format!("made {secret}")), "made [secret]");
        }
        lock(&secrets.0).trie.steps
    };
    let (few, many) = (steps(500), steps(4000));
    assert!(many < 9 * few, "{few} steps, then {many}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn the_trie_finds_what_a_plain_search_does(
        texts in prop::collection::vec("[abé]{3,6}", 1..8),
        message in "[abé]{0,40}",
    ) {
        let (secrets, mut found) = (Secrets::default(), Vec::new());
        for text in &texts {
            secrets.add_text(text);
            let starts = message.char_indices().filter(|(at, _)| message[*at..].starts_with(text));
            found.extend(starts.map(|(at, _)| at..at + text.len()));
            prop_assert_eq!(secrets.redact(&message), replace(&message, found.clone()));
        }
    }

    #[test]
    fn no_escape_is_too_broken(message in r#"(\\|\\u|\\ud83d|[{}0d"é🔑n]){0,12}"#) {
        let shown = without_parts(&format!("{message} é🔑é🔑"), &"é🔑é🔑".into());
        prop_assert!(shown.ends_with(" [secret]"), "{}", shown);
    }
}
