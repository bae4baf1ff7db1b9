//! Carries out the plan of an update, and then looks for each change in the resource.

use backon::BackoffBuilder;
use pulumi_provider::{Error, Properties, PropertyPath, Result, Segment, Value};

use super::compare::{is_blank, same};
use super::drift;
use super::job::Job;
use super::plan::Plan;
use crate::values;

impl<'a> Job<'a> {
    /// Changes a resource that is now as given.
    pub async fn change(&mut self, plan: &Plan<'a>, mut now: Properties) -> Result<()> {
        let before = now.clone();
        for step in plan.steps() {
            let mut pauses = self.handler.api.pauses().build();
            loop {
                let requests = self.requests(plan, &step, &now)?;
                if requests.is_empty() {
                    break;
                }
                let done = self.run_all(&requests).await;
                let is_stale = done.as_ref().is_err_and(|it| it.status() == Some(412));
                match pauses.next().filter(|_| is_stale) {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => done?,
                }
                now = self.fetch_existing().await?;
                if !is_stale {
                    break;
                }
            }
        }

        let ignored: Vec<_> = (plan.paths.iter())
            .filter(|path| was_ignored(plan, path, &before, &now))
            .map(|path| format!("`{}`", PropertyPath(path.0[..1].into())))
            .collect();
        if !ignored.is_empty() {
            return Err(Error::new(format!(
                "Compute accepted the update and did not change {}: undo the change, or replace \
                 the resource with `pulumi up --replace`",
                ignored.join(", ")
            )));
        }
        // Drift that this update did not undo must be left for a refresh to find.
        let recorded = values::revealed(&self.properties);
        for moved in drift::changed_paths(&plan.kind, &recorded, &before) {
            if !(plan.paths.iter()).any(|it| it.covers(&moved) || moved.covers(it)) {
                values::put(&mut now, &moved.0, values::at(&recorded, &moved.0).cloned());
            }
        }
        self.properties = now;
        Ok(())
    }
}

/// Whether what is at a path is as it was, and not as the inputs ask.
fn was_ignored(plan: &Plan, path: &PropertyPath, before: &Properties, now: &Properties) -> bool {
    let seen = values::at(now, &path.0);
    // A field that is cleared may go back to a default. An item or a map's entry just goes.
    let parent = plan.kind.shapes(&path.0[..path.0.len() - 1]).pop();
    let has_no_default = plan.kind.list(&path.0).is_some()
        || parent.is_some_and(|it| it.additional_properties.is_some());
    values::at(before, &path.0) == seen
        && match plan.target(path, now) {
            Some(wanted) => lacks(plan, path, &wanted, seen),
            None => has_no_default && seen.is_some_and(|it| !is_blank(it)),
        }
}

fn lacks(plan: &Plan, path: &PropertyPath, wanted: &Value, seen: Option<&Value>) -> bool {
    match (wanted, seen) {
        _ if plan.kind.is_write_only(&path.0) => false,
        (Value::Object(wanted), Some(Value::Object(seen))) => wanted.iter().any(|(key, it)| {
            lacks(
                plan,
                &path.join(Segment::Key(key.clone())),
                it,
                seen.get(key),
            )
        }),
        (Value::List(wanted), Some(Value::List(seen))) => {
            let each = path.join(Segment::Each);
            let is_missing = |it| seen.iter().all(|seen| lacks(plan, &each, it, Some(seen)));
            wanted.len() != seen.len() || wanted.iter().any(is_missing)
        }
        (Value::String(wanted), Some(Value::String(seen))) if wanted.eq_ignore_ascii_case(seen) => {
            false
        }
        (wanted, Some(seen)) => !same(&path.0, wanted, seen, plan.project()),
        (wanted, None) => !is_blank(wanted),
    }
}
