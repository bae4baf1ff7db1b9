//! The requests and responses of a custom resource's life cycle.

use std::time::Duration;

use pulumi_value::Urn;

use crate::{Failure, Properties};

/// The resource that an operation is about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// Its URN.
    pub urn: String,
    /// Its type token.
    pub token: String,
    /// Its name in the program.
    pub name: String,
}

impl Target {
    /// The resource with this URN. If that is not a URN, the token and the name are empty.
    pub fn new(urn: impl Into<String>) -> Target {
        let urn = urn.into();
        let parts = Urn::parse(&urn).map(|urn| (urn.token().to_owned(), urn.name.to_owned()));
        let (token, name) = parts.unwrap_or_default();
        Target { urn, token, name }
    }
}

/// Inputs to check.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckRequest {
    /// The resource, or the provider itself.
    pub target: Target,
    /// What the program gave.
    pub inputs: Properties,
    /// What the last check returned. Empty for a new resource, and for a replacement.
    pub old_inputs: Properties,
    /// Entropy for generated names, so that they can be the same in a preview and its update.
    pub random_seed: Vec<u8>,
    /// How the stack wants a name that the program leaves out to be made.
    pub autonaming: Option<Autonaming>,
}

impl CheckRequest {
    /// A request for a new resource.
    pub fn new(target: Target, inputs: Properties) -> CheckRequest {
        CheckRequest {
            target,
            inputs,
            ..CheckRequest::default()
        }
    }
}

/// How a stack wants resources to be named.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Autonaming {
    /// With this name, which the provider may adapt to the resource's rules.
    Propose(String),
    /// With exactly this name.
    Enforce(String),
    /// Not at all: a missing name is a failure.
    Disable,
}

/// Checked inputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckResponse {
    /// The inputs, with their defaults.
    pub inputs: Properties,
    /// Everything that is wrong with them.
    pub failures: Vec<Failure>,
}

impl CheckResponse {
    /// Accepts these inputs.
    pub fn new(inputs: Properties) -> CheckResponse {
        CheckResponse {
            inputs,
            failures: Vec::new(),
        }
    }

    /// Refuses them for these reasons, if there are any.
    #[must_use]
    pub fn with_failures(mut self, failures: Vec<Failure>) -> CheckResponse {
        self.failures = failures;
        self
    }
}

/// A resource to create.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CreateRequest {
    /// The resource.
    pub target: Target,
    /// Its checked inputs.
    pub inputs: Properties,
    /// Whether to change nothing, and only predict the state.
    pub preview: bool,
    /// The program's limit on the operation, which the provider must enforce.
    pub timeout: Option<Duration>,
}

impl CreateRequest {
    /// A request that is not a preview.
    pub fn new(target: Target, inputs: Properties) -> CreateRequest {
        CreateRequest {
            target,
            inputs,
            ..CreateRequest::default()
        }
    }
}

/// A resource that was created.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CreateResponse {
    /// Its id, which is empty only in a preview. The engine never keeps an id secret.
    pub id: String,
    /// Its outputs.
    pub state: Properties,
}

impl CreateResponse {
    /// A resource with this id and these outputs.
    pub fn new(id: impl Into<String>, state: Properties) -> CreateResponse {
        CreateResponse {
            id: id.into(),
            state,
        }
    }

    /// A prediction, whose id is not known.
    pub fn preview(state: Properties) -> CreateResponse {
        CreateResponse::new("", state)
    }
}

/// A resource to read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadRequest {
    /// The resource.
    pub target: Target,
    /// Its id. In an import, whatever the user gave.
    pub id: String,
    /// Its last outputs in a refresh, the program's hints in a `get`, and empty in an import.
    pub state: Properties,
    /// Its last inputs in a refresh.
    pub inputs: Properties,
    /// The program's limit on the operation, which the provider must enforce.
    pub timeout: Option<Duration>,
}

impl ReadRequest {
    /// A request that knows only the id, as an import does.
    pub fn new(target: Target, id: impl Into<String>) -> ReadRequest {
        ReadRequest {
            target,
            id: id.into(),
            ..ReadRequest::default()
        }
    }
}

/// A resource as it is now.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadResponse {
    /// Its id in canonical form. If it is empty, the request's stands.
    pub id: String,
    /// Its outputs.
    pub state: Properties,
    /// The inputs that would give this state. Without them the old ones stand, and an import fails.
    pub inputs: Option<Properties>,
}

impl ReadResponse {
    /// A resource with this id and these outputs.
    pub fn new(id: impl Into<String>, state: Properties) -> ReadResponse {
        ReadResponse {
            id: id.into(),
            state,
            inputs: None,
        }
    }

    /// Adds the inputs that would give this state.
    #[must_use]
    pub fn with_inputs(mut self, inputs: Properties) -> ReadResponse {
        self.inputs = Some(inputs);
        self
    }
}

/// A resource to change in place.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpdateRequest {
    /// The resource.
    pub target: Target,
    /// Its id.
    pub id: String,
    /// Its new checked inputs.
    pub inputs: Properties,
    /// Its last inputs. Assets in them have only their hashes.
    pub old_inputs: Properties,
    /// Its last outputs. Assets in them have only their hashes.
    pub old_state: Properties,
    /// As in [`DiffRequest::ignore_changes`](crate::DiffRequest::ignore_changes).
    pub ignore_changes: Vec<crate::PropertyPath>,
    /// Whether to change nothing, and only predict the state.
    pub preview: bool,
    /// The program's limit on the operation, which the provider must enforce.
    pub timeout: Option<Duration>,
}

impl UpdateRequest {
    /// A request that is not a preview, with no old inputs or state.
    pub fn new(target: Target, id: impl Into<String>, inputs: Properties) -> UpdateRequest {
        UpdateRequest {
            target,
            id: id.into(),
            inputs,
            ..UpdateRequest::default()
        }
    }
}

/// A resource that was updated.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpdateResponse {
    /// Its outputs.
    pub state: Properties,
}

impl UpdateResponse {
    /// A resource with these outputs.
    pub fn new(state: Properties) -> UpdateResponse {
        UpdateResponse { state }
    }
}

/// A resource to delete.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeleteRequest {
    /// The resource.
    pub target: Target,
    /// Its id.
    pub id: String,
    /// Its last outputs.
    pub state: Properties,
    /// Its last inputs.
    pub inputs: Properties,
    /// The program's limit on the operation, which the provider must enforce.
    pub timeout: Option<Duration>,
}

impl DeleteRequest {
    /// A request with no inputs or state.
    pub fn new(target: Target, id: impl Into<String>) -> DeleteRequest {
        DeleteRequest {
            target,
            id: id.into(),
            ..DeleteRequest::default()
        }
    }
}
