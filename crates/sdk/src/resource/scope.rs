//! Keeps the names of one component's children apart from those of another's.
//!
//! A URN holds the types of a resource's ancestors but not their names, so the name must. Names are
//! in users' state: the way that they are joined can never change.

use std::sync::Arc;

use crate::engine::AliasSpec;

/// The token and the name of the nearest derived component, if there is one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope(pub(crate) Option<Arc<(String, String)>>);

impl Scope {
    pub(crate) fn owner(&self) -> Option<&str> {
        self.0.as_deref().map(|(_, name)| name.as_str())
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
    pub(crate) fn objection(&self, child: &str) -> Option<String> {
        let owner = self.owner()?;
        let objection = if child.is_empty() {
            "a resource needs a name"
        } else if child.starts_with('-') || owner.ends_with('-') {
            "a component's name cannot end with `-`, nor a child's begin with one: rename it, or give the option `exact_name`"
        } else {
            return None;
        };
        Some(objection.into())
    }

    /// A hook has no URN, so its name holds the owner's type too.
    pub(crate) fn hook_name(&self, hook: &str) -> String {
        match self.0.as_deref() {
            Some((token, _)) => format!("{token}::{}", self.name(hook)),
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
            let scope = Scope(Some(Arc::new((String::new(), owner.clone()))));
            for child in words.iter().filter(|it| scope.objection(it).is_none()) {
                let earlier = seen.insert(scope.name(child), (owner, child));
                assert_eq!(earlier, None, "{owner} and {child}");
            }
        }
        assert_eq!(seen["a-b--a"], (&"a".into(), &"b-a".into()));
    }
}
