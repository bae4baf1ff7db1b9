//! Describes the kinds of project that `cargo pulumi new` can start.

use super::library::Library;
use crate::project::{PLUGIN, POLICY};

/// Stands for the project's name in a template's source.
const PLACEHOLDER: &str = "PACKAGE-NAME";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Template {
    /// A program, which deploys a stack
    Program,
    /// A crate of components, for Rust programs in other repositories
    Library,
    /// A package of components, for programs in any language
    Component,
    /// A resource provider
    Provider,
    /// A policy pack
    Policy,
}

impl Template {
    pub fn what(self) -> &'static str {
        match self {
            Template::Program => "Pulumi project",
            Template::Library => "library",
            Template::Component => "component package",
            Template::Provider => "provider",
            Template::Policy => "policy pack",
        }
    }

    /// Names the file by which the engine knows the folder.
    pub fn settings(self) -> &'static str {
        match self {
            Template::Program => "Pulumi.yaml",
            Template::Library | Template::Component | Template::Provider => PLUGIN,
            Template::Policy => POLICY,
        }
    }

    /// Returns the text of main.rs or lib.rs. `name` must need no escaping in a Rust string.
    pub fn source(self, name: &str) -> String {
        let source = match self {
            Template::Program => include_str!("../../templates/program/src/main.rs"),
            Template::Component => include_str!("../../templates/component.rs"),
            Template::Library => include_str!("../../templates/library.rs"),
            Template::Provider => include_str!("../../templates/provider.rs"),
            Template::Policy => include_str!("../../templates/policy.rs"),
        };
        source.replace(PLACEHOLDER, name)
    }

    pub fn libraries(self) -> &'static [Library] {
        match self {
            Template::Program => &[],
            Template::Library => &[Library::Derive, Library::Testing],
            Template::Component => &[Library::Derive, Library::Provider],
            Template::Provider => &[Library::Provider],
            Template::Policy => &[Library::Policy],
        }
    }

    /// Says what to try first, for the folder `path`.
    pub fn next_steps(self, path: &str) -> String {
        let elsewhere = "In a project, with the path from there to this folder, try:\n\n   ";
        match self {
            Template::Program => format!(
                "In {path}, try:\n\n    \
                 cargo pulumi sandbox -- up    # needs no account\n    \
                 cargo pulumi add aws s3       # add a provider's SDK\n    \
                 pulumi up"
            ),
            Template::Library => format!(
                "In {path}, try:\n\n    \
                 cargo pulumi add aws s3    # add a provider's SDK\n    \
                 cargo test"
            ),
            Template::Policy => format!("{elsewhere} pulumi preview --policy-pack {path}"),
            _ => format!("{elsewhere} pulumi package add {path}"),
        }
    }
}
