//! Programs against the SDKs of `tests/fixtures`.

mod kubernetes;

use pulumi::internal::{Recorder, Request};
use pulumi::prelude::*;
use pulumi_shop::money::v1::types::{Card, Cash};
use pulumi_shop::money::v1::{Till, unions::TillTakes};
use pulumi_shop::stock::Shelf;
use pulumi_shop::stock::builders::ShelfBuilder;
use pulumi_shop::stock::types::{Label, Size};
use serde_json::json;

use crate::wire::{answering, called, exports, received, run, run_on, sent};

fn shelf() -> ShelfBuilder {
    Shelf::builder().r#type("oak").aisle_ID(4)
}

#[test]
fn a_resource_carries_what_its_schema_says_of_it() {
    let run = run(|ctx| {
        let label = Label::builder().text("Jam");
        shelf()
            .labels([label])
            .size(Size::Small)
            .register(ctx, "top");
        shelf().size("vast").register(ctx, "low");
    });
    let labels = json!([{"text": "Jam", "font": "serif"}]);
    assert_eq!(
        sent(&run, "top"),
        json!({"aisleID": 4, "type": "oak", "size": "small", "labels": labels})
    );
    assert_eq!(sent(&run, "low")["size"], "vast");
    let top = run.resource("top");
    assert!(top.custom && !top.remote);
    assert_eq!(top.aliases[0].token, "shop:index:Shelf");
    assert_eq!(top.policy.secret_outputs, ["code"]);
    assert_eq!(top.policy.replace_on_changes, ["labels[*].font"]);
    assert_eq!(top.target.version, "1.2.3");
    assert_eq!(top.target.download_url, "https://example.com/plugins");
}

#[test]
fn an_existing_resource_is_read_with_its_state() {
    let engine = answering(json!({"shop:stock:Shelf": {"audit": {"count": 3}}}));
    let run = run_on(engine, |ctx| {
        let old = Shelf::state_builder().aisle_ID(9).look_up(ctx, "old", "17");
        ctx.export("count", old.audit().count());
    });
    assert_eq!(sent(&run, "old"), json!({"aisleID": 9}));
    assert_eq!(exports(&run), json!({"count": 3}));
}

#[test]
fn a_tag_comes_from_a_constant_or_from_the_mapping() {
    let run = run(|ctx| {
        Till::builder()
            .takes(Card::builder().digits("42"))
            .register(ctx, "card");
        Till::builder().takes(Cash::builder()).register(ctx, "cash");
        let read = received::<TillTakes>(json!({"kind": "cash"}));
        ctx.export(
            "cash",
            read.apply(|takes| matches!(takes, TillTakes::Cash(_))),
        );
    });
    let card = json!({"kind": "card", "digits": {"$secret": "42"}});
    assert_eq!(sent(&run, "card"), json!({"takes": card, "version": 2}));
    assert_eq!(sent(&run, "cash")["takes"], json!({"kind": "cash"}));
    assert_eq!(exports(&run), json!({"cash": true}));
}

#[test]
fn methods_and_functions_are_called() {
    let engine = answering(json!({
        "shop:money/v1:Till/ringUp": {"receipt": "r-1"},
        "shop:index:discount": {"result": 4.5},
    }));
    let run = run_on(engine, |ctx| {
        let till = Till::builder().drawers(2).register(ctx, "till");
        let price = pulumi_shop::discount(5.0, 10).invoke(ctx);
        ctx.export("receipt", till.ring_up().price(price).call().receipt());
    });
    assert!(run.resource("till").remote);
    assert_eq!(
        called(&run, "shop:index:discount"),
        json!({"price": 5, "percent": 10})
    );
    let arguments = json!({"__self__": {"$resource": "till"}, "price": 4.5});
    assert_eq!(called(&run, "shop:money/v1:Till/ringUp"), arguments);
    assert_eq!(exports(&run), json!({"receipt": "r-1"}));
}

#[test]
fn configuration_has_defaults_and_secrets() {
    let run = run_on(Recorder::new().config("shop:apiKey", "k"), |ctx| {
        ctx.export("town", pulumi_shop::config::town(ctx).unwrap());
        ctx.export("key", pulumi_shop::config::api_key(ctx).unwrap());
    });
    assert_eq!(
        exports(&run),
        json!({"town": "Leeds", "key": {"$secret": "k"}})
    );
}

#[test]
fn a_parameterized_package_takes_the_types_of_another() {
    let run = run(|ctx| {
        let top = shelf().register(ctx, "top");
        let unit = pulumi_mall::floors::Unit::builder()
            .shelf(&top)
            .sign(Size::Small);
        let _: Output<Shelf> = unit.register(ctx, "unit").shelf();
    });
    assert_eq!(
        sent(&run, "unit"),
        json!({"shelf": {"$resource": "top"}, "sign": "small"})
    );
    let package = run.requests.iter().find_map(|request| match request {
        Request::Package(package) => Some(package),
        _ => None,
    });
    let (package, parameter) = (
        package.unwrap(),
        package.unwrap().parameterization.as_ref().unwrap(),
    );
    assert_eq!((package.plugin, package.version), ("bridge", "9.0.0"));
    assert_eq!((parameter.name, parameter.version), ("mall", "0.4.0"));
    assert_eq!(parameter.value, b"\0\"\\\xff");
}

#[test]
fn unions_inside_unions_are_read_by_their_content() {
    use pulumi_awkward::unions::HolderMixed as Mixed;
    let run = run(|ctx| {
        let read = |json| received::<Mixed>(json);
        ctx.export(
            "list",
            read(json!([1, "a"])).apply(|m| matches!(m, Mixed::UnionList(_))),
        );
        ctx.export(
            "tag",
            read(json!({"is": "b"})).apply(|m| matches!(m, Mixed::M(_))),
        );
    });
    assert_eq!(exports(&run), json!({"list": true, "tag": true}));
}
