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

// The modules are layers, and each imports only from those before it: task, engine, run, error,
// expr, output, registration, config, context, resource, artifact, sdk, derived, settings, program.
//
// Every program compiles this crate from cold. A function that few programs call is `#[inline]`,
// so that only those pay for its machine code. Each sort, and each `collect` into a B-tree, which
// sorts, is compiled anew for its own types.

mod artifact;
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
mod expr;
mod hash;
mod inspect;
mod output;
mod program;
mod registration;
mod resource;
mod run;
#[doc(hidden)]
pub mod sdk;
#[cfg(feature = "settings")]
mod settings;
mod task;

pub use crate::artifact::{Artifact, Binary, Image, ImageBuilder, Platform};
pub use crate::config::{Config, ConfigError};
pub use crate::context::Context;
pub use crate::error::{Error, ReadError, Result};
pub use crate::output::{AnyProvider, Resources};
pub use crate::output::{Get, GetOptional, IntoPath, Path, PlainObject, Serde, Type};
pub use crate::output::{Input, IntoOutput, List, MapInput, OptionalInput, Untyped, list, map};
pub use crate::output::{Output, Resolver, all, recover, secret, to_json, unsecret};
pub use crate::registration::Alias;
pub use crate::registration::InvokeOptions;
pub use crate::resource::Function;
pub use crate::resource::{
    Component, ComponentBuilder, ResourceBuilder, ResourceOptions, ResourceType, StackReference,
    Stash,
};
pub use crate::resource::{
    ErrorHook, Hook, HookBuilder, HookEvent, InvokeTransform, StateMigration, Transform,
};
pub use crate::run::{AsResource, Resource};
pub use crate::sdk::{
    Builder, CallMethod, CustomResource, Identified, Invoke, Lookup, Register, TypedResource,
};
#[cfg(feature = "settings")]
pub use crate::settings::{Environment, Variables};
#[cfg(feature = "derive")]
pub use derived::{ComponentHandle, Construct, Object, Outputs, Structured};
#[cfg(feature = "derive")]
pub use pulumi_derive::{Component, Config, Enum, Object, Outputs, methods};
pub use pulumi_macros::{main, new};
pub use pulumi_value::{Archive, ArchiveSource, Asset, AssetOrArchive, AssetSource, Value};

/// A map, as outputs hold one.
pub type Map<T> = std::collections::BTreeMap<String, T>;

/// What most programs use. `format!` and `json!` are left out, since they would clash with those
/// of the standard library and of `serde_json`: write `pulumi::format!`.
pub mod prelude {
    #[cfg(feature = "derive")]
    pub use crate::Construct;
    pub use crate::{
        Alias, Archive, AsResource, Asset, Component, Context, Hook, Input, IntoOutput, Map,
        OptionalInput, Output, Resource, Result, Serde, StackReference, Value, list, map, new,
    };
    // These bring in methods, and no names.
    #[doc(hidden)]
    pub use crate::output::RefuseMap as _;
    pub use crate::{
        Builder as _, CallMethod as _, CustomResource as _, Identified as _, Invoke as _,
        Lookup as _, PlainObject as _, Register as _, TypedResource as _,
    };
}

/// For this project's macros and tests. Nothing here is covered by the promise of compatibility.
#[doc(hidden)]
pub mod internal {
    pub use pulumi_macros::format_parts;
    pub use pulumi_value::frame::BUILD;

    pub use crate::engine::{
        AliasSpec, Answer, Engine, EngineError, Incoming, Invocation, Lifecycle, Listener, Pipe,
        Registration, Remote, Reply, Request, Settings, Severity, Transport,
    };
    pub use crate::output::{Argument, Displayed, Lifts, Part, Parts};
    pub use crate::program::{Recorder, Recording, execute, execute_part, main};
    pub use crate::run::{Outcome, block_on, install_hook};
    pub use crate::task::BoxFuture;

    /// For the code that `new!` expands to.
    pub mod literal {
        pub use crate::output::literal::*;
    }

    /// For the crates that test and check programs.
    pub mod inspect {
        pub use crate::inspect::*;
    }
}
