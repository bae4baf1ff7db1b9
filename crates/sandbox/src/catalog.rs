//! The catalog holds the schemas of the packages that the sandbox simulates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{panic, thread};

use pulumi_schema::{Function, Package, Resource, Version};

use crate::Error;
use crate::shape::Scope;

pub struct Catalog {
    /// Each package and its schema's file. Of two versions of a package, the newer comes first.
    packages: Vec<(Package, PathBuf)>,
}

impl Catalog {
    pub fn load(paths: &[PathBuf]) -> Result<Catalog, Error> {
        let paths: BTreeSet<&PathBuf> = paths.iter().collect();
        let mut packages = thread::scope(|scope| {
            let jobs = paths.iter().map(|path| scope.spawn(|| load(path)));
            let jobs: Vec<_> = jobs.collect();
            let results = jobs.into_iter().map(|job| job.join());
            results
                .map(|result| result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        packages.sort_by(|(a, _), (b, _)| (&a.name, &b.version).cmp(&(&b.name, &a.version)));
        Ok(Catalog { packages })
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().map(|(package, _)| package)
    }

    pub fn scopes(&self) -> impl Iterator<Item = Scope<'_>> {
        self.packages().map(|package| Scope {
            catalog: self,
            package,
        })
    }

    pub fn file_of(&self, name: &str) -> Option<&Path> {
        let found = self
            .packages
            .iter()
            .find(|(package, _)| package.name == name);
        found.map(|(_, path)| path.as_path())
    }

    pub fn resource(&self, token: &str) -> Option<(Scope<'_>, &Resource)> {
        self.scopes()
            .find_map(|scope| Some((scope, scope.package.resource(token)?)))
    }

    /// Returns the overlay that may have made a token up, as the `CustomResource` of Kubernetes does.
    /// In a module that the schema has, an unknown token is a mistake instead.
    pub fn overlay_for(&self, token: &str) -> Option<(Scope<'_>, &Resource)> {
        let (package, _) = token.split_once(':')?;
        let module = &token[..=token.rfind(':')?];
        let scope = self.scopes().find(|scope| scope.package.name == package)?;
        let mut resources = scope.package.resources.values();
        if resources.clone().any(|it| it.token.starts_with(module)) {
            return None;
        }
        let overlay = resources.find(|it| it.is_overlay && !it.is_component)?;
        Some((scope, overlay))
    }

    pub fn function(&self, token: &str) -> Option<(Scope<'_>, &Function)> {
        self.scopes()
            .find_map(|scope| Some((scope, scope.package.functions.get(token)?)))
    }

    /// Returns the plugin that the engine starts for each package, and its version.
    pub fn plugins(&self) -> impl Iterator<Item = (&str, Option<&Version>)> {
        self.packages().map(|package| {
            let outermost = package.parameterization.as_ref();
            match std::iter::successors(outermost, |p| p.base_parameterization.as_deref()).last() {
                Some(innermost) => (innermost.base.name.as_str(), Some(&innermost.base.version)),
                None => (package.name.as_str(), package.version.as_ref()),
            }
        })
    }
}

fn load(path: &Path) -> Result<(Package, PathBuf), Error> {
    let json = pulumi_files::read(path, pulumi_schema::MAX_BYTES).map_err(Error::io(path))?;
    let package = Package::parse(&json).map_err(|error| Error::invalid(path, error))?;
    Ok((package, path.to_owned()))
}
