//! The runtime of Pulumi programs written in Rust.
//!
//! A program declares resources with the builders of a generated SDK, and wires them together with
//! [`Output`]s. Declaring never blocks: each resource goes to the engine as soon as its inputs are
//! known, and the run ends when all work has drained.
//!
//! ```no_run
//! use pulumi::prelude::*;
//!
//! #[pulumi::main]
//! async fn main(ctx: Context) -> Result<()> {
//!     let length = ctx.config().int_or("length", 3)?;
//!     let pet = Resource::custom("random:index/randomPet:RandomPet")
//!         .set("length", length)
//!         .register(&ctx, "pet");
//!     ctx.export("greeting", pulumi::format!("Hello, {}!", pet.id()));
//!     Ok(())
//! }
//! ```
//!
//! This crate must never lose a dependency or a value's secrecy, hang, keep state that outlives a
//! run, or end the process. It exposes no transport's types.

#[macro_use]
mod types;

mod callback;
mod config;
mod context;
#[cfg(feature = "derive")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod derived;
// Its messages mirror the protocol, which documents their fields.
#[allow(missing_docs)]
mod engine;
mod error;
mod function;
mod input;
mod inspect;
mod output;
mod resource;
mod run;
#[doc(hidden)]
pub mod sdk;
mod typed;

pub use callback::{
    ErrorHook, Hook, HookBuilder, HookEvent, InvokeTransform, StateMigration, Transform,
};
pub use config::{Config, ConfigError};
pub use context::Context;
#[cfg(feature = "derive")]
pub use derived::{ComponentHandle, Construct, Object, Outputs, Structured};
pub use error::{Error, ReadError, Result};
pub use function::{Function, InvokeOptions};
pub use input::{Input, IntoOutput, List, MapInput, OptionalInput, Untyped, list, map};
pub use output::{Output, Resolver, all, recover, secret, to_json, unsecret};
#[cfg(feature = "derive")]
pub use pulumi_derive::{Component, Config, Enum, Object, Outputs, methods};
pub use pulumi_macros::main;
pub use pulumi_value::{Archive, ArchiveSource, Asset, AssetOrArchive, AssetSource, Value};
pub use resource::{
    Alias, AnyProvider, AsResource, Component, ComponentBuilder, Resource, ResourceBuilder,
    ResourceOptions, ResourceType, Resources, StackReference, Stash,
};
pub use typed::{
    Builder, CallMethod, CustomResource, Identified, Invoke, Lookup, Register, TypedResource,
};
pub use types::{Get, GetOptional, IntoPath, Path, PlainObject, Serde, Type};

/// A map, as outputs hold one.
pub type Map<T> = std::collections::BTreeMap<String, T>;

/// What most programs use. `format!` and `json!` are left out, since they would clash with those
/// of the standard library and of `serde_json`: write `pulumi::format!`.
pub mod prelude {
    #[cfg(feature = "derive")]
    pub use crate::Construct;
    pub use crate::{
        Alias, Archive, AsResource, Asset, Component, Context, Hook, Input, IntoOutput, Map,
        OptionalInput, Output, Resource, Result, Serde, StackReference, Value, list, map,
    };
    // These bring in methods, and no names.
    pub use crate::{
        Builder as _, CallMethod as _, CustomResource as _, Identified as _, Invoke as _,
        Lookup as _, PlainObject as _, Register as _, TypedResource as _,
    };
}

/// For this project's macros and tests. Nothing here is covered by the promise of compatibility.
#[doc(hidden)]
pub mod internal {
    pub use pulumi_macros::format_parts;

    pub use crate::engine::{
        AliasSpec, Invocation, Recorder, Recording, Registration, Reply, Request, Severity,
    };
    pub use crate::engine::{Answer, BoxFuture, Incoming, Listener, Pipe, Remote, Transport};
    pub use crate::engine::{Engine, EngineError, Lifecycle, Settings};
    pub use crate::output::{Argument, Displayed, Lifts, Part, Parts};
    pub use crate::run::{Outcome, block_on, execute, execute_part, install_hook, main};

    /// For the crates that test and check programs.
    pub mod inspect {
        pub use crate::inspect::*;
    }
}
