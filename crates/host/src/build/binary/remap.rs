//! Keeps this machine's folders out of a binary, whose panics and debug information name sources.
//!
//! Cargo takes rustc's flags from only one of four places, so to set any would drop the user's.
//! Instead the host wraps rustc, and adds `--remap-path-prefix` to whatever Cargo passes.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::toolchain::Compiler;
use crate::manifest::Manifest;
use crate::{cargo, files};

/// Holds a [`Wrapping`] as JSON, and tells the host's executable that it is the wrapper.
const VARIABLE: &str = "PULUMI_WRAPS_RUSTC";

#[derive(Deserialize, Serialize)]
struct Wrapping {
    /// The user's own wrapper, such as sccache.
    inner: Option<String>,
    flags: Vec<String>,
}

/// Returns the variables under which Cargo runs rustc through this executable.
pub fn environment(
    workspace: &Path,
    build_dir: &Path,
    compiler: &Compiler,
    configuration: &[Manifest],
) -> Result<[(&'static str, OsString); 2]> {
    let mut folders = vec![
        (workspace.to_owned(), "/workspace".into()),
        (build_dir.to_owned(), "/build".into()),
        // Only where the component rust-src is installed does rustc name the standard library so.
        (
            compiler.sysroot.join("lib/rustlib/src/rust"),
            format!("/rustc/{}", compiler.commit),
        ),
    ];
    folders.extend(cargo::home().map(|home| (home, String::from("/cargo"))));
    // The last that matches counts, and one of these folders may be inside another.
    folders.sort();
    let flag = |(from, to): &(std::path::PathBuf, String)| {
        format!("--remap-path-prefix={}={to}", from.display())
    };
    let wrapping = Wrapping {
        inner: users_wrapper(configuration).filter(|it| !it.is_empty()),
        flags: folders.iter().map(flag).collect(),
    };
    Ok([
        ("RUSTC_WRAPPER", env::current_exe()?.into()),
        (VARIABLE, serde_json::to_string(&wrapping)?.into()),
    ])
}

fn users_wrapper(configuration: &[Manifest]) -> Option<String> {
    let configured = |file: &Manifest| {
        let name = file.string(&["build", "rustc-wrapper"])?;
        Some(match name.contains(['/', '\\']) {
            true => files::join(&file.dir, name).display().to_string(),
            false => name.to_owned(),
        })
    };
    let named = env::var("RUSTC_WRAPPER").or_else(|_| env::var("CARGO_BUILD_RUSTC_WRAPPER"));
    (named.ok()).or_else(|| configuration.iter().rev().find_map(configured))
}

/// Runs the compiler that the arguments name, if Cargo started this process as its wrapper.
pub fn become_rustc() -> Option<Result<ExitCode>> {
    let wrapping = env::var(VARIABLE).ok()?;
    Some(
        serde_json::from_str(&wrapping)
            .map_err(Into::into)
            .and_then(run),
    )
}

fn run(Wrapping { inner, flags }: Wrapping) -> Result<ExitCode> {
    let mut words = inner
        .map(OsString::from)
        .into_iter()
        .chain(env::args_os().skip(1));
    let program = words.next().context("no compiler was named")?;
    let mut compiler = Command::new(&program);
    compiler.args(words).args(flags);
    #[cfg(unix)]
    let status: std::io::Result<std::process::ExitStatus> =
        Err(std::os::unix::process::CommandExt::exec(&mut compiler));
    #[cfg(not(unix))]
    let status = compiler.status();
    let status = status.with_context(|| format!("cannot start {}", program.display()))?;
    Ok(ExitCode::from(u8::from(!status.success())))
}
