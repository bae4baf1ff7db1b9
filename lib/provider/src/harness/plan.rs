//! Chooses a step as the engine does.

use super::subject::{Record, Step, Subject};
use super::{refuse, sent};
use crate::{
    Change, CheckRequest, CheckResponse, Context, DiffRequest, DiffResponse, Properties, Provider,
    Result, Segment, Value,
};

pub struct Plan {
    pub step: Step,
    /// The inputs that the provider's check returned.
    pub inputs: Properties,
    pub changes: Vec<Change>,
}

impl<P: Provider> Subject<P> {
    pub(super) async fn check_against(
        &self,
        context: &Context,
        old: Option<&Record>,
        inputs: Properties,
        seed: &[u8],
    ) -> Result<CheckResponse> {
        let mut request = CheckRequest::new(self.target.clone(), inputs);
        request.old_inputs = old.map(|old| old.inputs.clone()).unwrap_or_default();
        request.random_seed = seed.to_vec();
        request.autonaming = self.autonaming.clone();
        self.harness.provider().check(context, request).await
    }

    pub(super) async fn diff_against(
        &self,
        context: &Context,
        old: &Record,
        inputs: &Properties,
    ) -> Result<(bool, DiffResponse)> {
        let mut request = DiffRequest::new(self.target.clone(), old.inputs.clone(), inputs.clone());
        request.id = old.id.clone();
        request.old_state = old.state.clone();
        request.ignore_changes = self.ignored.clone();
        let diff = self.harness.provider().diff(context, request).await?;
        let differs = (diff.changes.as_ref()).map_or(old.inputs != *inputs, |all| !all.is_empty());
        Ok((differs, diff))
    }

    pub(super) async fn plan(
        &self,
        context: &Context,
        given: &Properties,
        seed: &[u8],
    ) -> Result<Plan> {
        let checked = async |old, inputs| {
            let response = self.check_against(context, old, inputs, seed).await?;
            refuse(&response.failures)?;
            sent(&response.inputs)
        };
        let Some(old) = &self.record else {
            return Ok(Plan {
                step: Step::Create,
                inputs: checked(None, given.clone()).await?,
                changes: Vec::new(),
            });
        };
        let mut given = given.clone();
        for path in &self.ignored {
            restore(&old.inputs, &mut given, &path.0);
        }
        let mut inputs = checked(Some(old), given.clone()).await?;
        let (differs, diff) = self.diff_against(context, old, &inputs).await?;
        let changes = diff.changes.unwrap_or_default();
        let step = match changes.iter().any(|change| change.replace) {
            true if diff.delete_before_replace => Step::DeleteThenReplace,
            true => Step::Replace,
            false if differs || old.failed => Step::Update,
            false => Step::Same,
        };
        if matches!(step, Step::Replace | Step::DeleteThenReplace) {
            inputs = checked(None, given).await?;
        }
        Ok(Plan {
            step,
            inputs,
            changes,
        })
    }
}

/// Puts the old value back at an ignored path.
fn restore(old: &Properties, new: &mut Properties, path: &[Segment]) {
    let (names, rest): (Vec<String>, _) = match path {
        [Segment::Key(name), rest @ ..] => (vec![name.clone()], rest),
        [Segment::Each, rest @ ..] => (old.keys().chain(new.keys()).cloned().collect(), rest),
        _ => return,
    };
    for name in names {
        match (old.get(&name), new.get_mut(&name)) {
            (Some(old), Some(new)) => restore_value(old, new, rest),
            (Some(old), None) if rest.is_empty() => drop(new.insert(name, old.clone())),
            (None, Some(_)) if rest.is_empty() => drop(new.remove(&name)),
            _ => {}
        }
    }
}

fn restore_value(old: &Value, new: &mut Value, path: &[Segment]) {
    match (old.unwrapped(), new, path) {
        (_, new, []) => *new = old.clone(),
        (_, Value::Secret(new), _) => restore_value(old, new, path),
        (Value::Object(old), Value::Object(new), _) => restore(old, new, path),
        (Value::List(old), Value::List(new), [step, rest @ ..]) => {
            for (at, (old, new)) in old.iter().zip(new).enumerate() {
                if [Segment::Each, Segment::Index(at)].contains(step) {
                    restore_value(old, new, rest);
                }
            }
        }
        _ => {}
    }
}
