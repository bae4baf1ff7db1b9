//! From the plan to the text of each file.
//!
//! Generated code is a thin veneer: each item is one call of a runtime macro, and each property
//! one line that passes its wire name on. Text from the schema is written only as an escaped
//! literal or as converted Markdown.

mod file;
mod members;
mod properties;
mod root;
mod tree;
mod types;

use std::collections::BTreeMap;

use crate::names::{self, Module};
use crate::plan::{Body, Gate, Item, Plan, Union};
use crate::{Options, Sdk};
use file::{File, Shared};
use tree::{Exports, Tree};

use crate::sdk::TYPES_FOLDER;

/// Things that share a file: those of one module whose names start alike, behind one gate.
type Families<'a, T> = BTreeMap<(&'a Module, &'a str, &'a Gate), Vec<&'a T>>;

struct Emitter<'a> {
    shared: Shared<'a>,
    tree: Tree<'a>,
    /// The modules of the crate of types, if the SDK has one.
    types: Option<Tree<'a>>,
    files: BTreeMap<String, String>,
}

pub(crate) fn sources<'a>(
    plan: &'a Plan<'a>,
    gates: &'a [Gate],
    options: &'a Options,
    sdk: &Sdk,
) -> BTreeMap<String, String> {
    let tree = || Tree::new(plan.items.iter().map(|item| item.module).collect());
    let mut emitter = Emitter {
        shared: Shared::new(plan, options),
        tree: tree(),
        types: sdk.has_types_crate.then(tree),
        files: BTreeMap::new(),
    };
    let mut root = root::header(&emitter.shared, sdk);
    let (item_gates, union_gates) = gates.split_at(plan.items.len());

    let mut types = Families::new();
    for (item, gate) in plan.items.iter().zip(item_gates) {
        match &item.body {
            Body::Resource(_) | Body::Function(_) => {
                emitter.items(item.module, ["", item.name], gate, &[item]);
            }
            Body::Object { .. } | Body::Enum(_) => {
                // The type `QueueBuilder` cannot be beside the builder of the type `Queue`.
                let alone = item.name.ends_with("Builder");
                let family = if alone {
                    item.name
                } else {
                    names::family(item.name)
                };
                types
                    .entry((item.module, family, gate))
                    .or_default()
                    .push(item);
            }
            Body::Config(fields, presets) => {
                let mut file = File::new(&mut emitter.shared, fields.iter().map(|f| &*f.name));
                file.config(fields, presets);
                emitter.files.insert("src/config.rs".into(), file.finish());
                root.push_str(
                    "\n/// The stack's configuration of this provider.\npub mod config;\n",
                );
            }
        }
        for (name, index) in &item.union_names {
            let union = &plan.unions[*index];
            if (union.module, &union.name) != (item.module, name) {
                let path = union.module.path(&["unions", &union.name]);
                emitter
                    .home("unions")
                    .0
                    .add_alias(item.module, &path, name, gate);
            }
        }
    }
    for ((module, family, gate), items) in types {
        emitter.items(module, ["types", family], gate, &items);
    }

    let mut unions = Families::new();
    for (union, gate) in plan.unions.iter().zip(union_gates) {
        let key = (union.module, names::family(&union.name), gate);
        unions.entry(key).or_default().push(union);
    }
    for ((module, family, gate), unions) in unions {
        emitter.unions(module, family, gate, &unions);
    }

    emitter.finish(root, sdk)
}

impl<'a> Emitter<'a> {
    /// The modules and the folder of the crate that a group of files belongs in.
    fn home(&mut self, group: &str) -> (&mut Tree<'a>, &'static str) {
        match &mut self.types {
            Some(types) if !group.is_empty() => (types, TYPES_FOLDER),
            _ => (&mut self.tree, ""),
        }
    }

    fn add(
        &mut self,
        module: &Module,
        name: [&str; 2],
        gate: &'a Gate,
        exports: Exports,
        text: String,
    ) {
        let (tree, prefix) = self.home(name[0]);
        let path = tree.add_file(module, name, gate, exports);
        self.files.insert(format!("{prefix}{path}"), text);
    }

    fn finish(mut self, mut root: String, sdk: &Sdk) -> BTreeMap<String, String> {
        let mut markers = String::new();
        if !self.shared.required.is_empty() {
            let path = format!("{}src/required.rs", self.home("types").1);
            self.files.insert(path, root::markers(&self.shared));
            // If rustc saw them as hidden too, its errors would show each with its whole path.
            markers =
                "\n/// The names of required inputs, as a builder's type shows those it lacks.\n\
                       #[cfg_attr(doc, doc(hidden))]\npub mod required;\n"
                    .into();
        }
        match &self.types {
            None => root.push_str(&markers),
            Some(types) => {
                let library = sdk.types_library();
                if !markers.is_empty() {
                    root.push_str(&format!("\nuse ::{library}::required;\n"));
                }
                types.write(
                    TYPES_FOLDER,
                    root::types_header(sdk) + &markers,
                    &mut self.files,
                );
                self.tree.borrow_types(types, &library);
            }
        }
        self.tree.write("", root, &mut self.files);
        self.files
    }

    fn items(&mut self, module: &Module, name: [&str; 2], gate: &'a Gate, items: &[&'a Item<'a>]) {
        let mut file = File::new(&mut self.shared, items.iter().map(|item| item.name));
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
        self.add(module, name, gate, exports, text);
    }

    fn unions(&mut self, module: &Module, family: &str, gate: &'a Gate, unions: &[&'a Union<'a>]) {
        let mut file = File::new(&mut self.shared, unions.iter().map(|union| &*union.name));
        let mut exports = Exports::default();
        unions
            .iter()
            .for_each(|union| file.union(union, &mut exports));
        let text = file.finish();
        self.add(module, ["unions", family], gate, exports, text);
    }
}
