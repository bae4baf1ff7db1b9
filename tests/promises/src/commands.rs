//! Records the commands and flags of `cargo pulumi`, as its help lists them.

use anyhow::Result;
use testbed::Project;

use crate::record::Record;

pub fn record(project: &Project) -> Result<Record> {
    let mut facts = Vec::new();
    let mut commands = vec![Vec::<String>::new()];
    while let Some(words) = commands.pop() {
        let args = Vec::from_iter(words.iter().map(String::as_str).chain(["-h"]));
        let help = project.cargo_pulumi(&args)?.ok()?.stdout;
        let command = [&["cargo pulumi".to_owned()], &words[..]]
            .concat()
            .join(" ");
        facts.extend(parse(&help).iter().map(|fact| format!("{command}: {fact}")));
        let inner = section(&help, "Commands:").filter_map(|line| line.split(' ').next());
        let inner = inner.filter(|name| *name != "help");
        commands.extend(inner.map(|name| [&words[..], &[name.to_owned()]].concat()));
    }
    facts.sort();
    Ok(Record::new("commands", "Commands and flags.", facts))
}

fn section<'a>(help: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = help
        .lines()
        .skip_while(move |line| *line != heading)
        .skip(1);
    lines.take_while(|line| !line.is_empty()).map(str::trim)
}

/// Returns the facts of one command. An argument is known by its place, since no user types its
/// name.
fn parse(help: &str) -> Vec<String> {
    let usage = help.lines().find(|line| line.starts_with("Usage:"));
    // What follows `[--` is optional, though Clap writes it as `<VALUE>`.
    let words = usage.unwrap_or_default().split(' ');
    let required = words.take_while(|word| *word != "[--").filter_map(|word| {
        let flag = word.starts_with("--").then_some(word);
        flag.or(word.starts_with('<').then_some("a value"))
    });
    let mut facts = vec![format!(
        "requires only [{}]",
        Vec::from_iter(required).join(", ")
    )];
    for (place, line) in (1..).zip(section(help, "Arguments:")) {
        let (form, about) = line.split_once("  ").unwrap_or((line, ""));
        let name = format!("argument {place}");
        facts.extend(form.ends_with("...").then(|| format!("{name} may repeat")));
        facts.extend(values(&name, about));
        facts.push(name);
    }
    for line in section(help, "Options:") {
        let (form, about) = line.split_once("  ").unwrap_or((line, ""));
        let flags = form.split([' ', ',']).filter(|it| it.starts_with('-'));
        for flag in flags.filter(|_| !form.ends_with("--help")) {
            let value = if form.contains('<') { " VALUE" } else { "" };
            facts.push(format!("{flag}{value}"));
            facts.extend(values(flag, about));
        }
    }
    facts
}

fn values(name: &str, about: &str) -> Vec<String> {
    let note = |label| Some(about.split_once(label)?.1.split_once(']')?.0);
    let possible = note("[possible values: ").into_iter();
    let possible = possible.flat_map(|values| values.split(", "));
    (possible.map(|value| format!("{name} may be {value}")))
        .chain(note("[default: ").map(|value| format!("{name} is {value} by default")))
        .collect()
}
