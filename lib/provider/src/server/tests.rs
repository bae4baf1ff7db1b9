use prost::Message;
use pulumi_proto::pulumirpc as rpc;
use pulumi_value::wire::{self, Field, Reader};
use rpc::resource_provider_client::ResourceProviderClient;
use tonic::Status;
use tonic::transport::Channel;

use crate::*;

struct Minimal;

impl Provider for Minimal {
    fn version(&self) -> &str {
        "1.0.0"
    }
}

/// Its resources behave as their names say.
struct Odd;

impl Provider for Odd {
    fn version(&self) -> &str {
        "1.0.0"
    }

    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        match request.target.name.as_str() {
            "panics" => panic!("on purpose"),
            "quotes" => panic!("{} is no good", request.target.urn),
            "unencodable" => Ok(CreateResponse::new("7", one("ratio", f64::NAN))),
            _ => {
                context.cancelled().await;
                let state = PartialState::new("8", one("size", 1));
                Err(Error::new("gave up").with_state(state))
            }
        }
    }

    async fn list(&self, _: &Context, _: ListRequest) -> Result<ListResponse> {
        let page = ListResponse::new(vec![Listed::new("7", "shelf")]);
        Ok(page.with_continuation(Some("next".into())))
    }

    async fn diff(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let change = |path: PropertyPath| {
            let replace = path.0.len() > 1;
            Change::new(path, ChangeKind::Update).with_replace(replace)
        };
        let changes = request.ignore_changes.into_iter().map(change);
        Ok(DiffResponse::new(changes.collect()))
    }
}

fn one(key: &str, value: impl Into<Value>) -> Properties {
    Properties::from([(key.to_owned(), value.into())])
}

fn start(provider: impl Provider) -> ResourceProviderClient<Channel> {
    let server = Server::bind(provider).unwrap();
    let channel = pulumi_proto::connect(&format!("127.0.0.1:{}", server.port())).unwrap();
    tokio::spawn(server.run(std::future::pending()));
    ResourceProviderClient::new(channel)
}

fn urn(name: &str) -> String {
    format!("urn:pulumi:dev::site::shop:index:Shelf::{name}")
}

async fn failed_create(mut client: ResourceProviderClient<Channel>, name: &str) -> Status {
    let request = rpc::CreateRequest {
        urn: urn(name),
        ..Default::default()
    };
    client.create(request).await.err().unwrap()
}

fn saved(status: &Status) -> rpc::ErrorResourceInitFailed {
    let field = |message, wanted| {
        let mut reader = Reader::new(message);
        loop {
            if let (number, Field::Bytes(bytes)) = reader.field().unwrap().unwrap()
                && number == wanted
            {
                return bytes;
            }
        }
    };
    Message::decode(field(field(status.details(), 3), 2)).unwrap()
}

#[tokio::test]
async fn no_default_pretends_that_work_was_done() {
    let mut client = start(Minimal);
    let delete = rpc::DeleteRequest {
        urn: urn("a"),
        ..Default::default()
    };
    let refusal = client.delete(delete).await.unwrap_err();
    assert_eq!(
        refusal.message(),
        "this provider cannot delete `shop:index:Shelf`"
    );
    assert!(client.update(rpc::UpdateRequest::default()).await.is_err());
    assert!(client.read(rpc::ReadRequest::default()).await.is_err());
    let diff = client.diff(rpc::DiffRequest::default()).await.unwrap();
    assert!(diff.into_inner() == rpc::DiffResponse::default());
}

#[tokio::test]
async fn the_default_refresh_keeps_the_resource_and_its_secrets() {
    let state = wire::encode_properties(&one("key", Value::from("k").into_secret())).ok();
    let request = rpc::ReadRequest {
        id: "7".into(),
        properties: state.clone(),
        ..Default::default()
    };
    let read = start(Minimal).read(request).await.unwrap().into_inner();
    assert_eq!(
        (read.id.as_str(), read.properties, read.inputs),
        ("7", state, None)
    );
}

#[tokio::test]
async fn a_cancelled_create_hands_over_its_state() {
    let mut client = start(Odd);
    let (status, cancel) = tokio::join!(failed_create(client.clone(), "slow"), client.cancel(()));
    cancel.unwrap();
    let saved = saved(&status);
    assert_eq!(
        (saved.id.as_str(), saved.reasons),
        ("8", vec!["gave up".to_owned()])
    );
    assert_eq!(
        wire::decode_properties(&saved.properties.unwrap()),
        Ok(one("size", 1))
    );
}

#[tokio::test]
async fn a_resource_whose_state_cannot_be_sent_keeps_its_id() {
    assert_eq!(
        saved(&failed_create(start(Odd), "unencodable").await).id,
        "7"
    );
}

#[tokio::test]
async fn a_panic_fails_one_operation_and_says_where() {
    let mut client = start(Odd);
    // Nothing says which secrets an untyped provider's formatted text may hold.
    for (name, end) in [("panics", "bug in it: on purpose"), ("quotes", "bug in it")] {
        let status = failed_create(client.clone(), name).await;
        let (said, place) = (status.message(), format!("panicked at {}:", file!()));
        assert!(said.contains(&place) && said.ends_with(end), "{said}");
    }
    assert_eq!(
        client.get_plugin_info(()).await.unwrap().get_ref().version,
        "1.0.0"
    );
}

#[tokio::test]
async fn a_diff_is_sent_both_in_detail_and_by_top_level_name() {
    let request = rpc::DiffRequest {
        ignore_changes: ["size", "disks[0].kind", "disks[1].kind"]
            .map(String::from)
            .into(),
        ..Default::default()
    };
    let diff = start(Odd).diff(request).await.unwrap().into_inner();
    assert_eq!(diff.diffs, ["disks", "size"]);
    assert_eq!(diff.replaces, ["disks"]);
    assert!(diff.detailed_diff["disks[1].kind"].kind() == rpc::property_diff::Kind::UpdateReplace);
    assert!(diff.detailed_diff["size"].kind() == rpc::property_diff::Kind::Update);
}

#[tokio::test]
async fn a_mapping_is_served_by_name_or_as_the_first() {
    let package = Package::<()>::new("shop", "1.0.0").mapping("terraform", "store", "data");
    let mut client = start(package);
    for (name, found) in [("store", "data"), ("", "data"), ("other", "")] {
        let request = rpc::GetMappingRequest {
            key: "terraform".into(),
            provider: name.into(),
        };
        let mapping = client.get_mapping(request).await.ok().unwrap().into_inner();
        assert_eq!(mapping.data, found.as_bytes());
    }
}

#[tokio::test]
async fn a_list_is_streamed_unless_its_query_is_unknown() {
    use rpc::list_response::Response;

    let mut client = start(Odd);
    for (query, expected) in [(Value::Bool(true), "7 next"), (Value::Unknown, "unknown")] {
        let request = rpc::ListRequest {
            query: Some(wire::encode_properties(&one("full", query)).unwrap()),
            ..Default::default()
        };
        let mut stream = client.list(request).await.ok().unwrap().into_inner();
        let mut said = Vec::new();
        while let Some(message) = stream.message().await.unwrap() {
            said.push(match message.response.unwrap() {
                Response::Result(item) => item.id,
                Response::Continuation(more) => more.continuation_token,
                Response::Computed(_) => "unknown".into(),
            });
        }
        assert_eq!(said.join(" "), expected);
    }
}
