//! What the cloud holds, and the operations that change it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use crate::kit::{Fate, Progress};
use prost::Message;
use prost_types::{Any, Timestamp};
use tonic::{Code, Status};
use yandex_api::endpoint::ApiEndpoint;
use yandex_api::operation::{Operation, operation};

use crate::yandex::access::Binding;
use crate::yandex::resource::{Kind, Phase, Resource};
use crate::yandex::sign_in::Tokens;
use crate::yandex::{FOLDER, OTHER_FOLDER};

pub type Result<T, E = Status> = std::result::Result<T, E>;

/// The API may return fewer items than it was asked for. So few make every client turn pages.
const PAGE: usize = 2;

/// What an accepted request does once its operation is done.
pub enum Work {
    Create(Resource),
    Update(Resource),
    Delete(String),
    /// Adds (true) or removes the bindings of a folder.
    Bind(String, Vec<(bool, Binding)>),
}

impl Work {
    fn target(&self) -> &str {
        match self {
            Work::Create(resource) | Work::Update(resource) => resource.id(),
            Work::Delete(id) | Work::Bind(id, _) => id,
        }
    }
}

struct Pending {
    operation: String,
    clock: crate::kit::Operation,
    work: Work,
}

#[derive(Default)]
pub struct Cloud {
    pub directory: Vec<ApiEndpoint>,
    pub tokens: Tokens,
    pub resources: BTreeMap<String, Resource>,
    pub bindings: BTreeSet<Binding>,
    /// The operation that each idempotency key started, whatever its method.
    pub started: BTreeMap<String, String>,
    operations: BTreeMap<String, Operation>,
    /// The ids of the operations on each resource.
    histories: BTreeMap<String, Vec<String>>,
    pending: Vec<Pending>,
    serial: u32,
}

impl Cloud {
    pub fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    /// Twenty characters, of which the first three tell the service.
    pub fn new_id(&mut self, prefix: &str) -> String {
        format!("{prefix}{:017}", self.serial())
    }

    pub fn get<K: Kind>(&self, id: &str) -> Result<K> {
        let found = self.resources.get(id).and_then(K::of);
        found.cloned().ok_or_else(|| not_found(K::KIND, id))
    }

