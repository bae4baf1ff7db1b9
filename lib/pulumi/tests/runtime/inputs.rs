//! What setters take, and what reaches the engine.

use std::collections::HashMap;

use pulumi::prelude::*;
use serde_json::json;

use crate::cloud::{Disk, DiskBuilder, Port, Ratio, Server, ServerBuilder, Tier};
use crate::*;

fn sent(builder: impl FnOnce(&Context) -> ServerBuilder) -> Value {
    let run = up(async |ctx| {
        builder(&ctx).register(&ctx, "it");
        Ok(())
    });
    let mut inputs = run.resource("it").inputs.to_map();
    inputs.remove("region");
    inputs.retain(|key, input| key != "tier" || *input != "free".into());
    inputs.into()
}

fn base() -> ServerBuilder {
    Server::builder().region("north")
}

#[test]
fn values_outputs_and_references_mix_at_any_depth() {
    let inputs = sent(|ctx| {
        let (other, owned) = (server(ctx, "other"), String::from("owned"));
        let id = other.id();
        base()
            .label(&owned)
            .names(list!["a", &owned, &id, other.region()])
            .tags(map! { "plain" => "x", "id" => &id })
            .disks([
                Disk::builder().size(1).label(&id),
                Disk::builder().size(2_u64),
            ])
            .mounts([("data", vec![Disk::builder().size(Output::<i64>::new(3))])])
    });
    let expected = json!({
        "label": "owned",
        "names": ["a", "owned", "other-id", "north"],
        "tags": { "plain": "x", "id": "other-id" },
        "disks": [{ "size": 1, "label": "other-id" }, { "size": 2 }],
        "mounts": { "data": [{ "size": 3 }] },
    });
    assert_eq!(inputs, value(expected));
}

#[test]
fn arguments_can_be_conditional_built_in_loops_returned_and_stored() {
    struct Site {
        host: Output<String>,
    }
    fn disk(size: impl Input<i64>, label: impl Input<String>) -> DiskBuilder {
        Disk::builder().size(size).label(label)
    }
    let inputs = sent(|ctx| {
        let other = server(ctx, "other");
        let site = Site {
            host: if ctx.is_preview() {
                Output::new("localhost")
            } else {
                other.id()
            },
        };
        let mut disks = list![];
        for size in 1..=2 {
            disks.push(disk(size, &site.host));
        }
        let mut builder = base()
            .disks(disks)
            .label(ctx.is_preview().then_some("preview"));
        if !ctx.is_preview() {
            builder = builder.names(list((0..2).map(|n| format!("n{n}"))));
        }
        builder.tags(HashMap::from([("a", "b")]))
    });
    let disks = json!([{ "size": 1, "label": "other-id" }, { "size": 2, "label": "other-id" }]);
    assert_eq!(
        inputs,
        value(json!({ "disks": disks, "names": ["n0", "n1"], "tags": { "a": "b" } }))
    );
}

#[test]
fn null_and_empty_are_not_unset() {
    let inputs = sent(|_| {
        base()
            .extra(Value::Null)
            .names(list![])
            .tags(map! {})
            .label(None::<&str>)
    });
    assert_eq!(
        inputs,
        value(json!({ "extra": null, "names": [], "tags": {} }))
    );
}

#[test]
fn an_output_that_comes_to_none_gives_way_to_the_default_and_is_still_a_dependency() {
    let run = answering("other", reply(json!({ "tier": null }))).run(async |ctx| {
        let other = server(&ctx, "other");
        base()
            .tier(other.tier().to_option())
            .label(other.address().to_option())
            .register(&ctx, "it");
        Ok(())
    });
    let it = run.resource("it");
    assert_eq!(
        Value::from(it.inputs.to_map()),
        value(json!({ "region": "north", "tier": "free" }))
    );
    assert_eq!(names(&it.dependencies), ["other"]);
}

