//! Invokes and methods.

use pulumi::internal::Invocation;
use pulumi::prelude::*;
use serde_json::json;

use crate::cloud::{Cluster, Provider, Server, get_image};
use crate::*;

fn calls(run: &Recording) -> Vec<&Invocation> {
    let calls = run.requests.iter().filter_map(|request| match request {
        Request::Invoke(call) | Request::Call(call) => Some(&**call),
        _ => None,
    });
    calls.collect()
}

fn replying(answer: Reply) -> Recorder {
    Recorder::new().reply(move |request| {
        matches!(request, Request::Invoke(_) | Request::Call(_)).then(|| answer.clone())
    })
}

#[test]
fn a_result_has_the_secrecy_and_the_dependencies_of_the_call() {
    let run = replying(reply(json!({ "family": "plain" }))).run(async |ctx| {
        let (argument, waited) = (server(&ctx, "argument"), server(&ctx, "waited"));
        let provider = Provider::builder().register(&ctx, "explicit");
        let image = get_image()
            .family(pulumi::secret(argument.id()))
            .invoke_with(&ctx, |o| o.depends_on(&waited).provider(&provider));
        Server::builder()
            .region(image.family())
            .register(&ctx, "it");
        Ok(())
    });
    assert_eq!(
        run.resource("it").inputs["region"],
        Value::from("plain").into_secret()
    );
    assert_eq!(
        names(&run.resource("it").dependencies),
        ["argument", "waited"]
    );
    assert_eq!(names(&calls(&run)[0].dependencies), ["argument", "waited"]);
    assert!(calls(&run)[0].target.provider.ends_with("::explicit-id"));
}

#[test]
fn a_preview_sends_no_invoke_that_is_not_ready() {
    let run = preview(async |ctx| {
        let group = Component::builder("acme:web:Group").register(&ctx, "group");
        let new = server(&group.context(), "new");
        ctx.export(
            "unknown",
            get_image().family(new.id()).invoke(&ctx).family(),
        );
        ctx.export(
            "known-of-new",
            get_image().family(new.region()).invoke(&ctx).family(),
        );
        ctx.export(
            "waits",
            get_image()
                .family("x")
                .invoke_with(&ctx, |o| o.depends_on(&group))
                .family(),
        );
        Ok(())
    });
    assert!(calls(&run).is_empty());
    assert_eq!(
        run.exports().into_values().collect::<Vec<_>>(),
        [const { Value::Unknown }; 3]
    );
}

#[test]
fn a_rejected_call_fails_the_run_even_if_nothing_reads_it() {
    let rejected = Reply {
        failures: vec![("family".into(), "hunter2 is no family".into())],
        ..Reply::default()
    };
    let run = replying(rejected).run(async |ctx| {
        get_image().family(pulumi::secret("hunter2")).invoke(&ctx);
        Ok(())
    });
    assert_has(
        &only_error(&run),
        &[
            "functions.rs:",
            "cloud:index:getImage",
            "argument `family`: [secret] is no family",
        ],
    );
}

#[test]
fn a_fetched_result_decides_what_the_program_does() {
    let run = up(async |ctx| {
        let image = get_image().family("debian").fetch(&ctx).await?;
        server(&ctx, &image.family());
        Ok(())
    });
    assert!(run.succeeded && run.find("debian").is_some());
}

#[test]
fn a_program_may_deal_with_a_failed_fetch() {
    let run = replying(Reply {
        failures: vec![(String::new(), "none".into())],
        ..Reply::default()
    })
    .run(async |ctx| {
        ctx.export("found", get_image().family("x").fetch(&ctx).await.is_ok());
        Ok(())
    });
    assert_eq!(run.exports()["found"], false.into());
}

#[test]
fn a_fetch_cannot_lose_a_dependency_or_a_secret() {
    let run = up(async |ctx| {
        Ok(get_image()
            .family(server(&ctx, "it").id())
            .fetch(&ctx)
            .await
            .map(drop)?)
    });
    assert_has(
        &only_error(&run),
        &["would lose its dependencies", ".invoke"],
    );

    let run = up(async |ctx| {
        Ok(get_image()
            .family(pulumi::secret("x"))
            .fetch(&ctx)
            .await
            .map(drop)?)
    });
    assert_has(&only_error(&run), &["would lose the secrecy"]);

    let mut answer = reply(json!({ "family": "debian" }));
    answer
        .properties
        .insert("key".into(), Value::from("hunter2").into_secret());
    let run = replying(answer).run(async |ctx| {
        let image = get_image().family("x").fetch(&ctx).await?;
        ctx.info(format!("{} {image:?}", image.family()));
        ctx.export("key", image.key());
        Ok(())
    });
    assert_has(
        &only_error(&run),
        &["`key` of the result of cloud:index:getImage", "is secret"],
    );
    assert!(!format!("{:?}", run.logs(pulumi::internal::Severity::Info)).contains("hunter2"));
}

