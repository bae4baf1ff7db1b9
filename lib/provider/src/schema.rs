//! Writes shapes as the parts of a package's schema, for typed resources and components alike.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use pulumi_value::shape::{
    EnumShape, FieldShape, ObjectShape, ResourceShape, Shape, TypeInfo, UnionShape,
};
use serde_json::{Map, Value as Json, json};

use crate::{Error, Result};

const ANY: &str = "pulumi.json#/Any";

/// A type's whole token. Its author may have left out the package, or all of it.
pub fn token(package: &str, given: Option<&str>, name: &str) -> String {
    match given {
        Some(token) if token.matches(':').count() == 2 => token.to_owned(),
        Some(token) => format!("{package}:{token}"),
        None => format!("{package}:index:{name}"),
    }
}

/// A reference to an item in a section of the schema. It is a URL, so the token is escaped.
pub fn link(section: &str, token: &str) -> String {
    format!(
        "#/{section}/{}",
        token.replace('%', "%25").replace('/', "%2F")
    )
}

pub fn duplicate(token: &str) -> Error {
    Error::new(format!(
        "two types have the token `{token}`: give one another with `#[pulumi(token = \"…\")]`"
    ))
}

/// Adds a description and a deprecation message to an item, if there are any.
pub fn described(mut item: Json, docs: &str, deprecated: Option<&str>) -> Json {
    if !docs.trim().is_empty() {
        item["description"] = docs.trim().into();
    }
    if let Some(why) = deprecated {
        item["deprecationMessage"] = why.into();
    }
    item
}

/// Writes a package's items, and collects the types and the other packages that they refer to.
#[derive(Default)]
pub struct Writer<'a> {
    package: &'a str,
    /// Whether it writes components, in which all that is not an `Output` is plain.
    components: bool,
    pub types: Map<String, Json>,
    /// The other packages, by name and version.
    pub dependencies: BTreeMap<(&'static str, &'static str), Json>,
    /// The Rust type behind each token of `types`, which also ends the walk of a recursive one.
    owners: BTreeMap<String, &'static TypeInfo>,
    /// The unions that are being written, since the last type that has a token.
    unions: Vec<&'static UnionShape>,
}

impl<'a> Writer<'a> {
    pub fn new(package: &'a str, components: bool) -> Writer<'a> {
        Writer {
            package,
            components,
            ..Writer::default()
        }
    }

    pub fn resource(&mut self, inputs: &ObjectShape, state: &ObjectShape) -> Result<Json> {
        for field in &state.fields {
            if let Some(name) = (field.derived_from.iter()).find(|n| inputs.field(n).is_none()) {
                let (state, field, inputs) = (state.info.name, field.name, inputs.info.name);
                return Err(Error::new(format!(
                    "`{field}` of `{state}` is derived from `{name}`, but `{inputs}` has no such wire name"
                )));
            }
        }
        let (mut given, mut resource) = (self.inputs(inputs)?, self.outputs(state)?);
        if let Some(all) = given["properties"].as_object_mut() {
            all.retain(|name, _| inputs.inputs().any(|field| field.name == name));
        }
        resource["inputProperties"] = given["properties"].take();
        resource["requiredInputs"] = given["required"].take();
        Ok(described(resource, state.info.docs, state.info.deprecated))
    }

    /// An object as a program gives it, with its defaults.
    pub fn inputs(&mut self, object: &ObjectShape) -> Result<Json> {
        let mut written = self.object(object, FieldShape::is_required)?;
        for field in &object.fields {
            describe_input(&mut written["properties"][field.name], field);
        }
        Ok(written)
    }

    /// An object as a program gets it.
    pub fn outputs(&mut self, object: &ObjectShape) -> Result<Json> {
        self.object(object, |field| !field.optional && !field.write_only)
    }

    fn object(
        &mut self,
        object: &ObjectShape,
        is_required: fn(&FieldShape) -> bool,
    ) -> Result<Json> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for field in &object.fields {
            let property = self.reference(&field.shape, self.components)?;
            let mut property = described(property, field.docs, field.deprecated);
            if field.secret {
                property["secret"] = true.into();
            }
            if let Some(constant) = field.constant {
                property["const"] = constant.into();
            }
            if properties.insert(field.name.to_owned(), property).is_some() {
                let (object, field) = (object.info.name, field.name);
                let reason = format!("`{object}` has `{field}` twice, once through `flatten`");
                return Err(Error::new(reason));
            }
            required.extend(is_required(field).then_some(field.name));
        }
        if !self.components {
            required.sort_unstable();
        }
        Ok(json!({"type": "object", "properties": properties, "required": required}))
    }

    fn reference(&mut self, shape: &Shape, plain: bool) -> Result<Json> {
        let mut spec = match shape {
            Shape::Output(inner, _) => return self.reference(inner, false),
            Shape::Optional(inner) => return self.reference(inner, plain),
            Shape::Any | Shape::Json => json!({"$ref": ANY}),
            Shape::Bool => json!({"type": "boolean"}),
            Shape::Integer(..) => json!({"type": "integer"}),
            Shape::Number => json!({"type": "number"}),
            Shape::String => json!({"type": "string"}),
            Shape::Asset | Shape::AssetOrArchive => json!({"$ref": "pulumi.json#/Asset"}),
            Shape::Archive => json!({"$ref": "pulumi.json#/Archive"}),
            Shape::List(item) => json!({"type": "array", "items": self.reference(item, plain)?}),
            Shape::Map(item) => {
                json!({"type": "object", "additionalProperties": self.reference(item, plain)?})
            }
            Shape::Object(object) => self.named(&object().info, |this| this.inputs(object()))?,
            Shape::Enum(it) => self.named(&it.info, |_| Ok(enumeration(it)))?,
            Shape::Union(it) => self.union(it, plain)?,
            Shape::Resource(it) => json!({"$ref": self.resource_link(it)}),
        };
        if plain {
            spec["plain"] = true.into();
        }
        Ok(spec)
    }