#[test]
fn enums_are_open_and_unions_are_typed() {
    let run = up(async |ctx| {
        let listed = base()
            .tier(Tier::Paid)
            .port(80)
            .ratio(Ratio::Half)
            .register(&ctx, "listed");
        let novel = base()
            .tier("gold")
            .port("http")
            .label(listed.tier())
            .register(&ctx, "novel");
        let read = pulumi::all((listed.tier(), novel.tier(), listed.port(), novel.port())).apply(|read| {
            matches!(read, (Tier::Paid, Tier::Unlisted(tier), Port::Integer(80), Port::String(_)) if tier == "gold")
        });
        ctx.export("read", read);
        Ok(())
    });
    assert_eq!(run.exports()["read"], true.into());
    assert_eq!(run.resource("listed").inputs["ratio"], 0.5.into());
    assert_eq!(run.resource("novel").inputs["label"], "paid".into());
}

#[test]
fn the_untyped_way_sets_anything_and_skips_what_the_schema_wrongly_requires() {
    let run = up(async |ctx| {
        let it = Server::builder()
            .untyped("new", pulumi::value!({ "a": [1, null] }))
            .assume_complete()
            .register(&ctx, "it");
        ctx.export("read", it.untyped().output("new").get("a").index(0));
        Ok(())
    });
    assert!(!run.resource("it").inputs.contains_key("region"));
    assert_eq!(run.exports()["read"], 1.into());
}

#[test]
fn assets_and_archives_are_inputs() {
    let archive = Archive::of([("index.js", Asset::text("hi"))]);
    let inputs = sent(|_| base().code(&archive));
    assert_eq!(inputs.as_object().unwrap()["code"], archive.into());
}

#[test]
fn an_integer_that_the_wire_would_round_is_an_error() {
    assert_eq!(
        sent(|_| base().count(1_i64 << 53)),
        value(json!({ "count": 1_i64 << 53 }))
    );
    let run = up(async |ctx| {
        base().count((1_i64 << 53) + 1).register(&ctx, "it");
        Ok(())
    });
    assert_has(
        &only_error(&run),
        &["inputs.rs:", "\"it\"", "input `count`", "would round"],
    );
}

#[test]
fn deep_nesting_works_and_absurd_nesting_is_refused() {
    let nested = |levels| {
        up(async |ctx| {
            let deep = (0..levels).fold(pulumi::value!(1), |inner, _| {
                pulumi::Untyped::new(map! { "a" => inner })
            });
            ctx.export(
                "back",
                base()
                    .extra(deep)
                    .register(&ctx, "it")
                    .untyped()
                    .output("extra"),
            );
            Ok(())
        })
    };
    assert!(nested(300).succeeded);
    assert_has(
        &only_error(&nested(100_000)),
        &["input `extra`", "nested more than 400"],
    );
}

#[test]
fn a_map_cannot_pose_as_a_special_value() {
    let run = up(async |ctx| {
        base()
            .tags([(
                "4dabf18193072939515e22adb298388d",
                "1b47061264138c4ac30d75fd1eb44270",
            )])
            .register(&ctx, "it");
        Ok(())
    });
    assert_has(&only_error(&run), &["\"it\"", "the engine reserves"]);
}

#[test]
fn debug_shows_no_secret() {
    let shown = format!(
        "{:?}",
        base()
            .password("hunter2")
            .label(pulumi::secret("hunter3"))
            .extra(Value::from("hunter4").into_secret())
    );
    assert!(
        shown.contains("north") && !shown.contains("hunter"),
        "{shown}"
    );
}

#[test]
fn a_secret_input_is_one_secret_whatever_its_parts_are() {
    // No setter of the test's SDK is both secret and nested, so an answer brings the nesting.
    let nested = Value::List(vec![Value::from("hunter2").into_secret()]);
    let answer = Reply {
        properties: [("region".into(), nested)].into(),
        ..Reply::default()
    };
    let run = answering("other", answer).run(async |ctx| {
        let other = server(&ctx, "other");
        base().password(other.region()).register(&ctx, "it");
        Ok(())
    });
    assert_eq!(
        run.resource("it").inputs["password"],
        value(json!(["hunter2"])).into_secret()
    );
}
