//! Serves Pulumi resource providers written in Rust.
//!
//! Implement [`Provider`], whose operations take and return untyped [`Value`]s, and hand it to
//! [`serve`]. No type of the wire or the transport may appear in this crate's API, and no default
//! may let the engine believe that work was done when it was not.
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

mod component;
#[cfg(feature = "components")]
mod components;
mod context;
mod diff;
mod error;
mod package;
mod provider;
mod resource;
mod server;

pub use component::{
    Alias, AliasParent, CallRequest, CallResponse, ComponentOptions, ConstructRequest,
    ConstructResponse, CustomTimeouts, Dependencies, Deployment, Hooks,
};
#[cfg(feature = "components")]
pub use components::Components;
pub use context::{Context, Severity};
pub use diff::{Change, ChangeKind, DiffRequest, DiffResponse};
pub use error::{Error, Failure, PartialState, Result};
pub use package::{
    ConfigureRequest, InvokeRequest, InvokeResponse, ParameterizeRequest, ParameterizeResponse,
    SchemaRequest,
};
pub use provider::Provider;
pub use pulumi_value::{Properties, PropertyPath, Segment, Value};
pub use resource::{
    Autonaming, CheckRequest, CheckResponse, CreateRequest, CreateResponse, DeleteRequest,
    ReadRequest, ReadResponse, Target, UpdateRequest, UpdateResponse,
};
pub use server::{ServeError, Server, serve};
