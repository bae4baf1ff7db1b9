//! Each failure is told once, with its place, and never hangs the run.

use pulumi::internal::Severity;
use pulumi::prelude::*;
use serde_json::json;

use crate::cloud::Server;
use crate::*;

fn here(line: u32) -> String {
    format!("failures.rs:{line}:")
}

#[test]
fn the_question_mark_takes_any_error_and_notes_its_line() {
    fn read(ctx: &Context) -> anyhow::Result<String> {
        use anyhow::Context as _;
        ctx.config().string("missing").context("no region")
    }
    let (line, run) = (line!(), up(async |ctx| Ok(read(&ctx).map(drop)?)));
    assert_has(
        &only_error(&run),
        &[
            &here(line),
            "no region: Missing required configuration variable 'project:missing'",
        ],
    );

    let run = up(async |_| Ok("x".parse::<u8>().map(drop)?));
    assert_has(&only_error(&run), &["invalid digit"]);
}

#[test]
fn a_failure_that_much_depends_on_is_told_once() {
    let run = up(async |ctx| {
        let broken = server(&ctx, "fine")
            .id()
            .try_apply(|_| Err::<String, _>(pulumi::Error::msg("no luck")));
        let first = Server::builder().region(&broken).register(&ctx, "first");
        Server::builder()
            .region(pulumi::format!("{broken}"))
            .register(&ctx, "second");
        server(&ctx.with_parent(&first), "child");
        ctx.export("broken", broken.apply(|text| text));
        Ok(())
    });
    assert_has(&only_error(&run), &["failures.rs:", "no luck"]);
    assert!(
        ["first", "second", "child"]
            .iter()
            .all(|name| run.find(name).is_none())
    );
}

#[test]
fn a_panic_fails_the_run_wherever_it_is() {
    let run = up(async |ctx| {
        server(&ctx, "it")
            .id()
            .apply(|id| assert!(id.is_empty(), "bad id"));
        Ok(())
    });
    assert_has(&only_error(&run), &["failures.rs:", "panicked", "bad id"]);
    assert_has(&only_error(&up(async |_| panic!("in main"))), &["in main"]);
}

#[test]
fn an_absent_output_matters_only_where_it_is_read() {
    let lying = || answering("it", reply(json!({ "disks": [{}], "port": [] })));
    let run = lying().run(async |ctx| {
        let it = server(&ctx, "it");
        let _unread = (
            it.address(),
            it.disks().index(5).size(),
            pulumi::format!("{}", it.address()),
        );
        ctx.export("disks", it.disks().apply(|disks| disks.len()));
        Ok(())
    });
    assert!(run.succeeded, "{:?}", run.errors());

    let run = lying().run(async |ctx| {
        Server::builder()
            .region("x")
            .disks([crate::cloud::Disk::builder().size(server(&ctx, "it").disks().index(0).size())])
            .register(&ctx, "user");
        Ok(())
    });
    let absent = "`disks[0].size` of cloud:index:Server \"it\" is absent";
    assert_has(
        &only_error(&run),
        &[
            "failures.rs:",
            "\"user\": input `disks`",
            absent,
            "to_option",
        ],
    );

    let run = lying().run(async |ctx| {
        server(&ctx, "it").disks().apply(|disks| disks[0].size());
        Ok(())
    });
    assert_has(&only_error(&run), &["failures.rs:", absent]);
}

#[test]
fn a_value_of_the_wrong_type_is_named() {
    let run = answering("it", reply(json!({ "address": 5 }))).run(async |ctx| {
        server(&ctx, "it").address().apply(|address| address);
        Ok(())
    });
    assert_has(
        &only_error(&run),
        &["`address` of cloud:index:Server \"it\" should be a string, but is a number"],
    );
}

#[test]
fn a_duplicate_name_gives_both_lines() {
    let line = line!();
    let run = up(async |ctx| {
        Server::builder().region("a").register(&ctx, "twin");
        Server::builder().region("b").register(&ctx, "twin");
        server(
            &Component::builder("acme:web:Other")
                .register(&ctx, "twin")
                .context(),
            "twin",
        );
        Ok(())
    });
    assert_has(
        &only_error(&run),
        &["\"twin\": duplicate", &here(line + 2), &here(line + 3)],
    );
}

