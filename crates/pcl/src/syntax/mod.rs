//! A file as it is written: HCL's syntax, with places and comments, and without its trivia.

mod lines;
mod lower;
mod quoted;
mod scan;
mod template;

use crate::{BinaryOp, Diagnostic, Location, UnaryOp};

pub(crate) use lines::LineIndex;
pub(crate) use quoted::QUOTED;

/// The attributes and blocks of a file or a block, in source order.
pub(crate) type Body = Vec<Item>;

#[derive(Debug)]
pub(crate) enum Item {
    Attribute(Attribute),
    Block(Block),
}

#[derive(Debug)]
pub(crate) struct Attribute {
    pub name: String,
    pub value: Expr,
    pub comments: Vec<String>,
    pub location: Location,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub kind: String,
    pub labels: Vec<(String, Location)>,
    pub body: Body,
    pub comments: Vec<String>,
    pub location: Location,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: Kind,
    pub location: Location,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Null,
    Bool(bool),
    Int(i64),
    Number(f64),
    String(String),
    Template(Vec<Expr>),
    /// A list of strings, joined: what `%{for}` gives.
    Concat(Box<Expr>),
    List(Vec<Expr>),
    Object(Vec<Entry>),
    Name(String),
    /// The operand, the name, and the place of the name.
    Property(Box<Expr>, String, Location),
    Index(Box<Expr>, Box<Expr>),
    /// A source, and what is read from each [`Kind::SplatItem`].
    Splat(Box<Expr>, Box<Expr>),
    SplatItem,
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    For(Box<For>),
    Call(String, Vec<Expr>),
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub key: Expr,
    pub value: Expr,
    pub comments: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct For {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
    pub group: bool,
}

/// Parses a file.
pub(crate) fn parse(file: &str, text: &str) -> Result<Body, Diagnostic> {
    // Line endings are made uniform first, so that a heredoc means the same on every system.
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let text = text.replace("\r\n", "\n");
    let lines = LineIndex::new(file, &text);
    let scanned = scan::scan(&text).map_err(|(at, why)| Diagnostic::new(&lines.at(at), why))?;
    let body = hcl_edit::parser::parse_body(&scanned.text).map_err(|error| {
        let message = match error.message() {
            "" => "syntax error".to_owned(),
            detail => format!("syntax error: {}", detail.replace('\n', "\\n")),
        };
        Diagnostic::new(&lines.at(error.location().offset()), message)
    })?;
    lower::Lowerer::new(&lines, scanned.comments).file(&body)
}

impl Block {
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.body.iter().filter_map(|item| match item {
            Item::Attribute(attribute) => Some(attribute),
            Item::Block(_) => None,
        })
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.body.iter().filter_map(|item| match item {
            Item::Block(block) => Some(block),
            Item::Attribute(_) => None,
        })
    }

    pub fn attribute(&self, name: &str) -> Option<&Expr> {
        let found = self.attributes().find(|attribute| attribute.name == name);
        found.map(|attribute| &attribute.value)
    }

    pub fn block(&self, kind: &str) -> Option<&Block> {
        self.blocks().find(|block| block.kind == kind)
    }

    pub fn option(&self, name: &str) -> Option<&Expr> {
        self.block("options")?.attribute(name)
    }
}

impl Expr {
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        use Kind::*;
        match &self.kind {
            Null | Bool(_) | Int(_) | Number(_) | String(_) | Name(_) | SplatItem => Vec::new(),
            Template(items) | List(items) | Call(_, items) => items.iter().collect(),
            Object(entries) => entries.iter().flat_map(|e| [&e.key, &e.value]).collect(),
            Concat(operand) | Property(operand, ..) | Unary(_, operand) => vec![operand],
            Index(left, right) | Splat(left, right) | Binary(_, left, right) => vec![left, right],
            Conditional(condition, yes, no) => vec![condition, yes, no],
            For(each) => [&each.collection].into_iter().chain(each.body()).collect(),
        }
    }
}

impl For {
    /// The expressions that see its variables.
    pub fn body(&self) -> impl Iterator<Item = &Expr> {
        self.key.iter().chain([&self.value]).chain(&self.condition)
    }
}
