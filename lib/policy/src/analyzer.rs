//! Applies a configured pack to resources. The server and unit tests both come through here.

use std::collections::BTreeSet;
use std::sync::Arc;

use pulumi::Value;
use pulumi_view::internal::lock;
use serde_json::{Value as Json, json};

use crate::config::Config;
use crate::context::Invocation;
use crate::guard::guard;
use crate::policy::{Code, Definition, Rule};
use crate::subject::Record;
use crate::{Draft, Level, Pack, PackError, Resources, Stack, Subject};

/// `Violation` holds what a policy found wrong, or that it could not run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The policy's name.
    pub policy: String,
    /// Advisory or mandatory.
    pub level: Level,
    /// What the policy said, with no secret in it.
    pub message: String,
    /// The URN of the resource, unless it is the whole stack's violation.
    pub urn: Option<String>,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub violations: Vec<Violation>,
    /// Each policy's name, and why.
    pub not_applicable: Vec<(String, String)>,
    /// Each policy that corrected the resource, and the inputs that it left.
    pub corrections: Vec<(String, Arc<Value>)>,
}

#[derive(Clone)]
struct Setting {
    level: Level,
    /// Its configuration, which may be an error only while it is disabled or not yet configured.
    config: Result<Config, String>,
}

#[derive(Clone)]
pub(crate) struct Analyzer {
    pub pack: Pack,
    stack: Stack,
    /// The setting of each of the pack's policies, in the same order.
    settings: Vec<Setting>,
}

/// `CallResult` says how a call of a policy's code ended.
enum CallResult {
    Done,
    /// It needed an unknown value, and gave up.
    Undecided,
    Failed(String),
}

impl Analyzer {
    pub fn new(pack: Pack, stack: Stack) -> Result<Analyzer, PackError> {
        pack.validate()?;
        let setting = |policy: &Definition| Setting {
            level: policy.level.unwrap_or(pack.level),
            config: (policy.parse)(json!({})),
        };
        Ok(Analyzer {
            settings: pack.policies.iter().map(setting).collect(),
            pack,
            stack,
        })
    }

    /// Gives each policy the level, if any, and the configuration that `given` has for its name.
    pub fn configure(
        &mut self,
        mut given: impl FnMut(&str) -> (Option<Level>, Option<Json>),
    ) -> Result<(), PackError> {
        for (policy, setting) in self.pack.policies.iter().zip(&mut self.settings) {
            let (level, config) = given(&policy.name);
            setting.level = level.unwrap_or(setting.level);
            setting.config = (policy.parse)(config.unwrap_or(json!({})));
            if let (Err(reason), false) = (&setting.config, setting.level == Level::Disabled) {
                let (policy, pack) = (&policy.name, &self.pack.name);
                return Err(PackError(format!(
                    "the configuration of policy '{policy}' from policy pack '{pack}' is invalid: \
                     {reason}"
                )));
            }
        }
        Ok(())
    }

    fn enabled(&self) -> impl Iterator<Item = ActivePolicy<'_>> {
        let all = self.pack.policies.iter().zip(&self.settings);
        let enabled = all.filter(|(_, setting)| setting.level != Level::Disabled);
        enabled.map(|(policy, setting)| ActivePolicy {
            analyzer: self,
            policy,
            setting,
        })
    }

    /// Runs the remediations. One that fails is an error, as the engine would only warn of a
    /// report.
    pub fn remediate(&self, mut record: Arc<Record>) -> Result<Findings, PackError> {
        let mut found = Findings::default();
        for active in self.enabled() {
            if active.setting.level != Level::Remediate {
                continue;
            }
            let corrected = active.correct(&record, &mut found).map_err(PackError)?;
            if corrected.properties != record.properties {
                let inputs = Arc::clone(&corrected.properties);
                (found.corrections).push((active.policy.name.clone(), inputs));
                record = corrected;
            }
        }
        Ok(found)
    }

    pub fn check(&self, record: &Arc<Record>) -> Findings {
        let mut found = Findings::default();
        for active in self.enabled() {
            let Definition {
                checks,
                remediations,
                ..
            } = active.policy;
            for code in matching(checks, record) {
                let subject = |stack: &Stack| Subject::new(record, &stack.accesses);
                active.check(code, subject, Some(record), &mut found);
            }
            if matching(checks, record).next().is_some() {
                continue;
            } else if matching(remediations, record).next().is_none() {
                let applies_to_others = active.policy.stack_checks.is_empty();
                let entry = (active.policy.name.clone(), String::new());
                found
                    .not_applicable
                    .extend(applies_to_others.then_some(entry));
            } else if active.setting.level != Level::Remediate {
                active.check_by_correcting(record, &mut found);
            }
        }
        found
    }

    pub fn check_stack(&self, mut records: Vec<Record>) -> Findings {
        // The engine's order differs from run to run.
        records.sort_by(|a, b| a.urn.cmp(&b.urn));
        let (records, mut found) = (Arc::from(records), Findings::default());
        for active in self.enabled() {
            for code in &active.policy.stack_checks {
                let resources = |stack: &Stack| Resources {
                    records: Arc::clone(&records),
                    stack: stack.clone(),
                };
                active.check(code, resources, None, &mut found);
            }
        }
        found
    }
}

