//! Decides which of `pulumi`'s commands and flags may run in the sandbox.

use std::ffi::OsString;
use std::path::Path;

use crate::{Error, files};

const DEPLOY: &str = "up update preview pre refresh destroy down dn import";
const STACK: &str = "export get graph history import list ls output rename tag";
const CONFIG: &str = "copy cp get refresh remove rm delete remove-all rm-all set set-all";
const STATE: &str = "get move mv protect unprotect remove rm delete rename repair taint untaint";

/// Flags whose value is a path from the user's folder, where the engine does not run.
const PATHS: &str =
    "file out import-file plan save-plan policy-pack policy-pack-config profiling event-log";

/// These flags take the next word as their value. Any other is taken for a switch, so the word
/// after it is still checked.
const VALUES: &str = "stack color config exclude message parallel replace target target-replace \
    verbose tracing otel-traces memprofilerate output parent properties provider type dest source \
    import-pending-creates copy-config-from dependency-edge-color parent-edge-color dot-fragment";

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn refuse<T>(what: String, why: &'static str) -> Result<T, Error> {
    Err(Error::Refused { what, why })
}

/// `CommandKind` says what must be ready before a command runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    /// The stack and the providers.
    Deploy,
    /// The stack.
    UseStack,
    /// Nothing, for it makes the stack.
    NewStack,
    /// Nothing.
    NoStack,
}

#[derive(Debug)]
pub struct Arguments {
    /// What to give `pulumi`. The command comes first, so that no flag can be read in its place.
    pub words: Vec<String>,
    pub kind: CommandKind,
    pub stack: Option<String>,
    /// Whether its stack becomes the one that later commands use.
    pub selects: bool,
}

/// `Parts` holds a command line taken apart, with each short flag that has a value spelt out.
#[derive(Default)]
struct Parts {
    positional: Vec<String>,
    switches: Vec<String>,
    values: Vec<(String, String)>,
    /// What follows `--`.
    literal: Vec<String>,
}

impl Arguments {
    pub fn validate(arguments: Vec<OsString>, current_dir: &Path) -> Result<Arguments, Error> {
        let words = arguments.into_iter().map(OsString::into_string);
        let Ok(words) = words.collect::<Result<Vec<_>, _>>() else {
            return refuse("an argument".into(), "it is not valid Unicode");
        };
        let mut parts = Parts::of(words)?;
        let kind = parts.kind()?;
        let from_here = |path: &str| current_dir.join(path).display().to_string();

        let mut stack = None;
        for (flag, value) in &mut parts.values {
            if flag == "stack" {
                *value = stack_name(value)?.to_owned();
                stack = Some(value.clone());
            } else if is_listed(PATHS, flag) && value != "-" {
                *value = from_here(value);
            }
        }
        let is_select = parts.is("stack", "select");
        if is_select || kind == CommandKind::NewStack {
            let named = parts.positional.get_mut(2).or(parts.literal.first_mut());
            if let Some(name) = named {
                *name = stack_name(name)?.to_owned();
                stack = Some(name.clone());
            } else if stack.is_none() {
                return refuse(parts.command(), "name the stack");
            }
        } else if parts.is("stack", "graph") {
            let paths = parts
                .positional
                .iter_mut()
                .skip(2)
                .chain(&mut parts.literal);
            paths.for_each(|path| *path = from_here(path));
        } else if parts.is("stack", "import") && kind == CommandKind::UseStack {
            check_state_file(
                parts
                    .values
                    .iter()
                    .rfind(|(flag, _)| flag == "file")
                    .map(|f| &*f.1),
            )?;
        }
        let stays = parts.switches.iter().any(|switch| switch == "--no-select");
        Ok(Arguments {
            selects: (is_select || kind == CommandKind::NewStack) && !stays,
            words: parts.into_words(),
            kind,
            stack,
        })
    }
}

