//! Work on one resource. What it has begun is written here before each wait, so that the stack
//! can store it however the work ends.

use pulumi_provider::internal::Secrets;
use pulumi_provider::{Error, PartialState, Properties, Result, Severity};

use super::state::{self, Progress};
use super::{Address, Handler};
use crate::api::{ApiError, Operation, Request};
use crate::discovery::Method;

/// The work of one request on one resource.
pub struct Job<'a> {
    pub handler: Handler<'a>,
    pub inputs: &'a Properties,
    /// Empty only until Compute has chosen a name.
    pub address: Option<Address>,
    /// The resource's properties, as far as they are known.
    pub properties: Properties,
    pub progress: Progress,
}

impl<'a> Job<'a> {
    /// Work on a resource that a stack holds.
    pub fn open(
        handler: Handler<'a>,
        id: &str,
        inputs: &'a Properties,
        stored: &Properties,
    ) -> Result<Self> {
        let (properties, progress) = state::open(&handler.kind, stored)?;
        Ok(Job {
            address: Some(Address::parse(&handler.kind, id, &handler.api.config)?),
            handler,
            inputs,
            properties,
            progress,
        })
    }

    pub fn address(&self) -> Result<&Address> {
        let address = self.address.as_ref();
        address.ok_or_else(|| Error::new("Compute did not say what it named the resource"))
    }

    pub fn version(&self) -> &'a str {
        &self.handler.kind.document.version
    }

    /// The outputs to store.
    pub fn outputs(&self) -> Result<Properties> {
        let (properties, progress) = (self.properties.clone(), self.progress.clone());
        state::store(
            &self.handler.kind,
            self.address()?,
            self.inputs,
            properties,
            progress,
        )
    }

    /// An error after which the stack keeps the resource.
    pub fn with_partial_state(&self, error: Error) -> Error {
        let Some(address) = &self.address else {
            return error;
        };
        let outputs = self.outputs().unwrap_or_default();
        error.with_state(PartialState::new(address.id(&self.handler.kind), outputs))
    }

    /// The resource as it is now, if it exists.
    pub async fn fetch(&self) -> Result<Option<Properties>> {
        let kind = &self.handler.kind;
        let path = self.address()?.path(kind.get);
        let found = self.handler.api.get(self.version(), path).await?;
        (found.map(|reply| kind.document.outputs(kind.shape, reply))).transpose()
    }

    pub async fn fetch_existing(&self) -> Result<Properties> {
        self.fetch().await?.ok_or_else(|| self.not_found())
    }

    pub fn not_found(&self) -> Error {
        let path = self.address.iter().map(|it| it.path(self.handler.kind.get));
        Error::new(format!(
            "{} does not exist: run `pulumi refresh`, and `pulumi up` to create it again",
            path.collect::<String>()
        ))
    }

    /// A call of one of the resource's methods, with a new `requestId`.
    pub fn request(&self, method: &'a Method) -> Result<Request<'a>> {
        let address = self.address()?;
        let mut request = Request::new(&method.http_method, self.version(), address.path(method));
        // A few methods are on the collection, and take the resource's name in the query.
        let own = self.handler.kind.get.variables().last();
        if let Some(name) = own.filter(|name| method.takes(name)) {
            request.with(&name, address.name());
        }
        if method.takes("requestId") {
            request.with("requestId", new_request_id());
        }
        Ok(request)
    }

    /// Sends a request, and waits for its operation.
    pub async fn run(&mut self, request: &Request<'_>) -> Result<(), ApiError> {
        let operation = self.handler.api.begin(request).await?;
        self.finish(operation).await?.outcome()
    }

    pub async fn run_all(&mut self, requests: &[Request<'_>]) -> Result<(), ApiError> {
        for request in requests {
            self.run(request).await?;
        }
        Ok(())
    }

    pub async fn finish(&mut self, operation: Operation) -> Result<Operation, ApiError> {
        self.progress.operation = Some(operation.path().to_owned());
        let done = self.handler.api.finish(self.version(), operation).await?;
        self.progress.operation = None;
        for warning in done.warnings() {
            self.warn(warning).await;
        }
        Ok(done)
    }

    /// The operation of an earlier run, if it is still running.
    pub async fn running_operation(&mut self) -> Result<Option<Operation>> {
        let Some(path) = &self.progress.operation else {
            return Ok(None);
        };
        match self.handler.api.operation(self.version(), path).await? {
            Some(running) if !running.is_done() => return Ok(Some(running)),
            Some(done) => self.report(&done).await,
            None => {}
        }
        self.progress.operation = None;
        Ok(None)
    }

    /// Waits for the operation of an earlier run. What it did is read from the resource afterwards.
    pub async fn resume(&mut self) -> Result<()> {
        if let Some(running) = self.running_operation().await? {
            let done = self.finish(running).await?;
            self.report(&done).await;
        }
        Ok(())
    }

    async fn report(&self, earlier: &Operation) {
        if let Err(error) = earlier.outcome() {
            self.warn(&format!("in an earlier run, {error}")).await;
        }
    }

    pub async fn warn(&self, message: &str) {
        let message = Secrets::of(self.inputs).redact(message);
        self.handler.context.log(Severity::Warning, message).await;
    }
}

pub fn new_request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
