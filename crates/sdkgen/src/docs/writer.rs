//! Writes Markdown events back as text that rustdoc reads the same way.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::is_web;
use super::source::{all_bytes, visible};

/// Lists and quotes below this depth are flattened, so that indentation stays bounded.
const MAX_INDENT: usize = 8;

struct Container {
    /// What goes before the container's next line: a list's marker once, and then its width.
    prefix: String,
    is_item: bool,
}

#[derive(Default)]
pub(super) struct Writer {
    out: String,
    /// The line being written, without the containers' prefixes.
    line: String,
    containers: Vec<Container>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    links: Vec<Option<String>>,
    code: Option<(&'static str, String)>,
    /// How many containers the blank line that is due lies in.
    gap: Option<usize>,
    /// Whether a line break would end the block, as in a heading or a table.
    one_line: bool,
    columns: usize,
}

impl Writer {
    /// Makes a writer for about this many bytes.
    pub(super) fn with_capacity(bytes: usize) -> Writer {
        Writer {
            out: String::with_capacity(bytes),
            line: String::with_capacity(bytes),
            ..Writer::default()
        }
    }

    pub(super) fn finish(mut self) -> String {
        self.end_line();
        self.out
    }

    pub(super) fn event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None => self.text(&on_one_line(&text, &['\n', '\t'])),
            },
            Event::Code(code) => self.inline_code(&code),
            Event::SoftBreak | Event::HardBreak if self.one_line => self.text(" "),
            Event::SoftBreak => self.end_line(),
            Event::HardBreak if self.links.is_empty() => self.end_block(),
            Event::HardBreak => self.end_line(),
            _ => self.end_block(),
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis => self.line.push('*'),
            Tag::Strong => self.line.push_str("**"),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                // A relative link leads nowhere from rustdoc, which takes it for an item's path.
                let is_link = is_web(&dest_url) && !self.in_link();
                self.links.push(is_link.then(|| dest_url.to_string()));
                if is_link {
                    if self.line.ends_with('!') {
                        self.line.insert(self.line.len() - 1, '\\');
                    }
                    self.line.push('[');
                }
            }
            Tag::Heading { level, .. } => {
                self.end_block();
                self.line = format!("{} ", "#".repeat(level as usize));
                self.one_line = true;
            }
            Tag::CodeBlock(kind) => {
                self.end_block();
                self.code = Some((language(&kind), String::new()));
            }
            Tag::BlockQuote(_) => {
                self.end_block();
                self.open("> ".into(), false);
            }
            Tag::List(first) => {
                self.end_block();
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let marker = number.map_or("- ".into(), |number| {
                    *number += 1;
                    format!("{}. ", (*number - 1).min(999_999_999))
                });
                self.open(marker, true);
            }
            Tag::Table(columns) => {
                self.end_block();
                (self.columns, self.one_line) = (columns.len(), true);
            }
            Tag::TableHead | Tag::TableRow => self.line.push('|'),
            Tag::TableCell => self.line.push(' '),
            _ => self.end_block(),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis => self.close_emphasis("*"),
            TagEnd::Strong => self.close_emphasis("**"),
            TagEnd::Link | TagEnd::Image => {
                if let Some(url) = self.links.pop().flatten() {
                    self.line.push_str(&format!("]({})", destination(&url)));
                }
            }
            TagEnd::CodeBlock => {
                if let Some((language, code)) = self.code.take() {
                    self.code_block(language, &code);
                }
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_line();
                self.containers.pop();
                if tag != TagEnd::Item || self.gap.is_some() || self.containers.len() >= MAX_INDENT
                {
                    self.end_block();
                }
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.end_block();
            }
            TagEnd::TableCell => self.line.push_str(" |"),
            TagEnd::TableRow => self.end_line(),
            TagEnd::TableHead => {
                self.end_line();
                self.put(&format!("|{}", "---|".repeat(self.columns)));
            }
            TagEnd::Table | TagEnd::Heading(_) => {
                (self.columns, self.one_line) = (0, false);
                self.end_block();
            }
            _ => self.end_block(),
        }
    }

    /// Ends an emphasis, or drops an empty one, which would be read as a list's marker or a rule.
    fn close_emphasis(&mut self, marker: &str) {
        let content = self.line.trim_end_matches(['*', ' ']);
        if content.is_empty() {
            self.line.clear();
        } else {
            self.line.push_str(marker);
        }
    }

    fn in_link(&self) -> bool {
        self.links.iter().take(MAX_INDENT).any(Option::is_some)
    }

    fn open(&mut self, prefix: String, is_item: bool) {
        self.containers.push(Container { prefix, is_item });
    }

    pub(super) fn code_block(&mut self, language: &str, code: &str) {
        self.end_block();
        if code.trim().is_empty() {
            return;
        }
        let fence = "`".repeat(longest_backticks(code).max(2) + 1);
        self.put(&format!("{fence}{language}"));
        for line in visible(code).lines() {
            self.put(&line.replace('\t', "    "));
        }
        self.put(&fence);
        self.end_block();
    }

    fn inline_code(&mut self, code: &str) {
        let mut code = on_one_line(code, &['\n']);
        if self.columns > 0 {
            code = code.replace('|', "\\|").into();
        }
        if self.line.ends_with('`') {
            self.line.push(' ');
        }
        let ticks = "`".repeat(longest_backticks(&code) + 1);
        let space = if ticks.len() > 1 { " " } else { "" };
        self.line.extend([&*ticks, space, &code, space, &ticks]);
    }

    fn text(&mut self, mut text: &str) {
        while !self.in_link()
            && let Some((before, url, after)) = split_at_url(text)
        {
            self.escaped(before);
            self.line.extend(["<", url, ">"]);
            text = after;
        }
        self.escaped(text);
    }

    fn escaped(&mut self, text: &str) {
        // After an opening `*`, a space would make a list item of the line.
        let starts_line = self.line.bytes().all(|b| b == b'*');
        let mut rest = if starts_line { text.trim_start() } else { text };
        while let Some(index) = rest.bytes().position(|b| b.is_ascii_punctuation()) {
            self.line.push_str(&rest[..index]);
            let c = char::from(rest.as_bytes()[index]);
            rest = &rest[index + 1..];
            let (last, next) = (self.line.chars().next_back(), rest.chars().next());
            let only_digits = || self.line.bytes().rev().all(|b| b.is_ascii_digit());
            let special = match c {
                '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' => true,
                '_' => {
                    !(last.is_some_and(char::is_alphanumeric)
                        && next.is_some_and(char::is_alphanumeric))
                }
                '&' => next != Some(' '),
                '#' | '{' => last.is_none() || self.one_line,
                '>' | '+' | '=' | ':' => last.is_none(),
                // Rustdoc would turn the `--` of a flag into a dash.
                '-' => last.is_none_or(|last| last == '-'),
                '.' | ')' => only_digits() && last.is_some() && next.is_none_or(|c| c == ' '),
                _ => false,
            };
            if special {
                self.line.push('\\');
            }
            self.line.push(c);
        }
        self.line.push_str(rest);
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        if !line.bytes().all(|b| b == b'*' || b == b' ') {
            self.put(&line);
        }
        line.clear();
        self.line = line;
    }

    fn end_block(&mut self) {
        self.end_line();
        let depth = self.containers.len().min(MAX_INDENT);
        self.gap = Some(self.gap.map_or(depth, |gap| gap.min(depth)));
    }

    fn put(&mut self, line: &str) {
        if let Some(depth) = self.gap.take().filter(|_| !self.out.is_empty()) {
            self.prefixed(depth, "");
        }
        self.prefixed(MAX_INDENT, line);
    }

    fn prefixed(&mut self, depth: usize, line: &str) {
        for container in self.containers.iter_mut().take(depth) {
            self.out.push_str(&container.prefix);
            if container.is_item {
                container.prefix = " ".repeat(container.prefix.len());
            }
        }
        self.out.push_str(line);
        self.out.truncate(self.out.trim_end_matches(' ').len());
        self.out.push('\n');
    }
}

