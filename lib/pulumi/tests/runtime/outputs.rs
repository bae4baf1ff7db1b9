//! Outputs carry unknowns, secrecy and dependencies through everything.

use std::time::Duration;

use pulumi::prelude::*;
use serde_json::json;

use crate::cloud::Server;
use crate::*;

#[test]
fn getters_lift_through_fields_lists_and_maps() {
    let state = json!({ "disks": [{ "size": 10 }], "tags": { "a.b": "c" } });
    let run = answering("it", reply(state)).run(async |ctx| {
        let it = server(&ctx, "it");
        ctx.export("size", it.disks().index(0).size());
        ctx.export("tag", it.tags().get("a.b"));
        ctx.export(
            "plain",
            it.disks()
                .apply(|disks| (disks[0].size(), disks[0].label())),
        );
        ctx.export(
            "missing",
            it.disks().index(1).label().to_option().unwrap_or("none"),
        );
        Server::builder()
            .region("south")
            .disks(it.disks())
            .register(&ctx, "copy");
        Ok(())
    });
    let expected = json!({ "size": 10, "tag": "c", "plain": [10, null], "missing": "none" });
    assert_eq!(Value::from(run.exports()), value(expected));
    assert_eq!(
        run.resource("copy").inputs["disks"],
        value(json!([{ "size": 10 }]))
    );
}

#[test]
fn a_secret_anywhere_inside_makes_the_whole_output_secret() {
    let disks = Value::List(vec![
        value(json!({ "size": 1 })),
        value(json!({ "size": 2 })).into_secret(),
    ]);
    let answer = Reply {
        properties: [("disks".into(), disks)].into(),
        ..Reply::default()
    };
    let run = answering("it", answer).run(async |ctx| {
        let it = server(&ctx, "it");
        ctx.export("sibling", it.disks().index(0).size());
        ctx.export("shown", it.disks().apply(|disks| format!("{:?}", disks[1])));
        ctx.export("revealed", pulumi::unsecret(it.disks()).index(1).size());
        ctx.export("other", it.region());
        Ok(())
    });
    let exports = run.exports();
    assert_eq!(exports["sibling"], Value::from(1).into_secret());
    assert_eq!(exports["shown"], Value::from("[secret]").into_secret());
    assert_eq!(
        (&exports["revealed"], &exports["other"]),
        (&2.into(), &"north".into())
    );
}

#[test]
fn a_preview_skips_apply_on_an_unknown_and_keeps_what_is_known() {
    let run = preview(async |ctx| {
        let it = Server::builder()
            .region("north")
            .names(list!["a", server(&ctx, "other").id()])
            .register(&ctx, "it");
        let held = Server::builder();
        ctx.export(
            "skipped",
            it.address()
                .apply(move |_| -> String { panic!("{held:?}") }),
        );
        ctx.export("known", it.untyped().output("names").index(0));
        ctx.export("password", it.password());
        Ok(())
    });
    let exports = run.exports();
    assert_eq!(
        (&exports["skipped"], &exports["known"]),
        (&Value::Unknown, &"a".into())
    );
    assert_eq!(exports["password"], Value::Unknown.into_secret());
    assert_eq!(run.warnings(), [""; 0]);
}

#[test]
fn format_takes_what_the_standard_one_takes() {
    let run = up(async |ctx| {
        let (id, owned, parts) = (server(&ctx, "it").id(), String::from("owned"), 2.5);
        let address = std::net::Ipv4Addr::LOCALHOST;
        let text = pulumi::format!(
            "{id} {id:?} {0:>3} {n:03} {parts:.2} {owned} {address} {{}} \u{e9} {}",
            "a",
            n = 7,
        );
        ctx.export("text", text);
        ctx.export(
            "kept",
            [owned.into_output(), id, pulumi::format!("constant")],
        );
        Ok(())
    });
    assert_eq!(
        run.exports()["text"],
        r#"it-id "it-id"   a 007 2.50 owned 127.0.0.1 {} é a"#.into()
    );
    assert_eq!(
        run.exports()["kept"],
        value(json!(["owned", "it-id", "constant"]))
    );
}

