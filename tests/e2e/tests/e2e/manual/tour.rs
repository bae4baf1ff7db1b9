//! Follows docs/getting-started.md, and compiles the other pages' samples in the project it makes.

use anyhow::{Result, bail};
use testbed::{Project, checkout};

use super::commands;
use super::page::{Mark, Page};
use super::samples::{self, Sdks};

const TABLES: &str = include_str!("../../../fixtures/manual/tables.rs");

#[test]
fn getting_started_does_as_it_says_and_every_sample_compiles() -> Result<()> {
    let mut project = Project::new("infra")?;
    project.env("PULUMI_SKIP_CONFIRMATIONS", "true");
    follow(&project, Page::load("docs/getting-started.md")?)?;

    project.add_package(
        &checkout::root().join("tests/e2e/fixtures/manual/cloud.json"),
        &[],
    )?;
    samples::compile(&project, Sdks::Ours, &[("tables", TABLES)])
}

fn follow(project: &Project, page: Page) -> Result<()> {
    let root = checkout::root().to_string_lossy();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut printed = String::new();
    for block in &page.blocks {
        match &block.mark {
            Some(Mark::Saves(path)) => project.write(path, &block.text)?,
            Some(Mark::Run) => {
                printed.clear();
                for command in commands::of(block)? {
                    let command = command.iter().map(|word| word.replace("PATH/TO", &root));
                    let command: Vec<_> = command.collect();
                    let command: Vec<_> = command.iter().map(String::as_str).collect();
                    let ["cargo", "pulumi", args @ ..] = &command[..] else {
                        bail!("{}: only `cargo pulumi` can be run", block.place);
                    };
                    printed += &project.cargo_pulumi(args)?.ok()?.text();
                }
            }
            Some(Mark::Prints) => {
                for line in block.text.lines() {
                    let found = words(&printed).contains(&words(line));
                    assert!(found, "{}: no `{line}` in\n{printed}", block.place);
                }
            }
            _ => {}
        }
    }
    assert!(!printed.is_empty(), "the page has nothing to run");
    Ok(())
}
