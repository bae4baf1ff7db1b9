//! Enums with fields, as arguments, as outputs and in configuration.

use pulumi::internal::Recorder;
use pulumi::prelude::*;
use serde_json::json;

use crate::{assert_has, names, only_error, value};

#[derive(Debug, pulumi::Object)]
struct Repository {
    url: String,
    #[pulumi(default = "main")]
    branch: String,
}

#[derive(Debug, pulumi::Enum)]
#[pulumi(tag = "kind")]
enum Source {
    Image {
        name: Output<String>,
        #[pulumi(secret)]
        pull_token: Option<Output<String>>,
        #[pulumi(default = 3, check = few)]
        retries: u8,
    },
    Git(Repository),
    #[pulumi(rename = "none")]
    Empty,
}

fn few(retries: &u8) -> Result<(), String> {
    (*retries < 10).then_some(()).ok_or("is too many".into())
}

#[derive(Debug, PartialEq, pulumi::Enum)]
enum Replicas {
    Auto,
    Exactly(u8),
    Between { least: u8, most: u8 },
    PerZone(Vec<Replicas>),
}

#[derive(Debug, PartialEq, pulumi::Enum)]
enum Port {
    Number(u16),
    Name(String),
}

#[derive(pulumi::Object)]
struct AppArgs {
    source: Source,
    #[pulumi(default = Replicas::Auto)]
    replicas: Replicas,
    fallback: Option<Output<Source>>,
}

#[derive(Component)]
#[pulumi(token = "acme:index:App")]
struct App {
    source: Output<Source>,
    replicas: Output<Replicas>,
}

fn thing() -> pulumi::ResourceBuilder {
    Resource::custom("cloud:index:Thing")
}

impl Construct for App {
    type Args = AppArgs;

    fn construct(ctx: &Context, args: AppArgs) -> Result<App> {
        let runner = match &args.source {
            Source::Image {
                name, pull_token, ..
            } => thing().set("image", name).set("token", pull_token),
            Source::Git(repository) => thing().set("branch", &repository.branch),
            Source::Empty => thing(),
        };
        let is_git = |source| matches!(source, Source::Git(_));
        let fallback = args.fallback.map(|source| source.apply(is_git));
        runner.set("git", fallback).register(ctx, "runner");
        Ok(App {
            source: Output::new(args.source),
            replicas: Output::new(args.replicas),
        })
    }
}

fn image(name: impl Input<String>, token: Option<&str>) -> Source {
    Source::Image {
        name: Output::new(name),
        pull_token: token.map(Output::new),
        retries: 1,
    }
}

fn git() -> Source {
    Source::Git(Repository {
        url: "a.test".into(),
        branch: "next".into(),
    })
}

#[test]
fn each_variant_reaches_the_component_and_comes_back() {
    let zones = || {
        Replicas::PerZone(vec![
            Replicas::Exactly(2),
            Replicas::Between { least: 1, most: 3 },
        ])
    };
    let run = Recorder::new().run(async |ctx| {
        let app = App::builder().source(git()).replicas(zones());
        let app = app.fallback(git()).register(&ctx, "git");
        ctx.export("source", app.source());
        ctx.export("same", app.replicas().apply(move |it| it == zones()));
        App::builder().source(Source::Empty).register(&ctx, "empty");
        Ok(())
    });
    let git = json!({"kind": "git", "url": "a.test", "branch": "next"});
    let inputs = |name| Value::from(run.resource(name).inputs.to_map());
    let expected =
        json!({"source": git, "fallback": git, "replicas": [2, {"least": 1, "most": 3}]});
    assert_eq!(inputs("git"), value(expected));
    assert_eq!(
        inputs("git-runner"),
        value(json!({"branch": "next", "git": true}))
    );
    assert_eq!(
        inputs("empty"),
        value(json!({"source": {"kind": "none"}, "replicas": "auto"}))
    );
    assert_eq!(
        Value::from(run.exports()),
        value(json!({"source": git, "same": true}))
    );
}

#[test]
fn a_variant_without_a_tag_can_be_given_as_its_value() {
    let run = Recorder::new().run(async |ctx| {
        let app = App::builder().source(Source::Empty).replicas(4);
        let replicas = app.register(&ctx, "web").replicas();
        ctx.export("four", replicas.apply(|it| it == Replicas::Exactly(4)));
        let port = Output::<Port>::new(thing().register(&ctx, "dns").id());
        ctx.export("named", port.apply(|it| matches!(it, Port::Name(_))));
        Ok(())
    });
    let expected = json!({"four": true, "named": true});
    assert_eq!(Value::from(run.exports()), value(expected));
}

