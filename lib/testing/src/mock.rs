//! Calls the mocks, and reads their answers.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use pulumi::internal::Registration;
use pulumi::{Resource, ResourceType, Result, Type, Value};
use pulumi_value::Properties;
use pulumi_view::internal::{AccessLog, Document, Missing, lock};
use pulumi_view::{Editable, Property};

type Code<T> = Arc<dyn Fn(&T) -> Result<()> + Send + Sync>;
type Existence = Arc<dyn Fn(&str) -> Result<bool> + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Mocks {
    pub resources: Vec<ResourceMock>,
    pub calls: Vec<CallMock>,
    pub existence: BTreeMap<String, Existence>,
    pub stacks: BTreeMap<String, Properties>,
}

#[derive(Clone)]
pub(crate) struct ResourceMock {
    /// The type that it mocks, or `None` for every type.
    pub token: Option<String>,
    pub code: Code<MockResource>,
}

#[derive(Clone)]
pub(crate) struct CallMock {
    pub token: String,
    /// The arguments that a call must have.
    pub arguments: Properties,
    /// Whether the result travels as the reply's only property.
    pub scalar: bool,
    pub code: Code<MockCall>,
}

/// `Exchange` holds what a provider is asked, and what it answers.
struct Exchange {
    token: String,
    preview: bool,
    request: Arc<Document>,
    response: Arc<Document>,
    /// A log for each, since what a provider answers is not secret just because it read a secret.
    accesses: [AccessLog; 2],
}

impl Exchange {
    fn new(token: &str, preview: bool, parts: [(String, Value); 2]) -> Exchange {
        let [(request, reads), (response, writes)] = parts.map(|(title, value)| {
            let accesses = AccessLog::default();
            let document = Document::new(title, Arc::new(value), Missing::Absent, &accesses);
            (document, accesses)
        });
        Exchange {
            token: token.into(),
            preview,
            request,
            response,
            accesses: [reads, writes],
        }
    }

    fn finish(&self, outcome: Result<()>) -> Result<Value, String> {
        let [request, response] = &self.accesses;
        match (outcome, response.bad_write()) {
            (Ok(()), None) => Ok(Arc::unwrap_or_clone(self.response.value())),
            (Ok(()), Some(error)) => Err(error.to_string()),
            // A real provider answers a preview with what it can tell from the known inputs.
            (Err(_), _) if request.unknown().is_some() => {
                Ok(Arc::unwrap_or_clone(self.response.value()))
            }
            (Err(error), _) => Err(response.redact(&request.redact(&error.to_string()))),
        }
    }
}

impl Mocks {
    /// Plays a resource's provider. `id` and `outputs` are what it answers if no mock changes them.
    pub fn resource(
        &self,
        resource: &Registration,
        is_read: bool,
        preview: bool,
        (id, outputs): (String, Properties),
    ) -> Result<(String, Properties), String> {
        let Registration { token, name, .. } = resource;
        let part = |what, values| (format!("the {what} of {token} {name:?}"), values);
        let parts = [
            part("inputs", resource.inputs.to_map().into()),
            part("mocked outputs", outputs.into()),
        ];
        let shown = MockResource(
            Arc::new(ResourceRequest {
                exchange: Exchange::new(token, preview, parts),
                name: name.clone(),
                is_read,
                id: Mutex::new(id),
            }),
            PhantomData,
        );
        let outcome = (self.resources.iter())
            .filter(|mock| mock.token.as_ref().is_none_or(|wanted| wanted == token))
            .try_for_each(|mock| (mock.code)(&shown));
        Ok((shown.id(), object(shown.0.exchange.finish(outcome)?)?))
    }

