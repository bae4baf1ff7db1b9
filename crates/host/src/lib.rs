//! The Rust language host for Pulumi, and cargo pulumi.
