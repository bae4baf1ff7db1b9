//! Plays the engine's part of a run, in memory.

mod artifacts;
mod calls;
mod names;
mod resources;
mod transforms;
mod values;

use std::any::Any;
use std::collections::BTreeMap;
use std::future::ready;
use std::sync::{Arc, Mutex};

use pulumi::internal::inspect::{self, Callback};
use pulumi::internal::{
    BoxFuture, Engine, EngineError, Listener, Reply, Request, Settings, Severity,
};
use pulumi_view::internal::lock;

use crate::deployment::{Call, Deployment, Level, Log, Recorded};
use crate::mock::Mocks;
use crate::resource::Record;

/// These are the protocol's numbers for the engine's features that this one claims to have.
const FEATURES: [u8; 4] = [15, 16, 17, 18];

pub(crate) struct MockEngine(Arc<Inner>);

struct Inner {
    project: String,
    stack: String,
    preview: bool,
    mocks: Mocks,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The resources so far, by URN.
    resources: BTreeMap<String, Record>,
    calls: Vec<Call>,
    logs: Vec<Log>,
    listener: Option<Listener>,
    resource_transforms: Vec<Callback>,
    invoke_transforms: Vec<Callback>,
    /// The payload of the first mock to panic.
    panic: Option<Box<dyn Any + Send>>,
}

impl MockEngine {
    pub fn new(settings: &Settings, mocks: Mocks) -> MockEngine {
        MockEngine(Arc::new(Inner {
            project: settings.project.clone(),
            stack: settings.stack.clone(),
            preview: settings.preview,
            mocks,
            state: Mutex::default(),
        }))
    }

    /// Returns what the run did. An assertion that failed in a mock fails the test here, whatever
    /// the program made of it.
    pub fn finish(&self) -> Deployment {
        let state = std::mem::take(&mut *lock(&self.0.state));
        if let Some(panic) = state.panic {
            std::panic::resume_unwind(panic);
        }
        let recorded = Recorded::new(self.0.preview, state.resources, state.calls, state.logs);
        Deployment(Arc::new(recorded))
    }
}

impl Engine for MockEngine {
    fn send(&self, request: &Request) -> BoxFuture<'static, Result<Reply, EngineError>> {
        // What the wire would refuse is refused here too.
        if let Err(error) = inspect::encode(request) {
            return Box::pin(ready(Err(EngineError(error.to_string()))));
        }
        // A task of its own keeps mocks out of the run, whose outputs they could not wait for.
        let (inner, request) = (Arc::clone(&self.0), request.clone());
        let task = tokio::spawn(Arc::clone(&inner).answer(request));
        Box::pin(async move {
            let answer = task.await.unwrap_or_else(|stopped| {
                if let Ok(panic) = stopped.try_into_panic() {
                    lock(&inner.state).panic.get_or_insert(panic);
                }
                Err("its mock panicked".into())
            });
            answer.map_err(EngineError)
        })
    }

    fn listen(&self, listener: Listener) -> BoxFuture<'static, Result<String, String>> {
        lock(&self.0.state).listener = Some(listener);
        Box::pin(ready(Ok("test".into())))
    }
}

impl Inner {
    async fn answer(self: Arc<Inner>, request: Request) -> Result<Reply, String> {
        match request {
            Request::Register(resource) => self.register(*resource).await,
            Request::Read(resource) => self.read(*resource),
            Request::Invoke(call) => self.invoke(*call).await,
            Request::Call(call) => self.call(*call),
            Request::Exists(call, id) => self.exists(&call, &id),
            other => Ok(self.answer_directly(other)),
        }
    }

    /// Answers a request that no provider sees.
    fn answer_directly(&self, request: Request) -> Reply {
        let (mut state, mut reply) = (lock(&self.state), Reply::default());
        match request {
            Request::Outputs(urn, outputs) => {
                if let Some(component) = state.resources.get_mut(&*urn) {
                    component.outputs = Arc::new(outputs.into());
                }
            }
            Request::Log(severity, message, urn) => state.logs.push(Log {
                level: match severity {
                    Severity::Debug => Level::Debug,
                    Severity::Info => Level::Info,
                    Severity::Warning => Level::Warning,
                    Severity::Error => Level::Error,
                },
                message,
                urn: urn.map(|urn| urn.to_string()),
            }),
            Request::ResourceTransform(code) => state.resource_transforms.push(code),
            Request::InvokeTransform(code) => state.invoke_transforms.push(code),
            Request::Build(request) => reply.properties = artifacts::placeholder(&request),
            Request::Features => reply.features = FEATURES.into(),
            Request::Package(package) => reply.id = package.plugin.into(),
            _ => {}
        }
        reply
    }

    /// Returns whether a preview lacks some of an explicit provider's configuration. The engine
    /// then asks that provider nothing.
    fn is_unconfigured(&self, provider: &str) -> bool {
        let state = lock(&self.state);
        let provider = state.resources.get(names::provider_urn(provider));
        provider.is_some_and(|provider| provider.inputs.contains_unknown())
    }
}
