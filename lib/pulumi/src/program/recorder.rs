//! An engine in memory, for the tests of the runtime and of generated SDKs. It is all `#[inline]`,
//! so that a program does not compile it.

use std::sync::{Arc, Mutex};

use pulumi_value::{Properties, Urn};

use super::execute;
use crate::context::Context;
use crate::engine::{
    Engine, EngineError, Listener, Registration, Reply, Request, Settings, Severity, protocol,
};
use crate::error::Result;
use crate::run::{STACK_TOKEN, block_on};
use crate::task::{BoxFuture, lock};

type Answer = dyn Fn(&Request) -> Option<Reply> + Send + Sync;

/// Runs a program against an engine that notes each request, and echoes inputs as outputs.
pub struct Recorder {
    settings: Settings,
    answer: Box<Answer>,
}

impl Default for Recorder {
    #[inline]
    fn default() -> Recorder {
        let (project, stack) = ("project".into(), "stack".into());
        let settings = Settings {
            project,
            stack,
            is_simulated: true,
            ..Settings::default()
        };
        Recorder {
            settings,
            answer: Box::new(|_| None),
        }
    }
}

impl Recorder {
    /// An update of the stack `stack` in the project `project`.
    #[inline]
    pub fn new() -> Recorder {
        Recorder::default()
    }

    /// Makes the run a preview, in which new resources have no id.
    #[inline]
    pub fn preview(mut self, preview: bool) -> Recorder {
        self.settings.preview = preview;
        self
    }

    /// Sets a configuration value, by its full key.
    #[inline]
    pub fn config(mut self, key: &str, value: &str) -> Recorder {
        self.settings.config.insert(key.into(), value.into());
        self
    }

    /// Sets a secret configuration value, by its full key.
    #[inline]
    pub fn secret_config(mut self, key: &str, value: &str) -> Recorder {
        self.settings.secret_keys.insert(key.into());
        self.config(key, value)
    }

    /// Answers the requests for which `answer` gives a reply. An empty URN or id is filled in.
    pub fn reply(
        mut self,
        answer: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
    ) -> Recorder {
        self.answer = Box::new(answer);
        self
    }

    /// Runs the program to its end.
    pub fn run(self, program: impl AsyncFnOnce(Context) -> Result<()>) -> Recording {
        let Recorder { settings, answer } = self;
        let echo = Arc::new(Echo {
            preview: settings.preview,
            answer,
            requests: Mutex::default(),
        });
        let outcome = block_on(execute(settings, echo.clone(), program));
        let requests = std::mem::take(&mut *lock(&echo.requests));
        Recording {
            succeeded: outcome.is_ok_and(|outcome| outcome.succeeded),
            requests,
        }
    }
}

struct Echo {
    preview: bool,
    answer: Box<Answer>,
    requests: Mutex<Vec<Request>>,
}

impl Echo {
    #[inline]
    fn reply(&self, request: &Request) -> Reply {
        let echo = |values: &Properties| Reply {
            properties: values.clone(),
            ..Reply::default()
        };
        let given = (self.answer)(request);
        match request {
            Request::Register(resource) | Request::Read(resource) => {
                let mut reply = given.unwrap_or_else(|| echo(&resource.inputs.to_map()));
                let parent = resource.parent.as_deref().and_then(Urn::parse);
                let Registration { token, name, .. } = &**resource;
                let above = parent.filter(|parent| parent.token() != STACK_TOKEN);
                let above = above
                    .map(|urn| format!("{}$", urn.qualified_type))
                    .unwrap_or_default();
                reply.urn = format!("urn:pulumi:stack::project::{above}{token}::{name}");
                if reply.id.is_empty() && !resource.import_id.is_empty() {
                    reply.id.clone_from(&resource.import_id);
                } else if reply.id.is_empty() && resource.custom && !self.preview && !reply.unknown
                {
                    reply.id = format!("{name}-id");
                }
                reply
            }
            Request::Invoke(call) | Request::Call(call) => {
                given.unwrap_or_else(|| echo(&call.arguments))
            }
            Request::Package(package) => Reply {
                id: format!("{}-ref", package.plugin),
                ..Reply::default()
            },
            _ => given.unwrap_or_default(),
        }
    }
}

impl Engine for Echo {
    #[inline]
    fn send(&self, request: &Request) -> BoxFuture<'static, Result<Reply, EngineError>> {
        // What the wire would refuse is refused here too.
        let reply = protocol::encode(request)
            .map_err(|error| EngineError(error.to_string()))
            .map(|_| {
                lock(&self.requests).push(as_sent(request.clone()));
                self.reply(request)
            });
        Box::pin(std::future::ready(reply))
    }

    #[inline]
    fn listen(&self, _: Listener) -> BoxFuture<'static, Result<String, String>> {
        Box::pin(std::future::ready(Ok("nowhere".into())))
    }
}

/// On the wire, a property that depends on nothing has an empty list.
#[inline]
fn as_sent(mut request: Request) -> Request {
    let (values, urns) = match &mut request {
        Request::Register(it) => (it.inputs.to_map(), &mut it.property_dependencies),
        Request::Call(it) => (it.arguments.clone(), &mut it.argument_dependencies),
        _ => return request,
    };
    for key in values.into_keys() {
        urns.entry(key).or_default();
    }
    request
}

/// What a program sent.
#[derive(Debug)]
pub struct Recording {
    /// Whether the run ended without a failure.
    pub succeeded: bool,
    /// Every request, in order.
    pub requests: Vec<Request>,
}

impl Recording {
    /// The resource with this name, if it was registered or read.
    #[inline]
    pub fn find(&self, name: &str) -> Option<&Registration> {
        self.requests.iter().find_map(|request| match request {
            Request::Register(found) | Request::Read(found) if found.name == name => Some(&**found),
            _ => None,
        })
    }

    /// The resource with this name.
    ///
    /// # Panics
    /// If there is none.
    #[track_caller]
    #[inline]
    pub fn resource(&self, name: &str) -> &Registration {
        let found = self.find(name);
        found.unwrap_or_else(|| panic!("no resource `{name}`; errors: {:?}", self.errors()))
    }

    /// The stack's outputs.
    ///
    /// # Panics
    /// If the run failed.
    #[track_caller]
    #[inline]
    pub fn exports(&self) -> Properties {
        match self.requests.as_slice() {
            [.., Request::Outputs(_, outputs), Request::Finish] => outputs.clone(),
            _ => panic!("the run failed: {:?}", self.errors()),
        }
    }

    /// The errors that were logged.
    #[inline]
    pub fn errors(&self) -> Vec<String> {
        self.logs(Severity::Error)
    }

    /// The warnings that were logged.
    #[inline]
    pub fn warnings(&self) -> Vec<String> {
        self.logs(Severity::Warning)
    }

    /// The messages of one severity.
    #[inline]
    pub fn logs(&self, wanted: Severity) -> Vec<String> {
        let text = |request: &Request| match request {
            Request::Log(severity, text, _) if *severity == wanted => Some(text.clone()),
            _ => None,
        };
        self.requests.iter().filter_map(text).collect()
    }
}
