//! Waits for the outputs in an input, and turns it into a value.

use std::collections::BTreeMap;
use std::sync::Arc;

use pulumi_value::{OutputValue, Properties, Value};

use super::{Expr, Key, Kind, Preset};
use crate::engine::{Inputs, Urns};
use crate::hash::QuickMap;
use crate::run::{Dependencies, Export, Failure, Order, Resolution, Resolved};
use crate::task::BoxFuture;

/// An object's properties for the engine, and what each depends on.
pub(crate) struct Marshalled {
    pub values: Inputs,
    dependencies: Vec<(String, Dependencies)>,
}

/// What takes the inputs.
#[derive(Clone, Copy)]
pub(crate) enum Receiver<'a> {
    /// A provider, or the state: an output becomes its value.
    Plain,
    /// A remote component or a method, at this place in the order. An output keeps its own
    /// dependencies, and a reference to a resource is no dependency on it.
    Remote(&'a Order),
    /// A function or a transform: as for a remote component, but a reference is a dependency.
    Function(&'a Order),
}

impl Expr {
    /// All of it as the value of one output.
    pub(crate) async fn resolve(mut self) -> Resolution {
        if let Kind::Output(source) = &self.kind {
            return source.resolve().await;
        }
        let (dependencies, secret) = self
            .fill(Receiver::Plain)
            .await
            .map_err(Failure::into_error)?;
        let value = self.build()?.unwrap_or_default();
        Ok(Resolved {
            secret: secret || value.contains_secret(),
            value: Arc::new(value),
            dependencies,
        })
    }

    /// The value for the state, or `None` if it is unset.
    pub(crate) async fn into_state(self) -> Result<Option<Value>, Failure> {
        Ok(self.marshal(Receiver::Plain).await?.0)
    }

    pub(crate) async fn marshal(
        mut self,
        receiver: Receiver<'_>,
    ) -> Result<(Option<Value>, Dependencies), Failure> {
        let (dependencies, _) = self.fill(receiver).await?;
        Ok((self.build()?, dependencies))
    }

    /// JSON text, with keys in the order that they were given.
    pub(crate) async fn into_json(mut self) -> Resolution {
        let (dependencies, secret) = self
            .fill(Receiver::Plain)
            .await
            .map_err(Failure::into_error)?;
        let whole = self.clone().build()?.unwrap_or_default();
        let mut text = String::new();
        let value = match whole.contains_unknown() {
            true => Value::Unknown,
            false => self
                .write_json(&whole, &mut text)
                .map(|()| Value::String(text))?,
        };
        Ok(Resolved {
            value: Arc::new(value),
            secret: secret || whole.contains_secret(),
            dependencies,
        })
    }

    /// Writes `value`, which was built from this, in this tree's order.
    fn write_json(&self, value: &Value, out: &mut String) -> Result<(), Failure> {
        match (&self.kind, value.unwrapped()) {
            (Kind::Secret(inner), _) => inner.write_json(value, out)?,
            (Kind::List(items), Value::List(values)) => {
                out.push('[');
                for (position, (item, value)) in items.iter().zip(values).enumerate() {
                    out.push_str(if position == 0 { "" } else { "," });
                    item.write_json(value, out)?;
                }
                out.push(']');
            }
            (Kind::Map(given) | Kind::Object(given, _), Value::Object(values)) => {
                let order: QuickMap<&str, usize> = given
                    .iter()
                    .enumerate()
                    .map(|(at, (key, _))| (&**key, at))
                    .collect();
                let mut fields: Vec<_> = values
                    .iter()
                    .map(|(key, value)| (order.get(key.as_str()), key, value))
                    .collect();
                fields.sort_by_key(|(at, ..)| *at);
                out.push('{');
                for (position, (at, key, value)) in fields.into_iter().enumerate() {
                    out.push_str(if position == 0 { "" } else { "," });
                    out.push_str(&serde_json::Value::from(key.as_str()).to_string());
                    out.push(':');
                    at.map_or(&Expr::default(), |at| &given[*at].1)
                        .write_json(value, out)?;
                }
                out.push('}');
            }
            (_, value) => {
                let json = value.clone().revealed().to_json();
                out.push_str(
                    &json
                        .map_err(|error| Failure::new(error.to_string()))?
                        .to_string(),
                );
            }
        }
        Ok(())
    }

    /// Replaces each output with its value. It also says whether any was secret, since one that is
    /// null leaves no mark.
    async fn fill(&mut self, receiver: Receiver<'_>) -> Result<(Dependencies, bool), Failure> {
        let mut outputs = Vec::new();
        self.find_outputs(&mut outputs);
        let (mut all, mut secret) = (Vec::with_capacity(outputs.len()), false);
        for leaf in outputs {
            let Kind::Output(source) = &*leaf else {
                continue;
            };
            let is_reference = source.resource().is_some();
            let resolved = source.resolve().await?;
            let dependencies = resolved.dependencies.clone();
            secret |= resolved.secret;
            *leaf = match (resolved.into_value(), receiver) {
                (value, Receiver::Remote(_)) if is_reference => {
                    *leaf = Kind::Value(value);
                    continue;
                }
                (value, _) if *value.unwrapped() == Value::Null => Kind::Unset,
                (value, Receiver::Plain) => Kind::Value(value),
                (value, _) if is_reference => Kind::Value(value),
                (value, Receiver::Remote(dependent) | Receiver::Function(dependent)) => {
                    let urns: Urns = dependencies.urns(dependent).await?;
                    let dependencies = urns.iter().map(|urn| urn.to_string()).collect();
                    Kind::Value(Value::Output(Box::new(OutputValue {
                        value,
                        dependencies,
                    })))
                }
            };
            all.push(dependencies);
        }
        Ok((Dependencies::union(&all), secret))
    }

    pub(super) fn find_outputs<'a>(&'a mut self, found: &mut Vec<&'a mut Kind>) {
        match &mut self.kind {
            output @ Kind::Output(_) => found.push(output),
            Kind::List(items) => items.iter_mut().for_each(|item| item.find_outputs(found)),
            Kind::Map(fields) | Kind::Object(fields, _) => {
                fields
                    .iter_mut()
                    .for_each(|(_, field)| field.find_outputs(found));
            }
            Kind::Secret(inner) => inner.find_outputs(found),
            Kind::Unset | Kind::Value(_) | Kind::Invalid(_) => {}
        }
    }

    /// The value of a tree whose outputs have been filled in.
    pub(crate) fn build(self) -> Result<Option<Value>, Failure> {
        Ok(match self.kind {
            Kind::Unset | Kind::Output(_) => None,
            Kind::Invalid(failure) => return Err(failure),
            Kind::Value(value) => Some(value),
            Kind::Secret(inner) => inner.build()?.map(into_one_secret),
            Kind::List(items) => {
                let mut values = Vec::with_capacity(items.len());
                for item in items {
                    values.push(item.build()?.unwrap_or_default());
                }
                Some(Value::List(values))
            }
            Kind::Map(entries) => {
                let mut values = Properties::new();
                for (key, entry) in entries {
                    values.insert(key.into_owned(), entry.build()?.unwrap_or_default());
                }
                Some(Value::Object(values))
            }
            Kind::Object(fields, presets) => {
                let mut values = Properties::new();
                for (key, field) in fields {
                    if let Some(value) = field.build()? {
                        values.insert(key.into_owned(), value);
                    }
                }
                for preset in presets {
                    if !values.contains_key(preset.key)
                        && let Some(value) = preset.for_engine()?
                    {
                        values.insert(preset.key.into(), value);
                    }
                }
                Some(Value::Object(values))
            }
        })
    }
}

