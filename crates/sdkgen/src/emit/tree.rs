//! Builds the module tree: each module's files and exports, and the features that they are behind.
//!
//! Items are defined in private modules, one for each file, and exported from the namespace of
//! their kind. So the names of files never matter to a program.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::catalog;
use crate::Sdk;
use crate::names::{self, Module, Scope};
use crate::plan::Gate;
use crate::sdk::MARK;

/// A longer list of names is written one to a line. rustc cuts the ends off a long line in its
/// messages, and off the lines around it.
const LINE: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Namespace {
    Module,
    Builders,
    Inputs,
    Results,
    Types,
    TypeBuilders,
    Unions,
}

/// `Exports` holds the public names of one file.
#[derive(Default)]
pub(super) struct Exports(BTreeMap<Namespace, Vec<String>>);

impl Exports {
    pub(super) fn add(&mut self, namespace: Namespace, name: &str) {
        self.0.entry(namespace).or_default().push(name.into());
    }
}

#[derive(Default)]
struct Node<'a> {
    children: BTreeSet<String>,
    stems: Scope,
    /// Each file's private module, its path in the folder and its gate.
    files: Vec<(String, String, &'a Gate)>,
    /// What follows `pub` in each export, by namespace.
    uses: BTreeMap<Namespace, Vec<(String, &'a Gate)>>,
    /// The gates of everything in it and below it.
    gates: BTreeSet<&'a Gate>,
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    nodes: HashMap<Module, Node<'a>>,
    /// Whether another crate exports its files' items.
    is_part: bool,
    /// The modules that have stubs in the catalog.
    pub cataloged: BTreeSet<Module>,
}

/// `Remedy` holds what is needed to name the command that turns on an item of a module.
#[derive(Clone, Copy)]
struct Remedy<'a> {
    package: &'a str,
    module: &'a Module,
}

impl Remedy<'_> {
    /// Returns the command that opens the gate of one of the module's items, with the least else.
    fn for_item(self, gate: &Gate) -> Option<String> {
        let whole = self.module.feature().filter(|it| gate.contains(it));
        let item = self.module.first_item(gate).map(|(feature, _)| feature);
        let feature = item.or(whole.as_deref()).or(gate.first().map(|it| &**it))?;
        Some(format!("cargo pulumi add {} {feature}", self.package))
    }

    /// Returns the command that opens the gate of a module inside it. Only the program's code says
    /// which of several features it needs, and the command reads that if it is given none.
    fn for_module(self, gate: &Gate) -> Option<String> {
        match gate.len() {
            2.. => Some(format!("cargo pulumi add {}", self.package)),
            _ => self.for_item(gate),
        }
    }
}

fn folder(module: &Module) -> String {
    let folders = module
        .segments()
        .iter()
        .map(|name| names::folder(name) + "/");
    format!("src/{}", folders.collect::<String>())
}

impl<'a> Tree<'a> {
    /// Starts from every module, so that no file takes the name of a folder.
    pub(super) fn new(modules: HashSet<&Module>, is_part: bool) -> Self {
        let mut tree = Tree {
            is_part,
            ..Tree::default()
        };
        let root = tree.nodes.entry(Module::default()).or_default();
        root.stems = Scope::with(["config", "required"]);
        for module in BTreeSet::from_iter(modules) {
            let mut module = module.clone();
            tree.nodes.entry(module.clone()).or_default();
            while let Some((parent, name)) = module.parent() {
                let node = tree.nodes.entry(parent.clone()).or_default();
                if node.children.insert(name.into()) {
                    node.stems.claim(names::folder(name), name);
                }
                module = parent;
            }
        }
        tree
    }

