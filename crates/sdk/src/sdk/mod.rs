//! What generated SDKs are made of.
//!
//! Programs do not use this module, and it is not covered by the promise of compatibility: the
//! language host writes the runtime and the SDKs together, and [`require_abi`] checks that they
//! match. All logic is here, compiled once, so that a generated accessor is one line.

mod bag;
mod calls;
mod info;
mod macros;
mod preset;
mod shape;

pub use std::option::Option;
pub use std::result::Result;
pub use std::string::String;
pub use std::vec::Vec;

pub use bag::{Bag, Given, Set};
pub use calls::{Fetch, call, config, exists, fetch, get, invoke, register, secret_config};
pub use info::{ABI, FunctionInfo, Package, Parameterization, ResourceInfo, Returns, require_abi};
pub use preset::{Constant, Preset, Scalar};
pub use shape::Shape;

pub use crate::error::Failure;
pub use crate::input::{Always, Expr, ListOf, MapOf, Now, Prompt};
pub use crate::output::Source;
pub use crate::resource::{Kind, id, urn};
pub use crate::types::{
    Accepts, Get, GetOptional, Handle, Home, Lifted, Live, Mode, Object, Opaque, Plain, Route,
};
pub use crate::{
    __enumeration as enumeration, __function as function, __method as method, __object as object,
    __object_builder as object_builder, __resource as resource,
    __resource_builder as resource_builder, __resource_state as resource_state, __union as union,
};
pub use crate::{
    Archive, Asset, AssetOrArchive, ConfigError, Context, Input, Map, OptionalInput, Output,
    Resource, Value,
};
