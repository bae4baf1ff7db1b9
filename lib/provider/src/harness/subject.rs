//! One resource, and the stack's record of it.

use std::time::Duration;

use serde_json::Value as Json;

use super::invariants::{self, broken};
use super::plan::Plan;
use super::{Harness, IntoProperties};
use crate::typed::lookup;
use crate::{
    Autonaming, Change, Context, Error, Failure, Properties, PropertyPath, Provider, Result, Target,
};

/// What the engine does with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Nothing.
    Same,
    /// Creates it.
    Create,
    /// Changes it in place.
    Update,
    /// Creates another, and then deletes it.
    Replace,
    /// Deletes it, and then creates another.
    DeleteThenReplace,
}

/// What a refresh finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refresh {
    /// The resource is as its inputs ask.
    Same,
    /// The next `up` would change it.
    Drifted,
    /// It no longer exists.
    Gone,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    pub id: String,
    pub inputs: Properties,
    pub state: Properties,
    /// Its last operation failed part of the way, so the next `up` updates it.
    pub failed: bool,
}

/// A resource under test. An operation that fails leaves in its record what the engine would.
pub struct Subject<P> {
    pub(super) harness: Harness<P>,
    pub(super) target: Target,
    pub(super) record: Option<Record>,
    pub(super) ignored: Vec<PropertyPath>,
    pub(super) autonaming: Option<Autonaming>,
    /// Replaced, and not yet deleted.
    pub(super) pending_deletes: Vec<Record>,
    pub(super) timeout: Option<Duration>,
    pub(super) changes: Vec<Change>,
    pub(super) predicted: Properties,
}

static NOTHING: Properties = Properties::new();

impl<P: Provider> Subject<P> {
    pub(super) fn new(harness: Harness<P>, target: Target) -> Subject<P> {
        Subject {
            harness,
            target,
            record: None,
            ignored: Vec::new(),
            autonaming: None,
            pending_deletes: Vec::new(),
            timeout: None,
            changes: Vec::new(),
            predicted: Properties::new(),
        }
    }

