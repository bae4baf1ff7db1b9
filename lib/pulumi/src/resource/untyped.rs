//! Resources that are named by their token, with no SDK.

use std::panic::Location;

use pulumi_value::Value;

use super::ResourceOptions;
use crate::context::Context;
use crate::output::{Bag, Input, OptionalInput, Output};
use crate::registration::{Call, Declaration, InvokeOptions};
use crate::run::{Kind, Resource};

/// The inputs of a resource that is named by its token, with no SDK.
#[derive(Clone, Debug)]
#[must_use = "nothing is deployed until `.register(&ctx, name)` is called"]
pub struct ResourceBuilder {
    token: String,
    kind: Kind,
    inputs: Bag<()>,
}

impl Resource {
    /// Starts a resource that a provider manages, or a provider itself, by its type's token.
    #[track_caller]
    pub fn custom(token: impl Into<String>) -> ResourceBuilder {
        ResourceBuilder::new(token.into(), Kind::Custom)
    }

    /// Starts a component that a provider constructs, by its type's token.
    #[track_caller]
    pub fn remote_component(token: impl Into<String>) -> ResourceBuilder {
        ResourceBuilder::new(token.into(), Kind::Remote)
    }
}

impl ResourceBuilder {
    #[track_caller]
    pub(super) fn new(token: String, kind: Kind) -> ResourceBuilder {
        ResourceBuilder {
            inputs: Bag::watched(&token, &[]),
            token,
            kind,
        }
    }

    /// Sets an input, by its name in the schema.
    pub fn set(self, name: impl Into<String>, value: impl OptionalInput<Value>) -> Self {
        ResourceBuilder {
            inputs: self.inputs.set_untyped(name, value),
            ..self
        }
    }

    /// Declares the resource, and returns its handle at once.
    #[track_caller]
    pub fn register(self, ctx: &Context, name: impl AsRef<str>) -> Resource {
        self.register_with(ctx, name, |options| options)
    }

    /// Like [`register`](Self::register), with options.
    #[track_caller]
    pub fn register_with(
        self,
        ctx: &Context,
        name: impl AsRef<str>,
        options: impl FnOnce(ResourceOptions<Resource>) -> ResourceOptions<Resource>,
    ) -> Resource {
        let declaration = Declaration::new(
            self.kind,
            self.inputs.submit().0,
            ResourceOptions::build(ctx, options),
        );
        declaration.submit(&ctx.run, Location::caller(), &self.token, name.as_ref())
    }

    /// Reads an existing resource, which the stack then does not manage. The inputs that were set
    /// help the provider to find it.
    #[track_caller]
    pub fn get(self, ctx: &Context, name: impl AsRef<str>, id: impl Input<String>) -> Resource {
        self.get_with(ctx, name, id, |options| options)
    }

    /// Whether a resource with this id exists. The inputs that were set help the provider to find it.
    #[track_caller]
    pub fn exists(self, ctx: &Context, id: impl Input<String>) -> Output<bool> {
        self.exists_with(ctx, id, |options| options)
    }

    /// Like [`exists`](Self::exists), with options.
    #[track_caller]
    pub fn exists_with(
        self,
        ctx: &Context,
        id: impl Input<String>,
        options: impl FnOnce(InvokeOptions) -> InvokeOptions,
    ) -> Output<bool> {
        let call = Call::untyped(&ctx.run, Location::caller(), self.token, self.inputs);
        Output::from_source(call.exists(None, id.into_expr(), options(ctx.invoke_options())))
    }

    /// Like [`get`](Self::get), with options.
    #[track_caller]
    pub fn get_with(
        self,
        ctx: &Context,
        name: impl AsRef<str>,
        id: impl Input<String>,
        options: impl FnOnce(ResourceOptions<Resource>) -> ResourceOptions<Resource>,
    ) -> Resource {
        let mut declaration = Declaration::new(
            Kind::Custom,
            self.inputs.submit().0,
            ResourceOptions::build(ctx, options),
        );
        declaration.existing = Some(id.into_expr());
        declaration.submit(&ctx.run, Location::caller(), &self.token, name.as_ref())
    }
}
