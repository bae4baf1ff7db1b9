//! Checks inputs against the document and the table of facts. No reason quotes a value.

use pulumi_provider::{Failure, Properties, PropertyPath, Segment, Value};
use regex_lite::Regex;

use super::{AUTONAMED, address};
use crate::discovery::{Kind, Shape, sdk_name};
use crate::knowledge::{Fact, RFC_1035};
use crate::values;

/// Everything that is wrong. It also drops nulls, and writes 64-bit integers as text, as Compute does.
pub fn validate(kind: &Kind, inputs: &mut Properties) -> Vec<Failure> {
    let mut walk = Walk {
        kind,
        failures: Vec::new(),
    };
    let mut body = Properties::new();
    for (name, mut value) in std::mem::take(inputs) {
        let path = values::path(&name);
        if kind.is_scope(&name) {
            walk.scope(&name, &value);
        } else if let Some(shape) = kind.parameter(&name) {
            walk.value(&path, shape, &mut value);
        } else if name == "name" && kind.is_numbered() {
            // An import's program has the number, which is no input.
            if (value.unwrapped().as_str()).is_some_and(|it| it.parse::<u64>().is_err()) {
                walk.fail(&path, "is a number that Compute chooses: use `shortName`");
            }
            continue;
        } else if name != AUTONAMED {
            body.insert(name, value);
            continue;
        }
        inputs.insert(name, value);
    }
    walk.object(&PropertyPath::default(), kind.shape, &mut body);
    inputs.append(&mut body);

    let parameters = kind.insert.query().filter(|(_, shape)| shape.required);
    let required = (kind.insert.variables())
        .chain(parameters.map(|(name, _)| name.clone()))
        .chain((!kind.is_numbered()).then(|| "name".into()));
    for name in required.filter(|name| !inputs.contains_key(name)) {
        walk.fail(&values::path(&name), address::missing(&name));
    }
    if let Some(id) = values::text(inputs, "requestId")
        && !uuid::Uuid::try_parse(id).is_ok_and(|id| !id.is_nil())
    {
        walk.fail(
            &values::path("requestId"),
            "must be a UUID that is not all zeros",
        );
    }
    walk.failures
}

struct Walk<'a> {
    kind: &'a Kind<'a>,
    failures: Vec<Failure>,
}

