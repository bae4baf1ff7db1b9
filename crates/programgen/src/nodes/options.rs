//! The options of resources, components and invokes.

use pulumi_pcl::{Alias, Expr, ExprKind, HookEvent, Options, PathStep, PropertyPath, ResourceRef};
use pulumi_schema::{Package, Property, Type};
use pulumi_sdkgen::names::Owner;

use crate::expr::Step;
use crate::sdk::member;
use crate::text;
use crate::value::{Form, Ty, Val, Var, call, codes};
use crate::writer::Writer;

/// The function that stands for each resource which an option names and the program lacks.
pub(super) const TODO_RESOURCE: &str = r#"
/// Replace each call of this with the resource, as your own program declares it.
fn todo_resource(problem: &str) -> Resource {
    todo!("{problem}")
}
"#;

/// The closure that sets options.
#[derive(Default)]
pub(crate) struct Chosen {
    /// The closure cannot fail, so whatever can is computed before it.
    before: Vec<Val>,
    steps: Vec<Step>,
}

impl Chosen {
    /// A call of `function`, or with any options of its twin that takes them.
    pub(crate) fn call(&self, function: &str, arguments: Vec<Val>) -> Val {
        match self.steps.is_empty() {
            true => call(function, &arguments, Ty::Unit),
            false => self.call_with(&format!("{function}_with"), arguments),
        }
    }

    pub(crate) fn call_with(&self, function: &str, mut arguments: Vec<Val>) -> Val {
        let code = match text::chain("o", &codes(&self.steps)) {
            short if text::is_short(&short) => format!("|o| {short}"),
            long => format!("|o| {}", text::block(&long.replacen("\n    ", "", 1))),
        };
        arguments.push(Val::of(code, Ty::Unit, &self.steps));
        call(function, &arguments, Ty::Unit)
    }

    /// The expression that uses the options, after what they need.
    pub(crate) fn around(&self, val: Val) -> Val {
        if self.before.is_empty() {
            return val;
        }
        let (statements, ty) = (codes(&self.before).join("\n"), val.ty.clone());
        let mut all = Val::block(
            statements,
            val.code.clone(),
            ty,
            self.before.iter().chain([&val]),
        );
        all.uses.retain(|var| {
            self.before
                .iter()
                .all(|early| early.hint.as_ref() != Some(&var.name))
        });
        all.formed(Form::Owned)
    }
}

