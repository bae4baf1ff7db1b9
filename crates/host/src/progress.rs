//! Says what the host is doing, when that takes long enough to be wondered at.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const QUIET: Duration = Duration::from_secs(1);

/// Does `work`, and prints `what` on standard error, which the engine shows, if it is slow.
pub fn during<T>(what: &str, work: impl FnOnce() -> T) -> T {
    after(QUIET, || announce(what), work)
}

/// Does as [`during`] does, for a future.
pub async fn awaiting<T>(what: &str, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    if let Ok(result) = tokio::time::timeout(QUIET, &mut work).await {
        return result;
    }
    announce(what);
    work.await
}

fn announce(what: &str) {
    let _ = writeln!(std::io::stderr(), "{what}...");
}

fn after<T>(quiet: Duration, tell: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            if done.recv_timeout(quiet) == Err(RecvTimeoutError::Timeout) {
                tell();
            }
        });
        work()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_work_that_outlasts_the_quiet_is_announced() {
        let (tell, told) = mpsc::channel();
        let tell = || tell.send(()).unwrap();
        after(Duration::from_secs(3600), tell, || ());
        assert!(told.try_recv().is_err());
        after(Duration::ZERO, tell, || told.recv().unwrap());
    }
}
