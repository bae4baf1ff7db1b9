//! The names that a person writes, spelled out.

use pulumi::prelude::*;
use serde_json::json;

use crate::wire::{called, exports, run, run_on, sent};

#[test]
fn keywords_are_set_and_read() {
    use pulumi_kwprops::{Rule, config, types::Capitals};
    let engine = pulumi::internal::Recorder::new().config("kwprops:self", "c");
    let engine = engine.config("kwprops:crate", "d").config("kwprops:type", "e");
    let run = run_on(engine, |ctx| {
        let rule = Rule::builder()
            .self_("a")
            .crate_("b")
            .super_("c")
            .r#gen("d")
            .r#type("e");
        let rule = rule
            .capitals(Capitals::builder().Self_("f"))
            .register(ctx, "rule");
        ctx.export(
            "read",
            list![rule.self_(), rule.r#gen(), rule.capitals().Self_()],
        );
        let config = [config::self_(ctx), config::crate_(ctx), config::r#type(ctx)];
        ctx.export("config", config.map(|it| it.unwrap().unwrap()).join(""));
    });
    assert_eq!(
        exports(&run),
        json!({"read": ["a", "d", "f"], "config": "cde"})
    );
}

#[test]
fn a_module_named_by_a_keyword_is_the_schema_s() {
    use pulumi_kwitems::{Holder, super_};
    let run = run(|ctx| {
        let deep = super_::super_::types::Item::builder().up(super_::types::Item::builder());
        let holder = Holder::builder().deep(deep).register(ctx, "holder");
        let _: Output<pulumi_kwitems::types::Self_> = holder.deep().up().owner();
    });
    assert_eq!(sent(&run, "holder"), json!({"deep": {"up": {}}}));
}

#[test]
fn names_that_differ_in_case_keep_their_own_types() {
    let run = run(|ctx| {
        let monitor = pulumi_cased::Monitor::builder()
            .ip_address("a")
            .IPAddress(1)
            .ip_address_(true);
        monitor
            .ip_address__(0.5)
            .user_id("u")
            .user_ID(2)
            .register(ctx, "m");
        let _: Output<String> = pulumi_cased::get_zone().invoke(ctx).label();
        let _: Output<i64> = pulumi_cased::get_zone_().invoke(ctx).serial();
    });
    let expected = json!({"ipAddress": "a", "IPAddress": 1, "ip_address": true, "ip-address": 0.5, "userId": "u", "userID": 2});
    assert_eq!(sent(&run, "m"), expected);
}

#[test]
fn the_schema_s_prelude_names_work_beside_rust_s() {
    use pulumi_shadow::{things, types};
    let run = run(|ctx| {
        let mixed = types::Mixed::builder()
            .text(String::from("a"))
            .list(vec!["b"]);
        let mixed = mixed.string(Some(types::String::builder().text("c")));
        let holder = pulumi_shadow::Holder::builder()
            .mixed(mixed)
            .register(ctx, "holder");
        let text: Output<String> = holder.mixed().string().text();
        things::String::builder().text(text).register(ctx, "string");
    });
    assert_eq!(sent(&run, "string"), json!({"text": "c"}));
}

#[test]
fn a_property_and_the_sdk_s_method_of_its_name_both_work() {
    use pulumi_methodnames::{Job, get_job, types::Nested};
    let run = run(|ctx| {
        let nested = Nested::builder()
            .build("b")
            .apply_("a")
            .get("g")
            .index("i")
            .map("m");
        let job = Job::builder()
            .options("o")
            .register_("r")
            .name("n")
            .clone_("c")
            .nested(nested);
        let job = job.clone().register(ctx, "job");
        let nested = job.clone().nested();
        let upper = nested.apply(|nested| nested.build().to_uppercase());
        let read = list![
            job.register_(),
            job.clone_(),
            nested.apply_(),
            nested.get(),
            nested.index(),
            nested.map(),
            upper,
            job.id()
        ];
        ctx.export("read", read);
        let _ = get_job().invoke_("v").invoke(ctx);
    });
    assert_eq!(
        exports(&run)["read"],
        json!(["r", "c", "a", "g", "i", "m", "B", "job-id"])
    );
    assert_eq!(
        called(&run, "methodnames:index:getJob"),
        json!({"invoke": "v"})
    );
}

#[test]
fn derived_names_replace_nothing() {
    use pulumi_derived::{Queue, builders, results, types};
    let run = run(|ctx| {
        let twin: types::builders::QueueBuilder = types::Queue::builder().depth(1);
        let queue: builders::QueueBuilder = Queue::builder().twin(twin);
        queue
            .builder_part(types::QueueBuilder::builder().builder_text("t"))
            .register(ctx, "queue");
        let result: Output<results::GetQueueResult> = pulumi_derived::get_queue().invoke(ctx);
        let _: Output<Vec<types::GetQueueResult>> = result.results();
    });
    assert_eq!(
        sent(&run, "queue"),
        json!({"twin": {"depth": 1}, "builderPart": {"builderText": "t"}})
    );
}

#[test]
fn a_resource_named_provider_is_not_the_package_s() {
    use pulumi_subprov::identity;
    let run = run(|ctx| {
        let provider = pulumi_subprov::Provider::builder().register(ctx, "own");
        let ordinary =
            identity::Provider::builder().settings(identity::types::ProviderArgs::builder());
        let ordinary = ordinary.register_with(ctx, "ordinary", |o| o.provider(&provider));
        pulumi_subprov::provider::Registration::builder()
            .identity(ordinary)
            .register(ctx, "entry");
    });
    assert_eq!(run.resource("own").token, "pulumi:providers:subprov");
    assert_eq!(run.resource("ordinary").token, "subprov:identity:Provider");
    assert_eq!(
        sent(&run, "entry"),
        json!({"identity": {"$resource": "ordinary"}})
    );
}

#[test]
fn the_module_format_places_items_and_every_reference_is_typed() {
    use pulumi_modfmt::{Account, store, types};
    let run = run(|ctx| {
        let bucket = store::Bucket::builder().register(ctx, "bucket");
        let _: [Output<store::types::BucketRule>; 2] = [bucket.escaped(), bucket.unescaped()];
        let _: Output<store::v2::types::BucketRule> = bucket.lower_hex();
        let _: (Output<types::Tag>, Output<types::Loose>) =
            (bucket.colons(), bucket.type_and_ref());
        let _: Output<Account> = bucket.owner();
    });
    assert_eq!(run.resource("bucket").token, "modfmt:store/bucket:Bucket");
}

#[test]
fn the_plugin_s_version_keeps_all_its_parts() {
    let run = run(|ctx| drop(pulumi_my_cloud_2::Thing::builder().register(ctx, "thing")));
    assert_eq!(
        run.resource("thing").target.version,
        "2.0.0-alpha.1700000000+0a1b2c3.dirty"
    );
}

#[test]
fn required_inputs_go_in_any_order() {
    macro_rules! filled {
        ($builder:expr) => {
            filled! {
                $builder;
                "s" => field40 field36 field32 field28 field24 field20 field16 field12 field08 field04;
                true => field02 field06 field10 field14 field18 field22 field26 field30 field34 field38;
                1 => field37 field33 field29 field25 field21 field17 field13 field09 field05 field01;
                0.5 => field03 field07 field11 field15 field19 field23 field27 field31 field35 field39;
            }
        };
        ($builder:expr; $($value:expr => $($setter:ident)*;)*) => { $builder$($(.$setter($value))*)* };
    }
    let run = run(|ctx| {
        ctx.export("form", filled!(pulumi_manyreq::types::Form::builder()));
        filled!(pulumi_manyreq::Filing::builder()).register(ctx, "filing");
    });
    assert_eq!(exports(&run)["form"].as_object().unwrap().len(), 40);
    assert_eq!(exports(&run)["form"], sent(&run, "filing"));
}

#[test]
fn a_module_named_config_shares_its_name_with_the_configuration() {
    use pulumi_modnames::config;
    let engine = pulumi::internal::Recorder::new().config("modnames:region", "north");
    let run = run_on(engine, |ctx| {
        ctx.export("region", config::region(ctx).unwrap());
        assert!(config::tuning(ctx).unwrap().is_none());
    });
    assert_eq!(exports(&run), json!({"region": "north"}));
}
