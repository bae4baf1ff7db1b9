//! Reads and writes YAML, and leaves each scalar as it was written.
//!
//! The engine has its own rules for dates, octal numbers and long integers, so a copy that went
//! through typed values could change what a program reads.

use std::collections::HashMap;
use std::fmt::Write;
use std::str::Chars;

use indexmap::IndexMap;
use serde_json::Value as Json;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, ScanError, TScalarStyle};

/// The deepest that lists and mappings may nest.
const MAX_DEPTH: usize = 200;

/// The most bytes that anchors and aliases may copy.
const MAX_COPIED: usize = 16 << 20;

/// What each copied value counts for, beside its text. It is fixed, so that the limit does not move.
const NODE_SIZE: usize = 32;

const NULLS: [&str; 5] = ["", "~", "null", "Null", "NULL"];

/// A mapping in the order of its file, with every alias and `<<` expanded.
pub type Mapping = IndexMap<String, Node>;

/// A value.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A string, a number, a boolean or null.
    Scalar {
        /// Its text, without quotes and escapes.
        text: String,
        /// Whether it is a string by any reader's rules: it had quotes, or needs none.
        quoted: bool,
    },
    /// A list.
    Sequence(Vec<Node>),
    /// A mapping.
    Mapping(Mapping),
}

impl Node {
    /// A string.
    pub fn string(text: impl Into<String>) -> Node {
        Node::Scalar {
            text: text.into(),
            quoted: true,
        }
    }

    /// A scalar's text, unless it is null.
    pub fn text(&self) -> Option<&str> {
        match self {
            Node::Scalar { text, quoted } if *quoted || !NULLS.contains(&&**text) => Some(text),
            _ => None,
        }
    }

    /// A mapping's entries.
    pub fn entries(&self) -> Option<&Mapping> {
        match self {
            Node::Mapping(fields) => Some(fields),
            _ => None,
        }
    }

    /// A list's items. Any other value has none.
    pub fn items(&self) -> &[Node] {
        match self {
            Node::Sequence(items) => items,
            _ => &[],
        }
    }

    /// Returns what these keys lead to, through mappings.
    pub fn at(&self, keys: &[&str]) -> Option<&Node> {
        (keys.iter()).try_fold(self, |node, key| node.entries()?.get(*key))
    }

    /// Returns about how many bytes it takes, and how deep it is.
    fn measure(&self) -> (usize, usize) {
        let add = |(size, depth): (usize, usize), (more, below): (usize, usize)| {
            (size + more, depth.max(below + 1))
        };
        let own = (NODE_SIZE, 1);
        match self {
            Node::Scalar { text, .. } => (own.0 + text.len(), 0),
            Node::Sequence(items) => items.iter().map(Node::measure).fold(own, add),
            Node::Mapping(fields) => (fields.iter()).fold(own, |sum, (key, value)| {
                add((sum.0 + key.len(), sum.1), value.measure())
            }),
        }
    }
}

/// Parses JSON, which is not quite YAML, whose escapes have no surrogate pairs.
pub(crate) fn from_json(text: &str) -> serde_json::Result<Mapping> {
    fn mapping(fields: serde_json::Map<String, Json>) -> Mapping {
        (fields.into_iter().map(|(key, json)| (key, node(json)))).collect()
    }
    fn node(json: Json) -> Node {
        match json {
            Json::String(text) => Node::string(text),
            Json::Array(items) => Node::Sequence(items.into_iter().map(node).collect()),
            Json::Object(fields) => Node::Mapping(mapping(fields)),
            other => Node::Scalar {
                text: other.to_string(),
                quoted: false,
            },
        }
    }
    serde_json::from_str(text).map(mapping)
}

/// Parses the mapping that is a text's first document. An empty text holds an empty one.
pub fn parse(text: &str) -> Result<Mapping, ScanError> {
    parse_within(text, MAX_DEPTH, MAX_COPIED)
}

/// Parses a mapping within tighter limits: on its nesting, and on the bytes that aliases copy.
pub fn parse_within(text: &str, max_depth: usize, max_copied: usize) -> Result<Mapping, ScanError> {
    let mut reader = Reader {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        copied: 0,
        max_depth,
        max_copied,
    };
    match reader.node(0)? {
        Some((Node::Mapping(fields), _)) => Ok(fields),
        Some((other, at)) if other.text().is_some() || matches!(other, Node::Sequence(_)) => {
            Err(ScanError::new(at, "expected `key: value` lines"))
        }
        _ => Ok(Mapping::new()),
    }
}

struct Reader<'a> {
    parser: Parser<Chars<'a>>,
    anchors: HashMap<usize, Node>,
    copied: usize,
    max_depth: usize,
    max_copied: usize,
}

