//! Tests that run through the real engine.
//!
//! A test that needs `../shared` is ignored, and has `corpus` in its path: `cargo xtask corpus`
//! runs those.

mod assets;
mod backends;
mod components;
mod conversion;
mod converted;
mod corpus;
mod demo;
mod grpc_log;
mod host;
#[cfg(unix)]
mod kills;
mod kubernetes;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod migration;
mod policy;
mod provider;
mod released;
mod runtime;
mod sandbox;
mod scratch;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod services;
mod terraform;
mod unions;
mod workspace;
