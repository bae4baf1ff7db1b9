//! Cuts secrets out of messages.

use std::collections::{BTreeSet, HashMap};

use crate::{AssetSource, Value};

/// Shorter secrets would match all over a message, and so give themselves away. The engine's own
/// filter has the same limit.
const SHORTEST_SECRET: usize = 3;

/// How many bytes in a row count as a part of a secret.
const SHORTEST_PART: usize = 4;

/// The text in a secret value that is long enough to cut from a message.
pub fn texts(secret: &Value) -> BTreeSet<String> {
    let mut texts = all_texts(secret);
    texts.retain(|text| text.len() >= SHORTEST_SECRET);
    texts
}

/// The text in a secret value, however short.
#[doc(hidden)]
pub fn all_texts(secret: &Value) -> BTreeSet<String> {
    let mut texts = BTreeSet::new();
    secret.any(&mut |value| {
        texts.extend(match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            Value::Asset(asset) => match asset.source() {
                AssetSource::Text(text) => Some(text.clone()),
                _ => None,
            },
            _ => None,
        });
        false
    });
    // One that was read from a file ends with a line break, which its user trims.
    let trimmed = texts.iter().map(|text| text.trim().to_owned());
    let trimmed: Vec<_> = trimmed.filter(|it| it.len() >= SHORTEST_SECRET).collect();
    texts.extend(trimmed);
    texts.remove("");
    texts
}

/// A text as it is, as `Debug` writes it, and as a key in a property path.
fn forms(text: &str) -> [String; 3] {
    [
        text.into(),
        text.escape_debug().to_string().replace("\\'", "'"),
        crate::path::escape(text),
    ]
}

/// Hides each whole secret.
pub fn without_secrets(message: &str, secrets: &BTreeSet<String>) -> String {
    // Mark first and replace after, so that secrets which overlap are all hidden whole.
    let mut hidden = vec![false; message.len()];
    for form in secrets.iter().flat_map(|secret| forms(secret)) {
        for (start, found) in message.match_indices(&form) {
            hidden[start..start + found.len()].fill(true);
        }
    }
    cut(message, &hidden)
}

/// Hides even parts of one secret. Code that fails on a secret quotes it cut short, split or
/// parsed. This would blot out too much of other messages.
pub fn without_parts(message: &str, secret: &Value) -> String {
    let parts = || message.as_bytes().windows(SHORTEST_PART);
    let mut in_secret: HashMap<&[u8], bool> = parts().map(|part| (part, false)).collect();
    for text in texts(secret).iter().flat_map(|text| forms(text)) {
        for part in text.as_bytes().windows(SHORTEST_PART) {
            in_secret
                .get_mut(part)
                .into_iter()
                .for_each(|found| *found = true);
        }
    }
    let mut hidden = vec![false; message.len()];
    for (start, _) in parts().enumerate().filter(|(_, part)| in_secret[part]) {
        hidden[start..start + SHORTEST_PART].fill(true);
    }
    cut(message, &hidden)
}

fn cut(message: &str, hidden: &[bool]) -> String {
    let (mut shown, mut hiding) = (String::new(), false);
    for (at, character) in message.char_indices() {
        match (hidden[at], std::mem::replace(&mut hiding, hidden[at])) {
            (false, _) => shown.push(character),
            (true, false) => shown.push_str("[secret]"),
            (true, true) => {}
        }
    }
    shown
}
