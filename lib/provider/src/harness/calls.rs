//! The engine's requests for work on a resource.

use super::sent;
use super::subject::{Record, Subject};
use crate::{
    Context, CreateRequest, DeleteRequest, Properties, Provider, ReadRequest, Result, UpdateRequest,
};

impl<P: Provider> Subject<P> {
    pub(super) async fn create(
        &self,
        context: &Context,
        inputs: &Properties,
        preview: bool,
    ) -> Result<(String, Properties)> {
        let mut request = CreateRequest::new(self.target.clone(), inputs.clone());
        (request.preview, request.timeout) = (preview, self.timeout);
        let response = self.harness.provider().create(context, request).await?;
        Ok((response.id, sent(&response.state)?))
    }

    pub(super) async fn update(
        &self,
        context: &Context,
        old: &Record,
        inputs: &Properties,
        preview: bool,
    ) -> Result<Properties> {
        let mut request = UpdateRequest::new(self.target.clone(), &old.id, inputs.clone());
        (request.old_inputs, request.old_state) = (old.inputs.clone(), old.state.clone());
        (request.preview, request.timeout) = (preview, self.timeout);
        request.ignore_changes = self.ignored.clone();
        sent(
            &self
                .harness
                .provider()
                .update(context, request)
                .await?
                .state,
        )
    }

    pub(super) async fn read(&self, context: &Context, old: &Record) -> Result<Option<Record>> {
        let mut request = ReadRequest::new(self.target.clone(), &old.id);
        (request.inputs, request.state) = (old.inputs.clone(), old.state.clone());
        request.timeout = self.timeout;
        let Some(now) = self.harness.provider().read(context, request).await? else {
            return Ok(None);
        };
        Ok(Some(Record {
            id: if now.id.is_empty() {
                old.id.clone()
            } else {
                now.id
            },
            inputs: sent(now.inputs.as_ref().unwrap_or(&old.inputs))?,
            state: sent(&now.state)?,
            failed: false,
        }))
    }

    pub(super) async fn delete(&self, context: &Context, old: &Record) -> Result<()> {
        let mut request = DeleteRequest::new(self.target.clone(), &old.id);
        (request.inputs, request.state) = (old.inputs.clone(), old.state.clone());
        request.timeout = self.timeout;
        self.harness.provider().delete(context, request).await
    }
}
