use std::net::Ipv4Addr;

use pulumi::internal::Recorder;
use pulumi::prelude::*;
use serde_json::json;

use crate::{only_error, value};

#[derive(Debug, PartialEq, pulumi::Enum)]
enum Size {
    Small,
    ExtraLarge,
}

#[derive(Debug, pulumi::Config)]
struct Limits {
    #[pulumi(default = 2.5)]
    ratio: f64,
    port: Option<u16>,
}

#[derive(Debug, pulumi::Config)]
struct Login {
    user: Output<String>,
    #[pulumi(secret)]
    pin: Output<i64>,
}

#[derive(Debug, pulumi::Config)]
struct Settings {
    region: String,
    #[pulumi(default = Size::Small)]
    node_size: Size,
    #[pulumi(default = ["a", "b"])]
    zones: Vec<String>,
    #[pulumi(rename = "is-public")]
    public: Option<bool>,
    gateway: Option<Serde<Ipv4Addr>>,
    #[pulumi(secret)]
    password: Output<String>,
    backup: Option<Output<Serde<Ipv4Addr>>>,
    limits: Limits,
    login: Login,
    #[pulumi(default)]
    weights: Map<u8>,
}

#[test]
fn a_struct_is_read_with_defaults_and_secrets() {
    let run = Recorder::new()
        .config("project:region", "12")
        .config("project:nodeSize", "extraLarge")
        .config("project:is-public", "true")
        .config("project:gateway", "10.0.0.1")
        .config("project:password", "hunter2")
        .config("project:other", "is no concern of this struct")
        .secret_config("project:login", r#"{"user": "ann", "pin": "1234"}"#)
        .run(async |ctx| {
            let settings: Settings = ctx.config().load()?;
            assert_eq!((&*settings.region, settings.public), ("12", Some(true)));
            assert_eq!(settings.node_size, Size::ExtraLarge);
            assert_eq!(settings.zones, ["a", "b"]);
            assert_eq!(settings.gateway, Some(Serde(Ipv4Addr::new(10, 0, 0, 1))));
            assert_eq!((settings.limits.ratio, settings.limits.port), (2.5, None));
            assert!(settings.backup.is_none() && settings.weights.is_empty());
            assert!(!format!("{settings:?}").contains("hunter2"));
            ctx.export("password", settings.password);
            ctx.export("user", settings.login.user);
            ctx.export("pin", settings.login.pin);
            Ok(())
        });
    let exports = run.exports();
    assert!(exports.values().all(|it| matches!(it, Value::Secret(_))));
    let expected = json!({"password": "hunter2", "user": "ann", "pin": 1234});
    assert_eq!(Value::from(exports).revealed(), value(expected));
}

#[test]
fn every_problem_is_reported_by_its_key_and_shows_no_secret() {
    let run = Recorder::new()
        .secret_config("project:region", "north")
        .config("project:nodeSize", "huge")
        .config("project:zones", r#"["a", 2, null]"#)
        .config("project:is-public", "maybe")
        .secret_config("project:backup", "not an address")
        .config("project:limits", r#"{"port": 70000, "ration": 1}"#)
        .secret_config("project:weights", r#"{"hidden": 1}"#)
        .run(async |ctx| Ok(ctx.config().load::<Settings>().map(drop)?));
    let error = only_error(&run);
    let secret = "is secret, or part of a secret: only an `Output` field keeps it so";
    let lines: Vec<_> = error.lines().skip(1).map(str::trim).collect();
    let expected = [
        &format!("config `project:region` {secret}"),
        "config `project:nodeSize` must be one of `small`, `extraLarge`",
        "config `project:zones[1]` must be a string, not a number",
        "config `project:zones[2]` is required",
        "config `project:is-public` must be a boolean, not a string",
        "Missing required configuration variable 'project:password': set it with `pulumi config set --secret project:password <value>`",
        "config `project:backup` cannot be read as the type of its field",
        "config `project:limits.ration` is not a property that can be set",
        "config `project:limits.port` must be a whole number from 0 to 65535",
        "Missing required configuration variable 'project:login.user': set it with `pulumi config set --path project:login.user <value>`",
        "Missing required configuration variable 'project:login.pin': set it with `pulumi config set --secret --path project:login.pin <value>`",
        &format!("config `project:weights` {secret}"),
    ];
    assert_eq!(lines, expected);
}
