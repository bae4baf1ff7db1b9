//! Update: finishes what an earlier run began, and works out which paths to change.

use std::collections::BTreeSet;

use pulumi_provider::{
    Properties, PropertyPath, Result, Segment, UpdateRequest, UpdateResponse, Value,
};

use super::Site;
use super::diff::compare;
use super::job::{Job, new_request_id};
use super::state::Progress;
use crate::discovery::{Kind, Route, is_fingerprint, sdk_name};
use crate::knowledge::Fact;
use crate::values;

impl Site<'_> {
    pub async fn update(&self, request: &UpdateRequest) -> Result<UpdateResponse> {
        let (kind, inputs) = (&self.kind, &request.inputs);
        let mut job = Job::open(*self, &request.id, inputs, &request.old_state)?;
        let (old, ignored) = (&request.old_inputs, &request.ignore_changes);
        let changes = compare(kind, old, inputs, &job.properties, ignored).changes;
        let paths = changes.iter().map(|it| unit(kind, inputs, &it.path));
        let mut paths = Vec::from_iter(
            paths
                .chain(job.progress.unsettled())
                .collect::<BTreeSet<_>>(),
        );
        if request.preview {
            return Ok(UpdateResponse::new(predict(job, &paths)?));
        }

        // After a failure the program may go back to its old inputs, and then no diff shows these.
        job.progress.unsettled = paths.iter().map(ToString::to_string).collect();
        let was_creating = job.progress.creating;
        let work = async {
            job.resume().await?;
            match job.fetch().await? {
                None if was_creating => job.insert(new_request_id()).await,
                None => Err(job.gone()),
                Some(now) => {
                    if was_creating {
                        job.properties = now.clone();
                        paths.extend(job.missing_labels());
                    }
                    job.change(paths, now).await
                }
            }
        };
        let mut secrets = old.clone();
        secrets.insert(String::new(), inputs.clone().into());
        match self.bounded(request.timeout, &secrets, work).await {
            Ok(()) => {
                job.progress = Progress::default();
                Ok(UpdateResponse::new(job.outputs()?))
            }
            Err(error) => {
                job.progress.creating = was_creating;
                Err(job.keeping(error))
            }
        }
    }
}

/// The path at which a change is sent. A list goes whole, and so does an object that is removed.
fn unit(kind: &Kind, inputs: &Properties, changed: &PropertyPath) -> PropertyPath {
    let keys = changed
        .0
        .iter()
        .take_while(|it| matches!(it, Segment::Key(_)));
    let mut path: Vec<_> = keys.cloned().collect();
    let shapes = kind.shapes(&path);
    let is_map = |depth: usize| {
        shapes
            .get(depth - 1)
            .is_some_and(|it| it.additional_properties.is_some())
    };
    let by_entry = kind.shape.is(&Fact::OnePathAtATime);
    let depth = (1..path.len()).find(|&depth| {
        let above = &path[..depth];
        let is_entry = depth > 1 && is_map(depth - 1);
        let is_removed = values::at(inputs, above).is_none() && !is_map(depth);
        by_entry && is_entry || is_removed && matches!(kind.route(above), Route::Update(_))
    });
    path.truncate(depth.unwrap_or(path.len()));
    PropertyPath(path)
}

/// What an update leaves alone stays known, so that nothing that refers to it seems to change.
fn predict(mut job: Job, paths: &[PropertyPath]) -> Result<Properties> {
    let kind = job.site.kind;
    let is_creating = job.progress.creating;
    for (api, shape) in &kind.shape.properties {
        let name = sdk_name(api);
        let is_changed = paths.iter().any(|path| values::is_under(&path.0, &name));
        let is_status = shape.kind != "string" || !shape.choices.is_empty() || is_fingerprint(api);
        let may_move = shape.is(&Fact::Derived) || !shape.is_input(api) && is_status;
        if is_creating && name != "name" || is_changed || may_move {
            job.properties.insert(name, Value::Unknown);
        }
    }
    // With this, what refers to a resource whose create was interrupted does not seem to change.
    if is_creating {
        let link = job.address()?.id(&kind);
        job.properties.insert("selfLink".into(), link.into());
    }
    job.progress = Progress::default();
    job.outputs()
}
