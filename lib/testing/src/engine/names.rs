//! Makes URNs and aliases as the engine does.

use pulumi::internal::{AliasSpec, Registration};
use pulumi_value::Urn;

use super::Inner;
use crate::resource::STACK;

/// Returns the URN in a reference to a provider, `URN::ID`.
pub(super) fn provider_urn(reference: &str) -> &str {
    reference.rsplit_once("::").map_or("", |(urn, _)| urn)
}

fn urn(stack: &str, project: &str, parent: &str, token: &str, name: &str) -> String {
    match Urn::parse(parent).filter(|parent| parent.qualified_type != STACK) {
        Some(Urn { qualified_type, .. }) => {
            format!("urn:pulumi:{stack}::{project}::{qualified_type}${token}::{name}")
        }
        None => format!("urn:pulumi:{stack}::{project}::{token}::{name}"),
    }
}

impl Inner {
    pub(super) fn urn(&self, resource: &Registration) -> String {
        let parent = resource.parent.as_deref().unwrap_or_default();
        let Registration { token, name, .. } = resource;
        urn(&self.stack, &self.project, parent, token, name)
    }

    /// Returns the URNs under which the engine would look for a resource's old state. It passes on
    /// only the alias that it found a parent by. With no state to look in, this passes on each.
    pub(super) fn aliases(&self, resource: &Registration, of_parent: &[String]) -> Vec<String> {
        let mut aliases: Vec<_> = (resource.aliases.iter())
            .map(|spec| self.alias(resource, spec))
            .collect();
        let identities: Vec<_> = (aliases.iter().cloned().chain([self.urn(resource)])).collect();
        let parent = resource.parent.as_deref().and_then(Urn::parse);
        for former in of_parent {
            for identity in identities.iter().filter_map(|urn| Urn::parse(urn)) {
                // A child that is named after its parent was named after the parent's old name.
                let renamed = Option::zip(parent, Urn::parse(former)).and_then(|(new, old)| {
                    Some(format!(
                        "{}{}",
                        old.name,
                        identity.name.strip_prefix(new.name)?
                    ))
                });
                let name = renamed.as_deref().unwrap_or(identity.name);
                aliases.push(urn(
                    &self.stack,
                    &self.project,
                    former,
                    identity.token(),
                    name,
                ));
            }
        }
        aliases.sort();
        aliases.dedup();
        aliases
    }

    fn alias(&self, resource: &Registration, spec: &AliasSpec) -> String {
        fn or<'a>(given: &'a str, now: &'a str) -> &'a str {
            if given.is_empty() { now } else { given }
        }
        if !spec.urn.is_empty() {
            return spec.urn.clone();
        }
        let parent = resource.parent.as_deref().filter(|_| !spec.no_parent);
        urn(
            or(&spec.stack, &self.stack),
            or(&spec.project, &self.project),
            or(&spec.parent, parent.unwrap_or_default()),
            or(&spec.token, &resource.token),
            or(&spec.name, &resource.name),
        )
    }
}