impl Reader<'_> {
    /// Reads the next node, or `None` at the end of what holds it.
    fn node(&mut self, depth: usize) -> Result<Option<(Node, Marker)>, ScanError> {
        let (event, at) = self.parser.next_token()?;
        if depth > self.max_depth {
            return Err(self.too_deep(at));
        }
        let (node, anchor) = match event {
            Event::StreamStart | Event::DocumentStart => return self.node(depth),
            Event::Scalar(text, style, anchor, tag) => {
                let is_string =
                    tag.is_some_and(|tag| tag.suffix == "str") || needs_no_quotes(&text);
                let quoted = style != TScalarStyle::Plain || is_string || text.contains('\n');
                (Node::Scalar { text, quoted }, anchor)
            }
            Event::SequenceStart(anchor, _) => {
                let mut items = Vec::new();
                while let Some((item, _)) = self.node(depth + 1)? {
                    items.push(item);
                }
                (Node::Sequence(items), anchor)
            }
            Event::MappingStart(anchor, _) => (Node::Mapping(self.mapping(depth + 1)?), anchor),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).cloned();
                let node = node.ok_or_else(|| ScanError::new(at, "an alias refers to itself"))?;
                self.count_copy(&node, depth, at)?;
                (node, 0)
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.count_copy(&node, depth, at)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some((node, at)))
    }

    fn mapping(&mut self, depth: usize) -> Result<Mapping, ScanError> {
        let (mut fields, mut merged) = (Mapping::new(), Vec::new());
        while let Some((key, at)) = self.node(depth)? {
            let (Node::Scalar { text, quoted }, Some((value, _))) = (key, self.node(depth)?) else {
                return Err(ScanError::new(at, "a key must be text"));
            };
            match value {
                Node::Sequence(several) if text == "<<" && !quoted => merged = several,
                one if text == "<<" && !quoted => merged = vec![one],
                _ if fields.contains_key(&text) => {
                    return Err(ScanError::new(at, &format!("the key {text:?} is repeated")));
                }
                value => drop(fields.insert(text, value)),
            }
        }
        for defaults in merged {
            if let Node::Mapping(defaults) = defaults {
                for (key, value) in defaults {
                    fields.entry(key).or_insert(value);
                }
            }
        }
        Ok(fields)
    }

    fn count_copy(&mut self, node: &Node, depth: usize, at: Marker) -> Result<(), ScanError> {
        let (size, below) = node.measure();
        self.copied += size;
        if self.copied > self.max_copied {
            let reason = format!("aliases expand to more than {} MiB", self.max_copied >> 20);
            return Err(ScanError::new(at, &reason));
        }
        if depth + below > self.max_depth {
            Err(self.too_deep(at))
        } else {
            Ok(())
        }
    }

    fn too_deep(&self, at: Marker) -> ScanError {
        ScanError::new(
            at,
            &format!("more than {} levels of nesting", self.max_depth),
        )
    }
}

/// Returns whether every version of YAML reads this text as a string without quotes.
fn needs_no_quotes(text: &str) -> bool {
    let keywords = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && !keywords.iter().any(|it| it.eq_ignore_ascii_case(text))
}

/// Writes YAML that the engine reads as these values.
pub fn write(fields: &Mapping) -> String {
    let mut out = String::new();
    write_fields(&mut out, fields, 0);
    out
}

fn write_fields(out: &mut String, fields: &Mapping, indent: usize) {
    for (key, value) in fields {
        out.push_str(&" ".repeat(indent));
        let start = out.len();
        write_string(out, key);
        // YAML looks only 1,024 characters ahead for the colon of a key that has no `?`.
        if out.len() - start > 1000 {
            out.insert_str(start, "? ");
            out.push('\n');
            out.push_str(&" ".repeat(indent));
        }
        out.push(':');
        write_node(out, value, indent + 2);
    }
}

fn write_node(out: &mut String, node: &Node, indent: usize) {
    match node {
        Node::Scalar { text, quoted } => {
            out.push(' ');
            if *quoted {
                write_string(out, text)
            } else {
                out.push_str(text)
            }
            out.push('\n');
        }
        Node::Sequence(items) if items.is_empty() => out.push_str(" []\n"),
        Node::Mapping(fields) if fields.is_empty() => out.push_str(" {}\n"),
        Node::Sequence(items) => {
            out.push('\n');
            for item in items {
                out.push_str(&" ".repeat(indent));
                out.push('-');
                write_node(out, item, indent + 2);
            }
        }
        Node::Mapping(fields) => {
            out.push('\n');
            write_fields(out, fields, indent);
        }
    }
}

fn write_string(out: &mut String, text: &str) {
    if needs_no_quotes(text) {
        return out.push_str(text);
    }
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            _ if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() => out.push(c),
            _ => drop(write!(out, "\\U{:08x}", u32::from(c))),
        }
    }
    out.push('"');
}
