//! The options of a resource, a component or an invoke.

use crate::{Expr, NodeId, PropertyPath};

/// An `options` block, without its `range`. Each list is in source order, with PCL's names.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The options that take one expression, which may be an output or optional. Each of the
    /// `customTimeouts` is here under a name such as `createTimeout`.
    ///
    /// Where resources are wanted, each is a resource, a component or a dynamic value, and keeps
    /// its own type. An item of a literal list may be a ranged resource.
    pub values: Vec<(String, Expr)>,
    /// Each property that an option such as `ignoreChanges` lists.
    pub paths: Vec<(String, PropertyPath)>,
    /// Each hook node, with an event such as `beforeCreate`.
    pub hooks: Vec<(String, NodeId)>,
    /// The resource's earlier identities, each as the parts that differed: `name`, `type`,
    /// `parent` and `noParent`, or else `urn`.
    pub aliases: Vec<Vec<(String, Expr)>>,
}

impl Options {
    /// Every expression in the options.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let all = self.values.iter().chain(self.aliases.iter().flatten());
        all.map(|(_, value)| value)
    }
}
