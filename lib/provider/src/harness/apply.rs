//! Previews and takes a step, and records it as the engine does.

use super::invariants::broken;
use super::plan::Plan;
use super::sent;
use super::subject::{Record, Step, Subject};
use crate::{Context, Properties, Provider, Result};

impl<P: Provider> Subject<P> {
    pub(super) async fn preview_step(
        &mut self,
        context: &Context,
        given: &Properties,
        seed: &[u8],
    ) -> Result<Plan> {
        let plan = self.plan(context, given, seed).await?;
        self.changes = plan.changes.clone();
        self.predicted = match (plan.step, &self.record) {
            (Step::Same, _) => self.state().clone(),
            (Step::Update, Some(old)) => self.update(context, old, &plan.inputs, true).await?,
            _ => self.create(context, &plan.inputs, true).await?.1,
        };
        Ok(plan)
    }

    pub(super) async fn apply(&mut self, context: &Context, plan: Plan) -> Result<Step> {
        let old = self.record.clone().unwrap_or_default();
        let mut inputs = plan.inputs;
        let outcome = match plan.step {
            Step::Same => Ok((old.id.clone(), old.state.clone())),
            Step::Update => (self.update(context, &old, &inputs, false).await)
                .map(|state| (old.id.clone(), state)),
            Step::DeleteThenReplace => {
                self.delete(context, &old).await?;
                self.record = None;
                self.create(context, &inputs, false).await
            }
            Step::Create | Step::Replace => self.create(context, &inputs, false).await,
        };
        let (id, state) = match &outcome {
            Ok(made) => made.clone(),
            Err(error) => {
                let partial = error.state().ok_or_else(|| error.clone())?;
                if plan.step == Step::Update {
                    inputs = old.inputs.clone();
                }
                (partial.id.clone(), sent(&partial.state)?)
            }
        };
        if id.is_empty() {
            return Err(broken("a resource has no id"));
        }
        let failed = outcome.is_err();
        self.record = Some(Record {
            id,
            inputs,
            state,
            failed,
        });
        if plan.step == Step::Replace {
            self.pending_deletes.push(old);
        }
        outcome?;
        self.finish_deletes(context).await?;
        Ok(plan.step)
    }

    pub(super) async fn finish_deletes(&mut self, context: &Context) -> Result<()> {
        while let Some(old) = self.pending_deletes.last() {
            self.delete(context, old).await?;
            self.pending_deletes.pop();
        }
        Ok(())
    }
}
