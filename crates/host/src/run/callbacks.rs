//! Serves the engine's calls of a program's hooks and transforms, by passing them on as frames.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use bytes::Bytes;
use prost::Message;
use pulumi_proto::Listener;
use pulumi_proto::pulumirpc::callbacks_server::{self, CallbacksServer};
use pulumi_proto::pulumirpc::{CallbackInvokeRequest, CallbackInvokeResponse};
use pulumi_value::frame::MAX_MESSAGE;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use super::relay::Frame;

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
    pub fn serve(&self) -> Result<String> {
        let listener = Listener::bind()?;
        let address = listener.address().to_string();
        let service = CallbacksServer::new(self.clone()).max_decoding_message_size(MAX_MESSAGE);
        tokio::spawn(listener.serve(Routes::new(service), self.gone.clone().cancelled_owned()));
        Ok(address)
    }

    /// Takes the program's answer to a call.
    pub fn answer(&self, number: u32, body: Bytes) {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(call) = waiting.answers.remove(&number) {
            // The engine may have given up on it.
            let _ = call.send(body);
        }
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

#[tonic::async_trait]
impl callbacks_server::Callbacks for Callbacks {
    async fn invoke(
        &self,
        request: Request<CallbackInvokeRequest>,
    ) -> Result<Response<CallbackInvokeResponse>, Status> {
        let answer = self
            .gone
            .run_until_cancelled(self.ask(request.get_ref()))
            .await;
        match answer.and_then(Result::ok).as_deref() {
            Some([0, response @ ..]) => Ok(Response::new(CallbackInvokeResponse {
                response: response.to_vec(),
            })),
            Some([_, message @ ..]) => Err(Status::unknown(String::from_utf8_lossy(message))),
            _ => Err(Status::unavailable("the program has ended")),
        }
    }
}
