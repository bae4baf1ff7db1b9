//! What a closure on a secret exports or registers is secret, or is refused.

use pulumi::prelude::*;

use crate::cloud::Server;
use crate::{assert_has, only_error, server, up};

const PASSWORD: &str = "correct-horse";

#[test]
fn whatever_a_closure_on_a_secret_passes_on_is_secret() {
    let run = up(async |ctx| {
        let (later, resolver) = ctx.deferred::<String>();
        ctx.export("resolved", later);
        let network = server(&ctx, "network");
        pulumi::secret(PASSWORD).apply(move |password| {
            let encoded: String = password.chars().rev().collect();
            ctx.export("direct", &encoded);
            resolver.resolve(&encoded);
            let group = Component::builder("my:index:Group").set("given", &encoded);
            let group = group.register(&ctx, "group");
            group.register_outputs(map! { "made" => &encoded });
            Server::builder()
                .region(network.id())
                .label(pulumi::format!("{encoded}!"))
                .register_with(&ctx, "web", |o| o.replacement_trigger(&encoded));
            let (inner, copy) = (ctx.clone(), encoded.clone());
            pulumi::recover(network.password(), move |_| {
                inner.export("recovered", copy);
                "none"
            });
            network.id().apply(move |_| ctx.export("nested", encoded));
        });
        Ok(())
    });
    assert!(run.exports().values().all(Value::contains_secret));
    assert_eq!(run.exports().len(), 4);
    assert!(!format!("{:?}", run.requests).contains("esroh"));
    assert_eq!(run.resource("web").inputs["region"], "network-id".into());
}

#[test]
fn what_a_closure_on_a_secret_has_a_task_export_is_secret() {
    let run = up(async |ctx| {
        pulumi::secret(PASSWORD).apply_async(async move |password| {
            let export = move || ctx.export("loud", password.to_uppercase());
            Ok(tokio::task::spawn_blocking(export).await?)
        });
        Ok(())
    });
    assert!(run.exports()["loud"].contains_secret());
}

#[test]
fn a_secret_that_reaches_another_task_is_known_by_its_text() {
    let run = up(async |ctx| {
        let (send, receive) = std::sync::mpsc::channel();
        pulumi::secret(PASSWORD).apply(move |password| send.send(password).is_ok());
        tokio::spawn(async move {
            // Tokio first runs this task when the run has done all that it can.
            let password = receive.try_recv().unwrap();
            let host = server(&ctx, "db").id();
            ctx.export("dsn", pulumi::format!("admin:{password}@{host}"));
            ctx.export("json", pulumi::json!([password, host]));
            ctx.export("url", format!("postgres://admin:{password}@db/"));
            ctx.export("port", "5432");
        });
        Ok(())
    });
    for name in ["url", "dsn", "json"] {
        assert!(run.exports()[name].contains_secret(), "{name}");
    }
    assert_eq!(run.exports()["port"], "5432".into());
}

#[test]
fn a_secret_is_refused_where_the_state_holds_plain_text() {
    let mistakes: [fn(&Context, String); 6] = [
        |ctx, secret| drop(Server::get(ctx, "web", pulumi::format!("zone/{secret}"))),
        |ctx, secret| drop(server(ctx, &secret)),
        |ctx, secret| ctx.export(secret, 1),
        |ctx, secret| drop(Server::get(ctx, "web", secret)),
        |ctx, secret| {
            Resource::custom("a:b:C").register_with(ctx, "c", |o| o.import(secret));
        },
        |ctx, secret| {
            let alias = Alias::new().name(secret);
            Resource::custom("a:b:C").register_with(ctx, "c", |o| o.alias(alias));
        },
    ];
    for mistake in mistakes {
        let run = up(async |ctx| {
            pulumi::secret(PASSWORD).apply(move |secret| mistake(&ctx, format!("db-{secret}")));
            Ok(())
        });
        assert_has(&only_error(&run), &["secret", "pulumi::unsecret"]);
        assert!(!format!("{:?}", run.requests).contains(PASSWORD));
    }
}

#[test]
fn a_secret_that_is_made_plain_may_be_an_id() {
    let run = up(async |ctx| {
        pulumi::secret(PASSWORD).apply(move |id| Server::get(&ctx, "web", pulumi::unsecret(id)));
        Ok(())
    });
    assert_eq!(run.resource("web").import_id, PASSWORD);
}
