//! Tells from an operation's events how far it has come, and why it failed. The engine's exit code
//! is 1 for all these failures.

use std::collections::BTreeMap;

use pulumi_value::Urn;

use crate::event::{Diagnostic, Severity};
use crate::resource::STACK_TOKEN;
use crate::{ErrorKind, EventKind, Op};

/// What the builds of Rust, Go and .NET programs say when they fail.
const BUILD_FAILURES: [&str; 3] = [
    "error: could not compile `",
    "error in compiling Go",
    "Build FAILED.",
];

/// TypeScript is compiled after the stack has been registered.
const TYPESCRIPT_FAILURE: &str = "Unable to compile TypeScript";

#[derive(Default)]
pub(super) struct Progress {
    pub changes: BTreeMap<Op, u64>,
    begun: bool,
    ending: bool,
    /// Whether the program has registered anything, and so has been built.
    registered: bool,
    step_failed: bool,
    errors: Vec<Diagnostic>,
    violations: String,
    /// What plugins printed before that.
    build: String,
}

impl Progress {
    pub fn record(&mut self, event: &EventKind) {
        self.begun = true;
        match event {
            EventKind::StepStarted(step) => self.registered |= step.op != Op::Refresh,
            EventKind::StepFailed(_) => self.step_failed = true,
            EventKind::Diagnostic(diagnostic) => match diagnostic.severity {
                Severity::Error => self.errors.push(diagnostic.clone()),
                Severity::Info | Severity::Stderr if !self.registered => {
                    self.build += diagnostic.message.trim_end();
                    self.build += "\n";
                }
                _ => {}
            },
            EventKind::PolicyViolation(found) if found.enforcement_level == "mandatory" => {
                let about = found.urn.as_deref().unwrap_or("the stack");
                let (policy, message) = (&found.policy, found.message.trim_end());
                self.violations += &format!("{about}: violates `{policy}`: {message}\n");
            }
            EventKind::Summary(summary) => {
                self.changes = summary.changes.clone();
                self.ending = true;
            }
            EventKind::End => self.ending = true,
            _ => {}
        }
    }

    /// Returns whether the engine would take a signal as a request to stop.
    pub fn is_deploying(&self) -> bool {
        self.begun && !self.ending
    }

    /// Classifies a failure. `inline_failed` says whether an inline program's run ended in one.
    pub fn error_kind(&self, inline_failed: Option<bool>) -> ErrorKind {
        // The first error is the cause: a program also fails when one of its resources does.
        let first = self.errors.first();
        if !self.violations.is_empty() {
            ErrorKind::Policy
        } else if inline_failed.is_none() && self.build_failed() {
            ErrorKind::Compile
        } else if self.step_failed || first.is_some_and(|first| resource(first).is_some()) {
            ErrorKind::Resource
        } else if first.is_some_and(|first| !first.message.starts_with("Target '"))
            && inline_failed != Some(false)
        {
            ErrorKind::Program
        } else {
            ErrorKind::Other
        }
    }

    fn build_failed(&self) -> bool {
        let in_errors = |text| (self.errors.iter()).any(|error| error.message.contains(text));
        let in_build = |text| self.build.contains(text) || in_errors(text);
        (!self.registered && BUILD_FAILURES.into_iter().any(in_build))
            || in_errors(TYPESCRIPT_FAILURE)
    }

    pub fn reasons(&self, kind: ErrorKind) -> String {
        let mut text = self.violations.clone();
        if kind == ErrorKind::Compile || self.errors.is_empty() {
            text += &self.build;
        }
        for error in &self.errors {
            text.extend(resource(error).into_iter().flat_map(|urn| [urn, ": "]));
            text.extend([error.message.trim_end(), "\n"]);
        }
        text
    }
}

/// Returns the resource that a message is about, unless that is the stack itself.
fn resource(diagnostic: &Diagnostic) -> Option<&str> {
    let is_resource = |urn: &&str| Urn::parse(urn).is_some_and(|urn| urn.token() != STACK_TOKEN);
    diagnostic.urn.as_deref().filter(is_resource)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Event;

    fn after(events: &[serde_json::Value]) -> Progress {
        let mut progress = Progress::default();
        for event in events {
            progress.record(&Event::parse(&event.to_string()).kind);
        }
        progress
    }

    #[test]
    fn only_a_mandatory_policy_is_blamed() {
        let violation = |level| {
            let diagnostic =
                json!({ "policyName": "small", "message": "too big\n", "enforcementLevel": level });
            json!({ "policyEvent": diagnostic })
        };
        let progress = after(&[violation("mandatory")]);
        assert_eq!(progress.error_kind(Some(true)), ErrorKind::Policy);
        let reasons = progress.reasons(ErrorKind::Policy);
        assert_eq!(reasons, "the stack: violates `small`: too big\n");
        assert_eq!(
            after(&[violation("advisory")]).error_kind(None),
            ErrorKind::Other
        );
    }

    #[test]
    fn a_compilers_words_count_only_before_the_program_has_run() {
        let diagnostic =
            json!({ "severity": "error", "message": "error in compiling Go: exit status 1" });
        let diagnostic = json!({ "diagnosticEvent": diagnostic });
        let step = json!({ "op": "same", "urn": "", "type": STACK_TOKEN });
        let step = json!({ "resourcePreEvent": { "metadata": step } });
        let events = [step, diagnostic];
        assert_eq!(after(&events[1..]).error_kind(None), ErrorKind::Compile);
        assert_eq!(after(&events).error_kind(None), ErrorKind::Program);
    }
}
