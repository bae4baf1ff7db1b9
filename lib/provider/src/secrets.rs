//! Finds the text of secrets again, in messages and in other values.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use pulumi_value::redact;

use crate::{Properties, Value};

/// A shorter secret is matched only whole: as a part, it would be found in any text.
const SHORTEST_PART: usize = 4;

/// The properties without their secrecy, at any depth.
pub fn revealed(properties: &Properties) -> Properties {
    let entries = properties.iter();
    (entries.map(|(key, value)| (key.clone(), value.clone().revealed()))).collect()
}

/// Makes one secret of the whole value.
pub fn hide(value: &mut Value) {
    *value = std::mem::take(value).revealed().into_secret();
}

/// The texts of the secrets that an operation has seen.
#[derive(Clone, Default)]
pub struct Secrets(Arc<BTreeSet<String>>);

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secrets]")
    }
}

impl Secrets {
    /// Those in the properties.
    pub fn of(properties: &Properties) -> Secrets {
        Secrets::default().and([properties])
    }

    /// These, and those in the properties.
    pub fn and<'a>(&self, more: impl IntoIterator<Item = &'a Properties>) -> Secrets {
        let mut texts = BTreeSet::clone(&self.0);
        for value in more.into_iter().flat_map(Properties::values) {
            collect(value, &mut texts);
        }
        Secrets(Arc::new(texts))
    }

    fn parts(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|text| text.len() >= SHORTEST_PART)
    }

    /// The message without the secrets in it, be they plain or quoted as by `{:?}`.
    pub fn redact(&self, message: &str) -> String {
        redact::without_secrets(message, &self.parts().cloned().collect())
    }

    /// The same, even for the shortest secrets, where a message is known to quote its inputs.
    pub fn redact_all(&self, message: &str) -> String {
        redact::without_secrets(message, &self.0)
    }

    /// The same, even for pieces of them, which is how a panic quotes what it failed on.
    pub(crate) fn redact_pieces(&self, message: &str) -> String {
        let texts = self.parts().map(|text| text.as_str().into());
        redact::without_parts(message, &Value::List(texts.collect()))
    }

    /// Makes a secret of each string that holds one, such as a URL with a password in it.
    pub fn taint(&self, properties: &mut Properties) {
        if !self.0.is_empty() {
            (properties.values_mut()).for_each(|value| self.taint_value(value));
        }
    }

    fn taint_value(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.is_in(text) => hide(value),
            Value::List(items) => items.iter_mut().for_each(|item| self.taint_value(item)),
            Value::Object(fields) => self.taint(fields),
            _ => {}
        }
    }

    fn is_in(&self, text: &str) -> bool {
        self.0.contains(text) || self.parts().any(|part| text.contains(part))
    }
}

fn collect(value: &Value, texts: &mut BTreeSet<String>) {
    match value {
        Value::Secret(inner) => texts.extend(redact::all_texts(inner)),
        Value::Output(output) => collect(&output.value, texts),
        Value::List(items) => items.iter().for_each(|item| collect(item, texts)),
        Value::Object(fields) => fields.values().for_each(|item| collect(item, texts)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use pulumi_value::OutputValue;

    use super::*;
    use crate::Asset;

    #[test]
    fn a_secret_is_found_again_whatever_held_it() {
        let secret = |text: &str| Value::from(text).into_secret();
        let output = OutputValue {
            value: secret("hunter2"),
            dependencies: Vec::new(),
        };
        for held in [
            secret("hunter2"),
            secret("hunter2\r\n"),
            Value::from(Asset::text("hunter2")).into_secret(),
            Value::Output(Box::new(output)),
        ] {
            let secrets = Secrets::of(&[("key".into(), Value::List(vec![held]))].into());
            assert_eq!(secrets.redact("bad hunter2!"), "bad [secret]!");
            let mut state = Properties::from([("url".into(), "me:hunter2@host".into())]);
            secrets.taint(&mut state);
            assert_eq!(state["url"], secret("me:hunter2@host"));
        }
    }
}
