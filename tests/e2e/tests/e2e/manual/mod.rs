//! The manual: every Markdown file of the checkout, and the samples in rustdoc.
//!
//! Pages are found and never listed, and a Rust block is compiled unless something else is known to
//! compile it, so nothing new can be missed. Such a block is a module of its own: whole items, with
//! their `use` lines. A comment on the line before a block changes its check:
//!
//! | comment | check |
//! |---|---|
//! | `<!-- quotes PATH -->` | It is in that file, but for spacing and `…`. Before a table: so is each span of code in the last column. |
//! | `<!-- run -->`, `<!-- saves PATH -->` | In docs/getting-started.md: its commands are run, or it is written to the project. |
//! | `<!-- prints -->` | There too: the last commands printed each of its lines. |

mod commands;
mod corpus;
mod links;
mod page;
mod rustdoc;
mod samples;
mod tour;
#[cfg(target_os = "linux")]
mod workflow;

use testbed::Result;

/// Fails with all the faults at once, since one rename makes many.
fn none_of(faults: impl IntoIterator<Item = String>) -> Result<()> {
    let faults: Vec<_> = faults.into_iter().collect();
    anyhow::ensure!(faults.is_empty(), "\n{}", faults.join("\n"));
    Ok(())
}
