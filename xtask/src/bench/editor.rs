//! Measures how long rust-analyzer takes to offer a setter of "web", and its memory by then, beside
//! what it takes to offer a method of `String` in an empty binary.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use testbed::{Editor, Project};

use super::measure::{Cost, peak_bytes};
use super::report::{Case, Language, Report};

const TIMEOUT: Duration = Duration::from_secs(300);

const EMPTY: &str = "fn main() {\n    String::new().shrink_to_fit();\n}\n";

pub fn run(web: &Project, empty: &Project, report: &mut Report) -> Result<()> {
    empty.cargo(&["init", "--vcs=none"])?.ok()?;
    empty.write("src/main.rs", EMPTY)?;
    let baseline = || first_completion(empty, "shrink_to_fit", "capacity");
    // This reads the standard library's source from disk, which neither row should pay for.
    baseline()?;
    report.add(Case::EmptyEditor, Language::Rust, baseline()?);
    let cost = first_completion(web, "enable_dns_hostnames", "enable_dns_support")?;
    report.add(Case::Editor, Language::Rust, cost);
    Ok(())
}

/// Asks for completions where the program calls the method `at`, until they have `wanted`.
fn first_completion(project: &Project, at: &str, wanted: &str) -> Result<Cost> {
    project.cargo(&["check"])?.ok()?;
    let position = Editor::position(&project.read("src/main.rs")?, at)?;
    let start = Instant::now();
    let mut editor = Editor::open(project, "src/main.rs", json!({}))?;
    let is_wanted = |item: &Value| item["filterText"] == wanted;
    while !editor.completions(&position)?.iter().any(is_wanted) {
        ensure!(
            start.elapsed() < TIMEOUT,
            "rust-analyzer never offers `{wanted}`"
        );
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        bytes: peak_bytes(editor.id())?,
    })
}
