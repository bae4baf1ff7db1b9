//! Object and enum types. Each schema has one type for inputs and another for outputs.

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;
use serde_json::{Map, Value as Json, json};

use crate::discovery::{Document, Shape, capitalized, sdk_name};
use crate::knowledge::Fact;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Input,
    Output,
}

/// The properties of an object.
#[derive(Default)]
pub struct Fields {
    pub properties: Map<String, Json>,
    pub required: BTreeSet<String>,
}

impl Fields {
    pub fn add(&mut self, name: &str, spec: Json, required: bool) {
        self.properties.insert(name.to_owned(), spec);
        self.required.extend(required.then(|| name.to_owned()));
    }

    pub fn into_object(self, description: &str) -> Json {
        let mut spec = json!({"type": "object", "required": self.required});
        spec["properties"] = self.properties.into();
        if !description.is_empty() {
            spec["description"] = description.into();
        }
        spec
    }
}

pub fn is_required(input: &Shape) -> bool {
    input.description.starts_with("Required.")
}

/// The types of one document that something has referred to.
pub struct Types<'a> {
    document: &'a Document,
    made: Map<String, Json>,
}

impl<'a> Types<'a> {
    pub fn new(document: &'a Document) -> Self {
        let made = Map::new();
        Types { document, made }
    }

    pub fn finish(self) -> Map<String, Json> {
        self.made
    }

    /// Every output is required, as in `google-native`, though a reply leaves out what is not set.
    pub fn properties(&mut self, owner: &str, shape: &Shape, direction: Direction) -> Fields {
        let mut fields = Fields::default();
        for (api, property) in &shape.properties {
            let (present, required) = match direction {
                Direction::Input => (property.is_input(api), is_required(property)),
                Direction::Output => (api != "id", true),
            };
            if present {
                let name = sdk_name(api);
                let spec = self.property(owner, &name, property, direction);
                fields.add(&name, spec, required);
            }
        }
        fields
    }

    pub fn property(
        &mut self,
        owner: &str,
        name: &str,
        shape: &Shape,
        direction: Direction,
    ) -> Json {
        let mut spec = self.of(owner, name, shape, direction);
        if !shape.description.is_empty() {
            spec["description"] = shape.description.as_str().into();
        }
        if shape.deprecated {
            spec["deprecationMessage"] = "Google has deprecated this property.".into();
        }
        if shape.is(&Fact::Secret) {
            spec["secret"] = true.into();
        }
        spec
    }

    /// The type of the property `name` of `owner`.
    pub fn of(&mut self, owner: &str, name: &str, shape: &Shape, direction: Direction) -> Json {
        let inline = format!("{owner}{}", capitalized(name));
        if let Some(items) = &shape.items {
            let items = self.of(owner, &format!("{name}Item"), items, direction);
            json!({"type": "array", "items": items})
        } else if let Some(schema) = &shape.reference {
            self.object(schema, self.document.resolve(shape), direction)
        } else if !shape.properties.is_empty() {
            self.object(&inline, shape, direction)
        } else if let Some(values) = &shape.additional_properties {
            let values = match values.kind.as_str() {
                "string" => json!({"type": "string"}),
                _ => self.of(owner, name, values, direction),
            };
            json!({"type": "object", "additionalProperties": values})
        } else if !shape.choices.is_empty() && direction == Direction::Input {
            self.choice(inline, shape)
        } else if ["any", "object"].contains(&shape.kind.as_str()) {
            json!({"$ref": "pulumi.json#/Any"})
        } else {
            json!({"type": shape.kind})
        }
    }

    fn object(&mut self, name: &str, shape: &Shape, direction: Direction) -> Json {
        let token = self.document.token(&match direction {
            Direction::Input => name.to_owned(),
            Direction::Output => format!("{name}Response"),
        });
        if !self.made.contains_key(&token) {
            // The place is taken first, because a type may refer to itself.
            self.made.insert(token.clone(), Json::Null);
            let fields = self.properties(name, shape, direction);
            self.made[&token] = fields.into_object(&shape.description);
        }
        reference(&token)
    }

    fn choice(&mut self, mut name: String, shape: &Shape) -> Json {
        if self.document.schemas.contains_key(&name) {
            name += "Enum";
        }
        let token = self.document.token(&name);
        let spec = (self.made.entry(&token)).or_insert_with(
            || json!({"type": "string", "description": shape.description, "enum": []}),
        );
        // Two properties can give one name, and then the type has the members of both.
        if let Some(members) = spec["enum"].as_array_mut() {
            for (index, value) in shape.choices.iter().enumerate() {
                if members.iter().all(|member| member["value"] != *value) {
                    let description = shape
                        .enum_descriptions
                        .get(index)
                        .map_or("", String::as_str);
                    let name = value.to_upper_camel_case();
                    members.push(json!({"name": name, "value": value, "description": description}));
                }
            }
        }
        reference(&token)
    }
}

fn reference(token: &str) -> Json {
    json!({"$ref": format!("#/types/{}", token.replace('/', "%2F"))})
}
