//! The requests and responses of components and methods, which act as small programs.

use std::collections::BTreeMap;

use crate::{Failure, Hooks, Properties, Value};

/// The URNs that each property depends on.
pub type Dependencies = BTreeMap<String, Vec<String>>;

/// The run that a component or a method is part of.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Deployment {
    /// The stack's organization.
    pub organization: String,
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
    /// The stack's configuration. Each value is a string, or a secret that holds one.
    pub config: Properties,
    /// Whether the run is a preview.
    pub preview: bool,
    /// How many operations the engine runs at once, or 0 for no limit.
    pub parallel: u32,
    /// The `HOST:PORT` of the resource monitor, with which resources are registered.
    pub monitor_address: String,
    /// The engine's handle to the caller's stack trace, to pass on as `parentStackTraceHandle`.
    pub stack_trace_handle: String,
}

/// A component to register.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConstructRequest {
    /// Its type token.
    pub token: String,
    /// Its name in the program.
    pub name: String,
    /// Its inputs, which nothing has checked. They may hold [`Value::Output`] at any depth.
    pub inputs: Properties,
    /// What each input depends on.
    pub input_dependencies: Dependencies,
    /// The options that the program gave it, which its registration must carry.
    pub options: ComponentOptions,
    /// The run.
    pub deployment: Deployment,
}

impl ConstructRequest {
    /// A request with no options, in no particular run.
    pub fn new(token: impl Into<String>, name: impl Into<String>, inputs: Properties) -> Self {
        ConstructRequest {
            token: token.into(),
            name: name.into(),
            inputs,
            ..ConstructRequest::default()
        }
    }
}

/// A component's resource options. Resources are named by URN.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ComponentOptions {
    /// Its parent.
    pub parent: Option<String>,
    /// What it depends on besides its inputs.
    pub depends_on: Vec<String>,
    /// The provider for each package, as `URN::ID`.
    pub providers: BTreeMap<String, String>,
    /// What it used to be called.
    pub aliases: Vec<Alias>,
    /// Whether deleting it is refused. `None` inherits.
    pub protect: Option<bool>,
    /// Whether deleting it only forgets it. `None` inherits.
    pub retain_on_delete: Option<bool>,
    /// Whether it goes before its replacement is created.
    pub delete_before_replace: Option<bool>,
    /// The resource whose deletion deletes this one too.
    pub deleted_with: Option<String>,
    /// The resources whose replacement replaces this one too.
    pub replace_with: Vec<String>,
    /// A value whose change replaces it.
    pub replacement_trigger: Option<Value>,
    /// Property paths whose changes are ignored, as the program wrote them.
    pub ignore_changes: Vec<String>,
    /// Property paths whose changes replace it, as the program wrote them.
    pub replace_on_changes: Vec<String>,
    /// Outputs to keep secret.
    pub additional_secret_outputs: Vec<String>,
    /// Limits on its operations.
    pub custom_timeouts: CustomTimeouts,
    /// The hooks that are bound to it.
    pub hooks: Hooks,
}

/// Limits on operations, as Go writes durations: `1h30m`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CustomTimeouts {
    /// The limit on creating.
    pub create: Option<String>,
    /// The limit on reading.
    pub read: Option<String>,
    /// The limit on updating.
    pub update: Option<String>,
    /// The limit on deleting.
    pub delete: Option<String>,
}

/// An earlier identity of a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Alias {
    /// A whole URN.
    Urn(String),
    /// The parts of the URN that were different.
    Parts {
        /// The name.
        name: Option<String>,
        /// The type token.
        token: Option<String>,
        /// The stack.
        stack: Option<String>,
        /// The project.
        project: Option<String>,
        /// The parent.
        parent: AliasParent,
    },
}

/// The parent that a resource used to have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AliasParent {
    /// The one that it has now.
    Same,
    /// It had none.
    None,
    /// The one with this URN.
    Urn(String),
}

/// A component that was registered.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConstructResponse {
    /// The URN that the resource monitor gave it.
    pub urn: String,
    /// Its outputs.
    pub state: Properties,
    /// What each output depends on.
    pub state_dependencies: Dependencies,
}

impl ConstructResponse {
    /// A component with this URN and these outputs.
    pub fn new(urn: impl Into<String>, state: Properties) -> ConstructResponse {
        ConstructResponse {
            urn: urn.into(),
            state,
            state_dependencies: Dependencies::new(),
        }
    }
}

/// A method to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallRequest {
    /// The method's token.
    pub token: String,
    /// Its arguments, which nothing has checked. `__self__` refers to the resource.
    pub args: Properties,
    /// What each argument depends on.
    pub arg_dependencies: Dependencies,
    /// The run.
    pub deployment: Deployment,
}

impl CallRequest {
    /// A request in no particular run.
    pub fn new(token: impl Into<String>, args: Properties) -> CallRequest {
        CallRequest {
            token: token.into(),
            args,
            ..CallRequest::default()
        }
    }
}

/// What a method gave.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallResponse {
    /// Its result. One that is not an object is the only property here.
    pub result: Properties,
    /// What each property of the result depends on.
    pub result_dependencies: Dependencies,
    /// Everything that is wrong with the arguments.
    pub failures: Vec<Failure>,
}

impl CallResponse {
    /// A success.
    pub fn new(result: Properties) -> CallResponse {
        CallResponse {
            result,
            ..CallResponse::default()
        }
    }

    /// A refusal of the arguments.
    pub fn failed(failures: Vec<Failure>) -> CallResponse {
        CallResponse {
            failures,
            ..CallResponse::default()
        }
    }
}