impl Parts {
    fn of(words: Vec<String>) -> Result<Parts, Error> {
        let mut parts = Parts::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let (flag, value) = if word == "--" {
                parts.literal.extend(&mut words);
                break;
            } else if let Some(long) = word.strip_prefix("--") {
                let (flag, value) = long
                    .split_once('=')
                    .map_or((long, None), |(f, v)| (f, Some(v)));
                (flag.to_owned(), value)
            } else if let Some(letters) = word.strip_prefix('-').filter(|rest| !rest.is_empty()) {
                match parts.short_flags(letters) {
                    Some(flag_and_value) => flag_and_value,
                    None => continue,
                }
            } else {
                parts.positional.push(word);
                continue;
            };
            check_flag(&flag)?;
            let takes_value =
                is_listed(PATHS, &flag) || is_listed(VALUES, &flag) || parts.also_takes(&flag);
            match value.map(str::to_owned) {
                Some(value) => parts.values.push((flag, value)),
                None if !takes_value => parts.switches.push(format!("--{flag}")),
                None => match words.next() {
                    Some(value) => parts.values.push((flag, value)),
                    None => return refuse(format!("`--{flag}`"), "it needs a value"),
                },
            }
        }
        Ok(parts)
    }

    /// Notes the switches of a word such as `-ys`, and gives the flag at its end that has a value.
    fn short_flags<'w>(&mut self, letters: &'w str) -> Option<(String, Option<&'w str>)> {
        for (at, letter) in letters.char_indices() {
            let rest = &letters[at + letter.len_utf8()..];
            if let Some(flag) = self.long_name(letter) {
                let value = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest));
                return Some((flag.to_owned(), value));
            }
            if rest.starts_with('=') {
                self.switches.push(format!("-{letter}{rest}"));
                break;
            }
            self.switches.push(format!("-{letter}"));
        }
        None
    }

    fn long_name(&self, letter: char) -> Option<&'static str> {
        let command = self.positional.first().map_or("up", String::as_str);
        Some(match (letter, command) {
            ('C', _) => "cwd",
            ('s', _) => "stack",
            ('v', _) => "verbose",
            ('f', "import") => "file",
            ('o', "import") => "out",
            ('d', "config") => "dest",
            ('o', "stack") => "organization",
            ('p', "stack") => "project",
            ('t', "stack") => "tag",
            _ if !is_listed(DEPLOY, command) => return None,
            ('c', _) => "config",
            ('m', _) => "message",
            ('p', _) => "parallel",
            ('t', _) => "target",
            ('x', _) => "exclude",
            _ => return None,
        })
    }

    /// Returns whether a flag that is a switch elsewhere has a value in this command.
    fn also_takes(&self, flag: &str) -> bool {
        self.is("config", "set-all") && is_listed("json plaintext secret", flag)
            || self.is("stack", "export") && flag == "version"
            || self.is("stack", "list ls") && is_listed("organization project tag", flag)
            || self.is("stack", "history") && is_listed("count page page-size", flag)
    }

    fn is(&self, command: &str, subcommands: &str) -> bool {
        matches!(&self.positional[..], [first, second, ..] if first == command && is_listed(subcommands, second))
    }

    fn command(&self) -> String {
        let words = self.positional.iter().take(2).map(String::as_str);
        let group = self
            .positional
            .first()
            .is_some_and(|first| is_listed("stack config state", first));
        let words: Vec<_> = words.take(if group { 2 } else { 1 }).collect();
        format!("`pulumi {}`", words.join(" "))
    }

    fn kind(&self) -> Result<CommandKind, Error> {
        let words: Vec<&str> = self.positional.iter().map(String::as_str).collect();
        let kind = match words[..] {
            [] if self.literal.is_empty() => CommandKind::NoStack,
            [
                "up" | "update" | "preview" | "pre" | "refresh" | "destroy" | "down" | "dn",
                ..,
            ] if words.len() + self.literal.len() > 1 => {
                let why = "it runs only this project, with no template or URL. If the extra word \
                           is a flag's value, write `--flag=value`. The sandbox's own flags, such as \
                           `--outputs`, go before the `--`";
                return refuse(format!("{} with an argument", self.command()), why);
            }
            [command, ..] if is_listed(DEPLOY, command) => CommandKind::Deploy,
            ["version" | "whoami" | "help", ..] => CommandKind::NoStack,
            ["about" | "cancel", ..] | ["stack" | "config" | "state"] => CommandKind::UseStack,
            ["stack", "init" | "new" | "create", ..] => CommandKind::NewStack,
            ["stack", "remove" | "rm" | "delete" | "list" | "ls", ..] => CommandKind::NoStack,
            ["stack", "select", ..] => CommandKind::UseStack,
            _ if self.is("stack", STACK)
                || self.is("config", CONFIG)
                || self.is("state", STATE) =>
            {
                CommandKind::UseStack
            }
            _ => {
                let why = "it could reach a real backend, plugin or service. Run it without the \
                           sandbox if that is what you mean";
                return refuse(self.command(), why);
            }
        };
        let wants_help = self
            .switches
            .iter()
            .any(|switch| is_listed("-h --help", switch));
        Ok(if wants_help {
            CommandKind::NoStack
        } else {
            kind
        })
    }

    fn into_words(self) -> Vec<String> {
        let values = self
            .values
            .iter()
            .map(|(flag, value)| format!("--{flag}={value}"));
        let mut words = self.positional;
        words.extend(values.chain(self.switches));
        if !self.literal.is_empty() {
            words.push("--".to_owned());
            words.extend(self.literal);
        }
        words
    }
}

fn check_flag(flag: &str) -> Result<(), Error> {
    let why = match flag {
        "cwd" => "change to the project's folder, and run the sandbox there",
        "config-file" => "it keeps its own configuration. `--stack NAME` follows Pulumi.NAME.yaml",
        "secrets-provider" => "it encrypts with a passphrase of its own",
        "from" => "it runs no converter plugin",
        "client" => "it runs only this project's program",
        _ if is_listed("esc-config override-env override-import", flag)
            || flag.starts_with("remote")
            || flag.starts_with("neo") =>
        {
            "it never talks to Pulumi Cloud"
        }
        _ => return Ok(()),
    };
    refuse(format!("`--{flag}`"), why)
}

/// Refuses a state file whose secrets provider is not a passphrase, since the engine would call it.
fn check_state_file(file: Option<&str>) -> Result<(), Error> {
    let what = || "`pulumi stack import`".to_owned();
    let Some(path) = file.filter(|file| *file != "-").map(Path::new) else {
        return refuse(
            what(),
            "give the state with `--file`, so that it can be checked first",
        );
    };
    let text = files::read(path)?.ok_or_else(|| Error::invalid(path, "there is no such file"))?;
    let state: serde_json::Value =
        serde_json::from_str(&text).map_err(|e| Error::invalid(path, e))?;
    match state["deployment"]["secrets_providers"]["type"].as_str() {
        Some("passphrase") => Ok(()),
        _ => refuse(what(), "the state's secrets provider is not a passphrase"),
    }
}

/// Returns a stack's own name, without the organization and project that may qualify it.
pub fn stack_name(qualified: &str) -> Result<&str, Error> {
    let name = qualified.rsplit('/').next().unwrap_or_default();
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if name.is_empty() || name.starts_with('-') || !name.chars().all(allowed) {
        let why = "a stack's name has only letters, digits, `-`, `_` and `.`";
        return refuse(format!("the stack {qualified:?}"), why);
    }
    Ok(name)
}

#[cfg(test)]
mod tests;
