//! Literals, comments and layout.

use std::fmt::Write;

/// Stands for a line break inside a literal, which indentation must leave alone. No other text in
/// the output holds a control character.
const BREAK: char = '\u{1}';

/// The longest list or chain that stays on one line, which is rustfmt's choice too.
const WIDTH: usize = 60;

/// Whether a character must be escaped to be seen, or for rustc to accept it.
fn is_hidden(c: char) -> bool {
    !matches!(c, '"' | '\'' | '\\') && c.escape_debug().len() > 1
}

/// A string literal. Text of several lines, or with quotes in it, is raw so that it stays legible.
pub(crate) fn string(text: &str) -> String {
    let lines = text.trim_matches('\n').contains('\n');
    let quoted = text.contains(['"', '\\']);
    let visible = !text.chars().any(|c| c != '\n' && is_hidden(c));
    // Editors strip the spaces that end a line. In a macro, rustfmt indents a line that ends with
    // a backslash, and the next one, as if the string were not raw.
    let is_stable = !text.contains(" \n") && !text.contains("\\\n");
    if visible && is_stable && (lines || quoted && !text.contains('\n')) {
        let after_quotes = text.split('"').skip(1);
        let hashes = after_quotes.map(|rest| 1 + rest.len() - rest.trim_start_matches('#').len());
        if let hashes @ 0..8 = hashes.max().unwrap_or(0) {
            let (fence, text) = ("#".repeat(hashes), text.replace('\n', &BREAK.to_string()));
            return format!("r{fence}\"{text}\"{fence}");
        }
    }
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            '\'' => literal.push(c),
            // `\0` before a digit would read as octal.
            '\0' => literal.push_str("\\x00"),
            _ => literal.extend(c.escape_debug()),
        }
    }
    literal + "\""
}

/// Comment lines, each with its line break.
pub(crate) fn comments<'a>(marker: &str, lines: impl IntoIterator<Item = &'a String>) -> String {
    let mut out = String::new();
    for line in lines.into_iter().flat_map(|text| text.split('\n')) {
        let shown = |c| if is_hidden(c) { ' ' } else { c };
        let line = format!("{marker} {}", line.chars().map(shown).collect::<String>());
        let _ = writeln!(out, "{}", line.trim_end());
    }
    out
}

pub(crate) fn indent(code: &str) -> String {
    let line = |line: &str| match line.is_empty() {
        true => String::new(),
        false => format!("    {line}"),
    };
    code.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

pub(crate) fn block(body: &str) -> String {
    match body.is_empty() {
        true => "{}".into(),
        false => format!("{{\n{}\n}}", indent(body)),
    }
}

pub(crate) fn is_short(code: &str) -> bool {
    code.len() <= WIDTH && !code.contains(['\n', BREAK])
}

/// Items between brackets. Spaces inside the brackets are kept only on one line.
pub(crate) fn list(open: &str, items: &[String], close: &str) -> String {
    let line = items.join(", ");
    match items {
        [] => format!("{}{}", open.trim_end(), close.trim_start()),
        _ if is_short(&line) => format!("{open}{line}{close}"),
        _ => {
            let lines = indent(&items.join(",\n"));
            format!("{}\n{lines},\n{}", open.trim_end(), close.trim_start())
        }
    }
}

/// A list in square brackets. An only item that opens a brace shares its lines with them.
pub(crate) fn hugging_list(items: &[String]) -> String {
    match items {
        [only] if only.split('\n').next().is_some_and(|it| it.ends_with('{')) => {
            format!("[{only}]")
        }
        _ => list("[", items, "]"),
    }
}

/// A call. Its last argument stays on the line if it opens a bracket there.
pub(crate) fn call(function: &str, arguments: &[String]) -> String {
    let line = arguments.join(", ");
    let hangs = arguments.split_last().is_some_and(|(last, others)| {
        let first_line = last.split('\n').next().unwrap_or_default();
        first_line.ends_with(['{', '[', '(']) && others.iter().all(|other| is_short(other))
    });
    match hangs || arguments.len() == 1 && !line.contains('\n') {
        true => format!("{function}({line})"),
        false => list(&format!("{function}("), arguments, ")"),
    }
}

/// A receiver and the calls on it, each of which starts with its comments or its dot.
pub(crate) fn chain(receiver: &str, calls: &[String]) -> String {
    let line = format!("{receiver}{}", calls.concat());
    match calls.is_empty() || is_short(&line) {
        true => line,
        false => format!("{receiver}\n{}", indent(&calls.join("\n"))),
    }
}

/// Like [`chain`], after braces. Calls line up with a closing brace that starts a line.
pub(crate) fn chain_after_braces(receiver: &str, calls: &[String]) -> String {
    match receiver.contains('\n') {
        true => (calls.iter()).fold(receiver.into(), |code, call| format!("{code}\n{call}")),
        false => chain(receiver, calls),
    }
}

/// A field of a struct literal or pattern.
pub(crate) fn field(name: &str, value: &str) -> String {
    match name == value {
        true => name.into(),
        false => format!("{name}: {value}"),
    }
}

/// A tuple. The runtime knows those of up to twelve items, so longer ones nest.
pub(crate) fn tuple(items: &[String]) -> String {
    match items {
        [only] => only.clone(),
        _ if items.len() <= 12 => list("(", items, ")"),
        _ => tuple(&items.chunks(12).map(tuple).collect::<Vec<_>>()),
    }
}

/// A file's final text.
pub(crate) fn finish(code: &str) -> String {
    code.replace(BREAK, "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_its_literal() {
        assert_eq!(string(r##"a"#b"##), r###"r##"a"#b"##"###);
        assert_eq!(string("\"\u{202e}\r\u{1}"), r#""\"\u{202e}\r\u{1}""#);
    }

    #[test]
    fn indentation_does_not_reach_into_a_literal() {
        assert_eq!(finish(&block(&string("a\nb"))), "{\n    r\"a\nb\"\n}");
    }

    #[test]
    fn a_continued_line_is_kept_from_rustfmt() {
        assert_eq!(string("a \\\n  b\nc"), r#""a \\\n  b\nc""#);
    }

    #[test]
    fn text_cannot_end_its_comment() {
        let lines = ["a\rb\n/ c".to_owned()];
        assert_eq!(comments("//", &lines), "// a b\n// / c\n");
    }
}
