//! The environment variable of a field, and the text that stands for its value.

use std::fmt::Display;
use std::str::FromStr;

use serde_json::Value as Json;

/// What the derive knows of one field.
pub struct Variable {
    /// The variable's name.
    pub name: &'static str,
    /// The field's name.
    pub field: &'static str,
    /// The type of the field's value or of its items, as the user wrote it.
    pub ty: &'static str,
    /// Whether the field is a `Secret`.
    pub is_secret: bool,
    /// Whether the field is no `Option`, and has no default.
    pub is_required: bool,
    /// Reads a text, or the lack of one, as the service will.
    pub check: fn(Option<&str>) -> Result<(), Problem>,
}

/// What is wrong with a variable. It may quote a secret, so only [`Variable::describe`] shows it.
pub enum Problem {
    /// It is required, and not set.
    Missing,
    /// Its bytes are no text.
    NotUtf8,
    /// Its text has a NUL, at which an operating system would end it.
    Nul,
    /// It is a list, and its text is not a JSON array of strings, numbers and booleans.
    NotList,
    /// Its type refuses its text, for this reason.
    Invalid(String),
    /// Its type refuses the item at this index, for this reason.
    InvalidItem(usize, String),
}

impl Variable {
    /// Says what is wrong, as the rest of a sentence that begins with the variable.
    pub fn describe(&self, problem: &Problem) -> String {
        // A parser's message may quote what it was given.
        let invalid = |reason: &str| match self.is_secret {
            true => format!("is not a valid `{}`", self.ty),
            false => format!("is not a valid `{}`: {reason}", self.ty),
        };
        match problem {
            Problem::Missing => "is not set".into(),
            Problem::NotUtf8 => "is not UTF-8".into(),
            Problem::Nul => "has a NUL character, which no environment variable can hold".into(),
            Problem::NotList => r#"is not a list in JSON, such as ["a", "b"]"#.into(),
            Problem::Invalid(reason) => invalid(reason),
            Problem::InvalidItem(index, reason) => {
                format!("has an item at index {index} that {}", invalid(reason))
            }
        }
    }
}

/// A type that a variable's text can be read as.
#[diagnostic::on_unimplemented(
    message = "a setting cannot be of type `{Self}`",
    note = "it needs `FromStr`, with an error that has `Display`",
    note = "write `Option`, `Secret` and `Vec` in that order and in the field itself, not behind an alias"
)]
pub trait FromText: Sized {
    /// Reads the text, or says why it cannot.
    fn from_text(text: &str) -> Result<Self, String>;
}

#[diagnostic::do_not_recommend]
impl<T: FromStr<Err: Display>> FromText for T {
    fn from_text(text: &str) -> Result<T, String> {
        text.parse().map_err(|error: T::Err| error.to_string())
    }
}

/// Reads a single value.
pub fn parse<T: FromText>(text: &str) -> Result<T, Problem> {
    T::from_text(text).map_err(Problem::Invalid)
}

/// Reads a list. A person may leave out the quotes around a number or a boolean.
pub fn parse_list<T: FromText>(text: &str) -> Result<Vec<T>, Problem> {
    let items: Vec<Json> = serde_json::from_str(text).map_err(|_| Problem::NotList)?;
    let item = |(index, item)| {
        let text = match item {
            Json::String(text) => text,
            Json::Number(_) | Json::Bool(_) => item.to_string(),
            _ => return Err(Problem::NotList),
        };
        T::from_text(&text).map_err(|reason| Problem::InvalidItem(index, reason))
    };
    items.into_iter().enumerate().map(item).collect()
}

/// Writes a list from the texts of its items. Each is quoted, so that no JSON parser can round it.
pub fn write_list(items: Vec<String>) -> String {
    Json::from(items).to_string()
}
