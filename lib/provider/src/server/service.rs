//! The provider service, which hands each call to a [`Provider`].

use std::pin::Pin;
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

type Reply<T> = Result<Response<T>, Status>;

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
    fn connect_engine(&self, address: &str) -> Result<(), Status> {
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
    async fn run<T, F>(&self, urn: String, operation: impl FnOnce(Arc<P>, Context) -> F) -> Reply<T>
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

/// Implements calls that decode a request, run the provider's operation of the same name, and encode
/// its response. The signature is what `async_trait` makes of an `async fn`.
macro_rules! forward {
    ($($name:ident($request:ident $(by $urn:ident)?) -> $response:ty, via $codec:ident;)*) => {$(
        fn $name<'this: 'call, 'call>(
            &'this self,
            call: Request<rpc::$request>,
        ) -> Pin<Box<dyn Future<Output = Reply<$response>> + Send + 'call>>
        where
            Self: 'call,
        {
            let request = call.into_inner();
            Box::pin(self.run(String::new() $(+ &request.$urn)?, |provider, context| async move {
                responses::$codec(provider.$name(&context, requests::$codec(request)?).await?)
            }))
        }
    )*};
}

#[tonic::async_trait]
impl<P: Provider> ResourceProvider for Service<P> {
    forward! {
        check_config(CheckRequest by urn) -> rpc::CheckResponse, via check;
        diff_config(DiffRequest by urn) -> rpc::DiffResponse, via diff;
        check(CheckRequest by urn) -> rpc::CheckResponse, via check;
        diff(DiffRequest by urn) -> rpc::DiffResponse, via diff;
        create(CreateRequest by urn) -> rpc::CreateResponse, via create;
        update(UpdateRequest by urn) -> rpc::UpdateResponse, via update;
        invoke(InvokeRequest) -> rpc::InvokeResponse, via invoke;
        construct(ConstructRequest) -> rpc::ConstructResponse, via construct;
        call(CallRequest) -> rpc::CallResponse, via call;
    }

    async fn handshake(
        &self,
        call: Request<rpc::ProviderHandshakeRequest>,
    ) -> Reply<rpc::ProviderHandshakeResponse> {
        self.connect_engine(&call.get_ref().engine_address)?;
        Ok(Response::new(rpc::ProviderHandshakeResponse {
            accept_secrets: true,
            accept_resources: true,
            accept_outputs: true,
            supports_autonaming_configuration: true,
            ..Default::default()
        }))
    }

    async fn attach(&self, call: Request<rpc::PluginAttach>) -> Reply<()> {
        self.connect_engine(&call.get_ref().address)
            .map(Response::new)
    }

    async fn cancel(&self, _: Request<()>) -> Reply<()> {
        self.context().cancel();
        Ok(Response::new(()))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> Reply<rpc::PluginInfo> {
        let version = self.provider.version().to_owned();
        Ok(Response::new(rpc::PluginInfo { version }))
    }

    async fn get_schema(
        &self,
        call: Request<rpc::GetSchemaRequest>,
    ) -> Reply<rpc::GetSchemaResponse> {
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
    ) -> Reply<rpc::ParameterizeResponse> {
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
    ) -> Reply<rpc::ConfigureResponse> {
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

    async fn read(&self, call: Request<rpc::ReadRequest>) -> Reply<rpc::ReadResponse> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            let id = request.id.clone();
            responses::read(provider.read(&context, requests::read(request)?).await?, id)
        })
        .await
    }

    async fn delete(&self, call: Request<rpc::DeleteRequest>) -> Reply<()> {
        let request = call.into_inner();
        self.run(request.urn.clone(), |provider, context| async move {
            provider.delete(&context, requests::delete(request)?).await
        })
        .await
    }

    async fn list(&self, call: Request<rpc::ListRequest>) -> Reply<BoxStream<rpc::ListResponse>> {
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
    ) -> Reply<rpc::GetMappingsResponse> {
        self.run(String::new(), |provider, context| async move {
            let providers = provider.mappings(&context, &call.get_ref().key).await?;
            Ok(rpc::GetMappingsResponse { providers })
        })
        .await
    }

    async fn get_mapping(
        &self,
        call: Request<rpc::GetMappingRequest>,
    ) -> Reply<rpc::GetMappingResponse> {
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
}
