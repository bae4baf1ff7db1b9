//! Why an output has no value.

use pulumi_value::Value;
use pulumi_value::wire::WireError;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Resolution, Resolved};
use crate::task::Place;

/// Why an output has no value. It travels to everything that depends on that output, and is
/// reported once.
#[derive(Clone)]
pub struct Failure {
    cause: Arc<Cause>,
    /// Whether the program has recovered from it.
    recovered: Arc<AtomicBool>,
    /// The secrecy and the dependencies of the values that it came from, which pass to whatever
    /// takes its place.
    origin: Option<Arc<Resolved>>,
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Error,
    /// A value is not there, which leaves an optional input unset.
    Absent,
    /// A value is not there, and only `to_option` makes that no error.
    Missing,
}

struct Cause {
    message: String,
    at: Option<Place>,
    kind: Kind,
    reported: AtomicBool,
}

impl Failure {
    fn build(at: Option<Place>, message: String, kind: Kind) -> Failure {
        Failure {
            cause: Arc::new(Cause {
                message,
                at,
                kind,
                reported: AtomicBool::new(false),
            }),
            recovered: Arc::default(),
            origin: None,
        }
    }

    /// Another failure with the same origin, which is no absence.
    fn with_message(&self, at: Option<Place>, message: String) -> Failure {
        Failure {
            origin: self.origin.clone(),
            ..Failure::build(at, message, Kind::Error)
        }
    }

    /// A failure whose place is wherever it is first used.
    pub(crate) fn new(message: impl Into<String>) -> Failure {
        Failure::build(None, message.into(), Kind::Error)
    }

    pub(crate) fn at(at: Place, message: impl Into<String>) -> Failure {
        Failure::build(Some(at), message.into(), Kind::Error)
    }

    /// A value is not there, which `to_option` turns into `None`.
    pub(crate) fn absent(message: String, owner: &Resolved) -> Failure {
        Failure::build(None, message, Kind::Absent).after(owner)
    }

    /// Like [`absent`](Failure::absent), for a value that the program has asked for by name.
    pub(crate) fn missing(message: String, owner: &Resolved) -> Failure {
        Failure::build(None, message, Kind::Missing).after(owner)
    }

    pub(crate) fn is_absence(&self) -> bool {
        self.cause.kind == Kind::Absent
    }

    pub(crate) fn message(&self) -> &str {
        &self.cause.message
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.cause.at
    }

    pub(crate) fn origin(&self) -> Option<&Resolved> {
        self.origin.as_deref()
    }

    /// For an absence: the secrecy and the dependencies of what lacks the value.
    pub(crate) fn absent_from(&self) -> Option<&Resolved> {
        self.origin().filter(|_| self.cause.kind != Kind::Error)
    }

    /// Puts `value` in the place of an absent one, with the secrecy and the dependencies of what
    /// lacks that. Any other failure stays.
    pub(crate) fn fill_in(self, value: Value) -> Resolution {
        match self.absent_from() {
            Some(owner) => Ok(Resolved {
                value: Arc::new(value),
                ..owner.clone()
            }),
            None => Err(self),
        }
    }

    /// Adds the secrecy and the dependencies of something that it was computed from.
    pub(crate) fn after(mut self, earlier: &Resolved) -> Failure {
        let origin = self.origin().cloned().unwrap_or_default();
        self.origin = Some(Arc::new(origin.after(earlier)));
        self
    }

    /// Says in which part of something a failure with no place of its own was met.
    pub(crate) fn within(self, part: &str) -> Failure {
        match self.cause.at {
            Some(_) => self,
            None => self.with_message(None, format!("{part}: {}", self.message())),
        }
    }

    /// Changes the message. A failure whose message stays is still the same one.
    pub(crate) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Failure {
        match reword(self.message()) {
            same if same == self.message() => self,
            message => self.with_message(self.place(), message),
        }
    }

    /// Gives a place to a failure that has none.
    pub(crate) fn placed(self, at: Place) -> Failure {
        match self.cause.at {
            Some(_) => self,
            None => self.with_message(Some(at), self.message().into()),
        }
    }

    /// Says where, and for what, a failure with no place of its own was met. The result is never
    /// a mere absence: what was computed from an absent value has failed.
    pub(crate) fn with_context(self, at: Place, subject: &dyn fmt::Display) -> Failure {
        match self.cause.at {
            Some(_) => self,
            None => self.with_message(Some(at), format!("{subject}: {}", self.message())),
        }
    }

    /// This failure as that of something computed from several outputs. An absence knows the
    /// dependencies of only one of them, so `to_option` must not accept it there.
    pub(crate) fn into_error(self) -> Failure {
        match self.cause.kind {
            Kind::Error => self,
            _ => self.with_message(None, self.message().into()),
        }
    }

    /// The same failure, met by one more closure, which a recovery elsewhere would not run.
    pub(crate) fn again(&self) -> Failure {
        // Only this one now fails the run, so that to recover the end of a chain is enough.
        self.mark_recovered();
        Failure {
            recovered: Arc::default(),
            ..self.clone()
        }
    }

    /// Notes that the program has dealt with it. It still fails whatever else uses its output.
    pub(crate) fn mark_recovered(&self) {
        self.recovered.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_recovered(&self) -> bool {
        self.recovered.load(Ordering::Relaxed)
    }

    /// Marks it as reported, and says whether the caller is the first to do so.
    pub(crate) fn mark_reported(&self) -> bool {
        !self.cause.reported.swap(true, Ordering::Relaxed)
    }
}

impl From<WireError> for Failure {
    fn from(error: WireError) -> Failure {
        Failure::new(error.to_string())
    }
}
