//! Passes the engine's calls of hooks and transforms on to a program, as frames.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use bytes::Bytes;
use prost::Message;
use pulumi_proto::Upstream;
use pulumi_proto::pulumirpc::CallbackInvokeRequest;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::connection::Frame;

#[derive(Default)]
struct Waiting {
    last: u32,
    answers: HashMap<u32, oneshot::Sender<Bytes>>,
}

#[derive(Clone)]
pub struct Callbacks {
    program: mpsc::UnboundedSender<Frame>,
    waiting: Arc<Mutex<Waiting>>,
    gone: CancellationToken,
}

impl Callbacks {
    /// `gone` is cancelled when the program has gone, which ends the server and its calls.
    pub fn new(program: mpsc::UnboundedSender<Frame>, gone: CancellationToken) -> Callbacks {
        Callbacks {
            program,
            waiting: Arc::default(),
            gone,
        }
    }

    /// Starts the server, and returns its address.
    pub fn serve(&self, upstream: &Upstream) -> Result<String> {
        let callbacks = self.clone();
        let ask = move |request| callbacks.clone().call(request);
        Ok(upstream.serve_callbacks(ask, self.gone.clone().cancelled_owned())?)
    }

    /// Takes the program's answer to a call.
    pub fn answer(&self, number: u32, body: Bytes) {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(call) = waiting.answers.remove(&number) {
            // The engine may have given up on it.
            let _ = call.send(body);
        }
    }

    async fn call(self, request: CallbackInvokeRequest) -> Option<Result<Vec<u8>, String>> {
        let answer = self.gone.run_until_cancelled(self.ask(&request)).await;
        Some(match answer?.ok()?.split_first()? {
            (0, response) => Ok(response.to_vec()),
            (_, message) => Err(String::from_utf8_lossy(message).into()),
        })
    }

    fn ask(&self, request: &CallbackInvokeRequest) -> oneshot::Receiver<Bytes> {
        let (sender, answer) = oneshot::channel();
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.last += 1;
        let number = waiting.last;
        if self
            .program
            .send((0, number, request.encode_to_vec().into()))
            .is_ok()
        {
            waiting.answers.insert(number, sender);
        }
        answer
    }
}
