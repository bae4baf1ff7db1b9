//! Dependencies and providers are the ones that the program states.

use std::time::Duration;

use pulumi::prelude::*;

use crate::cloud::{Provider, Server};
use crate::{names, server, up};

fn group(ctx: &Context, name: &str) -> Component {
    Component::builder("my:index:Group").register(ctx, name)
}

fn after(ctx: &Context, name: &str, group: &Component) -> Server {
    let builder = Server::builder().region("north");
    builder.register_with(ctx, name, |o| o.depends_on(group))
}

#[test]
fn a_dependent_waits_for_the_children_that_a_components_own_tasks_register() {
    let run = up(async |ctx| {
        let network = group(&ctx, "network");
        let inside = network.context();
        let vpc = server(&inside, "vpc");
        let task = inside.clone();
        inside.spawn(async move {
            tokio::time::sleep(Duration::from_millis(10)).await;
            let joined = task.clone();
            tokio::spawn(async move { server(&joined, "joined") }).await?;
            let zone = group(&task, "zone").context();
            server(&task, "subnet")
                .id()
                .apply(move |_| server(&zone, "route"));
            Ok(())
        });
        let _newer = group(&ctx, "unrelated");
        vpc.id().apply(move |_| server(&inside, "gateway"));
        after(&ctx, "app", &network);
        server(&network.context(), "afterwards");
        Ok(())
    });
    let expected = ["gateway", "joined", "route", "subnet", "vpc"];
    assert_eq!(names(&run.resource("app").dependencies), expected);
}

#[test]
fn to_wait_for_those_tasks_forms_no_cycle() {
    let run = up(async |ctx| {
        let (network, (id, resolver)) = (group(&ctx, "network"), ctx.deferred::<String>());
        let (inside, same) = (network.context(), network.clone());
        network
            .context()
            .spawn(async move { Ok(after(&same.context(), "spawned", &same)) });
        after(&inside, "child", &network);
        id.apply(move |_| server(&inside, "last"));
        resolver.resolve(after(&ctx, "app", &network).id());
        Ok(())
    });
    assert!(
        run.succeeded && run.find("last").is_some(),
        "{:?}",
        run.errors()
    );
    assert_eq!(
        names(&run.resource("app").dependencies),
        ["child", "spawned"]
    );
}

#[test]
fn the_nearest_choice_of_a_provider_wins() {
    let run = up(async |ctx| {
        let [eu, us] = ["eu", "us"].map(|name| Provider::builder().register(&ctx, name));
        let under = |ctx: &Context, name, parent: &Server| {
            Server::builder()
                .region("a")
                .register_with(ctx, name, |o| o.parent(parent));
        };
        let plain = server(&ctx, "plain");
        let in_eu = ctx.with_provider(&eu);
        let replica = Server::builder().region("a");
        let replica = replica.register_with(&in_eu, "us-replica", |o| o.provider(&us));
        server(&in_eu.with_parent(&replica), "us-by-context");
        under(&in_eu, "us-by-option", &replica);
        under(&in_eu, "eu-under-plain", &plain);

        // These parents have only inherited what the context then replaces.
        let inherits = server(&in_eu.with_parent(&replica), "us-inherits");
        let back = in_eu.with_parent(&replica).with_provider(&eu);
        server(&back, "eu-again");
        under(&back, "eu-under-heir", &inherits);
        under(
            &in_eu.with_provider(&us),
            "us-over-eu",
            &server(&in_eu, "eu-direct"),
        );
        Ok(())
    });
    let expected = "us-replica us-by-context us-by-option eu-under-plain us-inherits eu-again \
                    eu-under-heir us-over-eu eu-direct";
    for name in expected.split(' ') {
        let provider = &run.resource(name).target.provider;
        assert!(
            provider.contains(&format!("::{}::", &name[..2])),
            "{name} has {provider}"
        );
    }
}