/// Marks a whole value as secret, in place of the marks on its parts, as the other SDKs send it.
fn into_one_secret(mut value: Value) -> Value {
    fn unmark(value: &mut Value) {
        while let Value::Secret(inner) = value {
            *value = std::mem::take(inner);
        }
        // An output value stays as it is: its receiver may take it out alone.
        match value {
            Value::List(items) => items.iter_mut().for_each(unmark),
            Value::Object(fields) => fields.values_mut().for_each(unmark),
            _ => {}
        }
    }
    unmark(&mut value);
    value.into_secret()
}

impl Marshalled {
    /// Resolves the inputs of a resource, or the arguments of a call.
    pub(crate) async fn new(
        fields: Vec<(Key, Expr)>,
        presets: &[Preset],
        receiver: Receiver<'_>,
    ) -> Result<Marshalled, Failure> {
        let mut all = Marshalled {
            values: Inputs(Vec::with_capacity(fields.len() + presets.len())),
            dependencies: Vec::new(),
        };
        for (key, field) in fields {
            if let Kind::Value(value) = field.kind {
                all.values.0.push((key, value));
                continue;
            }
            let (value, dependencies) = field
                .marshal(receiver)
                .await
                .map_err(|failure| failure.within(&format!("input `{key}`")))?;
            // An output that came to nothing is left out, but what it depends on is not.
            if !dependencies.is_empty() {
                all.dependencies.push((String::from(&*key), dependencies));
            }
            if let Some(value) = value {
                all.values.0.push((key, value));
            }
        }
        for preset in presets {
            if !all.values.contains_key(preset.key)
                && let Some(value) = preset.for_engine()?
            {
                all.values.0.push((preset.key.into(), value));
            }
        }
        Ok(all)
    }

    pub(crate) fn all_dependencies(&self) -> Dependencies {
        Dependencies::union(self.dependencies.iter().map(|(_, each)| each))
    }

    /// The secrecy and the dependencies of all the properties.
    pub(crate) fn origin(&self) -> Resolved {
        Resolved {
            dependencies: self.all_dependencies(),
            secret: self.values.any(Value::contains_secret),
            ..Resolved::default()
        }
    }

    /// The URNs that each property depends on, for those that depend on anything.
    pub(crate) async fn urns(&self, dependent: &Order) -> Result<BTreeMap<String, Urns>, Failure> {
        let mut urns = BTreeMap::new();
        for (key, dependencies) in &self.dependencies {
            urns.insert(key.clone(), dependencies.urns(dependent).await?);
        }
        Ok(urns)
    }
}

impl Export for Expr {
    fn is_pending(&self) -> bool {
        self.pending().is_some()
    }

    fn value(self: Box<Self>) -> BoxFuture<'static, Result<Option<Value>, Failure>> {
        Box::pin(self.into_state())
    }
}
