//! Programs and what they declare.

use std::fmt;
use std::sync::Arc;

use pulumi_schema::Package;

use crate::{Diagnostic, Expr, Location, Options, ResourceRef, Type};

/// A bound program.
#[derive(Clone, Debug)]
pub struct Program {
    /// In source order, except that each comes after those that it refers to.
    pub nodes: Vec<Node>,
    /// Every component's definition at any depth, once, and after those that it uses.
    pub components: Vec<Arc<ComponentProgram>>,
    /// The packages whose resources and functions the program or its components name, by name.
    /// The engine's own, `pulumi`, is not among them.
    pub packages: Vec<Arc<Package>>,
    /// What lenient binding let through.
    pub warnings: Vec<Diagnostic>,
}

/// The definition of a component: its config variables are its inputs.
pub struct ComponentProgram {
    /// Its folder, from the main program's, with `/` between the parts. No two have the same.
    pub path: String,
    /// As in [`Program::nodes`].
    pub nodes: Vec<Node>,
}

impl ComponentProgram {
    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }

    /// The output with this logical name.
    pub fn output(&self, name: &str) -> Option<&Node> {
        let is_output = |node: &&Node| matches!(node.kind, NodeKind::Output(_));
        self.nodes
            .iter()
            .filter(is_output)
            .find(|node| node.logical_name == name)
    }
}

impl PartialEq for ComponentProgram {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl fmt::Debug for ComponentProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

/// An index into the nodes of the program, or the component, that it occurs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

/// A declaration.
#[derive(Clone, Debug)]
pub struct Node {
    /// What the source calls it, which may be any text. Only an output may share its name.
    pub name: String,
    /// What the engine calls it: its `__logicalName`, or else its name.
    pub logical_name: String,
    /// The type of a reference to it. A `range` makes that a list, a map or an optional, and an
    /// output of one if the range is an output. An output node has the type of its value.
    pub ty: Type,
    /// What it declares.
    pub kind: NodeKind,
    /// The lines of the comments before it and beside it, without their markers.
    pub comments: Vec<String>,
    /// Where it starts.
    pub location: Location,
}

/// What a node declares.
#[derive(Clone, Debug)]
pub enum NodeKind {
    /// A configuration variable, or an input of a component.
    Config(Config),
    /// A named value.
    Local(Expr),
    /// A `resource` or a `read` block.
    Resource(Box<Resource>),
    /// An instance of a local component.
    Component(Box<Component>),
    /// An output of the stack or of the component.
    Output(Expr),
    /// A command to run at some point in a resource's life.
    Hook(Box<Hook>),
    /// The `requiredVersionRange` of a `pulumi` block: a string.
    RequiredVersion(Expr),
}

/// A configuration variable.
///
/// Its node's type is optional if it may be unset and has no default. It is an output if it is
/// secret, if its default is an output, or if some instance of its component is given one.
#[derive(Clone, Debug)]
pub struct Config {
    /// The value if it is not set. A default of `null` is left out.
    pub default: Option<Expr>,
    /// What it is for.
    pub description: Option<String>,
    /// Whether its value is secret.
    pub secret: bool,
    /// Whether it must be set.
    pub required: bool,
}

/// A resource to manage or to read.
#[derive(Clone, Debug)]
pub struct Resource {
    /// The token, as the schema spells it if there is one.
    pub token: String,
    /// Its type, unless lenient binding did not find it.
    pub schema: Option<ResourceRef>,
    /// For a `read` block, the id. The inputs are then state inputs.
    pub read_id: Option<Expr>,
    /// In source order.
    pub inputs: Vec<Input>,
    /// How many there are.
    pub range: Option<Range>,
    /// Its options.
    pub options: Options,
}

/// An instance of a local component.
#[derive(Clone, Debug)]
pub struct Component {
    /// Its definition. A component without one has a `token`, and does nothing but exist.
    pub program: Option<Arc<ComponentProgram>>,
    /// The type of a component that has no definition.
    pub token: Option<String>,
    /// In source order, each named by a config variable's logical name.
    pub inputs: Vec<Input>,
    /// How many there are.
    pub range: Option<Range>,
    /// Its options.
    pub options: Options,
}

/// An input of a resource, a component, a function or a method.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name on the wire.
    pub name: String,
    /// The value, converted to `declared`, or to the member that fits if that is a union. It
    /// may be or hold outputs, and may be optional or `null` only if `declared` is.
    pub value: Expr,
    /// The type that is asked for. `None` if no schema or definition has this input; the value
    /// is then dynamic.
    pub declared: Option<Type>,
    /// Where two components feed each other, the last of the later nodes that the value refers
    /// to. The component must be given a placeholder, which is resolved after that node.
    pub deferred_until: Option<NodeId>,
    /// The lines of the comments before it and beside it, without their markers.
    pub comments: Vec<String>,
}

/// The `range` option.
#[derive(Clone, Debug)]
pub struct Range {
    /// What is ranged over.
    pub kind: RangeKind,
    /// A value of that kind, or an output of one. It is never optional: null counts as none.
    pub value: Expr,
}

/// What a `range` ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RangeKind {
    /// A bool: the resource is optional.
    Condition,
    /// An int: a list of resources. The key and the value are both the index.
    Count,
    /// A list: a list of resources.
    List,
    /// A map: a map of resources.
    Map,
    /// A dynamic value, whose keys and values are dynamic too: a list of resources.
    Dynamic,
}

/// A hook.
#[derive(Clone, Debug)]
pub struct Hook {
    /// Which events it may be bound to.
    pub kind: HookKind,
    /// A list of strings: the program and its arguments.
    pub command: Expr,
    /// A bool: whether it also runs in a preview.
    pub on_dry_run: Option<Expr>,
    /// A bool: whether its failure is only a warning.
    pub ignore_errors: Option<Expr>,
}

/// The kind of a [`Hook`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookKind {
    /// It runs before or after an operation.
    Resource,
    /// It runs when an operation fails, which is tried again if the command succeeds.
    Error,
}

impl Node {
    /// Every expression that the node holds directly.
    pub fn expressions(&self) -> Vec<&Expr> {
        fn body<'a>(
            inputs: &'a [Input],
            range: &'a Option<Range>,
            options: &'a Options,
        ) -> impl Iterator<Item = &'a Expr> {
            let inputs = inputs.iter().map(|input| &input.value);
            range
                .iter()
                .map(|range| &range.value)
                .chain(inputs)
                .chain(options.expressions())
        }
        match &self.kind {
            NodeKind::Config(config) => config.default.iter().collect(),
            NodeKind::Local(value) | NodeKind::Output(value) => vec![value],
            NodeKind::RequiredVersion(range) => vec![range],
            NodeKind::Resource(r) => body(&r.inputs, &r.range, &r.options)
                .chain(&r.read_id)
                .collect(),
            NodeKind::Component(c) => body(&c.inputs, &c.range, &c.options).collect(),
            NodeKind::Hook(hook) => {
                let flags = hook.on_dry_run.iter().chain(&hook.ignore_errors);
                flags.chain([&hook.command]).collect()
            }
        }
    }
}
