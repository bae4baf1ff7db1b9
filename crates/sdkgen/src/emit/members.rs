//! Writes resources, functions and methods.

use pulumi_schema::name_of;

use super::file::{File, put, strings};
use super::properties::{Builder, Detail, unshadowed};
use super::tree::{Exports, Namespace};
use crate::names;
use crate::plan::{Call, CallResult, Field, Kind, ResourceItem, Setter, Ty};

impl<'a> File<'_, 'a> {
    pub(super) fn resource(&mut self, name: &str, item: &'a ResourceItem<'a>, out: &mut Exports) {
        let resource = item.resource;
        if resource.is_overlay && !resource.is_provider {
            return self.overlay(item, out);
        }
        let kind = match (resource.is_provider, resource.is_component) {
            (true, _) => "provider",
            (_, true) => "component",
            _ => "custom",
        };
        let secrets = resource.outputs.iter().filter(|output| output.secret);
        put!(self, "\nrt::resource! {{");
        self.item_docs(1, &resource.description, &resource.token);
        self.deprecation(1, &resource.deprecation);
        put!(self, "    {name}, {kind},");
        put!(self, "    rt::ResourceInfo {{");
        put!(self, "        token: {:?},", resource.token);
        put!(self, "        package: &crate::__PACKAGE,");
        put!(self, "        component: {},", resource.is_component);
        put!(self, "        aliases: {},", strings(&resource.aliases));
        put!(
            self,
            "        secret_outputs: {},",
            strings(secrets.map(|output| &output.name))
        );
        put!(
            self,
            "        replace_on_changes: {},",
            strings(&resource.replace_on_changes)
        );
        put!(self, "    }}\n}}");
        self.getters((name, "Read"), &item.outputs, Detail::Full);
        out.add(Namespace::Module, name);

        let builder = format!("{name}Builder");
        let (missing, complete) = (self.missing(&item.inputs), self.complete(&item.inputs));
        let presets = self.presets(1, &item.presets);
        put!(self, "\nrt::resource_builder! {{");
        put!(
            self,
            "    /// The inputs of a new [`{name}`](struct@{name})."
        );
        put!(self, "    {builder} for {name},");
        put!(
            self,
            "    missing: {missing},\n    complete: {complete},\n    presets: {presets}\n}}"
        );
        self.resource_setters(name, &builder, item);
        out.add(Namespace::Builders, &builder);

        if let Some(fields) = &item.state {
            let state = format!("{name}State");
            put!(
                self,
                "\n/// What is known of an existing `{name}`, to read it by its id."
            );
            put!(self, "pub type {state} = {name}<rt::Known<()>>;");
            let own = fields
                .iter()
                .filter(|field| !has_setter(&item.inputs, field));
            self.optional_setters(
                &format!("impl {state}"),
                Builder::alias(&state),
                own,
                Detail::Summary,
            );
            out.add(Namespace::Builders, &state);
        }

        let inputs = format!("{name}Inputs");
        put!(
            self,
            "\n/// The inputs of a `{name}`, to read them or to name them in options."
        );
        put!(self, "pub type {inputs} = {name}<rt::Inputs<rt::Plain>>;");
        self.getters((name, "Inputs"), &item.inputs, Detail::Summary);
        out.add(Namespace::Inputs, &inputs);

        for method in &item.methods {
            put!(
                self,
                "\nimpl<M: rt::Live> {}<rt::Read<M>> {{",
                unshadowed(name)
            );
            self.entry(method);
            put!(self, "}}");
            self.call(method, out);
        }
    }

    /// Writes a resource's setters. An optional input that its state has too gets one for both
    /// builders.
    fn resource_setters(&mut self, name: &str, alias: &str, item: &'a ResourceItem<'a>) {
        let builder = Builder {
            of_resource: true,
            ..Builder::alias(alias)
        };
        let in_state =
            |field: &&Field| has_setter(item.state.as_deref().unwrap_or_default(), field);
        let (shared, own): (Vec<_>, Vec<_>) = item.inputs.iter().partition(in_state);
        self.required_setters(builder, &item.inputs);
        let both = format!("impl<S, K> {}<rt::Bag<S, K>>", unshadowed(name));
        self.optional_setters(&both, builder, shared.into_iter(), Detail::Full);
        let header = format!("impl<S> {}", builder.with("S"));
        self.optional_setters(&header, builder, own.into_iter(), Detail::Full);
    }

    pub(super) fn function(&mut self, call: &'a Call<'a>, out: &mut Exports) {
        self.gap();
        self.entry(call);
        self.call(call, out);
        out.add(Namespace::Module, call.item.name());
    }

    /// Writes the function or method that starts a call.
    fn entry(&mut self, call: &'a Call<'a>) {
        let (function, name, builder) = (call.function, call.item.name(), call_type(call));
        let is_method = function.method_of.is_some();
        let depth = usize::from(is_method);
        let indent = "    ".repeat(depth);
        self.item_docs(depth, &function.description, &function.token);

        let mut parameters = Vec::from_iter(is_method.then(|| "&self".to_owned()));
        let bag = if is_method {
            "for_method(&self.inner)"
        } else {
            "new(&[])"
        };
        let mut body = format!("{builder} {{ inner: rt::Bag::{bag} }}");
        let mut returns = call_builder(call, &builder).with(&self.missing(&call.inputs));
        if function.positional {
            body = body.replacen(&builder, &returns.replacen('<', "::<", 1), 1);
            returns.clone_from(&builder);
            put!(self, "{indent}///");
            let mut scope = names::Scope::default();
            for field in call.inputs.iter().filter(|f| f.setter != Setter::None) {
                let parameter = scope.claim(names::parameter(field.name), field.name);
                put!(
                    self,
                    "{indent}/// - `{parameter}`: see [`{builder}::{}`].",
                    field.name.trim_start_matches("r#")
                );
                parameters.push(format!("{parameter}: {}", self.input(field)));
                body.push_str(&format!(".{}({parameter})", field.name));
            }
        }
        if !is_method {
            self.alias(depth, name_of(&function.token), name);
        }
        self.deprecation(depth, &function.deprecation);
        put!(self, "{indent}#[inline]");
        put!(
            self,
            "{indent}pub fn {name}({}) -> {returns} {{",
            parameters.join(", ")
        );
        put!(self, "{indent}    {body}\n{indent}}}");
    }

    /// Writes the builder of a call, and its result.
    fn call(&mut self, call: &'a Call<'a>, out: &mut Exports) {
        let (function, builder) = (call.function, call_type(call));
        let (result, returns) = match &call.result {
            CallResult::Nothing => ("()".into(), "Nothing"),
            CallResult::Object(..) => (format!("{}Result", call.item.stem()).into(), "Object"),
            CallResult::Value(ty @ Ty::Named(named)) if named.kind == Kind::Object => {
                (self.ty(ty), "Object")
            }
            CallResult::Value(ty) => (self.ty(ty), "Scalar"),
        };
        let (complete, presets) = (self.complete(&call.inputs), self.presets(2, &call.presets));
        let complete = format!("rt::{}<{complete}>", call_mode(call));
        put!(self, "\nrt::function! {{");
        put!(
            self,
            "    /// A call of `{}`, and its arguments.",
            call.item.name()
        );
        put!(
            self,
            "    {builder} -> {result},\n    complete: {complete},"
        );
        put!(self, "    rt::FunctionInfo {{");
        put!(self, "        token: {:?},", function.token);
        put!(self, "        package: &crate::__PACKAGE,");
        put!(self, "        returns: rt::Returns::{returns},");
        put!(self, "        presets: {presets},\n    }}\n}}");
        self.setters(call_builder(call, &builder), &call.inputs);
        out.add(Namespace::Builders, &builder);

        if let CallResult::Object(object, fields) = &call.result {
            let summary = format!("What `{}` returns.", call.item.name());
            let description = self.markdown(&object.description);
            put!(self, "\nrt::object! {{");
            self.docs(1, &[&summary, description]);
            put!(self, "    {result}\n}}");
            self.getters((&result, "Read"), fields, Detail::Full);
            out.add(Namespace::Results, &result);
        }
    }
}

fn call_type(call: &Call) -> String {
    match call.function.method_of {
        Some(_) => format!("{}Method", call.item.stem()),
        None => format!("{}Call", call.item.stem()),
    }
}

fn call_mode(call: &Call) -> &'static str {
    match call.function.method_of {
        Some(_) => "MethodArguments",
        None => "Arguments",
    }
}

fn call_builder<'n>(call: &Call, name: &'n str) -> Builder<'n> {
    Builder {
        mode: Some(call_mode(call)),
        ..Builder::alias(name)
    }
}

/// Returns whether one of `fields` has the very setter that `field` has, and both are optional.
fn has_setter(fields: &[Field], field: &Field) -> bool {
    let same = |other: &Field| {
        let (ours, theirs) = (field.property, other.property);
        (other.name, &theirs.name, &other.ty) == (field.name, &ours.name, &field.ty)
            && (theirs.secret, theirs.plain) == (ours.secret, ours.plain)
            && other.setter == Setter::Optional
    };
    field.setter == Setter::Optional && fields.iter().any(same)
}
