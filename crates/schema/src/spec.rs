//! These types mirror the schema as it is written. Every field is optional because Pulumi reads
//! `null` as absent.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::json::{Entries, Text};
use crate::{Diagnostic, Error};

pub(crate) type Map<T> = Option<BTreeMap<String, T>>;
pub(crate) type Names = Option<Vec<String>>;
pub(crate) type Properties<'a> = Option<Entries<PropertySpec<'a>>>;
pub(crate) type Required<'a> = Option<Vec<Text<'a>>>;

pub(crate) fn parse(json: &[u8]) -> Result<PackageSpec<'_>, Error> {
    let json = json.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(json);
    // Tracking the path slows reading down, so it is done only to explain a failure.
    serde_json::from_slice(json).map_err(|error| {
        let mut reader = serde_json::Deserializer::from_slice(json);
        let tracked = serde_path_to_error::deserialize::<_, PackageSpec>(&mut reader);
        Error::Syntax(Diagnostic {
            place: tracked.map_or_else(|e| format!("#{}", keys(e.path())), |_| "#".into()),
            message: error.to_string(),
        })
    })
}

/// Reads a part whose shape depends on its content. An error is the keys below it and a message.
pub(crate) fn reparse<'a, T: Deserialize<'a>>(value: Value) -> Result<T, (String, String)> {
    serde_path_to_error::deserialize(value).map_err(|e| (keys(e.path()), e.inner().to_string()))
}

fn keys(path: &serde_path_to_error::Path) -> String {
    use serde_path_to_error::Segment;
    path.iter()
        .map(|segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            Segment::Map { key } | Segment::Enum { variant: key } => format!("/{key}"),
            Segment::Unknown => String::new(),
        })
        .collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a package schema")]
pub(crate) struct PackageSpec<'a> {
    pub name: Option<String>,
    pub version: Option<String>,
    pub display_name: Option<String>,
    pub description: Option<String>,
    pub homepage: Option<String>,
    pub license: Option<String>,
    pub attribution: Option<String>,
    pub repository: Option<String>,
    pub publisher: Option<String>,
    #[serde(rename = "pluginDownloadURL")]
    pub plugin_download_url: Option<String>,
    pub meta: Option<MetaSpec>,
    pub allowed_package_names: Names,
    pub language: Map<Value>,
    pub dependencies: Option<Vec<DependencySpec>>,
    pub parameterization: Option<ParameterizationSpec>,
    pub extension_parameterization: Option<ParameterizationSpec>,
    #[serde(borrow)]
    pub config: Option<ConfigSpec<'a>>,
    pub provider: Option<ResourceSpec<'a>>,
    pub types: Option<Entries<ObjectSpec<'a>>>,
    pub resources: Option<Entries<ResourceSpec<'a>>>,
    pub functions: Option<Entries<FunctionSpec<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(crate) struct MetaSpec {
    pub module_format: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a package descriptor")]
pub(crate) struct DependencySpec {
    pub name: Option<String>,
    pub version: Option<String>,
    #[serde(rename = "downloadURL")]
    pub download_url: Option<String>,
    pub parameterization: Option<ParameterSpec>,
}

#[derive(Deserialize)]
#[serde(expecting = "a parameterization")]
pub(crate) struct ParameterSpec {
    pub name: Option<String>,
    pub version: Option<String>,
    pub value: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a parameterization")]
pub(crate) struct ParameterizationSpec {
    #[serde(alias = "basePlugin")]
    pub base_provider: BaseSpec,
    pub parameter: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a provider's name and version")]
pub(crate) struct BaseSpec {
    pub name: Option<String>,
    pub version: Option<String>,
    pub parameterization: Option<Box<ParameterizationSpec>>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "a config section")]
pub(crate) struct ConfigSpec<'a> {
    #[serde(borrow)]
    pub variables: Properties<'a>,
    /// Despite its name, this lists the required variables.
    pub defaults: Required<'a>,
}

/// An `ObjectSpec` is an object type or an enum.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a type definition")]
pub(crate) struct ObjectSpec<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Option<Text<'a>>,
    pub description: Option<String>,
    pub properties: Properties<'a>,
    pub required: Required<'a>,
    #[serde(rename = "enum")]
    pub values: Option<Vec<EnumValueSpec>>,
    pub language: Option<Value>,
    pub is_overlay: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an enum value")]
pub(crate) struct EnumValueSpec {
    pub name: Option<String>,
    pub description: Option<String>,
    pub value: Option<Value>,
    pub deprecation_message: Option<String>,
}

/// A `PropertySpec` is a property, or just a type, which has only the first seven fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a type")]
pub(crate) struct PropertySpec<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Option<Text<'a>>,
    #[serde(rename = "$ref")]
    pub reference: Option<Text<'a>>,
    pub items: Option<Box<PropertySpec<'a>>>,
    pub additional_properties: Option<Box<PropertySpec<'a>>>,
    pub one_of: Option<Vec<PropertySpec<'a>>>,
    pub discriminator: Option<Box<DiscriminatorSpec>>,
    pub plain: Option<bool>,
    pub description: Option<String>,
    #[serde(rename = "const")]
    pub constant: Option<Box<Value>>,
    pub default: Option<Box<Value>>,
    pub default_info: Option<DefaultSpec>,
    pub deprecation_message: Option<String>,
    pub secret: Option<bool>,
    pub replace_on_changes: Option<bool>,
    pub will_replace_on_changes: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a discriminator")]
pub(crate) struct DiscriminatorSpec {
    pub property_name: Option<String>,
    pub mapping: Map<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `environment`")]
pub(crate) struct DefaultSpec {
    pub environment: Names,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource")]
pub(crate) struct ResourceSpec<'a> {
    pub description: Option<String>,
    pub deprecation_message: Option<String>,
    #[serde(borrow)]
    pub properties: Properties<'a>,
    pub required: Required<'a>,
    pub input_properties: Properties<'a>,
    pub required_inputs: Required<'a>,
    pub state_inputs: Option<ObjectSpec<'a>>,
    pub aliases: Option<Vec<AliasSpec>>,
    pub methods: Map<String>,
    pub language: Option<Value>,
    pub is_component: Option<bool>,
    pub is_overlay: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a token or an object with `type`")]
pub(crate) enum AliasSpec {
    Token(String),
    Object { r#type: Option<String> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a function")]
pub(crate) struct FunctionSpec<'a> {
    pub description: Option<String>,
    pub deprecation_message: Option<String>,
    #[serde(borrow)]
    pub inputs: Option<ObjectSpec<'a>>,
    pub multi_argument_inputs: Names,
    /// An object definition if it has `properties`, and otherwise a type.
    pub outputs: Option<serde_json::Map<String, Value>>,
    pub return_type: Option<serde_json::Map<String, Value>>,
    pub is_overlay: Option<bool>,
}