    /// Plays the provider of a function or a method.
    pub fn call(
        &self,
        token: &str,
        given: &Properties,
        preview: bool,
    ) -> Result<Properties, String> {
        let plain = |value: &Value| value.clone().revealed();
        let has =
            |(key, wanted): (&String, &Value)| given.get(key).map(plain) == Some(plain(wanted));
        let matching: Vec<_> = (self.calls.iter())
            .filter(|mock| mock.token == token && mock.arguments.iter().all(has))
            .collect();
        if matching.is_empty() {
            return Err(format!(
                "no mock matches its arguments {given:?}: give one with `Test::function` or \
                 `Test::method`"
            ));
        }
        let scalar = matching.iter().any(|mock| mock.scalar);
        let parts = [
            (format!("the arguments of {token}"), given.clone().into()),
            (format!("the mocked result of {token}"), Value::Null),
        ];
        let shown = MockCall(Arc::new(Exchange::new(token, preview, parts)), PhantomData);
        let outcome = matching.iter().try_for_each(|mock| (mock.code)(&shown));
        match shown.0.finish(outcome)? {
            result if scalar => Ok([("result".to_owned(), result)].into()),
            result => object(result),
        }
    }
}

fn object(response: Value) -> Result<Properties, String> {
    match response {
        Value::Null => Ok(Properties::new()),
        response => pulumi_view::internal::properties(response.into())
            .map_err(|reason| format!("the mock's answer cannot be used: {reason}")),
    }
}

struct ResourceRequest {
    exchange: Exchange,
    name: String,
    is_read: bool,
    id: Mutex<String>,
}

/// A `MockResource` is a resource of type `R` on its way to its provider, which a mock plays.
pub struct MockResource<R = Resource>(Arc<ResourceRequest>, PhantomData<fn() -> R>);

impl<R: ResourceType> MockResource<R> {
    pub(crate) fn cast<U>(&self) -> MockResource<U> {
        MockResource(Arc::clone(&self.0), PhantomData)
    }

    /// Returns its name in the program.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Returns its type's token.
    pub fn token(&self) -> &str {
        &self.0.exchange.token
    }

    /// Returns whether the program reads it, with `get` or `look_up`, and does not manage it.
    pub fn is_read(&self) -> bool {
        self.0.is_read
    }

    /// Returns whether the run is a preview.
    pub fn is_preview(&self) -> bool {
        self.0.exchange.preview
    }

    /// Returns the id that it is read or imported by, or else the one that an update gives it.
    pub fn id(&self) -> String {
        lock(&self.0.id).clone()
    }

    /// Gives it another id. A preview still does not know the id of a new resource.
    pub fn set_id(&self, id: impl Into<String>) {
        *lock(&self.0.id) = id.into();
    }

    /// Returns its inputs, after any transforms.
    ///
    /// A mock that returns the error of reading an unknown input does not fail: the outputs that
    /// it has not set by then stay unknown.
    pub fn inputs(&self) -> Property<R::Inputs> {
        self.0.exchange.request.root()
    }

    /// Returns its outputs, to set.
    pub fn outputs(&self) -> Editable<R::Outputs> {
        self.0.exchange.response.root()
    }
}

impl<R> fmt::Debug for MockResource<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.0.exchange.token, self.0.name)
    }
}

/// A `MockCall` is a call of a function or a method that returns `T`, which a mock answers.
pub struct MockCall<T = Value>(Arc<Exchange>, PhantomData<fn() -> T>);

impl<T: Type> MockCall<T> {
    pub(crate) fn cast<U>(&self) -> MockCall<U> {
        MockCall(Arc::clone(&self.0), PhantomData)
    }

    /// Returns whether the run is a preview.
    pub fn is_preview(&self) -> bool {
        self.0.preview
    }

    /// Returns its arguments, by their names in the schema.
    pub fn arguments(&self) -> Property<Value> {
        self.0.request.root()
    }

    /// Returns the name of the resource that a method is called on.
    pub fn receiver(&self) -> Option<String> {
        let arguments = self.0.request.value();
        match arguments.as_object()?.get("__self__")?.unwrapped() {
            Value::Resource(receiver) => Some(pulumi_value::Urn::parse(&receiver.urn)?.name.into()),
            _ => None,
        }
    }

    /// Returns its result, to set.
    pub fn result(&self) -> Editable<T> {
        self.0.response.root()
    }
}

impl<T> fmt::Debug for MockCall<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({:?})", self.0.token, self.0.request.value())
    }
}
