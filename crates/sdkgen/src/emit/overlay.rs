//! Writes the one overlay that has a counterpart in Rust: the `CustomResource` of Kubernetes.
//!
//! It is planned like any resource, which gives it a module, a feature and the type of its metadata.
//! Its code is a template, since its token is not known until the program runs.

use super::file::{File, put, strings};
use super::tree::{Exports, Namespace};
use crate::names::CUSTOM_RESOURCE;
use crate::plan::{ResourceItem, Ty};

const TEMPLATE: &str = include_str!("../../templates/custom_resource.rs");

const PATCH: &str = "handle! {
    /// Some fields of a Kubernetes object that something else has created. To delete the patch takes
    /// those fields away, and leaves the object. It needs the object's name.
    ///
    /// Its Pulumi token is `kubernetes:API_VERSION:KINDPatch`.
    CustomResourcePatch, \"Patch\"
}";

impl<'a> File<'_, 'a> {
    pub(super) fn overlay(&mut self, item: &'a ResourceItem<'a>, out: &mut Exports) {
        let resources = &self.shared.plan.crates.own.package.resources;
        put!(self, "{TEMPLATE}");
        out.add(Namespace::Module, "CustomResource");
        out.add(Namespace::Builders, "CustomResourceBuilder");
        // A provider without patches would take one for a whole object, and delete that.
        if resources.contains_key(&format!("{CUSTOM_RESOURCE}Patch")) {
            put!(self, "{PATCH}\n");
            out.add(Namespace::Module, "CustomResourcePatch");
        }

        let metadata = item.inputs.iter().find(|it| it.property.name == "metadata");
        let metadata = self.ty(metadata.map_or(&Ty::Value, |field| &field.ty));
        put!(self, "type Metadata = {metadata};\n");

        put!(
            self,
            "/// Tokens, with their aliases and their secret fields."
        );
        put!(self, "static BUILT_IN: &[(&str, &[&str], &[&str])] = &[");
        for (token, resource) in resources {
            let secrets = resource.outputs.iter().filter(|output| output.secret);
            let secrets: Vec<_> = secrets.map(|output| &output.name).collect();
            if !(resource.aliases.is_empty() && secrets.is_empty()) {
                let (aliases, secrets) = (strings(&resource.aliases), strings(secrets));
                put!(self, "    ({token:?}, {aliases}, {secrets}),");
            }
        }
        put!(self, "];");
    }
}
