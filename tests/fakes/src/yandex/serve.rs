//! From a gRPC request to the method that answers it.

use std::future::{Ready, ready};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::kit::{Control, Fate};
use axum::Router;
use axum::body::Body;
use axum::http::StatusCode;
use bytes::Bytes;
use prost::{Message, Name};
use pulumi_proto::RawCodec;
use tonic::server::{Grpc, UnaryService};
use tonic::{Code, Request, Response, Status};
use yandex_api::operation::{GetOperationRequest, Operation};
use yandex_api::{Call, endpoint, iam, k8s, kms, vpc};

use crate::yandex::cloud::{Cloud, Result, Work, ensure, page};
use crate::yandex::spec::Spec;

/// The id of each service in endpoint discovery, and its package. Discovery itself is first.
pub const SERVICES: [(&str, &str); 7] = [
    ("endpoint", "endpoint"),
    ("iam", "iam"),
    ("kms", "kms"),
    ("managed-kubernetes", "k8s"),
    ("operation", "operation"),
    ("resource-manager", "resourcemanager"),
    ("vpc", "vpc"),
];

pub struct Shared {
    pub control: Control,
    spec: Option<Spec>,
    cloud: Mutex<Cloud>,
}

impl Shared {
    pub fn new(spec: Option<Spec>) -> Shared {
        Shared {
            control: Control::new(),
            spec,
            cloud: Mutex::default(),
        }
    }

    /// The cloud as it is now.
    pub fn cloud(&self) -> MutexGuard<'_, Cloud> {
        let mut cloud = self.cloud.lock().unwrap_or_else(PoisonError::into_inner);
        cloud.finish_operations();
        cloud
    }
}

/// Serves the methods of one package.
pub fn router(shared: Arc<Shared>, package: &'static str) -> Router {
    let control = shared.control.clone();
    let router = Router::new().fallback(move |request: axum::extract::Request| {
        let method = Method {
            shared: shared.clone(),
            package,
            path: request.uri().path().to_owned(),
        };
        async { Grpc::new(RawCodec).unary(method, request).await }
    });
    control.watch(router, |status| {
        Status::new(code(status), "an injected fault").into_http::<Body>()
    })
}

fn code(status: StatusCode) -> Code {
    match status.as_u16() {
        400 => Code::InvalidArgument,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::NotFound,
        409 => Code::Aborted,
        412 => Code::FailedPrecondition,
        429 => Code::ResourceExhausted,
        503 => Code::Unavailable,
        504 => Code::DeadlineExceeded,
        _ => Code::Internal,
    }
}

struct Method {
    shared: Arc<Shared>,
    package: &'static str,
    path: String,
}

impl UnaryService<Bytes> for Method {
    type Response = Bytes;
    type Future = Ready<Result<Response<Bytes>>>;

    fn call(&mut self, request: Request<Bytes>) -> Self::Future {
        ready(self.answer(&request).map(|it| Response::new(it.into())))
    }
}

impl Method {
    fn answer(&self, request: &Request<Bytes>) -> Result<Vec<u8>> {
        let path = self.path.as_str();
        if !path.starts_with(&format!("/yandex.cloud.{}.", self.package)) {
            return Err(Status::unimplemented(format!("{path} is not served here")));
        }
        let open = [
            endpoint::ListApiEndpointsRequest::PATH,
            iam::CreateIamTokenRequest::PATH,
        ];
        let mut exchange = Exchange {
            method: self,
            request,
            cloud: self.shared.cloud(),
        };
        if !open.contains(&path) {
            let token = exchange.header("authorization");
            exchange.cloud.tokens.authenticate(token)?;
        }
        self.check_spec("request", |spec| spec.request(path, request.get_ref()))?;
        let reply = exchange.dispatch()?;
        self.check_spec("reply", |spec| spec.reply(path, &reply))?;
        Ok(reply)
    }

