//! Skips the Markdown parser for descriptions that are one line of words and code spans, as most
//! are.
//!
//! Setting the Markdown parser up costs more than all the rest of converting such a line.

use pulldown_cmark::Event;

use super::source::all_bytes;

/// Returns what the parser would find in the only paragraph of `source`, if it is such a line.
pub(super) fn events(source: &str) -> Option<Vec<Event<'_>>> {
    let line = source.trim_end_matches([' ', '\n']);
    if !line.starts_with(|c: char| c.is_ascii_alphabetic())
        || !all_bytes(line, |b| matches!(b, b' '..=b'~') && b != b'\\')
    {
        return None;
    }
    let (mut events, mut rest) = (Vec::new(), line);
    loop {
        let span = rest.split_once('`');
        let text = span.map_or(rest, |(text, _)| text);
        if !all_bytes(text, |b| !matches!(b, b'*' | b'_' | b'[' | b'<' | b'&')) {
            return None;
        }
        events.push(Event::Text(text.into()));
        let Some((_, span)) = span else {
            return Some(events);
        };
        let (code, after) = span.split_once('`')?;
        if code.is_empty() || code.starts_with(' ') || after.starts_with('`') {
            return None;
        }
        events.push(Event::Code(code.into()));
        rest = after;
    }
}
