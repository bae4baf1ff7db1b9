//! This is the gRPC server. Wire types are converted here and go no further.

mod requests;
mod responses;
mod service;

use std::error::Error;
use std::fmt;

use pulumi::Result;
use pulumi_proto::pulumirpc::analyzer_server::AnalyzerServer;
use pulumi_proto::{Listener, engine_gone, output, with_limits};
use tonic::service::Routes;

use crate::{Pack, Stack};

/// This leaves room for recursion over the deepest value, in a build that is not optimized.
const STACK_SIZE: usize = 16 << 20;

/// A `ServeError` means that a pack could not be served.
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct ServeError(Box<dyn Error + Send + Sync>);

impl ServeError {
    fn new(cause: impl Error + Send + Sync + 'static) -> ServeError {
        ServeError(Box::new(cause))
    }
}

/// Shows the message and its causes, since a `main` that returns an error prints it with `Debug`.
impl fmt::Debug for ServeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        let mut causes = std::iter::successors(self.source(), |cause| (*cause).source());
        causes.try_for_each(|cause| write!(f, ": {cause}"))
    }
}

/// Serves a pack until the engine stops the process or goes away. This is the whole of a pack's
/// `main`. Policies run on threads of their own, so they may block.
///
/// # Errors
/// If the pack is invalid, or no loopback port can be served.
pub fn serve(pack: Pack) -> Result<(), ServeError> {
    pack.validate().map_err(ServeError::new)?;
    serve_with(move |_| Ok(pack.clone()))
}

/// Works like [`serve`], for a pack whose policies depend on the stack. When the engine only lists
/// or publishes the pack, the stack has no name and no configuration.
///
/// # Errors
/// If no loopback port can be served.
pub fn serve_with(
    pack: impl Fn(&Stack) -> Result<Pack> + Send + Sync + 'static,
) -> Result<(), ServeError> {
    output::protect();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(STACK_SIZE)
        .build()
        .map_err(ServeError::new)?;
    let served = runtime.block_on(async {
        let service = AnalyzerServer::new(service::Service::new(Box::new(pack)));
        let listener = Listener::bind()?;
        listener.announce()?;
        let routes = Routes::new(with_limits!(service));
        listener.serve(routes, engine_gone()).await
    });
    // A policy that is still at work has nobody to answer to.
    runtime.shutdown_background();
    served.map_err(ServeError::new)
}
