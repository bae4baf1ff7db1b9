//! A policy pack holds rules that the engine applies to the resources of a program in any language.
//!
//! A [`Pack`] holds [`Policy`]s, which check resources, correct them, or check a whole stack.
//! [`serve`] is a pack's `main`, and [`Pack::test`] runs one with no engine.
//!
//! ```no_run
//! use pulumi_policy::{Level, Pack, Policy, ServeError};
//!
//! fn main() -> Result<(), ServeError> {
//!     let private = Policy::new("private-buckets", "Buckets must not be public.")
//!         .level(Level::Mandatory)
//!         .check_by_token("aws:s3/bucket:Bucket", |bucket, report| {
//!             if bucket.inputs().get("acl") == "public-read" {
//!                 report.violation("Remove its `acl`.");
//!             }
//!             Ok(())
//!         });
//!     pulumi_policy::serve(Pack::new("storage").policy(private))
//! }
//! ```
//!
//! This crate must never let a resource pass because a policy failed, put a secret in a message,
//! or make a secret plain in a remediation. It exposes no wire type.

mod analyzer;
mod config;
mod context;
mod guard;
mod pack;
mod policy;
mod resources;
mod sample;
mod server;
mod subject;
mod trial;

pub use analyzer::Violation;
pub use context::{Context, Report, Stack};
pub use pack::{Pack, PackError};
pub use policy::{Framework, Level, Policy, Severity};
pub use pulumi::{Error, Result};
pub use pulumi_view::{Editable, Property, PropertyError, Unknown};
pub use resources::{Deployed, Resources};
pub use sample::Sample;
pub use server::{ServeError, serve, serve_with};
pub use subject::{Draft, Options, Subject};
pub use trial::{Trial, Verdict};
