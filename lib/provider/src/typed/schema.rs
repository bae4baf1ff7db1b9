//! Writes shapes as a package's schema.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value as Json, json};

use super::shape::{EnumShape, FieldShape, ObjectShape, Shape};
use crate::{Error, Result};

/// A type's whole token. Its author may have left out the package, or all of it.
pub fn token(package: &str, given: Option<&str>, name: &str) -> String {
    match given {
        Some(token) if token.matches(':').count() == 2 => token.to_owned(),
        Some(token) => format!("{package}:{token}"),
        None => format!("{package}:index:{name}"),
    }
}

/// Collects the named types that the resources and functions of a package reach.
pub struct Writer<'a> {
    package: &'a str,
    pub types: Map<String, Json>,
    /// The address of the shape that has each token.
    owners: BTreeMap<String, usize>,
}

impl<'a> Writer<'a> {
    pub fn new(package: &'a str) -> Writer<'a> {
        Writer {
            package,
            types: Map::new(),
            owners: BTreeMap::new(),
        }
    }

    pub fn resource(&mut self, inputs: &ObjectShape, state: &ObjectShape) -> Result<Json> {
        for field in &state.fields {
            if let Some(name) = (field.derived_from.iter()).find(|n| inputs.field(n).is_none()) {
                let (state, field, inputs) = (state.name, field.name, inputs.name);
                return Err(Error::new(format!(
                    "`{field}` of `{state}` is derived from `{name}`, but `{inputs}` has no such wire name"
                )));
            }
        }
        let mut settable = self.properties(inputs, true)?;
        settable.retain(|name, _| inputs.inputs().any(|field| field.name == name));
        let mut resource = json!({
            "type": "object",
            "inputProperties": settable,
            "requiredInputs": names(inputs, FieldShape::is_required),
            "properties": self.properties(state, false)?,
            "required": names(state, is_always_there),
        });
        describe(&mut resource, state.docs, state.deprecated);
        Ok(resource)
    }

    pub fn function(&mut self, args: &ObjectShape, output: &ObjectShape) -> Result<Json> {
        let mut function = json!({
            "inputs": self.object(args)?,
            "outputs": {
                "type": "object",
                "properties": self.properties(output, false)?,
                "required": names(output, is_always_there),
            },
        });
        describe(&mut function, args.docs, args.deprecated);
        Ok(function)
    }

    /// The schema's `config` and its `provider`.
    pub fn config(&mut self, config: &ObjectShape) -> Result<(Json, Json)> {
        let variables = self.properties(config, true)?;
        let required = names(config, FieldShape::is_required);
        let mut provider = json!({
            "type": "object",
            "inputProperties": variables,
            "requiredInputs": required,
        });
        if !config.fields.is_empty() {
            describe(&mut provider, config.docs, None);
        }
        Ok((
            json!({"variables": variables, "defaults": required}),
            provider,
        ))
    }

    fn object(&mut self, object: &ObjectShape) -> Result<Json> {
        Ok(json!({
            "type": "object",
            "properties": self.properties(object, true)?,
            "required": names(object, FieldShape::is_required),
        }))
    }

    fn properties(&mut self, object: &ObjectShape, inputs: bool) -> Result<Map<String, Json>> {
        let mut properties = Map::new();
        for field in &object.fields {
            let mut property = self.reference(&field.shape)?;
            describe(&mut property, field.docs, field.deprecated);
            if field.secret {
                property["secret"] = true.into();
            }
            if inputs {
                describe_input(&mut property, field)?;
            }
            if properties.insert(field.name.to_owned(), property).is_some() {
                let (object, field) = (object.name, field.name);
                let reason = format!("`{object}` has `{field}` twice, once through `flatten`");
                return Err(Error::new(reason));
            }
        }
        Ok(properties)
    }

    fn reference(&mut self, shape: &Shape) -> Result<Json> {
        let token = match shape {
            Shape::Bool => return Ok(json!({"type": "boolean"})),
            Shape::Integer(..) => return Ok(json!({"type": "integer"})),
            Shape::Number => return Ok(json!({"type": "number"})),
            Shape::String => return Ok(json!({"type": "string"})),
            Shape::Any => return Ok(json!({"$ref": "pulumi.json#/Any"})),
            Shape::Archive => return Ok(json!({"$ref": "pulumi.json#/Archive"})),
            Shape::Asset | Shape::AssetOrArchive => {
                return Ok(json!({"$ref": "pulumi.json#/Asset"}));
            }
            Shape::List(item) => {
                return Ok(json!({"type": "array", "items": self.reference(item)?}));
            }
            Shape::Map(item) => {
                return Ok(
                    json!({"type": "object", "additionalProperties": self.reference(item)?}),
                );
            }
            Shape::Object(object) => {
                let object = object();
                let token = token(self.package, object.token, object.name);
                if self.claim(&token, object)? {
                    let mut definition = self.object(object)?;
                    describe(&mut definition, object.docs, None);
                    self.types.insert(token.clone(), definition);
                }
                token
            }
            Shape::Enum(listed) => {
                let token = token(self.package, listed.token, listed.name);
                if self.claim(&token, *listed)? {
                    self.types.insert(token.clone(), enumeration(listed));
                }
                token
            }
        };
        Ok(json!({"$ref": format!("#/types/{}", token.replace('/', "%2F"))}))
    }

    /// Whether the token is new.
    fn claim<T>(&mut self, token: &str, shape: &'static T) -> Result<bool> {
        let address = std::ptr::from_ref(shape).addr();
        match self.owners.insert(token.to_owned(), address) {
            Some(other) if other != address => Err(twice(token)),
            earlier => Ok(earlier.is_none()),
        }
    }
}

pub fn twice(token: &str) -> Error {
    Error::new(format!(
        "two types have the token `{token}`: give one another with `#[pulumi(token = \"..\")]`"
    ))
}

fn is_always_there(field: &FieldShape) -> bool {
    !field.optional && !field.write_only
}

fn names(object: &ObjectShape, wanted: fn(&FieldShape) -> bool) -> BTreeSet<&'static str> {
    let fields = object.fields.iter().filter(|field| wanted(field));
    fields.map(|field| field.name).collect()
}