impl Writer<'_, '_> {
    pub(crate) fn options(&mut self, options: &Options, resource: Option<&ResourceRef>) -> Chosen {
        let mut chosen = Chosen::default();
        let mut add = |w: &mut Self, method: &str, arguments: Vec<Val>| {
            let mut ready = Vec::new();
            for argument in arguments {
                let argument = w.prompt(argument, &format!("the option `{method}`"));
                ready.push(match argument.fallible {
                    false => argument,
                    true => {
                        let name = w.fresh(method);
                        let statement = format!("let {name} = {};", argument.code);
                        let early = Val::of(statement, Ty::Unit, [&argument]);
                        chosen.before.push(Val {
                            hint: Some(name.clone()),
                            ..early
                        });
                        Val::variable(Var::new(&name, argument.ty, Form::Last))
                    }
                });
            }
            chosen
                .steps
                .push(call(&format!(".{method}"), &ready, Ty::Unit));
        };

        if let Some(parent) = given(&options.parent) {
            let parent = self.parent(parent);
            add(self, "parent", vec![parent]);
        }
        if let Some(provider) = given(&options.provider) {
            let provider = self.lower_resources(provider);
            let provider = self.handle(provider);
            add(self, "provider", vec![provider]);
        }
        if let Some(providers) = given(&options.providers) {
            let providers = self.providers(providers);
            add(self, "providers", vec![providers]);
        }
        for (method, list) in [
            ("depends_on", &options.depends_on),
            ("replace_with", &options.replace_with),
        ] {
            for resources in given(list)
                .map(|list| self.resources(list))
                .unwrap_or_default()
            {
                add(self, method, vec![resources]);
            }
        }
        if let Some(owner) = given(&options.deleted_with) {
            let owner = self.lower_resources(owner);
            let owner = self.handle(owner);
            add(self, "deleted_with", vec![owner]);
        }
        for (method, flag) in [
            ("protect", &options.protect),
            ("retain_on_delete", &options.retain_on_delete),
            ("delete_before_replace", &options.delete_before_replace),
        ] {
            if let Some(flag) = given(flag) {
                let flag = match flag.ty.is_optional() {
                    true => self
                        .typed(flag, &Ty::Bool.option())
                        .then(".unwrap_or_default()", Ty::Bool),
                    false => self.typed(flag, &Ty::Bool).owned(),
                };
                add(self, method, vec![flag]);
            }
        }
        for (method, text) in [
            ("version", &options.version),
            ("plugin_download_url", &options.plugin_download_url),
        ] {
            if let Some(text) = given(text) {
                let text = self.textual(text).lent();
                add(self, method, vec![text]);
            }
        }
        for (method, value, ty) in [
            ("import", &options.import, Ty::Str.option()),
            (
                "replacement_trigger",
                &options.replacement_trigger,
                Ty::Value,
            ),
        ] {
            if let Some(value) = given(value) {
                let value = self.lower(value);
                let value = self.argument(value, &ty);
                add(self, method, vec![value]);
            }
        }
        match given(&options.env_var_mappings).map(|mappings| &mappings.kind) {
            Some(ExprKind::Object(entries)) => {
                for entry in entries {
                    let pair = [&entry.key, &entry.value].map(|text| self.textual(text).lent());
                    add(self, "env_var_mapping", pair.into());
                }
            }
            Some(_) => self.refuse("write `envVarMappings` as an object literal"),
            None => {}
        }
        let timeouts = &options.custom_timeouts;
        for (method, limit) in [
            ("create_timeout", &timeouts.create),
            ("update_timeout", &timeouts.update),
            ("delete_timeout", &timeouts.delete),
            ("read_timeout", &timeouts.read),
        ] {
            if let Some(limit) = given(limit) {
                let limit = self.duration(limit);
                add(self, method, vec![limit]);
            }
        }
        for alias in &options.aliases {
            let alias = self.alias(alias);
            add(self, "alias", vec![alias]);
        }
        for (method, paths, owner) in [
            (
                "ignore_changes",
                &options.ignore_changes,
                Owner::ResourceInputs,
            ),
            (
                "replace_on_changes",
                &options.replace_on_changes,
                Owner::ResourceInputs,
            ),
            ("hide_diffs", &options.hide_diffs, Owner::ResourceInputs),
            (
                "additional_secret_outputs",
                &options.additional_secret_outputs,
                Owner::Resource,
            ),
        ] {
            for path in paths {
                let code = match resource.and_then(|resource| typed_path(resource, path, owner)) {
                    Some(getters) => format!("|p| p{getters}"),
                    None => format!("|_| {}", text::string(&path.to_string())),
                };
                add(self, method, vec![Val::new(code, Ty::Unit)]);
            }
        }
        for (event, hooks) in &options.hooks {
            let method = match event {
                HookEvent::BeforeCreate => "before_create",
                HookEvent::AfterCreate => "after_create",
                HookEvent::BeforeUpdate => "before_update",
                HookEvent::AfterUpdate => "after_update",
                HookEvent::BeforeDelete => "before_delete",
                HookEvent::AfterDelete => "after_delete",
                HookEvent::OnError => "on_error",
            };
            for hook in hooks {
                let hook = self.declared.get(&hook.0).cloned().map(Val::borrowed);
                add(self, method, hook.into_iter().collect());
            }
        }
        chosen
    }

    /// Lowers a resource or a list of them. `pulumi import` names resources that are declared in
    /// the user's program, and not in the one that it prints.
    fn lower_resources(&mut self, expr: &Expr) -> Val {
        let is_invalid = |expr: &Expr| matches!(expr.kind, ExprKind::Invalid(_));
        match &expr.kind {
            ExprKind::Invalid(reason) => {
                self.shared.has_unknown_resource = true;
                // With its path, it is found from a component, and no variable hides it.
                let function = "crate::todo_resource";
                call(function, &[Val::text(reason)], Ty::Resource(None))
            }
            ExprKind::List(items) if items.iter().any(is_invalid) => {
                let item = |item| {
                    let item = self.lower_resources(item);
                    self.close(item)
                };
                let items = items.iter().map(item).collect();
                self.list_literal(items, Ty::Resource(None))
            }
            _ => self.lower(expr),
        }
    }

    fn parent(&mut self, parent: &Expr) -> Val {
        let parent = self.lower_resources(parent);
        match parent.ty {
            Ty::Option(_) => self.required(parent),
            Ty::Resource(_) | Ty::Component(_) | Ty::Engine(_) => parent,
            _ => self.exact(parent, &Ty::Resource(None)),
        }
        .borrowed()
    }

    /// A resource, an output of one or an option of one, as options take them.
    fn handle(&mut self, resource: Val) -> Val {
        self.argument(resource, &Ty::Resource(None).option())
    }

    fn providers(&mut self, providers: &Expr) -> Val {
        let providers = self.lower_resources(providers);
        let providers = match providers.form {
            Form::Map(fields) => {
                let values = fields.into_iter().map(|field| field.value).collect();
                self.list_literal(values, Ty::Resource(None))
            }
            _ => self.values(providers),
        };
        self.argument(providers, &Ty::Resource(None).list())
    }

