//! Runs Pulumi programs in unit tests, with mocks in place of the engine and the providers.
//!
//! A [`Test`] holds the configuration and the mocks, and runs a program, or a part of one, in
//! memory. The [`Deployment`] that it gives has each resource's inputs, typed by its SDK, with its
//! options, parent and dependencies.
//!
//! ```
//! use pulumi::prelude::*;
//! use pulumi_testing::Test;
//!
//! # fn main() -> Result<()> {
//! let deployment = Test::new().secret_config("password", "hunter2").up(async |ctx| {
//!     Resource::custom("acme:index:Database")
//!         .set("password", ctx.config().secret("password")?)
//!         .register_with(&ctx, "orders", |o| o.protect(true));
//!     Ok(())
//! })?;
//! let orders = deployment.named("orders");
//! assert!(orders.inputs().get("password").is_secret());
//! assert!(orders.options().protect);
//! # Ok(())
//! # }
//! ```
//!
//! This crate must never start a process, open a socket, keep state between tests or print a
//! secret. It must not turn on a feature of anything that the runtime depends on.

mod deployment;
mod engine;
mod graph;
mod mock;
mod options;
mod resource;
mod snapshot;
mod test;

pub use deployment::{Call, Deployment, Failed, Level, Log};
pub use mock::{MockCall, MockResource};
pub use options::Options;
pub use pulumi_value::Hooks;
pub use pulumi_view::{Editable, Property, PropertyError, Unknown};
pub use resource::Registered;
pub use snapshot::Snapshot;
pub use test::Test;
