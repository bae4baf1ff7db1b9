//! Serves Pulumi resource providers written in Rust.
//!
//! Most providers are a [`Package`] of typed [`Resource`]s. One that learns its resources at run
//! time implements [`Provider`], whose operations take and return untyped [`Value`]s. Hand either
//! to [`serve`], and test it with the [`harness`].
//!
//! No type of the wire or the transport may appear in this crate's API, and no default may let the
//! engine believe that work was done when it was not.
//!
//! Requests and responses gain fields as the protocol does, so make them with their constructors.
//!
//! ```no_run
//! use pulumi_provider::{Context, InvokeRequest, InvokeResponse, Provider, Result};
//!
//! struct Echo;
//!
//! impl Provider for Echo {
//!     fn version(&self) -> &str {
//!         "1.0.0"
//!     }
//!
//!     async fn invoke(&self, _: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
//!         Ok(InvokeResponse::new(request.args))
//!     }
//! }
//!
//! fn main() -> Result<(), pulumi_provider::ServeError> {
//!     pulumi_provider::serve(Echo)
//! }
//! ```

// Derived code names this crate, here as anywhere.
extern crate self as pulumi_provider;

mod component;
#[cfg(feature = "components")]
mod components;
mod context;
mod diff;
#[cfg(feature = "dynamic")]
pub mod dynamic;
mod error;
pub mod harness;
mod list;
mod naming;
mod package;
mod panics;
mod provider;
mod resource;
mod schema;
mod secrets;
mod server;
mod typed;

pub use component::{
    Alias, AliasParent, CallRequest, CallResponse, ComponentOptions, ConstructRequest,
    ConstructResponse, CustomTimeouts, Dependencies, Deployment,
};
#[cfg(feature = "components")]
pub use components::Components;
pub use context::{Context, Severity};
pub use diff::{Change, ChangeKind, DiffRequest, DiffResponse};
pub use error::{Error, Failure, PartialState, Result};
pub use list::{ListRequest, ListResponse, Listed};
pub use package::{
    ConfigureRequest, InvokeRequest, InvokeResponse, ParameterizeRequest, ParameterizeResponse,
    SchemaRequest,
};
pub use provider::Provider;
pub use pulumi_derive::{ProviderEnum as Enum, ProviderObject as Object};
pub use pulumi_value::{Archive, ArchiveSource, Asset, AssetOrArchive, AssetSource};
pub use pulumi_value::{Hooks, Properties, PropertyPath, Secret, Segment, Value};
pub use resource::{
    Autonaming, CheckRequest, CheckResponse, CreateRequest, CreateResponse, DeleteRequest,
    ReadRequest, ReadResponse, Target, UpdateRequest, UpdateResponse,
};
pub use server::{ServeError, Server, serve};
#[doc(hidden)]
pub use typed::private as __private;
pub use typed::{
    Check, Client, Diff, Field, Function, NoConfig, Object, Operation, Package, Preview, Property,
    Resource, Stored,
};

/// What this project's untyped providers share with typed ones. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::naming::auto_name;
    pub use crate::secrets::{Secrets, revealed};
    pub use crate::typed::conceal;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/providers.md")]
struct Manual;
