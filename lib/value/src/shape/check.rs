//! Checks all that is known of a value against its shape, and collects what is wrong.

use super::{FieldShape, ObjectShape, Rule, Shape, UnionShape};
use crate::{Properties, PropertyPath, Segment, Urn, Value};

/// Where a value lies in the whole.
#[derive(Clone, Default)]
pub struct Position {
    pub path: PropertyPath,
    /// Whether it is a secret, or lies inside one.
    pub secret: bool,
}

impl Position {
    fn join(&self, segment: Segment) -> Position {
        let (path, secret) = (self.path.join(segment), self.secret);
        Position { path, secret }
    }

    pub fn field(&self, field: &FieldShape) -> Position {
        self.join(Segment::Key(field.name.to_owned()))
    }

    /// The position of a union's tag.
    pub fn tag(&self, name: &str) -> Position {
        self.join(Segment::Key(name.to_owned()))
    }

    pub fn index(&self, index: usize) -> Position {
        self.join(Segment::Index(index))
    }

    /// The position of a map's entry. The keys in a secret are secret too, so they show as `*`.
    pub fn key(&self, key: &str) -> Position {
        match self.secret {
            true => self.join(Segment::Each),
            false => self.join(Segment::Key(key.to_owned())),
        }
    }
}

/// What is wrong with one value. Only a reason from a [`Rule`] can quote the value.
pub struct Problem {
    pub path: PropertyPath,
    pub reason: String,
    /// The field, if the problem is that it was left out.
    pub missing: Option<&'static FieldShape>,
}

/// Collects the problems of values, and warnings of what is deprecated in them.
#[derive(Default)]
pub struct Checker {
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    /// Whether an object may have keys that its shape lacks, as one from a newer program may.
    pub allow_extra_keys: bool,
    pub skip_rules: bool,
}

impl Checker {
    pub fn fail(&mut self, at: &Position, reason: impl Into<String>) {
        self.problems.push(Problem {
            path: at.path.clone(),
            reason: reason.into(),
            missing: None,
        });
    }

    pub fn missing(&mut self, at: &Position, field: &'static FieldShape) {
        self.problems.push(Problem {
            path: at.path.clone(),
            reason: field.missing(),
            missing: Some(field),
        });
    }

