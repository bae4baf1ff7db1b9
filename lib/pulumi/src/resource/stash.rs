//! The engine's own resource that remembers a value.

use pulumi_value::Value;

use super::{ResourceOptions, resource_wrapper};
use crate::context::Context;
use crate::output::{OptionalInput, Output};
use crate::run::Resource;

/// A value that the stack's state remembers as it first was, such as the time of the first deployment.
#[derive(Clone, Debug)]
pub struct Stash(Resource);

resource_wrapper!(Stash);

impl Stash {
    /// Stashes a value, unless the state already holds a stash of this name.
    #[track_caller]
    pub fn new(ctx: &Context, name: impl AsRef<str>, input: impl OptionalInput<Value>) -> Stash {
        Stash::new_with(ctx, name, input, |options| options)
    }

    /// Like [`new`](Self::new), with options.
    #[track_caller]
    pub fn new_with(
        ctx: &Context,
        name: impl AsRef<str>,
        input: impl OptionalInput<Value>,
        options: impl FnOnce(ResourceOptions<Resource>) -> ResourceOptions<Resource>,
    ) -> Stash {
        Stash(
            Resource::custom("pulumi:index:Stash")
                .set("input", input)
                .register_with(ctx, name, options),
        )
    }

    /// The value that it was given in this run.
    pub fn input(&self) -> Output<Value> {
        self.0.output("input")
    }

    /// The value that it was given when it was created.
    pub fn output(&self) -> Output<Value> {
        self.0.output("output")
    }
}
