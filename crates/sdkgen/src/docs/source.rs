//! Resolves Pulumi's own markers in a description, before it is read as Markdown.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use pulumi_schema::name_of;

use crate::names;

/// This replaces removed examples, so that a heading with nothing else under it goes too.
const EXAMPLE: &str = "\n\n```go\n```\n\n";

const CHOOSER: [&str; 2] = [
    "<!--Start PulumiCodeChooser -->",
    "<!--End PulumiCodeChooser -->",
];

/// Returns whether a character is invisible, and either refused by rustc or able to disguise text.
fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn has_hidden(text: &str) -> bool {
    !all_bytes(text, |b| matches!(b, b' '..=b'~' | b'\n')) && text.contains(is_hidden)
}

/// Returns the text without its hidden characters.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    match has_hidden(text) {
        true => text.replace(is_hidden, "").into(),
        false => text.into(),
    }
}

/// Tests every byte. Unlike `all`, it does not stop early, which lets it test many bytes at once.
pub(super) fn all_bytes(text: &str, test: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(true, |all, byte| all & test(byte))
}

pub(super) fn prepare(description: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(description);
    if has_hidden(&text) {
        let breaks = ['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
        let lines = text.replace("\r\n", "\n").replace(breaks, "\n");
        text = lines.replace(is_hidden, "").into();
    }
    // Every marker starts with one of these.
    if all_bytes(&text, |b| b != b'<' && b != b'{') {
        return text;
    }
    replace_between(&mut text, CHOOSER, |_| EXAMPLE.into());
    let examples = ["{{% examples %}}", "{{% /examples %}}"];
    replace_between(&mut text, examples, |_| EXAMPLE.into());
    replace_between(&mut text, ["{{%", "%}}"], |shortcode| {
        (shortcode.trim().strip_prefix("ref ")).map_or_else(String::new, reference)
    });
    replace_between(&mut text, ["<span pulumi-lang-", "</span>"], span);
    text
}

/// Replaces each pair of markers and what is between them. An opening that is never closed stays.
fn replace_between(text: &mut Cow<str>, [open, close]: [&str; 2], with: impl Fn(&str) -> String) {
    // This is several times faster than a search that also tells the place.
    if !text.contains(open) {
        return;
    }
    let (mut replaced, mut rest) = (String::new(), &**text);
    while let Some((before, after)) = rest.split_once(open)
        && let Some((inside, after)) = after.split_once(close)
    {
        replaced.push_str(before);
        replaced.push_str(&with(inside));
        rest = after;
    }
    if rest.len() < text.len() {
        *text = (replaced + rest).into();
    }
}

/// Returns the Rust name of what `#/resources/TOKEN/properties/NAME` and its like point at.
fn reference(target: &str) -> String {
    let fragment = target.split_once('#').map_or(target, |(_, after)| after);
    let parts: Vec<&str> = fragment.trim().split('/').skip(1).collect();
    let last = percent_decode_str(parts.last().unwrap_or(&"")).decode_utf8_lossy();
    let name = match parts[..] {
        ["provider"] => "Provider".into(),
        [.., "properties" | "inputProperties", _] => member(&last),
        ["functions", ..] => member(name_of(&last).rsplit('/').next().unwrap_or("")),
        _ => names::type_name(name_of(&last)),
    };
    format!("`{name}`")
}

/// Picks the Rust spelling from a span in which a bridged provider gives a name for each language.
fn span(inside: &str) -> String {
    let (attributes, default) = inside.split_once("\">").unwrap_or(("", inside));
    let attributes = format!("\" pulumi-lang-{attributes}");
    let spelling = |language: &str| {
        let (_, value) = attributes.split_once(&format!("\" pulumi-lang-{language}=\""))?;
        value.split("\" pulumi-lang-").next()
    };
    if let Some(rust) = spelling("rust") {
        return rust.into();
    }
    // The bridge moves the spaces around a bare name into the spellings.
    let text = spelling("nodejs").unwrap_or(default);
    let name = text.trim_matches(['`', ' ', '"']);
    if name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
        && name.contains(|c: char| c.is_ascii_uppercase())
    {
        return text.replace(name, &member(name));
    }
    text.into()
}

fn member(name: &str) -> String {
    names::member(name, names::Owner::Module)
}
