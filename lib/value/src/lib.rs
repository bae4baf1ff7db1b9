//! Pulumi's property values, the paths and URNs that name them, and their wire format.
//!
//! Apart from its panic hook, this crate does no I/O. Every program compiles it, so it must stay
//! small, and nothing in it may print the content of a secret.

mod asset;
mod duration;
pub mod frame;
mod hooks;
mod json;
pub mod panics;
mod path;
pub mod redact;
mod secret;
#[cfg(feature = "shape")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod shape;
mod urn;
mod value;
pub mod wire;

pub use asset::{Archive, ArchiveSource, Asset, AssetOrArchive, AssetSource};
pub use duration::parse_duration;
pub use hooks::Hooks;
pub use json::JsonError;
pub use path::{PathError, PropertyPath, Segment};
pub use secret::Secret;
pub use urn::Urn;
pub use value::{MAX_DEPTH, MAX_INTEGER, OutputValue, Properties, ResourceRef, Value};