fn enumeration(listed: &EnumShape) -> Json {
    let values = listed.variants.iter().map(|variant| {
        let mut value = json!({"name": variant.name, "value": variant.value});
        describe(&mut value, variant.docs, variant.deprecated);
        value
    });
    let mut definition = json!({"type": "string", "enum": values.collect::<Json>()});
    describe(&mut definition, listed.docs, None);
    definition
}

fn describe(item: &mut Json, docs: &str, deprecated: Option<&str>) {
    // A doc comment has a space after its slashes.
    let lines = docs
        .lines()
        .map(|line| line.strip_prefix(' ').unwrap_or(line));
    let text = lines.collect::<Vec<_>>().join("\n");
    if !text.trim().is_empty() {
        item["description"] = text.trim().into();
    }
    if let Some(why) = deprecated {
        item["deprecationMessage"] = why.into();
    }
}

fn describe_input(property: &mut Json, field: &FieldShape) -> Result<()> {
    if field.replace {
        // `replaceOnChanges` would have SDKs overrule the provider's own diff.
        property["willReplaceOnChanges"] = true.into();
    }
    let is_scalar = matches!(
        field.shape,
        Shape::Bool | Shape::Integer(..) | Shape::Number | Shape::String | Shape::Enum(_)
    );
    if !field.env.is_empty() {
        // With `defaultInfo`, an SDK would copy the variable into the stack, credentials too.
        let said = property["description"].as_str().unwrap_or_default();
        let names = field.env.join("` or `");
        let text = format!("{said}\n\nIf it is left out, the variable `{names}` gives it.");
        property["description"] = text.trim().into();
    } else if let Some(default) = field
        .default
        .as_ref()
        .filter(|_| is_scalar && !field.secret)
    {
        property["default"] = default.to_json()?;
    }
    Ok(())
}