    /// Sets the option `ignoreChanges`. As in the engine, text that is not a path is ignored.
    pub fn ignore_changes<'a>(&mut self, paths: impl IntoIterator<Item = &'a str>) {
        self.ignored = paths.into_iter().flat_map(str::parse).collect();
    }

    /// Sets the option `customTimeouts`, for every operation.
    pub fn timeout(&mut self, limit: impl Into<Option<Duration>>) {
        self.timeout = limit.into();
    }

    /// Sets what the stack's `pulumi:autonaming` asks for.
    pub fn autonaming(&mut self, autonaming: Autonaming) {
        self.autonaming = Some(autonaming);
    }

    /// Puts a record in the stack, such as one that an earlier release of the provider wrote.
    pub fn restore(
        &mut self,
        id: &str,
        inputs: impl IntoProperties,
        state: impl IntoProperties,
    ) -> Result<()> {
        self.record = Some(Record {
            id: id.to_owned(),
            inputs: inputs.into_properties()?,
            state: state.into_properties()?,
            failed: false,
        });
        Ok(())
    }

    /// Whether the stack has the resource.
    pub fn exists(&self) -> bool {
        self.record.is_some()
    }

    /// Its id, or empty.
    pub fn id(&self) -> &str {
        self.record.as_ref().map_or("", |record| &record.id)
    }

    /// Its stored inputs.
    pub fn inputs(&self) -> &Properties {
        self.record
            .as_ref()
            .map_or(&NOTHING, |record| &record.inputs)
    }

    /// Its stored state.
    pub fn state(&self) -> &Properties {
        self.record
            .as_ref()
            .map_or(&NOTHING, |record| &record.state)
    }

    /// The part of its state at a path such as `rules[0].port`, with secrets revealed, or null.
    pub fn output(&self, path: &str) -> Json {
        let value = path
            .parse()
            .ok()
            .and_then(|path| lookup(self.state(), &path));
        let json = value.and_then(|value| value.clone().revealed().to_json().ok());
        json.unwrap_or_default()
    }

    /// The changes that the last preview, `up` or refresh found.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The state that the last preview, or the one before the last `up`, predicted.
    pub fn predicted(&self) -> &Properties {
        &self.predicted
    }

    /// What the provider's check finds wrong with these inputs.
    pub async fn check(&self, inputs: impl IntoProperties) -> Result<Vec<Failure>> {
        let (context, seed) = (self.harness.context(), self.harness.seed());
        let checked = self.check_against(
            &context,
            self.record.as_ref(),
            inputs.into_properties()?,
            &seed,
        );
        Ok(checked.await?.failures)
    }

    /// Previews these inputs, which may hold unknowns.
    pub async fn preview(&mut self, inputs: impl IntoProperties) -> Result<Step> {
        let (context, seed) = (self.harness.context(), self.harness.seed());
        Ok(self
            .preview_step(&context, &inputs.into_properties()?, &seed)
            .await?
            .step)
    }

    /// Previews these inputs, applies them, and checks [the rules](super).
    pub async fn up(&mut self, inputs: impl IntoProperties) -> Result<Step> {
        let given = inputs.into_properties()?;
        let (context, seed) = (self.harness.context(), self.harness.seed());
        let logged = self.harness.logs().len();
        let applied = match self.preview_step(&context, &given, &seed).await {
            Ok(plan) => self.apply(&context, plan).await,
            Err(error) => Err(error),
        };
        let sources = [&given, &self.harness.0.config];
        let logs = self
            .harness
            .logs()
            .into_iter()
            .skip(logged)
            .map(|(_, text)| text);
        let messages: Vec<_> = logs
            .chain(applied.as_ref().err().map(Error::to_string))
            .collect();
        invariants::secrets_not_logged(&sources, &messages)?;
        if applied.is_ok() {
            invariants::secrets_kept("the inputs", &sources, self.inputs())?;
        }
        invariants::secrets_kept("the state", &sources, self.state()).or_else(
            |leak| match &applied {
                // A state that the failure left alone is from before these secrets.
                Err(error) if error.state().is_none() => Ok(()),
                _ => Err(leak),
            },
        )?;
        let step = applied?;
        invariants::all_known(self.state())?;
        invariants::preview_agrees(&self.predicted, self.state())?;
        self.expect_no_change(&context, &given, "a second `up`")
            .await?;
        Ok(step)
    }

    /// Reads the resource, and stores what it finds.
    pub async fn refresh(&mut self) -> Result<Refresh> {
        let context = self.harness.context();
        let old = (self.record.clone()).ok_or(Error::new("the resource is not in the stack"))?;
        self.record = self.read(&context, &old).await?;
        let Some(now) = &self.record else {
            return Ok(Refresh::Gone);
        };
        let sources = [&old.inputs, &self.harness.0.config];
        invariants::secrets_kept("the refreshed inputs", &sources, &now.inputs)?;
        invariants::secrets_kept("the refreshed state", &sources, &now.state)?;
        let (drifted, diff) = self.diff_against(&context, now, &old.inputs).await?;
        self.changes = diff.changes.unwrap_or_default();
        Ok(if drifted {
            Refresh::Drifted
        } else {
            Refresh::Same
        })
    }

    /// Imports the resource with this id, and fails unless these inputs would change nothing.
    pub async fn import(&mut self, id: &str, inputs: impl IntoProperties) -> Result<()> {
        let context = self.harness.context();
        let wanted = Record {
            id: id.to_owned(),
            ..Record::default()
        };
        let found = self.read(&context, &wanted).await?;
        self.record = Some(found.ok_or(Error::new(format!("resource `{id}` does not exist")))?);
        // `pulumi import` writes a program from the inputs that it reads.
        self.expect_no_change(&context, self.inputs(), "the imported inputs")
            .await?;
        let given = inputs.into_properties()?;
        let plan = self
            .expect_no_change(&context, &given, "`up` after the import")
            .await?;
        self.apply(&context, plan).await.map(drop)
    }

    /// Deletes the resource, and any that it replaced.
    pub async fn destroy(&mut self) -> Result<()> {
        let context = self.harness.context();
        self.finish_deletes(&context).await?;
        if let Some(record) = &self.record {
            self.delete(&context, record).await?;
        }
        self.record = None;
        Ok(())
    }

    async fn expect_no_change(
        &self,
        context: &Context,
        given: &Properties,
        what: &str,
    ) -> Result<Plan> {
        let plan = self.plan(context, given, &self.harness.seed()).await?;
        let paths: Vec<_> = plan.changes.iter().map(|c| c.path.to_string()).collect();
        match plan.step {
            Step::Same => Ok(plan),
            step => Err(broken(format!(
                "{what} would {step:?} it, because of {paths:?}"
            ))),
        }
    }
}
