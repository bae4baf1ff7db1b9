//! Binds the package's name, version, module format, parameterization and dependencies.

use std::collections::BTreeMap;

use base64::Engine;
use regex_lite::Regex;
use semver::Version;
use serde_json::Value;

use super::{Binder, ROOT, check_length, non_empty};
use crate::error::Place;
use crate::spec::{DependencySpec, PackageSpec, ParameterizationSpec};
use crate::{Dependency, Parameter, Parameterization, Plugin};

impl Binder {
    /// Binds what the rest of the schema is read against.
    pub(super) fn header(&mut self, spec: &mut PackageSpec) -> Option<Parameterization> {
        self.name = self.package_name(ROOT, spec.name.take());
        if self.name == "pulumi" {
            self.error(&ROOT.at("name"), "the name `pulumi` is the engine's own");
        }
        self.version = non_empty(spec.version.take()).map(|text| self.version(ROOT, Some(text)));
        self.prefixes.insert(self.name.clone());
        self.prefixes
            .extend(spec.allowed_package_names.take().unwrap_or_default());
        if let Some(format) = non_empty(spec.meta.take().and_then(|meta| meta.module_format)) {
            match Regex::new(&format) {
                Ok(format) => self.module_format = Some(format),
                Err(error) => self.error(
                    &ROOT.at("meta/moduleFormat"),
                    format!("not a regular expression: {error}"),
                ),
            }
        }
        for (index, dependency) in spec.dependencies.take().into_iter().flatten().enumerate() {
            let bound = self.dependency(&ROOT.at(&format!("dependencies/{index}")), dependency);
            self.dependencies.push(bound);
        }

        let (key, parameterization, extension) = match (
            spec.parameterization.take(),
            spec.extension_parameterization.take(),
        ) {
            (None, None) => return None,
            (Some(spec), None) => ("parameterization", spec, false),
            (None, Some(spec)) => ("extensionParameterization", spec, true),
            (Some(_), Some(_)) => {
                let message = "a package cannot also have `extensionParameterization`";
                self.error(&ROOT.at("parameterization"), message);
                return None;
            }
        };
        if self.version.is_none() {
            self.error(&ROOT.at("version"), "a parameterized package needs one");
        }
        let bound = self.parameterization(&ROOT.at(key), parameterization, extension);
        if extension {
            self.prefixes.insert(bound.base.name.clone());
        }
        Some(bound)
    }

    fn parameterization(
        &mut self,
        place: &Place,
        spec: ParameterizationSpec,
        extension: bool,
    ) -> Parameterization {
        let (base, at) = (spec.base_provider, place.at("baseProvider"));
        Parameterization {
            base: Plugin {
                name: self.package_name(&at, base.name),
                version: self.version(&at, base.version),
            },
            parameter: self.bytes(&place.at("parameter"), spec.parameter),
            extension,
            base_parameterization: base.parameterization.filter(|_| extension).map(|inner| {
                Box::new(self.parameterization(&at.at("parameterization"), *inner, false))
            }),
        }
    }

    fn dependency(&mut self, place: &Place, spec: DependencySpec) -> Dependency {
        let at = place.at("parameterization");
        Dependency {
            name: self.package_name(place, spec.name),
            version: non_empty(spec.version).map(|text| self.version(place, Some(text))),
            download_url: non_empty(spec.download_url),
            parameterization: spec.parameterization.map(|spec| Parameter {
                name: self.package_name(&at, spec.name),
                version: self.version(&at, spec.version),
                value: self.bytes(&at.at("value"), spec.value),
            }),
        }
    }

    fn package_name(&mut self, owner: &Place, name: Option<String>) -> String {
        let name = name.unwrap_or_default();
        if let Err(message) = check_package_name(&name) {
            self.error(&owner.at("name"), message);
        }
        name
    }

    fn version(&mut self, owner: &Place, text: Option<String>) -> Version {
        parse_version(&text.unwrap_or_default()).unwrap_or_else(|message| {
            self.error(&owner.at("version"), message);
            Version::new(0, 0, 0)
        })
    }

    fn bytes(&mut self, place: &Place, text: Option<String>) -> Vec<u8> {
        let decoded = base64::engine::general_purpose::STANDARD.decode(text.unwrap_or_default());
        decoded.unwrap_or_else(|error| {
            self.error(place, format!("not base64: {error}"));
            Vec::new()
        })
    }
}

pub(super) fn check_package_name(name: &str) -> Result<(), String> {
    check_length(name)?;
    if name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    {
        return Ok(());
    }
    Err(format!(
        "`{name}` is not a package name, which is a letter and then letters, digits, `-` and `_`"
    ))
}

/// Parses a version. As in Pulumi, it may start with `v` and lack its minor or patch number.
pub(super) fn parse_version(text: &str) -> Result<Version, String> {
    let number = text.trim().strip_prefix('v').unwrap_or(text.trim());
    let padding = ".0".repeat(2usize.saturating_sub(number.matches('.').count()));
    Version::parse(&format!("{number}{padding}"))
        .map_err(|error| format!("`{text}` is not a semantic version: {error}"))
}

/// Merges the languages' `moduleToPackage` maps. Rust's wins, and then those whose modules are
/// paths.
pub(super) fn module_hints(languages: BTreeMap<String, Value>) -> BTreeMap<String, String> {
    let mut hints = BTreeMap::new();
    for language in ["rust", "nodejs", "go"] {
        let map = languages
            .get(language)
            .and_then(|section| section.get("moduleToPackage")?.as_object());
        for (module, hint) in map.into_iter().flatten() {
            if let Some(hint) = hint.as_str() {
                hints.entry(module.clone()).or_insert_with(|| hint.into());
            }
        }
    }
    hints
}
