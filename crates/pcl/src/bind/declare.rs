//! What a folder declares, checked for shape.

use std::collections::HashMap;

use super::{Binder, suggestion};
use crate::syntax::{Attribute, Block, Body, Item};
use crate::{HookKind, Location};

pub(super) struct Declaration<'s> {
    pub name: &'s str,
    pub form: Form<'s>,
    pub location: &'s Location,
}

/// A declaration whose labels are the right number.
#[derive(Clone, Copy)]
pub(super) enum Form<'s> {
    Local(&'s Attribute),
    Config(&'s Block),
    /// A `resource` or a `read`.
    Resource(&'s Block),
    Component(&'s Block),
    Output(&'s Block),
    Hook(&'s Block, HookKind),
    Pulumi(&'s Block),
}

impl<'s> Declaration<'s> {
    /// Whether expressions can refer to it.
    pub fn is_named(&self) -> bool {
        !matches!(self.form, Form::Output(_) | Form::Pulumi(_))
    }

    pub fn block(&self) -> Option<&'s Block> {
        use Form::*;
        match self.form {
            Local(_) => None,
            Config(it) | Resource(it) | Component(it) | Output(it) | Hook(it, _) | Pulumi(it) => {
                Some(it)
            }
        }
    }
}

const BLOCKS: [(&str, &str); 7] = [
    ("config", "config NAME [TYPE]"),
    ("resource", "resource NAME TOKEN"),
    ("read", "read NAME TOKEN"),
    ("component", "component NAME [FOLDER]"),
    ("output", "output NAME [TYPE]"),
    ("hook", "hook resource NAME` or `hook error NAME"),
    ("pulumi", "pulumi"),
];

impl Binder<'_> {
    pub(super) fn declare<'s>(&mut self, body: &'s Body) -> Vec<Declaration<'s>> {
        let mut seen = HashMap::new();
        let mut declarations = Vec::new();
        for item in body {
            let Some(declaration) = self.declaration(item) else {
                continue;
            };
            let namespace = (
                declaration.is_named(),
                matches!(declaration.form, Form::Output(_)),
            );
            match seen.insert((namespace, declaration.name), declaration.location) {
                None => declarations.push(declaration),
                Some(first) => {
                    let message = format!("`{}` is already declared at {first}", declaration.name);
                    self.error(declaration.location, message);
                }
            }
        }
        declarations
    }

    fn declaration<'s>(&mut self, item: &'s Item) -> Option<Declaration<'s>> {
        let block = match item {
            Item::Attribute(it) => {
                return Some(Declaration {
                    name: &it.name,
                    form: Form::Local(it),
                    location: &it.location,
                });
            }
            Item::Block(block) => block,
        };
        let labels: Vec<&str> = block
            .labels
            .iter()
            .map(|(label, _)| label.as_str())
            .collect();
        let (name, form) = match (block.kind.as_str(), &labels[..]) {
            ("config", [name] | [name, _]) => (*name, Form::Config(block)),
            ("resource" | "read", [name, _]) => (*name, Form::Resource(block)),
            ("component", [name] | [name, _]) => (*name, Form::Component(block)),
            ("output", [name] | [name, _]) => (*name, Form::Output(block)),
            ("hook", ["resource", name]) => (*name, Form::Hook(block, HookKind::Resource)),
            ("hook", ["error", name]) => (*name, Form::Hook(block, HookKind::Error)),
            ("pulumi", []) => ("pulumi", Form::Pulumi(block)),
            ("package", _) => return None,
            (kind, _) => {
                match BLOCKS.iter().find(|(known, _)| *known == kind) {
                    Some((_, usage)) => {
                        self.error(&block.location, format!("this block must start `{usage}`"))
                    }
                    None => {
                        let hint = suggestion(kind, BLOCKS.map(|(known, _)| known));
                        self.type_error(
                            &block.location,
                            format!("unknown kind of block `{kind}`{hint}"),
                        );
                    }
                }
                return None;
            }
        };
        if matches!(form, Form::Pulumi(_)) {
            self.only_attributes(block, &["requiredVersionRange"]);
            block.attribute("requiredVersionRange")?;
        }
        Some(Declaration {
            name,
            form,
            location: &block.location,
        })
    }

    /// Reports whatever a block has other than these attributes.
    pub(super) fn only_attributes(&mut self, block: &Block, known: &[&str]) {
        for Attribute { name, location, .. } in block.attributes() {
            if !known.contains(&name.as_str()) {
                let hint = suggestion(name, known.iter().copied());
                self.type_error(
                    location,
                    format!("`{}` has no attribute `{name}`{hint}", block.kind),
                );
            }
        }
        for inner in block.blocks() {
            self.error(
                &inner.location,
                format!("`{}` cannot hold a block", block.kind),
            );
        }
    }
}
