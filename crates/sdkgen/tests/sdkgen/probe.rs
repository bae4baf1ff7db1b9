//! Writes a test that reaches every item of a schema through its SDK. It sets every input and
//! reads every property, and compares what travels with the schema's own spelling.

use std::fmt::Write;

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

    fn expect(&mut self, actual: &str, expected: &Value) {
        let expected = expected.to_string();
        writeln!(
            self.checks,
            "wire::assert_includes(&{actual}, {expected:?});"
        )
        .unwrap();
    }

    fn resource(&mut self, resource: &'a Resource) {
        let (token, item) = (
            &resource.token,
            self.names.resource(&resource.token).cloned(),
        );
        let path = self.path(item.as_ref());
        let (setters, sent) = self.set(&resource.inputs, Owner::ResourceInputs, true);
        writeln!(
            self.program,
            "{path}::builder(){setters}.register(ctx, {token:?});"
        )
        .unwrap();
        writeln!(
            self.checks,
            "assert_eq!(run.resource({token:?}).token, {token:?});"
        )
        .unwrap();
        self.expect(&format!("wire::sent(&run, {token:?})"), &sent);
        self.read(&path, &resource.outputs, Owner::Resource);
        let item = item.unwrap();
        let inputs = item
            .module()
            .path(&["inputs", &format!("{}Inputs", item.stem())]);
        self.read(
            &format!("{}::{inputs}", self.library),
            &resource.inputs,
            Owner::ResourceInputs,
        );
    }

    fn function(&mut self, function: &'a Function) {
        let item = self.names.function(&function.token).cloned().unwrap();
        let (setters, sent) = self.set(&function.inputs, Owner::Function, true);
        let mut arguments = Vec::new();
        for input in function.inputs.iter().filter(|_| function.positional) {
            arguments.push(self.sample(&input.ty, true).0);
        }
        let (path, arguments) = (self.path(Some(&item)), arguments.join(", "));
        writeln!(
            self.program,
            "let _ = {path}({arguments}){setters}.invoke(ctx);"
        )
        .unwrap();
        self.expect(&format!("wire::called(&run, {:?})", function.token), &sent);
        if let Returns::Object(object) = &function.returns {
            let result = item
                .module()
                .path(&["results", &format!("{}Result", item.stem())]);
            self.read(
                &format!("{}::{result}", self.library),
                &object.properties,
                Owner::Object,
            );
        }
    }

    /// Each getter must name its property when it is used as a path.
    fn read(&mut self, path: &str, properties: &[Property], owner: Owner) {
        writeln!(self.program, "let _: Option<{path}> = None;").unwrap();
        let getters = names::members(properties.iter().map(|p| &*p.name), owner);
        for (property, getter) in properties.iter().zip(getters) {
            let name = &property.name;
            writeln!(
                self.checks,
                "wire::assert_reads::<{path}, _>({name:?}, |p| p.{getter}());"
            )
            .unwrap();
        }
    }

    fn enums(&mut self) {
        for (token, enumeration) in &self.package.enums {
            let path = self.path(self.names.named_type(token));
            for (value, variant) in enumeration.values.iter().zip(names::variants(enumeration)) {
                let value = constant(&value.value).to_string();
                writeln!(
                    self.checks,
                    "wire::assert_round_trip({path}::{variant}, {value:?});"
                )
                .unwrap();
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
                write!(calls, "\n    .{setter}({code})").unwrap();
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
                let (path, variants) = (
                    self.path(self.names.named_type(token)),
                    names::variants(enumeration),
                );
                return (
                    format!("{path}::{}", variants[0]),
                    constant(&enumeration.values[0].value),
                );
            }
            Type::Object(token) => {
                let all = all && !self.inside.contains(&&**token);
                self.inside.push(token);
                let (setters, sent) =
                    self.set(&self.package.objects[token].properties, Owner::Object, all);
                self.inside.pop();
                return (
                    format!(
                        "{}::builder(){setters}",
                        self.path(self.names.named_type(token))
                    ),
                    sent,
                );
            }
            // Any value will do: only the setter's name and the property's are under test.
            Type::Resource(_) | Type::External(_) => ("wire::of_any_type(\"text\")", json!("text")),
        };
        (code.into(), value)
    }
}
