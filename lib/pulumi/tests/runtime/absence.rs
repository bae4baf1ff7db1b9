//! What passes a preview does not fail halfway, or deploy nonsense.

use pulumi::prelude::*;
use serde_json::json;

use crate::cloud::{Disk, DiskStatus, Server};
use crate::{answering, assert_has, names, only_error, reply, server, up, value};

#[test]
fn an_absent_output_leaves_an_optional_input_unset_and_fails_no_export() {
    let run = up(async |ctx| {
        let first = server(&ctx, "first");
        Server::builder()
            .region("north")
            .tags(first.tags())
            .password(first.password())
            .tier(first.id().apply({
                let tier = first.tier();
                move |_| tier
            }))
            .disks([Disk::builder().size(1).label(first.password())])
            .untyped("other", first.port())
            .register(&ctx, "second");
        ctx.export("tags", first.tags());
        ctx.export("all", pulumi::value!({ "port": first.port() }));
        Ok(())
    });
    let second = run.resource("second");
    let expected = json!({ "region": "north", "tier": "free", "disks": [{ "size": 1 }] });
    assert_eq!(Value::Object(second.inputs.to_map()), value(expected));
    assert_eq!(names(&second.property_dependencies["tags"]), ["first"]);
    assert_eq!(
        Value::Object(run.exports()),
        value(json!({ "all": { "port": null } }))
    );
}

#[test]
fn a_closure_reads_an_absent_list_or_map_as_empty() {
    let run = up(async |ctx| {
        let web = server(&ctx, "web");
        ctx.export("disks", web.disks().apply(|disks| disks.len()));
        let both = pulumi::all((web.disks(), web.tags()));
        ctx.export("both", both.apply(|(disks, tags)| disks.len() + tags.len()));
        ctx.export("none", web.tags().to_option().apply(|tags| tags.is_none()));
        let label = web.untyped().output("label").cast::<Option<String>>();
        ctx.export("label", label.unwrap_or("none"));
        Ok(())
    });
    let expected = json!({ "disks": 0, "both": 0, "none": true, "label": "none" });
    assert_eq!(Value::Object(run.exports()), value(expected));
}

#[test]
fn absence_is_an_error_where_a_value_is_needed() {
    let uses: [fn(&Context, Output<String>); 4] = [
        |ctx, absent| drop(Server::builder().region(absent).register(ctx, "b")),
        |ctx, absent| {
            drop(
                Server::builder()
                    .region("a")
                    .names([absent])
                    .register(ctx, "b"),
            )
        },
        |ctx, absent| ctx.export("text", pulumi::format!("{absent}")),
        |_, absent| drop(absent.apply(|text| text.len())),
    ];
    for use_it in uses {
        let run = up(async |ctx| {
            use_it(&ctx, server(&ctx, "a").password());
            Ok(())
        });
        assert_has(&only_error(&run), &["`password`", "is absent"]);
    }
}

#[test]
fn what_a_preview_leaves_out_deep_inside_a_changing_resource_is_unknown() {
    for (id, has_unknown_input, is_unknown) in
        [("", false, true), ("7", true, true), ("7", false, false)]
    {
        let mut answer = reply(json!({ "metadata": { "name": "web" } }));
        answer.id = id.into();
        let run = answering("web", answer).preview(true).run(async |ctx| {
            let input = has_unknown_input.then(|| server(&ctx, "new").address());
            let web = Resource::custom("cloud:index:App").set("peer", input);
            let metadata = web.register(&ctx, "web").output("metadata");
            ctx.export("name", metadata.get("name"));
            ctx.export("uid", metadata.get("uid"));
            Ok(())
        });
        let exports = run.exports();
        assert_eq!(exports["name"], "web".into());
        assert_eq!(exports.get("uid"), is_unknown.then_some(&Value::Unknown));
    }
}

#[test]
fn the_debug_text_of_an_output_is_never_deployed() {
    type Use = fn(&Context, String);
    let uses: [(Use, &str); 4] = [
        (|ctx, text| drop(server(ctx, &text)), "a name"),
        (|ctx, text| ctx.export("url", text.to_uppercase()), "`url`"),
        (
            |ctx, text| {
                drop(
                    Server::builder()
                        .region("a")
                        .tags([(text, "b")])
                        .register(ctx, "b"),
                )
            },
            "`tags`",
        ),
        (
            |ctx, text| {
                drop(
                    Server::builder()
                        .region("a")
                        .code(Asset::text(text))
                        .register(ctx, "b"),
                )
            },
            "`code`",
        ),
    ];
    for (use_it, place) in uses {
        let run = crate::preview(async |ctx| {
            let text = format!("https://{:?}/", server(&ctx, "a").address());
            ctx.info(&text);
            use_it(&ctx, text);
            Ok(())
        });
        assert_has(&only_error(&run), &[place, "pulumi::format!"]);
    }
}

#[test]
fn a_cast_to_an_input_leaves_out_the_fields_that_are_only_outputs() {
    let status = json!([{ "size": 8, "attachedAt": "noon" }]);
    let run = answering("old", reply(json!({ "status": status }))).run(async |ctx| {
        let old = server(&ctx, "old").untyped().output("status");
        let old = old.cast::<Vec<DiskStatus>>();
        ctx.export("cast", old.cast::<Vec<Disk>>());
        ctx.export("whole", old.untyped().cast::<Vec<Disk>>());
        Ok(())
    });
    let expected = json!({ "cast": [{ "size": 8 }], "whole": status });
    assert_eq!(Value::Object(run.exports()), value(expected));
}
