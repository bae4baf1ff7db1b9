//! The code of two programs: `pulumi-language-rust`, the plugin through which Pulumi's engine
//! generates SDKs and runs Rust programs, and `cargo pulumi`.
//!
//! It must never run one project's program for another, report success for a program that did not
//! finish, leave a child process behind, read the messages that it relays, or change a project's
//! committed files during a preview or an update. It is not a library for others: it exports only
//! its executables' entry points.

mod about;
mod artifacts;
mod blocking;
mod build;
mod cargo;
mod cli;
mod convert;
mod engine;
mod examples;
mod files;
mod image_plugin;
mod install;
mod language_plugin;
mod lockfile;
mod manifest;
mod memo;
mod process;
mod progress;
mod project;
mod providers;
mod run;
mod scaffold;
mod sdks;
mod server;
mod service_settings;
mod shutdown;
mod snapshot;
mod stack;
mod terraform;
mod workspace;

pub use cli::main as cargo_pulumi;
pub use language_plugin::is_this_process as is_language_host;
pub use server::main as language_host;

/// Runs this process as the wrapper of rustc, the provider of images or an early build, if it was
/// started as one.
pub fn helper() -> Option<std::process::ExitCode> {
    let result = build::binary::become_rustc().or_else(image_plugin::become_provider);
    let code = result.map(|it| it.unwrap_or_else(server::fail));
    code.or_else(build::early::main)
}
