//! Read, for a refresh, an import or a `get`; and Delete.

use pulumi_provider::internal::Secrets;
use pulumi_provider::{DeleteRequest, Error, ReadRequest, ReadResponse, Result};

use super::job::Job;
use super::journal::Journal;
use super::{Handler, IMPORTED, drift, sharing};
use crate::api::ApiError;

impl Handler<'_> {
    pub async fn read(&self, request: &ReadRequest) -> Result<Option<ReadResponse>> {
        let kind = &self.kind;
        let mut job = Job::open(*self, &request.id, &request.inputs, &request.state)?;
        let address = job.address()?.clone();
        Journal::new(&self.api.config, &request.target.urn).forget(address.name());
        let mut given = request.inputs.clone();
        let work = async {
            match job.running_operation().await? {
                Some(running) => Ok(Err(running)),
                None => {
                    let now = job.fetch().await?;
                    let before = sharing::projects(&job.properties);
                    if now
                        .as_ref()
                        .is_some_and(|now| sharing::projects(now) != before)
                    {
                        sharing::use_numbers(self.api, &mut given).await?;
                    }
                    Ok(Ok(now))
                }
            }
        };
        let now = match self
            .with_timeout(request.timeout, &request.inputs, work)
            .await?
        {
            Ok(Some(now)) => now,
            Ok(None) => return Ok(None),
            // The engine shows this as a warning, and the next `up` waits for the operation.
            Err(running) => {
                let message = format!("the operation {} is still running", running.path());
                return Err(job.with_partial_state(Error::new(message)));
            }
        };

        let mut inputs = if request.inputs.is_empty() {
            let mut inputs = drift::settable(kind, &now);
            inputs.extend(address.inputs(kind));
            inputs.insert(IMPORTED.into(), true.into());
            inputs
        } else if job.progress.creating {
            // There is no earlier reading to compare with.
            request.inputs.clone()
        } else {
            drift::updated_inputs(kind, &given, &job.properties, &now)
        };
        kind.document.mark_secrets(kind.shape, &mut inputs, None);
        if inputs != request.inputs {
            Secrets::of(&request.inputs).taint(&mut inputs);
        }
        job.properties = now;
        job.progress.creating = false;
        let id = match request.inputs.is_empty() {
            true => address.id(kind),
            false => request.id.clone(),
        };
        Ok(Some(
            ReadResponse::new(id, job.outputs()?).with_inputs(inputs),
        ))
    }

    pub async fn delete(&self, request: &DeleteRequest) -> Result<()> {
        let mut job = Job::open(*self, &request.id, &request.inputs, &request.state)?;
        Journal::new(&self.api.config, &request.target.urn).forget(job.address()?.name());
        let Some(method) = self.kind.method("delete") else {
            job.warn("Compute cannot delete this type of resource, so it only leaves the stack")
                .await;
            return Ok(());
        };
        let work = async {
            job.resume().await?;
            let mut call = job.request(method)?;
            call.body = method.request.as_ref().map(|_| serde_json::json!({}));
            match job.run(&call).await {
                Ok(()) => Ok(()),
                // A 404 may also be about the operation, so only the resource's absence counts.
                Err(
                    ApiError::Refused { status: 404, .. } | ApiError::Failed { status: 404, .. },
                ) if job.fetch().await?.is_none() => Ok(()),
                Err(error) => Err(error.into()),
            }
        };
        self.with_timeout(request.timeout, &request.inputs, work)
            .await
    }
}