impl Walk<'_> {
    fn fail(&mut self, path: &PropertyPath, reason: impl Into<String>) {
        self.failures.push(Failure::new(path.clone(), reason));
    }

    fn scope(&mut self, name: &str, value: &Value) {
        let path = values::path(name);
        match value.unwrapped() {
            Value::Unknown => {}
            Value::String(text) if !address::is_plain(text) => {
                self.fail(&path, "is not a valid name")
            }
            Value::String(text) => {
                if let Some(shape) = self.kind.insert.parameters.get(name) {
                    self.text(&path, shape, text);
                }
            }
            other => self.fail(&path, format!("must be a string, not {}", other.kind())),
        }
    }

    fn object(&mut self, path: &PropertyPath, shape: &Shape, fields: &mut Properties) {
        fields.retain(|_, value| *value.unwrapped() != Value::Null);
        let at = |key: &str| path.join(Segment::Key(key.into()));
        for (key, value) in fields.iter_mut() {
            match (shape.property(key), &shape.additional_properties) {
                (Some((api, _)), _) if sdk_name(api) != *key => {
                    self.fail(&at(key), format!("is written `{}`", sdk_name(api)));
                }
                (Some((api, shape)), _) if shape.is_input(api) => {
                    self.value(&at(key), shape, value)
                }
                (Some(_), _) => self.fail(&at(key), "is set by Compute, and is not an input"),
                (None, Some(shape)) => self.value(&at(key), shape, value),
                (None, None) => {
                    let document = self.kind.document;
                    let reason = format!(
                        "is not a property in Compute {} (revision {})",
                        document.version, document.revision
                    );
                    self.fail(&at(key), reason);
                }
            }
        }
        // An unknown may turn out to be unset, so it breaks no rule yet.
        let known = |key: &str| {
            fields
                .get(key)
                .map(Value::unwrapped)
                .filter(|it| **it != Value::Unknown)
        };
        for (key, property) in &shape.properties {
            for fact in &property.facts {
                let items = known(key).and_then(Value::as_list).unwrap_or_default();
                let reason = match fact {
                    Fact::Required if !fields.contains_key(key) => "is required".into(),
                    Fact::Excludes(other) if known(key).and(known(other)).is_some() => {
                        format!("cannot be given together with `{other}`")
                    }
                    Fact::AtMostOne if items.len() > 1 => "can hold only one item".into(),
                    Fact::OneLacks(field) if !items.is_empty() && !one_may_lack(items, field) => {
                        format!("exactly one item must leave `{field}` unset")
                    }
                    _ => continue,
                };
                self.fail(&at(key), reason);
            }
        }
    }

    fn value(&mut self, path: &PropertyPath, shape: &Shape, value: &mut Value) {
        let shape = self.kind.document.resolve(shape);
        let whole = value.as_i64();
        match (shape.kind.as_str(), &mut *value) {
            (_, Value::Secret(inner)) => {
                // The keys of a secret are secret too.
                let before = self.failures.len();
                self.value(path, shape, inner);
                for failure in &mut self.failures[before..] {
                    if shape.additional_properties.is_some() {
                        failure.path = path.clone();
                    }
                }
            }
            (_, Value::Unknown) | ("any", _) => {}
            ("boolean", Value::Bool(_)) | ("number", Value::Number(_)) => {}
            ("object", Value::Object(fields)) => self.object(path, shape, fields),
            ("array", Value::List(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if let Some(each) = &shape.items {
                        self.value(&path.join(Segment::Index(index)), each, item);
                    }
                }
            }
            ("string", Value::String(text)) => self.text(path, shape, text),
            ("integer", Value::Number(number)) => self.integer(path, shape, &number.to_string()),
            ("string", Value::Number(number))
                if whole.is_some() && shape.format.ends_with("int64") =>
            {
                *value = number.to_string().into();
                self.value(path, shape, value);
            }
            (kind, other) => {
                let wanted = match kind {
                    "array" => "a list".into(),
                    "integer" | "object" => format!("an {kind}"),
                    _ => format!("a {kind}"),
                };
                self.fail(path, format!("must be {wanted}, not {}", other.kind()));
            }
        }
    }

    fn text(&mut self, path: &PropertyPath, shape: &Shape, text: &str) {
        if !shape.choices.is_empty() && !shape.choices.iter().any(|choice| choice == text) {
            self.fail(path, format!("must be one of {}", shape.choices.join(", ")));
        }
        if shape.format.ends_with("int64") {
            self.integer(path, shape, text);
        }
        let known = |fact: &Fact| match *fact {
            Fact::Pattern(pattern, words) => Some((pattern, format!("must be {words}"))),
            _ => None,
        };
        let rule = shape.facts.iter().copied().find_map(known).or_else(|| {
            let pattern = shape.pattern.as_deref()?;
            let usual = known(&RFC_1035).filter(|(usual, _)| *usual == pattern);
            usual.or(Some((pattern, format!("must match `{pattern}`"))))
        });
        // Compute is the judge of a pattern that is beyond this library.
        if let Some((pattern, reason)) = rule
            && Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| !regex.is_match(text))
        {
            self.fail(path, reason);
        }
    }

    fn integer(&mut self, path: &PropertyPath, shape: &Shape, text: &str) {
        let (least, most): (i128, i128) = match shape.format.as_str() {
            "int32" => (i32::MIN.into(), i32::MAX.into()),
            "uint32" => (0, u32::MAX.into()),
            "uint64" => (0, u64::MAX.into()),
            _ => (i64::MIN.into(), i64::MAX.into()),
        };
        if !text
            .parse()
            .is_ok_and(|n: i128| (least..=most).contains(&n))
        {
            self.fail(
                path,
                format!("must be a whole number from {least} to {most}"),
            );
        }
    }
}

/// Whether exactly one item lacks a field, for some value of what is unknown.
fn one_may_lack(items: &[Value], field: &str) -> bool {
    let fields = items.iter().map(|item| match item.unwrapped() {
        Value::Object(fields) => fields.get(field).map(Value::unwrapped),
        other => Some(other),
    });
    match fields.clone().filter(Option::is_none).count() {
        0 => fields.flatten().any(|field| *field == Value::Unknown),
        lacking => lacking == 1,
    }
}
