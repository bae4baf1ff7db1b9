//! Holds messages against the rules that the vendor's descriptors carry as options.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use prost::Message;
use prost_reflect::{
    DescriptorError, DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor,
    ReflectMessage, Value,
};
use regex_lite::Regex;
use yandex_api::operation::{Operation, operation};

type Verdict<T = ()> = Result<T, String>;

pub struct Spec {
    pool: DescriptorPool,
    patterns: Mutex<BTreeMap<String, Regex>>,
}

impl Spec {
    pub fn new(descriptors: &[u8]) -> Result<Spec, DescriptorError> {
        Ok(Spec {
            pool: DescriptorPool::decode(descriptors)?,
            patterns: Mutex::default(),
        })
    }

    pub fn request(&self, path: &str, bytes: &[u8]) -> Verdict {
        let request = self.bytes(self.method(path)?.input(), bytes)?;
        let mask = request.get_field_by_name("update_mask");
        let mask = mask.as_ref().and_then(|mask| mask.as_message());
        let mask = mask.and_then(|mask| mask.transcode_to::<prost_types::FieldMask>().ok());
        for path in mask.unwrap_or_default().paths {
            let mut at = Some(request.descriptor());
            for name in path.split('.') {
                let field = at.and_then(|message| message.get_field_by_name(name));
                let field = field.ok_or_else(|| format!("update_mask: no field is {path:?}"))?;
                at = field.kind().as_message().cloned();
            }
        }
        Ok(())
    }

    pub fn reply(&self, path: &str, bytes: &[u8]) -> Verdict {
        self.bytes(self.method(path)?.output(), bytes).map(drop)
    }

    /// Checks that an operation holds the types that the method which started it promises.
    pub fn operation(&self, started_by: &str, operation: &Operation) -> Verdict {
        let promised = self.option(&self.method(started_by)?.options(), "api.operation");
        let promised = promised.as_ref().and_then(Value::as_message);
        let promised = promised.ok_or_else(|| format!("{started_by} starts no operation"))?;
        let response = match &operation.result {
            Some(operation::Result::Response(response)) => Some(response),
            _ => None,
        };
        let metadata = operation.metadata.as_ref();
        for (part, packed) in [("metadata", metadata), ("response", response)] {
            let Some(packed) = packed else { continue };
            let name = packed.type_url.trim_start_matches("type.googleapis.com/");
            let wanted = text(promised, part).unwrap_or_default();
            let found = self.pool.get_message_by_name(name);
            let found = found.filter(|_| format!(".{name}").ends_with(&format!(".{wanted}")));
            let found = found.ok_or_else(|| format!("{part}: is {name}, not {wanted}"))?;
            self.bytes(found, &packed.value)?;
        }
        Ok(())
    }

    fn method(&self, path: &str) -> Verdict<MethodDescriptor> {
        let (service, name) = (path.trim_start_matches('/').split_once('/')).unwrap_or_default();
        let service = self.pool.get_service_by_name(service);
        let method = service.and_then(|it| it.methods().find(|method| method.name() == name));
        method.ok_or_else(|| "the API has no such method".into())
    }

    fn option(&self, options: &DynamicMessage, name: &str) -> Option<Value> {
        let extension = (self.pool).get_extension_by_name(&format!("yandex.cloud.{name}"))?;
        (options.has_extension(&extension)).then(|| options.get_extension(&extension).into_owned())
    }

    fn bytes(&self, kind: MessageDescriptor, bytes: &[u8]) -> Verdict<DynamicMessage> {
        let message = DynamicMessage::decode(kind, bytes).map_err(|error| error.to_string())?;
        self.message(&message).map(|()| message)
    }

    fn message(&self, message: &DynamicMessage) -> Verdict {
        let kind = message.descriptor();
        if let Some(field) = message.unknown_fields().next() {
            return Err(format!("{} has no field {}", kind.name(), field.number()));
        }
        for choice in kind.oneofs() {
            let is_needed = self.option(&choice.options(), "exactly_one");
            let is_made = choice.fields().any(|field| message.has_field(&field));
            if is_needed == Some(Value::Bool(true)) && !is_made {
                return Err(format!("{}: exactly one must be set", choice.name()));
            }
        }
        for field in kind.fields() {
            let options = field.options();
            let checked = if message.has_field(&field) {
                self.field(&message.get_field(&field), &options)
            } else if self.option(&options, "required") == Some(Value::Bool(true)) {
                Err("is required".into())
            } else if field.supports_presence() {
                Ok(())
            } else {
                self.field(&message.get_field(&field), &options)
            };
            checked.map_err(|error| format!("{}: {error}", field.name()))?;
        }
        Ok(())
    }

