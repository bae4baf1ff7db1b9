//! The attributes that components share with providers.

use pulumi::internal::{Recorder, Recording};
use pulumi::prelude::*;
use serde_json::json;

use crate::{assert_has, only_error, value};

#[derive(pulumi::Enum)]
#[pulumi(rename_all = "SCREAMING_SNAKE_CASE")]
enum Access {
    ReadOnly,
    #[pulumi(other)]
    Other(String),
}

fn no_spaces(text: &str) -> Result<(), String> {
    match text.contains(' ') {
        true => Err(format!("cannot be {text:?}")),
        false => Ok(()),
    }
}

fn ordered(ports: &Ports) -> Result<(), String> {
    (ports.first_port <= ports.last_port)
        .then_some(())
        .ok_or("has its ports backwards".into())
}

#[derive(pulumi::Object)]
#[pulumi(rename_all = "kebab-case", check = ordered)]
struct Ports {
    first_port: u16,
    #[pulumi(default = 90)]
    last_port: u16,
}

#[derive(pulumi::Object)]
struct ShareArgs {
    #[pulumi(check = no_spaces)]
    label: Option<String>,
    #[pulumi(flatten)]
    ports: Ports,
    #[pulumi(default = Access::ReadOnly)]
    access: Access,
    #[pulumi(default = pulumi::secret("hunter2"))]
    key: Output<String>,
}

#[derive(pulumi::Outputs)]
struct Endpoint {
    port: Output<i64>,
    key: Output<String>,
}

#[derive(Component)]
#[pulumi(token = "acme:index:Share")]
struct Share {
    #[pulumi(flatten)]
    endpoint: Endpoint,
    access: Output<Access>,
}

impl Construct for Share {
    type Args = ShareArgs;

    fn construct(_: &Context, args: ShareArgs) -> Result<Share> {
        let (port, key) = (Output::new(args.ports.last_port), args.key);
        let (endpoint, access) = (Endpoint { port, key }, Output::new(args.access));
        Ok(Share { endpoint, access })
    }
}

#[test]
fn a_flattened_struct_has_its_fields_in_the_outer_one() {
    let run = Recorder::new().run(async |ctx| {
        let share = Share::builder().ports(Ports::builder().first_port(80));
        let share =
            share.register_with(&ctx, "it", |o| o.ignore_changes(|p| p.ports().last_port()));
        ctx.export_all(&*share);
        Ok(())
    });
    let share = run.resource("it");
    let inputs =
        json!({"first-port": 80, "last-port": 90, "access": "READ_ONLY", "key": "hunter2"});
    assert_eq!(Value::from(share.inputs.to_map()).revealed(), value(inputs));
    assert_eq!(share.policy.ignore_changes, ["[\"last-port\"]"]);
    assert!(run.exports()["key"].contains_secret());
    let outputs = json!({"port": 90, "key": "hunter2", "access": "READ_ONLY"});
    assert_eq!(Value::from(run.exports()).revealed(), value(outputs));
}

fn load(settings: [(&str, &str); 2]) -> Recording {
    let set = |engine: Recorder, (key, text)| engine.config(&format!("project:{key}"), text);
    let engine = settings.into_iter().fold(Recorder::new(), set);
    engine.run(async |ctx| {
        ctx.export("all", ctx.config().load::<ShareArgs>()?);
        Ok(())
    })
}

#[test]
fn an_open_enum_keeps_a_value_that_it_does_not_list() {
    let all = load([("first-port", "1"), ("access", "APPEND")]).exports()["all"].clone();
    let expected = json!({"first-port": 1, "last-port": 90, "access": "APPEND", "key": "hunter2"});
    assert_eq!(all.revealed(), value(expected));
}

#[test]
fn a_check_refuses_a_field_or_a_whole_struct() {
    let error = only_error(&load([("first-port", "91"), ("label", "a b")]));
    assert_has(
        &error,
        &[
            "`project:label` cannot be \"a b\"",
            "has its ports backwards",
        ],
    );
}

#[test]
fn the_reason_of_a_check_shows_no_secret() {
    let run = Recorder::new().run(async |ctx| {
        let args = ShareArgs::builder().ports(Ports::builder().first_port(1));
        let args = pulumi::secret(args.label("a b"));
        ctx.export("label", args.apply(|args| args.label));
        Ok(())
    });
    assert_has(&only_error(&run), &["`label` cannot be \"[secret]\""]);
}
