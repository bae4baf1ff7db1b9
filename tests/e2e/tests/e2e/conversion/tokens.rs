//! How long the corpus's programs are in Rust, beside TypeScript from Pulumi's own generator.
//!
//! `cargo xtask tokens` runs this, and leaves each program in `target/debug/tokens` to be read.

use std::path::Path;
use std::process::Command;

use regex_lite::Regex;
use testbed::{CommandExt, Result, checkout, files, tools};

use super::corpus::{self, Program, Providers};

/// A token is a word, an operator of either language, or any other visible character. Strings and
/// comments are split in the same way, so no rule depends on the language.
const TOKEN: &str = r"\w+|::|=>|->|[=!]==?|[<>]=|&&|\|\||\?[.?]|\.\.\.?|\S";

/// The most tokens that Rust may take for each of TypeScript's. It is the figure in
/// `docs/converting.md`, rounded up, and so guards against growth.
const LIMIT: f64 = 1.36;

/// A nested type that is imported, or that is named to make an object.
const NESTED_TYPE: &str = r"use .*::types\b|::types::\w+(::builder\(| \{)";

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Converted {
    name: String,
    /// Whether Pulumi's strict binder accepts it. If not, its TypeScript is seldom valid.
    is_sound: bool,
}

#[test]
#[ignore = "needs ../shared"]
fn converted_programs_have_not_grown_and_name_no_nested_type() -> Result<()> {
    let out = checkout::binaries()?.join("tokens");
    if out.exists() {
        std::fs::remove_dir_all(&out)?;
    }
    let (providers, yaml) = (Providers::start()?, tools::yaml(false)?);
    let mut programs = Vec::new();
    for language in ["pcl", "yaml"] {
        let converted = corpus::check_each(&corpus::programs(language)?, |program| {
            to_rust(&providers, &yaml, language, program, &out)
        })?;
        programs.extend(converted.into_iter().flatten());
    }
    programs.sort();

    let schemas = corpus::schemas::cut_to_fit()?;
    Command::new(tools::typescript_generator()?)
        .args(schemas["aws"].parent())
        .arg(out.join("typescript"))
        .args(programs.iter().map(|it| out.join("pcl").join(&it.name)))
        .show()?;
    programs.retain(|it| out.join("typescript").join(&it.name).exists());

    let (token, nested_type) = (Regex::new(TOKEN)?, Regex::new(NESTED_TYPE)?);
    let (mut all, mut sound, mut nested) = (Vec::new(), Vec::new(), Vec::new());
    println!("\n  Rust  TypeScript");
    for Converted { name, is_sound } in &programs {
        let rust = text(&out.join("rust").join(name))?;
        let typescript = text(&out.join("typescript").join(name))?;
        let counts = [&rust, &typescript].map(|code| token.find_iter(code).count());
        println!("{:6} {:11}  {name}", counts[0], counts[1]);
        all.push(counts);
        sound.extend(is_sound.then_some(counts));
        nested.extend(nested_type.is_match(&rust).then_some(name));
    }
    print_total(&sound, "that Pulumi's strict binder accepts");
    let ratio = print_total(&all, "in all");
    assert!(nested.is_empty(), "these name a nested type: {nested:?}");
    if corpus::is_whole() {
        assert!(ratio <= LIMIT, "{ratio:.3} is more than {LIMIT}");
    }
    Ok(())
}

/// Prints the sums of some programs' counts, and returns Rust's divided by TypeScript's.
fn print_total(counts: &[[usize; 2]], which: &str) -> f64 {
    let [rust, typescript] = [0, 1].map(|side| counts.iter().map(|it| it[side]).sum::<usize>());
    let (programs, ratio) = (counts.len(), rust as f64 / typescript as f64);
    println!("{rust:6} {typescript:11}  {ratio:.3} for the {programs} programs {which}");
    ratio
}

/// Saves a program as PCL and as Rust, unless Pulumi cannot make it PCL.
fn to_rust(
    providers: &Providers,
    yaml: &Path,
    language: &str,
    program: &Program,
    out: &Path,
) -> Result<Option<Converted>> {
    let mut project = providers.project(&program.name)?;
    project.put_on_path(yaml);
    let mut pcl = corpus::original(&project);
    files::copy_sources(&program.dir, &pcl)?;
    let to_pcl = |strict| corpus::convert(&project, language, "pcl", strict).map(|run| run.ok());
    let is_sound = to_pcl(true)?.is_ok();
    if language != "pcl" {
        if !is_sound && to_pcl(false)?.is_err() {
            return Ok(None);
        }
        pcl = project.scratch().join("pcl/converted");
    }
    corpus::convert(&project, language, "rust", false)?.ok()?;
    let (name, rust) = (program.name.clone(), project.dir().join("src"));
    files::copy_sources(&pcl, &out.join("pcl").join(&name))?;
    files::copy_sources(&rust, &out.join("rust").join(&name))?;
    Ok(Some(Converted { name, is_sound }))
}

/// Returns the text of all files in a folder.
fn text(dir: &Path) -> Result<String> {
    let paths = files::list(dir, &[])?;
    (paths.iter().map(|path| files::read(&dir.join(path)))).collect()
}
