//! Defaults and constants.

use pulumi::internal::Recorder;
use pulumi::prelude::*;
use pulumi_defaults::types::Backoff;
use pulumi_defaults::{Provider, Worker, config};
use serde_json::{Value as Json, json};

use crate::wire::{exports, run, run_on, sent};

/// What a provider with nothing set sends, which is also what the configuration gives.
fn unset_provider() -> Json {
    let run = run(|ctx| {
        Provider::builder().register(ctx, "provider");
        ctx.export("region", config::region(ctx).unwrap());
        ctx.export("retries", config::retries(ctx).unwrap());
        ctx.export("insecure", config::insecure(ctx).unwrap());
        ctx.export("tier", config::tier(ctx).unwrap());
        ctx.export("token", config::token(ctx).unwrap());
    });
    let mut read = exports(&run);
    read.as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    assert_eq!(sent(&run, "provider"), read);
    read
}

#[test]
fn defaults_fill_in_what_is_unset() {
    let run = run(|ctx| {
        Worker::builder().register(ctx, "bare");
        Worker::builder()
            .zero(1)
            .mode("slow")
            .backoff(Backoff::builder())
            .register(ctx, "given");
    });
    let mut expected = json!({
        "zero": 0, "off": false, "blank": "", "negative": -0.001, "quoted": "a \"b\" \\c {d}\n",
        "tier": "free", "either": "auto", "mode": "fast",
    });
    assert_eq!(sent(&run, "bare"), expected);
    (expected["zero"], expected["mode"]) = (json!(1), json!("slow"));
    expected["backoff"] = json!({"factor": 2, "limit": 60});
    assert_eq!(sent(&run, "given"), expected);
    assert_eq!(unset_provider(), json!({"region": "north"}));
}

#[test]
#[ignore = "needs an environment"]
fn the_environment_comes_before_the_default() {
    let expected = json!({"region": "east", "retries": 5, "insecure": true, "tier": "paid", "token": {"$secret": "t"}});
    assert_eq!(unset_provider(), expected);
    let run = run_on(Recorder::new().config("defaults:region", "set"), |ctx| {
        Provider::builder()
            .region("given")
            .register(ctx, "provider");
        Worker::builder()
            .backoff(Backoff::builder())
            .register(ctx, "worker");
        ctx.export("region", config::region(ctx).unwrap());
    });
    assert_eq!(sent(&run, "provider")["region"], "given");
    assert_eq!(sent(&run, "worker")["backoff"]["limit"], 9);
    assert_eq!(exports(&run)["region"], "set");
}

#[test]
#[ignore = "needs an environment"]
fn the_first_variable_wins() {
    assert_eq!(unset_provider(), json!({"region": "west"}));
}

#[test]
fn constants_are_sent_without_being_set() {
    use pulumi_consts::types::{Fixed, Header};
    let run = run(|ctx| {
        let manifest = pulumi_consts::Manifest::builder().header(Header::builder().label("l"));
        manifest.fixed(Fixed::builder()).register(ctx, "manifest");
    });
    let expected = json!({
        "apiVersion": "apps/v1", "revision": -3, "weight": 1, "managed": false, "blank": "",
        "header": {"kind": "Header", "label": "l"}, "fixed": {"only": "a \"quoted\" \\ {value}"},
    });
    assert_eq!(sent(&run, "manifest"), expected);
}
