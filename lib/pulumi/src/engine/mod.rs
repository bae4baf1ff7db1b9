//! What a run asks of the engine, free of any transport.

mod inputs;
mod message;
mod package;
mod pipe;
pub(crate) mod protocol;
mod transport;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use inputs::Inputs;
pub use message::Message;
pub use package::{Package, Parameterization, ResourceInfo};
pub(crate) use pipe::GONE;
pub use pipe::Pipe;
use pulumi_value::wire::WireError;
use pulumi_value::{Properties, Value};
pub use transport::{Answer, Incoming, Listener, Remote, Transport};

use crate::task::BoxFuture;

/// The name of the runtime's own threads, none of which can register a resource.
pub(crate) const OWN_THREAD: &str = "pulumi runtime";

/// URNs in order, each once.
pub type Urns = Vec<Arc<str>>;

/// The engine, or a fake of it.
pub trait Engine: Send + Sync {
    /// Sends the request now, and gives its reply later.
    fn send(&self, request: &Request) -> BoxFuture<'static, Result<Reply, EngineError>>;

    /// Starts to take the engine's calls, and gives the address to send with each callback.
    fn listen(&self, listener: Listener) -> BoxFuture<'static, Result<String, String>>;

    /// Has these secrets cut from what the program prints. It returns once that is in force.
    fn hide(&self, _secrets: &BTreeSet<String>) {}
}

/// What the engine tells a program before it starts. It holds secrets, so it has no `Debug`.
#[derive(Default)]
pub struct Settings {
    pub organization: String,
    pub project: String,
    pub stack: String,
    pub preview: bool,
    /// How many resources the engine works on at once.
    pub parallel: u32,
    pub config: BTreeMap<String, String>,
    pub secret_keys: BTreeSet<String>,
    pub root_directory: PathBuf,
    pub program_directory: PathBuf,
    /// In a component's provider, the engine's handle to the stack trace of the calling program.
    pub caller: Option<Arc<str>>,
    /// Whether the process ends with the run.
    pub ends_process: bool,
    /// Whether the engine is one in memory, so that the other threads are those of other tests.
    pub is_simulated: bool,
}

impl Settings {
    /// Reads the bytes of the engine's `RunRequest`.
    pub fn decode(request: &[u8]) -> Result<Settings, WireError> {
        protocol::settings(request)
    }
}

/// A message to the engine.
#[derive(Clone, Debug)]
pub enum Request {
    /// Declares a resource.
    Register(Box<Registration>),
    /// Reads the resource whose id is `import_id`.
    Read(Box<Registration>),
    /// Completes a component or the stack, by its URN.
    Outputs(Arc<str>, Properties),
    /// Calls a function.
    Invoke(Box<Invocation>),
    /// Asks whether the resource with this id exists, which comes back as the reply's flag.
    Exists(Box<Invocation>, String),
    /// Asks which features the engine has.
    Features,
    /// Fails unless the engine's version is in this range.
    RequireVersion(String),
    /// Declares a hook.
    Hook(HookRegistration),
    /// Adds a transform for every resource.
    ResourceTransform(Callback),
    /// Adds a transform for every call of a function.
    InvokeTransform(Callback),
    /// Calls a method.
    Call(Box<Invocation>),
    /// Asks for a reference to a parameterized package, which comes back as the reply's id.
    Package(&'static Package),
    /// Has the language host build a binary and pack it.
    Build(Properties),
    /// Shows a message, beside the resource with this URN if there is one.
    Log(Severity, String, Option<Arc<str>>),
    /// Says that the program has declared everything, which lets the engine delete the rest.
    Finish,
}

/// How serious a log message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Debug,
    Info,
    Warning,
    Error,
}

/// Which provider serves a request.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// An explicit provider, as `URN::ID`.
    pub provider: String,
    pub version: String,
    pub download_url: String,
    pub package_ref: String,
}

/// A place in the program, as a `file` URL, a line and a column.
pub type Frame = (Arc<str>, u32, u32);

