//! Encodings, hashes and measures of text.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use pulumi::{Error, Result};
use sha1::{Digest, Sha1};
use unicode_segmentation::UnicodeSegmentation;

/// Encodes text in standard base64, with padding.
pub fn to_base64(text: &str) -> String {
    STANDARD.encode(text)
}

/// Decodes standard base64, which may be broken into lines.
///
/// # Errors
/// If it is not base64, or what it holds is not UTF-8.
#[track_caller]
pub fn from_base64(encoded: &str) -> Result<String> {
    let bytes = STANDARD.decode(encoded.replace(['\r', '\n'], ""));
    match bytes.map(String::from_utf8) {
        Ok(Ok(text)) => Ok(text),
        Ok(Err(_)) => Err(Error::msg("the base64 holds bytes that are not UTF-8")),
        Err(_) => Err(Error::msg("the text is not base64")),
    }
}

/// The SHA-1 of text, in lower-case hexadecimal.
pub fn sha1(text: &str) -> String {
    hex::encode(Sha1::digest(text))
}

/// The number of characters in text as a reader counts them, which is by grapheme clusters.
pub fn text_length(text: &str) -> usize {
    text.graphemes(true).count()
}

/// Reads a length of time as Pulumi writes one, such as `90s` or `1h30m`.
///
/// # Errors
/// If a part has no number, or a unit other than `h`, `m`, `s`, `ms`, `us` and `ns`.
#[track_caller]
pub fn duration(text: &str) -> Result<Duration> {
    match pulumi_value::parse_duration(text) {
        Some(duration) => Ok(duration),
        None => Err(Error::msg(
            "the text is not a duration like `90s` or `1h30m`",
        )),
    }
}
