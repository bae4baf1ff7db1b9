//! The Automation API drives the Pulumi engine from your own code.
//!
//! A [`Workspace`] is a project, and the settings with which the `pulumi` CLI runs in it. It gives
//! [`Stack`]s, whose program is the project's own or a closure.
//!
//! ```no_run
//! use pulumi_automation::{Op, Workspace};
//!
//! # async fn deploy() -> pulumi_automation::Result<()> {
//! let workspace = Workspace::inline("greeter").open().await?;
//! let stack = workspace.create_or_select_stack("dev").await?;
//! let stack = stack.with_program(async |ctx| {
//!     ctx.export("greeting", "hello");
//!     Ok(())
//! });
//! let created = stack.up().await?.count(Op::Create);
//! let greeting: String = stack.outputs().await?.get("greeting")?;
//! # Ok(())
//! # }
//! ```
//!
//! This crate must never kill the engine, put a secret on a command line, in an error or in `Debug`,
//! or rely on the selected stack or on anything else that two stacks of one process share.

mod cli;
mod config;
mod config_changes;
mod engine;
mod error;
pub mod event;
mod git;
mod history;
mod jobs;
mod json;
pub mod operation;
mod outputs;
mod paths;
mod resource;
mod secrets_provider;
mod settings;
mod stack;
mod state;
mod tags;
mod url;
mod workspace;

pub use config_changes::{ConfigKey, ConfigValues};
pub use engine::OutputLine;
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, EventKind, Op};
pub use git::GitSource;
pub use history::Update;
pub use operation::{ImportResource, Operation, Outcome, OutputLines, Running};
pub use outputs::{Outputs, Secret};
pub use resource::ResourceState;
pub use settings::Settings;
pub use stack::Stack;
pub use state::State;
pub use workspace::{Identity, Install, Plugin, StackSummary, Token, Workspace, WorkspaceBuilder};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/automation.md")]
struct Manual;

/// Locks a mutex even if it is poisoned, since what these locks guard is valid after every step.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    (mutex.lock()).unwrap_or_else(std::sync::PoisonError::into_inner)
}