    /// A union has no token, so it is written out wherever it is used.
    fn union(&mut self, union: &'static UnionShape, plain: bool) -> Result<Json> {
        if let Some(fault) = union.fault() {
            return Err(Error::new(fault));
        }
        // For that reason a schema cannot say that one holds itself.
        if self.unions.iter().any(|open| std::ptr::eq(*open, union)) {
            return Ok(json!({"$ref": ANY}));
        }
        self.unions.push(union);
        let members = (union.members.iter()).map(|it| self.reference(&(it.shape)(), plain));
        let mut members = members.collect::<Result<Vec<_>>>()?;
        self.unions.pop();
        // `oneOf` needs two members.
        if members.len() == 1 {
            return Ok(members.remove(0));
        }
        let mut spec = json!({"oneOf": members});
        if let Some(tag) = union.tag {
            let links = union.members.iter().zip(&members);
            let links = links.map(|(member, it)| (member.name.to_owned(), it["$ref"].clone()));
            spec["discriminator"] = json!({"propertyName": tag, "mapping": Map::from_iter(links)});
        }
        Ok(spec)
    }

    /// Refuses the token of a component, or of one of its types, that names another package.
    pub fn check_package(&self, token: &str) -> Result<()> {
        let package = self.package;
        match self.components && token.split(':').next() != Some(package) {
            true => Err(Error::new(format!(
                "`{token}` cannot be in the package `{package}`: its token must begin with `{package}:`"
            ))),
            false => Ok(()),
        }
    }

    /// A reference to one of the package's types, which is defined when it is first met.
    fn named(
        &mut self,
        info: &'static TypeInfo,
        define: impl FnOnce(&mut Self) -> Result<Json>,
    ) -> Result<Json> {
        let token = token(self.package, info.token, info.name);
        self.check_package(&token)?;
        match self.owners.insert(token.clone(), info) {
            None => {
                let unions = std::mem::take(&mut self.unions);
                let definition = described(define(self)?, info.docs, None);
                self.unions = unions;
                self.types.insert(token.clone(), definition);
            }
            Some(other) if std::ptr::eq(other, info) => {}
            Some(other) => {
                let [one, other] = [other, info].map(|it| format!("`{}::{}`", it.module, it.name));
                let error = duplicate(&token);
                return Err(Error::new(format!("{error}. They are {one} and {other}")));
            }
        }
        Ok(json!({"$ref": link("types", &token)}))
    }

    /// A reference to a resource of a generated SDK. It needs the version of that SDK's package.
    fn resource_link(&mut self, resource: &ResourceShape) -> String {
        let mut dependency = json!({"name": resource.plugin});
        let (name, version) = match resource.parameterization {
            Some((name, version, value)) => {
                let value = BASE64_STANDARD.encode(value);
                dependency["parameterization"] =
                    json!({"name": name, "version": version, "value": value});
                (name, version)
            }
            None => (resource.plugin, resource.version),
        };
        let fragment = match resource.token.starts_with("pulumi:providers:") {
            true => "#/provider".to_owned(),
            false => link("resources", resource.token),
        };
        if name == self.package {
            return fragment;
        }
        if version.is_empty() {
            return ANY.into();
        }
        for (key, value) in [
            ("version", resource.version),
            ("downloadURL", resource.download_url),
        ] {
            if !value.is_empty() {
                dependency[key] = value.into();
            }
        }
        self.dependencies.insert((name, version), dependency);
        format!("/{name}/v{version}/schema.json{fragment}")
    }
}

fn enumeration(shape: &EnumShape) -> Json {
    let values = shape.variants.iter().map(|it| {
        described(
            json!({"name": it.name, "value": it.value}),
            it.docs,
            it.deprecated,
        )
    });
    json!({"type": "string", "enum": values.collect::<Json>()})
}

fn describe_input(property: &mut Json, field: &FieldShape) {
    if field.replace {
        // `replaceOnChanges` would have SDKs overrule the provider's own diff.
        property["willReplaceOnChanges"] = true.into();
    }
    // A schema holds only the default of a scalar, and must not publish that of a secret.
    let is_scalar = matches!(
        field.shape.unwrapped(),
        Shape::Bool | Shape::Integer(..) | Shape::Number | Shape::String | Shape::Enum(_)
    );
    let default = field.default_value().filter(|_| is_scalar && !field.secret);
    if !field.env.is_empty() {
        // With `defaultInfo`, an SDK would copy the variable into the stack, credentials too.
        let docs = property
            .get("description")
            .and_then(Json::as_str)
            .unwrap_or_default();
        let names = field.env.join("` or `");
        let text = format!("{docs}\n\nIf it is left out, the variable `{names}` gives it.");
        property["description"] = text.trim().into();
    } else if let Some(Ok(default)) = default.map(|value| value.to_json()) {
        property["default"] = default;
    }
}
