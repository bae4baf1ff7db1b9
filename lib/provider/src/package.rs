//! The requests and responses that concern a package as a whole, and its functions.

use crate::{Failure, Properties, Target};

/// Which schema is wanted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchemaRequest {
    /// The package that parameterizing gave, or `None` for the plugin's own.
    pub package: Option<ParameterizeResponse>,
}

/// What makes a provider serve another package.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterizeRequest {
    /// The arguments of `pulumi package add`.
    Args(Vec<String>),
    /// What the provider put in that package's schema, and its SDK sends back.
    Value {
        /// The package's name.
        name: String,
        /// The package's version.
        version: String,
        /// The schema's parameter.
        value: Vec<u8>,
    },
}

/// The package that a parameterized provider serves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterizeResponse {
    /// Its name.
    pub name: String,
    /// Its semantic version.
    pub version: String,
}

impl ParameterizeResponse {
    /// The package with this name and version.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> ParameterizeResponse {
        ParameterizeResponse {
            name: name.into(),
            version: version.into(),
        }
    }
}

/// A provider's configuration.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConfigureRequest {
    /// The provider's own resource.
    pub target: Target,
    /// Its checked inputs. None is unknown: the engine then previews without the provider.
    pub inputs: Properties,
}

impl ConfigureRequest {
    /// A request with these inputs.
    pub fn new(target: Target, inputs: Properties) -> ConfigureRequest {
        ConfigureRequest { target, inputs }
    }
}

/// A function to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InvokeRequest {
    /// The function's token.
    pub token: String,
    /// Its arguments, which nothing has checked.
    pub args: Properties,
    /// Whether the program is being previewed.
    pub preview: bool,
}

impl InvokeRequest {
    /// A request that is not part of a preview.
    pub fn new(token: impl Into<String>, args: Properties) -> InvokeRequest {
        InvokeRequest {
            token: token.into(),
            args,
            preview: false,
        }
    }
}

/// What a function gave.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InvokeResponse {
    /// Its result. One that is not an object is the only property here, under any name.
    pub result: Properties,
    /// Everything that is wrong with the arguments.
    pub failures: Vec<Failure>,
}

impl InvokeResponse {
    /// A success.
    pub fn new(result: Properties) -> InvokeResponse {
        InvokeResponse {
            result,
            failures: Vec::new(),
        }
    }

    /// A refusal of the arguments.
    pub fn failed(failures: Vec<Failure>) -> InvokeResponse {
        InvokeResponse {
            result: Properties::new(),
            failures,
        }
    }
}
