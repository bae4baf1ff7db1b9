//! Decides where each of a package's tokens is in its SDK.

use std::sync::Arc;

use foldhash::HashMap;
use pulumi_schema::{Package, name_of};

use super::modules::{group, item_feature};
use super::{Module, Owner, Scope, member, type_name};

/// A root module with no more properties than this compiles in a few seconds, and is always on. A
/// larger one is divided into groups.
const UNGROUPED: usize = 8_000;

/// A module with no more properties than this compiles in a third of a second. In a large package,
/// the resources and functions of a larger one have features too.
const SMALL_MODULE: usize = 500;

/// Cargo reads every feature in each run, which takes it 10 to 25 ms for a thousand. So the size of
/// a small module doubles until no more resources and functions than this have features.
const MAX_ITEM_FEATURES: usize = 2_000;

/// An `Item` is a resource, a function, a method or a type in an SDK.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    module: Arc<Module>,
    namespace: Option<&'static str>,
    name: String,
    stem: String,
    is_grouped: bool,
    has_own_feature: bool,
}

impl Item {
    /// Returns the Cargo feature that turns it on, which is its module's or its group's. An item
    /// without one is always on.
    pub fn feature(&self) -> Option<String> {
        match self.is_grouped {
            true => Some(group(&self.stem)),
            false => self.module.feature(),
        }
    }

    /// Returns the feature that turns it on without the rest of its module, such as `ec2-Vpc`. Only
    /// the resources and functions of large modules have one.
    pub fn own_feature(&self) -> Option<String> {
        let module = self.has_own_feature.then(|| self.module.feature())??;
        Some(item_feature(&module, &self.stem))
    }

    /// Returns the schema's module that it is in.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Returns its identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns what the names of its builder, call and result start with.
    pub fn stem(&self) -> &str {
        &self.stem
    }

    /// Returns its path from the crate's root, such as `ec2::types::Route`. A method has none of
    /// its own.
    pub fn path(&self) -> String {
        match self.namespace {
            Some(namespace) => self.module.path(&[namespace, &self.name]),
            None => self.module.path(&[&self.name]),
        }
    }
}

/// `Names` holds the items of a package's SDK, by token. Overlays have none, but for one.
#[derive(Clone, Debug, Default)]
pub struct Names<'a> {
    resources: HashMap<&'a str, Item>,
    functions: HashMap<&'a str, Item>,
    types: HashMap<&'a str, Item>,
    root_size: usize,
}

#[derive(Default)]
struct Scopes {
    /// Modules, resources and functions.
    items: Scope,
    /// The stems of functions and methods.
    calls: Scope,
    types: Scope,
}

struct Namer<'a> {
    package: &'a Package,
    /// By the middle part of a token, to match `moduleFormat` once for each.
    written: HashMap<&'a str, &'a str>,
    /// By the name that the schema has for each.
    modules: HashMap<&'a str, Arc<Module>>,
    scopes: HashMap<Arc<Module>, Scopes>,
}

impl<'a> Namer<'a> {
    fn enter(&mut self, token: &'a str) -> (Arc<Module>, &mut Scopes) {
        let key = token.rsplit_once(':').map_or(token, |(key, _)| key);
        let written = *(self.written.entry(key)).or_insert_with(|| self.package.module_of(token));
        let module = self.modules.entry(written).or_insert_with(|| {
            let hints = &self.package.module_hints;
            let hint = hints.get(written).filter(|_| !written.is_empty());
            Arc::new(Module::new(hint.map_or(written, String::as_str)))
        });
        (
            module.clone(),
            self.scopes.entry(module.clone()).or_default(),
        )
    }
}

/// Sorts first the tokens whose name needs no respelling, so that they win a collision.
fn in_priority_order<'a>(tokens: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut tokens: Vec<&str> = tokens.map(String::as_str).collect();
    tokens.sort();
    tokens.sort_by_cached_key(|token| {
        let name = name_of(token);
        type_name(name) != name
    });
    tokens
}

