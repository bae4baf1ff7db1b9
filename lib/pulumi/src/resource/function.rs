//! Calls of provider functions, and of the methods of resources.

use std::fmt;
use std::panic::Location;

use pulumi_value::Value;

use crate::context::Context;
use crate::engine::RECEIVER;
use crate::output::{Bag, OptionalInput, Output};
use crate::registration::{Call, InvokeOptions, Use};
use crate::run::AsResource;

/// The arguments of a function that is named by its token, with no SDK.
#[derive(Clone)]
#[must_use = "nothing is called until `.invoke(&ctx)` is"]
pub struct Function {
    token: String,
    arguments: Bag<()>,
}

impl Function {
    /// Starts a call, as of `aws:index/getRegion:getRegion`.
    pub fn new(token: impl Into<String>) -> Function {
        Function {
            token: token.into(),
            arguments: Bag::new(&[]),
        }
    }

    /// Sets an argument, by its name in the schema.
    pub fn set(self, name: impl Into<String>, value: impl OptionalInput<Value>) -> Self {
        Function {
            arguments: self.arguments.set_untyped(name, value),
            ..self
        }
    }

    /// Calls the function once its arguments are known.
    #[track_caller]
    pub fn invoke(self, ctx: &Context) -> Output<Value> {
        self.invoke_with(ctx, |options| options)
    }

    /// Like [`invoke`](Self::invoke), with options.
    #[track_caller]
    pub fn invoke_with(
        self,
        ctx: &Context,
        options: impl FnOnce(InvokeOptions) -> InvokeOptions,
    ) -> Output<Value> {
        let call = Call::untyped(&ctx.run, Location::caller(), self.token, self.arguments);
        Output::from_source(call.invoke(options(ctx.invoke_options()), Use::Output))
    }

    /// Calls it as a method of a resource.
    #[track_caller]
    pub fn call_on(self, resource: &impl AsResource) -> Output<Value> {
        let resource = resource.as_resource();
        let arguments = self.arguments.set_untyped(RECEIVER, resource);
        Output::from_source(
            Call::untyped(resource.run(), Location::caller(), self.token, arguments).method(),
        )
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({:?})", self.token, self.arguments)
    }
}
