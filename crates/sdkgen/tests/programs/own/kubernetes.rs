//! The overlay `CustomResource`.

use pulumi::internal::Recorder;
use pulumi::prelude::*;
use pulumi_kubernetes::apiextensions::builders::CustomResourceBuilder;
use pulumi_kubernetes::apiextensions::{CustomResource, CustomResourcePatch};
use pulumi_kubernetes::meta::v1::types::ObjectMeta;
use serde_json::json;

use crate::wire::{answering, exports, run, run_on, sent};

const QUEUE: &str = "kubernetes:example.com/v2:Queue";

fn queue() -> CustomResourceBuilder {
    CustomResource::from_object(&json!({
        "apiVersion": "example.com/v2",
        "kind": "Queue",
        "metadata": {"name": "orders", "labels": null},
        "spec": {"hosts": ["a"], "size": 1, "old": true},
    }))
}

#[test]
fn an_object_is_registered_under_the_token_of_its_kind() {
    let run = run(|ctx| {
        let orders = queue().register(ctx, "orders");
        CustomResourcePatch::builder("example.com/v2", "Queue")
            .metadata(ObjectMeta::builder().name("orders"))
            .spec(pulumi::value!({"size": 2}))
            .register_with(ctx, "patch", |o| o.depends_on(&orders));
        CustomResource::builder("apps/v1", "Deployment").register(ctx, "web");
        queue().get(ctx, "read", "team/orders");
    });
    let (orders, patch) = (run.resource("orders"), run.resource("patch"));
    assert_eq!((&*orders.token, &*orders.target.version), (QUEUE, "4.1.0"));
    assert_eq!(patch.token, format!("{QUEUE}Patch"));
    assert_eq!(patch.dependencies.len(), 1);
    let expected = json!({
        "apiVersion": "example.com/v2", "kind": "Queue",
        "metadata": {"name": "orders"}, "spec": {"size": 2},
    });
    assert_eq!(sent(&run, "patch"), expected);
    assert_eq!(sent(&run, "read"), json!({}));

    let has_alias = |name, token: &str| {
        let mut aliases = run.resource(name).aliases.iter();
        aliases.any(|alias| alias.token == token)
    };
    for version in ["v1alpha1", "v1", "v2beta2", "v3"] {
        assert!(has_alias("orders", &QUEUE.replace("v2", version)));
    }
    assert!(!has_alias("orders", QUEUE));
    assert!(has_alias("patch", "kubernetes:example.com/v1:QueuePatch"));
    assert!(has_alias("web", "kubernetes:extensions/v1beta1:Deployment"));
}

#[test]
fn outputs_and_secrets_go_anywhere_in_an_object() {
    let engine = answering(json!({QUEUE: {"metadata": {"name": "x"}, "status": {"length": 3}}}));
    let run = run_on(engine, |ctx| {
        let first = queue().register(ctx, "first");
        queue()
            .set("spec.hosts[1]", first.metadata().name())
            .set("spec.old", None::<bool>)
            .set("spec.absent", first.status().get("absent"))
            .set(r#"metadata.labels["a.io/b"]"#, pulumi::secret("c"))
            .register(ctx, "second");
        let status = first.status_as::<Map<i64>>();
        ctx.export("length", status.apply(|Serde(status)| status["length"]));
    });
    let second = sent(&run, "second");
    assert_eq!(second["spec"], json!({"hosts": ["a", "x"], "size": 1}));
    assert_eq!(
        second["metadata"]["labels"],
        json!({"a.io/b": {"$secret": "c"}})
    );
    assert_eq!(
        run.resource("second").property_dependencies["spec"].len(),
        1
    );
    assert_eq!(exports(&run), json!({"length": 3}));
}

#[test]
fn the_data_of_a_secret_is_secret() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"pin": "1234"}});
    let run = run(|ctx| {
        let builder = CustomResource::from_object(&secret);
        assert!(!format!("{builder:?}").contains("1234"));
        builder.register(ctx, "pin");
    });
    assert_eq!(
        sent(&run, "pin")["stringData"],
        json!({"$secret": {"pin": "1234"}})
    );
    assert_eq!(run.resource("pin").token, "kubernetes:core/v1:Secret");
    assert_eq!(run.resource("pin").policy.secret_outputs, ["stringData"]);
}

#[test]
fn a_mistake_fails_the_run_and_registers_nothing() {
    let mistakes: [(fn() -> CustomResourceBuilder, &str); 9] = [
        (
            || CustomResource::from_object(&json!({"size": 1})),
            "not only its spec",
        ),
        (
            || CustomResource::from_object(&json!({"size": u64::MAX})),
            "does not fit",
        ),
        (
            || CustomResource::builder("Queue", "example.com/v1"),
            "not an API version",
        ),
        (|| queue().set("kind", "Other"), "cannot set `kind`"),
        (|| queue().set("spec..size", 1), "not a property path"),
        (
            || queue().set("spec.hosts[2]", "c"),
            "the length of that list is 1",
        ),
        (|| queue().set("spec.hosts[*]", "c").spec(1), "has no `*`"),
        (
            || queue().set("spec.hosts.first", "c"),
            "where there is a list",
        ),
        (
            || queue().spec(json!({})).set("spec.size", 1),
            "a setter was given",
        ),
    ];
    for (builder, message) in mistakes {
        let run = Recorder::new().run(async |ctx| {
            builder().register(&ctx, "wrong");
            Ok(())
        });
        let errors = run.errors().concat();
        assert!(
            errors.contains(message) && errors.contains("kubernetes.rs"),
            "{errors}"
        );
        assert!(!run.succeeded && run.find("wrong").is_none());
    }
}
