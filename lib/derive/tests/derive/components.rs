use pulumi::internal::{Recorder, Recording, Request};
use pulumi::prelude::*;
use serde_json::json;

use crate::{assert_has, names, only_error, value};

#[derive(Clone, Copy, pulumi::Enum)]
enum Tier {
    Free,
    #[pulumi(rename = "PAID")]
    Paid,
}

#[derive(pulumi::Object)]
struct Route {
    path: String,
    target: Output<String>,
    #[pulumi(default = 80)]
    port: u16,
}

#[derive(pulumi::Object)]
struct SiteArgs {
    domain: Output<String>,
    #[pulumi(default = 1)]
    replicas: u8,
    #[pulumi(default = Tier::Free)]
    tier: Output<Tier>,
    #[pulumi(secret)]
    api_key: Option<Output<String>>,
    #[pulumi(default)]
    routes: Vec<Route>,
    fallback: Option<Output<Route>>,
}

#[derive(Component)]
#[pulumi(token = "acme:index:Site", alias = "acme:old:Site")]
struct Site {
    url: Output<String>,
    #[pulumi(secret)]
    admin_token: Output<String>,
    note: Output<Option<String>>,
}

fn thing() -> pulumi::ResourceBuilder {
    Resource::custom("cloud:index:Thing")
}

impl Construct for Site {
    type Args = SiteArgs;

    fn construct(ctx: &Context, args: SiteArgs) -> Result<Site> {
        let files = thing()
            .set("domain", &args.domain)
            .set("tier", &args.tier)
            .set("key", &args.api_key)
            .set("fallbackPort", args.fallback.map(|route| route.port()))
            .register(ctx, "files");
        match args.replicas {
            0 => return Err("a site needs a replica".into()),
            13 => panic!("unlucky"),
            _ => {}
        }
        for route in args.routes {
            let rule = thing().set("to", route.target).set("port", route.port);
            rule.register(ctx, route.path);
        }
        Ok(Site {
            url: pulumi::format!("https://{}/{}", args.domain, files.id()),
            admin_token: files.id(),
            note: Output::new(None::<String>),
        })
    }
}

/// Has a child of each kind that has a name.
#[derive(Component)]
#[pulumi(token = "acme:index:Shop")]
struct Shop {}

impl Construct for Shop {
    type Args = ();

    fn construct(ctx: &Context, (): ()) -> Result<Shop> {
        Site::builder().domain("shop").register(ctx, "front");
        let plain = Component::builder("acme:index:Plain").register(ctx, "plain");
        thing().register(&plain.context(), "plain-part");
        let hook = Hook::builder("announce").register(ctx, async |_| Ok(()));
        thing().register_with(ctx, "till", |o| {
            o.after_create(&hook)
                .alias(Alias::new().name("register"))
                .alias(Alias::new().name("loose").no_parent())
        });
        let legacy = format!("old_{}", ctx.component_name().unwrap());
        thing().register_with(ctx, legacy, |o| o.exact_name());
        Ok(Shop {})
    }
}

fn up(program: impl AsyncFnOnce(Context) -> Result<()>) -> Recording {
    Recorder::new().run(program)
}

fn outputs_of(run: &Recording, name: &str) -> Value {
    let found = run.requests.iter().find_map(|request| match request {
        Request::Outputs(urn, outputs) if names(&[urn]) == [name] => Some(outputs.clone()),
        _ => None,
    });
    found.unwrap().into()
}

fn secret(text: &str) -> Value {
    Value::from(text).into_secret()
}

#[test]
fn a_component_records_its_inputs_and_outputs() {
    let run = up(async |ctx| {
        let site = Site::builder().domain("a.test").api_key("hunter2");
        assert!(!format!("{site:?}").contains("hunter2"));
        let site = site.register(&ctx, "web");
        ctx.export("url", site.url());
        ctx.export("token", &site.admin_token);
        Ok(())
    });
    let site = run.resource("web");
    assert_eq!((site.custom, site.remote), (false, false));
    assert_eq!(site.aliases[0].token, "acme:old:Site");
    let inputs = json!({"domain": "a.test", "replicas": 1, "tier": "free", "apiKey": "hunter2", "routes": []});
    assert_eq!(Value::from(site.inputs.to_map()).revealed(), value(inputs));
    assert_eq!(site.inputs["apiKey"], secret("hunter2"));
    assert_eq!(run.resource("web-files").inputs["key"], secret("hunter2"));

    let (url, token) = (
        Value::from("https://a.test/web-files-id"),
        secret("web-files-id"),
    );
    let outputs = [
        ("url".into(), url.clone()),
        ("adminToken".into(), token.clone()),
    ];
    assert_eq!(outputs_of(&run, "web"), Value::Object(outputs.into()));
    assert_eq!(
        run.exports(),
        [("url".into(), url), ("token".into(), token)].into()
    );
}

