//! When resources go to the engine.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::Poll;

use pulumi::internal::{self, BoxFuture, Engine, EngineError, Listener, Reply, Request, Settings};
use pulumi::prelude::*;

use crate::{server, up};

/// Answers a registration once every task that can has had its turn.
#[derive(Default)]
struct Slow {
    open: Arc<AtomicUsize>,
    most: AtomicUsize,
    all: AtomicUsize,
}

impl Engine for Slow {
    fn send(&self, request: &Request) -> BoxFuture<'static, Result<Reply, EngineError>> {
        let (mut reply, open) = (Reply::default(), Arc::clone(&self.open));
        if let Request::Register(resource) = request {
            reply.urn = format!("urn:pulumi:s::p::{}::{}", resource.token, resource.name);
            reply.id.clone_from(&resource.name);
            self.all.fetch_add(1, SeqCst);
        }
        self.most.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        let mut turns = 0..3;
        Box::pin(std::future::poll_fn(move |context| {
            context.waker().wake_by_ref();
            if turns.next().is_some() {
                return Poll::Pending;
            }
            open.fetch_sub(1, SeqCst);
            Poll::Ready(Ok(reply.clone()))
        }))
    }

    fn listen(&self, _: Listener) -> BoxFuture<'static, Result<String, String>> {
        Box::pin(async { Ok("nowhere".into()) })
    }
}

/// The most requests at once, in a program whose early resources depend on its last.
fn most_at_once(parallel: u32) -> usize {
    let engine = Arc::new(Slow::default());
    let settings = Settings {
        project: "p".into(),
        parallel,
        ..Settings::default()
    };
    let run = internal::execute(settings, engine.clone(), async |ctx| {
        let (last, resolver) = ctx.deferred::<Resource>();
        for n in 0..500 {
            let early = Resource::custom("a:b:C");
            early.register_with(&ctx, format!("early-{n}"), |o| o.depends_on(&last));
        }
        (0..500).for_each(|n| drop(server(&ctx, &format!("free-{n}"))));
        resolver.resolve(Resource::custom("a:b:C").register(&ctx, "last"));
        Ok::<_, pulumi::Error>(())
    });
    let outcome = internal::block_on(run).unwrap();
    assert!(outcome.succeeded, "{outcome:?}");
    assert_eq!(engine.all.load(SeqCst), 1002);
    engine.most.load(SeqCst)
}

#[test]
fn the_engine_is_kept_busy_and_not_flooded() {
    assert_eq!(most_at_once(8), 128);
    assert_eq!(most_at_once(200), 400);
    assert!(most_at_once(i32::MAX as u32) >= 500);
}

#[test]
fn a_resource_inside_apply_is_warned_of_once_for_each_line() {
    let line = line!();
    let run = up(async |ctx| {
        let (inside, spawned) = (ctx.clone(), ctx.clone());
        server(&ctx, "first").id().apply(move |_| {
            for name in ["a", "b"] {
                let group = Component::builder("acme:web:Group").register(&inside, name);
                server(&group.context(), name);
            }
        });
        ctx.spawn(async move { Ok(server(&spawned, "spawned").id()) });
        server(&ctx, "outside");
        Ok(())
    });
    let [warning] = &run.warnings()[..] else {
        panic!("{:?}", run.warnings());
    };
    assert!(
        warning.contains(&format!("pace.rs:{}:", line + 5)),
        "{warning}"
    );
    assert!(
        warning.contains("\"a\" is registered inside `apply`"),
        "{warning}"
    );
    assert!(run.succeeded);
}
