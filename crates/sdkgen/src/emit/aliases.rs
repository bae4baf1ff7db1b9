//! Writes the other names of the objects whose shape the schema repeats.

use std::fmt::Write;

use crate::sdk::MARK;

/// There may be tens of thousands, so each is written as a bare name, and has no page in the docs.
const MACRO: &str = "macro_rules! aliases {
    ($original:ty: $($alias:ident)*) => {$(#[doc(hidden)] pub type $alias = $original;)*};
}";

/// Returns a file of aliases. Each of `shapes` is an object's name and its other names. What gets
/// aliases is that name with `suffix`, in the module `path`.
pub(super) fn file(shapes: &[(&str, &[&str])], path: &str, suffix: &str) -> String {
    let mut out = format!("// {MARK}\n\n{MACRO}\n");
    for (name, aliases) in shapes {
        let _ = writeln!(out, "\naliases! {{\n    crate::{path}::{name}{suffix}:");
        for alias in *aliases {
            out.extend(["    ", alias, suffix, "\n"]);
        }
        out.push_str("}\n");
    }
    out
}