#[test]
fn an_output_that_can_never_resolve_is_an_error_that_names_it() {
    let line = line!();
    let run = up(async |ctx| {
        let (region, resolver) = ctx.deferred::<String>();
        resolver.resolve(
            Server::builder()
                .region(region)
                .register(&ctx, "it")
                .address(),
        );
        Ok(())
    });
    assert_has(&only_error(&run), &[&here(line + 2), "depends on itself"]);

    let run = up(async |ctx| {
        ctx.export("never", ctx.deferred::<String>().0);
        Ok(())
    });
    assert_has(
        &only_error(&run),
        &["failures.rs:", "its resolver was dropped"],
    );

    let run = up(async |ctx| {
        let (family, _kept) = ctx.deferred::<String>();
        Ok(crate::cloud::get_image()
            .family(family)
            .fetch(&ctx)
            .await
            .map(drop)?)
    });
    assert_has(&only_error(&run), &["its resolver is never called"]);

    let line = line!();
    let run = up(async |ctx| {
        ctx.spawn(std::future::pending::<Result<()>>());
        Ok(())
    });
    assert_has(&only_error(&run), &["can never finish", &here(line + 2)]);
}

#[test]
fn a_builder_that_is_never_registered_is_a_warning_with_its_line() {
    let line = line!();
    let run = up(async |ctx| {
        let _forgotten = Server::builder().region("north");
        let template = Server::builder().region("north");
        template.clone().register(&ctx, "a");
        template.clone().register(&ctx, "b");
        Ok(())
    });
    assert!(run.succeeded && run.warnings().len() == 1, "{run:?}");
    assert_has(
        &run.warnings()[0],
        &[&here(line + 2), "cloud:index:Server is never registered"],
    );
}

#[test]
fn a_secret_is_cut_from_a_log_after_it_was_trimmed() {
    let run = up(async |ctx| {
        let logger = ctx.clone();
        pulumi::secret(" hunter2\r\n").apply(move |password| {
            logger.info(format!("using {}.", password.trim()));
        });
        Ok(())
    });
    assert_eq!(run.logs(Severity::Info), ["using [secret]."]);
}

#[test]
fn a_secret_reaches_no_log_and_no_error() {
    let run = up(async |ctx| {
        let logger = ctx.clone();
        pulumi::secret("hunter\"2").apply(move |password| {
            logger.info(format!("using {password}"));
            assert!(password.is_empty(), "value: {password:?}");
        });
        Ok(())
    });
    assert_eq!(run.logs(Severity::Info), ["using [secret]"]);
    assert!(
        only_error(&run).ends_with("value: \"[secret]\""),
        "{:?}",
        run.errors()
    );

    let run = up(async |ctx| {
        ctx.export("n", pulumi::secret("hunter2").to_int());
        Ok(())
    });
    assert!(!only_error(&run).contains("hunter2"));
}

#[test]
fn logs_keep_their_order_and_an_error_fails_the_run() {
    let run = up(async |ctx| {
        ctx.with_parent(&server(&ctx, "it")).warn("first");
        ctx.warn("second");
        ctx.error("third");
        Ok(())
    });
    assert_eq!(run.warnings(), ["first", "second"]);
    assert_eq!(only_error(&run), "third");
}

#[test]
fn a_closure_that_fails_on_a_secret_shows_no_part_of_it() {
    let failing = |code: fn(String) -> Result<String>| {
        only_error(&up(async |ctx| {
            let secret = format!(r#"{{"port": "HUNTER2", "pad": "{}"}}"#, "QZXJ".repeat(80));
            ctx.export("it", pulumi::secret(secret).try_apply(code));
            Ok(())
        }))
    };
    let cut_short = failing(|text| Ok(text[..400].into()));
    let parsed = failing(|text| Ok(serde_json::from_str::<Map<u16>>(&text)?.len().to_string()));
    let split = failing(|text| panic!("{:?}", text.split(':').collect::<Vec<_>>()));
    assert_has(&cut_short, &["failures.rs:", "out of bounds"]);
    assert_has(&parsed, &["expected u16"]);
    for message in [cut_short, parsed, split] {
        assert!(
            !message.contains("HUNT") && !message.contains("QZXJ"),
            "{message}"
        );
    }
}
