//! These types model the package as a whole.

use std::collections::BTreeMap;

use regex_lite::Regex;
use semver::Version;

use crate::module_format::module_of;
use crate::{Diagnostic, EnumType, Function, ObjectType, Property, Resource, Type};

/// A `Package` is a checked schema. Text that the schema leaves out is empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Package {
    /// Its name: a letter, and then letters, digits, `-` and `_`.
    pub name: String,
    /// Its version. Many published schemas have none until their provider is built.
    pub version: Option<Version>,
    /// The name to show to people.
    pub display_name: String,
    /// Its documentation, in Markdown.
    pub description: String,
    /// Its home page, which is not always a URL.
    pub homepage: String,
    /// Its licence, which is not always an SPDX expression.
    pub license: String,
    /// Credit for work that the package derives from.
    pub attribution: String,
    /// Where the source is.
    pub repository: String,
    /// Who publishes the package.
    pub publisher: String,
    /// Where the engine downloads the plugin from.
    pub plugin_download_url: Option<String>,
    /// How another package's plugin serves this one, if one does.
    pub parameterization: Option<Parameterization>,
    /// How to load the packages that this one refers to. It need not list all of them.
    pub dependencies: Vec<Dependency>,
    /// Friendlier paths for modules, from the `moduleToPackage` of each language that has one.
    pub module_hints: BTreeMap<String, String>,
    /// The provider's configuration variables.
    pub config: Vec<Property>,
    /// The provider resource. Only an extension has none.
    pub provider: Option<Resource>,
    /// Resources by token, without the provider.
    pub resources: BTreeMap<String, Resource>,
    /// Functions by token, methods included.
    pub functions: BTreeMap<String, Function>,
    /// Object types by token.
    pub objects: BTreeMap<String, ObjectType>,
    /// Enums by token.
    pub enums: BTreeMap<String, EnumType>,
    /// Errors that were worked around, such as a reference to a type that does not exist.
    pub warnings: Vec<Diagnostic>,
    pub(crate) module_format: Option<Regex>,
}

impl Package {
    /// Returns the resource with this token, which may be the provider's.
    pub fn resource(&self, token: &str) -> Option<&Resource> {
        self.resources
            .get(token)
            .or_else(|| self.provider.as_ref().filter(|p| p.token == token))
    }

    /// Returns the type of every property, and of every function's result.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        let resources = self.resources.values().chain(&self.provider);
        let properties = (resources.flat_map(Resource::properties))
            .chain(self.objects.values().flat_map(|object| &object.properties))
            .chain(
                self.functions
                    .values()
                    .flat_map(|function| &function.inputs),
            )
            .chain(&self.config);
        let results = self.functions.values().flat_map(|f| f.returns.types());
        properties.map(|property| &property.ty).chain(results)
    }

    /// Returns the other packages that this one refers to, by name, each at the highest version
    /// named.
    pub fn references(&self) -> BTreeMap<&str, &Dependency> {
        let mut found: BTreeMap<&str, &Dependency> = BTreeMap::new();
        for ty in self.types() {
            ty.each_leaf(&mut |leaf| {
                if let Type::External(external) = leaf {
                    let named = &external.package;
                    let known = found.entry(named.package_name()).or_insert(named);
                    if named.package_version() > known.package_version() {
                        *known = named;
                    }
                }
            });
        }
        found
    }

    /// Returns the module of a token under the package's `moduleFormat`. The root module is `""`.
    pub fn module_of<'t>(&self, token: &'t str) -> &'t str {
        module_of(self.module_format.as_ref(), token)
    }
}

/// Returns the last part of a token: `Bucket` in `aws:s3/bucket:Bucket`.
pub fn name_of(token: &str) -> &str {
    token.rsplit(':').next().unwrap_or(token)
}

/// This is a plugin, or a provider, at one version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plugin {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: Version,
}

/// `Parameterization` says how another package's provider is made to serve this one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameterization {
    /// The provider that receives the parameter.
    pub base: Plugin,
    /// The parameter, which only that provider understands.
    pub parameter: Vec<u8>,
    /// Whether the package adds to the base provider. Otherwise it replaces it.
    pub extension: bool,
    /// For an extension whose base is itself parameterized, how the base is made.
    pub base_parameterization: Option<Box<Parameterization>>,
}

/// `Dependency` holds what the engine's loader needs to find a package.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dependency {
    /// The plugin's name.
    pub name: String,
    /// The plugin's version.
    pub version: Option<Version>,
    /// Where the plugin is downloaded from.
    pub download_url: Option<String>,
    /// The package that the plugin is asked to serve, if not its own.
    pub parameterization: Option<Parameter>,
}

impl Dependency {
    /// Returns the name of the package, which differs from the plugin's if it is parameterized.
    pub fn package_name(&self) -> &str {
        self.parameterization
            .as_ref()
            .map_or(&self.name, |p| &p.name)
    }

    /// Returns the version of the package.
    pub fn package_version(&self) -> Option<&Version> {
        match &self.parameterization {
            Some(parameter) => Some(&parameter.version),
            None => self.version.as_ref(),
        }
    }
}

/// A `Parameter` is a parameterized package in a [`Dependency`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// The package's name.
    pub name: String,
    /// The package's version.
    pub version: Version,
    /// The parameter for the plugin.
    pub value: Vec<u8>,
}
