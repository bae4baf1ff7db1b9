//! Resources, functions and methods.

use pulumi_schema::name_of;

use super::file::{File, put, strings};
use super::properties::{Detail, unshadowed};
use super::tree::{Exports, Namespace};
use crate::names;
use crate::plan::{Call, CallResult, Kind, ResourceItem, Setter, Ty};

impl<'a> File<'_, 'a> {
    pub(super) fn resource(&mut self, name: &str, item: &'a ResourceItem<'a>, out: &mut Exports) {
        let resource = item.resource;
        let kind = match (resource.is_provider, resource.is_component) {
            (true, _) => "provider",
            (_, true) => "component",
            _ => "custom",
        };
        let secrets = resource.outputs.iter().filter(|output| output.secret);
        put!(self, "\nrt::resource! {{");
        self.item_docs(1, &resource.description, &resource.token);
        self.deprecation(1, &resource.deprecation);
        put!(self, "    {name}, {kind}, inputs: {name}Inputs,");
        put!(self, "    rt::ResourceInfo {{");
        put!(self, "        token: {:?},", resource.token);
        put!(self, "        package: &crate::__PACKAGE,");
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
        self.getters(name, &item.outputs, Detail::Full);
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
        self.setters(&builder, &item.inputs);
        out.add(Namespace::Builders, &builder);

        if let Some(fields) = &item.state {
            let state = format!("{name}State");
            put!(self, "\nrt::resource_state! {{");
            put!(
                self,
                "    /// What is known of an existing `{name}`, to read it by its id."
            );
            put!(self, "    {state} for {name}\n}}");
            self.optional_setters(&format!("impl {state}"), fields, Detail::Summary);
            out.add(Namespace::Builders, &state);
        }

        let inputs = format!("{name}Inputs");
        put!(self, "\nrt::object! {{");
        put!(
            self,
            "    /// The inputs of a `{name}`, to read them or to name them in options."
        );
        put!(self, "    {inputs}\n}}");
        self.getters(&inputs, &item.inputs, Detail::Summary);
        out.add(Namespace::Inputs, &inputs);

        for method in &item.methods {
            put!(self, "\nimpl<M: rt::Live> {}<M> {{", unshadowed(name));
            self.entry(method);
            put!(self, "}}");
            self.call(method, out);
        }
    }

    pub(super) fn function(&mut self, call: &'a Call<'a>, out: &mut Exports) {
        self.gap();
        self.entry(call);
        self.call(call, out);
        out.add(Namespace::Module, call.item.name());
    }

    /// The function or method that starts a call.
    fn entry(&mut self, call: &'a Call<'a>) {
        let (function, name, builder) = (call.function, call.item.name(), call_type(call));
        let is_method = function.method_of.is_some();
        let depth = usize::from(is_method);
        let indent = "    ".repeat(depth);
        self.item_docs(depth, &function.description, &function.token);

        let mut parameters = Vec::from_iter(is_method.then(|| "&self".to_owned()));
        let mut body = format!(
            "{builder}::__new({})",
            if is_method { "&self.0" } else { "" }
        );
        let mut state = self.missing(&call.inputs);
        if function.positional {
            body = body.replacen("::", &format!("::<{state}>::"), 1);
            state = self.complete(&call.inputs);
            put!(self, "{indent}///");
            let mut scope = names::Scope::default();
            for field in call.inputs.iter().filter(|f| f.setter != Setter::None) {
                let parameter = scope.claim(names::parameter(&field.name), &field.name);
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
            "{indent}pub fn {name}({}) -> {builder}<{state}> {{",
            parameters.join(", ")
        );
        put!(self, "{indent}    {body}\n{indent}}}");
    }

    /// The builder of a call, and its result.
    fn call(&mut self, call: &'a Call<'a>, out: &mut Exports) {
        let (function, builder) = (call.function, call_type(call));
        let (result, returns) = match &call.result {
            CallResult::Nothing => ("()".into(), "Nothing"),
            CallResult::Object(..) => (format!("{}Result", call.item.stem()), "Object"),
            CallResult::Value(ty @ Ty::Named(named)) if named.kind == Kind::Object => {
                (self.ty(ty), "Object")
            }
            CallResult::Value(ty) => (self.ty(ty), "Scalar"),
        };
        let kind = if function.method_of.is_some() {
            "method"
        } else {
            "function"
        };
        let (complete, presets) = (self.complete(&call.inputs), self.presets(2, &call.presets));
        put!(self, "\nrt::{kind}! {{");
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
        self.setters(&builder, &call.inputs);
        out.add(Namespace::Builders, &builder);

        if let CallResult::Object(object, fields) = &call.result {
            let summary = format!("What `{}` returns.", call.item.name());
            let description = self.markdown(&object.description);
            put!(self, "\nrt::object! {{");
            self.docs(1, &[&summary, &description]);
            put!(self, "    {result}\n}}");
            self.getters(&result, fields, Detail::Full);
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
