//! What generated SDKs are made of.
//!
//! Programs do not use this module, and it is not covered by the promise of compatibility: the
//! language host writes the runtime and the SDKs together, and [`require_abi`] checks that they
//! match. All logic is here, compiled once, so that a generated accessor is one line.

mod bag;
pub(crate) mod calls;
mod info;
mod macros;
mod preset;
mod shape;

pub use std::option::Option;
pub use std::result::Result;
pub use std::string::String;
pub use std::vec::Vec;

pub use bag::{Arguments, Bag, Completed, Declared, Fields, Given, Known, MethodArguments, Set};
pub use calls::{config, secret_config};
pub use info::{ABI, FunctionInfo, Package, Parameterization, ResourceInfo, Returns, require_abi};
pub use preset::{Constant, Preset, Scalar};
pub use shape::Shape;

pub use crate::error::Failure;
pub use crate::input::{Always, Expr, ListOf, MapOf, Now, Prompt};
pub use crate::typed::Signature;
pub use crate::types::{
    Accepts, Feeds, Generated, Get, GetOptional, Handle, Inputs, Lifted, Live, Mode, Opaque, Plain,
    Portable, Read, Route, Type, Yields, retain,
};
pub use crate::{
    __enumeration as enumeration, __function as function, __object as object,
    __object_builder as object_builder, __resource as resource,
    __resource_builder as resource_builder, __union as union,
};
pub use crate::{
    Archive, Asset, AssetOrArchive, ConfigError, Context, Input, Map, OptionalInput, Output,
    Resource, Value,
};
