//! Work that goes on after its request is answered. Its progress follows the clock, and needs no task.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::kit::{Control, Fault};

/// Starts a request's operation, with any fault that a test injected. It is in the request's extensions.
#[derive(Clone, Debug)]
pub struct Fate {
    pub(crate) control: Control,
    pub(crate) fault: Option<Fault>,
}

impl Fate {
    /// Starts the operation.
    pub fn start(&self) -> Operation {
        self.control.start_operation(self.fault)
    }
}

/// How far an operation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It is under way.
    Running,
    /// It has succeeded.
    Done,
    /// It has failed.
    Failed,
}

/// An operation that has started. Clones are the same operation.
#[derive(Clone, Debug)]
pub struct Operation {
    due: Instant,
    outcome: Progress,
    hangs: watch::Sender<bool>,
}

impl Operation {
    pub(crate) fn new(time: Duration, fault: Option<Fault>) -> Self {
        Self {
            due: Instant::now() + time,
            outcome: match fault {
                Some(Fault::FailOperation) => Progress::Failed,
                _ => Progress::Done,
            },
            hangs: watch::Sender::new(fault == Some(Fault::HangOperation)),
        }
    }

    /// How far it has come by now.
    pub fn progress(&self) -> Progress {
        if self.is_running() {
            Progress::Running
        } else {
            self.outcome
        }
    }

    /// Waits for its end, and tells how it went.
    pub async fn finished(&self) -> Progress {
        // The channel cannot close while `self` holds its sender.
        let _ = self.hangs.subscribe().wait_for(|hangs| !hangs).await;
        tokio::time::sleep_until(self.due.into()).await;
        self.outcome
    }

    pub(crate) fn is_running(&self) -> bool {
        *self.hangs.borrow() || Instant::now() < self.due
    }

    pub(crate) fn release(&self) {
        self.hangs.send_replace(false);
    }
}
