//! The commands in `sh` blocks.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use testbed::Project;

use super::none_of;
use super::page::{self, Block};

/// The words of each command in a block.
pub fn of(block: &Block) -> Result<Vec<Vec<String>>> {
    let mut commands = Vec::new();
    for line in block.text.replace("\\\n", " ").lines() {
        let words = shlex::split(line).with_context(|| format!("{}: {line}", block.place))?;
        let parts = words.split(|word| word == "&&" || word == "|");
        commands.extend(parts.filter(|it| !it.is_empty()).map(<[_]>::to_vec));
    }
    Ok(commands)
}

/// Both tools read their command and flags before they give help, and refuse what they lack.
#[test]
fn pulumi_and_cargo_pulumi_know_each_command_and_flag() -> Result<()> {
    let mut asked = BTreeMap::new();
    let blocks = page::all()?.into_iter().flat_map(|page| page.blocks);
    for block in blocks.filter(|block| block.language() == "sh") {
        for command in of(&block)? {
            let words: Vec<_> = command.iter().map(String::as_str).collect();
            let words = match &words[..] {
                ["cargo", "pulumi", "sandbox", "--", rest @ ..] => [&["pulumi"], rest].concat(),
                ["cargo", "pulumi", "preview", ..] => words[1..].to_vec(),
                ["cargo", "pulumi", ..] | ["pulumi", ..] => words.clone(),
                _ => continue,
            };
            // After `--`, the flag for help would be a value, and the command would run.
            let words = words.into_iter().take_while(|word| *word != "--");
            let words: Vec<_> = words.chain(["--help"]).map(str::to_owned).collect();
            asked.insert(words, block.place.clone());
        }
    }

    let project = Project::empty("commands")?;
    let mut faults = Vec::new();
    for (words, place) in &asked {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let run = match words[0] {
            "cargo" => project.cargo_pulumi(&words[2..])?,
            _ => project.pulumi(&words[1..])?,
        };
        faults.extend(run.ok().err().map(|error| format!("{place}: {error}")));
    }
    assert!(!asked.is_empty());
    none_of(faults)
}