#[test]
fn json_keeps_its_order_and_escapes_its_text() {
    let run = up(async |ctx| {
        let (it, key) = (server(&ctx, "a\"b"), "k\n");
        ctx.export("text", pulumi::json!({ "z": it.id(), (key): [-1, 2.5, null, true, { "y": 1 + 1 }], "a": {}, "e": [] }));
        Ok(())
    });
    assert_eq!(
        run.exports()["text"],
        r#"{"z":"a\"b-id","k\n":[-1,2.5,null,true,{"y":2}],"a":{},"e":[]}"#.into()
    );
}

#[test]
fn an_id_is_checked_into_a_number() {
    let with_id = |id: &str| {
        answering(
            "it",
            Reply {
                id: id.into(),
                ..Reply::default()
            },
        )
        .run(async |ctx| {
            ctx.export("n", server(&ctx, "it").id().to_int());
            Ok(())
        })
    };
    assert_eq!(with_id("1234567").exports()["n"], 1_234_567.into());
    assert_has(
        &only_error(&with_id("12,34")),
        &[
            "outputs.rs:",
            "`id` of cloud:index:Server \"it\" is not an integer",
            "12,34",
        ],
    );
    assert_has(&only_error(&with_id("9007199254740993")), &["would round"]);
}

#[test]
fn an_output_can_hold_a_type_of_the_program() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Endpoint {
        host: String,
        port: u16,
    }
    let run = up(async |ctx| {
        let endpoint = server(&ctx, "it")
            .id()
            .apply(|host| Serde(Endpoint { host, port: 80 }));
        ctx.export("port", endpoint.apply(|Serde(endpoint)| endpoint.port));
        ctx.export("whole", endpoint);
        Ok(())
    });
    assert_eq!(
        Value::from(run.exports()),
        value(json!({ "port": 80, "whole": { "host": "it-id", "port": 80 } }))
    );
}

#[test]
fn the_run_waits_for_work_that_nothing_reads() {
    let run = up(async |ctx| {
        let inner = ctx.clone();
        server(&ctx, "first").id().apply_async(async move |_| {
            tokio::time::sleep(Duration::from_millis(20)).await;
            inner.export("late", server(&inner, "second").id());
            Ok(())
        });
        Ok(())
    });
    assert_eq!(run.exports()["late"], "second-id".into());
}

#[test]
fn a_long_chain_needs_no_stack() {
    let run = up(async |ctx| {
        let start = server(&ctx, "it").id().apply(|_| 0_i64);
        ctx.export(
            "sum",
            (0..20_000).fold(start, |sum, _| sum.apply(|sum| sum + 1)),
        );
        Ok(())
    });
    assert_eq!(run.exports()["sum"], 20_000.into());
}

#[test]
fn runs_side_by_side_do_not_mix() {
    let run = |name: &'static str| {
        std::thread::spawn(move || {
            up(async |ctx| {
                ctx.export(
                    "id",
                    Output::<String>::new(name).apply_async(async |name| Ok(name)),
                );
                server(&ctx, name);
                Ok(())
            })
        })
    };
    for (name, thread) in ["a", "b", "c"].map(|name| (name, run(name))) {
        let run = thread.join().unwrap();
        assert_eq!(run.exports()["id"], name.into());
        assert_eq!(
            ["a", "b", "c"].map(|other| run.find(other).is_some()),
            ["a", "b", "c"].map(|other| other == name)
        );
    }
}

#[test]
fn the_default_for_an_absent_secret_is_secret() {
    let run = up(async |ctx| {
        let absent = pulumi::secret(server(&ctx, "it").password());
        ctx.export("password", absent.to_option().unwrap_or("fallback"));
        Ok(())
    });
    let hidden = Value::from("fallback").into_secret();
    assert_eq!(run.exports()["password"], hidden);
}

#[test]
fn a_secret_key_that_is_absent_is_not_shown_however_it_is_escaped() {
    let run = up(async |ctx| {
        let key = pulumi::secret(r#"quote"and\backslash"#);
        ctx.export(
            "it",
            Output::<Map<bool>>::new(map! {}).get(key).apply(|it| !it),
        );
        Ok(())
    });
    assert_has(&only_error(&run), &[r#"`["[secret]"]` of"#]);
}