    /// Refuses the keys that the object lacks: whoever gave one believes that it has an effect.
    pub fn keys<'k>(
        &mut self,
        at: &Position,
        object: &ObjectShape,
        keys: impl Iterator<Item = &'k String>,
    ) {
        let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        for key in keys {
            // Pulumi reserves the names that begin with two underscores.
            if self.allow_extra_keys || key.starts_with("__") || object.field(key).is_some() {
                continue;
            }
            let mut names = object.fields.iter().map(|field| field.name);
            let hint = names.find(|name| letters(name) == letters(key));
            let hint = hint.map_or(String::new(), |name| format!("; write `{name}`"));
            let tag = object.fields.first().filter(|_| !at.secret);
            let when =
                tag.and_then(|it| Some(format!(" when `{}` is `{}`", it.name, it.constant?)));
            let when = when.unwrap_or_default();
            self.fail(
                &at.key(key),
                format!("is not a property that can be set{when}{hint}"),
            );
        }
    }

    /// The position of the member that a value is. An unknown tag gives none, and is no problem.
    pub fn member(&mut self, at: &Position, union: &UnionShape, value: &Value) -> Option<usize> {
        match union.pick(value) {
            Ok(position) => return Some(position),
            Err(_) if union.tag_of(value) == Some(&Value::Unknown) => {}
            Err(why) => self.fail(&why.tag.map_or(at.clone(), |tag| at.tag(tag)), why.reason),
        }
        None
    }

    pub fn object(&mut self, at: &Position, object: &'static ObjectShape, given: &Properties) {
        let before = self.problems.len();
        self.keys(at, object, given.keys());
        for field in &object.fields {
            self.field(&at.field(field), field, given.get(field.name));
        }
        for rule in &object.rules {
            self.apply(at, *rule, &Value::Object(given.clone()), before);
        }
    }

    fn field(&mut self, at: &Position, field: &'static FieldShape, value: Option<&Value>) {
        let Some(value) = value.filter(|value| *value.unwrapped() != Value::Null) else {
            if !field.optional && !field.read_only && field.default.is_none() {
                self.missing(at, field);
            }
            return;
        };
        if field.read_only {
            return self.fail(at, "is an output, which only the cloud sets");
        }
        if let Some(why) = field.deprecated
            && field.default_value().as_ref() != Some(value)
        {
            let what = field.constant.map_or("", |_| "the value of ");
            (self.warnings).push(format!("{what}`{}` is deprecated: {why}", at.path));
        }
        let before = self.problems.len();
        self.value(at, &field.shape, value);
        if let Some(rule) = field.rule {
            self.apply(at, rule, value, before);
        }
    }

    /// Runs a rule, if the value is known and has had no problem since `before`.
    fn apply(&mut self, at: &Position, rule: Rule, value: &Value, before: usize) {
        if self.skip_rules || self.problems.len() > before || value.contains_unknown() {
            return;
        }
        let value = value.clone();
        if let Err(reason) = rule(if at.secret {
            value.into_secret()
        } else {
            value
        }) {
            self.fail(at, reason);
        }
    }

    pub fn value(&mut self, at: &Position, shape: &Shape, value: &Value) {
        match (shape, value) {
            (_, Value::Unknown) | (Shape::Optional(_), Value::Null) => {}
            (_, Value::Secret(inner)) => {
                let (path, secret) = (at.path.clone(), true);
                self.value(&Position { path, secret }, shape, inner);
            }
            (_, Value::Output(output)) => self.value(at, shape, &output.value),
            (Shape::Optional(inner), _) => self.value(at, inner, value),
            (Shape::Output(inner, rule), _) => {
                let before = self.problems.len();
                self.value(at, inner, value);
                self.apply(at, *rule, value, before);
            }
            (Shape::Object(object), Value::Object(fields)) => self.object(at, object(), fields),
            (Shape::Union(union), _) => {
                if let Some(position) = self.member(at, union, value) {
                    let (member, mut at) = (&union.members[position], at.clone());
                    let tag = union.tag.and_then(|tag| value.as_object()?.get(tag));
                    at.secret |= member.secret || tag.is_some_and(Value::contains_secret);
                    self.value(&at, &(member.shape)(), value);
                }
            }
            (Shape::List(item), Value::List(items)) => {
                for (index, value) in items.iter().enumerate() {
                    self.value(&at.index(index), item, value);
                }
            }
            (Shape::Map(item), Value::Object(entries)) => {
                for (key, value) in entries {
                    self.value(&at.key(key), item, value);
                }
            }
            (Shape::Enum(it), Value::String(text)) => {
                match it.variants.iter().find(|variant| variant.value == text) {
                    None if !it.open => self.fail(at, shape.mismatch(value)),
                    variant => self.warnings.extend(variant.and_then(|variant| {
                        let (path, why) = (&at.path, variant.deprecated?);
                        Some(format!("the value of `{path}` is deprecated: {why}"))
                    })),
                }
            }
            (Shape::Resource(it), Value::Resource(reference)) => {
                let found = Urn::parse(&reference.urn).map_or("", |urn| urn.token());
                if found != it.token && !it.aliases.contains(&found) {
                    self.fail(at, format!("must be a {}, not a {found}", it.token));
                }
            }
            (Shape::Integer(least, most), _) => {
                if !(value.as_i64()).is_some_and(|n| (*least..=*most).contains(&n)) {
                    self.fail(at, shape.mismatch(value));
                }
            }
            _ if shape.admits(value) => {}
            _ => self.fail(at, shape.mismatch(value)),
        }
    }
}
