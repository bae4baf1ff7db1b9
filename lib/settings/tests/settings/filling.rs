//! What a program makes of its inputs.

use pulumi::internal::{Recorder, Recording, Reply, Request};
use pulumi::prelude::*;
use pulumi::{Environment, value};
use pulumi_settings::Settings;

use crate::Shop;

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Object(fields.map(|(key, value)| (key.to_owned(), value)).into())
}

fn secret(value: impl Into<Value>) -> Value {
    value.into().into_secret()
}

/// Gives each form of the variables to the resource `service`. `database` has the output `table`,
/// unless this is a preview.
fn deploy(preview: bool, fill: impl FnOnce(&Context, Resource) -> Environment) -> Recording {
    let is_new = move |request: &Request| {
        preview && matches!(request, Request::Register(it) if it.name == "database")
    };
    let engine = Recorder::new().preview(preview);
    let engine = engine.reply(move |request| is_new(request).then(Reply::default));
    engine.run(async |ctx| {
        let database = Resource::custom("a:b:Database").set("table", "orders");
        let env = fill(&ctx, database.register(&ctx, "database"));
        let pairs = env
            .plain()
            .list(|name, it| value!({ "name": name, "value": it }));
        Resource::custom("a:b:Service")
            .set("plain", env.plain())
            .set("secrets", env.secrets())
            .set("all", env.all())
            .set("pairs", pairs)
            .set("secretNames", env.secrets().list(|name, _| name.to_owned()))
            .register(&ctx, "service");
        Ok(())
    })
}

/// Sets the required fields, and two optional ones to an output that turns out to be absent.
fn from_database(ctx: &Context, database: Resource) -> Environment {
    Shop::builder()
        .table(database.output("table").cast::<String>())
        .database_url("hunter2")
        .port(80)
        .metrics(None::<String>)
        .r#type(database.output("type").cast::<String>())
        .token(database.output("token").cast::<String>())
        .register(ctx, "shop")
}

fn pair(name: &str, value: Value) -> Value {
    object([("name", name.into()), ("value", value)])
}

#[track_caller]
fn assert_refused(run: &Recording, expected: &str) {
    let errors = run.errors();
    assert!(!run.succeeded && run.find("service").is_none());
    assert!(
        errors.len() == 1 && errors[0].contains(expected),
        "{errors:?}"
    );
    assert!(errors[0].contains("filling.rs:"), "{errors:?}");
    assert!(!errors[0].to_lowercase().contains("hunter2"), "{errors:?}");
}

#[test]
fn secrets_are_apart_and_what_is_absent_is_left_out() {
    let run = deploy(false, from_database);
    let service = run.resource("service");
    let [table, port] =
        [("SHOP_TABLE", "orders"), ("PORT", "80")].map(|(k, v)| (k, Value::from(v)));
    let url = ("SHOP_DATABASE_URL", secret("hunter2"));
    let pairs = [table.clone(), port.clone()].map(|(name, value)| pair(name, value));
    let all = object([table.clone(), port.clone(), url.clone()]);
    assert_eq!(service.inputs["plain"], object([table, port]));
    assert_eq!(
        service.inputs["secretNames"],
        Value::List(vec![url.0.into()])
    );
    assert_eq!(service.inputs["secrets"], object([url]));
    assert_eq!(service.inputs["pairs"], Value::List(pairs.into()));
    assert_eq!(service.inputs["all"], all);
    for (input, urns) in &service.property_dependencies {
        assert!(
            urns.len() == 1 && urns[0].ends_with("::database"),
            "{input}"
        );
    }

    let record = run.resource("shop");
    assert_eq!(
        (&*record.token, record.custom),
        ("rust:index:Settings", false)
    );
    assert_eq!(record.inputs["variables"], all);
    assert_eq!(record.inputs["names"].as_list().map(<[_]>::len), Some(7));
    assert_eq!(run.warnings(), [""; 0]);
}

