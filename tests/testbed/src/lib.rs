//! Scratch Pulumi projects on the real engine, for the end-to-end tests and for `xtask`.
//!
//! A [`Project`] has its own `PULUMI_HOME` and file backend, runs the engine offline, and finds
//! the binaries of this checkout first on `PATH`. This crate must never read or change the
//! developer's own stacks or credentials, and must never link the product: it drives the
//! binaries as a user does.

pub mod cache;
pub mod checkout;
pub mod discovery;
mod download;
mod editor;
pub mod files;
mod image;
mod lambda;
mod libraries;
mod moto;
mod postgres;
pub mod processes;
mod project;
mod registry;
mod run;
mod seeds;
mod server;
mod state;
mod steps;
pub mod tools;
mod warm;

pub use anyhow::Result;
pub use download::serve_download;
pub use editor::Editor;
pub use image::{BaseImage, Unpacked};
pub use lambda::invoke_lambda;
pub use moto::Moto;
pub use postgres::Postgres;
pub use project::Project;
pub use registry::Registry;
pub use run::{CommandExt, Run};
pub use seeds::seeds;
pub use server::{SandboxProvider, Server};
pub use state::{Resource, State};
pub use steps::{Step, Steps};
