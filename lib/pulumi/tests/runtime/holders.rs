//! The engine hears "finished" only if all code that could register a resource has run to its end.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pulumi::internal::Recorder;
use pulumi::prelude::*;
use tokio::time::sleep;

use crate::{assert_has, excluding, only_error, preview, server, up};

const SHORT: Duration = Duration::from_millis(20);

#[test]
fn a_task_that_ends_soon_after_main_still_registers() {
    let run = up(async |ctx| {
        tokio::spawn(async move {
            sleep(SHORT).await;
            server(&ctx, "late");
        });
        Ok(())
    });
    assert!(run.succeeded && run.find("late").is_some(), "{run:?}");
}

#[test]
fn a_task_that_never_ends_fails_the_run_with_its_place() {
    let mut line = 0;
    let run = up(async |ctx| {
        let held;
        (held, line) = (ctx.clone(), line!());
        tokio::spawn(async move {
            std::future::pending::<()>().await;
            server(&held, "never");
        });
        Ok(())
    });
    let place = format!("holders.rs:{line}:");
    assert_has(&only_error(&run), &[&place, "ctx.detached()", "ctx.spawn"]);
}

#[test]
fn a_holder_that_dies_or_is_aborted_fails_the_run() {
    let died = up(async |ctx| {
        let work = move || server(&ctx, &std::env::var("NO SUCH VARIABLE").unwrap());
        assert!(std::thread::spawn(work).join().is_err());
        Ok(())
    });
    assert_has(&only_error(&died), &["panicked"]);

    let aborted = up(async |ctx| {
        let mut tasks = tokio::task::JoinSet::new();
        tasks.spawn(async move {
            sleep(SHORT).await;
            server(&ctx, "aborted");
        });
        Ok(())
    });
    assert_has(&only_error(&aborted), &["JoinSet"]);
}

#[test]
fn a_holder_that_can_lose_nothing_fails_no_run() {
    static KEPT: OnceLock<Context> = OnceLock::new();
    let kept = up(async |ctx| {
        server(KEPT.get_or_init(|| ctx), "web");
        Ok(())
    });
    assert!(kept.succeeded, "{:?}", kept.errors());

    let callbacks = up(async |ctx| {
        let (hook, transform, task) = (ctx.clone(), ctx.clone(), ctx.clone());
        Hook::builder("note").register(&ctx, move |_| {
            hook.info("called");
            async { Ok(()) }
        });
        ctx.transform(move |_| {
            transform.info("called");
            Ok(())
        });
        tokio::spawn(async move { server(&task, "joined") }).await?;
        // Such a task is what an HTTP client leaves behind.
        tokio::spawn(std::future::pending::<()>());
        Ok(())
    });
    assert!(callbacks.succeeded, "{:?}", callbacks.errors());
}

#[test]
fn a_detached_context_logs_from_anywhere_and_registers_only_from_main() {
    let program = |registers: bool| {
        excluding().run(async move |ctx| {
            let (ctx, task, skipped) = (ctx.detached(), ctx.detached(), ctx.detached());
            tokio::spawn(async move {
                std::future::pending::<()>().await;
                task.info("never");
            });
            server(&ctx, "excluded")
                .id()
                .apply(move |id| skipped.info(id));
            server(&ctx, "web").id().apply(move |id| {
                ctx.info(id);
                registers.then(|| server(&ctx, "inner").id())
            });
            Ok(())
        })
    };
    assert!(program(false).succeeded);
    assert_has(&only_error(&program(true)), &["\"inner\"", "detached"]);
}

/// Each has a closure on the output that would register a resource.
const SKIPPED: [fn(Context, Output<String>); 6] = [
    |ctx, id| drop(id.apply(move |_| server(&ctx, "db"))),
    |ctx, id| drop(id.apply_async(move |_| async move { Ok(server(&ctx, "db")) })),
    |ctx, id| drop(pulumi::recover(id, move |_| server(&ctx, "db").id())),
    |ctx, id| {
        let group = Component::builder("my:index:Group").register(&ctx, "group");
        id.apply(move |_| server(&group.context(), "db"));
    },
    |ctx, id| {
        let (slow, ctx) = (server(&ctx, "slow").id(), Arc::new(ctx));
        let shared = Arc::clone(&ctx);
        id.apply(move |_| server(&ctx, "db"));
        slow.apply(move |_| shared.info("this one has the last reference"));
    },
    |ctx, id| {
        let (later, resolver) = ctx.deferred::<String>();
        id.apply(move |id| resolver.resolve(id));
        later.apply(move |_| server(&ctx, "db"));
    },
];

