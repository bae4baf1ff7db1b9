//! The provider service, which hands each call to a [`Provider`].

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pulumi_proto::pulumirpc as rpc;
use pulumi_proto::{connect, with_limits};
use rpc::engine_client::EngineClient;
use rpc::resource_provider_server::ResourceProvider;
use tonic::codegen::{BoxStream, tokio_stream};
use tonic::{Request, Response, Status};

use super::{requests, responses};
use crate::{Context, Provider, Result, Value, panics};

type Answer<T> = Result<Response<T>, Status>;

/// Raises its flag if it is dropped with it, as when the engine's call ends before the answer.
struct Waiting(Option<Arc<AtomicBool>>);

impl Drop for Waiting {
    fn drop(&mut self) {
        if let Some(abandoned) = &self.0 {
            abandoned.store(true, Ordering::SeqCst);
        }
    }
}

pub struct Service<P> {
    provider: Arc<P>,
    context: Mutex<Context>,
}

impl<P: Provider> Service<P> {
    pub fn new(provider: P) -> Service<P> {
        Service {
            provider: Arc::new(provider),
            context: Mutex::default(),
        }
    }

    fn context(&self) -> MutexGuard<'_, Context> {
        self.context.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A server that the engine attaches to outlives a preview, which ends with a cancellation.
    fn meet_engine(&self, address: &str) -> Result<(), Status> {
        let channel = connect(address).map_err(|error| responses::status(error.into()))?;
        let mut context = self.context();
        if context.is_cancelled() {
            *context = Context::default();
        }
        address.clone_into(&mut context.engine_address);
        context.engine = Some(with_limits!(EngineClient::new(channel)));
        Ok(())
    }

    /// Runs an operation as a task of its own, so that a dropped call does not cut it short and a
    /// panic fails only that operation.
    async fn run<T, F>(
        &self,
        urn: String,
        operation: impl FnOnce(Arc<P>, Context) -> F,
    ) -> Answer<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let mut context = self.context().clone();
        context.urn = urn;
        context.abandoned = Arc::default();
        let mut waiting = Waiting(Some(context.abandoned.clone()));
        let work = Box::pin(operation(self.provider.clone(), context));
        let ended = tokio::spawn(panics::catch(None, work)).await;
        waiting.0 = None;
        let result = ended.map_err(|_| Status::internal("the provider's task was lost"))?;
        result.map(Response::new).map_err(responses::status)
    }
}

#[tonic::async_trait]
impl<P: Provider> ResourceProvider for Service<P> {
    async fn handshake(
        &self,
        call: Request<rpc::ProviderHandshakeRequest>,
    ) -> Answer<rpc::ProviderHandshakeResponse> {
        self.meet_engine(&call.get_ref().engine_address)?;
        Ok(Response::new(rpc::ProviderHandshakeResponse {
            accept_secrets: true,
            accept_resources: true,
            accept_outputs: true,
            supports_autonaming_configuration: true,
            ..Default::default()
        }))
    }

    async fn attach(&self, call: Request<rpc::PluginAttach>) -> Answer<()> {
        self.meet_engine(&call.get_ref().address).map(Response::new)
    }