    pub fn all<'a, K: Kind + 'a>(&'a self) -> impl Iterator<Item = &'a K> {
        self.resources.values().filter_map(K::of)
    }

    pub fn delete<K: Kind>(&self, id: String) -> Result<Work> {
        self.get::<K>(&id).map(|_| Work::Delete(id))
    }

    pub fn operation(&self, id: &str) -> Result<Operation> {
        let found = self.operations.get(id).cloned();
        found.ok_or_else(|| not_found("Operation", id))
    }

    /// The operations on a resource, newest first.
    pub fn history<K: Kind>(&self, id: &str) -> Result<Vec<Operation>> {
        self.get::<K>(id)?;
        let ids = self.histories.get(id).into_iter().flatten().rev();
        ids.map(|id| self.operation(id)).collect()
    }

    pub fn remove(&mut self, id: &str) -> bool {
        let bindings = self.bindings.len();
        (self.bindings).retain(|binding| binding.id() != id && binding.subject != id);
        self.resources.remove(id).is_some() || self.bindings.len() < bindings
    }

    /// Checks the rules that hold for every kind, and starts an operation whose description is the
    /// path of its method.
    pub fn start(
        &mut self,
        work: Work,
        path: &str,
        metadata: String,
        fate: &Fate,
    ) -> Result<Operation> {
        let target = work.target();
        if let Some(running) = self.pending.iter().find(|it| it.work.target() == target) {
            // Yandex's Terraform provider looks for these words.
            let text = format!("conflicting operation {:?} detected", running.operation);
            return Err(Status::failed_precondition(text));
        }
        match &work {
            Work::Create(resource) | Work::Update(resource) => self.validate(resource)?,
            Work::Delete(id) => self.ensure_unused(id)?,
            Work::Bind(..) => {}
        }
        if let Work::Create(resource) = &work {
            let mut resource = resource.clone();
            resource.enter(Phase::Creating);
            self.resources.insert(target.into(), resource);
        }
        let operation = Operation {
            id: self.new_id("opr"),
            description: path.into(),
            created_at: now(),
            modified_at: now(),
            metadata: Some(Any {
                type_url: metadata,
                // Each such message has the id as its first field, which is how a string encodes.
                value: target.to_owned().encode_to_vec(),
            }),
            ..Default::default()
        };
        let id = operation.id.clone();
        self.operations.insert(id.clone(), operation.clone());
        let history = self.histories.entry(target.into()).or_default();
        history.push(id.clone());
        self.pending.push(Pending {
            operation: id,
            clock: fate.start(),
            work,
        });
        Ok(operation)
    }

    fn validate(&self, resource: &Resource) -> Result<()> {
        if !matches!(resource, Resource::NodeGroup(_)) {
            folder(resource.scope())?;
        }
        for (kind, id) in resource.references() {
            if self.resources.get(id).is_none_or(|it| it.kind() != kind) {
                return Err(not_found(kind, id));
            }
        }
        let name = resource.name();
        let clashes = |other: &Resource| {
            // A key's name need not be unique, and a service account's is so across folders.
            let is_near = match other {
                Resource::SymmetricKey(_) => false,
                Resource::ServiceAccount(_) => true,
                _ => other.scope() == resource.scope(),
            };
            is_near && other.kind() == resource.kind() && other.name() == name
        };
        let mut others = (self.resources.values()).filter(|it| it.id() != resource.id());
        if !name.is_empty() && others.any(clashes) {
            let kind = resource.kind();
            let text = format!("{kind} with name {name} already exists");
            return Err(Status::already_exists(text));
        }
        Ok(())
    }

    fn ensure_unused(&self, id: &str) -> Result<()> {
        let uses = |it: &&Resource| it.references().iter().any(|(_, used)| *used == id);
        let mut others = self.resources.values().filter(|it| it.id() != id);
        match others.find(uses) {
            Some(user) => Err(Status::failed_precondition(format!(
                "{id} is in use by {} {}",
                user.kind(),
                user.id()
            ))),
            None => Ok(()),
        }
    }

    /// Finishes the operations whose time has come.
    pub fn finish_operations(&mut self) {
        let is_over = |it: &mut Pending| it.clock.progress() != Progress::Running;
        for over in self.pending.extract_if(.., is_over).collect::<Vec<_>>() {
            let result = match over.clock.progress() {
                Progress::Failed => self.fail(over.work),
                _ => operation::Result::Response(self.finish(over.work)),
            };
            if let Some(operation) = self.operations.get_mut(&over.operation) {
                operation.done = true;
                operation.modified_at = now();
                operation.result = Some(result);
            }
        }
    }

    fn finish(&mut self, mut work: Work) -> Any {
        if let Work::Create(resource) = &mut work {
            resource.enter(Phase::Ready);
        }
        match work {
            Work::Create(resource) | Work::Update(resource) => {
                let response = resource.pack();
                if let Resource::Network(network) = &resource {
                    self.move_subnets_with(network);
                }
                if let Some(stored) = self.resources.get_mut(resource.id()) {
                    *stored = resource;
                }
                response
            }
            Work::Delete(id) => {
                let response = match self.resources.get(&id) {
                    Some(key @ Resource::SymmetricKey(_)) => key.pack(),
                    _ => crate::yandex::resource::pack(&()),
                };
                self.remove(&id);
                response
            }
            Work::Bind(_, deltas) => self.bind(deltas),
        }
    }

    /// A cluster or a node group outlives its failed creation. Anything else is rolled back.
    fn fail(&mut self, work: Work) -> operation::Result {
        if let Work::Create(resource) = work {
            match self.resources.get_mut(resource.id()) {
                Some(it @ (Resource::Cluster(_) | Resource::NodeGroup(_))) => {
                    it.enter(Phase::Broken);
                }
                _ => drop(self.resources.remove(resource.id())),
            }
        }
        operation::Result::Error(yandex_api::Status {
            code: Code::Internal.into(),
            message: "the operation met an injected fault".into(),
            details: Vec::new(),
        })
    }
}

pub fn now() -> Option<Timestamp> {
    Some(SystemTime::now().into())
}

pub fn not_found(kind: &str, id: &str) -> Status {
    Status::not_found(format!("{kind} {id} not found"))
}

/// Refuses the request unless a rule holds.
pub fn ensure(holds: bool, otherwise: impl Into<String>) -> Result<()> {
    match holds {
        true => Ok(()),
        false => Err(Status::invalid_argument(otherwise)),
    }
}

pub fn folder(id: &str) -> Result<()> {
    match [FOLDER, OTHER_FOLDER].contains(&id) {
        true => Ok(()),
        false => Err(not_found("Folder", id)),
    }
}

/// One page of the items, and the token of the next.
pub fn page<T>(items: Vec<T>, size: i64, token: &str) -> Result<(Vec<T>, String)> {
    let start = match token {
        "" => Some(0),
        _ => token.strip_prefix("from-").and_then(|at| at.parse().ok()),
    };
    let start: usize = start.ok_or_else(|| Status::invalid_argument("page_token is not ours"))?;
    let size = if size == 1 { 1 } else { PAGE };
    let next = match start.saturating_add(size) {
        end if end < items.len() => format!("from-{end}"),
        _ => String::new(),
    };
    Ok((items.into_iter().skip(start).take(size).collect(), next))
}
