//! PCL, the language that Pulumi converts programs through, parsed and bound to types.
//!
//! A [`Source`] is a parsed program with its components. It says which packages it needs, the
//! caller loads those into [`Packages`] in any way it likes, and [`bind`] gives a [`Program`] in
//! which every name is resolved, every expression has a [`Type`], and every conversion that PCL
//! makes silently is an [`ExprKind::Convert`].
//!
//! This crate never loads a schema, runs a program or knows a Rust name. Whatever the input, it
//! answers with a program or with located [`Diagnostics`]: it must never panic or hang.
//!
//! ```
//! use pulumi_pcl::{Packages, Source, Strictness, Type, bind};
//!
//! let source = Source::from_files([("main.pp", r#"output "size" { value = secret(6) * 7 }"#)])?;
//! let program = bind(&source, &Packages::default(), Strictness::Strict)?;
//! assert_eq!(program.nodes[0].ty, Type::Int.output());
//! # Ok::<(), pulumi_pcl::Diagnostics>(())
//! ```

mod bind;
mod diagnostic;
mod limits;
mod model;
mod needs;
mod packages;
mod source;
mod syntax;

pub use bind::{Strictness, bind};
pub use diagnostic::{Diagnostic, Diagnostics, Location};
pub use limits::*;
pub use model::*;
pub use packages::Packages;
pub use source::Source;