    async fn cancel(&self, _: Request<()>) -> Answer<()> {
        self.context().cancel();
        Ok(Response::new(()))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> Answer<rpc::PluginInfo> {
        let version = self.provider.version().to_owned();
        Ok(Response::new(rpc::PluginInfo { version }))
    }

    async fn get_schema(
        &self,
        call: Request<rpc::GetSchemaRequest>,
    ) -> Answer<rpc::GetSchemaResponse> {
        self.run(String::new(), |provider, context| async move {
            let request = requests::schema(call.into_inner())?;
            let schema = provider.schema(&context, request).await?;
            Ok(rpc::GetSchemaResponse { schema })
        })
        .await
    }

    async fn parameterize(
        &self,
        call: Request<rpc::ParameterizeRequest>,
    ) -> Answer<rpc::ParameterizeResponse> {
        let request = requests::parameterize(call.into_inner());
        self.run(String::new(), |provider, context| async move {
            let package = provider.parameterize(&context, request).await?;
            Ok(rpc::ParameterizeResponse {
                name: package.name,
                version: package.version,
            })
        })
        .await
    }

    async fn configure(
        &self,
        call: Request<rpc::ConfigureRequest>,
    ) -> Answer<rpc::ConfigureResponse> {
        self.run(String::new(), |provider, context| async move {
            let request = requests::configure(call.into_inner())?;
            provider.configure(&context, request).await?;
            Ok(rpc::ConfigureResponse {
                accept_secrets: true,
                supports_preview: true,
                accept_resources: true,
                accept_outputs: true,
                supports_autonaming_configuration: true,
            })
        })
        .await
    }

    async fn read(&self, call: Request<rpc::ReadRequest>) -> Answer<rpc::ReadResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            let id = request.id.clone();
            responses::read(provider.read(&context, requests::read(request)?).await?, id)
        })
        .await
    }

    async fn check_config(&self, call: Request<rpc::CheckRequest>) -> Answer<rpc::CheckResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            responses::check(
                provider
                    .check_config(&context, requests::check(request)?)
                    .await?,
            )
        })
        .await
    }

    async fn diff_config(&self, call: Request<rpc::DiffRequest>) -> Answer<rpc::DiffResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            Ok(responses::diff(
                provider
                    .diff_config(&context, requests::diff(request)?)
                    .await?,
            ))
        })
        .await
    }

    async fn check(&self, call: Request<rpc::CheckRequest>) -> Answer<rpc::CheckResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            responses::check(provider.check(&context, requests::check(request)?).await?)
        })
        .await
    }

    async fn diff(&self, call: Request<rpc::DiffRequest>) -> Answer<rpc::DiffResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            Ok(responses::diff(
                provider.diff(&context, requests::diff(request)?).await?,
            ))
        })
        .await
    }

    async fn create(&self, call: Request<rpc::CreateRequest>) -> Answer<rpc::CreateResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            responses::create(
                provider
                    .create(&context, requests::create(request)?)
                    .await?,
            )
        })
        .await
    }

    async fn update(&self, call: Request<rpc::UpdateRequest>) -> Answer<rpc::UpdateResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            responses::update(
                provider
                    .update(&context, requests::update(request)?)
                    .await?,
            )
        })
        .await
    }

    async fn delete(&self, call: Request<rpc::DeleteRequest>) -> Answer<()> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            provider.delete(&context, requests::delete(request)?).await
        })
        .await
    }

    async fn list(&self, call: Request<rpc::ListRequest>) -> Answer<BoxStream<rpc::ListResponse>> {
        self.run(String::new(), |provider, context| async move {
            let request = requests::list(call.into_inner())?;
            let page = match request.query.values().any(Value::contains_unknown) {
                true => None,
                false => Some(provider.list(&context, request).await?),
            };
            let messages = responses::list(page).into_iter().map(Ok);
            Ok(Box::pin(tokio_stream::iter(messages)) as BoxStream<_>)
        })
        .await
    }

    async fn get_mappings(
        &self,
        call: Request<rpc::GetMappingsRequest>,
    ) -> Answer<rpc::GetMappingsResponse> {
        self.run(String::new(), |provider, context| async move {
            let providers = provider.mappings(&context, &call.get_ref().key).await?;
            Ok(rpc::GetMappingsResponse { providers })
        })
        .await
    }

    async fn get_mapping(
        &self,
        call: Request<rpc::GetMappingRequest>,
    ) -> Answer<rpc::GetMappingResponse> {
        let rpc::GetMappingRequest {
            key,
            provider: mut name,
        } = call.into_inner();
        self.run(String::new(), |provider, context| async move {
            // A request that names no provider means the first.
            if name.is_empty() {
                let all = provider.mappings(&context, &key).await?;
                name = all.into_iter().next().unwrap_or_default();
            }
            let data = provider.mapping(&context, &key, &name).await?;
            let found = data.map(|data| rpc::GetMappingResponse {
                provider: name,
                data,
            });
            Ok(found.unwrap_or_default())
        })
        .await
    }

    async fn invoke(&self, call: Request<rpc::InvokeRequest>) -> Answer<rpc::InvokeResponse> {
        let request = call.into_inner();
        self.run(String::new(), |provider, context| async move {
            responses::invoke(
                provider
                    .invoke(&context, requests::invoke(request)?)
                    .await?,
            )
        })
        .await
    }

    async fn construct(
        &self,
        call: Request<rpc::ConstructRequest>,
    ) -> Answer<rpc::ConstructResponse> {
        let request = call.into_inner();
        self.run(String::new(), |provider, context| async move {
            responses::construct(
                provider
                    .construct(&context, requests::construct(request)?)
                    .await?,
            )
        })
        .await
    }

    async fn call(&self, call: Request<rpc::CallRequest>) -> Answer<rpc::CallResponse> {
        let request = call.into_inner();
        self.run(String::new(), |provider, context| async move {
            responses::call(provider.call(&context, requests::call(request)?).await?)
        })
        .await
    }
}
