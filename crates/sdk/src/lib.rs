//! The runtime that Pulumi programs in Rust use.
