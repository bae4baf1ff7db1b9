//! A pass over the text before it is parsed.
//!
//! It finds the comments, points at the start of whatever is never closed, and keeps from hcl-edit
//! what that misreads (some heredocs) or takes exponential time to refuse.

use std::ops::Range;

use crate::{MAX_ENTRIES, MAX_NESTED_CHAINS, MAX_NESTING};

pub(super) struct Scanned {
    /// The text to parse. Every offset in it is that of the original, which is where the text of
    /// a heredoc must be read from.
    pub text: String,
    pub comments: Vec<Range<usize>>,
}

/// An offset, and what is wrong there.
type ScanError = (usize, String);

pub(super) fn scan(text: &str) -> Result<Scanned, ScanError> {
    let mut scanner = Scanner {
        text,
        at: 0,
        depth: 0,
        chains: 0,
        comments: Vec::new(),
        patches: Vec::new(),
    };
    scanner.code(None)?;
    let mut patched = String::with_capacity(text.len());
    for (at, replacement) in &scanner.patches {
        patched.push_str(&text[patched.len()..*at]);
        patched.push_str(replacement);
    }
    patched.push_str(&text[patched.len()..]);
    Ok(Scanned {
        text: patched,
        comments: scanner.comments,
    })
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    chains: usize,
    comments: Vec<Range<usize>>,
    /// Replacements of the same length, in order.
    patches: Vec<(usize, String)>,
}

fn word_length(text: &str) -> usize {
    let in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-') || !c.is_ascii();
    text.find(|c| !in_word(c)).unwrap_or(text.len())
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn line(&self) -> &'a str {
        self.rest().split('\n').next().unwrap_or_default()
    }

    /// Reads code up to the bracket that closes the one `opened`, or to the end of the file.
    fn code(&mut self, opened: Option<(usize, char)>) -> Result<(), ScanError> {
        // How many operators the current chain has had. Counting too many is harmless.
        let mut operators = 0;
        let mut entries = 0;
        while let Some(next) = self.rest().chars().next() {
            let (start, rest) = (self.at, self.rest());
            if next == '#' || rest.starts_with("//") {
                self.at += self.line().len();
                self.comments.push(start..self.at);
                continue;
            }
            if let Some(inside) = rest.strip_prefix("/*") {
                let length = inside
                    .find("*/")
                    .ok_or_else(|| unclosed(start, "comment"))?;
                self.at += length + 4;
                self.comments.push(start..self.at);
                continue;
            }
            self.at += next.len_utf8();
            match next {
                '<' if rest.starts_with("<<") => {
                    self.operand(start, operators, |s| s.heredoc(start))?
                }
                '"' => self.operand(start, operators, |s| s.string(start))?,
                '(' => self.operand(start, operators, |s| s.nested(start, ')'))?,
                '[' => self.operand(start, operators, |s| s.nested(start, ']'))?,
                '{' => self.operand(start, operators, |s| s.nested(start, '}'))?,
                ')' | ']' | '}' => {
                    return match opened {
                        Some((_, close)) if close == next => Ok(()),
                        Some((_, close)) => Err((
                            start,
                            format!("syntax error: expected `{close}`, but found `{next}`"),
                        )),
                        None => Err((start, format!("syntax error: this `{next}` closes nothing"))),
                    };
                }
                '=' | '!' | '<' | '>' if self.rest().starts_with('=') => {
                    self.at += 1;
                    operators += 1;
                }
                '&' | '|' if self.rest().starts_with(next) => {
                    self.at += 1;
                    operators += 1;
                }
                '+' | '-' | '*' | '/' | '%' | '<' | '>' => operators += 1,
                ':' if rest.starts_with("::") => self.at += 1,
                '=' | ':' => (operators, entries) = (0, entries + 1),
                ',' | '?' => operators = 0,
                // Unlike a name, a number ends at a `-`.
                '0'..='9' => {
                    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
                    self.at = self.text.len() - after.len();
                }
                _ if word_length(rest) > 0 => self.at = start + word_length(rest),
                _ => {}
            }
            if entries > MAX_ENTRIES
                && let Some((start, '}')) = opened
            {
                return Err((
                    start,
                    format!("this has more than {MAX_ENTRIES} entries; split it"),
                ));
            }
        }
        match opened {
            Some((start, _)) => Err(unclosed(start, "bracket")),
            None => Ok(()),
        }
    }

    /// Reads something with an inside, which comes after this many operators of a chain.
    fn operand(
        &mut self,
        start: usize,
        operators: usize,
        read: impl FnOnce(&mut Self) -> Result<(), ScanError>,
    ) -> Result<(), ScanError> {
        let late = usize::from(operators >= 2);
        self.chains += late;
        if self.chains > MAX_NESTED_CHAINS {
            return Err((
                start,
                format!(
                    "chains of operators nest more than {MAX_NESTED_CHAINS} deep here; give the inner ones names"
                ),
            ));
        }
        read(self)?;
        self.chains -= late;
        Ok(())
    }

    fn nested(&mut self, start: usize, close: char) -> Result<(), ScanError> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err((
                start,
                format!("this nests more than {MAX_NESTING} deep; give the inner parts names"),
            ));
        }
        self.code(Some((start, close)))?;
        self.depth -= 1;
        Ok(())
    }

    /// Reads one character of a template, or one escaped marker, interpolation or directive.
    fn template_piece(&mut self) -> Result<(), ScanError> {
        let (start, rest) = (self.at, self.rest());
        if rest.starts_with("$${") || rest.starts_with("%%{") {
            self.at += 3;
        } else if rest.starts_with("${") || rest.starts_with("%{") {
            self.at += 2;
            self.nested(start, '}')?;
        } else {
            self.at += rest.chars().next().map_or(0, char::len_utf8);
        }
        Ok(())
    }

    fn string(&mut self, start: usize) -> Result<(), ScanError> {
        loop {
            match self.rest().as_bytes() {
                [] | [b'\n', ..] => return Err(unclosed(start, "string")),
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(());
                }
                [b'\\', b'"' | b'\\', ..] => self.at += 2,
                _ => self.template_piece()?,
            }
        }
    }

    fn heredoc(&mut self, start: usize) -> Result<(), ScanError> {
        self.at = start + 2;
        let opening = self.line();
        let marker = opening.strip_prefix('-').unwrap_or(opening);
        if marker.is_empty() || word_length(marker) < marker.len() {
            return Err((
                start,
                "syntax error: `<<` must be followed by a word and a new line".into(),
            ));
        }
        self.at += opening.len();
        let mut empty = true;
        while self.rest().starts_with('\n') {
            self.at += 1;
            let line = self.line();
            let unindented = line.trim_start_matches([' ', '\t']);
            if unindented.trim_end() == marker {
                self.at += line.len();
                if empty {
                    // hcl-edit would take this closing line for text.
                    self.patches
                        .push((start, format!("\"\"{}", " ".repeat(self.at - start - 2))));
                }
                return Ok(());
            }
            if unindented.starts_with(marker) {
                // hcl-edit would take this text for the closing line.
                let at = self.at + line.len() - unindented.len();
                self.patches.push((at, ".".repeat(marker.len())));
            }
            empty = false;
            while !matches!(self.rest().as_bytes(), [] | [b'\n', ..]) {
                self.template_piece()?;
            }
        }
        Err(unclosed(start, "heredoc"))
    }
}

fn unclosed(start: usize, what: &str) -> ScanError {
    (start, format!("syntax error: this {what} is never closed"))
}