#[test]
fn an_update_that_skips_a_closure_with_a_context_fails_and_a_preview_warns() {
    for skip in SKIPPED {
        let program = async |ctx: Context| {
            let id = server(&ctx, "excluded").id();
            ctx.export("id", &id);
            skip(ctx, id);
            Ok(())
        };
        assert_has(&only_error(&excluding().run(program)), &["did not run"]);
        let planned = preview(program);
        assert!(planned.succeeded);
        assert_has(&planned.warnings()[0], &["preview is incomplete"]);
    }
}

#[test]
fn a_skipped_closure_counts_while_waiting_code_shares_its_context() {
    for is_joined in [true, false] {
        let run = excluding().run(async |ctx| {
            let (id, ctx) = (server(&ctx, "excluded").id(), Arc::new(ctx));
            let shared = Arc::clone(&ctx);
            id.apply(move |_| server(&ctx, "db"));
            let task = tokio::spawn(async move {
                sleep(SHORT).await;
                server(&shared, "web");
            });
            if is_joined {
                task.await?;
            }
            Ok(())
        });
        assert_has(&only_error(&run), &["did not run"]);
    }
}

#[test]
fn code_that_waits_to_hear_from_a_skipped_closure_goes_on() {
    let program = async |ctx: Context| {
        let (sender, receiver) = std::sync::mpsc::channel();
        let id = server(&ctx, "excluded").id();
        id.apply(move |id| sender.send(id).is_ok());
        let heard = tokio::task::spawn_blocking(move || receiver.recv().is_ok());
        ctx.export("heard", heard.await?);
        Ok(())
    };
    for run in [preview(program), excluding().run(program)] {
        assert_eq!(run.exports()["heard"], false.into());
    }
}

#[test]
fn a_skipped_closure_is_not_forgiven_with_its_failure() {
    let inputs: [fn(&Context) -> Output<String>; 2] = [
        |ctx| {
            server(ctx, "web")
                .id()
                .try_apply(|_| Err::<String, _>("no".into()))
        },
        |_| Output::<i64>::new(1).cast(),
    ];
    for input in inputs {
        let run = up(async |ctx| {
            let made = input(&ctx).apply(move |_| server(&ctx, "db").id());
            pulumi::recover(made, |_| "none");
            Ok(())
        });
        assert_has(&only_error(&run), &["did not run"]);
    }
}

#[test]
fn a_static_context_counts_for_each_skipped_closure() {
    static KEPT: OnceLock<Context> = OnceLock::new();
    let run = excluding().run(async |ctx| {
        let id = server(KEPT.get_or_init(|| ctx), "excluded").id();
        id.apply(|_| KEPT.get().map(|ctx| server(ctx, "db")));
        Ok(())
    });
    assert_has(&only_error(&run), &["did not run", "ctx.detached()"]);
}

#[test]
fn other_unknowns_are_exported_but_are_no_option_and_no_input_elsewhere() {
    let run = excluding().run(async |ctx| {
        ctx.export("id", server(&ctx, "excluded").id().apply(|id| id.len()));
        Ok(())
    });
    assert_eq!(run.exports()["id"], Value::Unknown);

    let run = excluding().run(async |ctx| {
        let id = server(&ctx, "excluded").id();
        Resource::custom("cloud:index:Disk").register_with(&ctx, "disk", |o| o.import(id));
        Ok(())
    });
    assert_has(&only_error(&run), &["the id to import is unknown"]);

    let mut stack = pulumi::internal::Reply::default();
    let outputs = Value::Object([("id".into(), Value::Unknown)].into());
    stack.properties.insert("outputs".into(), outputs);
    let run = crate::answering("network", stack).run(async |ctx| {
        let id = StackReference::new(&ctx, "network").string("id");
        crate::Server::builder()
            .region("north")
            .label(id)
            .register(&ctx, "web");
        Ok(())
    });
    assert_has(&only_error(&run), &["`id`", "update that stack in full"]);
}

#[test]
fn an_option_that_the_engine_lacks_is_refused() {
    use pulumi::internal::{Reply, Request};

    let program = async |ctx: Context| {
        Resource::custom("cloud:index:Disk").register_with(&ctx, "disk", |o| {
            o.state_migration(|_| Ok(())).read_timeout(SHORT)
        });
        Ok(())
    };
    assert_has(&only_error(&up(program)), &["`state_migration`", "upgrade"]);
    let reply = Reply {
        features: vec![16],
        ..Reply::default()
    };
    let newer =
        move |request: &Request| matches!(request, Request::Features).then(|| reply.clone());
    let run = Recorder::new().reply(newer).run(program);
    let asks = |it: &Request| matches!(it, Request::RequireVersion(range) if range == ">=3.246.0");
    assert!(run.succeeded && run.requests.iter().any(asks));
}
