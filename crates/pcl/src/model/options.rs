//! The options of a resource, a component or an invoke.

use std::fmt;

use crate::{Expr, NodeId};

/// An `options` block, without its `range`. Any expression here may be an output, or optional.
///
/// Where a resource is wanted, the expression is a resource, a component or a dynamic value. Each
/// keeps its own type, also as an item of a literal list or map.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A resource.
    pub parent: Option<Expr>,
    /// A provider.
    pub provider: Option<Expr>,
    /// A list or a map of providers.
    pub providers: Option<Expr>,
    /// A list of resources. An item of a literal may be a ranged resource: a list, a map or an
    /// optional.
    pub depends_on: Option<Expr>,
    /// A resource.
    pub deleted_with: Option<Expr>,
    /// A list of resources, like `depends_on`.
    pub replace_with: Option<Expr>,
    /// A bool.
    pub protect: Option<Expr>,
    /// A bool.
    pub retain_on_delete: Option<Expr>,
    /// A bool.
    pub delete_before_replace: Option<Expr>,
    /// A string.
    pub version: Option<Expr>,
    /// A string.
    pub plugin_download_url: Option<Expr>,
    /// A string: the id to import.
    pub import: Option<Expr>,
    /// A dynamic value.
    pub replacement_trigger: Option<Expr>,
    /// A map of strings.
    pub env_var_mappings: Option<Expr>,
    /// How long each operation may take.
    pub custom_timeouts: Timeouts,
    /// What the resource used to be called.
    pub aliases: Vec<Alias>,
    /// Inputs whose changes are ignored.
    pub ignore_changes: Vec<PropertyPath>,
    /// Properties whose diffs are not shown.
    pub hide_diffs: Vec<PropertyPath>,
    /// Inputs whose changes replace the resource.
    pub replace_on_changes: Vec<PropertyPath>,
    /// Outputs that are secret.
    pub additional_secret_outputs: Vec<PropertyPath>,
    /// The hook nodes to run at each event.
    pub hooks: Vec<(HookEvent, Vec<NodeId>)>,
}

impl Options {
    /// Every expression in the options.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let aliases = self.aliases.iter().flat_map(|alias| match alias {
            Alias::Urn(urn) | Alias::Urns(urn) => vec![urn],
            Alias::Spec {
                name,
                token,
                parent,
                no_parent,
            } => [name, token, parent, no_parent]
                .into_iter()
                .flatten()
                .map(Box::as_ref)
                .collect(),
        });
        let fields = [
            &self.parent,
            &self.provider,
            &self.providers,
            &self.depends_on,
            &self.deleted_with,
            &self.replace_with,
            &self.protect,
            &self.retain_on_delete,
            &self.delete_before_replace,
            &self.version,
            &self.plugin_download_url,
            &self.import,
            &self.replacement_trigger,
            &self.env_var_mappings,
            &self.custom_timeouts.create,
            &self.custom_timeouts.update,
            &self.custom_timeouts.delete,
            &self.custom_timeouts.read,
        ];
        fields.into_iter().flatten().chain(aliases)
    }
}

/// Strings that hold durations, such as `5m`.
#[derive(Clone, Debug, Default)]
pub struct Timeouts {
    /// For creating the resource.
    pub create: Option<Expr>,
    /// For updating the resource.
    pub update: Option<Expr>,
    /// For deleting the resource.
    pub delete: Option<Expr>,
    /// For reading the resource.
    pub read: Option<Expr>,
}

/// An earlier identity of a resource.
#[derive(Clone, Debug)]
pub enum Alias {
    /// A string.
    Urn(Expr),
    /// A list of strings that is not a literal.
    Urns(Expr),
    /// The parts that differed.
    Spec {
        /// A string.
        name: Option<Box<Expr>>,
        /// A string: the type.
        token: Option<Box<Expr>>,
        /// A resource.
        parent: Option<Box<Expr>>,
        /// A bool.
        no_parent: Option<Box<Expr>>,
    },
}

/// When a hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    /// Before the resource is created.
    BeforeCreate,
    /// After it has been created.
    AfterCreate,
    /// Before it is updated.
    BeforeUpdate,
    /// After it has been updated.
    AfterUpdate,
    /// Before it is deleted.
    BeforeDelete,
    /// After it has been deleted.
    AfterDelete,
    /// When an operation on it fails.
    OnError,
}

/// The way to a property. It has at least one step, and displays as the engine reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PropertyPath(pub Vec<PathStep>);

/// One step of a [`PropertyPath`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathStep {
    /// A property, or a key of a map.
    Key(String),
    /// An item of a list.
    Index(u64),
    /// Every item.
    All,
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| {
            key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        for (position, step) in self.0.iter().enumerate() {
            match step {
                PathStep::Key(key) if is_word(key) && position == 0 => f.write_str(key)?,
                PathStep::Key(key) if is_word(key) => write!(f, ".{key}")?,
                PathStep::Key(key) => write!(f, "[\"{}\"]", key.replace('"', "\\\""))?,
                PathStep::Index(index) => write!(f, "[{index}]")?,
                PathStep::All => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}