impl<'a> Names<'a> {
    /// Names everything in a package.
    pub fn new(package: &'a Package) -> Names<'a> {
        let mut namer = Namer {
            package,
            written: HashMap::default(),
            modules: HashMap::default(),
            scopes: HashMap::default(),
        };
        let resources = package.resources.values();
        let resources = resources.filter(|r| !r.is_overlay || r.token == super::CUSTOM_RESOURCE);
        let resources = in_priority_order(resources.map(|r| &r.token));
        let objects = package.objects.values().filter(|o| !o.is_overlay);
        let enums = package.enums.values().filter(|e| !e.is_overlay);
        let types = in_priority_order(objects.map(|o| &o.token).chain(enums.map(|e| &e.token)));
        let functions = package.functions.values().filter(|f| !f.is_overlay);
        let functions = functions
            .filter(|f| f.method_of.is_none())
            .map(|f| &*f.token);

        let mut names = Names::default();
        for token in types {
            let (module, scopes) = namer.enter(token);
            let name = scopes.types.claim(type_name(name_of(token)), token);
            names.types.insert(token, item(module, Some("types"), name));
        }
        for token in functions.clone().chain(resources.iter().copied()) {
            namer.enter(token);
        }
        for module in Vec::from_iter(namer.scopes.keys().cloned()) {
            let mut module = Module::clone(&module);
            while let Some((parent, name)) = module.parent() {
                let scopes = namer.scopes.entry(Arc::new(parent.clone())).or_default();
                scopes.items.0.insert(name.into());
                module = parent;
            }
        }

        let provider = package.provider.as_ref().map(|provider| &*provider.token);
        for token in provider.into_iter().chain(resources.iter().copied()) {
            let written = if Some(token) == provider {
                "Provider"
            } else {
                name_of(token)
            };
            let (module, scopes) = namer.enter(token);
            let name = scopes.items.claim(type_name(written), token);
            names.resources.insert(token, item(module, None, name));
        }
        for token in functions {
            let (module, scopes) = namer.enter(token);
            let mut name = member(name_of(token), Owner::Module);
            // A function is a value, so it may share a module's name, but not a resource's.
            if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
                name = scopes.items.claim(name, token);
            } else {
                name = scopes.calls.claim(name, token);
            }
            let stem = scopes.calls.claim(type_name(name_of(token)), token);
            names.functions.insert(token, call(module, name, stem));
        }
        for token in provider.into_iter().chain(resources) {
            names.name_methods(&mut namer, token);
        }
        names.divide_modules(package);
        names
    }

    /// Measures the modules, and gives the large ones finer features. The provider stays on.
    fn divide_modules(&mut self, package: &Package) {
        let mut sizes = HashMap::<Arc<Module>, usize>::default();
        let mut count = |item: &Item, size| *sizes.entry(item.module.clone()).or_default() += size;
        let mut members = Vec::new();
        for (token, item) in &mut self.resources {
            if let Some(resource) = package.resources.get(*token) {
                count(item, resource.properties().count());
                members.push(item);
            }
        }
        for (token, item) in &mut self.functions {
            let function = &package.functions[*token];
            count(
                item,
                function.inputs.len() + function.returns.types().count(),
            );
            members.extend(function.method_of.is_none().then_some(item));
        }
        for (token, object) in &package.objects {
            if let Some(item) = self.types.get(&**token) {
                count(item, object.properties.len());
            }
        }

        self.root_size = sizes.remove(&Module::default()).unwrap_or_default();
        if sizes.values().sum::<usize>() > UNGROUPED {
            let is_in_larger = |item: &Item, size| sizes.get(&item.module) > Some(&size);
            let mut small = SMALL_MODULE;
            while members.iter().filter(|it| is_in_larger(it, small)).count() > MAX_ITEM_FEATURES {
                small *= 2;
            }
            for item in &mut members {
                item.has_own_feature = is_in_larger(item, small);
            }
        }
        for item in members.into_iter().chain(self.types.values_mut()) {
            item.is_grouped = self.root_size > UNGROUPED && item.module.segments().is_empty();
        }
    }

    /// Returns how many properties the root module has.
    pub(crate) fn root_size(&self) -> usize {
        self.root_size
    }

    fn name_methods(&mut self, namer: &mut Namer<'a>, token: &'a str) {
        let package = namer.package;
        let Some(resource) = package.resource(token).filter(|r| !r.methods.is_empty()) else {
            return;
        };
        let outputs = resource.outputs.iter().map(|output| &output.name);
        let all = outputs.chain(resource.methods.keys()).map(String::as_str);
        let identifiers = super::members(all, Owner::Resource).split_off(resource.outputs.len());
        for ((written, function), name) in resource.methods.iter().zip(identifiers) {
            if package.functions[function].is_overlay {
                continue;
            }
            let (module, scopes) = namer.enter(token);
            let stem = format!("{}{}", self.resources[token].name, type_name(written));
            let stem = scopes.calls.claim(stem, function);
            self.functions.insert(function, call(module, name, stem));
        }
    }

    /// Returns the resource or the provider with this token.
    pub fn resource(&self, token: &str) -> Option<&Item> {
        self.resources.get(token)
    }

    /// Returns the function or the method with this token.
    pub fn function(&self, token: &str) -> Option<&Item> {
        self.functions.get(token)
    }

    /// Returns the object type or the enum with this token.
    pub fn named_type(&self, token: &str) -> Option<&Item> {
        self.types.get(token)
    }
}

fn item(module: Arc<Module>, namespace: Option<&'static str>, name: String) -> Item {
    Item {
        module,
        namespace,
        stem: name.clone(),
        is_grouped: false,
        has_own_feature: false,
        name,
    }
}

fn call(module: Arc<Module>, name: String, stem: String) -> Item {
    let item = item(module, None, name);
    Item { stem, ..item }
}
