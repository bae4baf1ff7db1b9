//! What a package consists of.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, RwLock};

use serde_json::{Map, Value as Json, json};

use super::life_cycle::LifeCycle;
use super::resource::is_written;
use super::schema::{self, Writer};
use super::shape::ObjectShape;
use super::{Client, Function, Object, Pending, Resource, function};
use crate::secrets::Secrets;
use crate::{
    CallRequest, CallResponse, CheckRequest, CheckResponse, ConstructRequest, ConstructResponse,
    Context, CreateRequest, CreateResponse, DeleteRequest, DiffRequest, DiffResponse,
    InvokeResponse, Listed, ParameterizeRequest, Properties, Provider, ReadRequest, ReadResponse,
    Result, SchemaRequest, UpdateRequest, UpdateResponse,
};

/// Typed resources and functions that share a [`Client`]. It is a [`Provider`], so hand it to
/// [`serve`](crate::serve), or to the [harness](crate::harness).
pub struct Package<C = ()> {
    pub(super) name: String,
    pub(super) version: String,
    metadata: Map<String, Json>,
    pub(super) resources: BTreeMap<String, Arc<dyn Kind<C>>>,
    pub(super) functions: BTreeMap<String, Callable<C>>,
    pub(super) mounted: Vec<Arc<dyn Mounted>>,
    /// By the converter's key, and then the provider's name there.
    pub(super) mappings: BTreeMap<String, BTreeMap<String, Vec<u8>>>,
    /// A token that was added twice. Adding cannot fail, so the first request reports it.
    pub(super) clash: Option<String>,
    pub(super) parameter: Vec<u8>,
    pub(super) parameterize: Option<Parameterize<C>>,
    /// The package that parameterizing gave, which is served in this one's place.
    pub(super) served: RwLock<Option<Arc<Package<C>>>>,
    pub(super) configured: RwLock<Option<(Arc<C>, Secrets)>>,
}

type Parameterize<C> =
    Box<dyn Fn(ParameterizeRequest) -> Pending<'static, Package<C>> + Send + Sync>;

pub(super) struct Callable<C> {
    args: &'static ObjectShape,
    output: &'static ObjectShape,
    pub invoke: fn(Arc<C>, Context, Properties) -> Pending<'static, InvokeResponse>,
}

