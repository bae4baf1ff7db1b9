//! Resources: their handles, their options, and how they are registered.

mod alias;
mod component;
mod dependencies;
mod node;
mod options;
mod outputs;
mod register;
mod routing;
mod scope;
mod stack_reference;
mod stash;
mod untyped;

use std::panic::Location;

pub use alias::Alias;
pub use component::{Component, ComponentBuilder};
pub(crate) use dependencies::Dependencies;
pub(crate) use node::{Identity, Registry};
pub use node::{Kind, Resource};
pub(crate) use options::Options;
pub use options::{AnyProvider, ResourceOptions, Resources};
use pulumi_value::Value;
pub(crate) use register::{Declaration, existing_id, identity_key, register_stack};
pub(crate) use routing::{Choice, Routing, known_text, referenced};
#[cfg(feature = "derive")]
pub(crate) use scope::Owner;
pub(crate) use scope::Scope;
pub use stack_reference::StackReference;
pub use stash::Stash;
pub use untyped::ResourceBuilder;

use crate::error::Failure;
use crate::input::{Always, Expr, IntoOutput, Now, OptionalInput};
use crate::output::{Source, Step};
use crate::types::{Accepts, Plain, Read, Type};
use crate::{Context, Output, TypedResource};

/// A handle to a resource of any type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "a builder gives a resource when you call `.register(&ctx, name)`"
)]
pub trait AsResource {
    /// The resource without its type.
    fn as_resource(&self) -> &Resource;
}

impl AsResource for Resource {
    fn as_resource(&self) -> &Resource {
        self
    }
}

/// A type of resource that [`ResourceOptions`] can be for.
///
/// Only the runtime and generated SDKs implement this trait.
pub trait ResourceType: 'static {
    /// What paths to its inputs start from.
    type Inputs: Type;
    /// What paths to its outputs start from.
    type Outputs: Type;
}

impl ResourceType for Resource {
    type Inputs = Value;
    type Outputs = Value;
}

impl Resource {
    /// A resource that is already registered in this deployment, by another program or by a remote
    /// component.
    #[track_caller]
    pub fn by_urn(ctx: &Context, urn: impl Into<String>) -> Resource {
        let (urn, at) = (urn.into(), Location::caller());
        let (token, name) =
            pulumi_value::Urn::parse(&urn).map_or(("", ""), |urn| (urn.token(), urn.name));
        let resource = Resource::new(&ctx.run, at, Kind::Remote, token, name);
        let found = resource.clone();
        ctx.run.spawn(at, async move {
            let outcome = node::fetch(found.run(), at, &urn)
                .await
                .map(|(id, outputs)| {
                    // In a preview, an empty id may be that of a custom resource yet to be made.
                    let id = (!id.is_empty() || outputs.partial).then_some(id);
                    (
                        Identity {
                            urn: urn.into(),
                            id,
                            ..Identity::default()
                        },
                        outputs,
                    )
                });
            found.settle(outcome);
        });
        resource
    }

    /// Its type's token, such as `aws:s3/bucket:Bucket`.
    pub fn token(&self) -> &str {
        &self.0.token
    }

    /// The name that it was registered with.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its URN.
    pub fn urn(&self) -> Output<String> {
        urn(self.clone().into())
    }

    /// The id that its provider gave it. A component's is absent.
    pub fn id(&self) -> Output<String> {
        id(self.clone().into())
    }

    /// One of its outputs, by its name in the schema.
    pub fn output(&self, name: impl Into<String>) -> Output<Value> {
        Output::from_source(Source::from(self.clone()).step(Step::Key(name.into()), true))
    }

    /// The typed handle, if the resource is of that type.
    pub fn downcast<R: TypedResource>(&self) -> Option<R> {
        (self.token() == R::INFO.token).then(|| R::wrap(Read(self.clone())))
    }
}

/// The URN of the resource that an output refers to.
pub(crate) fn urn(resource: Source) -> Output<String> {
    Output::from_source(resource.step(Step::Urn, false))
}

/// The id of the resource that an output refers to.
pub(crate) fn id(resource: Source) -> Output<String> {
    Output::from_source(resource.step(Step::Id, false))
}

impl Output<Resource> {
    /// The resource's URN.
    pub fn urn(&self) -> Output<String> {
        urn(self.source().clone())
    }

    /// The id that the resource's provider gave it.
    pub fn id(&self) -> Output<String> {
        id(self.source().clone())
    }
}

impl Type for Resource {
    crate::__opaque_type!();

    fn read(plain: Plain) -> Result<Resource, Failure> {
        plain.into_resource()
    }
}

#[diagnostic::do_not_recommend]
impl<R: AsResource> Accepts<R> for Resource {}

impl<T: Accepts<Resource>> OptionalInput<T> for Resource {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        self.into()
    }
}

impl From<Resource> for Expr {
    fn from(resource: Resource) -> Expr {
        Source::from(resource).into()
    }
}

impl IntoOutput for Resource {
    type Type = Resource;
}

/// Lets a type that wraps a [`Resource`] in its first field stand wherever one can.
macro_rules! resource_wrapper {
    ($wrapper:ty) => {
        impl $crate::AsResource for $wrapper {
            fn as_resource(&self) -> &$crate::Resource {
                &self.0
            }
        }

        impl<T: $crate::types::Accepts<$crate::Resource>> $crate::OptionalInput<T> for $wrapper {
            type Presence = $crate::input::Always;
            type Timing = $crate::input::Now;

            fn into_expr(self) -> $crate::input::Expr {
                self.0.into()
            }
        }
    };
}

use resource_wrapper;
