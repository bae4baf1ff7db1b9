use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
use pulumi_value::{Properties, Value, wire};
use tonic::service::Routes;
use tonic::{Code, Request, Response, Status};

use crate::pulumirpc::resource_provider_server::{ResourceProvider, ResourceProviderServer};
use crate::pulumirpc::{CheckRequest, CheckResponse};
use crate::{Listener, MonitorClient, RawClient, connect};

const CHECK: &str = "/pulumirpc.ResourceProvider/Check";

struct Echo;

#[tonic::async_trait]
impl ResourceProvider for Echo {
    async fn check(&self, call: Request<CheckRequest>) -> Result<Response<CheckResponse>, Status> {
        let request = call.into_inner();
        match request.news {
            None => Err(Status::invalid_argument(request.name)),
            inputs => Ok(Response::new(CheckResponse {
                inputs,
                failures: Vec::new(),
            })),
        }
    }
}

/// Starts a server, and returns its address.
fn serve() -> String {
    let listener = Listener::bind().unwrap();
    let address = listener.address().to_string();
    let routes = Routes::new(with_limits!(ResourceProviderServer::new(Echo)));
    tokio::spawn(listener.serve(routes, std::future::pending()));
    address
}

/// Gives the answer that each kind of client gets.
async fn echo(request: &CheckRequest) -> [Result<Bytes, Status>; 2] {
    let (address, message) = (serve(), Bytes::from(request.encode_to_vec()));
    let raw = RawClient::new(connect(&address).unwrap());
    let monitor = MonitorClient::new(&address).unwrap();
    [
        raw.call(CHECK, message.clone()).await,
        monitor.call(CHECK, message).await,
    ]
}

#[tokio::test]
async fn values_past_the_limits_of_prost_and_tonic_come_back_whole() {
    let deep = (0..150).fold(Value::Null, |inner, _| Value::List(vec![inner]));
    let large = Value::from("x".repeat(5 << 20));
    for sent in [
        Properties::from([("deep".into(), deep), ("large".into(), large)]),
        Properties::new(),
    ] {
        let request = CheckRequest {
            news: Some(wire::encode_properties(&sent).unwrap()),
            ..Default::default()
        };
        for answer in echo(&request).await {
            let inputs = CheckResponse::decode(answer.unwrap()).unwrap().inputs;
            assert!(wire::decode_properties(&inputs.unwrap()).unwrap() == sent);
        }
    }
}

#[tokio::test]
async fn a_long_error_arrives_whole() {
    let request = CheckRequest {
        name: "why? 100% é\n".repeat(3_000),
        ..Default::default()
    };
    for answer in echo(&request).await {
        let status = answer.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_eq!(status.message(), request.name);
    }
}

#[tokio::test]
async fn an_address_needs_a_port() {
    let error = connect("localhost").unwrap_err().to_string();
    assert_eq!(error, "`localhost` is not an address of the form HOST:PORT");
    assert!(MonitorClient::new("localhost").is_err());
}

#[tokio::test]
async fn a_call_fails_when_the_monitor_hangs_up_and_after_that() {
    let peer = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = MonitorClient::new(&peer.local_addr().unwrap().to_string()).unwrap();
    let hang_up = async move { peer.accept().await.unwrap().0.readable().await.unwrap() };
    let (during, ()) = tokio::join!(client.call(CHECK, "".into()), hang_up);
    for answer in [during, client.call(CHECK, "".into()).await] {
        assert_eq!(answer.unwrap_err().code(), Code::Unavailable);
    }
}

#[tokio::test]
async fn a_method_that_the_monitor_lacks_is_unimplemented() {
    let client = MonitorClient::new(&serve()).unwrap();
    let answer = client
        .call("/pulumirpc.ResourceMonitor/New", "".into())
        .await;
    assert_eq!(answer.unwrap_err().code(), Code::Unimplemented);
}

#[tokio::test]
async fn thousands_of_small_calls_at_once_are_all_answered() {
    let request = CheckRequest {
        news: Some(Default::default()),
        ..Default::default()
    };
    let client = Arc::new(MonitorClient::new(&serve()).unwrap());
    let mut calls = tokio::task::JoinSet::new();
    for _ in 0..6_000 {
        let (client, request) = (client.clone(), request.encode_to_vec());
        calls.spawn(async move { client.call(CHECK, request.into()).await.err() });
    }
    let failure = calls.join_all().await.into_iter().flatten().next();
    assert!(failure.is_none(), "{failure:?}");
}
