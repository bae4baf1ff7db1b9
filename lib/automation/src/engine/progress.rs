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
pub(super) struct Tally {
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

impl Tally {
    pub fn note(&mut self, event: &EventKind) {
        self.begun = true;
        match event {
            EventKind::StepStarted(step) => self.registered |= step.op != Op::Refresh,
            EventKind::StepFailed(_) => self.step_failed = true,
            EventKind::Diagnostic(said) => match said.severity {
                Severity::Error => self.errors.push(said.clone()),
                Severity::Info | Severity::Stderr if !self.registered => {
                    self.build += said.message.trim_end();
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

    /// Whether the engine would take a signal as a request to stop.
    pub fn is_deploying(&self) -> bool {
        self.begun && !self.ending
    }

    /// `inline_failed` says whether an inline program's run ended in a failure.
    pub fn blame(&self, inline_failed: Option<bool>) -> ErrorKind {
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
        let said = |words| (self.errors.iter()).any(|error| error.message.contains(words));
        let in_build = |words| self.build.contains(words) || said(words);
        (!self.registered && BUILD_FAILURES.into_iter().any(in_build)) || said(TYPESCRIPT_FAILURE)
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

/// The resource that a message is about, unless that is the stack itself.
fn resource(said: &Diagnostic) -> Option<&str> {
    let is_resource = |urn: &&str| Urn::parse(urn).is_some_and(|urn| urn.token() != STACK_TOKEN);
    said.urn.as_deref().filter(is_resource)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Event;

    fn after(events: &[serde_json::Value]) -> Tally {
        let mut tally = Tally::default();
        for event in events {
            tally.note(&Event::parse(&event.to_string()).kind);
        }
        tally
    }

    #[test]
    fn only_a_mandatory_policy_is_blamed() {
        let violation = |level| {
            let said =
                json!({ "policyName": "small", "message": "too big\n", "enforcementLevel": level });
            json!({ "policyEvent": said })
        };
        let tally = after(&[violation("mandatory")]);
        assert_eq!(tally.blame(Some(true)), ErrorKind::Policy);
        let reasons = tally.reasons(ErrorKind::Policy);
        assert_eq!(reasons, "the stack: violates `small`: too big\n");
        assert_eq!(
            after(&[violation("advisory")]).blame(None),
            ErrorKind::Other
        );
    }

    #[test]
    fn a_compilers_words_count_only_before_the_program_has_run() {
        let said =
            json!({ "severity": "error", "message": "error in compiling Go: exit status 1" });
        let said = json!({ "diagnosticEvent": said });
        let step = json!({ "op": "same", "urn": "", "type": STACK_TOKEN });
        let step = json!({ "resourcePreEvent": { "metadata": step } });
        let events = [step, said];
        assert_eq!(after(&events[1..]).blame(None), ErrorKind::Compile);
        assert_eq!(after(&events).blame(None), ErrorKind::Program);
    }
}