#[test]
fn a_method_goes_to_its_resource_and_provider_with_output_values() {
    let mut answer = reply(json!({ "res": "token" }));
    answer.property_dependencies.insert(
        "res".into(),
        vec!["urn:pulumi:stack::project::cloud:index:Server::inner".into()],
    );
    let run = replying(answer).run(async |ctx| {
        let ctx = ctx.with_provider(Provider::builder().register(&ctx, "explicit"));
        let token = Cluster::builder()
            .register(&ctx, "cluster")
            .login()
            .user(server(&ctx, "user").id())
            .call();
        Server::builder().region(token).register(&ctx, "it");
        Ok(())
    });
    let call = calls(&run)[0];
    assert!(
        matches!(&call.arguments["__self__"], Value::Resource(this) if this.urn.ends_with("::cluster"))
    );
    assert!(
        matches!(&call.arguments["user"], Value::Output(user) if names(&user.dependencies) == ["user"])
    );
    assert!(call.target.provider.ends_with("::explicit-id"));
    assert_eq!(run.resource("it").inputs["region"], "token".into());
    assert_eq!(
        names(&run.resource("it").dependencies),
        ["cluster", "inner"]
    );
}

#[test]
fn a_function_can_be_called_by_its_token() {
    let run = up(async |ctx| {
        ctx.export(
            "echo",
            pulumi::Function::new("other:index:echo")
                .set("a", 1)
                .invoke(&ctx)
                .get("a"),
        );
        Ok(())
    });
    assert_eq!(run.exports()["echo"], 1.into());
}

/// An engine that lets parts of a function's result depend on the resources with these names.
fn tracking(sources: &'static [&'static str]) -> Recorder {
    Recorder::new().reply(move |request| match request {
        Request::Features => Some(Reply {
            features: vec![17],
            ..Reply::default()
        }),
        Request::Invoke(_) => {
            let urn = |name| format!("urn:pulumi:stack::project::cloud:index:Server::{name}");
            let part = pulumi_value::OutputValue {
                value: "x".into(),
                dependencies: sources.iter().map(urn).collect(),
            };
            Some(Reply {
                properties: [("family".into(), Value::Output(Box::new(part)))].into(),
                ..Reply::default()
            })
        }
        _ => None,
    })
}

#[test]
fn a_result_has_fewer_dependencies_only_where_the_provider_shows_that_it_tracks_them() {
    let program = async |ctx: Context| {
        let call = get_image()
            .family(pulumi::secret(server(&ctx, "a").id()))
            .untyped("other", server(&ctx, "b").id());
        Server::builder()
            .region(call.invoke(&ctx).family())
            .register(&ctx, "it");
        Ok(())
    };
    let run = tracking(&["b"]).run(program);
    assert_eq!(names(&run.resource("it").dependencies), ["b"]);
    assert_eq!(run.resource("it").inputs["region"], "x".into());

    let run = tracking(&["a", "b"]).run(program);
    assert_eq!(names(&run.resource("it").dependencies), ["a", "b"]);
    assert_eq!(
        run.resource("it").inputs["region"],
        Value::from("x").into_secret()
    );
}

#[test]
fn a_recovered_failure_fails_the_run_only_if_something_else_needs_it() {
    let failing = |also_applied: bool| {
        replying(Reply {
            failures: vec![(String::new(), "none".into())],
            ..Reply::default()
        })
        .run(async |ctx| {
            let family = get_image().family("x").invoke(&ctx).family();
            ctx.export(
                "family",
                pulumi::recover(family.apply(|family| family), |error| {
                    error.ends_with("none").to_string()
                }),
            );
            if also_applied {
                family.apply(drop);
            }
            Ok(())
        })
    };
    assert_eq!(failing(false).exports()["family"], "true".into());
    assert_has(&only_error(&failing(true)), &["none"]);
}

#[test]
fn a_provider_is_its_methods_receiver_under_the_id_that_the_engine_has_for_it() {
    for (preview, id) in [(false, "it-id"), (true, pulumi_value::wire::UNKNOWN)] {
        let run = Recorder::new().preview(preview).run(async |ctx| {
            let provider = Provider::builder().register(&ctx, "it");
            let method = pulumi::Function::new("pulumi:providers:cloud/whoami");
            ctx.export("name", method.call_on(&provider));
            Ok(())
        });
        let Value::Resource(this) = &calls(&run)[0].arguments["__self__"] else {
            panic!("{run:?}");
        };
        assert_eq!(this.id.as_deref(), Some(id));
    }
}

#[test]
fn what_a_remote_component_hands_out_is_fetched_and_a_failure_waits_for_a_reader() {
    let urn = "urn:pulumi:stack::project::cloud:index:Cluster$cloud:index:Server::node";
    let node = Value::Resource(Box::new(pulumi_value::ResourceRef {
        urn: urn.into(),
        id: Some("node-id".into()),
        package_version: String::new(),
    }));
    let answer = Reply {
        properties: [("nodes".into(), Value::List(vec![node.clone(), node]))].into(),
        ..Reply::default()
    };
    // This engine answers the fetch with no state.
    let run = answering("cluster", answer).run(async |ctx| {
        Cluster::builder().register(&ctx, "cluster");
        Ok(())
    });
    let [fetch] = calls(&run)[..] else {
        panic!("{run:?}");
    };
    assert_eq!(fetch.token, "pulumi:pulumi:getResource");
    assert_eq!(fetch.arguments["urn"], urn.into());
    assert!(run.succeeded, "{run:?}");
}
