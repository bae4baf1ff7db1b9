//! The schemas that a program is bound against.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use pulumi_schema::{Dependency, Package, name_of};

use crate::{FunctionRef, ResourceRef, Source};

/// The name of the package that holds the engine's own resources.
pub(crate) const ENGINE: &str = "pulumi";

static ENGINE_PACKAGE: LazyLock<Arc<Package>> = LazyLock::new(|| {
    let package = Package::parse(include_bytes!("engine.json"));
    let mut package = package.expect("engine.json is a valid schema");
    // No schema may claim the engine's name for itself.
    package.name = ENGINE.to_owned();
    Arc::new(package)
});

/// Loaded schemas, by the name of their package.
#[derive(Clone, Default)]
pub struct Packages {
    loaded: BTreeMap<String, (Arc<Package>, Vec<Dependency>)>,
    unavailable: BTreeMap<String, String>,
}

impl Packages {
    /// The next package to load: one that the program names, or that a loaded one refers to.
    /// Answer it with [`Packages::provide`] or [`Packages::unavailable`], and ask again.
    pub fn missing(&self, source: &Source) -> Option<Dependency> {
        let referenced = self.loaded.values().flat_map(|(_, references)| references);
        let mut wanted = source.packages.iter().chain(referenced);
        let found = wanted.find(|it| {
            self.get(it.package_name()).is_none()
                && !self.unavailable.contains_key(it.package_name())
        });
        found.cloned()
    }

    /// Adds a schema under its own name.
    pub fn insert(&mut self, package: Arc<Package>) {
        let references = package.references().into_values().cloned().collect();
        self.loaded
            .insert(package.name.clone(), (package, references));
    }

    /// Answers for a package that was [`missing`](Packages::missing). Unlike
    /// [`insert`](Packages::insert), this settles it even if the schema is of another package.
    pub fn provide(&mut self, name: &str, package: Arc<Package>) {
        if package.name != name {
            self.unavailable(name, format!("its plugin serves `{}`", package.name));
        }
        self.insert(package);
    }

    /// Records why a package cannot be had. Binding reports that where the package is used.
    pub fn unavailable(&mut self, name: &str, reason: impl Into<String>) {
        self.unavailable.insert(name.to_owned(), reason.into());
    }

    /// The schema of a package.
    pub fn get(&self, name: &str) -> Option<&Arc<Package>> {
        match name {
            ENGINE => Some(&ENGINE_PACKAGE),
            _ => self.loaded.get(name).map(|(package, _)| package),
        }
    }

    fn owner(&self, token: &Token) -> Result<&Arc<Package>, String> {
        let name = token.package;
        self.get(name)
            .ok_or_else(|| match self.unavailable.get(name) {
                Some(reason) => format!("cannot load the package `{name}`: {reason}"),
                None => format!("unknown package `{name}`"),
            })
    }

    /// The resource that a token means, or why there is none.
    pub(crate) fn resource(&self, token: &Token) -> Result<ResourceRef, String> {
        let package = self.owner(token)?.clone();
        let found = match token.is_provider {
            true => package
                .provider
                .as_ref()
                .map(|provider| provider.token.as_str()),
            false => token.find(&package, &package.resources),
        };
        match found.map(Arc::from) {
            Some(token) => Ok(ResourceRef { package, token }),
            None => Err(token.unknown("resource type", package.resources.keys())),
        }
    }

    /// The function that a token means, or why there is none.
    pub(crate) fn function(&self, token: &Token) -> Result<FunctionRef, String> {
        let package = self.owner(token)?.clone();
        match token.find(&package, &package.functions).map(Arc::from) {
            Some(token) => Ok(FunctionRef { package, token }),
            None => Err(token.unknown("function", package.functions.keys())),
        }
    }
}

/// A token as a program writes it: `aws:s3/bucket:Bucket`, `aws:s3:Bucket` or `random:Pet`.
pub(crate) struct Token<'a> {
    written: &'a str,
    /// For a provider, the package that it provides.
    pub package: &'a str,
    module: &'a str,
    name: &'a str,
    pub is_provider: bool,
}

impl<'a> Token<'a> {
    pub fn parse(written: &'a str) -> Option<Self> {
        let (package, module, name) = match written.split(':').collect::<Vec<_>>()[..] {
            [package, name] | [package, "" | "index", name] => (package, "", name),
            [package, module, name] => (package, module, name),
            _ => return None,
        };
        let is_provider = (package, module) == (ENGINE, "providers");
        (!package.is_empty() && !name.is_empty()).then_some(Token {
            written,
            package: if is_provider { name } else { package },
            module,
            name,
            is_provider,
        })
    }

    /// The token with all three parts, which is how the engine must be sent it.
    pub fn full(&self) -> String {
        match self.module {
            "" => format!("{}:index:{}", self.package, self.name),
            _ => self.written.to_owned(),
        }
    }

    fn find<'p, T>(&self, package: &Package, members: &'p BTreeMap<String, T>) -> Option<&'p str> {
        let in_module = |module: &str| {
            let mut named = members
                .keys()
                .filter(|it| it.ends_with(self.name) && name_of(it) == self.name);
            named.find(|it| package.module_of(it) == module)
        };
        let exact = members.get_key_value(&self.full()).map(|(token, _)| token);
        let found = exact.or_else(|| in_module(self.module));
        // A module that the package's format does not match must not be taken for the root.
        let formatted = Some(package.module_of(self.written))
            .filter(|it| !it.is_empty() || self.module.starts_with("index/"));
        found.or_else(|| in_module(formatted?)).map(String::as_str)
    }

    fn unknown<'p>(&self, what: &str, mut known: impl Iterator<Item = &'p String>) -> String {
        match known.find(|it| name_of(it).eq_ignore_ascii_case(self.name)) {
            Some(similar) => format!(
                "unknown {what} `{}`; did you mean `{similar}`?",
                self.written
            ),
            None => format!("unknown {what} `{}`", self.written),
        }
    }
}