impl<C: Client> Package<C> {
    /// An empty package, with a semantic version.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Package<C> {
        Package {
            name: name.into(),
            version: version.into(),
            metadata: Map::new(),
            resources: BTreeMap::new(),
            functions: BTreeMap::new(),
            mounted: Vec::new(),
            mappings: BTreeMap::new(),
            clash: None,
            parameter: Vec::new(),
            parameterize: None,
            served: RwLock::default(),
            configured: RwLock::default(),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Describes it.
    #[must_use]
    pub fn description(self, text: impl Into<String>) -> Package<C> {
        self.metadata("description", text.into())
    }

    /// Sets a top-level key of the schema, such as `license`, `pluginDownloadURL` or `language`.
    #[must_use]
    pub fn metadata(mut self, key: &str, value: impl Into<Json>) -> Package<C> {
        self.metadata.insert(key.to_owned(), value.into());
        self
    }

    /// Adds a resource.
    #[must_use]
    pub fn resource<R: Resource<Client = C>>(mut self) -> Package<C> {
        let shape = R::object_shape();
        let token = schema::token(&self.name, shape.token, shape.name);
        let kind = Arc::new(Typed::<R>(PhantomData));
        if self.resources.insert(token.clone(), kind).is_some() {
            self.clash = Some(token);
        }
        self
    }

    /// Adds a function.
    #[must_use]
    pub fn function<F: Function<Client = C>>(mut self) -> Package<C> {
        let (args, output) = (F::object_shape(), F::Output::object_shape());
        let (first, rest) = args.name.split_at(args.name.ceil_char_boundary(1));
        let token = schema::token(&self.name, args.token, &(first.to_lowercase() + rest));
        let callable = Callable {
            args,
            output,
            invoke: function::invoke::<F>,
        };
        if self.functions.insert(token.clone(), callable).is_some() {
            self.clash = Some(token);
        }
        self
    }

    /// Serves the components and methods of another provider as part of this package. The
    /// resources, types and functions of its schema join this one's.
    #[must_use]
    pub fn mount(mut self, provider: impl Provider) -> Package<C> {
        self.mounted.push(Arc::new(provider));
        self
    }

    /// Gives `pulumi convert` the data that maps another tool's provider to this package. `key`
    /// names the tool, as `terraform` does.
    #[must_use]
    pub fn mapping(mut self, key: &str, provider: &str, data: impl Into<Vec<u8>>) -> Package<C> {
        let providers = self.mappings.entry(key.to_owned()).or_default();
        providers.insert(provider.to_owned(), data.into());
        self
    }

    /// Takes the arguments of `pulumi package add`, and serves the package that `make` gives for
    /// them. Later runs call `make` with that package's [parameter](Package::parameter).
    #[must_use]
    pub fn parameterized<F>(
        mut self,
        make: impl Fn(ParameterizeRequest) -> F + Send + Sync + 'static,
    ) -> Package<C>
    where
        F: Future<Output = Result<Package<C>>> + Send + 'static,
    {
        self.parameterize = Some(Box::new(move |request| Box::pin(make(request))));
        self
    }

    /// In a package that parameterizing gives: all that is needed to make it again. SDKs and stacks
    /// hold it as plain text, and operations get it from [`Context::parameter`].
    #[must_use]
    pub fn parameter(mut self, bytes: impl Into<Vec<u8>>) -> Package<C> {
        self.parameter = bytes.into();
        self
    }

    pub(super) async fn write_schema(&self, context: &Context) -> Result<Json> {
        let mut writer = Writer::new(&self.name);
        let (config, provider) = writer.config(C::Config::object_shape())?;
        let mut schema = json!({
            "name": self.name, "version": self.version, "config": config, "provider": provider,
            "resources": {}, "functions": {},
        });
        for (token, kind) in &self.resources {
            schema["resources"][token] = kind.schema(&mut writer)?;
        }
        for (token, callable) in &self.functions {
            schema["functions"][token] = writer.function(callable.args, callable.output)?;
        }
        schema["types"] = writer.types.into();
        for mounted in &self.mounted {
            let theirs = mounted.describe(context).await?;
            for dependency in theirs["dependencies"].as_array().into_iter().flatten() {
                match schema["dependencies"].as_array_mut() {
                    Some(all) if all.contains(dependency) => {}
                    Some(all) => all.push(dependency.clone()),
                    None => schema["dependencies"] = json!([dependency]),
                }
            }
            for section in SECTIONS {
                for (token, item) in theirs[section].as_object().into_iter().flatten() {
                    if schema[section].get(token).is_some_and(|ours| ours != item) {
                        return Err(schema::twice(token));
                    }
                    schema[section][token] = item.clone();
                }
            }
        }
        // Bridged packages name a file after the module, as in `aws:s3/bucket:Bucket`.
        let names_its_file = |token: &String| {
            let parts = token
                .rsplit_once(':')
                .and_then(|(m, name)| Some((m.rsplit_once('/')?.1, name)));
            parts.is_some_and(|(file, name)| file.eq_ignore_ascii_case(name))
        };
        let mut items = SECTIONS
            .iter()
            .filter_map(|section| schema[section].as_object());
        if items.any(|items| items.keys().any(names_its_file)) {
            schema["meta"] = json!({"moduleFormat": "(.*)(?:/[^/]*)"});
        }
        for (key, value) in &self.metadata {
            schema[key] = value.clone();
        }
        Ok(schema)
    }
}

pub(super) const SECTIONS: [&str; 3] = ["resources", "functions", "types"];

/// A [`Resource`], without its type.
pub(super) trait Kind<C>: Send + Sync {
    fn schema(&self, writer: &mut Writer) -> Result<Json>;
    fn check(&self, on: On<C>, request: CheckRequest) -> Pending<'static, CheckResponse>;
    fn diff(&self, on: On<C>, request: DiffRequest) -> Pending<'static, DiffResponse>;
    fn create(&self, on: On<C>, request: CreateRequest) -> Pending<'static, CreateResponse>;
    fn read(&self, on: On<C>, request: ReadRequest) -> Pending<'static, Option<ReadResponse>>;
    fn update(&self, on: On<C>, request: UpdateRequest) -> Pending<'static, UpdateResponse>;
    fn delete(&self, on: On<C>, request: DeleteRequest) -> Pending<'static, ()>;
    fn list(&self, on: On<C>) -> Pending<'static, Vec<Listed>>;
}

/// The client, and a context that knows its secrets.
pub(super) type On<C> = (Arc<C>, Context);

struct Typed<R>(PhantomData<fn() -> R>);

macro_rules! forward {
    ($($operation:ident($request:ty) -> $response:ty;)*) => {$(
        fn $operation(&self, (client, context): On<R::Client>, request: $request) -> Pending<'static, $response> {
            Box::pin(LifeCycle::<R> { client, context }.$operation(request))
        }
    )*};
}

impl<R: Resource> Kind<R::Client> for Typed<R> {
    fn schema(&self, writer: &mut Writer) -> Result<Json> {
        let mut resource = writer.resource(R::Inputs::object_shape(), R::object_shape())?;
        if is_written(R::list) {
            resource["listInputs"] = json!({"type": "object", "properties": {}});
        }
        Ok(resource)
    }

    forward! {
        check(CheckRequest) -> CheckResponse;
        diff(DiffRequest) -> DiffResponse;
        create(CreateRequest) -> CreateResponse;
        read(ReadRequest) -> Option<ReadResponse>;
        update(UpdateRequest) -> UpdateResponse;
        delete(DeleteRequest) -> ();
    }

    fn list(&self, (client, context): On<R::Client>) -> Pending<'static, Vec<Listed>> {
        Box::pin(LifeCycle::<R> { client, context }.list())
    }
}

/// A [`Provider`] of components, without its type.
pub(super) trait Mounted: Send + Sync {
    fn describe<'a>(&'a self, context: &'a Context) -> Pending<'a, Json>;
    fn build<'a>(
        &'a self,
        context: &'a Context,
        request: ConstructRequest,
    ) -> Pending<'a, ConstructResponse>;
    fn answer<'a>(
        &'a self,
        context: &'a Context,
        request: CallRequest,
    ) -> Pending<'a, CallResponse>;
}

impl<P: Provider> Mounted for P {
    fn describe<'a>(&'a self, context: &'a Context) -> Pending<'a, Json> {
        Box::pin(async {
            let text = self.schema(context, SchemaRequest::default()).await?;
            Ok(serde_json::from_str(&text)?)
        })
    }

    fn build<'a>(
        &'a self,
        context: &'a Context,
        request: ConstructRequest,
    ) -> Pending<'a, ConstructResponse> {
        Box::pin(self.construct(context, request))
    }

    fn answer<'a>(
        &'a self,
        context: &'a Context,
        request: CallRequest,
    ) -> Pending<'a, CallResponse> {
        Box::pin(self.call(context, request))
    }
}
