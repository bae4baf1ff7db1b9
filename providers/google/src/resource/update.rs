//! Update refuses what it cannot do, finishes what an earlier run began, and makes a plan.

use pulumi_provider::internal::conceal;
use pulumi_provider::{Change, Error, Properties, Result, UpdateRequest, UpdateResponse, Value};

use super::compare::compare;
use super::job::{Job, new_request_id};
use super::plan::Plan;
use super::state::Progress;
use super::{Handler, keeps_name, sharing};
use crate::discovery::{is_fingerprint, sdk_name};
use crate::knowledge::Fact;
use crate::values;

impl<'a> Handler<'a> {
    pub async fn update(&self, request: &'a UpdateRequest) -> Result<UpdateResponse> {
        let (old, inputs) = (&request.old_inputs, &request.inputs);
        let mut job = Job::open(*self, &request.id, inputs, &request.old_state)?;
        let mut plan = plan(&job, request, old, inputs)?;
        if plan.may_restart {
            job.warn("this update may restart the instance").await;
        }
        if request.preview {
            return Ok(UpdateResponse::new(predict(job, &plan)?));
        }

        let was_creating = job.progress.creating;
        let work = async {
            if (plan.paths.iter()).any(|path| sharing::path().covers(path)) {
                plan = plan_by_number(&job, request).await?;
            }
            job.progress.begin(&plan.paths, &self.kind, inputs);
            job.resume().await?;
            match job.fetch().await? {
                // Another insert would give it another number, and an update cannot change an id.
                None if was_creating && !self.kind.is_numbered() => {
                    job.insert(new_request_id()).await
                }
                None => Err(job.not_found()),
                Some(now) => {
                    if was_creating {
                        job.properties = now.clone();
                        plan.paths.extend(job.missing_labels());
                    }
                    job.change(&plan, now).await
                }
            }
        };
        let mut secrets = old.clone();
        secrets.insert(String::new(), inputs.clone().into());
        match self.with_timeout(request.timeout, &secrets, work).await {
            Ok(()) => {
                job.progress = Progress::default();
                Ok(UpdateResponse::new(job.outputs()?))
            }
            Err(error) => {
                job.progress.creating = was_creating;
                Err(job.with_partial_state(error))
            }
        }
    }
}

fn plan<'a>(
    job: &Job<'a>,
    request: &UpdateRequest,
    old: &Properties,
    new: &Properties,
) -> Result<Plan<'a>> {
    let kind = job.handler.kind;
    let found = compare(&kind, old, new, &job.properties, &request.ignore_changes);
    if !found.refused.is_empty() {
        return Err(refusal(job, request, found.refused));
    }
    let earlier = [old].into_iter().chain(&job.progress.attempted);
    let mut plan = Plan::new(kind, new, earlier.map(values::revealed).collect());
    // State from an earlier release may list a path that no method changes.
    let unfinished = (job.progress.unfinished()).filter(|path| kind.route(&path.0).is_in_place());
    for path in found
        .changes
        .into_iter()
        .map(|it| it.path)
        .chain(unfinished)
    {
        plan.add(&path);
    }
    Ok(plan)
}

/// Plans again, from the projects that the resource was last seen to be shared with to the numbers
/// of those that the program names.
async fn plan_by_number<'a>(job: &Job<'a>, request: &UpdateRequest) -> Result<Plan<'a>> {
    let (mut old, mut new) = (
        values::revealed(&request.old_inputs),
        request.inputs.clone(),
    );
    values::put(
        &mut old,
        &sharing::path().0,
        sharing::projects(&job.properties),
    );
    sharing::use_numbers(job.handler.api, &mut new).await?;
    plan(job, request, &old, &new)
}

/// The error for changes that no known method makes. It comes from Update and not from Diff, which
/// the engine also calls in a refresh, and whose answer the option `replaceOnChanges` overrides.
fn refusal(job: &Job, request: &UpdateRequest, changes: Vec<Change>) -> Error {
    let (old, new) = (&request.old_inputs, &request.inputs);
    let paths = conceal(changes, old, new).into_iter();
    let paths = Vec::from_iter(paths.map(|it| format!("`{}`", it.path))).join(", ");
    // With `--replace` the engine does not call Diff, so it cannot learn this from us.
    let first = match keeps_name(&job.handler.kind, old, new) {
        true => "give it the option `deleteBeforeReplace`, since its name stays, and ",
        false => "",
    };
    Error::new(format!(
        "this provider knows no way to make this change to {paths} in place, and replacing the \
         resource would lose what it holds. Undo the change, or list it in the option \
         `ignoreChanges`. To replace the resource, {first}run `pulumi up --replace '{}'`",
        request.target.urn
    ))
}

/// What an update leaves alone stays known, so that nothing that refers to it seems to change.
fn predict(mut job: Job, plan: &Plan) -> Result<Properties> {
    let kind = job.handler.kind;
    let is_creating = job.progress.creating;
    for (api, shape) in &kind.shape.properties {
        let name = sdk_name(api);
        let is_status = shape.kind != "string" || !shape.choices.is_empty() || is_fingerprint(api);
        let may_move = shape.is(&Fact::Derived) || !shape.is_input(api) && is_status;
        if is_creating && name != "name" || may_move {
            job.properties.insert(name, Value::Unknown);
        }
    }
    for path in &plan.paths {
        values::put(&mut job.properties, &path.0[..1], Some(Value::Unknown));
    }
    // With this, what refers to a resource whose create was interrupted does not seem to change.
    if is_creating {
        let link = job.address()?.id(&kind);
        job.properties.insert("selfLink".into(), link.into());
    }
    job.progress = Progress::default();
    job.outputs()
}
