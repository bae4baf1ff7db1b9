//! Holds the state of one reading of a struct, and words its problems.

use std::cell::RefCell;

use pulumi_value::Value;
use pulumi_value::shape::{Checker, Problem};

use super::Source;

use crate::expr::Plain;
use crate::output::Type;
use crate::run::{Resolved, Run};
use crate::task::Place;

/// Where the values that are read come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// A builder, which the compiler has checked.
    Builder,
    /// The value of an output, for a closure whose result will be secret if the value is.
    Closure,
    /// The program that uses a served component.
    Caller,
    /// The stack's configuration.
    Config,
    /// Another stack, or a function. It may be newer than the reader, and have more fields.
    Elsewhere,
}

/// One reading of a struct.
pub(super) struct Reader {
    pub run: Option<Run>,
    pub at: Place,
    pub origin: Origin,
    pub checker: RefCell<Checker>,
}

impl Reader {
    pub(super) fn new(run: Option<&Run>, at: Place, origin: Origin) -> Reader {
        let checker = Checker {
            allow_extra_keys: !matches!(origin, Origin::Caller | Origin::Config),
            skip_rules: matches!(origin, Origin::Builder | Origin::Closure),
            ..Checker::default()
        };
        Reader {
            run: run.cloned(),
            at,
            origin,
            checker: checker.into(),
        }
    }

    /// Gives what was read, unless there has been any problem.
    pub(super) fn finish<T>(&self, read: Option<T>) -> Result<T, Vec<Problem>> {
        let problems = self.checker.take().problems;
        read.filter(|_| problems.is_empty()).ok_or(problems)
    }
}

/// Joins the problems into one message.
pub(super) fn describe(problems: &[Problem]) -> String {
    let describe = |problem: &Problem| {
        let reason = problem.missing.map_or(&*problem.reason, |_| "is missing");
        match problem.path.0.is_empty() {
            true => format!("it {reason}"),
            false => format!("`{}` {reason}", problem.path),
        }
    };
    Vec::from_iter(problems.iter().map(describe)).join("; ")
}

/// Reads a known value as its Rust type. That finds what a shape cannot, such as a Serde error.
pub(super) fn read_as<T: Type>(value: Value, run: Option<Run>) -> Result<T, String> {
    let (secret, origin) = (
        value.contains_secret(),
        Source::ready(run, Ok(Resolved::default())),
    );
    T::read(Plain::seen(value, origin)).map_err(|failure| {
        match failure.message().split(": `.untyped()`").next() {
            Some(reason) if !secret => match reason.strip_prefix("the value ") {
                Some(reason) => reason.to_owned(),
                None => format!("is invalid: {reason}"),
            },
            // Serde's reasons, and an author's, may quote the value.
            _ => "cannot be read as the type of its field".to_owned(),
        }
    })
}
