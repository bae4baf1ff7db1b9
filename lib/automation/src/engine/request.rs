//! Builds an operation's command line.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Program;
use crate::cli::{Call, Cli};
use crate::{Error, Result};

/// A `Request` is an operation with all its options, before it starts.
pub(crate) struct Request {
    pub cli: Arc<Cli>,
    pub stack: String,
    pub program: Option<Program>,
    pub call: Call,
    /// Whether it changes nothing.
    pub dry_run: bool,
    /// Each pack's folder and its configuration file.
    pub policy_packs: Vec<(PathBuf, Option<PathBuf>)>,
    /// The text of the file of resources, for an import.
    pub imports: Option<String>,
    pub generate_code: bool,
    /// Why it must not run.
    pub refusal: Option<Error>,
}

impl Request {
    /// Returns whether we are the language host. An inline workspace needs no other even when it
    /// has no program, but `pulumi import` cannot be given one.
    pub(super) fn is_inline(&self) -> bool {
        self.imports.is_none() && (self.program.is_some() || self.cli.is_inline)
    }

    /// Writes the files that the command reads into `folder`.
    pub(super) fn into_call(
        self,
        folder: &Path,
        client: Option<SocketAddr>,
        code: &Path,
    ) -> Result<Call> {
        let write = |name: &str, text: &str| {
            let path = folder.join(name);
            std::fs::write(&path, text).map_err(Error::io("write a temporary file"))?;
            Ok::<_, Error>(path)
        };
        let mut call = match (self.call.subcommand, self.dry_run) {
            ("preview", _) => self.call,
            (_, true) => self.call.flag("--preview-only"),
            (_, false) => self.call.flag("--yes").flag("--skip-preview"),
        };
        call = match client {
            Some(address) => {
                (call.option("--client", address.to_string())).option("--exec-kind", "auto.inline")
            }
            None => call.option("--exec-kind", "auto.local"),
        };
        if let Some(imports) = &self.imports {
            call = call.option("--file", write("imports.json", imports)?);
            call = match self.generate_code {
                true => call.option("--out", code),
                false => call.flag("--generate-code=false"),
            };
        }
        // The CLI pairs packs and files by their order, so if one pack has a file all need one.
        let configured = self.policy_packs.iter().any(|(_, file)| file.is_some());
        for (pack, file) in self.policy_packs {
            call = call.option("--policy-pack", csv_field(&pack));
            if configured {
                let file = file.map_or_else(|| write("policy.json", "{}"), Ok)?;
                call = call.option("--policy-pack-config", csv_field(&file));
            }
        }
        Ok(call)
    }
}

/// Quotes a path for a flag that the CLI reads as CSV, and would otherwise split at a comma.
fn csv_field(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('"', "\"\""))
}
