//! A resource's inputs on their way to the engine.

use std::borrow::Cow;
use std::ops::Index;

use pulumi_value::{Properties, Value};

/// Properties in the order that the program gave them, each key once.
///
/// Most are only ever encoded. To sort them into a map would be an eighth of all that an
/// unoptimized program does.
#[derive(Clone, Debug, Default)]
pub struct Inputs(pub Vec<(Cow<'static, str>, Value)>);

impl Inputs {
    pub fn get(&self, key: &str) -> Option<&Value> {
        let found = self.0.iter().find(|(other, _)| other == key);
        found.map(|(_, value)| value)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Whether `test` holds for any of them.
    pub(crate) fn any(&self, test: fn(&Value) -> bool) -> bool {
        self.0.iter().any(|(_, value)| test(value))
    }

    /// A copy of them as a map.
    pub fn to_map(&self) -> Properties {
        self.clone().into()
    }
}

impl Index<&str> for Inputs {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        (self.get(key)).unwrap_or_else(|| panic!("there is no input `{key}`"))
    }
}

impl From<Inputs> for Properties {
    fn from(inputs: Inputs) -> Properties {
        let mut map = Properties::new();
        for (key, value) in inputs.0 {
            map.insert(key.into_owned(), value);
        }
        map
    }
}

impl From<Properties> for Inputs {
    #[inline]
    fn from(map: Properties) -> Inputs {
        let entry = |(key, value): (String, Value)| (key.into(), value);
        Inputs(map.into_iter().map(entry).collect())
    }
}