#[test]
fn each_part_of_an_argument_keeps_its_own_dependencies_and_unknowns() {
    let run = Recorder::new().preview(true).run(async |ctx| {
        let origin = thing().register(&ctx, "origin");
        let route = |path| Route::builder().path(path);
        Site::builder()
            .domain("a.test")
            .routes([
                route("api").target(origin.id()),
                route("docs").port(81).target("x"),
            ])
            .fallback(route("rest").target("y"))
            .tier(Output::<Option<Tier>>::new(None::<Tier>))
            .register(&ctx, "web");
        Ok(())
    });
    let (api, docs) = (run.resource("web-api"), run.resource("web-docs"));
    assert_eq!(
        (&api.inputs["to"], &api.inputs["port"]),
        (&Value::Unknown, &80.into())
    );
    assert_eq!(names(&api.dependencies), ["origin"]);
    assert_eq!(
        (docs.dependencies.len(), &docs.inputs["port"]),
        (0, &81.into())
    );
    let files = &run.resource("web-files").inputs;
    assert_eq!(
        (&files["fallbackPort"], &files["tier"]),
        (&80.into(), &"free".into())
    );
}

#[test]
fn it_takes_options_and_stands_for_its_children() {
    let run = up(async |ctx| {
        let site = Site::builder().domain("a").tier(Tier::Paid);
        let site = site.register_with(&ctx, "web", |o| {
            o.protect(true)
                .ignore_changes(|p| p.routes().each().port())
                .additional_secret_outputs(|p| p.url())
        });
        thing().register_with(&ctx, "after", |o| o.depends_on(&site));
        thing().register_with(&ctx, "beneath", |o| o.parent(&site));
        thing().register(&site.context(), "extra");
        ctx.export("url", site.url());
        Ok(())
    });
    let site = run.resource("web");
    assert_eq!(
        (site.policy.protect, &site.inputs["tier"]),
        (Some(true), &"PAID".into())
    );
    assert_eq!(site.policy.ignore_changes, ["routes[*].port"]);
    assert_eq!(names(&run.resource("after").dependencies), ["web-files"]);
    for child in ["beneath", "web-extra", "web-files"] {
        assert_eq!(names(run.resource(child).parent.as_slice()), ["web"]);
    }
    assert_eq!(run.exports()["url"], secret("https://a/web-files-id"));
}

#[test]
fn the_names_in_two_instances_never_clash() {
    let run = up(async |ctx| {
        Shop::builder().register(&ctx, "east");
        Shop::builder().register(&ctx, "west");
        let site = |path| {
            Site::builder()
                .domain("a")
                .routes([Route::builder().path(path).target("t")])
        };
        site("b-c").register(&ctx, "a");
        site("c").register(&ctx, "a-b");
        Ok(())
    });
    assert!(run.succeeded, "{:?}", run.errors());
    for name in [
        "east-front-files",
        "west-front-files",
        "west-plain--part",
        "old_west",
        "a-b--c",
        "a-b-c",
    ] {
        run.resource(name);
    }
    let till = run.resource("east-till");
    assert_eq!(till.hooks[1], ["acme:index:Shop::east-announce"]);
    let aliases: Vec<_> = till.aliases.iter().map(|alias| &alias.name).collect();
    assert_eq!(aliases, ["register", "east-register", "loose"]);
}

#[derive(Component)]
#[pulumi(token = "acme:index:Mall")]
struct Mall {}

impl Construct for Mall {
    type Args = ();

    fn construct(ctx: &Context, (): ()) -> Result<Mall> {
        let former = Alias::new().name("kiosk");
        let shop = Shop::builder().register_with(ctx, "shop", |o| o.alias(former));
        let former = Alias::new().name("board");
        thing().register_with(ctx, "sign", |o| o.parent(&shop).alias(former));
        Ok(Mall {})
    }
}

