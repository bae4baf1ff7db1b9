//! Looks through the escapes in a message, so that no escaped form of a secret need be stored.

use std::ops::Range;

/// How many layers of escapes are undone. `{:?}` of a JSON text has two.
const LAYERS: usize = 3;

type Found = Vec<Range<usize>>;

/// Calls `find` on the message, and on what it says once each layer of escapes is undone. The
/// ranges that come back are those of the message itself.
pub fn search(message: &str, find: &mut dyn FnMut(&str) -> Found) -> Found {
    search_layers(message, LAYERS, find)
}

fn search_layers(text: &str, layers: usize, find: &mut dyn FnMut(&str) -> Found) -> Found {
    let mut found = find(text);
    if layers > 0 && text.contains('\\') {
        let (plain, origins) = unescape(text);
        for range in search_layers(&plain, layers - 1, find) {
            found.push(origins[range.start]..origins[range.end]);
        }
    }
    found
}

/// Returns the plain text, and for each of its bytes and its end the offset that it came from.
fn unescape(text: &str) -> (String, Vec<usize>) {
    let (mut plain, mut origins) = (String::new(), Vec::new());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let escaped = if first == '\\' { escape(rest) } else { None };
        let (character, after) = escaped.unwrap_or((first, &rest[first.len_utf8()..]));
        plain.push(character);
        origins.resize(plain.len(), text.len() - rest.len());
        rest = after;
    }
    origins.push(text.len());
    (plain, origins)
}

/// Reads the JSON or Rust escape at the start of a text, and returns what follows it too.
fn escape(text: &str) -> Option<(char, &str)> {
    let rest = text.get(2..)?;
    let character = match text.as_bytes()[1] {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'0' => '\0',
        b'u' => return unicode(rest),
        same @ (b'\\' | b'"' | b'\'' | b'/') => same.into(),
        _ => return None,
    };
    Some((character, rest))
}

/// Reads what follows `\u`: Rust's `{1f511}`, or JSON's `00e9` or `d83d\udd11`.
fn unicode(text: &str) -> Option<(char, &str)> {
    let hex = |digits: Range<usize>| u32::from_str_radix(text.get(digits)?, 16).ok();
    let (code, length) = if text.starts_with('{') {
        let close = text.bytes().take(8).position(|byte| byte == b'}')?;
        (hex(1..close)?, close + 1)
    } else if let high @ 0xd800..0xdc00 = hex(0..4)? {
        let low = hex(6..10)?.checked_sub(0xdc00)?;
        (0x10000 + ((high - 0xd800) << 10) + low, 10)
    } else {
        (hex(0..4)?, 4)
    };
    Some((char::from_u32(code)?, &text[length..]))
}
