//! Diff tells the engine what new inputs change, and whether that needs a new resource.

use std::collections::BTreeSet;

use pulumi_provider::internal::conceal;
use pulumi_provider::{Change, ChangeKind, DiffRequest, DiffResponse, Result, Severity};

use super::compare::compare;
use super::journal::Journal;
use super::{Address, Handler, keeps_name, state};
use crate::values;

impl Handler<'_> {
    pub async fn diff(&self, request: &DiffRequest) -> Result<DiffResponse> {
        let (kind, old, new) = (&self.kind, &request.old_inputs, &request.inputs);
        let (state, progress) = state::open(kind, &request.old_state)?;
        if let Ok(address) = Address::parse(kind, &request.id, &self.api.config) {
            Journal::new(&self.api.config, &request.target.urn).forget(address.name());
        }
        let found = compare(kind, old, new, &state, &request.ignore_changes);
        if !found.unmentioned.is_empty() {
            let paths: BTreeSet<_> = found.unmentioned.iter().map(ToString::to_string).collect();
            let paths = Vec::from_iter(paths).join(", ");
            let message = format!("imported, not in the program, and left as they are: {paths}");
            self.context.log(Severity::Debug, message).await;
        }

        let mut changes = found.changes;
        // An update stores as a secret what has become one, and finishes an interrupted update.
        let mut concealed = state.clone();
        kind.document
            .mark_secrets(kind.shape, &mut concealed, Some(new));
        let now_secret = concealed
            .iter()
            .filter(|(name, value)| value.contains_secret() && !state[*name].contains_secret());
        for path in (now_secret.map(|(name, _)| values::path(name))).chain(progress.unfinished()) {
            if changes.iter().all(|change| change.path != path) {
                changes.push(Change::new(path, ChangeKind::Update));
            }
        }
        let mut changes = conceal(changes, old, new);
        // Of the changes that now share a path, one that replaces must be the one that stays.
        changes.sort_by(|a, b| (&a.path, b.replace).cmp(&(&b.path, a.replace)));
        changes.dedup_by(|a, b| a.path == b.path);

        let mut response = DiffResponse::new(changes);
        response.delete_before_replace = keeps_name(kind, old, new);
        Ok(response)
    }
}
