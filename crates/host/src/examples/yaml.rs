//! A Pulumi YAML program as PCL, for the part of the language that examples use.
//!
//! Pulumi's own converter is a plugin that would have to be downloaded, and started for each
//! example. Whatever is not understood here gives `None`, and never a program with a part missing.

use pulumi_files::yaml::{self, Node};
use yaml_rust2::Yaml;

use super::values::{entries, identifier, quoted, value};

/// How deeply an example may nest.
const MAX_DEPTH: usize = 32;

pub fn to_pcl(text: &str) -> Option<String> {
    let mut pcl = String::new();
    let program = typed(Node::Mapping(yaml::parse_within(text, MAX_DEPTH, 0).ok()?));
    for (section, content) in entries(&program)? {
        let declare = match section.as_str() {
            "name" | "runtime" | "description" => continue,
            "config" | "configuration" => config,
            "variables" => variable,
            "resources" => resource,
            "outputs" => output,
            _ => return None,
        };
        for (name, definition) in entries(content)? {
            pcl += &declare(&name, definition)?;
        }
    }
    Some(pcl)
}

/// Gives each scalar its type.
fn typed(node: Node) -> Yaml {
    match node {
        Node::Scalar { text, quoted: true } => Yaml::String(text),
        Node::Scalar { text, .. } => Yaml::from_str(&text),
        Node::Sequence(items) => Yaml::Array(items.into_iter().map(typed).collect()),
        Node::Mapping(fields) => {
            let entry = |(key, value)| (Yaml::String(key), typed(value));
            Yaml::Hash(fields.into_iter().map(entry).collect())
        }
    }
}

fn variable(name: &str, definition: &Yaml) -> Option<String> {
    Some(format!("{} = {}\n", identifier(name)?, value(definition)?))
}

fn output(name: &str, definition: &Yaml) -> Option<String> {
    Some(format!(
        "output {} {{\nvalue = {}\n}}\n",
        quoted(name),
        value(definition)?
    ))
}

fn config(name: &str, definition: &Yaml) -> Option<String> {
    let (mut body, mut default) = (String::new(), definition);
    if definition.is_hash() {
        default = &definition["default"];
        for (key, setting) in entries(definition)? {
            match key.as_str() {
                "secret" | "description" => body += &variable(&key, setting)?,
                "type" | "items" | "default" => {}
                _ => return None,
            }
        }
    }
    if !default.is_badvalue() {
        body += &variable("default", default)?;
    }
    let ty = match (definition["type"].as_str(), default) {
        (Some("array"), _) => format!(
            "list({})",
            config_type(definition["items"]["type"].as_str()?)?
        ),
        (Some(written), _) => config_type(written)?,
        (None, Yaml::String(_)) => "string".to_owned(),
        (None, Yaml::Integer(_)) => "int".to_owned(),
        (None, Yaml::Real(_)) => "number".to_owned(),
        (None, Yaml::Boolean(_)) => "bool".to_owned(),
        (None, _) => "any".to_owned(),
    };
    Some(format!(
        "config {} \"{ty}\" {{\n{body}}}\n",
        identifier(name)?
    ))
}

fn config_type(written: &str) -> Option<String> {
    let scalar = |name: &str| match name {
        "string" => Some("string"),
        "integer" => Some("int"),
        "number" => Some("number"),
        "boolean" => Some("bool"),
        "object" | "dynamic" => Some("any"),
        _ => None,
    };
    let written = written.to_lowercase();
    match written
        .strip_prefix("list<")
        .and_then(|it| it.strip_suffix('>'))
    {
        Some(item) => Some(format!("list({})", scalar(item)?)),
        None => scalar(&written).map(str::to_owned),
    }
}

fn resource(name: &str, definition: &Yaml) -> Option<String> {
    let attributes = |map: &Yaml| -> Option<String> {
        entries(map)?
            .iter()
            .map(|(name, it)| variable(name, it))
            .collect()
    };
    let (mut kind, mut body) = ("resource", String::new());
    for (key, content) in entries(definition)? {
        match key.as_str() {
            "type" => {}
            "name" => body += &variable("__logicalName", content)?,
            "properties" => body += &attributes(content)?,
            "options" => body += &format!("options {{\n{}}}\n", attributes(content)?),
            "get" => {
                kind = "read";
                body += &variable("id", &content["id"])?;
                body += &attributes(&content["state"])?;
            }
            _ => return None,
        }
    }
    let token = quoted(definition["type"].as_str()?);
    Some(format!(
        "{kind} {} {token} {{\n{body}}}\n",
        identifier(name)?
    ))
}
