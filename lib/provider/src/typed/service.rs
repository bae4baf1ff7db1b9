//! A [`Package`] as an untyped [`Provider`].

use std::sync::{Arc, PoisonError, RwLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::package::{AnyResource, Configured, Mounted};
use super::{Client, Object, Package, config};
use crate::{
    CallRequest, CallResponse, CheckRequest, CheckResponse, ConfigureRequest, ConstructRequest,
    ConstructResponse, Context, CreateRequest, CreateResponse, DeleteRequest, DiffRequest,
    DiffResponse, Error, InvokeRequest, InvokeResponse, ListRequest, ListResponse,
    ParameterizeRequest, ParameterizeResponse, Provider, ReadRequest, ReadResponse, Result,
    SchemaRequest, UpdateRequest, UpdateResponse, schema,
};

fn get<T: Clone>(lock: &RwLock<T>) -> T {
    lock.read().unwrap_or_else(PoisonError::into_inner).clone()
}

fn set<T>(lock: &RwLock<Option<T>>, value: T) {
    *lock.write().unwrap_or_else(PoisonError::into_inner) = Some(value);
}

impl<C: Client> Package<C> {
    /// Looks at the package that is being served: this one, unless it was parameterized.
    fn serving<T>(&self, look: impl FnOnce(&Package<C>) -> T) -> T {
        look(get(&self.served).as_deref().unwrap_or(self))
    }

    fn with_parameter(&self, context: &Context) -> Context {
        let mut context = context.clone();
        context.parameter = get(&self.served).map(|served| served.parameter.as_slice().into());
        context
    }

    fn client(&self, context: &Context) -> Result<Configured<C>> {
        let configured = get(&self.configured);
        let (client, secrets) = configured.ok_or(Error::new("the provider is not configured"))?;
        let mut context = self.with_parameter(context);
        context.secrets = secrets;
        Ok((client, context))
    }

    fn lacks(&self, what: &str, token: &str) -> Error {
        let (name, version) = (&self.name, &self.version);
        Error::new(format!(
            "the provider {name} {version} has no {what} `{token}`"
        ))
    }

    fn kind(&self, token: &str) -> Result<Arc<AnyResource<C>>> {
        self.serving(|package| {
            let kind = package.resources.get(token).cloned();
            kind.ok_or_else(|| {
                let lack = package.lacks("resource", token);
                Error::new(format!(
                    "{lack}. A package must keep each type that a stack still holds"
                ))
            })
        })
    }

    /// The mounted provider whose schema has the token in this section.
    async fn owner(
        &self,
        context: &Context,
        section: &str,
        token: &str,
    ) -> Result<Arc<dyn Mounted>> {
        let mounted = self.serving(|package| package.mounted.clone());
        for provider in &mounted {
            if mounted.len() == 1
                || provider.describe(context).await?[section]
                    .get(token)
                    .is_some()
            {
                return Ok(provider.clone());
            }
        }
        Err(self.serving(|package| package.lacks("component or method", token)))
    }

    fn refuse_duplicate(&self) -> Result<()> {
        let duplicate = self.serving(|package| package.duplicate.clone());
        duplicate.map_or(Ok(()), |token| Err(schema::duplicate(&token)))
    }
}

impl<C: Client> Provider for Package<C> {
    fn version(&self) -> &str {
        &self.version
    }

    async fn schema(&self, context: &Context, _: SchemaRequest) -> Result<String> {
        self.refuse_duplicate()?;
        let Some(served) = get(&self.served) else {
            return Ok(self.write_schema(context).await?.to_string());
        };
        let mut schema = served.write_schema(context).await?;
        schema["parameterization"] = json!({
            "baseProvider": {"name": self.name, "version": self.version},
            "parameter": BASE64_STANDARD.encode(&served.parameter),
        });
        Ok(schema.to_string())
    }

    async fn parameterize(
        &self,
        _: &Context,
        request: ParameterizeRequest,
    ) -> Result<ParameterizeResponse> {
        let Some(make) = &self.parameterize else {
            return Err(Error::unsupported("this provider takes no parameters"));
        };
        let package = make(request).await?;
        let response = ParameterizeResponse::new(&package.name, &package.version);
        set(&self.served, Arc::new(package));
        Ok(response)
    }

    async fn check_config(
        &self,
        context: &Context,
        request: CheckRequest,
    ) -> Result<CheckResponse> {
        let package = self.serving(|package| package.name.clone());
        Ok(config::check::<C>(context, &package, request).await)
    }

    async fn diff_config(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        Ok(config::diff(C::Config::object_shape(), request))
    }

    async fn configure(&self, context: &Context, request: ConfigureRequest) -> Result<()> {
        self.refuse_duplicate()?;
        let context = self.with_parameter(context);
        let (client, context) = config::connect::<C>(&context, request.inputs).await?;
        set(&self.configured, (Arc::new(client), context.secrets));
        Ok(())
    }

    async fn check(&self, context: &Context, request: CheckRequest) -> Result<CheckResponse> {
        (self.kind(&request.target.token)?.check)(self.client(context)?, request).await
    }

    async fn diff(&self, context: &Context, request: DiffRequest) -> Result<DiffResponse> {
        (self.kind(&request.target.token)?.diff)(self.client(context)?, request).await
    }

    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        (self.kind(&request.target.token)?.create)(self.client(context)?, request).await
    }

    async fn read(&self, context: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        (self.kind(&request.target.token)?.read)(self.client(context)?, request).await
    }

    async fn update(&self, context: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        (self.kind(&request.target.token)?.update)(self.client(context)?, request).await
    }

    async fn delete(&self, context: &Context, request: DeleteRequest) -> Result<()> {
        (self.kind(&request.target.token)?.delete)(self.client(context)?, request).await
    }

    async fn list(&self, context: &Context, request: ListRequest) -> Result<ListResponse> {
        let kind = self.kind(&request.token)?;
        if let Some(name) = request.query.keys().next() {
            let token = &request.token;
            return Err(Error::new(format!(
                "a list of `{token}` cannot be filtered by `{name}`"
            )));
        }
        let mut all = (kind.list)(self.client(context)?).await?;
        all.sort_by(|one, other| one.id.cmp(&other.id));
        all.truncate(request.limit.unwrap_or(usize::MAX));
        // A page goes on after an id, so a resource that comes or goes meanwhile shifts no other.
        all.retain(|item| {
            request
                .continuation
                .as_ref()
                .is_none_or(|last| item.id > *last)
        });
        let size = request.page_size.unwrap_or(usize::MAX);
        let more = all.len() > size;
        all.truncate(size);
        let continuation = all.last().filter(|_| more).map(|last| last.id.clone());
        Ok(ListResponse::new(all).with_continuation(continuation))
    }

    async fn invoke(&self, context: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        let invoke = self.serving(|package| match package.functions.get(&request.token) {
            Some(function) => Ok(function.invoke),
            None => Err(package.lacks("function", &request.token)),
        })?;
        let (client, context) = self.client(context)?;
        invoke(client, context, request.args).await
    }

    async fn construct(
        &self,
        context: &Context,
        request: ConstructRequest,
    ) -> Result<ConstructResponse> {
        let owner = self.owner(context, "resources", &request.token).await?;
        owner.construct_component(context, request).await
    }

    async fn call(&self, context: &Context, request: CallRequest) -> Result<CallResponse> {
        let owner = self.owner(context, "functions", &request.token).await?;
        owner.call_method(context, request).await
    }

    async fn mappings(&self, _: &Context, key: &str) -> Result<Vec<String>> {
        Ok(self.serving(|package| {
            let providers = package.mappings.get(key).into_iter().flatten();
            providers.map(|(name, _)| name.clone()).collect()
        }))
    }

    async fn mapping(&self, _: &Context, key: &str, provider: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.serving(|package| package.mappings.get(key)?.get(provider).cloned()))
    }
}
