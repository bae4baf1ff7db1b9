//! From PCL's declarations to statements and files.

mod component;
mod config;
mod hook;
mod range;
mod resource;

use std::fmt::Write;

use pulumi_pcl::{Node, NodeKind, Program};

use crate::code::{Form, Ty, Val, Var, call, text};
use crate::expr::{Piece, TODO_RESOURCE};
use crate::writer::Writer;

/// The input of a component that is given its value after a later node.
pub(crate) struct DeferredInput<'p> {
    after: usize,
    resolver: String,
    value: &'p pulumi_pcl::Expr,
    ty: Ty,
}

impl<'p> Writer<'_, 'p> {
    pub(crate) fn main_file(mut self, program: &Program) {
        let mut body = self.statements();
        body.insert_str(0, &self.preamble(&body));
        if (self.nodes.iter()).any(|node| matches!(node.kind, NodeKind::Config(_))) {
            body.insert_str(0, "let config = ctx.config();\n");
        }
        let ctx = if mentions(&body, "ctx") {
            "ctx"
        } else {
            "_ctx"
        };
        let gap = if body.contains("\n\n") { "\n\n" } else { "\n" };
        let body = text::block(format!("{body}{gap}Ok(())").trim_start());
        let main = format!("#[pulumi::main]\nasync fn main({ctx}: Context) -> Result<()> {body}\n");

        let mut main = main + &self.struct_definitions();
        if self.shared.has_unknown_resource {
            main += TODO_RESOURCE;
        }
        let mut head = String::new();
        for (lint, reason) in &self.shared.allowed {
            let _ = writeln!(head, "#![allow({lint}, reason = \"{reason}\")]");
        }
        let modules = program
            .components
            .iter()
            .map(|c| self.interface(c).module.clone());
        let mut modules: Vec<_> = modules.map(|name| format!("pub mod {name};\n")).collect();
        modules.sort();
        self.save("main", &[head, modules.concat()], &main);
    }

    /// The statements that read from the `Context` what `code` uses.
    fn preamble(&self, code: &str) -> String {
        let used = self
            .preamble
            .values()
            .filter(|(name, _)| mentions(code, name));
        used.map(|(name, value)| format!("let {name} = {value};\n"))
            .collect()
    }

    /// Adds a file of `code`, after `head` and the imports that it needs.
    fn save(&mut self, module: &str, head: &[String], code: &str) {
        let mut imports = vec!["use pulumi::prelude::*;\n".to_owned()];
        let generated = &mut self.shared.generated;
        for (alias, (library, package)) in &self.imports {
            if mentions(code, &format!("{alias}::")) {
                imports.push(format!("use {library} as {alias};\n"));
                match package {
                    Some(package) => drop(generated.packages.entry(package.clone()).or_default()),
                    None => generated.uses_builtins = true,
                }
            }
        }
        imports.sort();
        let sections = [head, &[imports.concat(), code.into()]].concat();
        let sections: Vec<_> = sections
            .into_iter()
            .filter(|text| !text.is_empty())
            .collect();
        (generated.files).insert(format!("{module}.rs"), text::finish(&sections.join("\n")));
    }

    /// The statements for all nodes. Short ones of one kind stay together, and others apart.
    fn statements(&mut self) -> String {
        let (mut body, mut deferred, mut last) = (String::new(), Vec::<DeferredInput>::new(), None);
        for (index, node) in self.nodes.iter().enumerate() {
            self.location.clone_from(&node.location);
            self.subject = &node.name;
            let mut code = self.statement(index, node, &mut deferred);
            for input in deferred.extract_if(.., |input| input.after == index) {
                let value = self.input_of(input.value, &input.ty);
                self.emit(&value);
                let resolve = text::call(&format!("{}.resolve", input.resolver), &[value.code]);
                code += &format!("\n{resolve};");
            }
            for name in std::mem::take(&mut self.temporary) {
                self.scope.release(&name);
            }
            // What a component takes and gives is described at the fields of its structs.
            let is_field = matches!(node.kind, NodeKind::Config(_) | NodeKind::Output(_));
            if self.component.is_none() || !is_field {
                code.insert_str(0, &text::comments("//", description(node)));
            }
            if code.is_empty() {
                continue;
            }
            let kind = (!code.contains('\n')).then(|| std::mem::discriminant(&node.kind));
            body += if kind.is_some() && kind == last {
                "\n"
            } else {
                "\n\n"
            };
            body += code.trim();
            last = kind;
        }
        body.trim().into()
    }

    fn statement(
        &mut self,
        index: usize,
        node: &'p Node,
        deferred: &mut Vec<DeferredInput<'p>>,
    ) -> String {
        match &node.kind {
            NodeKind::Config(config) if self.component.is_some() => {
                self.argument_default(index, config)
            }
            NodeKind::Config(config) => self.config(index, node, config),
            NodeKind::Local(value) => {
                let value = self.applied(value);
                self.declare(index, value)
            }
            NodeKind::Resource(resource) => {
                self.ranged(index, resource.range.as_ref(), &mut |w, name| {
                    w.resource(resource, name)
                })
            }
            NodeKind::Component(component) => self.instance(index, component, deferred),
            NodeKind::Hook(hook) => {
                let hook = self.hook(node, hook);
                self.declare_effect(index, hook)
            }
            NodeKind::Output(_) if self.component.is_some() => String::new(),
            NodeKind::Output(value) => {
                let value = self.input_of(value, &Ty::Value);
                let arguments = [Val::text(&node.logical_name), value];
                let export = call("ctx.export", &arguments, Ty::Unit);
                self.emit(&export);
                export.code + ";"
            }
            NodeKind::RequiredVersion(range) => {
                let range = self.as_string(range);
                let range = self.require_plain(range, "the required version").by_ref();
                if self.component.is_some() {
                    self.error(
                        "only the main program can require a version of Pulumi: move this there",
                    );
                }
                self.emit(&range);
                text::call("ctx.require_pulumi_version", &[range.code]) + ".await?;"
            }
        }
    }

    fn uses(&self, index: usize) -> usize {
        self.facts.uses.get(&self.key(index)).copied().unwrap_or(0)
    }

    /// Makes a node's name stand for a variable of this type.
    fn introduce(&mut self, index: usize, ty: Ty, form: Form, absent: bool) -> String {
        let name = self.names[index].clone();
        let var = Var {
            node: Some(index),
            ..Var::new(&name, ty, form)
        };
        self.declared.insert(
            index,
            Val {
                absent,
                ..Val::variable(var)
            },
        );
        match self.uses(index) {
            0 => format!("_{name}"),
            _ => name,
        }
    }

    /// How a node's variable may be taken: one that is used once, outside any loop, is moved.
    fn form(&self, index: usize) -> Form {
        match self.uses(index) {
            1 => Form::Last,
            _ => Form::Place,
        }
    }

    /// A `let` for a node.
    fn declare(&mut self, index: usize, value: Val) -> String {
        let (value, form) = match (&value.form, &value.ty) {
            (Form::List(items), Ty::List(item)) if !items.is_empty() => {
                (self.array(items.clone(), item), Form::Array)
            }
            _ => (self.materialize(value).owned(), self.form(index)),
        };
        self.emit(&value);
        // A method cannot be called on a number whose type rustc has yet to choose.
        let annotation = match value.ty {
            Ty::Int if value.constant.is_some() => ": i64",
            _ => "",
        };
        let name = self.introduce(index, value.ty, form, value.absent);
        format!("let {name}{annotation} = {};", value.code)
    }

    /// Declares a node that is worth doing even if nothing uses its value.
    fn declare_effect(&mut self, index: usize, value: Val) -> String {
        let code = value.code.clone();
        let declaration = self.declare(index, value);
        match self.uses(index) {
            0 => code + ";",
            _ => declaration,
        }
    }

    /// What the engine calls a node: in a component, its name comes after the component's.
    fn logical_name(&mut self, node: &Node, suffix: Option<Val>) -> Val {
        let mut pieces = Vec::new();
        if let Some(prefix) = self.prefix.clone() {
            pieces.extend([Piece::Value(prefix), Piece::Text("-".into())]);
        }
        pieces.push(Piece::Text(node.logical_name.clone()));
        if let Some(suffix) = suffix {
            pieces.extend([Piece::Text("-".into()), Piece::Value(suffix)]);
        }
        self.format(pieces)
    }
}

/// A node's comments, and then the description of a config variable.
fn description(node: &Node) -> impl Iterator<Item = &String> {
    let description = match &node.kind {
        NodeKind::Config(config) => config.description.as_ref(),
        _ => None,
    };
    node.comments.iter().chain(description)
}

/// Whether code has a word that starts with `start`.
fn mentions(code: &str, start: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    (code.match_indices(start)).any(|(at, _)| !code[..at].ends_with(in_word))
}
