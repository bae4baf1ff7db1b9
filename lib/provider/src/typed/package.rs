//! What a package consists of.

use std::collections::BTreeMap;
use std::sync::{Arc, RwLock};

use pulumi_value::shape::ObjectShape;
use serde_json::{Map, Value as Json, json};

use super::life_cycle::LifeCycle;
use super::resource::is_written;
use super::{Client, Function, Object, Pending, Resource, function};
use crate::schema::{self, Writer, described};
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
    pub(super) resources: BTreeMap<String, Arc<AnyResource<C>>>,
    pub(super) functions: BTreeMap<String, Callable<C>>,
    pub(super) mounted: Vec<Arc<dyn Mounted>>,
    /// By the converter's key, and then the provider's name there.
    pub(super) mappings: BTreeMap<String, BTreeMap<String, Vec<u8>>>,
    /// A token that was added twice. Adding cannot fail, so the first request reports it.
    pub(super) duplicate: Option<String>,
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
            duplicate: None,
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

    /// Sets the schema's description.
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
        let (inputs, state) = (R::Inputs::object_shape(), R::object_shape());
        let token = schema::token(&self.name, state.info.token, state.info.name);
        let kind = Arc::new(AnyResource {
            inputs,
            state,
            has_list: is_written(R::list),
            check: |client, request| Box::pin(LifeCycle::<R>::new(client).check(request)),
            diff: |client, request| Box::pin(LifeCycle::<R>::new(client).diff(request)),
            create: |client, request| Box::pin(LifeCycle::<R>::new(client).create(request)),
            read: |client, request| Box::pin(LifeCycle::<R>::new(client).read(request)),
            update: |client, request| Box::pin(LifeCycle::<R>::new(client).update(request)),
            delete: |client, request| Box::pin(LifeCycle::<R>::new(client).delete(request)),
            list: |client| Box::pin(LifeCycle::<R>::new(client).list()),
        });
        if self.resources.insert(token.clone(), kind).is_some() {
            self.duplicate = Some(token);
        }
        self
    }

    /// Adds a function.
    #[must_use]
    pub fn function<F: Function<Client = C>>(mut self) -> Package<C> {
        let (args, output) = (F::object_shape(), F::Output::object_shape());
        let (first, rest) = args
            .info
            .name
            .split_at(args.info.name.ceil_char_boundary(1));
        let token = schema::token(&self.name, args.info.token, &(first.to_lowercase() + rest));
        let callable = Callable {
            args,
            output,
            invoke: function::invoke::<F>,
        };
        if self.functions.insert(token.clone(), callable).is_some() {
            self.duplicate = Some(token);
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
        let mut writer = Writer::new(&self.name, false);
        let shape = C::Config::object_shape();
        let own = writer.inputs(shape)?;
        let (variables, required) = (&own["properties"], &own["required"]);
        let config = json!({"variables": variables, "defaults": required});
        let provider =
            json!({"type": "object", "inputProperties": variables, "requiredInputs": required});
        let docs = if shape.fields.is_empty() {
            ""
        } else {
            shape.info.docs
        };
        let provider = described(provider, docs, None);
        let mut schema = json!({
            "name": self.name, "version": self.version, "config": config, "provider": provider,
            "resources": {}, "functions": {},
        });
        for (token, kind) in &self.resources {
            schema["resources"][token] = writer.resource(kind.inputs, kind.state)?;
            if kind.has_list {
                schema["resources"][token]["listInputs"] =
                    json!({"type": "object", "properties": {}});
            }
        }
        for (token, Callable { args, output, .. }) in &self.functions {
            let function =
                json!({"inputs": writer.inputs(args)?, "outputs": writer.outputs(output)?});
            schema["functions"][token] = described(function, args.info.docs, args.info.deprecated);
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
                        return Err(schema::duplicate(token));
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

/// The client, and a context that knows its secrets.
pub(super) type Configured<C> = (Arc<C>, Context);

type Handler<C, Request, Response> = fn(Configured<C>, Request) -> Pending<'static, Response>;

/// The operations of a [`Resource`], without its type.
pub(super) struct AnyResource<C> {
    inputs: &'static ObjectShape,
    state: &'static ObjectShape,
    has_list: bool,
    pub check: Handler<C, CheckRequest, CheckResponse>,
    pub diff: Handler<C, DiffRequest, DiffResponse>,
    pub create: Handler<C, CreateRequest, CreateResponse>,
    pub read: Handler<C, ReadRequest, Option<ReadResponse>>,
    pub update: Handler<C, UpdateRequest, UpdateResponse>,
    pub delete: Handler<C, DeleteRequest, ()>,
    pub list: fn(Configured<C>) -> Pending<'static, Vec<Listed>>,
}

/// A [`Provider`] of components, without its type.
pub(super) trait Mounted: Send + Sync {
    fn describe<'a>(&'a self, context: &'a Context) -> Pending<'a, Json>;
    fn construct_component<'a>(
        &'a self,
        context: &'a Context,
        request: ConstructRequest,
    ) -> Pending<'a, ConstructResponse>;
    fn call_method<'a>(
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

    fn construct_component<'a>(
        &'a self,
        context: &'a Context,
        request: ConstructRequest,
    ) -> Pending<'a, ConstructResponse> {
        Box::pin(self.construct(context, request))
    }

    fn call_method<'a>(
        &'a self,
        context: &'a Context,
        request: CallRequest,
    ) -> Pending<'a, CallResponse> {
        Box::pin(self.call(context, request))
    }
}
