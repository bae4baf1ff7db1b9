//! Reads and edits the settings files of a project and its stacks.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use crate::jobs::last_part;
use crate::{Error, ErrorKind, Result};

/// `Settings` holds a `Pulumi.yaml` or a `Pulumi.STACK.yaml`, in YAML or JSON. In YAML, a change to
/// one key leaves the text of all others as it is, with their comments.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    text: String,
    values: Map<String, Json>,
}

impl Settings {
    /// Takes the text of a file. The engine checks its keys when it next runs.
    pub fn parse(text: impl AsRef<str>) -> Result<Settings> {
        let text = text.as_ref().trim_start_matches('\u{feff}').to_owned();
        let values = parse_mapping(&text)
            .map_err(|why| failure(format!("the settings cannot be read: {why}")))?;
        Ok(Settings { text, values })
    }

    /// Returns its text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Reads the value of a key at its top, such as `name` or `backend`, if that is set.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value = self.values.get(key).unwrap_or(&Json::Null);
        serde::Deserialize::deserialize(value)
            .map_err(|why| failure(format!("cannot read the setting `{key}`: {why}")))
    }

    /// Sets a key at its top. For a stack's `config`, use [`set_config`](crate::Stack::set_config),
    /// which keeps the comments inside it too.
    pub fn set(&mut self, key: &str, value: impl Serialize) -> Result<()> {
        let value = pulumi::internal::inspect::to_json(&value)
            .map_err(|why| Error::invalid(format!("cannot set `{key}`: {why}")))?;
        self.edit(key, Some(value))
    }

    /// Removes a key at its top, if that is set.
    pub fn remove(&mut self, key: &str) -> Result<()> {
        self.edit(key, None)
    }

    fn edit(&mut self, key: &str, value: Option<Json>) -> Result<()> {
        if self.values.get(key) == value.as_ref() {
            return Ok(());
        }
        let mut values = self.values.clone();
        match &value {
            Some(value) => values.insert(key.to_owned(), value.clone()),
            None => values.remove(key),
        };
        let text = match is_json(&self.text) {
            true => json_text(&values),
            false => replace_entry(&self.text, key, value.as_ref()),
        };
        if parse_mapping(&text).as_ref() != Ok(&values) {
            return Err(failure(format!(
                "cannot change the setting `{key}` alone. Write each key at the start of a line, \
                 and use no anchor of this one elsewhere"
            )));
        }
        *self = Settings { text, values };
        Ok(())
    }

    /// Reads a file. One that is missing is empty.
    pub(crate) fn load(path: &Path) -> Result<Settings> {
        let in_file = |why: &dyn fmt::Display| failure(format!("{}: {why}", path.display()));
        let text = String::from_utf8(read(path)?.unwrap_or_default());
        Settings::parse(text.map_err(|why| in_file(&why))?).map_err(|why| in_file(&why))
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        match path.extension().is_some_and(|it| it == "json") && !is_json(&self.text) {
            true => write(path, json_text(&self.values).as_bytes()),
            false => write(path, self.text.as_bytes()),
        }
    }
}

/// Shows only the keys, since a backend's URL may have a password.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.values.keys()).finish()
    }
}

fn failure(message: String) -> Error {
    Error::new(ErrorKind::Settings, message)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<Map<String, Json>>(text).is_ok()
}

fn json_text(values: &Map<String, Json>) -> String {
    format!("{:#}\n", Json::Object(values.clone()))
}

fn parse_mapping(text: &str) -> Result<Map<String, Json>, String> {
    // JSON is not quite YAML, whose escapes have no surrogate pairs.
    if let Ok(values) = serde_json::from_str(text) {
        return Ok(values);
    }
    let mut yaml: serde_norway::Value = serde_norway::from_str(text).map_err(|e| e.to_string())?;
    yaml.apply_merge().map_err(|error| error.to_string())?;
    match serde_json::to_value(yaml).map_err(|error| error.to_string())? {
        Json::Object(values) => Ok(values),
        Json::Null => Ok(Map::new()),
        _ => Err("they are no mapping of keys to values".into()),
    }
}

