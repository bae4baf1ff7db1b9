//! The runtime's behaviour, against an engine in memory.

mod absence;
mod cloud;
mod config;
mod failures;
mod functions;
mod holders;
mod inputs;
mod literals;
mod outputs;
mod pace;
mod relations;
mod resources;
mod secrets;
mod serde_values;
mod tracking;

use cloud::Server;
use pulumi::internal::{Recorder, Recording, Reply, Request};
use pulumi::prelude::*;
use serde_json::Value as Json;

/// Runs an update.
fn up(program: impl AsyncFnOnce(Context) -> Result<()>) -> Recording {
    Recorder::new().run(program)
}

/// Runs a preview, in which ids and computed outputs are unknown.
fn preview(program: impl AsyncFnOnce(Context) -> Result<()>) -> Recording {
    Recorder::new().preview(true).run(program)
}

fn server(ctx: &Context, name: &str) -> Server {
    Server::builder().region("north").register(ctx, name)
}

fn value(json: Json) -> Value {
    Value::from_json(json).unwrap()
}

fn reply(json: Json) -> Reply {
    let properties = value(json).as_object().unwrap().clone();
    Reply {
        properties,
        ..Reply::default()
    }
}

/// An engine that answers for the resource with this name, and echoes the others.
fn answering(name: &'static str, answer: Reply) -> Recorder {
    Recorder::new().reply(move |request| match request {
        Request::Register(resource) | Request::Read(resource) if resource.name == name => {
            Some(answer.clone())
        }
        _ => None,
    })
}

/// An update in which the engine passes over the resource `excluded`, as under `--exclude`.
fn excluding() -> Recorder {
    let reply = Reply {
        unknown: true,
        ..Reply::default()
    };
    answering("excluded", reply)
}

/// The names at the ends of some URNs.
fn names(urns: &[impl AsRef<str>]) -> Vec<&str> {
    let mut names: Vec<_> = urns
        .iter()
        .map(|urn| urn.as_ref().rsplit("::").next().unwrap())
        .collect();
    names.sort_unstable();
    names
}

/// The run's one error. A failed run must never let the engine go on to delete resources.
#[track_caller]
fn only_error(run: &Recording) -> String {
    assert!(!run.succeeded);
    assert!(
        !run.requests
            .iter()
            .any(|request| matches!(request, Request::Finish))
    );
    let errors = run.errors();
    assert_eq!(errors.len(), 1, "{errors:?}");
    errors[0].clone()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{text:?} lacks {part:?}");
    }
}
