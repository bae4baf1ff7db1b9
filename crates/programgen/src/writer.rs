//! What is known while a file is written.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use pulumi_pcl::{ComponentProgram, Diagnostic, Location, Node, Program};

use crate::Generated;
use crate::code::{Form, Scope, Ty, Val, Var};
use crate::sdk::Sdks;
use crate::structs::Record;

/// A node, by the folder of its component and its index there.
pub(crate) type NodeKey = (Option<String>, usize);

/// What one pass learns for the next.
#[derive(Default, PartialEq)]
pub(crate) struct Facts {
    /// How often each node's variable is used.
    pub uses: HashMap<NodeKey, usize>,
    /// The inputs of components that some instance gives an output.
    pub output_inputs: HashSet<NodeKey>,
    /// The inputs of components that some instance can give only later.
    pub deferred: HashSet<NodeKey>,
}

/// What a component's module offers.
#[derive(Default)]
pub(crate) struct Interface {
    pub module: String,
    pub name: String,
    pub inputs: Vec<Member>,
    pub outputs: Vec<Member>,
}

/// A field of a component's struct, or of that of its arguments.
pub(crate) struct Member {
    pub logical_name: String,
    pub name: String,
    pub ty: Ty,
    /// The node that declares it.
    pub node: usize,
}

/// What the files of a program share.
pub(crate) struct Shared<'p> {
    pub sdks: &'p mut Sdks,
    /// The short name of each package's library.
    pub aliases: HashMap<String, String>,
    /// By the component's folder.
    pub interfaces: HashMap<String, Rc<Interface>>,
    /// Modules and the short names of SDKs.
    pub modules: Scope,
    /// The lints that the program cannot satisfy, each with the reason.
    pub allowed: BTreeSet<(&'static str, &'static str)>,
    pub records: Vec<Record>,
    pub record_names: Scope,
    /// Whether an option names a resource that the program does not declare.
    pub has_unknown_resource: bool,
    pub found: Facts,
    pub generated: Generated,
    pub errors: Vec<Diagnostic>,
}

impl<'p> Shared<'p> {
    /// The state at the start of a pass.
    pub(crate) fn new(program: &Program, sdks: &'p mut Sdks, facts: &Facts) -> Shared<'p> {
        let taken = "alloc builtins core pulumi serde std test bool f64 i64 str usize lib main";
        let packages = program
            .packages
            .iter()
            .map(|p| (p.name.clone(), BTreeSet::new()));
        Shared {
            sdks,
            aliases: HashMap::new(),
            interfaces: HashMap::new(),
            modules: Scope::with(&Vec::from_iter(taken.split(' '))),
            allowed: BTreeSet::new(),
            records: Vec::new(),
            record_names: Scope::default(),
            has_unknown_resource: false,
            found: Facts {
                output_inputs: facts.output_inputs.clone(),
                ..Facts::default()
            },
            generated: Generated {
                packages: packages.collect(),
                ..Generated::default()
            },
            errors: Vec::new(),
        }
    }
}

/// Writes one file.
pub(crate) struct Writer<'w, 'p> {
    pub shared: &'w mut Shared<'p>,
    pub facts: &'w Facts,
    pub component: Option<&'p ComponentProgram>,
    pub nodes: &'p [Node],
    /// What a reference to each node that has been declared is.
    pub declared: HashMap<usize, Val>,
    /// The variables of the enclosing expressions, by their ids.
    pub variables: HashMap<usize, Val>,
    /// The key and the value of the enclosing `range`.
    pub range: Option<(Val, Val)>,
    /// The event that the enclosing hook is given.
    pub event: Option<Val>,
    /// The name of each node's variable.
    pub names: Vec<String>,
    pub scope: Scope,
    /// The names that the current statement has taken for itself.
    pub temporary: Vec<String>,
    /// How many loops, and closures that may run twice, enclose the current expression.
    pub depth: usize,
    /// How many conversions are under way, each for the one before.
    conversions: usize,
    /// Whether a missing item must be an error that `try` can catch, and not a panic.
    pub in_try: bool,
    /// Whether the closure that is being written registers resources.
    pub registering: bool,
    pub location: Location,
    /// The name of the node that is being written.
    pub subject: &'p str,
    /// Each short name that the file uses, and its library and package.
    pub imports: BTreeMap<String, (String, Option<String>)>,
    pub ctx: Val,
    /// The name and the value of each variable that is read from the `Context`, by its getter.
    pub preamble: BTreeMap<&'static str, (String, String)>,
    /// In a component, its name.
    pub prefix: Option<Val>,
}

impl<'w, 'p> Writer<'w, 'p> {
    pub(crate) fn new(
        shared: &'w mut Shared<'p>,
        facts: &'w Facts,
        component: Option<&'p ComponentProgram>,
        nodes: &'p [Node],
    ) -> Self {
        let mut scope = match component {
            Some(_) => Scope::with(&["ctx", "o", "name", "args", "options", "component"]),
            None => Scope::with(&["ctx", "o", "config"]),
        };
        let mut names = vec![String::new(); nodes.len()];
        for (name, node) in names.iter_mut().zip(nodes) {
            if !matches!(node.kind, pulumi_pcl::NodeKind::Output(_)) {
                *name = scope.claim(&node.name);
            }
        }
        Writer {
            shared,
            facts,
            component,
            nodes,
            declared: HashMap::new(),
            variables: HashMap::new(),
            range: None,
            event: None,
            names,
            scope,
            temporary: Vec::new(),
            depth: 0,
            conversions: 0,
            in_try: false,
            registering: false,
            location: Location::start_of(""),
            subject: "",
            imports: BTreeMap::new(),
            ctx: Val::variable(Var::new("ctx", Ty::Runtime("Context"), Form::Place)),
            preamble: BTreeMap::new(),
            prefix: component.map(|_| Val::variable(Var::new("name", Ty::Str, Form::Ref))),
        }
    }