    fn check_spec(
        &self,
        what: &str,
        check: impl FnOnce(&Spec) -> Result<(), String>,
    ) -> Result<()> {
        let checked = self.shared.spec.as_ref().map_or(Ok(()), check);
        checked.map_err(|error| {
            let path = &self.path;
            (self.shared.control).violation(format!("the {what} of {path}: {error}"));
            Status::invalid_argument(error)
        })
    }
}

struct Exchange<'a> {
    method: &'a Method,
    request: &'a Request<Bytes>,
    cloud: MutexGuard<'a, Cloud>,
}

type Handler<C, T> = fn(&mut Cloud, C) -> Result<T>;
/// `None` if the request is for another method.
type Answer = Option<Result<Vec<u8>>>;

impl<'a> Exchange<'a> {
    fn dispatch(&mut self) -> Result<Vec<u8>> {
        macro_rules! methods {
            ($($how:ident($handler:expr);)*) => {
                $(if let Some(answer) = self.$how($handler) { return answer; })*
            };
        }
        macro_rules! history {
            ($api:ident::$kind:ident, $request:ident.$id:ident, $response:ident) => {
                |cloud, it: $api::$request| {
                    let all = cloud.history::<$api::$kind>(&it.$id)?;
                    let (operations, next_page_token) = page(all, it.page_size, &it.page_token)?;
                    Ok($api::$response {
                        operations,
                        next_page_token,
                    })
                }
            };
        }
        macro_rules! moved {
            ($kind:ident, $request:ident.$id:ident) => {
                |cloud, it: vpc::$request| {
                    let mut resource: vpc::$kind = cloud.get(&it.$id)?;
                    let is_elsewhere = resource.folder_id != it.destination_folder_id;
                    ensure(is_elsewhere, "it is in that folder already")?;
                    resource.folder_id = it.destination_folder_id;
                    Ok(Work::Update(resource.into()))
                }
            };
        }
        methods! {
            read(directory);
            read(Cloud::sign_in);
            poll(|cloud, it| cloud.operation(&it.operation_id));

            read(|cloud, it: vpc::GetNetworkRequest| cloud.get(&it.network_id));
            read(Cloud::list_subnets);
            read(history!(
                vpc::Network,
                ListNetworkOperationsRequest.network_id,
                ListNetworkOperationsResponse
            ));
            write(Cloud::create_network);
            write(Cloud::update_network);
            write(moved!(Network, MoveNetworkRequest.network_id));
            write(|cloud, it: vpc::DeleteNetworkRequest| cloud.delete::<vpc::Network>(it.network_id));

            read(|cloud, it: vpc::GetSubnetRequest| cloud.get(&it.subnet_id));
            read(history!(
                vpc::Subnet,
                ListSubnetOperationsRequest.subnet_id,
                ListSubnetOperationsResponse
            ));
            write(Cloud::create_subnet);
            write(Cloud::update_subnet);
            write(moved!(Subnet, MoveSubnetRequest.subnet_id));
            write(|cloud, it: vpc::DeleteSubnetRequest| cloud.delete::<vpc::Subnet>(it.subnet_id));

            read(|cloud, it: vpc::GetSecurityGroupRequest| cloud.get(&it.security_group_id));
            read(history!(
                vpc::SecurityGroup,
                ListSecurityGroupOperationsRequest.security_group_id,
                ListSecurityGroupOperationsResponse
            ));
            write(Cloud::create_group);
            write(Cloud::update_group);
            write(moved!(SecurityGroup, MoveSecurityGroupRequest.security_group_id));
            write(|cloud, it: vpc::DeleteSecurityGroupRequest| {
                cloud.delete::<vpc::SecurityGroup>(it.security_group_id)
            });

            read(|cloud, it: iam::GetServiceAccountRequest| cloud.get(&it.service_account_id));
            read(history!(
                iam::ServiceAccount,
                ListServiceAccountOperationsRequest.service_account_id,
                ListServiceAccountOperationsResponse
            ));
            write(Cloud::create_account);
            write(Cloud::update_account);
            write(|cloud, it: iam::DeleteServiceAccountRequest| {
                cloud.delete::<iam::ServiceAccount>(it.service_account_id)
            });

            read(Cloud::list_bindings);
            write(Cloud::update_bindings);

            read(|cloud, it: kms::GetSymmetricKeyRequest| cloud.get(&it.key_id));
            read(history!(
                kms::SymmetricKey,
                ListSymmetricKeyOperationsRequest.key_id,
                ListSymmetricKeyOperationsResponse
            ));
            write(Cloud::create_key);
            write(Cloud::update_key);
            write(Cloud::delete_key);

            read(|cloud, it: k8s::GetClusterRequest| cloud.get(&it.cluster_id));
            read(history!(
                k8s::Cluster,
                ListClusterOperationsRequest.cluster_id,
                ListClusterOperationsResponse
            ));
            write(Cloud::create_cluster);
            write(Cloud::update_cluster);
            write(|cloud, it: k8s::DeleteClusterRequest| cloud.delete::<k8s::Cluster>(it.cluster_id));

            read(|cloud, it: k8s::GetNodeGroupRequest| cloud.get(&it.node_group_id));
            read(history!(
                k8s::NodeGroup,
                ListNodeGroupOperationsRequest.node_group_id,
                ListNodeGroupOperationsResponse
            ));
            write(Cloud::create_node_group);
            write(Cloud::update_node_group);
            write(|cloud, it: k8s::DeleteNodeGroupRequest| {
                cloud.delete::<k8s::NodeGroup>(it.node_group_id)
            });
        }
        Err(Status::unimplemented("the stand-in lacks this method"))
    }

