//! An engine at the far end of something that carries bytes.

use std::collections::BTreeSet;
use std::sync::Arc;

use pulumi_value::frame::MAX_MESSAGE;

use super::{Engine, EngineError, Reply, Request, protocol};
use crate::task::BoxFuture;

/// The message that answers a request, or else the status message of its failure.
pub type Answer = Result<Vec<u8>, String>;

/// A call from the engine to the program, as of a hook or a transform.
pub struct Incoming {
    /// Says which callback is meant.
    pub token: String,
    /// The callback's request message.
    pub request: Vec<u8>,
    /// Sends the callback's response message.
    pub answer: Box<dyn FnOnce(Answer) + Send>,
}

/// Takes the engine's calls. It returns at once, and answers later.
pub type Listener = Arc<dyn Fn(Incoming) + Send + Sync>;

/// Carries protobuf messages to the engine and back.
pub trait Transport: Send + Sync {
    /// Sends a request to a gRPC method, by its path.
    fn call(&self, method: &'static str, request: Vec<u8>) -> BoxFuture<'static, Answer>;

    /// Starts to serve `pulumirpc.Callbacks`, and gives the address at which the engine finds it.
    fn listen(&self, listener: Listener) -> BoxFuture<'static, Result<String, String>>;

    /// As [`Engine::hide`]. Only what reads the program's output can do that.
    fn hide(&self, _secrets: &BTreeSet<String>) {}
}

pub struct Remote(pub Box<dyn Transport>);

impl Engine for Remote {
    fn send(&self, request: &Request) -> BoxFuture<'static, Result<Reply, EngineError>> {
        let (method, layout) = protocol::method(request);
        let answer = match protocol::encode(request) {
            Ok(message) if message.len() <= MAX_MESSAGE => Ok(self.0.call(method, message)),
            Ok(message) => Err(format!(
                "the request is {} MiB, and the engine takes at most {} MiB",
                message.len() >> 20,
                MAX_MESSAGE >> 20
            )),
            Err(error) => Err(error.to_string()),
        };
        Box::pin(async move {
            let response = answer.map_err(EngineError)?.await.map_err(EngineError)?;
            protocol::decode(layout, &response).map_err(|error| EngineError(error.to_string()))
        })
    }

    fn listen(&self, listener: Listener) -> BoxFuture<'static, Result<String, String>> {
        self.0.listen(listener)
    }

    fn hide(&self, secrets: &BTreeSet<String>) {
        self.0.hide(secrets);
    }
}
