//! Responses and errors, to the wire.

use std::collections::BTreeSet;

use prost::Message;
use pulumi_proto::pulumirpc as rpc;
use pulumi_value::wire::{self, Writer};
use rpc::diff_response::DiffChanges;
use rpc::property_diff::Kind;
use tonic::{Code, Status};

use crate::{
    CallResponse, Change, ChangeKind, CheckResponse, ConstructResponse, CreateResponse,
    DiffResponse, Error, Failure, InvokeResponse, ListResponse, Listed, PartialState, Properties,
    PropertyPath, ReadResponse, Result, Segment, UpdateResponse,
};

fn bytes(properties: &Properties) -> Result<Option<Vec<u8>>> {
    Ok(Some(wire::encode_properties(properties)?))
}

fn failures(failures: Vec<Failure>) -> Vec<rpc::CheckFailure> {
    // The engine looks `property` up among the top-level inputs, so a deeper path goes in the text.
    let convert = |Failure { path, reason }| {
        let (property, reason) = match path.0.as_slice() {
            [] => (String::new(), reason),
            [Segment::Key(name)] => (name.clone(), reason),
            _ => (String::new(), format!("`{path}`: {reason}")),
        };
        rpc::CheckFailure { property, reason }
    };
    failures.into_iter().map(convert).collect()
}

pub fn check(mut response: CheckResponse) -> Result<rpc::CheckResponse> {
    for failure in &mut response.failures {
        // The engine would quote the value of an input that is left out, as `{<nil>}`.
        if matches!(&failure.path.0[..], [Segment::Key(name)] if !response.inputs.contains_key(name))
        {
            *failure = Failure::new(PropertyPath::default(), failure.to_string());
        }
    }
    Ok(rpc::CheckResponse {
        inputs: bytes(&response.inputs)?,
        failures: failures(response.failures),
    })
}

pub fn diff(response: DiffResponse) -> Result<rpc::DiffResponse> {
    let mut reply = rpc::DiffResponse {
        delete_before_replace: response.delete_before_replace,
        ..Default::default()
    };
    let Some(changes) = response.changes else {
        return Ok(reply);
    };
    reply.set_changes(match changes.is_empty() {
        true => DiffChanges::DiffNone,
        false => DiffChanges::DiffSome,
    });
    reply.diffs = top_level_names(changes.iter());
    reply.replaces = top_level_names(changes.iter().filter(|change| change.replace));
    reply.has_detailed_diff = true;
    for change in changes {
        let kind = match (change.kind, change.replace) {
            (ChangeKind::Add, false) => Kind::Add,
            (ChangeKind::Add, true) => Kind::AddReplace,
            (ChangeKind::Update, false) => Kind::Update,
            (ChangeKind::Update, true) => Kind::UpdateReplace,
            (ChangeKind::Delete, false) => Kind::Delete,
            (ChangeKind::Delete, true) => Kind::DeleteReplace,
        };
        let detail = rpc::PropertyDiff {
            kind: kind.into(),
            input_diff: !change.against_state,
        };
        reply.detailed_diff.insert(change.path.to_string(), detail);
    }
    Ok(reply)
}

fn top_level_names<'a>(changes: impl Iterator<Item = &'a Change>) -> Vec<String> {
    let names = changes.filter_map(|change| match change.path.0.first() {
        Some(Segment::Key(name)) => Some(name.clone()),
        _ => None,
    });
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

pub fn create(response: CreateResponse) -> Result<rpc::CreateResponse> {
    match bytes(&response.state) {
        Ok(properties) => Ok(rpc::CreateResponse {
            id: response.id,
            properties,
            refresh_before_update: false,
        }),
        Err(error) if response.id.is_empty() => Err(error),
        // The resource exists, so the stack must learn its id whatever else is wrong.
        Err(error) => Err(error.with_state(PartialState::new(response.id, Properties::new()))),
    }
}

pub fn read(response: Option<ReadResponse>, id: String) -> Result<rpc::ReadResponse> {
    // A refresh takes an empty id for a deletion, and a `get` or an import takes absent properties.
    let Some(response) = response else {
        return Ok(rpc::ReadResponse::default());
    };
    Ok(rpc::ReadResponse {
        id: if response.id.is_empty() {
            id
        } else {
            response.id
        },
        properties: bytes(&response.state)?,
        inputs: response.inputs.as_ref().map_or(Ok(None), bytes)?,
        refresh_before_update: false,
    })
}

pub fn update(response: UpdateResponse) -> Result<rpc::UpdateResponse> {
    Ok(rpc::UpdateResponse {
        properties: bytes(&response.state)?,
        refresh_before_update: false,
    })
}

/// `None` stands for a page that a preview cannot know.
pub fn list(page: Option<ListResponse>) -> Vec<rpc::ListResponse> {
    use rpc::list_response::{Computed, Continuation, Response, Result as Item};
    let message = |response| rpc::ListResponse {
        response: Some(response),
    };
    let Some(page) = page else {
        return vec![message(Response::Computed(Computed {}))];
    };
    let items =
        (page.items.into_iter()).map(|Listed { id, name }| Response::Result(Item { id, name }));
    let more = (page.continuation)
        .map(|continuation_token| Response::Continuation(Continuation { continuation_token }));
    items.chain(more).map(message).collect()
}

pub fn invoke(response: InvokeResponse) -> Result<rpc::InvokeResponse> {
    Ok(rpc::InvokeResponse {
        r#return: bytes(&response.result)?,
        failures: failures(response.failures),
    })
}

pub fn call(response: CallResponse) -> Result<rpc::CallResponse> {
    let dependencies = response.result_dependencies.into_iter();
    Ok(rpc::CallResponse {
        r#return: bytes(&response.result)?,
        failures: failures(response.failures),
        return_dependencies: dependencies
            .map(|(key, urns)| (key, rpc::call_response::ReturnDependencies { urns }))
            .collect(),
    })
}

pub fn construct(response: ConstructResponse) -> Result<rpc::ConstructResponse> {
    let dependencies = response.state_dependencies.into_iter();
    Ok(rpc::ConstructResponse {
        urn: response.urn,
        state: bytes(&response.state)?,
        state_dependencies: dependencies
            .map(|(key, urns)| (key, rpc::construct_response::PropertyDependencies { urns }))
            .collect(),
    })
}

pub fn status(error: Error) -> Status {
    let message = error.to_string();
    let Some(partial) = error.state() else {
        let code = match error.unsupported {
            true => Code::Unimplemented,
            false => Code::Unknown,
        };
        return Status::new(code, message);
    };
    let detail = rpc::ErrorResourceInitFailed {
        id: partial.id.clone(),
        // Outputs that cannot be encoded are left out, so that at least the id is saved.
        properties: Some(wire::encode_properties(&partial.state).unwrap_or_default()),
        inputs: partial.inputs.as_ref().and_then(|i| bytes(i).ok()?),
        reasons: vec![message.clone()],
        refresh_before_update: false,
    };
    // A `google.rpc.Status` with one `google.protobuf.Any`.
    let mut details = Writer::default();
    details.uint(1, Code::Unknown as u64);
    details.string(2, &message);
    details.message(3, |any| {
        any.string(1, "type.googleapis.com/pulumirpc.ErrorResourceInitFailed");
        any.bytes(2, &detail.encode_to_vec());
    });
    Status::with_details(Code::Unknown, message, details.into_bytes().into())
}
