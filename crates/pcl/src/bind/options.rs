//! The `options` block, and the options of an invoke.

use super::paths::PATH_OPTIONS;
use super::{Binder, suggestion};
use crate::syntax::{self, Block, Kind};
use crate::*;

const OPTIONS: &[&str] = &[
    "additionalSecretOutputs",
    "aliases",
    "customTimeouts",
    "deleteBeforeReplace",
    "deletedWith",
    "dependsOn",
    "envVarMappings",
    "hideDiffs",
    "hooks",
    "ignoreChanges",
    "import",
    "parent",
    "pluginDownloadURL",
    "protect",
    "provider",
    "providers",
    "range",
    "replaceOnChanges",
    "replaceWith",
    "replacementTrigger",
    "retainOnDelete",
    "version",
];

const INVOKE_OPTIONS: &[&str] = &[
    "dependsOn",
    "parent",
    "pluginDownloadURL",
    "pluginDownloadUrl",
    "provider",
    "version",
];

const EVENTS: &[&str] = &[
    "beforeCreate",
    "afterCreate",
    "beforeUpdate",
    "afterUpdate",
    "beforeDelete",
    "afterDelete",
    "onError",
];

impl Binder<'_> {
    /// The options of a resource or a component. An unknown one is always an error, since to
    /// drop a misspelt `protect` would be worse than to refuse the program.
    pub(super) fn options(&mut self, owner: &Block, schema: Option<&ResourceRef>) -> Options {
        for (index, block) in owner.blocks().enumerate() {
            if block.kind != "options" {
                self.error(
                    &block.location,
                    format!(
                        "unexpected block `{0}`; an input is written `{0} = {{ ... }}`",
                        block.kind
                    ),
                );
            } else if index > 0 {
                self.error(&block.location, "only one block may be here, `options`");
            }
        }
        let mut options = Options::default();
        let Some(block) = owner.block("options") else {
            return options;
        };
        for inner in block.blocks() {
            self.error(&inner.location, "`options` cannot hold a block");
        }
        for attribute in block.attributes() {
            if self.is_known(&attribute.name, OPTIONS, &attribute.location) {
                self.option(&mut options, &attribute.name, &attribute.value, schema);
            }
        }
        options
    }

    pub(super) fn invoke_options(&mut self, written: &syntax::Expr) -> Options {
        let mut options = Options::default();
        for (name, value) in self.fields(written, INVOKE_OPTIONS) {
            self.option(&mut options, name, value, None);
        }
        options
    }

    fn option(
        &mut self,
        options: &mut Options,
        name: &str,
        value: &syntax::Expr,
        schema: Option<&ResourceRef>,
    ) {
        let bound = match name {
            _ if name == "range" || matches!(value.kind, Kind::Null) => return,
            _ if PATH_OPTIONS.contains(&name) => {
                let paths = self.paths(value, schema).into_iter();
                return options.paths.extend(paths.map(|path| (name.into(), path)));
            }
            "aliases" => return options.aliases.extend(self.aliases(value)),
            "hooks" => return options.hooks.extend(self.hooks(value)),
            "customTimeouts" => {
                for (step, limit) in self.fields(value, &["create", "update", "delete", "read"]) {
                    self.option(options, &format!("{step}Timeout"), limit, None);
                }
                return;
            }
            _ => self.option_value(name, value),
        };
        options.values.push((name.into(), bound));
    }

    /// Binds an option, or a part of an alias, that is one expression.
    fn option_value(&mut self, name: &str, value: &syntax::Expr) -> Expr {
        let ty = match name {
            "parent" | "provider" | "deletedWith" => return self.one_resource(value),
            "providers" | "dependsOn" | "replaceWith" => return self.resources(value),
            "protect" | "retainOnDelete" | "deleteBeforeReplace" | "noParent" => Type::Bool,
            "replacementTrigger" => Type::Dynamic,
            "envVarMappings" => Type::String.map(),
            _ => Type::String,
        };
        self.expr_as(value, &ty.optional())
    }

    fn is_known(&mut self, name: &str, known: &[&str], location: &Location) -> bool {
        let found = known.contains(&name);
        if !found {
            let hint = match suggestion(name, known.iter().copied()) {
                hint if hint.is_empty() => format!("; there are {}", known.join(", ")),
                hint => hint,
            };
            self.error(location, format!("unknown option `{name}`{hint}"));
        }
        found
    }

    /// The entries of what must be an object literal with some of these keys. Nulls are left out.
    fn fields<'s>(
        &mut self,
        written: &'s syntax::Expr,
        known: &[&str],
    ) -> Vec<(&'s str, &'s syntax::Expr)> {
        let entries = match &written.kind {
            Kind::Object(entries) if entries.iter().all(|it| it.key.as_str().is_some()) => {
                &entries[..]
            }
            Kind::Null => &[],
            _ => {
                self.error(
                    &written.location,
                    format!("write an object here, with any of {}", known.join(", ")),
                );
                &[]
            }
        };
        let fields = entries.iter().filter_map(|entry| {
            let name = entry.key.as_str()?;
            let is_set = self.is_known(name, known, &entry.key.location)
                && !matches!(entry.value.kind, Kind::Null);
            is_set.then_some((name, &entry.value))
        });
        let all: Vec<_> = fields.collect();
        // Of entries with one key, the last counts.
        let is_last = |at: &usize| all[at + 1..].iter().all(|(name, _)| *name != all[*at].0);
        (0..all.len()).filter(is_last).map(|at| all[at]).collect()
    }

    fn one_resource(&mut self, written: &syntax::Expr) -> Expr {
        let value = self.expr(written);
        match value.ty.inner() {
            Type::Resource(_) | Type::Component(_) | Type::Dynamic => value,
            other => self.invalid(
                &written.location,
                format!("expected a resource, but this is {}", other.quoted()),
            ),
        }
    }

    fn resources(&mut self, written: &syntax::Expr) -> Expr {
        fn holds_resources(ty: &Type) -> bool {
            match ty.inner() {
                Type::List(item) | Type::Map(item) => holds_resources(item),
                Type::Record(fields) => fields.values().all(holds_resources),
                bare => matches!(
                    bare,
                    Type::Resource(_) | Type::Component(_) | Type::Dynamic | Type::Null
                ),
            }
        }
        let check = |binder: &mut Self, value: Expr| match holds_resources(&value.ty) {
            true => value,
            false => binder.invalid(
                &value.location,
                format!("expected resources, but this is {}", value.ty.quoted()),
            ),
        };
        let list = |items: Vec<Expr>| {
            let ty = super::unify::unify_all(items.iter().map(|it| &it.ty)).list();
            Expr::new(ExprKind::List(items), ty, &written.location)
        };
        let value = self.expr(written);
        match (value.kind, value.ty) {
            (ExprKind::List(items), _) => list(
                items
                    .into_iter()
                    .map(|item| check(self, item.unconverted()))
                    .collect(),
            ),
            (kind, ty) => {
                let value = check(self, Expr::new(kind, ty, &written.location));
                match value.ty.inner() {
                    Type::Resource(_) | Type::Component(_) => list(vec![value]),
                    _ => value,
                }
            }
        }
    }

    fn aliases(&mut self, written: &syntax::Expr) -> Vec<Vec<(String, Expr)>> {
        let items = self.items(written, "aliases").iter();
        let aliases = items.map(|item| match item.kind {
            Kind::Object(_) => {
                let parts = self.fields(item, &["name", "type", "parent", "noParent"]);
                let part = |(name, value): (&str, _)| (name.into(), self.option_value(name, value));
                parts.into_iter().map(part).collect()
            }
            _ => vec![("urn".into(), self.expr_as(item, &Type::String))],
        });
        aliases.collect()
    }

    fn hooks(&mut self, written: &syntax::Expr) -> Vec<(String, NodeId)> {
        let mut hooks = Vec::new();
        for (event, list) in self.fields(written, EVENTS) {
            for item in self.items(list, "hooks") {
                hooks.extend(self.hook_for(event, item).map(|id| (event.into(), id)));
            }
        }
        hooks
    }

    /// The items of what must be a list literal.
    pub(super) fn items<'s>(&mut self, list: &'s syntax::Expr, of: &str) -> &'s [syntax::Expr] {
        let Kind::List(items) = &list.kind else {
            self.error(&list.location, format!("write a list of {of} here"));
            return &[];
        };
        items
    }

    fn hook_for(&mut self, event: &str, written: &syntax::Expr) -> Option<NodeId> {
        let (kind, label) = match event {
            "onError" => (HookKind::Error, "error"),
            _ => (HookKind::Resource, "resource"),
        };
        if let Kind::Name(name) = &written.kind
            && let Some(id) = self.scope.names.get(name)
            && matches!(&self.scope.nodes[id.0].kind, NodeKind::Hook(hook) if hook.kind == kind)
        {
            return Some(*id);
        }
        self.error(
            &written.location,
            format!("expected the name of a `hook {label}` block"),
        );
        None
    }
}