/// Where a request comes from.
#[derive(Clone, Debug, Default)]
pub struct Position {
    /// Its own place, and then those of the components around it.
    pub frames: Vec<Frame>,
    /// See [`Settings::caller`].
    pub caller: Option<Arc<str>>,
}

/// A resource, with its inputs and options resolved.
#[derive(Clone, Debug, Default)]
pub struct Registration {
    pub token: String,
    pub name: String,
    pub parent: Option<Arc<str>>,
    pub custom: bool,
    pub remote: bool,
    pub inputs: Inputs,
    pub dependencies: Urns,
    /// An input that depends on nothing may be left out.
    pub property_dependencies: BTreeMap<String, Urns>,
    pub target: Target,
    pub providers: BTreeMap<String, String>,
    pub import_id: String,
    pub aliases: Vec<AliasSpec>,
    pub deleted_with: String,
    pub replace_with: Vec<String>,
    pub replacement_trigger: Option<Value>,
    pub policy: Lifecycle,
    /// The names of hooks: before and after create, update and delete, and then on error.
    pub hooks: [Vec<String>; 7],
    pub transforms: Vec<Callback>,
    pub migrations: Vec<Callback>,
    pub position: Position,
}

impl Registration {
    pub(crate) fn has_hooks(&self) -> bool {
        let mut rest: &[Vec<String>] = &self.hooks;
        while let [names, later @ ..] = rest {
            if !names.is_empty() {
                return true;
            }
            rest = later;
        }
        false
    }
}

/// The options of a resource that never wait for an output.
#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    pub protect: Option<bool>,
    pub retain_on_delete: Option<bool>,
    pub delete_before_replace: Option<bool>,
    pub ignore_changes: Vec<String>,
    pub replace_on_changes: Vec<String>,
    pub hide_diffs: Vec<String>,
    pub secret_outputs: Vec<String>,
    /// For create, update, delete and read.
    pub timeouts: [Option<Duration>; 4],
    pub env_var_mappings: BTreeMap<String, String>,
}

/// Where the engine finds a piece of the program's code.
#[derive(Clone, Debug, Default)]
pub struct Callback {
    pub target: String,
    pub token: String,
}

/// A hook, or an error hook.
#[derive(Clone, Debug, Default)]
pub struct HookRegistration {
    pub name: String,
    pub callback: Callback,
    pub on_error: bool,
    pub on_preview: bool,
    pub ignore_errors: bool,
}

/// What an engine may be able to do, by its number in the protocol.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    InvokeParent = 15,
    StateMigrations = 16,
    InvokeOutputValues = 17,
    CallOutputValues = 18,
}

/// A former identity. Empty parts are as they are now; a URN stands alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AliasSpec {
    pub urn: String,
    pub name: String,
    pub token: String,
    pub stack: String,
    pub project: String,
    pub parent: String,
    pub no_parent: bool,
}

/// A call of a function or a method, with its arguments resolved.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub token: String,
    pub arguments: Properties,
    pub dependencies: Urns,
    pub argument_dependencies: BTreeMap<String, Urns>,
    /// Whether parts of the result may carry dependencies of their own.
    pub takes_output_values: bool,
    pub parent: Option<Arc<str>>,
    pub target: Target,
    pub position: Position,
}

/// The engine's answer. Each kind of request fills the parts that it has.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub urn: String,
    pub id: String,
    pub properties: Properties,
    /// A resource's properties as they were on the wire, if they have not been decoded.
    pub encoded: Vec<u8>,
    pub property_dependencies: BTreeMap<String, Vec<String>>,
    /// The engine skipped the work, or it failed and the update goes on.
    pub unknown: bool,
    pub flag: bool,
    pub features: Vec<u8>,
    /// The arguments that a provider rejected, each with the reason.
    pub failures: Vec<(String, String)>,
}

/// A request that got no reply.
#[derive(Clone, Debug)]
pub struct EngineError(pub String);

/// The argument that holds the resource whose method is called.
pub(crate) const RECEIVER: &str = "__self__";
