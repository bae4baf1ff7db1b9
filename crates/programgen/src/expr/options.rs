//! The options of resources, components and invokes.

use heck::ToSnakeCase;
use pulumi_pcl::{Expr, ExprKind, Options, PropertyPath, ResourceRef, Segment};
use pulumi_schema::{Package, Property, Type};
use pulumi_sdkgen::names::Owner;

use super::calls::Step;
use crate::code::{Form, Ty, Val, Var, call, codes, text};
use crate::sdk::member;
use crate::writer::Writer;

/// The function that stands for each resource which an option names and the program lacks.
pub(crate) const TODO_RESOURCE: &str = r#"
/// Replace each call of this with the resource, as your own program declares it.
fn todo_resource(problem: &str) -> Resource {
    todo!("{problem}")
}
"#;

/// The closure that sets options.
#[derive(Default)]
pub(crate) struct OptionsClosure {
    /// The statements before it, which compute whatever can fail, since the closure cannot.
    before: Vec<Val>,
    steps: Vec<Step>,
}

impl OptionsClosure {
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
        all.with_form(Form::Owned)
    }
}

impl Writer<'_, '_> {
    pub(crate) fn options(
        &mut self,
        options: &Options,
        resource: Option<&ResourceRef>,
    ) -> OptionsClosure {
        let mut chosen = OptionsClosure::default();
        let mut add = |w: &mut Self, method: &str, arguments: Vec<Val>| {
            let mut ready = Vec::new();
            for argument in arguments {
                let argument = w.require_plain(argument, &format!("the option `{method}`"));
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

        // Each method has the name of its option.
        for (name, value) in options.values.iter().filter(|(_, value)| !value.is_null()) {
            let method = name.to_snake_case();
            match (&*method, &value.kind) {
                ("depends_on" | "replace_with", _) => {
                    for resources in self.resources(value) {
                        add(self, &method, vec![resources]);
                    }
                }
                ("env_var_mappings", ExprKind::Object(entries)) => {
                    for entry in entries {
                        let pair =
                            [&entry.key, &entry.value].map(|text| self.as_string(text).by_ref());
                        add(self, "env_var_mapping", pair.into());
                    }
                }
                ("env_var_mappings", _) => {
                    self.error("write `envVarMappings` as an object literal")
                }
                _ => {
                    let argument = self.option(&method, value);
                    add(self, &method, vec![argument]);
                }
            }
        }
        for alias in &options.aliases {
            let alias = self.alias(alias);
            add(self, "alias", vec![alias]);
        }
        for (name, path) in &options.paths {
            let owner = match &**name {
                "additionalSecretOutputs" => Owner::Resource,
                _ => Owner::ResourceInputs,
            };
            let code = match resource.and_then(|resource| typed_path(resource, path, owner)) {
                Some(getters) => format!("|p| p{getters}"),
                None => format!("|_| {}", text::string(&path.to_string())),
            };
            add(self, &name.to_snake_case(), vec![Val::new(code, Ty::Unit)]);
        }
        for (event, hook) in &options.hooks {
            let hook = self.declared.get(&hook.0).cloned().map(Val::borrowed);
            add(self, &event.to_snake_case(), hook.into_iter().collect());
        }
        chosen
    }

    /// The argument of a method that sets an option.
    fn option(&mut self, method: &str, value: &Expr) -> Val {
        let wanted = match method {
            "parent" => return self.parent(value),
            "providers" => return self.providers(value),
            "provider" | "deleted_with" => {
                let resource = self.lower_resources(value);
                return self.handle(resource);
            }
            _ if method.ends_with("_timeout") => return self.duration(value),
            "protect" | "retain_on_delete" | "delete_before_replace" if value.ty.is_optional() => {
                let flag = self.typed(value, &Ty::Bool.option());
                return flag.then(".unwrap_or_default()", Ty::Bool);
            }
            "protect" | "retain_on_delete" | "delete_before_replace" => {
                return self.typed(value, &Ty::Bool).owned();
            }
            "import" => Ty::Str.option(),
            "replacement_trigger" => Ty::Value,
            _ => return self.as_string(value).by_ref(),
        };
        self.input_of(value, &wanted)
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
                    self.in_apply(item)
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
            Ty::Resource(_) | Ty::Component(_) | Ty::Runtime(_) => parent,
            _ => self.coerce(parent, &Ty::Resource(None)),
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
                    self.map_items(item, |w, item| w.coerce(item, &Ty::Resource(None)))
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
        let text = self.as_string(limit).borrowed();
        call(&self.builtin_path("duration"), &[text], Ty::Unit).with_try()
    }

    fn alias(&mut self, parts: &[(String, Expr)]) -> Val {
        let mut steps = Vec::new();
        for (name, value) in parts {
            let (method, arguments) = match &**name {
                "parent" => (".parent".into(), vec![self.parent(value)]),
                "noParent" => match self.lower(value).as_bool() {
                    Some(true) => (".no_parent".into(), Vec::new()),
                    Some(false) => continue,
                    None => {
                        self.error("write `noParent` as `true` or `false`");
                        continue;
                    }
                },
                "type" => (".token".into(), vec![self.input_of(value, &Ty::Str)]),
                _ => (format!(".{name}"), vec![self.input_of(value, &Ty::Str)]),
            };
            steps.push(call(&method, &arguments, Ty::Unit));
        }
        let code = text::chain("Alias::new()", &codes(&steps));
        Val::of(code, Ty::Unit, &steps)
    }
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
            (Segment::Key(name), Some((properties, owner)), _) => {
                let found = member(properties, name, owner);
                let (property, getter) = found.filter(|(p, _)| p.deprecation.is_none())?;
                (format!(".{getter}()"), &property.ty)
            }
            (Segment::Key(key), _, Type::Map(item)) => {
                (format!(".get({})", text::string(key)), &**item)
            }
            (Segment::Index(index), _, Type::Array(item)) => (format!(".index({index})"), &**item),
            (Segment::Each, _, Type::Array(item) | Type::Map(item)) => (".each()".into(), &**item),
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
