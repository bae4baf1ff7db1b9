//! Writes a test that reaches every item of a schema through its SDK. It sets every input and
//! reads every property, and compares what travels with the schema's own spelling.

use pulumi_schema::{Constant, Function, Package, Property, Resource, Returns, Type};
use pulumi_sdkgen::names::{self, Names, Owner};
use serde_json::{Value, json};

struct Probe<'a> {
    package: &'a Package,
    names: Names<'a>,
    library: String,
    /// The objects being written. One that recurs gets only what it requires.
    inside: Vec<&'a str>,
    program: String,
    checks: String,
}

pub fn program(package: &Package) -> String {
    let mut probe = Probe {
        package,
        names: Names::new(package),
        library: names::library_name(&package.name),
        inside: Vec::new(),
        program: String::new(),
        checks: String::new(),
    };
    let resources = package.provider.iter().chain(package.resources.values());
    resources
        .filter(|r| !r.is_overlay)
        .for_each(|r| probe.resource(r));
    let functions = package.functions.values().filter(|f| f.method_of.is_none());
    functions
        .filter(|f| !f.is_overlay)
        .for_each(|f| probe.function(f));
    for (token, object) in package.objects.iter().filter(|(_, o)| !o.is_overlay) {
        let path = probe.path(probe.names.named_type(token));
        probe.read(&path, &object.properties, Owner::Object);
    }
    probe.enums();
    let Probe {
        library,
        program,
        checks,
        ..
    } = probe;
    format!(
        "#[test]\n#[allow(deprecated, unused_imports, unused_variables)]\nfn probe_{library}() {{\n\
         use pulumi::prelude::*;\nlet run = wire::run(|ctx| {{\n{program}}});\n{checks}}}\n"
    )
}

pub fn constant(constant: &Constant) -> Value {
    match constant {
        Constant::Boolean(value) => json!(value),
        Constant::Integer(value) => json!(value),
        Constant::Number(value) => json!(value),
        Constant::String(value) => json!(value),
    }
}

impl<'a> Probe<'a> {
    fn path(&self, item: Option<&names::Item>) -> String {
        format!("{}::{}", self.library, item.unwrap().path())
    }

    /// Returns the path of a type that is named after an item, such as its inputs.
    fn companion(&self, item: &names::Item, module: &str, suffix: &str) -> String {
        let name = format!("{}{suffix}", item.stem());
        format!("{}::{}", self.library, item.module().path(&[module, &name]))
    }

    fn expect(&mut self, actual: &str, expected: &Value) {
        let expected = expected.to_string();
        self.checks += &format!("wire::assert_includes(&{actual}, {expected:?});\n");
    }

    fn resource(&mut self, resource: &'a Resource) {
        let token = &resource.token;
        let item = self.names.resource(token).cloned().unwrap();
        let path = self.path(Some(&item));
        let (setters, sent) = self.set(&resource.inputs, Owner::ResourceInputs, true);
        self.program += &format!("{path}::builder(){setters}.register(ctx, {token:?});\n");
        self.checks += &format!("assert_eq!(run.resource({token:?}).token, {token:?});\n");
        self.expect(&format!("wire::sent(&run, {token:?})"), &sent);
        self.read(&path, &resource.outputs, Owner::Resource);
        let inputs = self.companion(&item, "inputs", "Inputs");
        self.read(&inputs, &resource.inputs, Owner::ResourceInputs);
    }

    fn function(&mut self, function: &'a Function) {
        let item = self.names.function(&function.token).cloned().unwrap();
        let (setters, sent) = self.set(&function.inputs, Owner::Function, true);
        let mut arguments = Vec::new();
        for input in function.inputs.iter().filter(|_| function.positional) {
            arguments.push(self.sample(&input.ty, true).0);
        }
        let (path, arguments) = (self.path(Some(&item)), arguments.join(", "));
        self.program += &format!("let _ = {path}({arguments}){setters}.invoke(ctx);\n");
        self.expect(&format!("wire::called(&run, {:?})", function.token), &sent);
        if let Returns::Object(object) = &function.returns {
            let result = self.companion(&item, "results", "Result");
            self.read(&result, &object.properties, Owner::Object);
        }
    }

    /// Each getter must name its property when it is used as a path.
    fn read(&mut self, path: &str, properties: &[Property], owner: Owner) {
        self.program += &format!("let _: Option<{path}> = None;\n");
        let getters = names::members(properties.iter().map(|p| &*p.name), owner);
        for (property, getter) in properties.iter().zip(getters) {
            let name = &property.name;
            self.checks +=
                &format!("wire::assert_reads::<{path}, _>({name:?}, |p| p.{getter}());\n");
        }
    }

    fn enums(&mut self) {
        for (token, enumeration) in &self.package.enums {
            let path = self.path(self.names.named_type(token));
            for (value, variant) in enumeration.values.iter().zip(names::variants(enumeration)) {
                let value = constant(&value.value).to_string();
                self.checks += &format!("wire::assert_round_trip({path}::{variant}, {value:?});\n");
            }
        }
    }

    /// Calls of setters, and what they should send. Constants are left to the written tests.
    fn set(&mut self, properties: &'a [Property], owner: Owner, all: bool) -> (String, Value) {
        let (mut calls, mut sent) = (String::new(), json!({}));
        let setters = names::members(properties.iter().map(|p| &*p.name), owner);
        for (property, setter) in properties.iter().zip(setters) {
            if property.constant.is_none() && (all || property.required) {
                let (code, value) = self.sample(&property.ty, all);
                calls += &format!("\n    .{setter}({code})");
                sent[&property.name] = if property.secret {
                    json!({"$secret": value})
                } else {
                    value
                };
            }
        }
        (calls, sent)
    }

    fn sample(&mut self, ty: &'a Type, all: bool) -> (String, Value) {
        let (code, value) = match ty {
            Type::Boolean => ("true", json!(true)),
            Type::Integer => ("7", json!(7)),
            Type::Number => ("0.5", json!(0.5)),
            Type::String | Type::Any | Type::Json => ("\"text\"", json!("text")),
            Type::Asset => ("Asset::text(\"a\")", json!("$asset")),
            Type::Archive => ("Archive::remote(\"file:///a.zip\")", json!("$archive")),
            Type::Array(_) if !all => ("list![]", json!([])),
            Type::Map(_) if !all => ("map! {}", json!({})),
            Type::Array(element) => {
                let (code, value) = self.sample(element, all);
                return (format!("list![{code}]"), json!([value]));
            }
            Type::Map(element) => {
                let (code, value) = self.sample(element, all);
                return (
                    format!("map! {{ \"key\" => {code} }}"),
                    json!({"key": value}),
                );
            }
            Type::Union(union) => return self.sample(&union.members[0], all),
            Type::Enum(token) => {
                let enumeration = &self.package.enums[token];
                let path = self.path(self.names.named_type(token));
                let code = format!("{path}::{}", names::variants(enumeration)[0]);
                return (code, constant(&enumeration.values[0].value));
            }
            Type::Object(token) => {
                let all = all && !self.inside.contains(&&**token);
                self.inside.push(token);
                let (setters, sent) =
                    self.set(&self.package.objects[token].properties, Owner::Object, all);
                self.inside.pop();
                let path = self.path(self.names.named_type(token));
                return (format!("{path}::builder(){setters}"), sent);
            }
            // Any value will do: only the setter's name and the property's are under test.
            Type::Resource(_) | Type::External(_) => ("wire::of_any_type(\"text\")", json!("text")),
        };
        (code.into(), value)
    }
}
