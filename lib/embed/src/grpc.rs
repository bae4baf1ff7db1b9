//! Carries a run's requests to the engine, and the engine's callbacks to the run.

use std::collections::BTreeSet;
use std::sync::Arc;

use pulumi::internal::{Answer, BUILD, BoxFuture, Incoming, Listener, Transport};
use pulumi_proto::pulumirpc::CallbackInvokeRequest;
use pulumi_proto::{MonitorClient, RawClient, TransportError, Upstream, connect, output};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};

use crate::Addresses;

pub struct Grpc {
    upstream: Arc<Upstream>,
    tokio: Handle,
    /// The run's calls and its server end when this is dropped.
    alive: watch::Sender<()>,
}

impl Grpc {
    pub fn connect(addresses: &Addresses) -> Result<Grpc, TransportError> {
        let client = |address: &str| connect(address).map(RawClient::new);
        let engine = Some(addresses.engine.as_str()).filter(|address| !address.is_empty());
        let monitor = MonitorClient::new(&addresses.monitor)?;
        let upstream = Upstream::new(engine.map(client).transpose()?, monitor);
        Ok(Grpc {
            upstream: Arc::new(upstream),
            tokio: Handle::current(),
            alive: watch::Sender::new(()),
        })
    }

    fn ended(&self) -> impl Future<Output = ()> + use<> {
        let mut alive = self.alive.subscribe();
        async move { drop(alive.changed().await) }
    }
}

impl Transport for Grpc {
    fn call(&self, method: &'static str, request: Vec<u8>) -> BoxFuture<'static, Answer> {
        if method == BUILD {
            let refusal = "only a program that `pulumi` starts can build one, and this code runs in \
                           a plugin or an inline program";
            return Box::pin(async { Err(refusal.into()) });
        }
        let (upstream, ended) = (Arc::clone(&self.upstream), self.ended());
        let call = self.tokio.spawn(async move {
            tokio::select! {
                response = upstream.call(method, request.into()) => {
                    response.map(Vec::from).map_err(|status| status.message().to_owned())
                }
                () = ended => Err("the run has ended".into()),
            }
        });
        Box::pin(async { call.await.map_err(|error| error.to_string())? })
    }

    fn listen(&self, listener: Listener) -> BoxFuture<'static, Result<String, String>> {
        let ask = move |CallbackInvokeRequest { token, request }| {
            let (sender, answer) = oneshot::channel();
            listener(Incoming {
                token,
                request,
                // The engine may have given up on it.
                answer: Box::new(move |answer| drop(sender.send(answer))),
            });
            async { answer.await.ok() }
        };
        let address = self.upstream.serve_callbacks(ask, self.ended());
        Box::pin(async { address.map_err(|error| error.to_string()) })
    }

    fn hide(&self, secrets: &BTreeSet<String>) {
        output::hide_texts(secrets);
    }
}
