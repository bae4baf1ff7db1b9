//! Holds the stand-in against what the vendor publishes: its SDK, and its validation rules.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use fakes::kit::Fault;
use fakes::yandex::api::{Call, access, endpoint, iam, k8s, kms, vpc};
use fakes::yandex::{FOLDER, IAM_TOKEN, Yandex, service_account_key};
use prost::Message;
use pulumi_proto::RawClient;
use testbed::tools;
use tonic::transport::Channel;
use tonic::{Code, Request, Status};

fn start() -> Yandex {
    Yandex::start(Some(&tools::yandex_descriptors().unwrap())).unwrap()
}

#[test]
fn the_vendors_sdk_takes_every_resource_through_its_life() {
    let yandex = start();
    let control = yandex.control();
    control.set_operation_time(Duration::from_millis(10));
    control.inject("*.SymmetricKeyService/Create", 1, Fault::FailOperation);
    control.inject("*.ClusterService/Create", 1, Fault::DropReply);
    control.inject("*.SubnetService/Create", 1, Fault::Status(503));

    let mut driver = Command::new(tools::yandex().unwrap())
        .args(["drive", &yandex.endpoint(), FOLDER])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let key = service_account_key();
    let input = driver.stdin.take();
    input.unwrap().write_all(key.as_bytes()).unwrap();
    assert!(driver.wait().unwrap().success());

    assert_eq!(control.violations(), [""; 0]);
    assert_eq!(control.pending_faults(), [""; 0]);
    assert_eq!(control.requests("*.ClusterService/Create").len(), 2);
    assert_eq!(control.requests("*.IamTokenService/Create").len(), 1);
    assert_eq!(yandex.held(), []);
}

async fn connect(address: &str) -> Channel {
    let address = Channel::from_shared(format!("http://{address}")).unwrap();
    address.connect().await.unwrap()
}

/// Why the stand-in refuses a request.
async fn refusal<C: Call>(yandex: &Yandex, service: &str, token: &str, request: C) -> Status {
    let discovery = RawClient::new(connect(&yandex.endpoint()).await);
    let listed = discovery.call(endpoint::ListApiEndpointsRequest::PATH, Default::default());
    let listed = endpoint::ListApiEndpointsResponse::decode(listed.await.unwrap()).unwrap();
    let found = listed.endpoints.iter().find(|it| it.id == service).unwrap();

    let mut grpc = tonic::client::Grpc::new(connect(&found.address).await);
    let mut request = Request::new(request.encode_to_vec().into());
    let bearer = format!("Bearer {token}").parse().unwrap();
    request.metadata_mut().insert("authorization", bearer);
    grpc.ready().await.unwrap();
    let reply = grpc.unary(request, C::PATH.parse().unwrap(), pulumi_proto::RawCodec);
    reply.await.unwrap_err()
}

#[tokio::test]
async fn each_kind_of_rule_in_the_descriptors_is_enforced() {
    let yandex = start();
    let valid = k8s::UpdateClusterRequest {
        cluster_id: "none".into(),
        ..Default::default()
    };
    fn window(it: &mut k8s::UpdateClusterRequest) -> &mut k8s::MaintenanceWindow {
        let master = it.master_spec.get_or_insert_default();
        let policy = master.maintenance_policy.get_or_insert_default();
        policy.maintenance_window.get_or_insert_default()
    }
    type Spoil = fn(&mut k8s::UpdateClusterRequest);
    let cases: [(Spoil, &str); 10] = [
        (|it| it.cluster_id.clear(), "cluster_id: is required"),
        (|it| it.name = "Upper".into(), "name: does not match"),
        (
            |it| it.description = "я".repeat(257),
            "length must be <=256",
        ),
        (
            |it| it.labels = [("1".into(), "a".into())].into(),
            "labels: a key: does not match",
        ),
        (
            |it| it.labels = [("a".into(), "B".into())].into(),
            "labels: does not match",
        ),
        (
            |it| it.labels = (0..65).map(|n| (format!("a{n}"), "".into())).collect(),
            "size must be <=64",
        ),
        (
            |it| (it.ip_allocation_policy.get_or_insert_default()).node_ipv4_cidr_mask_size = 23,
            "value must be 0,24",
        ),
        (|it| window(it).policy = None, "policy: exactly one"),
        (
            |it| {
                let daily = k8s::DailyMaintenanceWindow {
                    start_time: Some(Default::default()),
                    duration: Duration::from_mins(59).try_into().ok(),
                };
                let daily = k8s::maintenance_window::Policy::DailyMaintenanceWindow(daily);
                window(it).policy = Some(daily);
            },
            "value must be 1h-24h",
        ),
        (
            |it| it.update_mask.get_or_insert_default().paths = vec!["master.version".into()],
            "no field is \"master.version\"",
        ),
    ];
    let send = |request| refusal(&yandex, "managed-kubernetes", IAM_TOKEN, request);
    for (spoil, expected) in cases {
        let mut request = valid.clone();
        spoil(&mut request);
        let status = send(request).await;
        assert!(status.message().contains(expected), "{expected}: {status}");
    }
    assert_eq!(send(valid).await.code(), Code::NotFound);
    assert_eq!(yandex.control().violations().len(), cases.len());
}

#[tokio::test]
async fn rules_that_the_descriptors_lack_are_enforced() {
    let yandex = start();
    let network = vpc::CreateNetworkRequest {
        folder_id: FOLDER.into(),
        name: "has space".into(),
        ..Default::default()
    };
    let refused = refusal(&yandex, "vpc", IAM_TOKEN, network).await;
    assert_eq!(refused.code(), Code::InvalidArgument);

    let key = kms::GetSymmetricKeyRequest::default();
    let refused = refusal(&yandex, "kms", "t1.made.up", key).await;
    assert_eq!(refused.code(), Code::Unauthenticated);

    let bindings = access::ListAccessBindingsRequest::default();
    let refused = refusal(&yandex, "iam", IAM_TOKEN, bindings).await;
    assert_eq!(refused.code(), Code::Unimplemented);

    let unsigned = iam::create_iam_token_request::Identity::Jwt("e30.e30.e30".into());
    let identity = Some(unsigned);
    let refused = refusal(&yandex, "iam", "", iam::CreateIamTokenRequest { identity }).await;
    assert_eq!(refused.message(), "the JWT's signature is wrong");
}