    fn field(&self, value: &Value, options: &DynamicMessage) -> Verdict {
        let rule = |name: &str| Some(self.option(options, name)?.as_str()?.to_owned());
        let items: Vec<&Value> = match value {
            Value::List(items) => items.iter().collect(),
            Value::Map(entries) => entries.values().collect(),
            single => vec![single],
        };
        within("size", items.len() as i64, rule("size"))?;
        let is_repeated = |(at, item)| items[..at].contains(item);
        let is_unique = self.option(options, "unique") == Some(Value::Bool(true));
        if is_unique && items.iter().enumerate().any(is_repeated) {
            return Err("has an item twice".into());
        }
        if let (Value::Map(entries), Some(Value::Message(rules))) =
            (value, self.option(options, "map_key"))
        {
            for key in entries.keys() {
                let checked = self.item(&key.clone().into(), &|name| text(&rules, name));
                checked.map_err(|error| format!("a key: {error}"))?;
            }
        }
        items.iter().try_for_each(|item| self.item(item, &rule))
    }

    fn item(&self, value: &Value, rule: &dyn Fn(&str) -> Option<String>) -> Verdict {
        match value {
            Value::String(text) => {
                within("length", text.chars().count() as i64, rule("length"))?;
                rule("pattern").map_or(Ok(()), |pattern| self.matches(text, pattern))
            }
            Value::I64(number) => within("value", *number, rule("value")),
            Value::I32(number) => within("value", (*number).into(), rule("value")),
            Value::Message(it) if it.descriptor().full_name() == "google.protobuf.Duration" => {
                let duration = prost_types::Duration::decode(it.encode_to_vec().as_slice());
                within("value", duration.unwrap_or_default().seconds, rule("value"))
            }
            Value::Message(message) => self.message(message),
            _ => Ok(()),
        }
    }

    fn matches(&self, text: &str, pattern: String) -> Verdict {
        let mut patterns = self.patterns.lock().unwrap_or_else(PoisonError::into_inner);
        if !patterns.contains_key(&pattern) {
            let whole = Regex::new(&format!("^(?:{pattern})$")).map_err(|it| it.to_string())?;
            patterns.insert(pattern.clone(), whole);
        }
        match patterns[&pattern].is_match(text) {
            true => Ok(()),
            false => Err(format!("does not match {pattern}")),
        }
    }
}

/// A field of a message, if it is a string that is not empty.
fn text(message: &DynamicMessage, field: &str) -> Option<String> {
    let text = message.get_field_by_name(field)?.as_str()?.to_owned();
    Some(text).filter(|text| !text.is_empty())
}

/// Holds a number against a rule such as `<=63`, `1-7`, `0,1,3` or, for seconds, `1h-24h`.
fn within(what: &str, number: i64, rule: Option<String>) -> Verdict {
    let Some(rule) = rule else { return Ok(()) };
    let bound = |text: &str| {
        let units = [("h", 3600), ("m", 60), ("s", 1), ("", 1)].into_iter();
        let mut readings = units.filter_map(|(unit, size)| {
            Some(text.trim().strip_suffix(unit)?.parse::<i64>().ok()? * size)
        });
        (readings.next()).ok_or_else(|| format!("the stand-in cannot read the rule {rule:?}"))
    };
    for part in rule.split(',') {
        let holds = if let Some(most) = part.strip_prefix("<=") {
            number <= bound(most)?
        } else if let Some(least) = part.strip_prefix(">=") {
            number >= bound(least)?
        } else if let Some(above) = part.strip_prefix('<') {
            number < bound(above)?
        } else if let Some(below) = part.strip_prefix('>') {
            number > bound(below)?
        } else {
            let (least, most) = part.split_once('-').unwrap_or((part, part));
            (bound(least)?..=bound(most)?).contains(&number)
        };
        if holds {
            return Ok(());
        }
    }
    Err(format!("its {what} must be {rule}"))
}
