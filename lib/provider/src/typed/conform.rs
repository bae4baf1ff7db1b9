//! Fills in defaults, and holds what a program gave against a shape.

use super::field::key;
use super::shape::{FieldShape, ObjectShape, Rule, Shape};
use crate::{Failure, Properties, PropertyPath, Segment, Value};

/// Drops nulls, and gives each absent field, at any depth, its variable's value or its default.
pub fn fill(object: &ObjectShape, properties: &mut Properties) {
    properties.retain(|_, value| *value.unwrapped() != Value::Null);
    for field in object.inputs() {
        if !properties.contains_key(field.name)
            && let Some(value) = from_environment(field).or_else(|| field.default.clone())
            && !field.shape.is_nothing(&value)
        {
            properties.insert(field.name.to_owned(), value);
        }
        if let Some(value) = properties.get_mut(field.name) {
            fill_value(&field.shape, value);
        }
    }
}

fn fill_value(shape: &Shape, value: &mut Value) {
    match (shape, value) {
        (_, Value::Secret(inner)) => fill_value(shape, inner),
        (Shape::Object(object), Value::Object(fields)) => fill(object(), fields),
        (Shape::List(item), Value::List(items)) => {
            items.iter_mut().for_each(|value| fill_value(item, value));
        }
        (Shape::Map(item), Value::Object(entries)) => {
            entries.retain(|_, value| matches!(**item, Shape::Any) || *value != Value::Null);
            (entries.values_mut()).for_each(|value| fill_value(item, value));
        }
        _ => {}
    }
}

fn from_environment(field: &FieldShape) -> Option<Value> {
    let mut texts = field.env.iter().filter_map(|name| std::env::var(name).ok());
    let mut value = Value::String(texts.find(|text| !text.is_empty())?);
    from_text(&field.shape, &mut value);
    Some(value)
}

/// Reads a string as JSON wherever the shape wants something else, since a stack's configuration
/// and the environment have only strings. Text that is not JSON stays, to be refused by its type.
pub fn from_text(shape: &Shape, value: &mut Value) {
    match (shape, &mut *value) {
        (Shape::Any | Shape::String | Shape::Enum(_), _) => {}
        (_, Value::Secret(inner)) => from_text(shape, inner),
        (_, Value::String(text)) => {
            let json = serde_json::from_str(text).ok();
            if let Some(parsed) = json.and_then(|json| Value::from_json(json).ok())
                && shape.admits(&parsed)
            {
                *value = parsed;
                from_text(shape, value);
            }
        }
        (Shape::Object(object), Value::Object(fields)) => fields_from_text(object(), fields),
        (_, Value::List(items)) => items.iter_mut().for_each(|v| from_text(shape.item(), v)),
        (_, Value::Object(map)) => map.values_mut().for_each(|v| from_text(shape.item(), v)),
        _ => {}
    }
}

pub fn fields_from_text(object: &ObjectShape, properties: &mut Properties) {
    for field in &object.fields {
        if let Some(value) = properties.get_mut(field.name) {
            from_text(&field.shape, value);
        }
    }
}

/// What is wrong with some properties, and what is deprecated among them.
#[derive(Default)]
pub struct Findings {
    pub failures: Vec<Failure>,
    pub warnings: Vec<String>,
    path: PropertyPath,
    in_secret: bool,
}

pub fn validate(object: &ObjectShape, properties: &Properties) -> Findings {
    let mut findings = Findings::default();
    findings.object(object, properties);
    findings
}

impl Findings {
    fn fail(&mut self, reason: impl Into<String>) {
        self.failures.push(Failure::new(self.path.clone(), reason));
    }

    fn at(&mut self, segment: Segment, visit: impl FnOnce(&mut Findings)) {
        self.path.0.push(segment);
        visit(self);
        self.path.0.pop();
    }

    fn object(&mut self, object: &ObjectShape, properties: &Properties) {
        let before = self.failures.len();
        for name in properties.keys() {
            if object.field(name).is_none() {
                self.at(key(name), |this| this.fail(no_such_field(object, name)));
            }
        }
        for field in &object.fields {
            self.at(key(field.name), |this| {
                this.field(field, properties.get(field.name));
            });
        }
        for rule in &object.rules {
            self.apply(*rule, &Value::Object(properties.clone()), before);
        }
    }

    fn field(&mut self, field: &FieldShape, value: Option<&Value>) {
        let Some(value) = value.filter(|value| *value.unwrapped() != Value::Null) else {
            if !field.optional && !field.read_only && field.default.is_none() {
                self.fail(missing(field));
            }
            return;
        };
        if field.read_only {
            return self.fail("is an output, which only the cloud sets");
        }
        if let Some(why) = field.deprecated
            && field.default.as_ref() != Some(value)
        {
            let warning = format!("`{}` is deprecated: {why}", self.path);
            self.warnings.push(warning);
        }
        let before = self.failures.len();
        self.value(&field.shape, value);
        if let Some(rule) = field.rule {
            self.apply(rule, value, before);
        }
    }

    /// Runs a rule, if the value is known and has had no failure since `before`.
    fn apply(&mut self, rule: Rule, value: &Value, before: usize) {
        if self.failures.len() == before
            && !value.contains_unknown()
            && let Err(reason) = rule(value.clone().revealed())
        {
            self.fail(reason);
        }
    }

    fn value(&mut self, shape: &Shape, value: &Value) {
        match (shape, value) {
            (_, Value::Unknown) | (Shape::Any, _) => {}
            (_, Value::Secret(_) | Value::Output(_)) => {
                let outer = std::mem::replace(&mut self.in_secret, true);
                self.value(shape, value.unwrapped());
                self.in_secret = outer;
            }
            (Shape::Object(object), Value::Object(fields)) => self.object(object(), fields),
            (Shape::List(item), Value::List(items)) => {
                for (index, value) in items.iter().enumerate() {
                    self.at(Segment::Index(index), |this| this.value(item, value));
                }
            }
            (Shape::Map(item), Value::Object(entries)) => {
                for (name, value) in entries {
                    let step = if self.in_secret {
                        Segment::Each
                    } else {
                        key(name)
                    };
                    self.at(step, |this| this.value(item, value));
                }
            }
            (Shape::Enum(listed), Value::String(text)) => {
                match listed.variants.iter().find(|variant| variant.value == text) {
                    None if !listed.open => self.fail(listed.choices()),
                    variant => self.warnings.extend(variant.and_then(|variant| {
                        let (path, why) = (&self.path, variant.deprecated?);
                        Some(format!("the value of `{path}` is deprecated: {why}"))
                    })),
                }
            }
            (Shape::Integer(least, most), _) => {
                if !value
                    .as_i64()
                    .is_some_and(|n| (*least..=*most).contains(&n))
                {
                    self.fail(shape.mismatch(value));
                }
            }
            _ if shape.admits(value) => {}
            _ => self.fail(shape.mismatch(value)),
        }
    }
}

/// Why a field cannot be left out.
pub fn missing(field: &FieldShape) -> String {
    match field.env {
        [] => "is required".to_owned(),
        names => format!("is required: set it, or {}", names.join(" or ")),
    }
}

fn no_such_field(object: &ObjectShape, name: &str) -> String {
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let mut names = object.fields.iter().map(|field| field.name);
    match names.find(|known| letters(known) == letters(name)) {
        Some(known) => format!("is not a property that this provider has; write `{known}`"),
        None => "is not a property that this provider has or supports".to_owned(),
    }
}
