//! Writes a Rust program from a bound PCL program.
//!
//! Each expression becomes a piece of code that knows its Rust type, who owns it, and which outputs
//! it waits for. Conversions, borrows and `apply` are added only where the place that uses the
//! piece needs them.
//!
//! The code uses only the public API of the runtime, the SDKs and `pulumi-rs-builtins`. This crate
//! does no I/O, never lets a program's text become code, and never turns an output into a plain
//! value outside an `apply`, where it would lose its secrecy and its dependencies.

mod code;
mod expr;
mod nodes;
mod sdk;
mod structs;
mod writer;

use std::collections::{BTreeMap, BTreeSet};

use pulumi_pcl::{Diagnostic, Diagnostics, Program};

use sdk::Sdks;
use writer::{Facts, Shared, Writer};

/// A program in Rust.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Generated {
    /// The files of its `src` folder: `main.rs`, and one for each component. They are laid out to
    /// be read, and `rustfmt` may still break some lines differently.
    pub files: BTreeMap<String, String>,
    /// The packages whose SDKs it needs, by name, each with the features to turn on.
    pub packages: BTreeMap<String, BTreeSet<String>>,
    /// Whether it needs `pulumi-rs-builtins`.
    pub uses_builtins: bool,
    /// Whether it needs `serde`, with the feature `derive`.
    pub uses_serde: bool,
    /// What its author should know.
    pub warnings: Vec<Diagnostic>,
}

/// Writes a program and its components.
///
/// # Errors
/// If the program gives an output where Rust's API takes only a plain value, as for `protect`.
pub fn generate(program: &Program) -> Result<Generated, Diagnostics> {
    write(program, &mut Sdks::default())
}

/// Writes each of many programs. It is quicker than [`generate`] where they share packages.
pub fn generate_all(programs: &[Program]) -> Vec<Result<Generated, Diagnostics>> {
    let mut sdks = Sdks::default();
    programs
        .iter()
        .map(|program| write(program, &mut sdks))
        .collect()
}

fn write(program: &Program, sdks: &mut Sdks) -> Result<Generated, Diagnostics> {
    // How to declare a name depends on its later uses, so each pass learns from the one before.
    // The inputs of components settle one level in a pass.
    let mut facts = Facts::default();
    let mut passes_left = 2 * program.components.len() + 3;
    loop {
        let mut shared = Shared::new(program, sdks, &facts);
        for component in &program.components {
            Writer::new(&mut shared, &facts, Some(component), &component.nodes).component_file();
        }
        Writer::new(&mut shared, &facts, None, &program.nodes).main_file(program);
        passes_left -= 1;
        if shared.found == facts || passes_left == 0 {
            return match shared.errors.is_empty() {
                true => Ok(shared.generated),
                false => Err(Diagnostics::new(shared.errors)),
            };
        }
        facts = shared.found;
    }
}
