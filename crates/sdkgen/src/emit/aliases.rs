//! Writes the other names of the objects whose shape the schema repeats.

use std::fmt::Write;

use crate::sdk::MARK;

/// Returns a file of aliases, in the form that `pulumi::sdk::aliases!` describes. Each of `shapes`
/// is the name of an object in the module `path`, and its other names.
pub(super) fn file(shapes: &[(&str, &[&str])], path: &str) -> String {
    let mut out = format!(
        "// {MARK}\n\nuse crate::{path} as originals;\n\n\
         // Each alias has the index of its original. In braces are those whose names go on from its.\n\
         ::pulumi::sdk::aliases! {{\n[\n"
    );
    let mut aliases = Vec::new();
    for (index, (original, others)) in shapes.iter().enumerate() {
        let _ = writeln!(out, "{original} // {index}");
        aliases.extend(others.iter().map(|alias| (*alias, index)));
    }
    out.push_str("]\n");
    aliases.sort_unstable();

    let mut open: Vec<&str> = Vec::new();
    for (at, (alias, index)) in aliases.iter().enumerate() {
        let rest = &alias[open.last().map_or(0, |prefix| prefix.len())..];
        let next = aliases.get(at + 1).map_or("", |next| next.0);
        let _ = write!(out, "{rest} = {index}");
        if continues(next, alias) {
            out.push_str(" {");
            open.push(alias);
        }
        while open.pop_if(|prefix| !continues(next, prefix)).is_some() {
            out.push_str(" }");
        }
        out.push('\n');
    }
    out + "}\n"
}

/// Returns whether a name is `prefix` and then an identifier.
fn continues(name: &str, prefix: &str) -> bool {
    let rest = name.strip_prefix(prefix);
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
}
