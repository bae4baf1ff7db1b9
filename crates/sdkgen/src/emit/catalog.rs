//! Writes a stub for each resource and function of a large SDK, so that the docs and the editor
//! list those that are off too.
//!
//! Each module imports its stubs with a glob, which the items that are on shadow. A build never
//! reads them.

use std::collections::{BTreeMap, BTreeSet};

use super::file::{File, Shared, put};
use crate::docs;
use crate::names::Module;
use crate::plan::{Body, Item, Part};
use crate::sdk::MARK;

/// The catalog's file in `src`. No module can have this name.
pub(super) const FILE: &str = "lib.catalog.rs";

/// Its module. Those of other files are in lower case.
const MODULE: &str = "__Catalog";

const GATE: &str = "#[cfg(any(doc, rust_analyzer))]";

/// Returns its declaration in the crate's root.
pub(super) fn declaration() -> String {
    format!("\n{GATE}\n#[path = {FILE:?}]\nmod {MODULE};\n")
}

/// Returns the import of a module's stubs.
pub(super) fn import(module: &Module) -> String {
    format!(
        "\n{GATE}\npub use crate::{MODULE}::{};\n",
        module.path(&["*"])
    )
}

/// Returns the catalog's text, and the modules that it has.
pub(super) fn file(shared: &mut Shared) -> (String, BTreeSet<Module>) {
    // In this order, each module comes just before those inside it.
    let mut modules = BTreeMap::<Module, Vec<&Item>>::new();
    for item in &shared.plan.items {
        if matches!(item.body, Body::Resource(_) | Body::Function(_)) && !item.feature.is_empty() {
            let mut module = item.module.clone();
            modules.entry(module.clone()).or_default().push(item);
            while let Some((parent, _)) = module.parent() {
                modules.entry(parent.clone()).or_default();
                module = parent;
            }
        }
    }

    let mut file = File::new(shared, Part::Facade, []);
    let mut open = 0;
    for (module, items) in &modules {
        if let Some((parent, name)) = module.parent() {
            let depth = parent.segments().len();
            put!(file, "{}pub mod {name} {{", "}\n".repeat(open - depth));
            open = depth + 1;
        }
        items.iter().for_each(|item| file.stub(item));
    }
    let text = format!("// {MARK}\n\n{}{}", file.into_body(), "}\n".repeat(open));
    (text, modules.into_keys().collect())
}

impl<'a> File<'_, 'a> {
    fn stub(&mut self, item: &Item<'a>) {
        let (description, keyword, rest) = match &item.body {
            Body::Resource(it) => (&it.resource.description, "type", " = ();"),
            Body::Function(it) => (&it.function.description, "fn", "() {}"),
            _ => return,
        };
        let summary = docs::split_summary(self.markdown(description)).0;
        let package = &self.shared.sdk.metadata.package;
        let feature = item.own_feature.as_ref().unwrap_or(&item.feature);
        let remedy = format!("To turn it on, run `cargo pulumi add {package} {feature}`.");
        self.docs(0, &[format!("**Off.** {summary}").trim_end(), &remedy]);
        put!(self, "pub {keyword} {}{rest}", item.name);
    }
}
