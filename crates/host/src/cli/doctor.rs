//! `cargo pulumi doctor` checks an installation.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use semver::Version;

use crate::language_plugin::{LanguagePlugin, Origin};
use crate::project::Project;
use crate::sdks::runtime::VERSION;
use crate::{cargo, engine, files, providers, sdks};

/// The result of one check: what was found, or what is wrong and how to fix it.
type Finding = Result<String>;

pub fn run() -> ExitCode {
    let mut findings = vec![
        ("Rust", rust()),
        ("Pulumi", engine::installed().map(|it| it.to_string())),
        ("plugin", plugin()),
    ];
    if findings[0].1.is_ok() {
        findings.insert(1, ("linker", linker()));
    }
    let providers = our_providers().transpose();
    findings.extend(providers.map(|found| ("providers", found)));
    findings.extend(project().transpose().map(|found| ("project", found)));
    for (subject, finding) in &findings {
        match finding {
            Ok(found) => println!("ok      {subject}: {found}"),
            Err(error) => println!("FAILED  {subject}: {error:#}"),
        }
    }
    match findings.iter().all(|(_, finding)| finding.is_ok()) {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    }
}

/// Returns the second word of what a program prints for `--version`.
fn version(output: &std::process::Output) -> String {
    let text = String::from_utf8_lossy(&output.stdout);
    let word = text.split_whitespace().nth(1).unwrap_or_default();
    word.trim_end_matches(':').to_owned()
}

/// Checks the version of Rust. In a project's folder, that is the project's toolchain.
fn rust() -> Finding {
    let output = Command::new("cargo").arg("--version").output();
    let output = output.map_err(cargo::not_started)?;
    let found = Version::parse(&version(&output)).with_context(|| {
        let said = String::from_utf8_lossy(&output.stderr);
        format!("`cargo --version` failed: {}", said.trim())
    })?;
    let oldest = env!("CARGO_PKG_RUST_VERSION");
    let release = Version::new(found.major, found.minor, found.patch);
    ensure!(
        semver::VersionReq::parse(&format!(">={oldest}"))?.matches(&release),
        "{found} is too old: the runtime needs {oldest} or later. Run `rustup update`"
    );
    Ok(found.to_string())
}

/// Checks the linker. Only a build can tell, because Cargo's configuration may name any linker.
fn linker() -> Finding {
    let dir = tempfile::tempdir()?;
    let manifest = "[package]\nname = \"probe\"\nedition = \"2021\"\n[workspace]\n";
    files::write(&dir.path().join("Cargo.toml"), manifest.as_bytes())?;
    files::write(&dir.path().join("src/main.rs"), b"fn main() {}\n")?;
    let mut build = Command::new("cargo");
    build.args(["build", "--quiet", cargo::THIS_MACHINE, "--manifest-path"]);
    build.arg(dir.path().join("Cargo.toml"));
    let built = build.arg("--target-dir").arg(dir.path()).output()?;
    let hint = match std::env::consts::OS {
        "macos" => "run `xcode-select --install`",
        "windows" => "install Visual Studio's C++ build tools",
        _ => "install a C compiler, such as the package `gcc`",
    };
    ensure!(
        built.status.success(),
        "an empty program does not build. If the linker is missing, {hint}\n{}",
        String::from_utf8_lossy(&built.stderr).trim_end()
    );
    Ok("an empty program builds".into())
}

/// Checks the copy of the language plugin that the engine would run in this folder.
fn plugin() -> Finding {
    // The check of the project says why it cannot be read.
    let project = Project::around(&super::current_dir()?).ok().flatten();
    let plugin = LanguagePlugin::find(project.as_ref())?;
    plugin.ensure_same_build()?;
    let found = format!("{VERSION} at {}", plugin.path.display());
    Ok(match plugin.origin {
        Origin::Path => format!("{found}, of which Pulumi warns. {}", plugin.remedy()),
        _ => found,
    })
}

/// Checks that the providers of ours which the project lists are current, and are installed.
fn our_providers() -> Result<Option<String>> {
    // The check of the project says why it cannot be read.
    let project = Project::around(&super::current_dir()?).ok().flatten();
    let listed = project.and_then(|project| project.packages().ok());
    let mut found = Vec::new();
    for (name, listed) in listed.into_iter().flatten() {
        let version = listed.version.unwrap_or_default();
        ensure!(
            !providers::is_outdated(&name, &version),
            "{name} {version} is an earlier release. Run `cargo pulumi upgrade-providers` first"
        );
        if providers::is_ours(&name, &version) {
            providers::installed(&name, &version)?;
            found.push(format!("{name} {version}"));
        }
    }
    Ok((!found.is_empty()).then(|| found.join(", ")))
}

fn project() -> Result<Option<String>> {
    let Some(project) = Project::around(&super::current_dir()?)? else {
        return Ok(None);
    };
    let root = project.root.display();
    if !project.is_built_by_cargo()? {
        return Ok(Some(format!("{root} is not built from Rust source")));
    }
    let mut found = vec![format!("{root} has its runtime and its SDKs")];
    found.extend(sdks::diagnose::diagnose(&project)?);
    Ok(Some(found.join(". ")))
}
