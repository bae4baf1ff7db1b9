//! Gives unit tests and policies a resource's properties to read and change, typed by its SDK.
//!
//! The getters that an SDK already has are generic over a mode, so this crate adds a mode, and an
//! SDK compiles nothing for it. Use it through `pulumi_testing` or `pulumi_policy`.
//!
//! It must never print a secret, make a secret plain by writing over it, or let an unknown value
//! pass for an absent or a different one.

mod access_log;
mod document;
mod edit;
mod error;
mod property;

pub use edit::{Editable, Unknown};
pub use error::PropertyError;
pub use property::Property;

/// This serves `pulumi_testing` and `pulumi_policy`, and is not covered by the promise of
/// compatibility.
#[doc(hidden)]
pub mod internal {
    pub use crate::access_log::AccessLog;
    pub use crate::document::{Document, Missing, PropertyMode, lock};
    pub use crate::edit::{builder_properties, properties};
}