#[test]
fn a_variant_holds_unknowns_secrets_and_dependencies() {
    let run = Recorder::new().preview(true).run(async |ctx| {
        let source = image(thing().register(&ctx, "build").id(), Some("hunter2"));
        let app = App::builder().source(source);
        assert!(!format!("{app:?}").contains("hunter2"));
        app.register(&ctx, "web");
        Ok(())
    });
    let runner = run.resource("web-runner");
    assert_eq!(runner.inputs["image"], Value::Unknown);
    assert_eq!(runner.inputs["token"], Value::from("hunter2").into_secret());
    assert_eq!(names(&runner.dependencies), ["build"]);
    assert!(!format!("{:?}", run.resource("web").inputs).contains("hunter2"));
}

#[derive(Debug, pulumi::Config)]
struct Settings {
    sources: Vec<Source>,
    port: Option<Port>,
    #[pulumi(default)]
    ports: Vec<Port>,
    replicas: Option<Replicas>,
    login: Option<Output<Source>>,
}

#[test]
fn config_is_read_as_the_variant_that_it_spells() {
    let run = Recorder::new()
        .config("project:sources", r#"[{"kind": "git", "url": "a.test"}]"#)
        .config("project:port", "80")
        .config("project:ports", r#"["80", 80, "http"]"#)
        .config("project:replicas", "auto")
        .config(
            "project:login",
            r#"{"kind": "image", "name": "a", "pullToken": "hunter2"}"#,
        )
        .run(async |ctx| {
            let settings: Settings = ctx.config().load()?;
            assert!(matches!(&settings.sources[..], [Source::Git(it)] if it.branch == "main"));
            assert_eq!(settings.port, Some(Port::Number(80)));
            let name = |text: &str| Port::Name(text.into());
            assert_eq!(settings.ports, [name("80"), Port::Number(80), name("http")]);
            assert_eq!(settings.replicas, Some(Replicas::Auto));
            ctx.export("login", settings.login);
            Ok(())
        });
    let login = run.exports()["login"].clone();
    assert!(!format!("{login:?}").contains("hunter2"));
    let expected = json!({"kind": "image", "name": "a", "pullToken": "hunter2", "retries": 3});
    assert_eq!(login.revealed(), value(expected));
}

#[test]
fn each_problem_is_named_at_its_place() {
    let sources = json!([
        "git", {}, {"kind": "svn"}, {"kind": "git", "name": "a"}, {"kind": "image", "name": "a", "retries": 10},
    ]);
    let run = Recorder::new()
        .config("project:sources", &sources.to_string())
        .config("project:ports", "[true, 70000]")
        .secret_config("project:replicas", "3")
        .run(async |ctx| Ok(ctx.config().load::<Settings>().map(drop)?));
    let error = only_error(&run).replace("config `project:", "`");
    let expected = [
        "`sources[0]` must be an object with the property `kind`, not a string",
        "`sources[1].kind` is required, and must be one of `image`, `git`, `none`",
        "`sources[2].kind` must be one of `image`, `git`, `none`",
        "`sources[3].name` is not a property that can be set when `kind` is `git`",
        "Missing required configuration variable 'project:sources[3].url': set it with `pulumi config set --path project:sources[3].url <value>`",
        "`sources[4].retries` is too many",
        "`ports[0]` must be a number or a string, not a boolean",
        "`ports[1]` must be a whole number from 0 to 65535",
        "`replicas` is secret, or part of a secret: only an `Output` field keeps it so",
    ];
    assert_eq!(
        Vec::from_iter(error.lines().skip(1).map(str::trim)),
        expected
    );
}

#[test]
fn variants_that_look_the_same_are_never_guessed() {
    #[derive(Debug, PartialEq, pulumi::Enum)]
    enum Size {
        Bytes(u32),
        Share(f64),
    }

    let run = Recorder::new().run(async |ctx| {
        let size = Size::Share(1.0).into_output();
        ctx.export("bytes", size.apply(|size| size == Size::Bytes(1)));
        Ok(())
    });
    assert_has(
        &only_error(&run),
        &["`Size::Bytes` and `Size::Share` are both a number", "tag"],
    );
}