fn matching<'a, T>(rules: &'a [Rule<T>], record: &'a Record) -> impl Iterator<Item = &'a Code<T>> {
    let fits = |(tokens, _): &&Rule<T>| tokens.as_ref().is_none_or(|it| it.contains(&record.token));
    rules.iter().filter(fits).map(|(_, code)| code)
}

/// An `ActivePolicy` is a policy that is enabled, with its setting.
struct ActivePolicy<'a> {
    analyzer: &'a Analyzer,
    policy: &'a Definition,
    setting: &'a Setting,
}

impl ActivePolicy<'_> {
    fn start(&self) -> Invocation {
        let stack = &self.analyzer.stack;
        Invocation {
            stack: Stack {
                info: Arc::clone(&stack.info),
                accesses: stack.accesses.fork(),
            },
            config: self.setting.config.clone(),
            reported: Arc::default(),
        }
    }

    fn violation(&self, level: Level, message: String, about: Option<&Record>) -> Violation {
        Violation {
            policy: self.policy.name.clone(),
            level: match level {
                Level::Advisory => Level::Advisory,
                _ => Level::Mandatory,
            },
            message,
            urn: about.map(|record| record.urn.clone()),
        }
    }

    /// Calls the code, and warns if it needed an unknown value.
    fn call<T>(
        &self,
        (code, shown, call): (&Code<T>, &T, &Invocation),
        about: Option<&Record>,
        found: &mut Findings,
    ) -> CallResult {
        let accesses = &call.stack.accesses;
        let outcome = guard(accesses, || code(shown, call));
        let (policy, pack) = (&self.policy.name, &self.analyzer.pack.name);
        let whose = format!("policy '{policy}' from policy pack '{pack}'");
        let unknown = accesses.unknown();
        if let Some(unknown) = &unknown {
            let message = accesses.redact(&unknown.to_string());
            let message = format!("can't run {whose} during preview: {message}");
            (found.violations).push(self.violation(Level::Advisory, message, about));
        }
        let bad_write = (accesses.bad_write()).map(|error| accesses.redact(&error.to_string()));
        match (outcome.err().or(bad_write), unknown) {
            (None, _) => CallResult::Done,
            (Some(_), Some(_)) => CallResult::Undecided,
            (Some(reason), None) => CallResult::Failed(format!("{whose} failed: {reason}")),
        }
    }

    fn check<T>(
        &self,
        code: &Code<T>,
        show: impl FnOnce(&Stack) -> T,
        about: Option<&Record>,
        found: &mut Findings,
    ) {
        let call = self.start();
        let result = self.call((code, &show(&call.stack), &call), about, found);
        let reported = std::mem::take(&mut *lock(&call.reported));
        let accesses = call.stack.accesses;
        for (message, urn) in reported.violations {
            let mut violation =
                self.violation(self.setting.level, accesses.redact(&message), about);
            violation.urn = violation.urn.or(urn);
            found.violations.push(violation);
        }
        if let CallResult::Failed(message) = result {
            (found.violations).push(self.violation(Level::Mandatory, message, about));
        } else if let Some(reason) = reported.not_applicable {
            (found.not_applicable).push((self.policy.name.clone(), accesses.redact(&reason)));
        }
    }

    /// Returns the resource after the policy's remediations. One that gives up changes nothing.
    fn correct(&self, record: &Arc<Record>, found: &mut Findings) -> Result<Arc<Record>, String> {
        let mut corrected = Arc::clone(record);
        for code in matching(&self.policy.remediations, record) {
            let call = self.start();
            let draft = Draft::new(&corrected, &call.stack.accesses);
            match self.call((code, &draft, &call), Some(record), found) {
                CallResult::Done => Arc::make_mut(&mut corrected).properties = draft.inputs.value(),
                CallResult::Undecided => {}
                CallResult::Failed(message) => return Err(format!("{record:?}: {message}")),
            }
            if corrected.properties.as_object().is_none() {
                let (policy, kind) = (&self.policy.name, corrected.properties.kind());
                return Err(format!(
                    "{record:?}: policy '{policy}' set its inputs to {kind}, not an object"
                ));
            }
        }
        Ok(corrected)
    }

    /// Reports what a remediation would change as a violation. Otherwise, making a pack mandatory
    /// would turn off each policy that only remediates.
    fn check_by_correcting(&self, record: &Arc<Record>, found: &mut Findings) {
        let (level, message) = match self.correct(record, found) {
            Err(message) => (Level::Mandatory, message),
            Ok(corrected) if corrected.properties == record.properties => return,
            Ok(corrected) => {
                let [old, new] = [record, &corrected].map(|one| one.properties.as_object());
                let differs = |key: &&String| {
                    old.and_then(|all| all.get(*key)) != new.and_then(|all| all.get(*key))
                };
                let keys = old.into_iter().chain(new).flat_map(|all| all.keys());
                let keys: BTreeSet<_> =
                    keys.filter(differs).map(|key| format!("`{key}`")).collect();
                let keys = Vec::from_iter(keys).join(", ");
                let message =
                    format!("At the level `remediate`, this policy would correct {keys}.");
                (self.setting.level, message)
            }
        };
        (found.violations).push(self.violation(level, message, Some(record)));
    }
}
