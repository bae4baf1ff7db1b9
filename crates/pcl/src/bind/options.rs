//! The `options` block, and the options of an invoke.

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

const EVENTS: [(&str, HookEvent); 7] = [
    ("beforeCreate", HookEvent::BeforeCreate),
    ("afterCreate", HookEvent::AfterCreate),
    ("beforeUpdate", HookEvent::BeforeUpdate),
    ("afterUpdate", HookEvent::AfterUpdate),
    ("beforeDelete", HookEvent::BeforeDelete),
    ("afterDelete", HookEvent::AfterDelete),
    ("onError", HookEvent::OnError),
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
        match name {
            _ if matches!(value.kind, Kind::Null) => {}
            "parent" => options.parent = Some(self.one_resource(value)),
            "provider" => options.provider = Some(self.one_resource(value)),
            "deletedWith" => options.deleted_with = Some(self.one_resource(value)),
            "providers" => options.providers = Some(self.resources(value)),
            "dependsOn" => options.depends_on = Some(self.resources(value)),
            "replaceWith" => options.replace_with = Some(self.resources(value)),
            "protect" => options.protect = Some(self.setting(value, Type::Bool)),
            "retainOnDelete" => options.retain_on_delete = Some(self.setting(value, Type::Bool)),
            "deleteBeforeReplace" => {
                options.delete_before_replace = Some(self.setting(value, Type::Bool))
            }
            "version" => options.version = Some(self.setting(value, Type::String)),
            "pluginDownloadURL" | "pluginDownloadUrl" => {
                options.plugin_download_url = Some(self.setting(value, Type::String))
            }
            "import" => options.import = Some(self.setting(value, Type::String)),
            "replacementTrigger" => {
                options.replacement_trigger = Some(self.setting(value, Type::Dynamic))
            }
            "envVarMappings" => {
                options.env_var_mappings = Some(self.setting(value, Type::String.map()))
            }
            "customTimeouts" => options.custom_timeouts = self.timeouts(value),
            "aliases" => options.aliases = self.aliases(value),
            "hooks" => options.hooks = self.hooks(value),
            "ignoreChanges" => options.ignore_changes = self.paths(value, schema),
            "hideDiffs" => options.hide_diffs = self.paths(value, schema),
            "replaceOnChanges" => options.replace_on_changes = self.paths(value, schema),
            "additionalSecretOutputs" => {
                options.additional_secret_outputs = self.paths(value, schema)
            }
            _ => {}
        }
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
        fields.collect()
    }

    fn setting(&mut self, written: &syntax::Expr, ty: Type) -> Expr {
        self.expr_as(written, &ty.optional())
    }

    fn one_resource(&mut self, written: &syntax::Expr) -> Expr {
        let value = self.expr(written);
        match value.ty.bare() {
            Type::Resource(_) | Type::Component(_) | Type::Dynamic => value,
            other => self.invalid(
                &written.location,
                format!("expected a resource, but this is {}", other.brief()),
            ),
        }
    }

    fn resources(&mut self, written: &syntax::Expr) -> Expr {
        fn holds_resources(ty: &Type) -> bool {
            match ty.bare() {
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
                format!("expected resources, but this is {}", value.ty.brief()),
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
                match value.ty.bare() {
                    Type::Resource(_) | Type::Component(_) => list(vec![value]),
                    _ => value,
                }
            }
        }
    }

    fn timeouts(&mut self, written: &syntax::Expr) -> Timeouts {
        let fields = self.fields(written, &["create", "update", "delete", "read"]);
        let mut timeout =
            |name| field(&fields, name).map(|value| self.setting(value, Type::String));
        Timeouts {
            create: timeout("create"),
            update: timeout("update"),
            delete: timeout("delete"),
            read: timeout("read"),
        }
    }

    fn aliases(&mut self, written: &syntax::Expr) -> Vec<Alias> {
        let Kind::List(items) = &written.kind else {
            return vec![Alias::Urns(self.expr_as(written, &Type::String.list()))];
        };
        let aliases = items.iter().map(|item| {
            if !matches!(item.kind, Kind::Object(_)) {
                return Alias::Urn(self.expr_as(item, &Type::String));
            }
            let fields = self.fields(item, &["name", "type", "parent", "noParent"]);
            let mut part =
                |name, ty| field(&fields, name).map(|value| Box::new(self.setting(value, ty)));
            Alias::Spec {
                name: part("name", Type::String),
                token: part("type", Type::String),
                no_parent: part("noParent", Type::Bool),
                parent: field(&fields, "parent").map(|value| Box::new(self.one_resource(value))),
            }
        });
        aliases.collect()
    }

    fn hooks(&mut self, written: &syntax::Expr) -> Vec<(HookEvent, Vec<NodeId>)> {
        let fields = self.fields(written, &EVENTS.map(|(name, _)| name));
        let events = EVENTS.into_iter().filter_map(|(name, event)| {
            let value = field(&fields, name)?;
            let Kind::List(items) = &value.kind else {
                self.error(&value.location, "write a list of hooks here");
                return None;
            };
            Some((
                event,
                items
                    .iter()
                    .filter_map(|item| self.hook_for(event, item))
                    .collect(),
            ))
        });
        events.collect()
    }

    fn hook_for(&mut self, event: HookEvent, written: &syntax::Expr) -> Option<NodeId> {
        let (kind, label) = match event {
            HookEvent::OnError => (HookKind::Error, "error"),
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

fn field<'s>(fields: &[(&str, &'s syntax::Expr)], wanted: &str) -> Option<&'s syntax::Expr> {
    fields
        .iter()
        .rfind(|(name, _)| *name == wanted)
        .map(|(_, value)| *value)
}
