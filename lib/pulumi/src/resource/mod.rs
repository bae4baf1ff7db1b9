//! What a program declares with a `Context`: resources, components, functions, hooks and transforms.

mod component;
mod function;
mod hook;
mod migration;
mod options;
mod stack_reference;
mod stash;
mod transform;
mod untyped;

use std::panic::Location;

pub use component::{Component, ComponentBuilder};
pub use function::Function;
pub use hook::{ErrorHook, Hook, HookBuilder, HookEvent};
pub use migration::StateMigration;
pub use options::ResourceOptions;
use pulumi_value::Value;
pub use stack_reference::StackReference;
pub use stash::Stash;
pub use transform::{InvokeTransform, Transform};
pub use untyped::ResourceBuilder;

use crate::context::Context;
use crate::output::Type;
use crate::run::{Identity, Kind, Resource, fetch};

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
            let outcome = fetch(found.run(), at, &urn).await.map(|(id, outputs)| {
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
}

/// Lets a type that wraps a [`Resource`] in its first field stand wherever one can.
macro_rules! resource_wrapper {
    ($wrapper:ty) => {
        impl $crate::AsResource for $wrapper {
            fn as_resource(&self) -> &$crate::Resource {
                &self.0
            }
        }

        impl<T: $crate::sdk::Accepts<$crate::Resource>> $crate::OptionalInput<T> for $wrapper {
            type Presence = $crate::sdk::Always;
            type Timing = $crate::sdk::Now;

            fn into_expr(self) -> $crate::sdk::Expr {
                self.0.into()
            }
        }
    };
}

pub(crate) use resource_wrapper;
