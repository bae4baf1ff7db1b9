//! Makes outputs: what the program gave where the types agree, and made-up values elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use pulumi_schema::{Property, Type, Union};
use pulumi_value::{Archive, Asset, Properties, Value};

use crate::samples::{self, Seed};
use crate::shape::{Fields, Shape, Typed, is_secret, is_set};

/// How many values one made-up property gets before its optional parts are left out. Some schemas
/// unroll a recursion into types that would have millions.
const SOFT_LIMIT: usize = 300;

/// Past these limits on its values and its depth, required parts are left out too.
const HARD_LIMIT: usize = 3000;
const MAX_DEPTH: usize = 24;

/// The length of a made-up list of strings, of which programs often take several, as with zones.
const STRINGS: usize = 3;

#[derive(Default)]
pub struct Filler<'a> {
    /// Whether made-up values are unknown, as they are before a resource exists.
    pub unknown: bool,
    /// The resource that stands for each type of resource.
    pub references: BTreeMap<&'a str, Value>,
    /// The types of resource that were needed, and were not among the references.
    pub missing: BTreeSet<&'a str>,
    /// The objects that are being made, outermost first.
    open: Vec<&'a [Property]>,
    made: usize,
}

impl<'a> Filler<'a> {
    /// Echoes the properties that are given, and makes up those of the rest that are `wanted`.
    pub fn complete(
        &mut self,
        fields: Fields<'a>,
        given: &Properties,
        seed: Seed,
        wanted: &dyn Fn(&Property) -> bool,
    ) -> Properties {
        let mut result = Properties::new();
        for property in fields.properties {
            let (name, typed) = (&property.name, fields.scope.typed(&property.ty));
            self.made = 0;
            let value = match given.get(name).filter(is_set) {
                Some(value) => self.echo(typed, value, name, seed.and(name)),
                None if wanted(property) => self.property(fields, property, seed),
                None => None,
            };
            result.extend(value.map(|value| (name.clone(), value)));
        }
        result
    }

    fn echo(&mut self, typed: Typed<'a>, given: &Value, name: &str, seed: Seed) -> Option<Value> {
        let value = given.unwrapped();
        let echoed = match (typed.shape(), value) {
            (_, Value::Null) => Value::Null,
            _ if !typed.accepts(value) => self.make(typed, name, seed)?,
            (Shape::Object(fields), Value::Object(given)) => {
                let always_set = |property: &Property| property.required || property.computed;
                self.complete(fields, given, seed, &always_set).into()
            }
            (Shape::List(item), Value::List(items)) => {
                let echoes = items.iter().enumerate().filter_map(|(index, value)| {
                    self.echo(item, value, name, seed.and(&index.to_string()))
                });
                Value::List(echoes.collect())
            }
            (Shape::Map(item), Value::Object(entries)) => {
                // Keys may be secret, so they stay out of the seed.
                let echoes = entries
                    .iter()
                    .enumerate()
                    .filter_map(|(index, (key, value))| {
                        let seed = seed.and(&index.to_string());
                        Some((key.clone(), self.echo(item, value, name, seed)?))
                    });
                Value::Object(echoes.collect())
            }
            (Shape::Union(union), _) => {
                let members: Vec<_> = typed.members_for(union, value).collect();
                match members.as_slice() {
                    [only] => self.echo(*only, value, name, seed)?,
                    _ => value.clone(),
                }
            }
            _ => value.clone(),
        };
        Some(if is_secret(given) {
            echoed.into_secret()
        } else {
            echoed
        })
    }

    fn property(
        &mut self,
        fields: Fields<'a>,
        property: &'a Property,
        seed: Seed,
    ) -> Option<Value> {
        match property.constant.as_ref().or(property.default.as_ref()) {
            Some(fixed) => Some(fixed.to_value()),
            None => {
                let typed = fields.scope.typed(&property.ty);
                let seed = seed.and(&property.name);
                Some(match self.make(typed, &property.name, seed)? {
                    Value::String(text) if property.ty == Type::String => {
                        samples::base64(property, seed).unwrap_or(text).into()
                    }
                    other => other,
                })
            }
        }
    }

    /// Returns a value for the property `name`, or `None` where a recursion or a limit ends it.
    pub fn make(&mut self, typed: Typed<'a>, name: &str, seed: Seed) -> Option<Value> {
        if self.unknown {
            return Some(Value::Unknown);
        }
        self.made += 1;
        Some(match typed.shape() {
            Shape::Boolean => false.into(),
            Shape::Integer | Shape::Number => samples::integer(name, seed).into(),
            Shape::String | Shape::Any => samples::string(name, seed).into(),
            Shape::Asset => Asset::text("sandbox").into(),
            Shape::Archive => Archive::of([("sandbox", Asset::text("sandbox"))]).into(),
            Shape::Enum(choices) => choices.values.first()?.value.to_value(),
            Shape::List(item) => {
                let length = match item.shape() {
                    _ if self.made > SOFT_LIMIT => 0,
                    Shape::String => STRINGS,
                    _ => 1,
                };
                let seeds = (0..length).map(|index| seed.and(&index.to_string()));
                Value::List(
                    seeds
                        .filter_map(|seed| self.make(item, name, seed))
                        .collect(),
                )
            }
            Shape::Map(item) => {
                let entry = (self.made <= SOFT_LIMIT).then(|| self.make(item, name, seed));
                let entry = entry.flatten().map(|value| ("sandbox".to_owned(), value));
                Value::Object(entry.into_iter().collect())
            }
            Shape::Object(fields) => self.object(fields, seed)?.into(),
            Shape::Union(union) => self.member(typed, union, name, seed)?,
            Shape::Resource(token) => {
                if !self.references.contains_key(token) {
                    self.missing.insert(token);
                }
                self.references.get(token)?.clone()
            }
        })
    }

    fn object(&mut self, fields: Fields<'a>, seed: Seed) -> Option<Properties> {
        let is_open = self
            .open
            .iter()
            .any(|open| ptr::eq(*open, fields.properties));
        if is_open || self.made > HARD_LIMIT || self.open.len() >= MAX_DEPTH {
            return None;
        }
        self.open.push(fields.properties);
        let mut object = Properties::new();
        for property in fields.properties {
            // Scalars are cheap, so a large sibling never crowds them out.
            let shape = fields.scope.typed(&property.ty).shape();
            let grows = matches!(shape, Shape::Object(_) | Shape::Union(_));
            if property.required || !grows || self.made <= SOFT_LIMIT {
                let value = self.property(fields, property, seed);
                object.extend(value.map(|value| (property.name.clone(), value)));
            }
        }
        self.open.pop();
        Some(object)
    }

    fn member(&mut self, of: Typed<'a>, union: &'a Union, name: &str, seed: Seed) -> Option<Value> {
        union.members.iter().find_map(|member| {
            let mut value = self.make(of.scope.typed(member), name, seed)?;
            if let (Some(tags), Value::Object(object)) = (&union.discriminator, &mut value)
                && let Some((tag, _)) = tags.mapping.iter().find(|(_, ty)| *ty == member)
            {
                object.insert(tags.property.clone(), tag.as_str().into());
            }
            Some(value)
        })
    }
}
