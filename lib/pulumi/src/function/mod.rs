//! Calls of provider functions, and of the methods of resources.

mod call;

use std::fmt;
use std::panic::Location;

pub(crate) use call::{Call, Use, fetched};
use pulumi_value::Value;

use crate::input::{Expr, OptionalInput};
use crate::resource::{AnyProvider, AsResource, Resources, Routing};
use crate::sdk::Bag;
use crate::{Context, Output};

/// The argument that holds the resource whose method is called.
pub(crate) const RECEIVER: &str = "__self__";

/// How a function is called. The closure of `invoke_with` is given these.
#[derive(Debug)]
#[must_use]
pub struct InvokeOptions {
    pub(crate) routing: Routing,
    pub(crate) depends_on: Vec<Expr>,
}

impl InvokeOptions {
    pub(crate) fn new(ctx: &Context) -> InvokeOptions {
        InvokeOptions::with(ctx.routing())
    }

    pub(crate) fn with(routing: Routing) -> InvokeOptions {
        InvokeOptions {
            routing,
            depends_on: Vec::new(),
        }
    }

    /// Uses the providers of this resource, in place of those of the context's parent.
    pub fn parent(mut self, parent: &impl AsResource) -> Self {
        self.routing.parent = Some(parent.as_resource().clone());
        self
    }

    /// The provider that serves the call.
    pub fn provider(mut self, provider: impl OptionalInput<AnyProvider>) -> Self {
        self.routing.provider = provider.into_expr();
        self
    }

    /// Holds the call back until these resources exist, and makes its result depend on them.
    pub fn depends_on(mut self, resources: impl OptionalInput<Resources>) -> Self {
        self.depends_on.push(resources.into_expr());
        self
    }

    /// The version of the provider's plugin, in place of the one that the SDK was generated from.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.routing.version = Some(version.into());
        self
    }

    /// Where to download the provider's plugin from.
    pub fn plugin_download_url(mut self, url: impl Into<String>) -> Self {
        self.routing.download_url = Some(url.into());
        self
    }
}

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
        Output::from_source(call.invoke(options(InvokeOptions::new(ctx)), Use::Output))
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
