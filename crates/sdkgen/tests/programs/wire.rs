//! Runs programs on the engine in memory, and shows what they send as JSON.
#![allow(dead_code)]

use pulumi::internal::{Recorder, Recording, Reply, Request};
use pulumi::sdk::{Always, Expr, Now, Route};
use pulumi::{Context, Input, IntoPath, OptionalInput, Output, Type, Value};
use pulumi_value::Segment;
use serde_json::{Value as Json, json};

#[track_caller]
pub fn run(program: impl FnOnce(&Context)) -> Recording {
    run_on(Recorder::new(), program)
}

#[track_caller]
pub fn run_on(engine: Recorder, program: impl FnOnce(&Context)) -> Recording {
    let run = engine.run(async |ctx| Ok(program(&ctx)));
    assert!(run.succeeded, "{:?}", run.errors());
    run
}

/// An engine that answers each token in `replies` with the properties under it.
pub fn answering(replies: Json) -> Recorder {
    Recorder::new().reply(move |request| {
        let token = match request {
            Request::Register(resource) | Request::Read(resource) => &resource.token,
            Request::Invoke(call) | Request::Call(call) => &call.token,
            _ => return None,
        };
        let properties = Value::from_json(replies.get(token)?.clone()).unwrap();
        let properties = properties.as_object()?.clone();
        Some(Reply {
            properties,
            ..Reply::default()
        })
    })
}

pub fn shown(value: &Value) -> Json {
    match value {
        Value::Secret(inner) => json!({"$secret": shown(inner)}),
        Value::Output(output) => shown(&output.value),
        Value::Asset(_) => json!("$asset"),
        Value::Archive(_) => json!("$archive"),
        Value::Resource(reference) => json!({"$resource": reference.urn.rsplit("::").next()}),
        Value::List(items) => items.iter().map(shown).collect(),
        Value::Object(fields) => fields.iter().map(|(k, v)| (k.clone(), shown(v))).collect(),
        value => value.to_json().unwrap(),
    }
}

#[track_caller]
pub fn sent(run: &Recording, name: &str) -> Json {
    shown(&Value::Object(run.resource(name).inputs.to_map()))
}

#[track_caller]
pub fn called(run: &Recording, token: &str) -> Json {
    let arguments = run.requests.iter().find_map(|request| match request {
        Request::Invoke(call) | Request::Call(call) if call.token == token => Some(&call.arguments),
        _ => None,
    });
    shown(&Value::Object(arguments.expect(token).clone()))
}

#[track_caller]
pub fn exports(run: &Recording) -> Json {
    shown(&Value::Object(run.exports()))
}

/// A value as it would be after it came back from a provider.
pub fn received<T: Type>(json: Json) -> Output<T> {
    Output::<Value>::new(json).cast()
}

fn includes(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (Json::Object(_), Json::Object(fields)) => fields
            .iter()
            .all(|(key, field)| includes(&actual[key], field)),
        (Json::Array(a), Json::Array(e)) => {
            a.len() == e.len() && a.iter().zip(e).all(|(a, e)| includes(a, e))
        }
        (Json::Number(a), Json::Number(e)) => a.as_f64() == e.as_f64(),
        _ => actual == expected,
    }
}

/// Asserts equality, but for further fields, which constants and defaults add.
#[track_caller]
pub fn assert_includes(actual: &Json, expected: &str) {
    let parsed = serde_json::from_str(expected).unwrap();
    assert!(
        includes(actual, &parsed),
        "expected {expected}\n   found {actual}"
    );
}

/// Asserts that a getter of `T` reads the property with this name.
#[track_caller]
pub fn assert_reads<T: Type, P: IntoPath>(name: &str, getter: impl FnOnce(T::As<Route>) -> P) {
    let path = getter(T::view(Route::default())).into_path().unwrap();
    assert_eq!(path.0, [Segment::Key(name.into())]);
}

/// Asserts that a value travels as `expected`, and is itself again when it is read.
#[track_caller]
pub fn assert_round_trip<T>(value: T, expected: &str)
where
    T: Type + Input<T> + OptionalInput<Value> + Clone + PartialEq + Send,
{
    let run = run(|ctx| {
        ctx.export("sent", value.clone());
        let back = received::<T>(serde_json::from_str(expected).unwrap());
        ctx.export("same", back.apply(move |back| back == value));
    });
    assert_includes(
        &exports(&run),
        &format!(r#"{{"sent": {expected}, "same": true}}"#),
    );
}

pub struct OfAnyType(&'static str);

pub fn of_any_type(text: &'static str) -> OfAnyType {
    OfAnyType(text)
}

impl<T> OptionalInput<T> for OfAnyType {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        Value::from(self.0).into()
    }
}
