//! Packs, with no engine. The conformance suite and the end-to-end tests run them on one.

mod checks;
#[path = "../../../pulumi/tests/runtime/cloud.rs"]
mod cloud;
mod configuration;
mod provider_settings;
mod remediations;

use cloud::{Server, ServerBuilder};
use pulumi_policy::{Level, Pack, Policy, Sample, Trial, Violation};

fn builder() -> ServerBuilder {
    Server::builder().region("north")
}

fn web(builder: ServerBuilder) -> Sample<Server> {
    Sample::new("web", builder)
}

fn trial<C>(level: Level, policy: Policy<C>) -> Trial {
    Pack::new("rules").level(level).policy(policy).test()
}

fn policy() -> Policy {
    Policy::new("rule", "A rule.")
}

/// The level and the message of the only violation.
#[track_caller]
fn only(violations: &[Violation]) -> (Level, &str) {
    assert_eq!(violations.len(), 1, "{violations:?}");
    (violations[0].level, &violations[0].message)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{text:?} lacks {part:?}");
    }
}
