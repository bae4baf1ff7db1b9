//! Binding turns the schema as written into the checked model. It goes on past an error, so that
//! one run reports them all.

mod cycles;
mod members;
mod metadata;
mod properties;
mod references;
mod replace;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use regex_lite::Regex;
use semver::Version;

use crate::error::Place;
use crate::json::Entries;
use crate::module_format::module_of;
use crate::spec::{ObjectSpec, PackageSpec, ResourceSpec};
use crate::{Dependency, Diagnostic, EnumType, Error, MAX_NAME_BYTES, Package, name_of};

const ROOT: &Place<'static> = &Place::ROOT;

#[derive(Default)]
struct Binder {
    name: String,
    version: Option<Version>,
    dependencies: Vec<Dependency>,
    /// What a token may start with.
    prefixes: HashSet<String>,
    module_format: Option<Regex>,
    /// Each object's string constants by property, which are the tags of discriminated unions.
    objects: HashMap<String, BTreeMap<String, String>>,
    enums: BTreeMap<String, EnumType>,
    resources: HashSet<String>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Package {
    /// Reads and checks a schema in JSON.
    pub fn parse(json: &[u8]) -> Result<Package, Error> {
        if json.len() > crate::MAX_BYTES {
            return Err(Error::TooLarge(json.len()));
        }
        let mut package = package(crate::spec::parse(json)?)?;
        crate::terraform::relax_attribute_fields(&mut package);
        Ok(package)
    }
}

fn package(mut spec: PackageSpec) -> Result<Package, Error> {
    let mut binder = Binder::default();
    let parameterization = binder.header(&mut spec);
    let is_extension = parameterization.as_ref().is_some_and(|p| p.extension);
    let provider_token = format!("pulumi:providers:{}", binder.name);

    let resources = spec.resources.unwrap_or_default();
    binder
        .resources
        .extend(resources.0.iter().map(|(token, _)| token.clone()));
    if !is_extension {
        binder.resources.insert(provider_token.clone());
    } else if spec.provider.is_some() {
        binder.error(&ROOT.at("provider"), "an extension cannot have a provider");
    }
    let objects = binder.declare_types(spec.types.unwrap_or_default());

    let objects = binder.section("types", objects, Binder::object);
    let mut functions = binder.section(
        "functions",
        spec.functions.unwrap_or_default(),
        Binder::function,
    );
    let mut bind_resource =
        |binder: &mut Binder, place: &Place, token: &str, spec: ResourceSpec| {
            binder.resource(place, token, spec, &mut functions)
        };
    let mut provider = (!is_extension).then(|| {
        let spec = spec.provider.unwrap_or_default();
        bind_resource(&mut binder, &ROOT.at("provider"), &provider_token, spec)
    });
    let mut resources = binder.section("resources", resources, bind_resource);
    let config = spec.config.unwrap_or_default();
    let config = binder.properties(
        &ROOT.at("config"),
        ("variables", config.variables),
        ("defaults", config.defaults),
    );

    binder.errors.extend(cycles::required_cycles(&objects));
    let finder = replace::Finder::new(&objects);
    for resource in resources.values_mut().chain(&mut provider) {
        match finder.paths(&resource.outputs) {
            Ok(paths) => resource.replace_on_changes = paths,
            Err(message) => binder.error(&ROOT.at("resources").at(&resource.token), message),
        }
    }
    if !binder.errors.is_empty() {
        return Err(Error::Invalid(binder.errors));
    }
    Ok(Package {
        name: binder.name,
        version: binder.version,
        display_name: spec.display_name.unwrap_or_default(),
        description: spec.description.unwrap_or_default(),
        homepage: spec.homepage.unwrap_or_default(),
        license: spec.license.unwrap_or_default(),
        attribution: spec.attribution.unwrap_or_default(),
        repository: spec.repository.unwrap_or_default(),
        publisher: spec.publisher.unwrap_or_default(),
        plugin_download_url: non_empty(spec.plugin_download_url),
        parameterization,
        dependencies: binder.dependencies,
        module_hints: metadata::module_hints(spec.language.unwrap_or_default()),
        config,
        provider,
        resources,
        functions,
        objects,
        enums: binder.enums,
        warnings: binder.warnings,
        module_format: binder.module_format,
    })
}

/// Treats an empty string as absent, as Pulumi does.
fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

impl Binder {
    fn error(&mut self, place: &Place, message: impl Into<String>) {
        self.errors.push(place.diagnostic(message));
    }

    fn warn(&mut self, place: &Place, message: impl Into<String>) {
        self.warnings.push(place.diagnostic(message));
    }

    /// Binds the enums, and notes enough of the objects for references to them to be bound.
    fn declare_types<'a>(&mut self, mut types: Entries<ObjectSpec<'a>>) -> Entries<ObjectSpec<'a>> {
        let enums = types
            .0
            .extract_if(.., |(_, spec)| match spec.kind.as_deref() {
                None | Some("") => spec.values.is_some(),
                Some(kind) => kind != "object",
            });
        self.enums = self.section("types", Entries(enums.collect()), Binder::enumeration);
        self.objects.reserve(types.0.len());
        for (token, spec) in &types.0 {
            let properties = spec.properties.iter().flat_map(|entries| &entries.0);
            let tags = properties.filter_map(|(name, p)| {
                Some((name.clone(), p.constant.as_ref()?.as_str()?.to_owned()))
            });
            self.objects.insert(token.clone(), tags.collect());
        }
        types
    }

    fn section<S, T>(
        &mut self,
        section: &str,
        Entries(specs): Entries<S>,
        mut bind: impl FnMut(&mut Binder, &Place, &str, S) -> T,
    ) -> BTreeMap<String, T> {
        let parent = ROOT.at(section);
        specs
            .into_iter()
            .map(|(token, spec)| {
                let place = parent.at(&token);
                if let Err(message) = self.check_token(section, &token) {
                    self.error(&place, message);
                }
                let item = bind(self, &place, &token, spec);
                (token, item)
            })
            .collect()
    }

    fn check_token(&self, section: &str, token: &str) -> Result<(), String> {
        check_length(token)?;
        let [package, module, name] = token.split(':').collect::<Vec<_>>()[..] else {
            return Err("a token has three parts: `package:module:Name`".into());
        };
        if name.is_empty() {
            return Err("the token has no name after its last `:`".into());
        }
        let of_provider = section == "functions" && (package, module) == ("pulumi", "providers");
        if !self.prefixes.contains(package) && !of_provider {
            return Err(format!(
                "the token must start with `{}`, or `{package}` must be in `allowedPackageNames`",
                self.name
            ));
        }
        if section == "resources"
            && name_of(token).eq_ignore_ascii_case("provider")
            && module_of(self.module_format.as_ref(), token).is_empty()
        {
            return Err(
                "`Provider` in the root module is the package's own provider: \
                        rename this resource, or move it to another module"
                    .into(),
            );
        }
        Ok(())
    }
}

fn check_length(name: &str) -> Result<(), String> {
    if name.len() > MAX_NAME_BYTES {
        return Err(format!("the name is longer than {MAX_NAME_BYTES} bytes"));
    }
    Ok(())
}
