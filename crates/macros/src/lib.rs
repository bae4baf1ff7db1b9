//! The entry-point attribute of Rust for Pulumi.
