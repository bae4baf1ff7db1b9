//! Parses a Pulumi package schema, resolves its references and checks it.
//!
//! [`Package::parse`] turns the JSON that a provider publishes into a model in which every
//! reference inside the package resolves and every default, constant and enum value has the type
//! that it claims. The model is sorted by name, so the order of keys in the file never matters.
//!
//! This crate does no I/O and knows nothing about Rust's names. It never loads another package:
//! a reference to one stays a [`Type::External`] for the caller to follow.
//!
//! ```
//! use pulumi_schema::{Package, Type};
//!
//! let package = Package::parse(br#"{
//!     "name": "shop",
//!     "resources": {"shop:stock:Shelf": {"inputProperties": {"size": {"type": "integer"}}}}
//! }"#)?;
//! assert_eq!(package.resources["shop:stock:Shelf"].inputs[0].ty, Type::Integer);
//! assert_eq!(package.module_of("shop:stock:Shelf"), "stock");
//! # Ok::<(), pulumi_schema::Error>(())
//! ```

mod bind;
mod error;
mod json;
mod members;
mod module_format;
mod package;
mod spec;
mod terraform;
mod types;

pub use error::{Diagnostic, Error};
pub use members::{Function, Resource, Returns};
pub use package::{Dependency, Package, Parameter, Parameterization, Plugin, name_of};
pub use semver::Version;
pub use terraform::TERRAFORM_BRIDGE;
pub use types::{
    Constant, Discriminator, EnumType, EnumValue, External, ExternalKind, ObjectType, Property,
    Type, Union,
};

/// The largest schema that is read, in bytes. The engine cannot send a larger message.
pub const MAX_BYTES: usize = 400 << 20;

/// How deeply lists, maps and unions may nest in the type of one property.
pub const MAX_TYPE_DEPTH: usize = 32;

/// The longest token or property name, in bytes.
pub const MAX_NAME_BYTES: usize = 1024;

/// How many nested properties are visited to find one resource's `replaceOnChanges` paths.
pub const MAX_REPLACE_STEPS: usize = 100_000;
