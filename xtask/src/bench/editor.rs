//! Measures how long rust-analyzer takes to offer a setter of "web", and its memory by then.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use testbed::{Editor, Project};

use super::measure::{Cost, peak_bytes};

const TIMEOUT: Duration = Duration::from_secs(300);

/// The completion is asked for where the program has this setter, and must offer its neighbour.
const AT: &str = "enable_dns_hostnames";
const WANTED: &str = "enable_dns_support";

pub fn first_completion(project: &Project) -> Result<Cost> {
    let position = Editor::position(&project.read("src/main.rs")?, AT)?;
    let start = Instant::now();
    let mut editor = Editor::open(project, "src/main.rs", json!({}))?;
    let is_wanted = |item: &Value| item["filterText"] == WANTED;
    while !editor.completions(&position)?.iter().any(is_wanted) {
        ensure!(
            start.elapsed() < TIMEOUT,
            "rust-analyzer never offers `{WANTED}`; is the component rust-src installed?"
        );
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        bytes: peak_bytes(editor.id())?,
    })
}
