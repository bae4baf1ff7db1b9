//! `cargo pulumi gen-crate` writes a package's SDK as crates that can be published.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::manifest::{Manifest, Source};
use crate::sdks::dir::{self, VENDOR};
use crate::sdks::{checksum, link, metadata, published, runtime};
use crate::{engine, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// A package's name, with @VERSION to choose its version, a schema file or a plugin
    source: String,
    /// The registry that has the runtime, and the SDKs of the packages that this one refers to
    #[arg(long, value_name = "NAME")]
    registry: String,
    /// The folder to write
    #[arg(long, value_name = "FOLDER", default_value = "sdk/rust")]
    out: PathBuf,
    /// The version of the plugin, if the schema has none
    #[arg(long)]
    version: Option<semver::Version>,
    /// The licence of the crates, as an SPDX expression
    #[arg(long)]
    license: Option<String>,
    /// The parameters of a parameterized package
    #[arg(last = true, value_name = "PARAMETER")]
    parameters: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let out = files::join(&super::current_dir()?, &arguments.out);
    ensure!(
        files::entries(&out).is_empty() || is_sdk(&out),
        "{} holds files that are not an SDK's; choose another folder with `--out`",
        out.display()
    );
    engine::installed()?;
    let scratch = tempfile::tempdir()?;
    let mut generate = Command::new("pulumi");
    generate.args(["package", "gen-sdk", "--language=rust", "--out"]);
    generate.arg(scratch.path());
    generate.args(arguments.version.iter().map(|it| format!("--version={it}")));
    generate.args(["--", &arguments.source]);
    engine::run(generate.args(&arguments.parameters))?;

    let generated = scratch.path().join("rust");
    ensure!(
        metadata::read(&Manifest::load(&generated)?)?.is_some_and(|it| it.version.is_some()),
        "the schema has no version, so the crate would run with any plugin; give one with `--version`"
    );
    let mut tree = files::read_tree(&generated, &[VENDOR])?;
    checksum::edit_manifests(&generated, &mut tree, |it| {
        name_by_version(it, &generated, &arguments.registry)?;
        let mut license = arguments.license.iter();
        license.try_for_each(|license| it.set(&["package"], "license", license))
    })?;
    // Other files, such as a README, are the author's.
    for old in files::entries(&out) {
        let is_part = Manifest::load(&old).is_ok_and(|it| is_part_of(&it, &out));
        if old.ends_with("src") || is_part {
            files::remove(&old)?;
        }
    }
    files::write_tree(&out, &tree)?;
    eprintln!(
        "Wrote {} to {}. There, run:\n\n    cargo publish --workspace --registry {}",
        Manifest::load(&out)?.name().unwrap_or_default(),
        arguments.out.display(),
        arguments.registry
    );
    Ok(())
}

fn is_sdk(dir: &Path) -> bool {
    Manifest::load(dir).is_ok_and(|it| dir::is_generated(&it))
}

fn is_part_of(part: &Manifest, sdk: &Path) -> bool {
    let used = Manifest::load(sdk).map_or(Vec::new(), |it| it.dependencies());
    used.iter().any(|it| it.dir.as_ref() == Some(&part.dir))
}

/// Gives each dependency of a crate within the SDK in `sdk` a version in the registry.
fn name_by_version(manifest: &mut Manifest, sdk: &Path, registry: &str) -> Result<()> {
    published::use_runtime(manifest, registry)?;
    for it in manifest.dependencies() {
        let Some(dir) = it.dir.as_ref().filter(|_| it.package != runtime::PACKAGE) else {
            continue;
        };
        let found = Manifest::load(dir)?;
        let version = link::release(found.version());
        if dir.starts_with(sdk.join(VENDOR)) {
            let (name, version) = (registry.to_owned(), version.to_owned());
            manifest.redirect(&it, &Source::Registry { name, version })?;
        } else {
            // The parts of a large SDK are published with it.
            manifest.specify(&it, "version", &format!("={version}"))?;
            manifest.specify(&it, "registry", registry)?;
        }
    }
    Ok(())
}
