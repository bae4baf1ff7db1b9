//! What a run tells the user: logs and failures, in order, with secrets removed.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use pulumi_value::redact::Secrets;
use pulumi_value::{Properties, Value};

use super::{Closure, Trigger};
use super::{Failure, Resource, Run};
use crate::engine::{Request, Severity};
use crate::task::{Activity, Place, Slot, lock};

/// How the running code may have come by a secret.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exposure {
    #[default]
    None,
    /// It may have been handed one, which shows only by the secret's text.
    Possible,
    /// It runs for a closure on a secret, so any value of its own may be made from that.
    Certain,
}

#[derive(Default)]
pub(super) struct Report {
    pub failed: bool,
    /// Failures that fail the run even if nothing reads the output that holds them.
    pub unhandled: Vec<Failure>,
    /// Every error that was logged.
    pub errors: Vec<String>,
    /// Those that the engine could not be told of.
    pub unreported: Vec<String>,
    /// Builders that were dropped without being registered.
    pub unregistered: BTreeSet<(Place, String)>,
    /// What the closures so far may have passed on to Tokio tasks and threads.
    passed_on: Exposure,
    /// The resources that were registered inside an `apply`, and the lines that were warned of.
    applied: (HashSet<usize>, BTreeSet<Place>),
    /// Every secret that the user's code has seen.
    secrets: Secrets,
    /// Filled when the latest message has been sent.
    latest: Option<Arc<Slot<()>>>,
}

impl Run {
    /// Notes that the user's code is about to see this secret, which it may then put in an error,
    /// or print.
    pub(crate) fn hide_secret(&self, secret: &Value) {
        self.hide(|secrets| secrets.add(secret));
    }

    /// [Hides](Run::hide_secret) the secrets among some properties.
    pub(crate) fn hide_secrets_in(&self, properties: &Properties) {
        let values = properties.values();
        self.hide(|secrets| {
            let mut texts = BTreeSet::new();
            texts.extend(values.flat_map(|it| secrets.add_within(it)));
            texts
        });
    }

    /// Tells the host of the texts that `add` finds new, and waits for its answer.
    fn hide(&self, add: impl FnOnce(&Secrets) -> BTreeSet<String>) {
        let texts = add(&lock(&self.0.report).secrets);
        if !texts.is_empty() {
            self.0.engine.hide(&texts);
        }
    }

    pub(crate) fn log(
        &self,
        at: Place,
        severity: Severity,
        message: &str,
        about: Option<Resource>,
    ) {
        let sent = Arc::new(Slot::new());
        let mut report = lock(&self.0.report);
        report.failed |= severity == Severity::Error;
        let message = report.secrets.redact(message);
        if severity == Severity::Error {
            report.errors.push(message.clone());
        }
        let earlier = report.latest.replace(Arc::clone(&sent));
        drop(report);

        let run = self.clone();
        self.spawn(at, async move {
            if let Some(earlier) = earlier {
                earlier.wait().await;
            }
            let urn = match about {
                Some(resource) => resource
                    .identity()
                    .await
                    .ok()
                    .map(|known| known.urn.clone()),
                None => None,
            };
            let request = Request::Log(severity, message, urn);
            if let (Err(_), Request::Log(Severity::Error, message, _)) =
                (run.ask(&request).await, request)
            {
                lock(&run.0.report).unreported.push(message);
            }
            sent.fill(());
        });
    }

    /// Fails the run, and tells the user unless that has been done.
    pub(crate) fn fail(&self, at: Place, failure: &Failure) {
        lock(&self.0.report).failed = true;
        if failure.mark_reported() {
            self.log(at, Severity::Error, &self.describe(at, failure), None);
        }
    }

    /// A failure's place and message, without secrets.
    pub(crate) fn describe(&self, at: Place, failure: &Failure) -> String {
        // A panic knows its own line, which is better than that of the code around it.
        let message = match failure.message() {
            panic if panic.starts_with("panicked at ") => panic.to_owned(),
            message => format!("{}: {message}", failure.place().unwrap_or(at)),
        };
        self.redact(&message)
    }

    pub(crate) fn redact(&self, message: &str) -> String {
        lock(&self.0.report).secrets.redact(message)
    }

    /// Fails the run at its end, if nothing has reported the failure by then.
    pub(crate) fn fail_at_end(&self, failure: &Failure) {
        lock(&self.0.report).unhandled.push(failure.clone());
    }

    pub(crate) fn note_unregistered(&self, at: Place, token: &str) {
        if self.skipped_input().is_none() {
            let builder = (at, token.to_owned());
            lock(&self.0.report).unregistered.insert(builder);
        }
    }

    /// Warns, once for each line, if a resource is being registered inside an `apply`. The warning
    /// for a component stands for its children.
    pub(crate) fn note_registered(&self, resource: &Resource, parent: Option<&Resource>) {
        if Activity::current() != Activity::Applying {
            return;
        }
        let at = resource.place();
        let mut report = lock(&self.0.report);
        let (resources, lines) = &mut report.applied;
        resources.insert(resource.serial());
        if parent.is_some_and(|parent| resources.contains(&parent.serial())) || !lines.insert(at) {
            return;
        }
        drop(report);
        let message = format!(
            "{at}: {resource} is registered inside `apply`, so a preview that does not know the \
             value leaves it out, or shows it as deleted: register it outside, and give it the \
             output as an input"
        );
        self.log(at, Severity::Warning, &message, None);
    }

    /// Notes that a closure has a secret. With a `Context` too, it may give both to a task or a thread.
    pub(crate) fn note_exposed(&self, has_context: bool) {
        let exposure = [Exposure::Possible, Exposure::Certain][usize::from(has_context)];
        let mut report = lock(&self.0.report);
        report.passed_on = report.passed_on.max(exposure);
    }

    pub(crate) fn exposure(&self) -> Exposure {
        match Closure::current() {
            Some(closure) if closure.saw_secret() => Exposure::Certain,
            Some(closure) if closure.trigger == Trigger::Callback => Exposure::Possible,
            None if Run::current().is_none() => lock(&self.0.report).passed_on,
            _ => Exposure::None,
        }
    }
}
