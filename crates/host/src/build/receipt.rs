//! Lets a run start the program that Cargo has built, or found fresh, while the same engine started.
//!
//! An [`early`](super::early) build notes its [`inputs`] before it calls Cargo, and leaves them in a
//! receipt if that succeeds. The run works them out again, and asks Cargo itself if anything differs.
//! Whoever takes the package's lock removes the receipt, so it serves at most one run, and none after
//! another build.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::sources::Sources;
use crate::files;

const FILE: &str = "built-early.json";

/// An engine may die before its run, and a much later one may have its process id.
const LIFETIME: Duration = Duration::from_secs(60);

/// The variables that are no inputs. The engine and `cargo pulumi preview` set the first two after
/// a build may have begun. A hash of the third would let its reader try guesses.
const IGNORED: [&str; 3] = [
    "PULUMI_LOG_OTLP_ENDPOINT",
    "PULUMI_SKIP_CHECKPOINTS",
    "PULUMI_CONFIG_PASSPHRASE",
];

#[derive(Deserialize, Serialize)]
pub struct Receipt {
    inputs: String,
    executable: PathBuf,
    written: SystemTime,
}

impl Receipt {
    pub fn leave(layout: &Layout, inputs: String, executable: PathBuf) -> Result<()> {
        let receipt = Receipt {
            inputs,
            executable,
            written: SystemTime::now(),
        };
        files::write(&layout.state_dir.join(FILE), &serde_json::to_vec(&receipt)?)
    }

    /// Removes the package's receipt, and returns it. The caller holds the package's lock.
    pub fn take(layout: &Layout) -> Result<Option<Receipt>> {
        let path = layout.state_dir.join(FILE);
        let text = files::read(&path).unwrap_or_default();
        files::remove(&path).map(|()| serde_json::from_slice(&text).ok())
    }

    /// Returns the program, if it was built from these inputs.
    pub fn executable(self, inputs: &str) -> Option<PathBuf> {
        let is_recent = self.written.elapsed().is_ok_and(|age| age < LIFETIME);
        (self.inputs == inputs && is_recent && self.executable.is_file()).then_some(self.executable)
    }
}

/// Hashes what a build of `bin` depends on, and the process id of the engine that it is for.
///
/// That includes the environment, to which the engine adds the variables of a stack's ESC
/// environments only after it has started the early build.
pub fn inputs(engine: u32, bin: &str, layout: &Layout, sources: &Sources) -> String {
    let mut variables = BTreeMap::from_iter(std::env::vars_os());
    variables.retain(|name, _| !IGNORED.iter().any(|it| name == it));
    let all = (engine, bin, &layout.inputs, sources.digest(), variables);
    files::digest([format!("{all:?}")])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receipt_counts_only_while_it_is_recent_and_its_program_is_there() -> Result<()> {
        let (now, this) = (SystemTime::now(), std::env::current_exe()?);
        let counts = |written, executable: &PathBuf| {
            let receipt = Receipt {
                inputs: "same".into(),
                executable: executable.clone(),
                written,
            };
            receipt.executable("same").is_some()
        };
        assert!(counts(now, &this));
        assert!(!counts(now - LIFETIME, &this) && !counts(now + LIFETIME, &this));
        assert!(!counts(now, &this.with_extension("gone")));
        Ok(())
    }
}