/// Replaces, adds or removes the lines of one key of a YAML mapping. The value is written as JSON,
/// which no reader of YAML can take for another type.
fn replace_entry(text: &str, key: &str, value: Option<&Json>) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let is_filler = |line: &str| line.trim().is_empty() || line.starts_with('#');
    let is_inner = |line: &str| line.starts_with([' ', '\t']) || line.starts_with('-');
    let has_key = |line: &&str| {
        let spellings = [key.to_owned(), format!("'{key}'"), format!("\"{key}\"")];
        let mut rests = spellings.iter().filter_map(|it| line.strip_prefix(it));
        rests.any(|rest| rest.trim_start().starts_with(':'))
    };
    let start = lines.iter().position(has_key).unwrap_or(lines.len());
    let below = lines.iter().enumerate().skip(start + 1);
    let own = below.take_while(|(_, line)| is_filler(line) || is_inner(line));
    let last = own.filter(|(_, line)| !is_filler(line)).last();
    let after = lines.len().min(last.map_or(start, |(at, _)| at) + 1);

    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edited = lines[..start].concat();
    if let Some(value) = value {
        if !edited.is_empty() && !edited.ends_with('\n') {
            edited += line_end;
        }
        let key = match key.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            true => key.to_owned(),
            false => Json::from(key).to_string(),
        };
        edited += &format!("{key}: {value}{line_end}");
    }
    edited + &lines[after..].concat()
}

/// Finds the project's file in the folder itself. The CLI would search above, and might deploy
/// another project.
pub(crate) fn project_file(dir: &Path) -> Result<PathBuf> {
    let files = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"].map(|name| dir.join(name));
    files.into_iter().find(|it| it.is_file()).ok_or_else(|| {
        Error::invalid(format!(
            "{} has no Pulumi.yaml. Give a project's folder, or use `Workspace::inline`",
            dir.display()
        ))
    })
}

/// Returns where the engine keeps a stack's settings, for the project in `dir`.
pub(crate) fn stack_file(dir: &Path, stack: &str) -> Result<PathBuf> {
    let project = project_file(dir)?;
    let folder: Option<String> = Settings::load(&project)?.get("stackConfigDir")?;
    let extension = project.extension().unwrap_or_default().display();
    let name = format!("Pulumi.{}.{extension}", last_part(stack));
    Ok(dir.join(folder.unwrap_or_default()).join(name))
}

/// Does work that edits a file, and puts the file back as it was if the work fails.
pub(crate) fn all_or_nothing(path: &Path, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let before = read(path)?;
    let done = work();
    if done.is_err() && read(path)? != before {
        match before {
            Some(content) => write(path, &content)?,
            None => fs::remove_file(path).map_err(Error::io("restore a stack's settings"))?,
        }
    }
    done
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => (other.map(Some)).map_err(Error::io(format!("read {}", path.display()))),
    }
}

/// Replaces a file in one step. It keeps the file's permissions, and writes through a link.
fn write(path: &Path, content: &[u8]) -> Result<()> {
    let replace = || {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let dir = path.parent().unwrap_or(&path);
        fs::create_dir_all(dir)?;
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        file.write_all(content)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    };
    replace().map_err(Error::io(format!("write {}", path.display())))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FILE: &str = "\
---
# About.
name: shop # Its name.
'environment':
- a

# Inside.
- b

# Kept as it is.
config:
  mode: 0755
  day: 2020-01-01";

    #[test]
    fn an_edit_changes_only_the_lines_of_its_key() -> Result<()> {
        for end in ["\n", "\r\n"] {
            let mut settings = Settings::parse(format!("\u{feff}{}", FILE.replace('\n', end)))?;
            assert_eq!(settings.get("environment")?, Some(json!(["a", "b"])));
            settings.set("name", "shop")?;
            settings.remove("absent")?;
            settings.set("environment", ["no: \"way\"\n"])?;
            settings.set("env", "1_000")?;
            let old = "'environment':\n- a\n\n# Inside.\n- b";
            let new = r#"environment: ["no: \"way\"\n"]"#;
            let expected = FILE.replace(old, new) + "\nenv: \"1_000\"\n";
            assert_eq!(settings.as_str(), expected.replace('\n', end));
            settings.remove("config")?;
            assert_eq!(settings.get::<Json>("config")?, None);
        }
        Ok(())
    }

    #[test]
    fn json_stays_json_and_an_empty_file_takes_a_key() -> Result<()> {
        for (text, expected) in [
            ("{}", "{\n  \"a\": 1\n}\n"),
            ("", "a: 1\n"),
            ("# c", "# c\na: 1\n"),
        ] {
            let mut settings = Settings::parse(text)?;
            settings.set("a", 1)?;
            assert_eq!(settings.as_str(), expected);
        }
        Ok(())
    }

    #[test]
    fn an_edit_that_would_change_another_key_is_refused() -> Result<()> {
        for text in ["a: &x 1\nb: *x\n", "{ a: 1, b: 2 }\n"] {
            let mut settings = Settings::parse(text)?;
            assert_eq!(
                settings.set("a", 5).unwrap_err().kind(),
                ErrorKind::Settings
            );
            assert_eq!(settings.as_str(), text);
        }
        let error = Settings::parse("a: 1\nb: [\n").unwrap_err().to_string();
        assert!(error.contains("line 3"), "{error}");
        Ok(())
    }
}
