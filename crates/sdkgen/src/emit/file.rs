//! Writes the types, docs and literals of one generated file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{Arguments, Write};

use foldhash::{HashMap, HashSet};
use pulumi_schema::Constant;

use crate::plan::{Part, Plan, Ty};
use crate::sdk::MARK;
use crate::{Options, Sdk, docs, names};

/// `Shared` holds what all the files of an SDK share.
pub(super) struct Shared<'a> {
    pub plan: &'a Plan<'a>,
    pub options: &'a Options,
    pub sdk: &'a Sdk,
    /// The setters of required inputs, each of which needs a marker type.
    pub required: HashSet<&'a str>,
    /// A description is repeated on a property's setters and getters, and converted once.
    markdown: HashMap<&'a str, &'a str>,
    libraries: BTreeMap<Part, String>,
    /// Each file is written here and then copied out, so that none has to grow.
    buffer: String,
}

impl<'a> Shared<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, options: &'a Options, sdk: &'a Sdk) -> Self {
        let parts = sdk.parts.iter().chain([&Part::Facade]);
        Shared {
            plan,
            options,
            sdk,
            required: HashSet::default(),
            markdown: HashMap::default(),
            libraries: parts.map(|part| (*part, sdk.library_of(*part))).collect(),
            buffer: String::new(),
        }
    }
}

pub(super) struct File<'s, 'a> {
    pub shared: &'s mut Shared<'a>,
    part: Part,
    /// The schema's names in this file, which hide those of Rust and the runtime.
    defined: HashSet<&'a str>,
    imports: Vec<&'static str>,
    body: String,
}

/// Appends a formatted line to a [`File`].
macro_rules! put {
    ($file:expr, $($format:tt)*) => {
        $file.line(format_args!($($format)*))
    };
}
pub(super) use put;

impl<'s, 'a> File<'s, 'a> {
    pub(super) fn new(
        shared: &'s mut Shared<'a>,
        part: Part,
        defined: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        File {
            part,
            defined: defined.into_iter().collect(),
            imports: Vec::new(),
            body: std::mem::take(&mut shared.buffer),
            shared,
        }
    }

    pub(super) fn finish(mut self) -> String {
        self.imports.sort_unstable();
        let imports: String = self.imports.iter().flat_map(|name| [", ", name]).collect();
        let header = match imports.is_empty() {
            true => format!("// {MARK}\n\nuse ::pulumi::sdk as rt;\n"),
            false => format!("// {MARK}\n\nuse ::pulumi::sdk::{{self as rt{imports}}};\n"),
        };
        let text = [&*header, &self.body].concat();
        self.body.clear();
        self.shared.buffer = self.body;
        text
    }

    /// Returns what was written, for a file that imports nothing.
    pub(super) fn into_body(self) -> String {
        self.body
    }

    pub(super) fn line(&mut self, text: Arguments) {
        let _ = self.body.write_fmt(text);
        self.body.push('\n');
    }

    /// Writes a blank line between items, but not at the start of a block.
    pub(super) fn gap(&mut self) {
        if !self.body.ends_with("{\n") {
            self.body.push('\n');
        }
    }

    /// Returns how to spell one of the runtime's names in this file, and imports it if need be.
    pub(super) fn runtime(&mut self, name: &'static str) -> Cow<'static, str> {
        if self.defined.contains(name) {
            return format!("rt::{name}").into();
        }
        if !matches!(name, "String" | "Vec" | "Option" | "Result") && !self.imports.contains(&name)
        {
            self.imports.push(name);
        }
        name.into()
    }

    pub(super) fn ty(&mut self, ty: &Ty) -> Cow<'static, str> {
        match ty {
            Ty::Bool => "bool".into(),
            Ty::Integer => "i64".into(),
            Ty::Number => "f64".into(),
            Ty::String => self.runtime("String"),
            Ty::Value => self.runtime("Value"),
            Ty::Asset => self.runtime("Asset"),
            Ty::Archive => self.runtime("Archive"),
            Ty::AssetOrArchive => self.runtime("AssetOrArchive"),
            Ty::AnyResource => self.runtime("Resource"),
            Ty::List(item) => self.generic("Vec", item),
            Ty::Map(item) => self.generic("Map", item),
            Ty::Named(named) => {
                let path = self.shared.plan.crates.item(*named).path();
                match named.package {
                    Some(package) => format!("::{}::{path}", names::library_name(package)).into(),
                    None => self.path(self.shared.plan.nodes[&(named.kind, named.token)], &path),
                }
            }
            Ty::Union(index) => {
                let plan = self.shared.plan;
                let union = &plan.unions[*index];
                let path = union.module.path(&["unions", &union.name]);
                self.path(plan.items.len() + index, &path)
            }
        }
    }

