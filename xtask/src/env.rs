//! `cargo xtask env` sets up a shell in which `pulumi` and `cargo pulumi` run this checkout.

use std::path::Path;

use anyhow::{Context, Result};
use testbed::{checkout, tools};

/// Prints the exports, and nothing else, on standard output.
pub fn print(release: bool) -> Result<()> {
    let engine = tools::engine()?;
    let binaries = match release {
        true => checkout::build_products("release")?,
        false => checkout::binaries()?,
    };
    let mut dirs = vec![binaries.as_path()];
    if tools::engine_on_path().is_none() {
        dirs.extend(engine.parent());
    }
    println!("{}", export(&dirs)?);
    Ok(())
}

/// Returns a line for a POSIX shell that puts `dirs` first on `PATH`.
fn export(dirs: &[&Path]) -> Result<String> {
    let dirs = std::env::join_paths(dirs).context("the checkout or the cache cannot go on PATH")?;
    let dirs = (dirs.to_str()).with_context(|| format!("{} is not UTF-8", dirs.display()))?;
    Ok(format!(
        "export PATH='{}':\"$PATH\"",
        dirs.replace('\'', r"'\''")
    ))
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use testbed::CommandExt;

    use super::*;

    #[test]
    fn a_shell_reads_odd_folder_names_back_unchanged() -> Result<()> {
        let odd = "/my \"work\"/Zoë's $HOME/`pwd`/a\\b";
        let line = export(&[Path::new(odd), Path::new("/cache")])?;
        let shell = Command::new("/bin/sh")
            .args(["-c", r#"eval "$0"; printf %s "$PATH""#, &line])
            .env("PATH", "/old bin")
            .capture()?;
        assert_eq!(shell.ok()?.stdout, format!("{odd}:/cache:/old bin"));
        Ok(())
    }
}
