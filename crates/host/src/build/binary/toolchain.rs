//! Chooses the compiler and the linker of a binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use super::Recipe;
use crate::cargo;
use crate::manifest::Manifest;

/// The toolchain of a package.
pub struct Toolchain<'a> {
    dir: &'a Path,
    named: Option<&'a str>,
    /// Whether a file that the program is not under selects it.
    has_own_file: bool,
}

/// What rustc says of itself.
pub struct Compiler {
    pub host: String,
    pub commit: String,
    pub sysroot: PathBuf,
}

impl<'a> Toolchain<'a> {
    pub fn new(program: &Path, dir: &'a Path, named: Option<&'a str>) -> Toolchain<'a> {
        let own = dir.ancestors().take_while(|it| !program.starts_with(it));
        let mut files =
            own.flat_map(|it| ["rust-toolchain.toml", "rust-toolchain"].map(|name| it.join(name)));
        let has_own_file = files.any(|file| file.is_file());
        Toolchain {
            dir,
            named,
            has_own_file,
        }
    }

    /// Prepares to run `cargo` or `rustc`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.dir);
        command.args(self.named.map(|name| format!("+{name}")));
        // Under `cargo pulumi` these name the program's toolchain, and would override the package's.
        if self.has_own_file || self.named.is_some() {
            command.env_remove("RUSTUP_TOOLCHAIN").env_remove("CARGO");
        }
        command
    }

    pub async fn describe(&self) -> Result<Compiler> {
        let ask = async |argument: &str| {
            let output = cargo::output(self.command("rustc").arg(argument)).await?;
            anyhow::Ok(String::from_utf8(output)?)
        };
        let asked = tokio::try_join!(ask("-vV"), ask("--print=sysroot"));
        let (version, sysroot) = asked.context("its toolchain does not run")?;
        let field = |key| version.lines().find_map(|line| line.strip_prefix(key));
        Ok(Compiler {
            host: field("host: ").unwrap_or_default().into(),
            commit: field("commit-hash: ").unwrap_or_default().into(),
            sysroot: sysroot.trim_end().into(),
        })
    }
}

/// Returns whether cargo-zigbuild is to link the binary, and fails if so and it is not installed.
///
/// That never depends on what is installed, or two machines would differ in their digests.
pub fn needs_zig(recipe: &Recipe, host: &str, configuration: &[Manifest]) -> Result<bool> {
    let target = recipe.target()?;
    let is_native = host.starts_with(recipe.platform.target_prefix());
    if recipe.glibc.is_none() && (is_native || has_linker(&target, configuration)) {
        return Ok(false);
    }
    let other_way = match recipe.glibc {
        Some(_) => String::new(),
        None => format!(", or name a `linker` under `[target.{target}]` in .cargo/config.toml"),
    };
    let in_home = cargo::home().map(|home| home.join("bin"));
    ensure!(
        which::which("cargo-zigbuild").is_ok()
            || which::which_in("cargo-zigbuild", in_home, ".").is_ok(),
        "linking it for {target} needs cargo-zigbuild. Install that and Zig, as with `pip install \
         cargo-zigbuild`{other_way}"
    );
    Ok(true)
}

fn has_linker(target: &str, configuration: &[Manifest]) -> bool {
    let variable = format!(
        "CARGO_TARGET_{}_LINKER",
        target.to_uppercase().replace('-', "_")
    );
    let names_one = |file: &Manifest| {
        let flags = file.get(&["target", target, "rustflags"]);
        file.get(&["target", target, "linker"]).is_some()
            || flags.is_some_and(|flags| flags.to_string().contains("linker="))
    };
    std::env::var_os(variable).is_some() || configuration.iter().any(names_one)
}
