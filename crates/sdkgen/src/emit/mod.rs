//! Turns the plan into the text of each file.
//!
//! Generated code is a thin veneer: each item is one call of a runtime macro, and each property
//! one line that passes its wire name on. Text from the schema is written only as an escaped
//! literal or as converted Markdown.

mod aliases;
mod catalog;
mod file;
mod members;
mod overlay;
mod properties;
mod root;
mod tree;
mod types;

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::names::{self, Module};
use crate::plan::{Body, Gate, Item, Part, Plan, Union};
use crate::{Options, Sdk};
use file::{File, Shared};
use tree::{Exports, Namespace, Tree};

/// Hides the names of required inputs in the docs. If rustc saw them as hidden too, its errors
/// would show each with its whole path.
const HIDDEN: &str = "#[cfg_attr(doc, doc(hidden))]";

/// `Home` says where something is defined: in which crate and module, and behind which features.
type Home<'a> = (Part, &'a Module, &'a Gate);

/// `Families` holds things that share a file: those of one home whose names start alike.
type Families<'a, T> = HashMap<(Part, &'a Module, &'a str, &'a Gate), Vec<&'a T>>;

struct Emitter<'a> {
    shared: Shared<'a>,
    trees: BTreeMap<Part, Tree<'a>>,
    files: BTreeMap<String, String>,
}

pub(crate) fn sources<'a>(
    plan: &'a Plan<'a>,
    gates: &'a [Gate],
    options: &'a Options,
    sdk: &'a Sdk,
) -> BTreeMap<String, String> {
    let modules = plan.items.iter().map(|item| item.module);
    let modules = modules.chain(plan.unions.iter().map(|union| union.module));
    let homes: Vec<Home> = (plan.parts.iter().zip(modules).zip(gates))
        .map(|((part, module), gate)| (*part, module, gate))
        .collect();
    let tree = |part: &Part| {
        let own = |home: &&Home| [home.0, Part::Facade].contains(part);
        let modules = homes.iter().filter(own).map(|home| home.1).collect();
        (*part, Tree::new(modules, *part != Part::Facade))
    };
    let mut emitter = Emitter {
        shared: Shared::new(plan, options, sdk),
        trees: sdk.parts.iter().chain([&Part::Facade]).map(tree).collect(),
        files: BTreeMap::new(),
    };
    let mut config = "";
    let (item_homes, union_homes) = homes.split_at(plan.items.len());

    let mut types = Families::default();
    for (item, &(part, module, gate)) in plan.items.iter().zip(item_homes) {
        match &item.body {
            Body::Resource(_) | Body::Function(_) => {
                emitter.items((part, module, gate), ["", item.name], &[item]);
            }
            Body::Object { .. } | Body::Enum(_) => {
                // The type `QueueBuilder` cannot be beside the builder of the type `Queue`.
                let family = match item.name.ends_with("Builder") {
                    true => item.name,
                    false => family(item.name, (part, module, gate)),
                };
                types
                    .entry((part, module, family, gate))
                    .or_default()
                    .push(item);
            }
            Body::Config(fields, presets) => {
                let mut file = File::new(&mut emitter.shared, part, fields.iter().map(|f| f.name));
                file.config(fields, presets);
                emitter.files.insert("src/config.rs".into(), file.finish());
                config = "\n/// The stack's configuration of this provider.\npub mod config;\n";
            }
        }
        for (name, index) in &item.union_names {
            let union = &plan.unions[*index];
            if (union.module, &union.name) != (item.module, name) {
                let path = union.module.path(&["unions", &union.name]);
                // rustc's messages may name a type by any `use` of it, but never by a type alias.
                let alias = match union.is_shared {
                    true => format!("type {name} = crate::{path}"),
                    false => format!("use crate::{path} as {name}"),
                };
                let gate = match union.module == item.module {
                    true => union_homes[*index].2,
                    false => gate,
                };
                let facade = emitter.tree(Part::Facade);
                facade.add_union_alias(item.module, alias, gate);
            }
        }
    }
    for ((part, module, family, gate), items) in BTreeMap::from_iter(types) {
        emitter.items((part, module, gate), ["types", family], &items);
    }

    let mut shapes = BTreeMap::<_, Vec<_>>::new();
    for (&node, aliases) in &plan.aliases {
        let (item, gate) = (&plan.items[node], &gates[node]);
        let file = shapes.entry((item.module, &*item.feature, gate));
        file.or_default().push((item.name, &aliases[..]));
    }
    for ((module, feature, gate), shapes) in shapes {
        emitter.aliases((Part::Facade, module, gate), feature, &shapes);
    }

    let mut unions = Families::default();
    for (union, &(part, module, gate)) in plan.unions.iter().zip(union_homes) {
        let key = (
            part,
            module,
            family(&union.name, (part, module, gate)),
            gate,
        );
        unions.entry(key).or_default().push(union);
    }
    for ((part, module, family, gate), unions) in BTreeMap::from_iter(unions) {
        emitter.unions((part, module, gate), family, &unions);
    }

    let mut facade = config.to_owned();
    if sdk.has_catalog() {
        let (text, modules) = catalog::file(&mut emitter.shared);
        emitter.files.insert(format!("src/{}", catalog::FILE), text);
        emitter.tree(Part::Facade).cataloged = modules;
        facade += &catalog::declaration();
    }
    emitter.finish(&facade)
}

