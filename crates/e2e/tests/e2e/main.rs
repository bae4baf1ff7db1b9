//! Tests that run through the real engine.
//!
//! A test that needs `../shared` is ignored, and has `corpus` in its path: `cargo xtask corpus`
//! runs those.

mod assets;
mod host;
mod conversion;
mod converted;
mod corpus;
mod demo;
mod kubernetes;
mod runtime;
mod sandbox;
mod scratch;
mod terraform;