    fn node(&mut self, module: &Module) -> &mut Node<'a> {
        self.nodes.entry(module.clone()).or_default()
    }

    /// Makes a module and its ancestors exist wherever `gate` is open.
    fn widen(&mut self, module: &Module, gate: &'a Gate) {
        if self.node(module).gates.insert(gate)
            && let Some((parent, _)) = module.parent()
        {
            self.widen(&parent, gate);
        }
    }

    /// Adds a file, in a subfolder if `group` is not empty. Gives its path in the crate, and the
    /// name of its module.
    pub(super) fn add_file(
        &mut self,
        module: &Module,
        [group, name]: [&str; 2],
        gate: &'a Gate,
    ) -> (String, String) {
        self.widen(module, gate);
        let node = self.node(module);
        let stem = names::file_stem(name);
        let path = match group {
            "" => node.stems.claim(stem, name),
            group => node.stems.claim(format!("{group}/{stem}"), name),
        };
        let private = format!("__{}", path.replace('/', "__"));
        node.files
            .push((private.clone(), format!("{path}.rs"), gate));
        (format!("{}{path}.rs", folder(module)), private)
    }

    /// Exports the names of the file whose module is `private`, here or in the crate `library`.
    pub(super) fn export(
        &mut self,
        module: &Module,
        (library, private): (Option<&str>, &str),
        gate: &'a Gate,
        exports: &Exports,
    ) {
        self.widen(module, gate);
        for (namespace, names) in &exports.0 {
            // In a part, only what other generated code names needs a path.
            let named = [Namespace::Module, Namespace::Types, Namespace::Unions];
            if self.is_part && !named.contains(namespace) {
                continue;
            }
            let file = match (library, namespace) {
                (Some(library), _) => format!("::{library}::{}", module.path(&[private])),
                (None, Namespace::Module) => format!("self::{private}"),
                (None, Namespace::TypeBuilders) => format!("super::super::{private}"),
                (None, _) => format!("super::{private}"),
            };
            let names = match &names[..] {
                [only] => only.clone(),
                few if few.iter().map(String::len).sum::<usize>() <= LINE => {
                    format!("{{{}}}", few.join(", "))
                }
                many => format!("{{\n        {}\n    }}", many.join(",\n        ")),
            };
            let uses = self.node(module).uses.entry(*namespace).or_default();
            uses.push((format!("use {file}::{names}"), gate));
        }
    }

    /// Exports a union under another name. `alias` is the `use` or `type` item that does so.
    pub(super) fn add_union_alias(&mut self, module: &Module, alias: String, gate: &'a Gate) {
        self.widen(module, gate);
        let uses = self.node(module).uses.entry(Namespace::Unions).or_default();
        uses.push((alias, gate));
    }

    /// Returns the gate on a module itself. Where several features need parts of it, it has none,
    /// so that a missing item is reported with its own feature. But one whose items have features is
    /// too long to parse in vain, so it is behind them all.
    fn gate(&self, module: &Module) -> Gate {
        let gates = &self.nodes[module].gates;
        let has_items = || gates.iter().any(|gate| module.first_item(gate).is_some());
        match gates.first() {
            _ if module.parent().is_none() => Gate::new(),
            Some(first) if first.is_empty() => Gate::new(),
            Some(only) if gates.len() == 1 && only.len() == 1 => Gate::clone(only),
            _ if has_items() => {
                let all = BTreeSet::from_iter(gates.iter().copied().flatten());
                all.into_iter().cloned().collect()
            }
            _ => Gate::new(),
        }
    }

    /// Writes each module's file, for the crate in the folder `prefix`. `root` is the start of lib.rs.
    pub(super) fn write(
        &self,
        sdk: &Sdk,
        prefix: &str,
        root: String,
        files: &mut BTreeMap<String, String>,
    ) {
        let mut root = Some(root);
        for (module, node) in BTreeMap::from_iter(&self.nodes) {
            let (name, mut out) = match root.take() {
                Some(start) => ("lib", start),
                None => ("mod", format!("// {MARK}\n")),
            };
            let package = &sdk.metadata.package;
            let remedy = (!self.is_part).then_some(Remedy { package, module });
            let gate = self.gate(module);
            self.write_children(module, &gate, remedy, &mut out);
            if self.cataloged.contains(module) {
                out += &catalog::import(module);
            }
            node.write(&gate, remedy, &mut out);
            files.insert(format!("{prefix}{}{name}.rs", folder(module)), out);
        }
    }

    fn write_children(
        &self,
        module: &Module,
        own: &Gate,
        remedy: Option<Remedy>,
        out: &mut String,
    ) {
        for name in &self.nodes[module].children {
            let child = module.child(name);
            out.push('\n');
            if let Some(feature) = child
                .feature()
                .filter(|_| self.nodes[&child].has_own_items())
            {
                let _ = writeln!(
                    out,
                    "/// The Cargo feature `{feature}` turns this module on."
                );
            }
            let gate = self.gate(&child);
            cfg(
                out,
                "",
                &gate,
                own,
                remedy.and_then(|it| it.for_module(&gate)),
            );
            let folder = names::folder(name);
            if folder != name.trim_start_matches("r#") {
                let _ = writeln!(out, "#[path = \"{folder}/mod.rs\"]");
            }
            let _ = writeln!(out, "pub mod {name};");
        }
    }
}