/// Returns what a type's file is named after: the resource that needs it, or else its first word.
fn family<'a>(name: &'a str, (_, module, gate): Home<'a>) -> &'a str {
    let owner = module.first_item(gate).map(|(_, owner)| owner);
    // A type whose name ends so has a file to itself.
    let owner = owner.filter(|owner| !owner.ends_with("Builder"));
    owner.unwrap_or_else(|| names::family(name))
}

impl<'a> Emitter<'a> {
    fn tree(&mut self, part: Part) -> &mut Tree<'a> {
        self.trees.entry(part).or_default()
    }

    fn add(&mut self, home: Home<'a>, name: [&str; 2], exports: &Exports, text: String) {
        let (part, module, gate) = home;
        let (path, private) = self.tree(part).add_file(module, name, gate);
        self.files.insert(part.folder() + &path, text);
        self.tree(part)
            .export(module, (None, &private), gate, exports);
        if part != Part::Facade {
            let library = self.shared.sdk.library_of(part);
            let file = (Some(&*library), &*private);
            self.tree(Part::Facade).export(module, file, gate, exports);
        }
    }

    /// Writes the modules. `facade` has the declarations that only the facade's root needs.
    fn finish(mut self, facade: &str) -> BTreeMap<String, String> {
        let sdk = self.shared.sdk;
        let (common, visibility) = match sdk.parts.first() {
            Some(common) => (*common, "pub "),
            None => (Part::Facade, ""),
        };
        let mut markers = String::new();
        if !self.shared.required.is_empty() {
            let path = common.folder() + "src/required.rs";
            self.files.insert(path, root::markers(&self.shared));
            markers = format!(
                "\n/// The names of required inputs, as a builder's type shows those it lacks.\n\
                 {HIDDEN}\npub mod required;\n"
            );
        }
        for (part, tree) in &self.trees {
            let (header, own) = match part {
                Part::Facade => (root::header(&self.shared, sdk), facade),
                _ => (root::part_header(sdk), ""),
            };
            let root = match *part == common {
                true => header + &root::plugin(sdk, visibility) + own + &markers,
                false => {
                    let common = sdk.library_of(common);
                    let mut root = format!("{header}use ::{common}::__PACKAGE;\n");
                    // rustc's messages shorten only the paths that a program could write.
                    if !markers.is_empty() {
                        root += &format!("{HIDDEN}\npub use ::{common}::required;\n");
                    }
                    root + own
                }
            };
            tree.write(sdk, &part.folder(), root, &mut self.files);
        }
        self.files
    }

    fn items(&mut self, home: Home<'a>, name: [&str; 2], items: &[&'a Item<'a>]) {
        let mut file = File::new(&mut self.shared, home.0, items.iter().map(|item| item.name));
        let mut exports = Exports::default();
        for item in items {
            match &item.body {
                Body::Resource(resource) => file.resource(item.name, resource, &mut exports),
                Body::Function(call) => file.function(call, &mut exports),
                Body::Object {
                    object,
                    fields,
                    presets,
                } => {
                    file.object(
                        item.name,
                        object,
                        (fields, presets.as_deref()),
                        &mut exports,
                    );
                }
                Body::Enum(enumeration) => file.enumeration(item.name, enumeration, &mut exports),
                Body::Config(..) => {}
            }
        }
        let text = file.finish();
        self.add(home, name, &exports, text);
    }

    fn aliases(&mut self, home: Home<'a>, feature: &str, shapes: &[(&str, &[&str])]) {
        let mut exports = Exports::default();
        exports.add(Namespace::Types, "types::*");
        exports.add(Namespace::TypeBuilders, "builders::*");
        let text = aliases::file(shapes, &home.1.path(&["types"]));
        self.add(home, ["aliases", feature], &exports, text);
    }

    fn unions(&mut self, home: Home<'a>, family: &str, unions: &[&'a Union<'a>]) {
        let mut file = File::new(
            &mut self.shared,
            home.0,
            unions.iter().map(|union| &*union.name),
        );
        let mut exports = Exports::default();
        unions
            .iter()
            .for_each(|union| file.union(union, &mut exports));
        let text = file.finish();
        self.add(home, ["unions", family], &exports, text);
    }
}