    fn generic(&mut self, collection: &'static str, item: &Ty) -> Cow<'static, str> {
        [&*self.runtime(collection), "<", &self.ty(item), ">"]
            .concat()
            .into()
    }

    /// Returns how to spell the path of one of the plan's items or unions in this file.
    fn path(&self, node: usize, path: &str) -> Cow<'static, str> {
        match self.shared.plan.parts[node] {
            part if part == self.part => ["crate::", path].concat().into(),
            part => ["::", &self.shared.libraries[&part], "::", path]
                .concat()
                .into(),
        }
    }

    pub(super) fn markdown(&mut self, description: &'a str) -> &'a str {
        let arena = self.shared.plan.arena;
        let entry = self.shared.markdown.entry(description);
        entry.or_insert_with(|| arena.alloc_str(&docs::markdown(description)))
    }

    /// Writes the paragraphs that are not empty as one doc comment, indented by up to two levels.
    pub(super) fn docs(&mut self, depth: usize, paragraphs: &[&str]) {
        let prefix = ["///", "    ///", "        ///"][depth];
        comment(&mut self.body, prefix, paragraphs);
    }

    pub(super) fn deprecation(&mut self, depth: usize, message: &Option<String>) {
        if let Some(message) = message {
            let note = docs::note(message);
            put!(self, "{}#[deprecated = {note:?}]", "    ".repeat(depth));
        }
    }

    /// Lets people find an unusual identifier by the spelling that they expect.
    pub(super) fn alias(&mut self, depth: usize, name: &str, identifier: &str) {
        if let Some(alias) = names::alias(name, identifier) {
            put!(self, "{}#[doc(alias = {alias:?})]", "    ".repeat(depth));
        }
    }

    /// Writes the docs of a resource or a function, with its Rust examples.
    pub(super) fn item_docs(&mut self, depth: usize, description: &'a str, token: &str) {
        let description = self.markdown(description);
        let examples = self.shared.options.examples.get(token);
        let examples = examples.map(|all| docs::examples(all)).unwrap_or_default();
        // The token follows the summary, where it cannot end up under one of the headings.
        let (summary, rest) = docs::split_summary(description);
        let token = format!("Its Pulumi token is {}.", docs::code(token));
        self.docs(depth, &[summary, &token, rest, &examples]);
    }
}

pub(super) fn comment(out: &mut String, prefix: &str, paragraphs: &[&str]) {
    for (index, paragraph) in paragraphs.iter().filter(|p| !p.is_empty()).enumerate() {
        let gap = (index > 0).then_some("");
        for line in gap.into_iter().chain(paragraph.lines()) {
            out.push_str(prefix);
            if !line.is_empty() {
                out.push(' ');
                out.push_str(line);
            }
            out.push('\n');
        }
    }
}

/// Returns a constant as a Rust literal of its own type.
pub(super) fn literal(constant: &Constant) -> String {
    match constant {
        Constant::Boolean(value) => value.to_string(),
        Constant::Integer(value) => value.to_string(),
        Constant::Number(value) => format!("{value:?}"),
        Constant::String(value) => format!("{value:?}"),
    }
}

/// Returns a constant as the runtime's `Constant`.
pub(super) fn constant(constant: Option<&Constant>) -> String {
    match constant {
        None => "rt::Constant::None".into(),
        Some(Constant::Boolean(value)) => format!("rt::Constant::Bool({value})"),
        Some(Constant::Integer(value)) => format!("rt::Constant::Number({value}.0)"),
        Some(Constant::Number(value)) => format!("rt::Constant::Number({value:?})"),
        Some(Constant::String(value)) => format!("rt::Constant::Text({value:?})"),
    }
}

/// Returns a slice of string literals.
pub(super) fn strings<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let literals: Vec<String> = items
        .into_iter()
        .map(|i| format!("{:?}", i.as_ref()))
        .collect();
    format!("&[{}]", literals.join(", "))
}