/// Picks a code block's language from those that rustdoc is known not to run as a doctest.
fn language(kind: &CodeBlockKind) -> &'static str {
    let known = [
        "sh", "bash", "shell", "console", "json", "yaml", "xml", "sql",
    ];
    let written = super::language(kind);
    known.into_iter().find(|l| *l == written).unwrap_or("text")
}

/// Returns the visible text, with a space for each of these control characters.
fn on_one_line<'t>(text: &'t str, spaces: &[char]) -> Cow<'t, str> {
    match all_bytes(text, |b| matches!(b, b' '..=b'~')) {
        true => text.into(),
        false => visible(text).replace(spaces, " ").into(),
    }
}

fn longest_backticks(text: &str) -> usize {
    let runs = text.as_bytes().split(|b| *b != b'`');
    runs.map(<[u8]>::len).max().unwrap_or(0)
}

fn destination(url: &str) -> String {
    use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
    const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'(').add(b')').add(b'\\').add(b'|');
    utf8_percent_encode(url, UNSAFE).to_string()
}

/// Returns the text before the first bare URL, the URL without the punctuation after it, and the
/// rest.
fn split_at_url(text: &str) -> Option<(&str, &str, &str)> {
    if all_bytes(text, |b| b != b'/') {
        return None;
    }
    let (start, _) = (text.match_indices("http")).find(|(index, _)| is_web(&text[*index..]))?;
    let (before, rest) = text.split_at(start);
    let ends = |c: char| !c.is_ascii_graphic() || "<>\"`|\\)]".contains(c);
    let url = rest.split(ends).next()?;
    let url = url.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'']);
    Some((before, url, &rest[url.len()..]))
}
