//! PCL, the language that Pulumi converts programs through, parsed and bound to types.
//!
//! A [`Source`] is a parsed program with its components. It says which packages it needs, the
//! caller loads those into [`Packages`] in any way it likes, and [`bind`] gives a [`Program`] in
//! which every name is resolved, every expression has a [`Type`], and every conversion that PCL
//! makes silently is an [`ExprKind::Convert`].
//!
//! This crate never loads a schema, runs a program or knows a Rust name. Whatever the input, it
//! answers with a program or with located [`Diagnostics`]: it must never panic or hang.

mod diagnostic;
mod model;
mod pending;

pub use diagnostic::{Diagnostic, Diagnostics, Location};
pub use model::*;
pub use pending::*;
