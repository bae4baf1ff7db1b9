//! Create inserts a resource once, however often the request must be sent.

use pulumi_provider::{
    CreateRequest, CreateResponse, Error, Properties, PropertyPath, Result, Value,
};

use super::job::{Job, new_request_id};
use super::journal::Journal;
use super::plan::Plan;
use super::state::Progress;
use super::{Address, Handler};
use crate::api::{ApiError, Operation, Request};
use crate::discovery::{Route, sdk_name};
use crate::values;

impl Handler<'_> {
    pub async fn create(&self, request: &CreateRequest) -> Result<CreateResponse> {
        let inputs = &request.inputs;
        if request.preview {
            return Ok(CreateResponse::preview(self.predict(inputs)));
        }
        let mut job = Job {
            handler: *self,
            inputs,
            address: Address::named(&self.kind, inputs)?,
            properties: values::revealed(inputs),
            progress: Progress::default(),
        };
        let journal = Journal::new(&self.api.config, &request.target.urn);
        let name = values::text(inputs, "name").unwrap_or_default();
        let interrupted = journal.find(inputs).filter(|entry| entry.name == name);
        job.progress.creating = interrupted.is_some();
        let given = values::text(inputs, "requestId").map(str::to_owned);
        let work = async {
            // Once the name is known to be free, whatever appears under it is ours.
            if interrupted.is_none() && job.address.is_some() && job.fetch().await?.is_some() {
                let id = job.address()?.id(&self.kind);
                return Err(Error::new(format!(
                    "{id} already exists: give the resource another name, or import it. If this \
                     is its replacement, give it the option `deleteBeforeReplace`"
                )));
            }
            let used = interrupted.as_ref().map(|entry| entry.request_id.clone());
            let mut ids = used
                .or(given)
                .into_iter()
                .chain([new_request_id()])
                .peekable();
            while let Some(id) = ids.next() {
                let entry = journal.begin(inputs, &id);
                if let Err(error) = &entry {
                    let message = format!("cannot record this create in case of a crash: {error}");
                    job.warn(&message).await;
                }
                match job.insert(id).await {
                    // An id that was used before may stand for a resource that is gone.
                    Err(_) if !job.progress.creating && ids.peek().is_some() => {}
                    done => return done,
                }
            }
            Ok(())
        };
        let done = self.with_timeout(request.timeout, inputs, work).await;

        // The entry stays while it is the only record of what may exist.
        let is_unrecorded = match (&done, &job.address) {
            (Err(_), _) if !job.progress.creating => false,
            (_, address) => address.is_none() || self.context.is_abandoned(),
        };
        if !is_unrecorded {
            journal.end();
        }
        match done {
            Ok(()) => Ok(CreateResponse::new(
                job.address()?.id(&self.kind),
                job.outputs()?,
            )),
            Err(error) if job.progress.creating => Err(job.with_partial_state(error)),
            Err(error) => Err(error),
        }
    }

    /// Compute rewrites links and fills in objects, so only plain inputs are known beforehand.
    fn predict(&self, inputs: &Properties) -> Properties {
        let kind = &self.kind;
        let outputs = kind.shape.properties.keys().filter(|name| *name != "id");
        let mut state: Properties = outputs.map(|it| (sdk_name(it), Value::Unknown)).collect();
        for (name, value) in inputs.iter().filter(|(name, _)| !name.starts_with("__")) {
            let is_plain = matches!(value.unwrapped(), Value::Bool(_) | Value::Number(_));
            if is_plain || name == "name" || !state.contains_key(name) {
                state.insert(name.clone(), value.clone());
            }
        }
        kind.document
            .mark_secrets(kind.shape, &mut state, Some(inputs));
        state
    }
}

impl<'a> Job<'a> {
    /// Inserts the resource. After a failure, `progress.creating` says whether it may exist.
    pub async fn insert(&mut self, request_id: String) -> Result<()> {
        let request = self.insertion(request_id)?;
        self.progress.creating = true;
        let operation = match self.handler.api.begin(&request).await {
            Ok(operation) => operation,
            Err(error) => return Err(self.refused(error).await),
        };
        let (kind, config) = (self.handler.kind, &self.handler.api.config);
        // An organization's policy has no name until Compute gives it a number.
        let target = |it: &Operation| Address::parse(&kind, &it.target_id, config).ok();
        if kind.is_numbered() {
            self.address = target(&operation);
        }
        let done = self.finish(operation).await?;
        self.address = self.address.take().or_else(|| target(&done));
        if let Err(error) = done.outcome() {
            return Err(self.refused(error).await);
        }
        let Some(properties) = self.fetch().await? else {
            self.progress.creating = false;
            return Err(Error::new(format!(
                "{} is done, and the resource does not exist",
                done.path()
            )));
        };
        self.properties = properties;

        if let Some(labels) = self.missing_labels() {
            let mut plan = Plan::new(kind, self.inputs, Vec::new());
            plan.add(&labels);
            self.change(&plan, self.properties.clone()).await?;
        }
        self.progress = Progress::default();
        Ok(())
    }

    /// Some types take their labels only once they exist.
    pub fn missing_labels(&self) -> Option<PropertyPath> {
        let labels = values::path("labels");
        let is_missing = self.inputs.contains_key("labels")
            && !self.properties.contains_key("labels")
            && matches!(self.handler.kind.route(&labels.0), Route::Setter(..));
        is_missing.then_some(labels)
    }

    /// Works out whether an insert that ended in an error left anything.
    async fn refused(&mut self, error: ApiError) -> Error {
        let is_final = match &error {
            ApiError::Refused { status, .. } => *status < 500,
            ApiError::Failed { .. } | ApiError::Credentials { .. } => true,
            _ => false,
        };
        if error.status() == Some(409) {
            self.progress.creating = false;
        } else if is_final {
            // An earlier copy of the request may have got through, or the operation half worked.
            match self.fetch().await {
                Ok(Some(properties)) => self.properties = properties,
                Ok(None) => self.progress.creating = false,
                Err(_) => self.progress.creating = self.address.is_some(),
            }
        }
        error.into()
    }

    fn insertion(&self, request_id: String) -> Result<Request<'a>> {
        let kind = self.handler.kind;
        let path = Address::scope(&kind, self.inputs)?.path(kind.insert);
        let mut request = Request::new(&kind.insert.http_method, self.version(), path);
        let mut body = Properties::new();
        for (name, value) in values::revealed(self.inputs) {
            if name.starts_with("__") || name == "requestId" || kind.is_scope(&name) {
                continue;
            }
            match kind.parameter(&name) {
                Some(_) => request.with(&name, value.to_json()?),
                None => drop(body.insert(name, value)),
            }
        }
        if kind.insert.takes("requestId") {
            request.with("requestId", request_id);
        }
        request.body = Some(kind.document.to_api(kind.shape, &body)?);
        Ok(request)
    }
}
