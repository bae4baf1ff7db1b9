//! Serves the engine's calls of a program's hooks and transforms.

use std::net::SocketAddr;

use tonic::service::Routes;
use tonic::{Request, Response, Status};

use crate::pulumirpc::callbacks_server::{Callbacks, CallbacksServer};
use crate::pulumirpc::{CallbackInvokeRequest, CallbackInvokeResponse};
use crate::{Listener, TransportError, with_limits};

/// Serves in the background until `ended` completes and the calls under way have been answered. It
/// must be called inside a Tokio runtime.
///
/// `ask` gives the callback's response message or its error, or `None` if the program has gone.
pub fn serve_callbacks<F>(
    ask: impl Fn(CallbackInvokeRequest) -> F + Send + Sync + 'static,
    ended: impl Future<Output = ()> + Send + 'static,
) -> Result<SocketAddr, TransportError>
where
    F: Future<Output = Option<Result<Vec<u8>, String>>> + Send,
{
    let listener = Listener::bind()?;
    let address = listener.address();
    let service = with_limits!(CallbacksServer::new(Relay(ask)));
    tokio::spawn(listener.serve(Routes::new(service), ended));
    Ok(address)
}

struct Relay<A>(A);

#[tonic::async_trait]
impl<A, F> Callbacks for Relay<A>
where
    A: Fn(CallbackInvokeRequest) -> F + Send + Sync + 'static,
    F: Future<Output = Option<Result<Vec<u8>, String>>> + Send,
{
    async fn invoke(
        &self,
        call: Request<CallbackInvokeRequest>,
    ) -> Result<Response<CallbackInvokeResponse>, Status> {
        match (self.0)(call.into_inner()).await {
            Some(Ok(response)) => Ok(Response::new(CallbackInvokeResponse { response })),
            Some(Err(message)) => Err(Status::unknown(message)),
            None => Err(Status::unavailable("the program has ended")),
        }
    }
}
