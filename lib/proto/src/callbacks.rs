//! Serves the engine's calls of a program's hooks and transforms.
//!
//! Any local process can reach a loopback port, and a program's own tokens are easy to guess. So
//! each token gets a random key in front on its way to the engine, and the server answers only
//! calls that have the key. The program takes no part in this, which protects prebuilt ones too.

use bytes::Bytes;
use prost::Message;
use pulumi_value::wire::{Field, Reader, Writer};
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use crate::pulumirpc::callbacks_server::{Callbacks, CallbacksServer};
use crate::pulumirpc::{Callback, CallbackInvokeRequest, CallbackInvokeResponse};
use crate::{Listener, Token, TransportError, with_limits};

/// A running server of `pulumirpc.Callbacks`.
pub(crate) struct CallbackServer {
    pub address: String,
    key: Token,
}

impl CallbackServer {
    /// See [`Upstream::serve_callbacks`](crate::Upstream::serve_callbacks).
    pub fn start<F>(
        ask: impl Fn(CallbackInvokeRequest) -> F + Send + Sync + 'static,
        ended: impl Future<Output = ()> + Send + 'static,
    ) -> Result<CallbackServer, TransportError>
    where
        F: Future<Output = Option<Result<Vec<u8>, String>>> + Send,
    {
        let (listener, key) = (Listener::bind()?, Token::random()?);
        let server = CallbackServer {
            address: listener.address().to_string(),
            key: key.clone(),
        };
        let service = with_limits!(CallbacksServer::new(Service { ask, key }));
        tokio::spawn(listener.serve(Routes::new(service), ended));
        Ok(server)
    }

    /// Adds the key to each callback in a request to the resource monitor. A request that cannot
    /// be read is left for the engine to refuse.
    pub fn add_keys(&self, method: &str, request: Bytes) -> Bytes {
        let keyed = match method.rsplit('/').next() {
            Some("RegisterStackTransform" | "RegisterStackInvokeTransform") => self.keyed(&request),
            Some("RegisterResourceHook" | "RegisterErrorHook") => self.keyed_fields(&request, &[2]),
            // Its transforms, and its state migrations.
            Some("RegisterResource") => self.keyed_fields(&request, &[31, 43]),
            _ => None,
        };
        keyed.map_or(request, Bytes::from)
    }

    /// Rewrites field by field, since prost would drop the fields that it does not know.
    fn keyed_fields(&self, message: &[u8], callbacks: &[u32]) -> Option<Vec<u8>> {
        let (mut reader, mut out) = (Reader::new(message), Writer::default());
        while let Some((number, field)) = reader.field().ok()? {
            let number = u32::try_from(number).ok()?;
            match field {
                Field::Bytes(callback) if callbacks.contains(&number) => {
                    out.bytes(number, &self.keyed(callback)?);
                }
                Field::Bytes(bytes) => out.bytes(number, bytes),
                Field::Uint(value) => out.uint(number, value),
                Field::Double(value) => out.double(number, value),
            }
        }
        Some(out.into_bytes())
    }

    fn keyed(&self, callback: &[u8]) -> Option<Vec<u8>> {
        let Callback { target, token, .. } = Callback::decode(callback).ok()?;
        let mut last = Writer::default();
        if target == self.address {
            // Where a field comes twice, protobuf takes the last.
            last.string(2, &format!("{}{token}", self.key.as_str()));
        }
        Some([callback, &last.into_bytes()].concat())
    }
}

struct Service<A> {
    ask: A,
    key: Token,
}

#[tonic::async_trait]
impl<A, F> Callbacks for Service<A>
where
    A: Fn(CallbackInvokeRequest) -> F + Send + Sync + 'static,
    F: Future<Output = Option<Result<Vec<u8>, String>>> + Send,
{
    async fn invoke(
        &self,
        call: Request<CallbackInvokeRequest>,
    ) -> Result<Response<CallbackInvokeResponse>, Status> {
        let mut call = call.into_inner();
        call.token = match call.token.split_at_checked(self.key.as_str().len()) {
            Some((key, token)) if self.key.matches(key.as_bytes()) => token.to_owned(),
            _ => return Err(Status::permission_denied("there is no such callback")),
        };
        match (self.ask)(call).await {
            Some(Ok(response)) => Ok(Response::new(CallbackInvokeResponse { response })),
            Some(Err(message)) => Err(Status::unknown(message)),
            None => Err(Status::unavailable("the program has ended")),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use tonic::Code;

    use super::*;
    use crate::pulumirpc::callbacks_client::CallbacksClient;
    use crate::pulumirpc::{
        RegisterErrorHookRequest, RegisterResourceHookRequest, RegisterResourceRequest,
    };

    /// A server that answers with the token that the program would get.
    fn echo() -> (CallbackServer, Callback) {
        let ask = |call: CallbackInvokeRequest| ready(Some(Ok(call.token.into_bytes())));
        let server = CallbackServer::start(ask, pending()).unwrap();
        let callback = Callback {
            target: server.address.clone(),
            token: "0".into(),
            accepts_byte_string: true,
        };
        (server, callback)
    }

    fn sent<M: Message + Default>(server: &CallbackServer, method: &str, request: &M) -> M {
        let method = format!("/pulumirpc.ResourceMonitor/{method}");
        M::decode(server.add_keys(&method, request.encode_to_vec().into())).unwrap()
    }

    async fn invoke(target: &str, token: &str) -> Result<Vec<u8>, Code> {
        let request = CallbackInvokeRequest {
            token: token.into(),
            request: Vec::new(),
        };
        let mut client = CallbacksClient::new(crate::connect(target).unwrap());
        let answer = client.invoke(request).await.map_err(|it| it.code())?;
        Ok(answer.into_inner().response)
    }

    #[tokio::test]
    async fn only_the_token_that_the_engine_was_given_reaches_the_program() {
        let ((server, own), (other, others)) = (echo(), echo());
        let given = sent(&server, "RegisterStackTransform", &own);
        assert_eq!(invoke(&own.target, &given.token).await, Ok(b"0".into()));
        let foreign = sent(&other, "RegisterStackTransform", &others);
        for token in ["0", "", &foreign.token] {
            assert_eq!(
                invoke(&own.target, token).await,
                Err(Code::PermissionDenied)
            );
        }
        assert!(sent(&server, "RegisterStackTransform", &others) == others);
    }

    #[tokio::test]
    async fn every_callback_gets_the_key_and_nothing_else_changes() {
        let (server, own) = echo();
        let keyed = sent(&server, "RegisterStackInvokeTransform", &own);
        assert!(keyed.token.len() > 32 && keyed.accepts_byte_string);
        let resource = |callback: &Callback| RegisterResourceRequest {
            name: "web".into(),
            custom: true,
            transforms: vec![callback.clone(); 2],
            state_migrations: vec![callback.clone()],
            ..Default::default()
        };
        assert!(sent(&server, "RegisterResource", &resource(&own)) == resource(&keyed));
        let hook = RegisterResourceHookRequest {
            callback: Some(own.clone()),
            ..Default::default()
        };
        assert!(sent(&server, "RegisterResourceHook", &hook).callback == Some(keyed.clone()));
        let hook = RegisterErrorHookRequest {
            callback: Some(own),
            ..Default::default()
        };
        assert!(sent(&server, "RegisterErrorHook", &hook).callback == Some(keyed));
    }
}