    /// A map's values as a list. Anything else stays as it is.
    fn values(&mut self, val: Val) -> Val {
        match (val.ty.resolved(), val.is_literal_collection()) {
            (Ty::Map(_), false) => {
                let map = self.wait_for_shape(val);
                let item = match &map.ty {
                    Ty::Map(item) => Ty::clone(item),
                    other => other.clone(),
                };
                map.then(".values().cloned().collect::<Vec<_>>()", item.list())
            }
            _ => val,
        }
    }

    /// The arguments for an option that takes one resource or several each time it is given.
    fn resources(&mut self, list: &Expr) -> Vec<Val> {
        let list = self.lower_resources(list);
        let items = match list.form {
            Form::List(items) => items,
            _ => vec![list],
        };
        let argument = |item: Val| {
            let item = match &item.ty {
                Ty::Map(component) if component.is_opaque() => {
                    self.map_items(item, |w, item| w.exact(item, &Ty::Resource(None)))
                }
                _ => item,
            };
            let item = self.values(item);
            match item.ty.resolved().present() {
                Ty::List(_) => self.argument(item, &Ty::Resource(None).list().option()),
                _ => self.handle(item),
            }
        };
        items.into_iter().map(argument).collect()
    }

    fn duration(&mut self, limit: &Expr) -> Val {
        for (unit, function) in [('h', "hours"), ('m', "mins"), ('s', "secs")] {
            let count = limit.as_str().and_then(|text| text.strip_suffix(unit));
            if let Some(Ok(count)) = count.map(str::parse::<u32>) {
                return Val::new(
                    format!("std::time::Duration::from_{function}({count})"),
                    Ty::Unit,
                );
            }
        }
        let text = self.textual(limit).borrowed();
        call(&self.builtin_path("duration"), &[text], Ty::Unit).tried()
    }

    fn alias(&mut self, alias: &Alias) -> Val {
        let text = |w: &mut Self, method: &str, expr: &Expr| {
            let value = w.lower(expr);
            call(method, &[w.argument(value, &Ty::Str)], Ty::Unit)
        };
        let mut steps = Vec::new();
        match alias {
            Alias::Urn(urn) => steps.push(text(self, ".urn", urn)),
            Alias::Urns(_) => self.refuse("write `aliases` as a list literal"),
            Alias::Spec {
                name,
                token,
                parent,
                no_parent,
            } => {
                steps.extend(name.as_ref().map(|name| text(self, ".name", name)));
                steps.extend(token.as_ref().map(|token| text(self, ".token", token)));
                if let Some(parent) = parent {
                    steps.push(call(".parent", &[self.parent(parent)], Ty::Unit));
                }
                match no_parent.as_ref().map(|flag| self.lower(flag).as_bool()) {
                    Some(Some(true)) => steps.push(Val::new(".no_parent()", Ty::Unit)),
                    Some(None) => self.refuse("write `noParent` as `true` or `false`"),
                    _ => {}
                }
            }
        }
        Val::of(
            text::chain("Alias::new()", &codes(&steps)),
            Ty::Unit,
            &steps,
        )
    }
}

/// An option that is set to something other than null.
fn given(option: &Option<Expr>) -> Option<&Expr> {
    let mut expr = option.as_ref()?;
    if let ExprKind::Convert(operand) = &expr.kind
        && matches!(Ty::of(expr.ty.bare()), Ty::Resource(_))
    {
        expr = operand;
    }
    Some(expr).filter(|expr| !matches!(expr.kind, ExprKind::Null))
}

/// The getters that follow a path, if the resource's own package has one for each step.
fn typed_path(resource: &ResourceRef, path: &PropertyPath, owner: Owner) -> Option<String> {
    let package: &Package = &resource.package;
    let mut properties: Option<(&[Property], Owner)> = Some(match owner {
        Owner::Resource => (&resource.get().outputs, owner),
        _ => (&resource.get().inputs, owner),
    });
    let (mut getters, mut ty) = (String::new(), &Type::Any);
    for step in &path.0 {
        let (getter, next) = match (step, properties, ty) {
            (PathStep::Key(name), Some((properties, owner)), _) => {
                let found = member(properties, name, owner);
                let (property, getter) = found.filter(|(p, _)| p.deprecation.is_none())?;
                (format!(".{getter}()"), &property.ty)
            }
            (PathStep::Key(key), _, Type::Map(item)) => {
                (format!(".get({})", text::string(key)), &**item)
            }
            (PathStep::Index(index), _, Type::Array(item)) => (format!(".index({index})"), &**item),
            (PathStep::All, _, Type::Array(item) | Type::Map(item)) => (".each()".into(), &**item),
            _ => return None,
        };
        getters += &getter;
        ty = next;
        properties = match next {
            Type::Object(token) => (package
                .objects
                .get(token)
                .filter(|object| !object.is_overlay))
            .map(|object| (&object.properties[..], Owner::Object)),
            _ => None,
        };
    }
    Some(getters)
}
