//! Describes the kinds of project that `cargo pulumi new` can start.

use super::library::Library;
use crate::project::{PLUGIN, POLICY};

/// Stands for the project's name in a template's source.
const PLACEHOLDER: &str = "PACKAGE-NAME";

/// Returns the start of the names of a project's other packages. Rust warns of a library whose name
/// is not in snake case.
pub fn prefix(name: &str) -> String {
    let words = name.split(['-', '_']).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_lowercase()
}

/// Puts a project's name into a source of the service template.
pub fn named(source: &str, name: &str) -> String {
    let prefix = prefix(name);
    (source.replace(PLACEHOLDER, &prefix)).replace("CRATE_NAME", &prefix.replace('-', "_"))
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Template {
    /// A program, which deploys a stack
    Program,
    /// An HTTP service, its settings, and the program that deploys it
    Service,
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
            Template::Service => "service",
            Template::Library => "library",
            Template::Component => "component package",
            Template::Provider => "provider",
            Template::Policy => "policy pack",
        }
    }

    /// Returns whether it deploys stacks.
    pub fn is_program(self) -> bool {
        [Template::Program, Template::Service].contains(&self)
    }

    /// Names the file by which the engine knows the folder.
    pub fn settings(self) -> &'static str {
        match self {
            Template::Program | Template::Service => "Pulumi.yaml",
            Template::Library | Template::Component | Template::Provider => PLUGIN,
            Template::Policy => POLICY,
        }
    }

    /// Returns the text of main.rs or lib.rs. `name` must need no escaping in a Rust string.
    pub fn source(self, name: &str) -> String {
        let source = match self {
            Template::Program => include_str!("../../templates/program/src/main.rs"),
            Template::Service => {
                return named(include_str!("../../templates/service/program.rs"), name);
            }
            Template::Component => include_str!("../../templates/component.rs"),
            Template::Library => include_str!("../../templates/library.rs"),
            Template::Provider => include_str!("../../templates/provider.rs"),
            Template::Policy => include_str!("../../templates/policy.rs"),
        };
        source.replace(PLACEHOLDER, name)
    }

    pub fn libraries(self) -> &'static [Library] {
        match self {
            Template::Program | Template::Service => &[],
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
                 cargo pulumi add aws          # add a provider's SDK, with what your code names\n    \
                 pulumi up"
            ),
            Template::Service => format!(
                "In {path}, try:\n\n    \
                 cargo pulumi sandbox -- up    # needs no account, and pushes nothing\n    \
                 cargo pulumi run --sandbox    # serves http://127.0.0.1:8080, with that stack's settings"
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