impl Node<'_> {
    fn has_own_items(&self) -> bool {
        !self.uses.is_empty()
    }

    /// Writes its exports and files. Only the crate that programs name has a `remedy`.
    fn write(&self, own: &Gate, remedy: Option<Remedy>, out: &mut String) {
        let uses = |out: &mut String, namespace, indent: &str| {
            for (export, gate) in self.uses.get(&namespace).into_iter().flatten() {
                cfg(
                    out,
                    indent,
                    gate,
                    own,
                    remedy.and_then(|it| it.for_item(gate)),
                );
                let _ = writeln!(out, "{indent}pub {export};");
            }
        };
        if self.uses.contains_key(&Namespace::Module) {
            out.push('\n');
            uses(out, Namespace::Module, "");
        }
        for (namespace, name, summary) in [
            (
                Namespace::Builders,
                "builders",
                "The builders of resources and calls.",
            ),
            (
                Namespace::Inputs,
                "inputs",
                "The inputs of resources, for reading and for options.",
            ),
            (
                Namespace::Results,
                "results",
                "What functions and methods return.",
            ),
            (Namespace::Types, "types", "Objects and enums."),
            (
                Namespace::Unions,
                "unions",
                "The types of properties that take one of several.",
            ),
        ] {
            if !self.uses.contains_key(&namespace) {
                continue;
            }
            let _ = writeln!(out, "\n/// {summary}\npub mod {name} {{");
            uses(out, namespace, "    ");
            if namespace == Namespace::Types && self.uses.contains_key(&Namespace::TypeBuilders) {
                out.push_str("\n    /// The builders of objects.\n    pub mod builders {\n");
                uses(out, Namespace::TypeBuilders, "        ");
                out.push_str("    }\n");
            }
            out.push_str("}\n");
        }
        out.extend((!self.files.is_empty()).then_some('\n'));
        let visibility = if remedy.is_none() { "pub " } else { "" };
        for (private, path, gate) in &self.files {
            cfg(out, "", gate, own, None);
            let _ = writeln!(out, "#[path = {path:?}] {visibility}mod {private};");
        }
    }
}

/// Writes the attribute for a gate, unless the enclosing module already has it. rustc quotes its
/// first line to a program that uses what is off, so that has the command, and is kept short.
fn cfg(out: &mut String, indent: &str, gate: &Gate, enclosing: &Gate, command: Option<String>) {
    if gate.is_empty() || enclosing == gate {
        return;
    }
    let features = Vec::from_iter(gate.iter().map(|name| format!("feature = {name:?}")));
    let comment = command.map(|command| format!(" // Run `{command}`."));
    let _ = match (&features[..], comment) {
        ([only], comment) => {
            let comment = comment.unwrap_or_default();
            writeln!(out, "{indent}#[cfg({only})]{comment}")
        }
        (several, None) => writeln!(out, "{indent}#[cfg(any({}))]", several.join(", ")),
        (several, Some(comment)) => {
            let lines = several.join(&format!(",\n{indent}    "));
            writeln!(
                out,
                "{indent}#[cfg(any({comment}\n{indent}    {lines},\n{indent}))]"
            )
        }
    };
}