#[test]
fn a_preview_knows_the_names_and_the_secrecy_of_unknown_values() {
    let run = deploy(true, from_database);
    let inputs = &run.resource("service").inputs;
    let plain = [
        ("SHOP_TABLE", Value::Unknown),
        ("PORT", "80".into()),
        ("SHOP_TYPE", Value::Unknown),
    ];
    let pairs = plain.clone().map(|(name, value)| pair(name, value));
    assert_eq!(inputs["pairs"], Value::List(pairs.into()));
    assert_eq!(inputs["plain"], object(plain));
    let url = ("SHOP_DATABASE_URL", secret("hunter2"));
    let token = ("SHOP_TOKEN", secret(Value::Unknown));
    assert_eq!(inputs["secrets"], object([url, token]));
}

#[test]
fn a_secret_in_a_plain_field_is_refused_even_while_it_is_unknown() {
    for preview in [false, true] {
        let run = deploy(preview, |ctx, database| {
            let table = pulumi::format!("{}{}", database.id(), pulumi::secret("hunter2"));
            (Shop::builder().table(table).database_url("a")).register(ctx, "shop")
        });
        assert_refused(&run, "the setting `table` is given a secret");
    }
    let run = deploy(false, |ctx, _| {
        let shop = Shop::builder().table("a").database_url("b");
        (shop.retries(list![1, pulumi::secret(2)])).register(ctx, "shop")
    });
    assert_refused(&run, "the setting `retries` is given a secret");
}

#[test]
fn a_secret_that_a_closure_has_seen_is_refused_in_a_plain_field() {
    let run = Recorder::new().run(async |ctx| {
        pulumi::secret("hunter2").apply(move |text| {
            (Shop::builder().table(text).database_url("a")).register(&ctx, "shop");
        });
        Ok(())
    });
    assert_refused(&run, "the setting `table` is given a secret");
}

#[test]
fn what_the_service_would_refuse_fails_the_preview() {
    let shop = || Shop::builder().table("a").database_url("b");
    for (shop, expected) in [
        (
            shop().port(65536),
            "`port` is not a valid `u16`: number too",
        ),
        (
            shop().metrics("nowhere"),
            "`metrics` is not a valid `SocketAddr`",
        ),
        (shop().retries([1, 256]), "`retries` has an item at index 1"),
        (shop().token("hunter2"), "`token` is not a valid `Token`"),
        (shop().database_url("hunter2\0"), "`database_url` has a NUL"),
    ] {
        assert!(!format!("{shop:?}").contains("hunter2"));
        assert_refused(&deploy(true, |ctx, _| shop.register(ctx, "shop")), expected);
    }
}

#[test]
fn a_required_field_needs_its_output_to_be_there() {
    let run = deploy(false, |ctx, database| {
        let shop = Shop::builder().database_url("a");
        (shop.table(database.output("other").cast::<String>())).register(ctx, "shop")
    });
    assert_refused(&run, "the setting `table`");
}

#[test]
fn a_default_that_does_not_parse_fails_the_run() {
    #[derive(Settings)]
    struct Faulty {
        #[pulumi(default = "many")]
        workers: u8,
    }
    assert!(Faulty::from_vars([("WORKERS", "2")]).is_ok_and(|it| it.workers == 2));
    let run = Recorder::new().run(async |ctx| {
        Faulty::builder().register(&ctx, "faulty");
        Ok(())
    });
    assert_refused(
        &run,
        "the default of the setting `workers` is not a valid `u8`",
    );
}

#[test]
fn another_variable_can_be_added_but_not_that_of_a_setting() {
    let with = |name: &'static str| {
        Recorder::new().run(async |ctx| {
            let shop = new!(Shop {
                table: "a",
                database_url: "b",
                retries: [3]
            });
            let env = shop.register(&ctx, "shop").plain();
            let service = Resource::custom("a:b:Service");
            (service.set("env", env.with(name, "old").with(name, "new"))).register(&ctx, "service");
            Ok(())
        })
    };
    let expected = [
        ("SHOP_TABLE", "a"),
        ("SHOP_RETRIES", r#"["3"]"#),
        ("LOG", "new"),
    ];
    let expected = object(expected.map(|(name, text)| (name, text.into())));
    assert_eq!(with("LOG").resource("service").inputs["env"], expected);
    assert_refused(&with("PORT"), "PORT is the variable of the setting `port`");
}
