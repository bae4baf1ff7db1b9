//! Runs a program inside a process that has gRPC: an inline program of the Automation API, or a
//! component's code in its provider.
//!
//! It serves this project's other crates, and is not covered by the promise of compatibility. One
//! run must never hold up or fail another, so each has a thread of its own.

mod grpc;

use std::pin::Pin;
use std::sync::Arc;

use pulumi::Context;
use pulumi::internal::{Engine, Outcome, Remote, Settings, execute, execute_part};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

/// As much as a program's main thread has, which a value of the deepest nesting needs.
const STACK_SIZE: usize = 8 << 20;

/// Where the engine listens, each as `HOST:PORT`.
#[derive(Clone, Debug)]
pub struct Addresses {
    /// The service that takes logs. If it is empty, logs are dropped.
    pub engine: String,
    /// The resource monitor.
    pub monitor: String,
}

/// A run that failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", errors.join("\n"))]
pub struct Failed {
    /// Its errors, without secrets. There are none if the engine ended the run.
    pub errors: Vec<String>,
    /// Whether the engine has been told them all.
    pub reported: bool,
}

impl Failed {
    fn unreported(error: impl ToString) -> Failed {
        Failed {
            errors: vec![error.to_string()],
            reported: false,
        }
    }
}

/// Runs a whole program. To drop the future ends the run.
pub async fn run<E: Into<pulumi::Error>>(
    addresses: Addresses,
    settings: Settings,
    program: impl AsyncFnOnce(Context) -> Result<(), E> + Send + 'static,
) -> Result<(), Failed> {
    on_own_thread(addresses, move |engine, done| {
        Box::pin(async move { done(execute(settings, engine, program).await, Some(())) })
    })
    .await
}

/// Runs a part of another process's program, beneath the resource with the URN `parent`, until the
/// work that it starts has ended. Its hooks and transforms can be called until the process ends.
pub async fn run_part<T: Send + 'static>(
    addresses: Addresses,
    settings: Settings,
    parent: String,
    part: impl AsyncFnOnce(Context) -> pulumi::Result<T> + Send + 'static,
) -> Result<T, Failed> {
    on_own_thread(addresses, move |engine, done| {
        Box::pin(execute_part(settings, engine, parent, part, done))
    })
    .await
}

type Done<T> = Box<dyn FnOnce(Outcome, Option<T>)>;

async fn on_own_thread<T: Send + 'static>(
    addresses: Addresses,
    start: impl FnOnce(Arc<dyn Engine>, Done<T>) -> Pin<Box<dyn Future<Output = ()>>> + Send + 'static,
) -> Result<T, Failed> {
    pulumi::internal::install_hook();
    let transport = grpc::Grpc::connect(&addresses).map_err(Failed::unreported)?;
    let (sender, result) = oneshot::channel();
    let (received, receipt) = oneshot::channel();
    let tokio = Handle::current();
    let work = async move || {
        let done = Box::new(move |outcome, value| drop(sender.send((outcome, value))));
        tokio::select! {
            () = start(Arc::new(Remote(Box::new(transport))), done) => {}
            // The caller has gone without the result.
            Err(_) = receipt => {}
        }
    };
    std::thread::Builder::new()
        .name("pulumi program".into())
        .stack_size(STACK_SIZE)
        .spawn(move || tokio.block_on(work()))
        .map_err(Failed::unreported)?;

    let lost = |_| Failed::unreported("the program's thread ended without a result");
    let (outcome, value): (Outcome, Option<T>) = result.await.map_err(lost)?;
    // The thread may have ended already.
    let _ = received.send(());
    value.filter(|_| outcome.succeeded).ok_or(Failed {
        reported: outcome.unreported.is_empty(),
        errors: outcome.errors,
    })
}