    fn header(&self, name: &str) -> Option<&'a str> {
        self.request.metadata().get(name)?.to_str().ok()
    }

    fn handle<C: Call, T>(&mut self, handler: Handler<C, T>) -> Result<T> {
        let request = C::decode(self.request.get_ref().clone());
        let request = request.map_err(|error| Status::invalid_argument(error.to_string()))?;
        handler(&mut self.cloud, request)
    }

    fn read<C: Call>(&mut self, handler: Handler<C, C::Reply>) -> Answer {
        (self.method.path == C::PATH).then(|| Ok(self.handle(handler)?.encode_to_vec()))
    }

    fn poll(&mut self, handler: Handler<GetOperationRequest, Operation>) -> Answer {
        (self.method.path == GetOperationRequest::PATH).then(|| {
            let operation = self.handle(handler)?;
            self.send(&operation)
        })
    }

    /// Starts an operation, or gives again the one that the same idempotency key started.
    fn write<C: Call + Name>(&mut self, handler: Handler<C, Work>) -> Answer {
        (self.method.path == C::PATH).then(|| {
            let key = self.header("idempotency-key").map(str::to_owned);
            if let Some(id) = key.as_ref().and_then(|key| self.cloud.started.get(key)) {
                return self.send(&self.cloud.operation(id)?);
            }
            let fate = self.request.extensions().get::<Fate>();
            let fate = fate.expect("the kit gives each request a fate");
            let work = self.handle(handler)?;
            let metadata = C::type_url().replace("Request", "Metadata");
            let operation = self.cloud.start(work, C::PATH, metadata, fate)?;
            (self.cloud.started).extend(key.map(|key| (key, operation.id.clone())));
            self.send(&operation)
        })
    }

    fn send(&self, operation: &Operation) -> Result<Vec<u8>> {
        let started_by = &operation.description;
        (self.method).check_spec("operation", |spec| spec.operation(started_by, operation))?;
        Ok(operation.encode_to_vec())
    }
}

fn directory(
    cloud: &mut Cloud,
    _: endpoint::ListApiEndpointsRequest,
) -> Result<endpoint::ListApiEndpointsResponse> {
    Ok(endpoint::ListApiEndpointsResponse {
        endpoints: cloud.directory.clone(),
        ..Default::default()
    })
}
