//! Keeps the names of one component's children apart from those of another's.
//!
//! A URN holds the types of a resource's ancestors but not their names, so the name must. Names are
//! in users' state: the way that they are joined can never change.

use std::sync::Arc;

use pulumi_value::Urn;

use super::Alias;
use crate::engine::{AliasSpec, Registration};
use crate::run::Failure;

/// The nearest derived component, if there is one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope(pub(crate) Option<Arc<Owner>>);

/// A component that puts its name before those of its children.
#[derive(Debug, Default)]
pub(crate) struct Owner {
    pub token: String,
    pub name: String,
    pub aliases: Vec<Alias>,
    /// The scope that gave it its own name.
    pub outer: Scope,
}

impl Scope {
    pub(crate) fn owner(&self) -> Option<&str> {
        self.0.as_deref().map(|owner| owner.name.as_str())
    }

    /// The owner's name comes first, as the engine expects when it carries an alias of the owner
    /// over to a child. The child's own hyphens are doubled, so the last single one is the joint,
    /// and `a` with `b-c` differs from `a-b` with `c`.
    pub(crate) fn name(&self, child: &str) -> String {
        match self.owner() {
            Some(owner) => format!("{owner}-{}", child.replace('-', "--")),
            None => child.to_owned(),
        }
    }

    /// Why a name cannot be joined: a hyphen beside the joint would hide it.
    pub(crate) fn name_error(&self, child: &str) -> Option<String> {
        let owner = self.owner()?;
        let error = if child.is_empty() {
            "a resource needs a name"
        } else if child.starts_with('-') || owner.ends_with('-') {
            "a component's name cannot end with `-`, nor a child's begin with one: rename it, or give the option `exact_name`"
        } else {
            return None;
        };
        Some(error.into())
    }

    /// A hook has no URN, so its name holds the owner's type too.
    pub(crate) fn hook_name(&self, hook: &str) -> String {
        match self.0.as_deref() {
            Some(owner) => format!("{}::{}", owner.token, self.name(hook)),
            None => hook.to_owned(),
        }
    }

    /// A former name under the same parent may be meant as it was written in the component, or as
    /// it is in the state. To guess wrong would replace the resource, so the engine is told both.
    pub(crate) fn alias(&self, alias: &AliasSpec) -> Option<AliasSpec> {
        let moved = alias.no_parent || !alias.parent.is_empty() || !alias.urn.is_empty();
        (self.0.is_some() && !moved && !alias.name.is_empty()).then(|| AliasSpec {
            name: self.name(&alias.name),
            ..alias.clone()
        })
    }

    /// Gives a resource the names that it had under the owner's former ones. The engine does that
    /// only for the owner's own children, and would replace one whose parent is a sibling.
    pub(crate) async fn follow_renames(&self, resource: &mut Registration) -> Result<(), Failure> {
        let parent = resource.parent.as_deref().unwrap_or_default();
        if self.0.is_none() || Urn::parse(parent).map(|urn| urn.name) == self.owner() {
            return Ok(());
        }
        let former_owners = self.former_owners().await?;
        let mut followed = Vec::new();
        for alias in [&AliasSpec::default()].into_iter().chain(&resource.aliases) {
            if !alias.urn.is_empty() {
                continue;
            }
            let mut alias = alias.clone();
            if alias.name.is_empty() {
                alias.name.clone_from(&resource.name);
            }
            // The engine reads a parent that is named as the one that it was before.
            if alias.parent.is_empty() && !alias.no_parent {
                alias.parent = parent.to_owned();
            }
            let names = self.under(&former_owners, &alias.name);
            followed.extend(names.into_iter().map(|name| AliasSpec {
                name,
                ..alias.clone()
            }));
        }
        resource.aliases.extend(followed);
        Ok(())
    }

    /// The other names that the owner may have had, by its aliases and those of its own owners.
    async fn former_owners(&self) -> Result<Vec<String>, Failure> {
        let owners = std::iter::successors(self.0.as_deref(), |it| it.outer.0.as_deref());
        let owners: Vec<_> = owners.collect();
        let mut former = Vec::new();
        for owner in owners.into_iter().rev() {
            let mut names = vec![owner.name.clone()];
            for alias in &owner.aliases {
                let alias = alias.clone().resolve().await?;
                names.extend(owner.outer.alias(&alias).map(|scoped| scoped.name));
                names.push(Urn::parse(&alias.urn).map_or(alias.name, |urn| urn.name.into()));
            }
            let followed = names.iter().flat_map(|it| owner.outer.under(&former, it));
            names.extend(followed.collect::<Vec<_>>());
            names.retain(|name| !name.is_empty() && *name != owner.name);
            names.sort();
            names.dedup();
            former = names;
        }
        Ok(former)
    }

    /// What a name of this scope would be under each of these names of its owner.
    fn under(&self, owners: &[String], name: &str) -> Vec<String> {
        let child = (self.owner()).and_then(|owner| name.strip_prefix(owner)?.strip_prefix('-'));
        let joined = |owner| Some(format!("{owner}-{}", child?));
        owners.iter().filter_map(joined).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn no_two_owners_and_children_give_one_name() {
        let mut words = vec![String::new()];
        for length in 0..5 {
            let longest = words.iter().filter(|word| word.len() == length);
            let longer = longest.flat_map(|word| ["a", "b", "-"].map(|end| format!("{word}{end}")));
            words.extend(longer.collect::<Vec<_>>());
        }
        let mut seen = HashMap::new();
        for owner in &words[1..] {
            let scope = Scope(Some(Arc::new(Owner {
                name: owner.clone(),
                ..Owner::default()
            })));
            for child in words.iter().filter(|it| scope.name_error(it).is_none()) {
                let earlier = seen.insert(scope.name(child), (owner, child));
                assert_eq!(earlier, None, "{owner} and {child}");
            }
        }
        assert_eq!(seen["a-b--a"], (&"a".into(), &"b-a".into()));
    }
}
