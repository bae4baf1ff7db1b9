//! Reads the outputs of another stack.

use std::panic::Location;

use pulumi_value::Value;

use crate::registration::STACK_REFERENCE_TOKEN;

use super::{ResourceOptions, resource_wrapper};
use crate::context::Context;
use crate::error::ReadError;
use crate::expr::Source;
use crate::output::{Input, Output};
use crate::run::{Failure, Label, Resolution, Resolved, Resource};

/// The outputs of another stack.
#[derive(Clone, Debug)]
pub struct StackReference(Resource);

resource_wrapper!(StackReference);

impl StackReference {
    /// Refers to a stack by its name: `stack`, or `organization/project/stack`.
    #[track_caller]
    pub fn new(ctx: &Context, stack: impl AsRef<str>) -> StackReference {
        StackReference::new_with(ctx, &stack, stack.as_ref(), |options| options)
    }

    /// Like [`new`](Self::new), with a resource name that differs from the stack's, and options.
    #[track_caller]
    pub fn new_with(
        ctx: &Context,
        name: impl AsRef<str>,
        stack: impl Input<String>,
        options: impl FnOnce(ResourceOptions<Resource>) -> ResourceOptions<Resource>,
    ) -> StackReference {
        let stack = Output::<String>::new(stack);
        let reference = Resource::custom(STACK_REFERENCE_TOKEN).set("name", &stack);
        StackReference(reference.get_with(ctx, name, stack, options))
    }

    /// One of the stack's outputs. It is secret only if that one is. If there is none, to use it
    /// without [`to_option`](Output::to_option) is an error. Give it a type with
    /// [`cast`](Output::cast).
    #[track_caller]
    pub fn output(&self, name: impl Into<String>) -> Output<Value> {
        let (reference, name, at) = (self.clone(), name.into(), Location::caller());
        let work = Box::pin(async move { reference.read(&name).await });
        Output::from_source(Source::compute(
            Some(self.0.run().clone()),
            Label::Made(at),
            at,
            work,
        ))
    }

    /// One of the stack's outputs that is text, such as an id.
    #[track_caller]
    pub fn string(&self, name: impl Into<String>) -> Output<String> {
        self.output(name).cast()
    }

    /// Waits for one of the stack's outputs, to decide what the program does. A secret stays a
    /// [`Value::Secret`].
    ///
    /// # Errors
    /// If the stack cannot be read, or a preview cannot know which stack it is.
    pub async fn fetch(&self, name: &str) -> Result<Option<Value>, ReadError> {
        match self.read(name).await {
            Ok(found) if found.value.contains_unknown() => Err(ReadError(Failure::new(format!(
                "`{name}` of {} is not known during this preview",
                self.0
            )))),
            Ok(found) => Ok(Some(found.into_value())),
            Err(failure) if failure.absent_from().is_some() => Ok(None),
            Err(failure) => Err(ReadError(failure)),
        }
    }

    pub(crate) async fn read(&self, name: &str) -> Resolution {
        let outputs = self.0.property("outputs").await?.unwrap_or_default();
        let found = match outputs.value.unwrapped() {
            Value::Object(all) if all.get(name).is_some_and(Value::contains_unknown) => {
                return Err(Failure::new(format!(
                    "the output `{name}` of {} is unknown, since that stack's last update left out \
                     what it comes from: update that stack in full",
                    self.0
                )));
            }
            Value::Object(all) => all.get(name),
            unknown @ Value::Unknown => Some(unknown),
            _ => None,
        };
        // One secret among a stack's outputs does not make the others secret.
        let owner = Resolved {
            secret: matches!(*outputs.value, Value::Secret(_)),
            ..self.0.resolved(Value::Null)
        };
        let absent = || {
            let message = format!(
                "{} has no output `{name}`: if it may not, read it with `.to_option()`",
                self.0
            );
            Failure::missing(message, &owner)
        };
        Ok(Resolved::new(found.ok_or_else(absent)?.clone()).after(&owner))
    }
}
