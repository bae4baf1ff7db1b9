//! Config variables, locals, outputs and hooks.

use super::Binder;
use super::declare::{Declaration, Form};
use crate::syntax::{Block, Kind};
use crate::*;

/// The attribute that gives a node another name in the engine's eyes.
pub(super) const LOGICAL_NAME: &str = "__logicalName";

impl Binder<'_> {
    /// Binds a declaration, apart from the inputs of a component that are `deferred`.
    pub(super) fn node(&mut self, declaration: &Declaration, deferred: &[&str]) -> Node {
        let logical_name = declaration
            .block()
            .and_then(|block| self.literal_text(block, LOGICAL_NAME));
        let logical_name = logical_name
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| declaration.name.to_owned());
        let (kind, ty) = match declaration.form {
            Form::Local(local) => {
                let value = self.expr(&local.value);
                let ty = value.ty.clone();
                (NodeKind::Local(value), ty)
            }
            Form::Config(block) => self.config(block, &logical_name),
            Form::Resource(block) => self.resource(block),
            Form::Component(block) => self.component(block, deferred),
            Form::Output(block) => self.output(block),
            Form::Hook(block, kind) => (
                NodeKind::Hook(Box::new(self.hook(block, kind))),
                Type::Dynamic,
            ),
            Form::Pulumi(block) => {
                let range = self.required(block, "requiredVersionRange");
                (
                    NodeKind::RequiredVersion(self.convert(range, &Type::String)),
                    Type::Dynamic,
                )
            }
        };
        Node {
            name: declaration.name.to_owned(),
            logical_name,
            ty,
            kind,
            comments: comments(declaration),
            location: declaration.location.clone(),
        }
    }

    pub(super) fn literal_text(&mut self, block: &Block, name: &str) -> Option<String> {
        let value = block.attribute(name)?;
        if value.as_str().is_none() {
            self.error(
                &value.location,
                format!("`{name}` must be a string literal"),
            );
        }
        value.as_str().map(str::to_owned)
    }

    fn literal_flag(&mut self, block: &Block, name: &str) -> bool {
        block.attribute(name).is_some_and(|value| match value.kind {
            Kind::Bool(flag) => flag,
            _ => {
                self.error(
                    &value.location,
                    format!("`{name}` must be `true` or `false`"),
                );
                false
            }
        })
    }

    pub(super) fn required(&mut self, block: &Block, name: &str) -> Expr {
        match block.attribute(name) {
            Some(value) => self.expr(value),
            None => {
                self.error(
                    &block.location,
                    format!("this `{}` block needs `{name}`", block.kind),
                );
                Expr::new(ExprKind::Null, Type::Dynamic, &block.location)
            }
        }
    }

    fn config(&mut self, block: &Block, logical_name: &str) -> (NodeKind, Type) {
        self.only_attributes(
            block,
            &["default", "description", "nullable", "secret", LOGICAL_NAME],
        );
        let declared = self.labelled_type(block).unwrap_or(Type::Dynamic);
        let (nulls, default): (Vec<_>, Vec<_>) =
            (block.attribute("default").into_iter()).partition(|it| matches!(it.kind, Kind::Null));
        let nullable =
            self.literal_flag(block, "nullable") || !nulls.is_empty() || declared.is_optional();
        let default = default.first().map(|default| self.expr(default));
        let may_be_null = default.as_ref().map_or(nullable, |it| it.ty.is_optional());
        let ty = self.config_type(logical_name, &declared, default.as_ref());
        let ty = ty.optional_if(may_be_null);
        let default = default.map(|default| self.convert(default, &ty));
        let secret = self.literal_flag(block, "secret");
        let input = (self.scope.folder.clone(), logical_name.to_owned());
        let lifted = secret
            || self.facts.output_inputs.contains(&input)
            || default.as_ref().is_some_and(|it| it.ty.contains_output());
        let config = Config {
            required: default.is_none() && !nullable,
            default,
            description: self.literal_text(block, "description"),
            secret,
        };
        (NodeKind::Config(config), ty.output_if(lifted))
    }

    fn output(&mut self, block: &Block) -> (NodeKind, Type) {
        self.only_attributes(block, &["value", "description", LOGICAL_NAME]);
        let mut value = self.required(block, "value");
        if let Some(declared) = self.labelled_type(block).filter(|it| *it != Type::Dynamic) {
            let wanted = declared.optional_if(value.ty.is_optional());
            value = self.convert(value, &wanted);
        }
        let ty = value.ty.clone();
        (NodeKind::Output(value), ty)
    }

    fn hook(&mut self, block: &Block, kind: HookKind) -> Hook {
        let known: &[&str] = match kind {
            HookKind::Resource => &["command", "onDryRun", "ignoreErrors"],
            HookKind::Error => &["command"],
        };
        self.only_attributes(block, known);
        self.scope.hook = Some(kind);
        let command = self.required(block, "command");
        self.scope.hook = None;
        let mut flag = |name| {
            block
                .attribute(name)
                .map(|value| self.expr_as(value, &Type::Bool))
        };
        Hook {
            kind,
            on_dry_run: flag("onDryRun"),
            ignore_errors: flag("ignoreErrors"),
            command: self.convert(command, &Type::String.list()),
        }
    }
}

/// A declaration's comments, with those of every part of it that has no place for its own.
fn comments(declaration: &Declaration) -> Vec<String> {
    fn all(block: &Block, lines: &mut Vec<String>, skip: &dyn Fn(&str) -> bool) {
        lines.extend_from_slice(&block.comments);
        for attribute in block.attributes().filter(|it| !skip(&it.name)) {
            lines.extend_from_slice(&attribute.comments);
        }
        block
            .blocks()
            .for_each(|inner| all(inner, lines, &|_| false));
    }
    let mut lines = Vec::new();
    match declaration.form {
        Form::Local(local) => lines.extend_from_slice(&local.comments),
        Form::Resource(block) | Form::Component(block) => all(block, &mut lines, &|name| {
            super::resources::is_input(block, name)
        }),
        _ => declaration
            .block()
            .into_iter()
            .for_each(|block| all(block, &mut lines, &|_| false)),
    }
    lines
}
