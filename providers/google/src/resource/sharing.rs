//! The projects that a resource is shared with. Compute takes their ids, but keeps only their
//! numbers, and finds an entry to remove only by its number.

use pulumi_provider::{Error, Properties, PropertyPath, Result, Segment, Value};

use crate::api::Api;
use crate::values;

const PROJECT_MAP: &str = "shareSettings.projectMap";

pub fn path() -> PropertyPath {
    let keys = PROJECT_MAP.split('.');
    PropertyPath(keys.map(|key| Segment::Key(key.into())).collect())
}

/// The projects in a resource's properties.
pub fn projects(properties: &Properties) -> Option<Value> {
    values::at(properties, &path().0)
        .cloned()
        .map(Value::revealed)
}

fn projects_mut(inputs: &mut Properties) -> Option<&mut Properties> {
    (PROJECT_MAP.split('.')).try_fold(inputs, |fields, key| {
        values::fields_mut(fields.get_mut(key)?)
    })
}

/// Rewrites inputs to name each of those projects by its number.
pub async fn use_numbers(api: &Api, inputs: &mut Properties) -> Result<()> {
    let Some(projects) = projects_mut(inputs) else {
        return Ok(());
    };
    let mut ids = Vec::from_iter(projects.keys().cloned());
    ids.retain(|key| key.parse::<u64>().is_err());
    for id in ids {
        let number = api.project_number(&id).await.map_err(|error| {
            Error::new(format!(
                "cannot look up the number of a project in `{PROJECT_MAP}`, so give its number \
                 instead of its id: {error}"
            ))
        })?;
        let mut entry = Value::from(Properties::from([(
            "project".into(),
            number.as_str().into(),
        )]));
        if projects.remove(&id).is_some_and(|it| it.contains_secret()) {
            entry = entry.into_secret();
        }
        projects.insert(number, entry);
    }
    Ok(())
}
