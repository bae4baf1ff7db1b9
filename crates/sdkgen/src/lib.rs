//! Generates a typed Rust SDK from a Pulumi package schema.
