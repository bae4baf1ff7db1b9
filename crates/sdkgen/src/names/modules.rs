//! Names modules, and their features, folders and files.

use super::{escape_identifier, family, hashed, words};

/// The feature that turns on every group of a large root module. Schemas call that module `index`.
pub const ALL_GROUPS: &str = "index";

/// The modules that the SDK puts in each of the schema's.
const NAMESPACES: &[&str] = &["builders", "inputs", "results", "types", "unions"];
const ROOT_NAMESPACES: &[&str] = &["config", "required"];

/// This length of a file's name is well under any file system's limit.
const MAX_STEM: usize = 64;

/// This is a module of an SDK. Schema modules that differ only in case or punctuation are one
/// module.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Module {
    segments: Vec<String>,
}

impl Module {
    /// Returns the module for a schema's, such as `compute/v1`.
    pub fn new(schema_module: &str) -> Module {
        let mut segments: Vec<String> = Vec::new();
        for written in schema_module.split('/') {
            let mut name = words::snake(written);
            if !written.is_ascii() {
                name = hashed(&name, "x", written);
            }
            if NAMESPACES.contains(&&*name)
                || (segments.is_empty() && ROOT_NAMESPACES.contains(&&*name))
            {
                name.push('_');
            }
            if !name.is_empty() {
                segments.push(escape_identifier(name));
            }
        }
        Module { segments }
    }

    /// Returns its identifiers from the crate's root, of which the root itself has none.
    pub fn segments(&self) -> &[String] {
        &self.segments
    }

    /// Returns the feature that turns it on. The root has none.
    pub fn feature(&self) -> Option<String> {
        let words = self
            .segments
            .iter()
            .map(|s| s.trim_start_matches("r#").trim_matches('_'));
        match words.collect::<Vec<_>>().join("-") {
            name if name.is_empty() => None,
            name if name == "default" || name == "full" => Some(name + "_"),
            name => Some(name),
        }
    }

    /// Returns the path from the crate's root to something in it.
    pub fn path(&self, rest: &[&str]) -> String {
        let segments = self.segments.iter().map(String::as_str);
        let all: Vec<&str> = segments.chain(rest.iter().copied()).collect();
        all.join("::")
    }

    pub(crate) fn child(&self, identifier: &str) -> Module {
        let segments = [&self.segments[..], &[identifier.into()]].concat();
        Module { segments }
    }

    /// Returns the module that holds it, and its name there.
    pub(crate) fn parent(&self) -> Option<(Module, &str)> {
        let (name, segments) = self.segments.split_last()?;
        let segments = segments.to_vec();
        Some((Module { segments }, name))
    }
}

/// Returns the feature of the group that an item of a large root module is in: the first word of
/// its name. Terraform providers start each name with its service, as in `S3Bucket` and `getS3Object`.
pub(super) fn group(stem: &str) -> String {
    let snake = words::snake(family(stem));
    match snake.split('_').next().unwrap_or_default() {
        word @ ("default" | "full" | ALL_GROUPS) => format!("{word}_"),
        word => word.into(),
    }
}

/// Returns the folder of a module with this identifier.
pub(crate) fn folder(identifier: &str) -> String {
    portable(identifier.trim_start_matches("r#").into())
}

/// Returns the name of the file for an item, without `.rs`. It is not unique.
pub(crate) fn file_stem(identifier: &str) -> String {
    portable(words::snake(identifier.trim_start_matches("r#")))
}

fn portable(name: String) -> String {
    let is_device = match name.as_bytes() {
        b"aux" | b"con" | b"nul" | b"prn" => true,
        [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => digit.is_ascii_digit(),
        _ => false,
    };
    if name.len() > MAX_STEM {
        hashed(&name[..MAX_STEM], "", &name)
    } else if is_device || matches!(&*name, "" | "lib" | "main" | "mod") {
        name + "_"
    } else {
        name
    }
}
