//! A package's schema, from what the derives say of its components.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use pulumi::derived::{Choice, Method, Property, Record, Served, Ty};
use pulumi::sdk::ResourceInfo;
use serde_json::{Map, Value as Json, json};

use super::Components;
use crate::{Error, Result};

const ANY: &str = "pulumi.json#/Any";

struct Writer<'a> {
    package: &'a str,
    types: Map<String, Json>,
    /// The Rust type behind each token of `types`, which also ends the walk of a recursive one.
    owners: BTreeMap<String, String>,
    /// The other packages that are referred to, by name and version.
    dependencies: BTreeMap<(&'static str, &'static str), Json>,
}

pub(super) fn write(package: &Components) -> Result<Json> {
    let mut writer = Writer {
        package: &package.name,
        types: Map::new(),
        owners: BTreeMap::new(),
        dependencies: BTreeMap::new(),
    };
    let (mut resources, mut functions) = (Map::new(), Map::new());
    for served in &package.served {
        let token = writer.own(served.token)?;
        let mut resource = writer.component(served)?;
        for method in served.methods {
            let function = format!("{token}/{}", method.name);
            resource["methods"][method.name] = function.clone().into();
            functions.insert(function, writer.method(served, method)?);
        }
        if resources.insert(token.into(), resource).is_some() {
            return Err(Error::new(format!("two components are `{token}`")));
        }
    }
    // Without this, an SDK does not say which version of the plugin it was made from.
    let pinned = json!({"respectSchemaVersion": true});
    let mut schema = json!({
        "name": package.name,
        "version": package.version,
        "language": {"csharp": pinned, "go": pinned, "java": pinned, "nodejs": pinned, "python": pinned},
        "resources": resources,
        "functions": functions,
        "types": writer.types,
        "dependencies": Vec::from_iter(writer.dependencies.into_values()),
    });
    for (key, value) in &package.metadata {
        schema[key] = value.clone();
    }
    Ok(schema)
}

fn described(mut item: Json, docs: &str) -> Json {
    if !docs.trim().is_empty() {
        item["description"] = docs.trim().into();
    }
    item
}

/// A token as a part of a reference, which is a URL.
fn escape(token: &str) -> String {
    token.replace('%', "%25").replace('/', "%2F")
}

