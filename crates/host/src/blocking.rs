//! Passes between blocking code, which works on a project's files, and asynchronous code.

use anyhow::Result;

/// Does blocking work without holding up the host's other calls.
pub async fn run<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// Waits for asynchronous work, from code that may block.
pub fn wait<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build()?.block_on(work)
}
