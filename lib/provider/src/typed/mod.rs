//! Typed providers, on top of the untyped [`Provider`](crate::Provider).
//!
//! A derive describes a type as a shape. Checking, comparing, predicting and marking secrets
//! walk untyped values beside shapes, so they are compiled once and cope with unknowns. Values
//! become Rust types only on their way into an author's code.

mod check;
mod compare;
mod config;
mod conversions;
mod diff;
mod drift;
mod field;
mod function;
mod life_cycle;
mod operation;
mod package;
mod preview;
mod property;
mod resource;
mod secrecy;
mod service;
mod steps;
mod stored;

pub use check::Check;
pub use compare::conceal;
pub use config::{Client, NoConfig};
pub use diff::Diff;
pub use field::Field;
pub use function::Function;
pub use operation::Operation;
pub use package::Package;
pub use preview::Preview;
pub use property::{Object, Property};
pub use resource::Resource;
pub use stored::Stored;

pub(crate) use field::lookup;

/// What derived code uses. It may change in any release.
pub mod private {
    pub use pulumi_value::shape::{
        EnumShape, FieldShape, MemberShape, ObjectShape, Rule, Shape, TypeInfo, UnionShape,
        VariantShape,
    };

    pub use super::field::field;
    pub use super::property::{
        Converted, List, Name, Variant, apply_rule, decode_object, decode_string, decode_variant,
        default_value, encode_object, field_shape, member, put, take, unlisted,
    };
}

type Pending<'a, T> = std::pin::Pin<Box<dyn Future<Output = crate::Result<T>> + Send + 'a>>;