impl Writer<'_> {
    fn own<'t>(&self, token: &'t str) -> Result<&'t str> {
        match token.split(':').next() == Some(self.package) {
            true => Ok(token),
            false => Err(Error::new(format!(
                "`{token}` cannot be in the package `{0}`: its token must begin with `{0}:`",
                self.package
            ))),
        }
    }

    fn component(&mut self, served: &Served) -> Result<Json> {
        let (mut resource, mut inputs) =
            (self.object(served.outputs)?, self.object(served.inputs)?);
        resource["isComponent"] = true.into();
        resource["inputProperties"] = inputs["properties"].take();
        resource["requiredInputs"] = inputs["required"].take();
        Ok(resource)
    }

    fn method(&mut self, served: &Served, method: &Method) -> Result<Json> {
        let mut inputs = self.object(method.arguments)?;
        let receiver = format!("#/resources/{}", escape(served.token));
        inputs["properties"]["__self__"] = json!({"$ref": receiver});
        if let Some(required) = inputs["required"].as_array_mut() {
            required.push("__self__".into());
        }
        let mut function = json!({"inputs": inputs});
        if !method.result.properties.is_empty() {
            function["outputs"] = self.object(method.result)?;
        }
        Ok(described(function, method.docs))
    }

    fn object(&mut self, record: &Record) -> Result<Json> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for property in record.properties {
            properties.insert(property.name.into(), self.property(property)?);
            if !(property.ty)().is_optional() && property.default.is_none() {
                required.push(property.name);
            }
        }
        let object = json!({"type": "object", "properties": properties, "required": required});
        Ok(described(object, record.docs))
    }

    fn property(&mut self, property: &Property) -> Result<Json> {
        let mut spec = self.ty(&(property.ty)(), true)?;
        if property.secret {
            spec["secret"] = true.into();
        }
        if let Some(reason) = property.deprecated {
            spec["deprecationMessage"] = reason.into();
        }
        // A schema holds only the default of a scalar. The component fills in any other itself,
        // and also that of a secret, which a schema would publish.
        let default = property.default_value().filter(|_| !property.secret);
        let default = default.and_then(|value| value.to_json().ok());
        let is_scalar = |it: &Json| it.is_boolean() || it.is_number() || it.is_string();
        if let Some(default) = default.filter(|it| is_scalar(it) && spec["$ref"] != ANY) {
            spec["default"] = default;
        }
        Ok(described(spec, property.docs))
    }

    fn ty(&mut self, ty: &Ty, plain: bool) -> Result<Json> {
        let mut spec = match ty {
            Ty::Later(inner) => return self.ty(inner, false),
            Ty::Optional(inner) => return self.ty(inner, plain),
            Ty::Any => json!({"$ref": ANY}),
            Ty::Bool => json!({"type": "boolean"}),
            Ty::Integer => json!({"type": "integer"}),
            Ty::Number => json!({"type": "number"}),
            Ty::Text => json!({"type": "string"}),
            Ty::Asset => json!({"$ref": "pulumi.json#/Asset"}),
            Ty::Archive => json!({"$ref": "pulumi.json#/Archive"}),
            Ty::List(item) => json!({"type": "array", "items": self.ty(item, plain)?}),
            Ty::Map(item) => {
                json!({"type": "object", "additionalProperties": self.ty(item, plain)?})
            }
            Ty::Object(it) => self.named(it.token, it.module, it.name, |all| all.object(it))?,
            Ty::Enum(it) => self.named(it.token, it.module, it.name, |_| {
                let choice = |Choice { name, value, docs }: &Choice| {
                    described(json!({"name": name, "value": value}), docs)
                };
                let choices = Vec::from_iter(it.choices.iter().map(choice));
                Ok(described(
                    json!({"type": "string", "enum": choices}),
                    it.docs,
                ))
            })?,
            Ty::Resource(info) => json!({"$ref": self.resource(info)}),
        };
        if plain {
            spec["plain"] = true.into();
        }
        Ok(spec)
    }

    /// A reference to one of the package's types, which is defined when it is first met.
    fn named(
        &mut self,
        token: Option<&str>,
        module: &str,
        name: &str,
        define: impl FnOnce(&mut Self) -> Result<Json>,
    ) -> Result<Json> {
        let token = match token {
            Some(token) => self.own(token)?.to_owned(),
            None => format!("{}:index:{name}", self.package),
        };
        let owner = format!("{module}::{name}");
        match self.owners.insert(token.clone(), owner.clone()) {
            None => {
                let definition = define(self)?;
                self.types.insert(token.clone(), definition);
            }
            Some(other) if other == owner => {}
            Some(other) => {
                return Err(Error::new(format!(
                    "`{other}` and `{owner}` are both `{token}`: give one another with `#[pulumi(token = \"…\")]`"
                )));
            }
        }
        Ok(json!({"$ref": format!("#/types/{}", escape(&token))}))
    }

    /// A reference to a resource of a generated SDK. It needs the version of that SDK's package.
    fn resource(&mut self, info: &ResourceInfo) -> String {
        let (package, mut dependency) = (info.package, json!({"name": info.package.plugin}));
        let (name, version) = match &package.parameterization {
            Some(it) if it.extension => return ANY.into(),
            Some(it) => {
                let value = BASE64_STANDARD.encode(it.value);
                dependency["parameterization"] =
                    json!({"name": it.name, "version": it.version, "value": value});
                (it.name, it.version)
            }
            None => (package.plugin, package.version),
        };
        let fragment = match info.token.starts_with("pulumi:providers:") {
            true => "#/provider".to_owned(),
            false => format!("#/resources/{}", escape(info.token)),
        };
        if name == self.package {
            return fragment;
        }
        if version.is_empty() {
            return ANY.into();
        }
        for (key, value) in [
            ("version", package.version),
            ("downloadURL", package.download_url),
        ] {
            if !value.is_empty() {
                dependency[key] = value.into();
            }
        }
        self.dependencies.insert((name, version), dependency);
        format!("/{name}/v{version}/schema.json{fragment}")
    }
}
