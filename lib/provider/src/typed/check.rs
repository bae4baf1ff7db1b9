//! Checks inputs: defaults, the author's hook, and then validation.

use std::marker::PhantomData;

use pulumi_value::shape::{Checker, ObjectShape, Position, Rewrite};

use super::field::{assign, lookup};
use super::{Field, Object, Property, property};
use crate::{CheckResponse, Context, Failure, Properties, Severity, Value};

/// Inputs of type `T` while they are checked. Defaults are filled in, but in a preview any part
/// may be unknown, so they are read a field at a time.
pub struct Check<T> {
    name: String,
    inputs: Properties,
    old: Properties,
    failures: Vec<Failure>,
    of: PhantomData<fn() -> T>,
}

impl<T: Object> Check<T> {
    /// The resource's name in the program.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The field's value, if it is set, wholly known and of the right type.
    pub fn get<V: Property>(&self, field: Field<T, V>) -> Option<V> {
        field.get(&self.inputs)
    }

    /// The field's value when the resource was last deployed.
    pub fn old<V: Property>(&self, field: Field<T, V>) -> Option<V> {
        field.get(&self.old)
    }

    /// All of the inputs, if all are known and of the right type.
    pub fn inputs(&self) -> Option<T> {
        let known = !self.inputs.values().any(Value::contains_unknown);
        known.then(|| property::decode(&self.inputs, "").ok())?
    }

    /// Whether the field has a value. An unknown counts, and so does a field inside one.
    pub fn is_set<V>(&self, field: Field<T, V>) -> bool {
        lookup(&self.inputs, &field.path()).is_some()
    }

    /// Whether nothing in the field is unknown. One that is left out is known.
    pub fn is_known<V>(&self, field: Field<T, V>) -> bool {
        !lookup(&self.inputs, &field.path()).is_some_and(Value::contains_unknown)
    }

    /// Whether the field is unknown as a whole, so that it may yet turn out to be left out.
    pub fn is_unknown<V>(&self, field: Field<T, V>) -> bool {
        lookup(&self.inputs, &field.path())
            .is_some_and(|value| *value.unwrapped() == Value::Unknown)
    }

    /// How many items the list has, if that is known. One that is left out has none.
    pub fn len<V>(&self, field: Field<T, Vec<V>>) -> Option<usize> {
        match lookup(&self.inputs, &field.path()) {
            None => Some(0),
            Some(list) => list.unwrapped().as_list().map(<[Value]>::len),
        }
    }

    /// Gives the field a value, which the stack stores and later operations get.
    pub fn set<V: Property>(&mut self, field: Field<T, V>, value: V) {
        match value.encode() {
            Ok(value) => assign(&mut self.inputs, &field.path(), value),
            Err(failure) => self.fail(field, failure.reason),
        }
    }

    /// Refuses the inputs, because of this field.
    pub fn fail<V>(&mut self, field: Field<T, V>, reason: impl Into<String>) {
        self.failures.push(Failure::new(field.path(), reason));
    }

    /// Fills in defaults, lets the author's `hook` adjust and refuse, and validates the result.
    pub(super) async fn run(
        context: &Context,
        name: &str,
        mut inputs: Properties,
        old: Properties,
        hook: impl FnOnce(&mut Check<T>),
    ) -> CheckResponse {
        Rewrite::FillDefaults.object(T::object_shape(), &mut inputs);
        let mut check = Check {
            name: name.to_owned(),
            inputs,
            old,
            failures: Vec::new(),
            of: PhantomData,
        };
        hook(&mut check);
        conclude(context, T::object_shape(), check.inputs, check.failures).await
    }
}

/// What is wrong with the properties, and warnings of what is deprecated in them.
pub fn validate(object: &'static ObjectShape, given: &Properties) -> (Vec<Failure>, Vec<String>) {
    let mut checker = Checker::default();
    checker.object(&Position::default(), object, given);
    let failures = checker
        .problems
        .into_iter()
        .map(|it| Failure::new(it.path, it.reason));
    (failures.collect(), checker.warnings)
}

async fn conclude(
    context: &Context,
    object: &'static ObjectShape,
    mut inputs: Properties,
    own_failures: Vec<Failure>,
) -> CheckResponse {
    Rewrite::MarkSecrets.object(object, &mut inputs);
    // The hook may have copied a secret from the configuration.
    context.secrets.taint(&mut inputs);
    let (mut failures, warnings) = validate(object, &inputs);
    for warning in warnings {
        context.log(Severity::Warning, warning).await;
    }
    let secrets = context.secrets.and([&inputs]);
    failures.extend(own_failures);
    for failure in &mut failures {
        failure.reason = secrets.redact(&failure.reason);
    }
    CheckResponse::new(inputs).with_failures(failures)
}
