//! Packs executables as assets, Lambda zips and OCI images, and pushes the images.
//!
//! The language host builds an executable and packs it with this crate, into a [`Store`]. The
//! [`provider`] pushes an image from there. What is packed must never depend on a time, an owner or a
//! folder of this machine, and nothing but the provider's updates may write to a registry.

mod elf;
mod file;
pub mod image;
mod pins;
mod platform;
pub mod provider;
mod registry;
mod store;

pub use elf::Executable;
pub use file::{Packed, asset, lambda_zip};
pub use pins::Pins;
pub use platform::Platform;
pub use registry::Login;
pub use store::Store;
