//! Names modules, and their features, folders and files.

use super::{escape_identifier, family, hashed, words};

/// The feature that turns on every group of a large root module. Schemas call that module `index`.
pub const ALL_GROUPS: &str = "index";

/// The modules that the SDK puts in each of the schema's.
pub const NAMESPACES: &[&str] = &["builders", "inputs", "results", "types", "unions"];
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

    /// Finds the first of some features that is one of its items', and returns it with its name.
    pub(crate) fn first_item<'f>(&self, features: &'f [String]) -> Option<(&'f str, &'f str)> {
        features.iter().find_map(|feature| {
            let (module, name) = split_item_feature(feature)?;
            (self.feature()? == module).then_some((&**feature, name))
        })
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
pub fn group(stem: &str) -> String {
    let snake = words::snake(family(stem));
    match snake.split('_').next().unwrap_or_default() {
        word @ ("default" | "full" | ALL_GROUPS) => format!("{word}_"),
        word => word.into(),
    }
}

/// Returns the feature of a resource or a function in the module with the feature `module`. `Vpc`
/// and `getVpc` share one, which nearly halves the features of some packages.
pub(super) fn item_feature(module: &str, stem: &str) -> String {
    let rest = stem.strip_prefix("Get");
    let rest = rest.filter(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()));
    format!("{module}-{}", rest.unwrap_or(stem))
}

/// Splits an item's feature into its module's feature and its name. Any other feature gives `None`,
/// since no word of one starts with a capital or an underscore.
pub fn split_item_feature(feature: &str) -> Option<(&str, &str)> {
    let is_name = |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase() || c == '_');
    feature.rsplit_once('-').filter(|(_, name)| is_name(name))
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