#[test]
fn what_the_engine_would_not_carry_through_a_rename_gets_its_former_names() {
    let former = "urn:pulumi:dev::app::acme:index:Mall::old";
    for alias in [Alias::new().name("old"), Alias::new().urn(former)] {
        let run = up(async |ctx| {
            Mall::builder().register_with(&ctx, "new", |o| o.alias(alias));
            Mall::builder().register(&ctx, "same");
            Ok(())
        });
        let former = |name| -> Vec<_> {
            let aliases = run.resource(name).aliases.iter();
            aliases.map(|alias| alias.name.as_str()).collect()
        };
        let sign = ["board", "new-board", "old-sign", "old-board"];
        assert_eq!(former("new-sign"), sign);
        let parts = ["kiosk", "new-kiosk", "old-kiosk", "old-shop"];
        let parts = parts.map(|owner| format!("{owner}-plain--part"));
        assert_eq!(former("new-shop-plain--part"), parts);
        assert_eq!(former("new-shop-plain"), [""; 0]);
        assert_eq!(former("same-sign"), ["board", "same-board"]);
    }
}

#[test]
fn nothing_of_a_component_whose_code_fails_is_deployed() {
    for (replicas, expected) in [
        (0, "acme:index:Site \"web\": a site needs a replica"),
        (13, "unlucky"),
        (
            300,
            "acme:index:Site \"web\": `replicas` must be a whole number from 0 to 255",
        ),
    ] {
        let run = up(async |ctx| {
            let site = Site::builder()
                .domain("a")
                .replicas(replicas)
                .register(&ctx, "web");
            thing().register_with(&ctx, "after", |o| o.depends_on(&site));
            thing().set("url", site.url()).register(&ctx, "user");
            Ok(())
        });
        let error = only_error(&run);
        assert_has(&error, &[expected]);
        // Only a program's own panic hook knows a panic's line.
        assert!(error.contains("components.rs") || replicas == 13, "{error}");
        for name in ["web", "web-files", "after", "user"] {
            assert!(run.find(name).is_none(), "{name}");
        }
    }
}

#[derive(pulumi::Object)]
struct PeerArgs {
    #[pulumi(unrecorded)]
    peer: Output<String>,
    #[pulumi(default)]
    labels: Vec<String>,
    owner: Option<Resource>,
}

#[derive(Component)]
#[pulumi(token = "acme:index:Peer")]
struct Peer {
    address: Output<String>,
}

impl Construct for Peer {
    type Args = PeerArgs;

    fn construct(ctx: &Context, args: PeerArgs) -> Result<Peer> {
        let link = thing().set("peer", args.peer);
        link.register_with(ctx, "link", |o| o.deleted_with(args.owner));
        let address = thing()
            .set("labels", args.labels)
            .register(ctx, "host")
            .id();
        Ok(Peer { address })
    }
}

#[test]
fn two_components_can_each_take_an_output_of_the_other() {
    let run = up(async |ctx| {
        let (later, resolver) = ctx.deferred::<String>();
        let left = Peer::builder().peer(later).register(&ctx, "left");
        let owner = thing().register(&ctx, "owner");
        let right = Peer::builder().peer(left.address()).owner(&owner);
        resolver.resolve(right.register(&ctx, "right").address());
        Ok(())
    });
    assert_eq!(
        run.resource("left-link").inputs["peer"],
        "right-host-id".into()
    );
    assert!(run.resource("right-link").deleted_with.ends_with("::owner"));
}

#[test]
fn an_output_inside_a_plain_argument_is_refused() {
    let run = up(async |ctx| {
        let labels = list!["a", thing().register(&ctx, "origin").id()];
        Peer::builder()
            .peer("p")
            .labels(labels)
            .register(&ctx, "left");
        Ok(())
    });
    assert_has(&only_error(&run), &["`labels[1]` takes a plain value"]);
}

#[test]
fn a_builder_that_is_never_registered_is_a_warning() {
    let run = up(async |_| {
        drop(Site::builder().domain("a"));
        Ok(())
    });
    assert_has(
        &run.warnings()[0],
        &["components.rs", "acme:index:Site is never registered"],
    );
}

#[derive(pulumi::Object)]
#[rustfmt::skip]
struct Wide { a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, j: u8, k: u8, l: u8, r#type: u8 }

#[test]
fn a_struct_may_have_more_required_fields_than_a_tuple_has_items() {
    let run = up(async |ctx| {
        let half = Wide::builder().a(1).b(1).c(1).d(1).e(1).f(1).g(1);
        let wide = half.h(1).i(1).j(1).k(1).l(1).r#type(7).into_output();
        ctx.export("sum", wide.apply(|wide| wide.a + wide.r#type));
        ctx.export("type", wide.r#type());
        Ok(())
    });
    assert_eq!(
        Value::from(run.exports()),
        value(json!({"sum": 8, "type": 7}))
    );
}
