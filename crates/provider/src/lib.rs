//! Serves Pulumi resource providers written in Rust.
