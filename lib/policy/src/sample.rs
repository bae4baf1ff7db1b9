use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use pulumi::{Input, Register, Resource, ResourceType, TypedResource, Value};
use pulumi_value::Properties;
use pulumi_view::Editable;
use pulumi_view::internal::{AccessLog, Missing, builder_properties, properties};

use crate::Options;
use crate::subject::Record;

/// A `Sample` is a resource of type `R` that a unit test makes up. Its outputs start as its inputs.
///
/// Its methods panic if they are given something that has no value.
#[must_use]
pub struct Sample<R = Resource> {
    pub(crate) record: Record,
    pub(crate) outputs: Arc<Value>,
    of: PhantomData<fn() -> R>,
}

impl<R: TypedResource> Sample<R> {
    /// Makes a resource with the inputs of a builder, which need not have the required ones. An
    /// input may be [`Unknown`](crate::Unknown), or a `pulumi::secret`.
    #[track_caller]
    pub fn new<S>(name: &str, builder: impl Register<R, S>) -> Self {
        Sample::make(R::INFO.token, name, builder_properties(builder.mode()))
    }
}

impl Sample {
    /// Makes a resource of a type with no SDK. `inputs` is a map.
    #[track_caller]
    pub fn by_token(token: &str, name: &str, inputs: impl Input<Value>) -> Sample {
        Sample::make(token, name, properties(inputs.into_expr()))
    }
}

impl<R> Sample<R> {
    #[track_caller]
    fn make(token: &str, name: &str, inputs: Result<Properties, String>) -> Self {
        let inputs = match inputs {
            Ok(inputs) => Arc::new(Value::from(inputs)),
            Err(reason) => panic!("the inputs of {token} {name:?} cannot be used: {reason}"),
        };
        let record = Record {
            token: token.into(),
            name: name.into(),
            urn: format!("urn:pulumi:stack::project::{token}::{name}"),
            properties: Arc::clone(&inputs),
            ..Record::default()
        };
        Sample {
            record,
            outputs: inputs,
            of: PhantomData,
        }
    }

    /// Returns its URN, which has only its type and its name in it.
    pub fn urn(&self) -> &str {
        &self.record.urn
    }

    /// Changes its options, as in `.options(|o| o.protect = true)`.
    pub fn options(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.record.options);
        self
    }

    /// Gives it a parent.
    pub fn parent<U>(mut self, parent: &Sample<U>) -> Self {
        self.record.options.parent = Some(parent.urn().into());
        self
    }

    /// Gives it a provider.
    pub fn provider<U>(mut self, provider: &Sample<U>) -> Self {
        self.record.provider = Some(Arc::new(provider.record.clone()));
        self
    }

    /// Gives it a dependency.
    pub fn depends_on<U>(mut self, other: &Sample<U>) -> Self {
        self.record.dependencies.push(other.urn().into());
        self
    }

    /// Gives it a dependency through one input, by that input's name in the schema.
    pub fn input_depends_on<U>(mut self, input: &str, other: &Sample<U>) -> Self {
        let urns = self.record.input_dependencies.entry(input.into());
        urns.or_default().push(other.urn().into());
        self.depends_on(other)
    }

    /// Sets outputs, which only a check of the stack sees.
    #[track_caller]
    pub fn outputs(mut self, set: impl FnOnce(Editable<R::Outputs>)) -> Self
    where
        R: ResourceType,
    {
        let accesses = AccessLog::default();
        let outputs = (self.deployed()).document("outputs", Missing::Absent, &accesses);
        set(outputs.root());
        if let Some(error) = accesses.bad_write() {
            panic!("{error}");
        }
        self.outputs = outputs.value();
        self
    }

    /// Returns the same resource without its type, to put in a list with others.
    pub fn untyped(&self) -> Sample {
        self.cast()
    }

    fn cast<U>(&self) -> Sample<U> {
        Sample {
            record: self.record.clone(),
            outputs: Arc::clone(&self.outputs),
            of: PhantomData,
        }
    }

    /// Returns its record as a check of the stack sees it, with outputs in place of inputs.
    pub(crate) fn deployed(&self) -> Record {
        Record {
            properties: Arc::clone(&self.outputs),
            ..self.record.clone()
        }
    }
}

impl<R> Clone for Sample<R> {
    fn clone(&self) -> Self {
        self.cast()
    }
}

impl<R> fmt::Debug for Sample<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.record.fmt(f)
    }
}
