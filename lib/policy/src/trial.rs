//! Runs a pack in a unit test.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use pulumi::{Map, Resource, ResourceType, Value};
use pulumi_view::Property;
use pulumi_view::internal::{AccessLog, Missing};
use serde::Serialize;
use serde_json::Value as Json;

use crate::analyzer::Analyzer;
use crate::context::StackInfo;
use crate::subject::Record;
use crate::{Level, Pack, PackError, Sample, Stack, Violation};

/// A `Trial` is a pack with its configuration, to apply to [`Sample`]s with no engine.
///
/// It starts as an update of the stack `organization/project/stack`.
#[derive(Clone)]
#[must_use]
pub struct Trial {
    pack: Pack,
    info: StackInfo,
    stack_config: Vec<(String, Value)>,
    levels: Map<Level>,
    configs: Map<Result<Json, String>>,
}

impl Trial {
    pub(crate) fn new(pack: Pack) -> Trial {
        let info = StackInfo {
            organization: "organization".into(),
            project: "project".into(),
            name: "stack".into(),
            ..StackInfo::default()
        };
        Trial {
            pack,
            info,
            stack_config: Vec::new(),
            levels: Map::new(),
            configs: Map::new(),
        }
    }

    /// Configures a policy, with `serde_json::json!({ … })` or a struct. It is read as the
    /// policy's own type; only the engine checks the rest of that type's schema.
    pub fn config(mut self, policy: &str, config: impl Serialize) -> Trial {
        let config = pulumi::internal::inspect::to_json(&config).map_err(|error| error.to_string());
        self.configs.insert(policy.into(), config);
        self
    }

    /// Changes the level of a policy, or of `all` that are not given one of their own here.
    pub fn level(mut self, policy: &str, level: Level) -> Trial {
        self.levels.insert(policy.into(), level);
        self
    }

    /// Makes it a preview.
    pub fn preview(mut self) -> Trial {
        self.info.preview = true;
        self
    }

    /// Names the stack.
    pub fn stack(mut self, organization: &str, project: &str, name: &str) -> Trial {
        let info = &mut self.info;
        (info.organization, info.project) = (organization.into(), project.into());
        info.name = name.into();
        self
    }

    /// Gives the stack a tag.
    pub fn stack_tag(mut self, name: &str, value: &str) -> Trial {
        self.info.tags.insert(name.into(), value.into());
        self
    }

    /// Gives the stack a configuration value. A key with no namespace is the project's.
    pub fn stack_config(mut self, key: &str, value: &str) -> Trial {
        self.stack_config.push((key.into(), value.into()));
        self
    }

    /// Works like [`stack_config`](Self::stack_config), for a secret.
    pub fn secret_stack_config(mut self, key: &str, value: &str) -> Trial {
        let value = Value::from(value).into_secret();
        self.stack_config.push((key.into(), value));
        self
    }

    /// Does to one resource what the engine does: all remediations, and then all checks.
    ///
    /// # Errors
    /// If the pack or its configuration is invalid, or a remediation fails.
    pub fn check<R>(&self, sample: &Sample<R>) -> Result<Verdict<R>, PackError> {
        let (analyzer, mut record) = (self.analyzer()?, sample.record.clone());
        let mut found = analyzer.remediate(Arc::new(record.clone()))?;
        if let Some((_, inputs)) = found.corrections.last() {
            record.properties = Arc::clone(inputs);
        }
        let record = Arc::new(record);
        found.violations.extend(analyzer.check(&record).violations);
        Ok(Verdict {
            violations: found.violations,
            remediated_by: Vec::from_iter(found.corrections.into_iter().map(|(policy, _)| policy)),
            record,
            of: PhantomData,
        })
    }

    /// Runs the checks of the stack on these resources.
    ///
    /// # Errors
    /// If the pack or its configuration is invalid.
    pub fn check_stack<R>(&self, samples: &[Sample<R>]) -> Result<Vec<Violation>, PackError> {
        let records = samples.iter().map(Sample::deployed).collect();
        Ok(self.analyzer()?.check_stack(records).violations)
    }

    fn analyzer(&self) -> Result<Analyzer, PackError> {
        let levels = self.levels.keys().filter(|name| *name != "all");
        for name in levels.chain(self.configs.keys()) {
            if !self.pack.policies.iter().any(|policy| policy.name == *name) {
                return Err(PackError(format!("the pack has no policy {name:?}")));
            }
            if let Some(Err(reason)) = self.configs.get(name) {
                return Err(PackError(format!(
                    "policy {name:?} is given no JSON: {reason}"
                )));
            }
        }
        let entry = |(key, value): &(String, Value)| (self.info.full_key(key), value.clone());
        let info = StackInfo {
            config: Arc::new(Value::Object(self.stack_config.iter().map(entry).collect())),
            ..self.info.clone()
        };
        let mut analyzer = Analyzer::new(self.pack.clone(), Stack::new(info))?;
        analyzer.configure(|name| {
            let level = self.levels.get(name).or(self.levels.get("all"));
            let config = self.configs.get(name).cloned();
            (level.copied(), config.and_then(Result::ok))
        })?;
        Ok(analyzer)
    }
}

impl fmt::Debug for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Trial({:?})", self.pack.name)
    }
}

/// A `Verdict` is the result of applying a pack to a resource of type `R`.
pub struct Verdict<R = Resource> {
    violations: Vec<Violation>,
    remediated_by: Vec<String>,
    record: Arc<Record>,
    of: PhantomData<fn() -> R>,
}

impl<R> Verdict<R> {
    /// Returns the violations, with those that say that a policy failed or could not run.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// Returns whether the engine would refuse the resource.
    pub fn is_refused(&self) -> bool {
        (self.violations.iter()).any(|violation| violation.level == Level::Mandatory)
    }

    /// Returns the names of the policies that changed its inputs, in order.
    pub fn remediated_by(&self) -> &[String] {
        &self.remediated_by
    }

    /// Returns its inputs, after any remediations.
    pub fn inputs(&self) -> Property<R::Inputs>
    where
        R: ResourceType,
    {
        let inputs = (self.record).document("inputs", Missing::Absent, &AccessLog::default());
        inputs.root()
    }
}

impl<R> fmt::Debug for Verdict<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut verdict = f.debug_struct("Verdict");
        verdict.field("violations", &self.violations);
        verdict.field("remediated_by", &self.remediated_by).finish()
    }
}