    pub(crate) fn interface(&self, component: &ComponentProgram) -> Rc<Interface> {
        let found = self.shared.interfaces.get(&component.path);
        found.cloned().unwrap_or_default()
    }

    pub(crate) fn key(&self, index: usize) -> NodeKey {
        (self.component.map(|c| c.path.clone()), index)
    }

    /// A name that lasts until the end of the current statement.
    pub(crate) fn fresh(&mut self, wanted: &str) -> String {
        let name = self.scope.claim(wanted);
        self.temporary.push(name.clone());
        name
    }

    /// A variable that lasts until the end of the current statement.
    pub(crate) fn bind(&mut self, wanted: &str, ty: Ty, form: Form) -> Val {
        Val::variable(Var::new(&self.fresh(wanted), ty, form))
    }

    /// Notes that a piece of code is in the file.
    pub(crate) fn emit(&mut self, val: &Val) {
        for index in val.uses.iter().filter_map(|var| var.node) {
            let key = self.key(index);
            *self.shared.found.uses.entry(key).or_default() += 1;
        }
    }

    pub(crate) fn error(&mut self, message: impl Into<String>) {
        (self.shared.errors).push(Diagnostic::new(&self.location, message));
    }

    /// Takes one step of a conversion. The steps call each other, so a pair of types that none of
    /// them brings closer must end in an error, and not in the end of the stack.
    pub(crate) fn converting(&mut self, wanted: &Ty, step: impl FnOnce(&mut Self) -> Val) -> Val {
        const MOST: usize = 8 * pulumi_pcl::MAX_NESTING;
        if self.conversions == MOST {
            self.error(
                "this cannot be converted to the type that is wanted here; please report it",
            );
            self.conversions += 1;
        }
        if self.conversions > MOST {
            return Val::new("", wanted.clone());
        }
        self.conversions += 1;
        let val = step(self);
        // After a refusal every step gives up, or each of them would try again.
        self.conversions -= usize::from(self.conversions <= MOST);
        val
    }

    pub(crate) fn note_deprecation(&mut self, name: &str, deprecation: &Option<String>) {
        if let Some(reason) = deprecation {
            let because = "the original program uses deprecated items";
            self.shared.allowed.insert(("deprecated", because));
            let warning =
                Diagnostic::new(&self.location, format!("`{name}` is deprecated: {reason}"));
            self.shared.generated.warnings.push(warning);
        }
    }

    /// The path of a function in `pulumi-rs-builtins`.
    pub(crate) fn builtin_path(&mut self, function: &str) -> String {
        let library = ("pulumi_builtins".into(), None);
        self.imports.insert("builtins".into(), library);
        format!("builtins::{function}")
    }
}
