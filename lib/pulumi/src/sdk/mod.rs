//! What generated SDKs are made of.
//!
//! Programs do not use this module, and it is not covered by the promise of compatibility: the
//! language host writes the runtime and the SDKs together, and [`require_abi`] checks that they
//! match. All logic is here, compiled once, so that a generated accessor is one line.

pub(crate) mod calls;
mod macros;
pub mod overlay;
mod shape;
mod typed;

pub use pulumi_macros::aliases;
pub use std::option::Option;
pub use std::result::Result;
pub use std::string::String;
pub use std::vec::Vec;
pub use typed::{
    Builder, CallMethod, CustomResource, Identified, Invoke, Lookup, Register, Signature,
    TypedResource,
};

pub use crate::engine::{Package, Parameterization, ResourceInfo};
pub use crate::expr::{Constant, Preset, Scalar};
pub use crate::output::{
    Arguments, Bag, Completed, Declared, Fields, Given, Known, MethodArguments, Set,
};
pub use crate::registration::{FunctionInfo, Returns};
pub use calls::{config, secret_config};
pub use shape::Shape;

pub use crate::config::ConfigError;
pub use crate::context::Context;
pub use crate::expr::Expr;
pub use crate::expr::Plain;
pub use crate::output::Route;
pub use crate::output::literal::{Buildable, ObjectOf, SameBuilder, Union};
pub use crate::output::{
    Accepts, Feeds, Generated, Get, GetOptional, Handle, Inputs, Lifted, Live, Mode, Opaque,
    Portable, Read, Type, Yields, retain,
};
pub use crate::output::{Always, ListOf, MapOf, Now, Prompt};
pub use crate::output::{Input, OptionalInput, Output};
pub use crate::run::Failure;
pub use crate::run::Resource;
pub use crate::{
    __enumeration as enumeration, __function as function, __object as object,
    __object_builder as object_builder, __resource as resource,
    __resource_builder as resource_builder, __union as union,
};
pub use crate::{Archive, Asset, AssetOrArchive, Map, Value};

/// The version of this module's interface. It grows whenever generated code must change.
pub const ABI: u32 = 2;

/// Stops the build of an SDK that was generated for another [`ABI`].
pub const fn require_abi(generated_for: u32) {
    assert!(
        generated_for == ABI,
        "this SDK and the Pulumi runtime do not match: run `pulumi install` to generate both again"
    );
}
