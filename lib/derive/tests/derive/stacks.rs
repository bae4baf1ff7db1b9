use pulumi::internal::{Recorder, Recording, Reply, Request};
use pulumi::prelude::*;
use serde_json::json;

use crate::{assert_has, names, value};

#[derive(pulumi::Object)]
struct Subnet {
    range: String,
    #[pulumi(default = false)]
    public: bool,
}

#[derive(pulumi::Outputs)]
struct Network {
    vpc_id: Output<String>,
    subnets: Output<Vec<Subnet>>,
    #[pulumi(secret)]
    key: Output<String>,
    note: Output<Option<String>>,
}

/// Runs a program that reads a stack with these outputs.
fn reading(outputs: Value) -> Recording {
    let reply = Reply {
        properties: [("outputs".into(), outputs)].into(),
        ..Reply::default()
    };
    Recorder::new()
        .reply(move |request| matches!(request, Request::Read(_)).then(|| reply.clone()))
        .run(async |ctx| {
            let network: Network = StackReference::new(&ctx, "base").outputs();
            Resource::custom("cloud:index:Thing")
                .set("vpc", network.vpc_id)
                .set("key", network.key)
                .set("note", network.note)
                .set("public", network.subnets.index(0).public())
                .register(&ctx, "user");
            Ok(())
        })
}

#[test]
fn what_one_stack_exports_another_reads() {
    let exporter = Recorder::new().run(async |ctx| {
        ctx.export_all(&Network {
            vpc_id: pulumi::secret("vpc-1"),
            subnets: Output::new([Subnet::builder().range("10.0.0.0/24")]),
            key: Output::new("hunter2"),
            note: Output::new(None::<String>),
        });
        ctx.export("newer", 1);
        Ok(())
    });
    let exports = exporter.exports();
    assert_eq!(exports["key"], Value::from("hunter2").into_secret());

    let reader = reading(exports.into());
    let user = reader.resource("user");
    let expected = [
        ("vpc".into(), Value::from("vpc-1").into_secret()),
        ("key".into(), Value::from("hunter2").into_secret()),
        ("public".into(), false.into()),
    ];
    assert_eq!(user.inputs.to_map(), expected.into());
    assert_eq!(names(&user.property_dependencies["public"]), ["base"]);
}

#[test]
fn each_missing_or_mistyped_output_is_named() {
    let run = reading(value(
        json!({"subnets": [{"range": 4, "newer": 1}], "key": "k", "note": []}),
    ));
    let errors = run.errors();
    assert_eq!(errors.len(), 3, "{errors:?}");
    let expected = [
        "stacks.rs",
        "\"base\": the output `vpcId` is missing",
        "`subnets[0].range` must be a string, not a number",
        "`note` must be a string, not a list",
    ];
    assert_has(&errors.join("\n"), &expected);
    assert!(run.find("user").is_none());
}
