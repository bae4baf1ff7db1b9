//! Components without typed arguments.

use std::fmt;
use std::panic::Location;

use pulumi_value::Value;

use super::{ResourceBuilder, ResourceOptions, resource_wrapper};
use crate::context::Context;
use crate::engine::Request;
use crate::expr::{Expr, Key, Marshalled, Receiver};
use crate::output::{MapInput, OptionalInput, Output};
use crate::registration::Scope;
use crate::run::{Hold, Holder, Kind, Resource};
use crate::task::Place;

/// A resource that groups others, so that they are shown, moved and depended on as one.
///
/// ```
/// # use pulumi::prelude::*;
/// fn site(ctx: &Context, name: &str) -> Output<String> {
///     let site = Component::builder("acme:web:Site").register(ctx, name);
///     let ctx = site.context();
///     // A URN holds the parent's type but not its name, so a child's name must hold that.
///     let bucket = Resource::custom("aws:s3/bucket:Bucket").register(&ctx, format!("{name}-files"));
///     site.register_outputs(map! { "bucket" => bucket.id() });
///     bucket.id()
/// }
/// ```
pub struct Component(pub(crate) Resource, Scope, Hold);

impl Clone for Component {
    #[track_caller]
    fn clone(&self) -> Component {
        self.at(Location::caller())
    }
}

impl fmt::Debug for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Component").field(&self.0).finish()
    }
}

resource_wrapper!(Component);

/// The inputs of a [`Component`].
#[derive(Clone, Debug)]
#[must_use = "nothing is deployed until `.register(&ctx, name)` is called"]
pub struct ComponentBuilder(ResourceBuilder);

impl Component {
    pub(crate) fn new(at: Place, resource: Resource, scope: Scope) -> Component {
        let holder = Holder {
            at,
            parent: resource.clone(),
            is_component: true,
        };
        let hold = Hold::new(resource.run(), holder);
        Component(resource, scope, hold)
    }

    /// Another handle to it, made at this place.
    pub(crate) fn at(&self, at: Place) -> Component {
        self.2.note_use();
        Component::new(at, self.0.clone(), self.1.clone())
    }

    /// Starts a component of a type of your own, named `package:module:Type`.
    #[track_caller]
    pub fn builder(token: impl Into<String>) -> ComponentBuilder {
        ComponentBuilder(ResourceBuilder::new(token.into(), Kind::Local))
    }

    /// A context whose resources are this component's children, and use its providers.
    #[track_caller]
    pub fn context(&self) -> Context {
        self.2.note_use();
        let mut context = Context::root(Location::caller(), self.0.clone());
        context.scope = self.1.clone();
        context
    }

    /// Its URN.
    pub fn urn(&self) -> Output<String> {
        self.0.urn()
    }

    /// Records its outputs in the state, and tells the engine that it is complete. Call this once.
    #[track_caller]
    pub fn register_outputs(&self, outputs: MapInput<Value>) {
        self.complete(Location::caller(), outputs.into_entries());
    }

    pub(crate) fn complete(&self, at: Place, mut outputs: Vec<(Key, Expr)>) {
        let component = self.0.clone();
        self.2.note_use();
        for (_, output) in &mut outputs {
            component.run().conceal(output);
            *output = std::mem::take(output).optional_throughout();
        }
        self.0.run().spawn(at, async move {
            let send = async {
                let outputs = Marshalled::new(outputs, &[], Receiver::Plain).await?;
                let request = Request::Outputs(
                    component.identity().await?.urn.clone(),
                    outputs.values.into(),
                );
                component.run().request(at, &request).await
            };
            if let Err(failure) = send.await {
                component.run().fail(
                    at,
                    &failure.with_context(at, &format!("the outputs of {component}")),
                );
            }
        });
    }
}

impl ComponentBuilder {
    /// Records an input in the state.
    pub fn set(self, name: impl Into<String>, value: impl OptionalInput<Value>) -> Self {
        ComponentBuilder(self.0.set(name, value))
    }

    /// Declares the component, and returns its handle at once.
    #[track_caller]
    pub fn register(self, ctx: &Context, name: impl AsRef<str>) -> Component {
        self.register_with(ctx, name, |options| options)
    }

    /// Like [`register`](Self::register), with options.
    #[track_caller]
    pub fn register_with(
        self,
        ctx: &Context,
        name: impl AsRef<str>,
        options: impl FnOnce(ResourceOptions<Resource>) -> ResourceOptions<Resource>,
    ) -> Component {
        let resource = self.0.register_with(ctx, name, options);
        Component::new(Location::caller(), resource, ctx.scope.clone())
    }
}
