//! Decides which texts give a secret away.

use serde_json::Value as Json;

use super::SHORTEST_SECRET;
use super::trie::{Scope, Trie};

/// A part of a secret that is only letters or only digits, and no longer than this, is most likely
/// a word such as `admin` or `prod`. It may still be the password, so it is cut, but not from the
/// middle of another word.
const LONGEST_WORD: usize = 5;

/// Adds a secret and its parts to the trie.
pub fn index(secret: &str, trie: &mut Trie) {
    // One that was read from a file ends with a line break, which its user trims.
    for text in [secret, secret.trim()] {
        if text.len() >= SHORTEST_SECRET {
            trie.insert(text, Scope::Anywhere);
        } else if !text.is_empty() {
            for quote in ['"', '\'', '`'] {
                trie.insert(&format!("{quote}{text}{quote}"), Scope::Anywhere);
            }
        }
    }
    // A key in a property path has its quotes escaped, and not its backslashes.
    if secret.contains('"') && secret.contains('\\') {
        trie.insert(&crate::path::escape(secret), Scope::Anywhere);
    }
    index_inside(secret, trie);
}

/// Adds the lines of a text, and the values of the JSON that it is, or that its lines are.
fn index_inside(text: &str, trie: &mut Trie) {
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_json = index_json(text, trie);
    if !text.contains('\n') && !text.contains('\r') {
        return;
    }
    for line in text.split(['\n', '\r']).map(str::trim) {
        // Lines such as `}],` and `---` are in every document.
        if !line.bytes().all(|byte| b"{}[](),- ".contains(&byte)) {
            index_part(line, trie);
            if !is_json {
                index_json(line, trie);
            }
        }
    }
}

/// Returns whether the text is JSON. Its keys are the names of fields, and are left out.
fn index_json(text: &str, trie: &mut Trie) -> bool {
    let json = text.starts_with(['{', '[', '"']).then_some(text);
    let Some(json) = json.and_then(|text| serde_json::from_str(text).ok()) else {
        return false;
    };
    let mut rest = vec![json];
    while let Some(json) = rest.pop() {
        match json {
            Json::Null | Json::Bool(_) => {}
            Json::Number(number) => index_part(&number.to_string(), trie),
            Json::String(text) => {
                index_part(text.trim(), trie);
                index_inside(&text, trie);
            }
            Json::Array(items) => rest.extend(items),
            Json::Object(fields) => rest.extend(fields.into_values()),
        }
    }
    true
}

fn index_part(part: &str, trie: &mut Trie) {
    if part.len() < SHORTEST_SECRET || matches!(part, "true" | "false" | "null") {
        return;
    }
    let all = |is: fn(&u8) -> bool| part.as_bytes().iter().all(is);
    match part.len() <= LONGEST_WORD && (all(u8::is_ascii_alphabetic) || all(u8::is_ascii_digit)) {
        true => trie.insert(part, Scope::Word),
        false => trie.insert(part, Scope::Anywhere),
    }
}
