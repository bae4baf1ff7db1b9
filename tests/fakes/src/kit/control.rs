//! Lets a test inject faults into a stand-in, and read its log.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::HeaderMap;
use wildmatch::WildMatch;

use crate::kit::Operation;

/// How long [`Control::wait_for`] waits. Only a test that is failing anyway meets it.
const WAIT_TIMEOUT: Duration = Duration::from_secs(120);

/// What goes wrong with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is refused with this HTTP status, and no work is done.
    Status(u16),
    /// Only the first half of its body arrives, and then the connection is closed.
    CutRequest,
    /// The work is done, and then the connection is closed with no reply.
    DropReply,
    /// The work is done, and the reply is 65 MiB of spaces.
    Oversized,
    /// The operation that it starts fails.
    FailOperation,
    /// The operation that it starts runs until [`Control::release`].
    HangOperation,
}

/// A request, and how it was answered.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// Such as `POST`.
    pub method: String,
    /// The path, without the query.
    pub path: String,
    /// The query, without its `?`.
    pub query: String,
    /// The request's headers.
    pub headers: HeaderMap,
    /// The request's body.
    pub body: Bytes,
    /// The reply's status, or `None` if the reply was dropped.
    pub status: Option<u16>,
}

impl Exchange {
    fn matches(&self, pattern: &WildMatch) -> bool {
        pattern.matches(&format!("{} {}", self.method, self.path))
    }
}

/// The requests that a test waited for did not come.
#[derive(Debug, thiserror::Error)]
#[error("{seen} of {wanted} requests matched `{pattern}` in {WAIT_TIMEOUT:?}")]
pub struct NotSeen {
    pattern: String,
    seen: usize,
    wanted: usize,
}

/// The faults, operations, log and violations of one stand-in. Clones share them.
///
/// A pattern is matched against the whole of `METHOD /path`, and `*` in it is any text.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    state: Mutex<State>,
    logged: Condvar,
}

#[derive(Debug, Default)]
struct State {
    rules: Vec<Rule>,
    log: Vec<Exchange>,
    violations: Vec<String>,
    operation_time: Duration,
    running: Vec<Operation>,
    peak_operations: usize,
}

#[derive(Debug)]
struct Rule {
    pattern: WildMatch,
    left: usize,
    fault: Fault,
}

impl Control {
    /// Makes a control with no faults, whose operations take no time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has the next `count` requests that match `pattern` meet `fault`. Earlier rules come first.
    pub fn inject(&self, pattern: &str, count: usize, fault: Fault) {
        self.state().rules.push(Rule {
            pattern: WildMatch::new(pattern),
            left: count,
            fault,
        });
    }

    /// The patterns of the faults that have not all happened yet.
    pub fn pending_faults(&self) -> Vec<String> {
        let state = self.state();
        let pending_faults = state.rules.iter().filter(|rule| rule.left > 0);
        pending_faults
            .map(|rule| rule.pattern.to_string())
            .collect()
    }

    /// Forgets the faults that have not happened yet.
    pub fn clear_faults(&self) {
        self.state().rules.clear();
    }

    /// Sets how long the operations that start from now on take.
    pub fn set_operation_time(&self, time: Duration) {
        self.state().operation_time = time;
    }

    /// Lets the operations that hang go on to succeed.
    pub fn release(&self) {
        self.state().running.iter().for_each(Operation::release);
    }

    /// The most operations that have been under way at once.
    pub fn peak_operations(&self) -> usize {
        self.state().peak_operations
    }

    /// Every request that has been answered, in the order of the answers.
    pub fn log(&self) -> Vec<Exchange> {
        self.state().log.clone()
    }

    /// The requests in the log that match `pattern`.
    pub fn requests(&self, pattern: &str) -> Vec<Exchange> {
        let pattern = WildMatch::new(pattern);
        let state = self.state();
        let matching = state.log.iter().filter(|entry| entry.matches(&pattern));
        matching.cloned().collect()
    }

    /// Empties the log.
    pub fn clear_log(&self) {
        self.state().log.clear();
    }

    /// Blocks until the log holds `count` requests that match `pattern`.
    pub fn wait_for(&self, pattern: &str, count: usize) -> Result<(), NotSeen> {
        let wild = WildMatch::new(pattern);
        let seen = |state: &State| state.log.iter().filter(|e| e.matches(&wild)).count();
        let (state, _) = (self.0.logged)
            .wait_timeout_while(self.state(), WAIT_TIMEOUT, |state| seen(state) < count)
            .unwrap_or_else(PoisonError::into_inner);
        match seen(&state) {
            seen if seen >= count => Ok(()),
            seen => Err(NotSeen {
                pattern: pattern.to_owned(),
                seen,
                wanted: count,
            }),
        }
    }

    /// Notes that a request or a reply broke the vendor's specification.
    pub fn violation(&self, what: impl Into<String>) {
        self.state().violations.push(what.into());
    }

    /// All that has broken the vendor's specification.
    pub fn violations(&self) -> Vec<String> {
        self.state().violations.clone()
    }

    pub(crate) fn take_fault(&self, request: &Exchange) -> Option<Fault> {
        let mut state = self.state();
        let mut rules = state.rules.iter_mut();
        let rule = rules.find(|rule| rule.left > 0 && request.matches(&rule.pattern))?;
        rule.left -= 1;
        Some(rule.fault)
    }

    pub(crate) fn record(&self, exchange: Exchange) {
        self.state().log.push(exchange);
        self.0.logged.notify_all();
    }

    pub(crate) fn start_operation(&self, fault: Option<Fault>) -> Operation {
        let mut state = self.state();
        let operation = Operation::new(state.operation_time, fault);
        state.running.retain(Operation::is_running);
        state.running.push(operation.clone());
        state.peak_operations = state.peak_operations.max(state.running.len());
        operation
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
