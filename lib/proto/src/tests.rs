use prost::Message;
use pulumi_value::{Properties, Value, wire};
use tonic::service::Routes;
use tonic::{Code, Request, Response, Status};

use crate::pulumirpc::resource_provider_server::{ResourceProvider, ResourceProviderServer};
use crate::pulumirpc::{CheckRequest, CheckResponse};
use crate::{Listener, RawClient, connect};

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

fn echo() -> RawClient {
    let listener = Listener::bind().unwrap();
    let channel = connect(&listener.address().to_string()).unwrap();
    let routes = Routes::new(with_limits!(ResourceProviderServer::new(Echo)));
    tokio::spawn(listener.serve(routes, std::future::pending()));
    RawClient::new(channel)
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
        let answer = echo().call(CHECK, request.encode_to_vec().into()).await;
        let inputs = CheckResponse::decode(answer.unwrap()).unwrap().inputs;
        assert!(wire::decode_properties(&inputs.unwrap()).unwrap() == sent);
    }
}

#[tokio::test]
async fn a_long_error_arrives_whole() {
    let request = CheckRequest {
        name: "why".repeat(20_000),
        ..Default::default()
    };
    let answer = echo().call(CHECK, request.encode_to_vec().into()).await;
    let status = answer.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument);
    assert_eq!(status.message(), request.name);
}

#[tokio::test]
async fn an_address_needs_a_port() {
    let error = connect("localhost").unwrap_err().to_string();
    assert_eq!(error, "`localhost` is not an address of the form HOST:PORT");
}

#[tokio::test]
async fn thousands_of_small_calls_at_once_are_all_answered() {
    let request = CheckRequest {
        news: Some(Default::default()),
        ..Default::default()
    };
    let (client, mut calls) = (echo(), tokio::task::JoinSet::new());
    for _ in 0..6_000 {
        let (client, request) = (client.clone(), request.encode_to_vec());
        calls.spawn(async move { client.call(CHECK, request.into()).await.err() });
    }
    let failure = calls.join_all().await.into_iter().flatten().next();
    assert!(failure.is_none(), "{failure:?}");
}
