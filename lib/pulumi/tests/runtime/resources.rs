//! Options, components, providers, reads and stack references.

use pulumi::internal::AliasSpec;
use pulumi::prelude::*;
use pulumi_value::{OutputValue, ResourceRef};
use serde_json::json;

use crate::cloud::{Cluster, Provider, Record, Server};
use crate::*;

#[test]
fn registering_returns_before_anything_is_sent() {
    let run = up(async |ctx| {
        let (region, resolver) = ctx.deferred::<String>();
        let first = Server::builder().region(region).register(&ctx, "first");
        resolver.resolve(server(&ctx, "second").region());
        ctx.export("region", first.region());
        Ok(())
    });
    assert_eq!(run.exports()["region"], "north".into());
    assert_eq!(names(&run.resource("first").dependencies), ["second"]);
}

#[test]
fn what_the_schema_says_is_added_to_the_options() {
    let run = up(async |ctx| {
        Server::builder()
            .region("north")
            .password("hunter2")
            .register_with(&ctx, "it", |o| {
                o.ignore_changes(|p| p.disks().each().size())
                    .ignore_changes(|p| p.tags().get("a.b"))
                    .replace_on_changes(|_| "region")
                    .replace_on_changes(|p| p)
                    .additional_secret_outputs(|p| p.address())
                    .alias(Alias::new().name("old").no_parent())
            });
        Ok(())
    });
    let it = run.resource("it");
    assert_eq!(it.inputs["password"], Value::from("hunter2").into_secret());
    assert_eq!(
        it.policy.ignore_changes,
        ["disks[*].size", r#"tags["a.b"]"#]
    );
    assert_eq!(it.policy.replace_on_changes, ["region", "*"]);
    assert_eq!(it.policy.secret_outputs, ["address", "password"]);
    assert_eq!(it.target.version, "1.2.3");
    let renamed = AliasSpec {
        name: "old".into(),
        no_parent: true,
        ..AliasSpec::default()
    };
    assert_eq!(
        it.aliases,
        [
            renamed,
            AliasSpec {
                token: "cloud:old:Server".into(),
                ..AliasSpec::default()
            }
        ]
    );
    assert_eq!(
        (it.policy.protect, it.policy.retain_on_delete),
        (None, None)
    );
}

#[test]
fn an_option_that_the_engine_would_ignore_is_an_error() {
    let failing = |options: fn(
        &Context,
        pulumi::ResourceOptions<Server>,
    ) -> pulumi::ResourceOptions<Server>| {
        only_error(&preview(async |ctx| {
            Server::builder()
                .region("north")
                .register_with(&ctx, "it", |o| options(&ctx, o));
            Ok(())
        }))
    };
    assert_has(
        &failing(|_, o| o.ignore_changes(|_| "a[")),
        &["\"it\"", "`a[` is not a property path"],
    );
    assert_has(
        &failing(|_, o| o.additional_secret_outputs(|p| p.tags().get("k"))),
        &["only whole outputs"],
    );
    assert_has(
        &failing(|ctx, o| o.alias(Alias::new().name(server(ctx, "other").id()))),
        &["must be known"],
    );
    assert_has(
        &failing(|_, o| o.import(pulumi::secret("id"))),
        &["is secret"],
    );
    assert_has(
        &failing(|ctx, o| o.provider(server(ctx, "other").untyped())),
        &["is given as a provider"],
    );
}

#[test]
fn a_property_without_dependencies_says_so() {
    let run = up(async |ctx| {
        let (a, b) = (server(&ctx, "a"), server(&ctx, "b"));
        let listed = vec![server(&ctx, "c"), server(&ctx, "d")];
        Server::builder()
            .region("north")
            .register_with(&ctx, "it", |o| {
                o.depends_on(&a)
                    .depends_on(&listed)
                    .depends_on(b.id().apply(move |_| b.clone()))
            });
        Ok(())
    });
    let it = run.resource("it");
    assert_eq!(names(&it.dependencies), ["a", "b", "c", "d"]);
    assert_eq!(
        it.property_dependencies.keys().collect::<Vec<_>>(),
        ["region", "tier"]
    );
    assert!(it.property_dependencies.values().all(Vec::is_empty));
}

#[test]
fn depending_on_a_component_is_depending_on_its_children() {
    let run = up(async |ctx| {
        let outer = Component::builder("acme:web:Outer").register(&ctx, "outer");
        let inner = Component::builder("acme:web:Inner").register(&outer.context(), "inner");
        let child = server(&inner.context(), "child");
        server(&ctx.with_parent(&child), "child-of-custom");
        Cluster::builder().register(&outer.context(), "remote");
        Server::builder()
            .region("north")
            .register_with(&outer.context(), "needs-parent", |o| o.depends_on(&outer));
        Server::builder()
            .region(outer.urn())
            .register(&ctx, "reads-urn");
        Server::builder()
            .region("north")
            .register_with(&ctx, "it", |o| o.depends_on(list![&outer, &child]));
        outer.register_outputs(map! { "id" => child.id() });
        Ok(())
    });
    assert_eq!(
        names(&run.resource("it").dependencies),
        ["child", "needs-parent", "remote"]
    );
    assert_eq!(
        names(&run.resource("reads-urn").property_dependencies["region"]),
        ["child", "needs-parent", "remote"]
    );
    assert_eq!(
        names(&run.resource("needs-parent").dependencies),
        ["child", "remote"]
    );
    let registered = |request: &Request| matches!(request, Request::Outputs(urn, outputs) if urn.ends_with("::outer") && outputs["id"] == "child-id".into());
    assert!(run.requests.iter().any(registered));
}

#[test]
fn providers_merge_down_the_parent_chain() {
    let run = up(async |ctx| {
        let [far, near, own] =
            ["far", "near", "own"].map(|name| Provider::builder().register(&ctx, name));
        let dns = Resource::custom("pulumi:providers:dns").register(&ctx, "dns");
        let outer = Component::builder("acme:web:Outer")
            .register_with(&ctx, "outer", |o| o.providers(list![&far, &dns]));
        let inner =
            Component::builder("acme:web:Inner")
                .register_with(&outer.context(), "inner", |o| o.provider(&near));
        server(&outer.context(), "uses-far");
        server(&inner.context(), "uses-near");
        server(&inner.context().with_provider(&own), "uses-own");
        Record::builder().register(&inner.context(), "uses-dns");
        Cluster::builder().register(&inner.context(), "remote");
        Record::builder().register_with(&ctx, "mismatched", |o| o.provider(&own));
        server(&ctx, "default");
        Ok(())
    });
    for provider in ["far", "near", "own", "dns"] {
        assert!(
            run.resource(&format!("uses-{provider}"))
                .target
                .provider
                .ends_with(&format!("::{provider}::{provider}-id"))
        );
    }
    assert_eq!(
        run.resource("remote").providers.keys().collect::<Vec<_>>(),
        ["cloud", "dns"]
    );
    assert_eq!(run.resource("default").target.provider, "");
    assert_eq!(run.resource("mismatched").target.provider, "");
    assert_has(
        &run.warnings().concat(),
        &["\"mismatched\" is given a provider for `cloud`"],
    );
}

#[test]
fn a_provider_that_a_preview_has_not_made_has_the_unknown_id() {
    let run = preview(async |ctx| {
        server(
            &ctx.with_provider(Provider::builder().register(&ctx, "new")),
            "it",
        );
        Ok(())
    });
    assert!(
        run.resource("it")
            .target
            .provider
            .ends_with(&format!("::new::{}", pulumi_value::wire::UNKNOWN))
    );
}

#[test]
fn a_parameterized_package_is_registered_once() {
    let run = up(async |ctx| {
        Record::builder().register(&ctx, "a");
        Record::builder().register(&ctx, "b");
        Ok(())
    });
    assert_eq!(
        run.requests
            .iter()
            .filter(|request| matches!(request, Request::Package(_)))
            .count(),
        1
    );
    assert_eq!(run.resource("b").target.package_ref, "bridge-ref");
}

#[test]
fn only_a_remote_component_is_sent_output_values() {
    let run = up(async |ctx| {
        let leader = server(&ctx, "leader");
        let items = || list!["plain", pulumi::secret(leader.id())];
        Cluster::builder()
            .names(items())
            .leader(&leader)
            .count(2)
            .register(&ctx, "remote");
        Server::builder()
            .region("north")
            .names(items())
            .extra(&leader)
            .register(&ctx, "custom");
        Ok(())
    });
    let (remote, custom) = (run.resource("remote"), run.resource("custom"));
    let id = Value::from("leader-id").into_secret();
    let dependencies = vec![custom.dependencies[0].to_string()];
    let rich = Value::Output(Box::new(OutputValue {
        value: id.clone(),
        dependencies,
    }));
    assert_eq!(remote.inputs["names"], vec!["plain".into(), rich].into());
    assert_eq!(custom.inputs["names"], vec!["plain".into(), id].into());
    assert!(
        matches!(&remote.inputs["leader"], Value::Resource(leader) if leader.id.as_deref() == Some("leader-id"))
    );
    assert!(remote.property_dependencies["leader"].is_empty());
    assert_eq!(names(&custom.property_dependencies["extra"]), ["leader"]);
}

#[test]
fn getters_lift_through_a_resource_that_a_remote_component_made() {
    const URN: &str = "urn:pulumi:stack::project::cloud:index:Cluster$cloud:index:Server::leader";
    let run = Recorder::new()
        .reply(|request| match request {
            Request::Register(resource) if resource.remote => {
                let leader = ResourceRef {
                    urn: URN.into(),
                    id: Some("7".into()),
                    package_version: String::new(),
                };
                Some(Reply {
                    properties: [("leader".into(), Value::Resource(Box::new(leader)))].into(),
                    ..Reply::default()
                })
            }
            Request::Invoke(_) => Some(reply(
                json!({ "id": "7", "state": { "address": "10.0.0.7" } }),
            )),
            _ => None,
        })
        .run(async |ctx| {
            let leader = Cluster::builder().register(&ctx, "cluster").leader();
            Server::builder()
                .region(leader.address())
                .register(&ctx, "it");
            ctx.export("id", leader.id());
            ctx.export("again", leader.apply(|leader| leader.address()));
            ctx.export("by-urn", Resource::by_urn(&ctx, URN).output("address"));
            Ok(())
        });
    assert_eq!(
        Value::from(run.exports()),
        value(json!({ "id": "7", "again": "10.0.0.7", "by-urn": "10.0.0.7" }))
    );
    assert_eq!(
        names(&run.resource("it").dependencies),
        ["cluster", "leader"]
    );
}

#[test]
fn get_reads_by_id_with_or_without_state() {
    let program = async |ctx: Context| {
        let bare = Server::get(&ctx, "bare", "41");
        let found = Server::state_builder().region("south").look_up(
            &ctx,
            "found",
            server(&ctx, "made").id(),
        );
        ctx.export("ids", [bare.id(), found.id()]);
        Ok(())
    };
    let run = up(program);
    assert!(run.resource("bare").inputs.0.is_empty());
    assert_eq!(run.resource("found").inputs["region"], "south".into());
    assert_eq!(names(&run.resource("found").dependencies), ["made"]);
    assert_eq!(run.exports()["ids"], value(json!(["41", "made-id"])));
    assert_eq!(
        preview(program).exports()["ids"],
        vec!["41".into(), Value::Unknown].into()
    );
}

#[test]
fn a_resource_without_its_type_can_be_asked_for_it() {
    let run = up(async |ctx| {
        let all = [
            server(&ctx, "a").untyped().clone(),
            Record::builder().register(&ctx, "b").untyped().clone(),
        ];
        ctx.export("servers", all.each_ref().map(Server::is_instance));
        ctx.export(
            "region",
            all[0].downcast::<Server>().map(|server| server.region()),
        );
        Ok(())
    });
    assert_eq!(
        Value::from(run.exports()),
        value(json!({ "servers": [true, false], "region": "north" }))
    );
}

#[test]
fn a_skipped_resource_has_unknown_outputs_even_in_an_update() {
    let run = answering(
        "skipped",
        Reply {
            unknown: true,
            ..Reply::default()
        },
    )
    .run(async |ctx| {
        let skipped = server(&ctx, "skipped");
        ctx.export("all", [skipped.id(), skipped.region()]);
        Ok(())
    });
    assert_eq!(
        run.exports()["all"],
        vec![Value::Unknown, Value::Unknown].into()
    );
}

#[test]
fn a_stack_reference_keeps_each_output_as_secret_as_it_is() {
    let outputs = [
        ("host".into(), "db".into()),
        ("password".into(), Value::from("hunter2").into_secret()),
    ];
    let answer = Reply {
        properties: [("outputs".into(), Value::Object(outputs.into()))].into(),
        ..Reply::default()
    };
    let run = answering("org/db/prod", answer).run(async |ctx| {
        let db = StackReference::new(&ctx, "org/db/prod");
        Server::builder()
            .region(db.string("host"))
            .label(db.string("password"))
            .extra(db.output("port").to_option())
            .register(&ctx, "it");
        assert_eq!(db.fetch("host").await?, Some("db".into()));
        assert_eq!(
            db.fetch("password").await?,
            Some(Value::from("hunter2").into_secret())
        );
        assert_eq!(db.fetch("port").await?, None);
        Ok(())
    });
    let it = run.resource("it");
    assert!(run.succeeded && !it.inputs.contains_key("extra"), "{run:?}");
    assert_eq!(
        (&it.inputs["region"], &it.inputs["label"]),
        (&"db".into(), &Value::from("hunter2").into_secret())
    );
    assert_eq!(names(&it.dependencies), ["org/db/prod"]);
}
