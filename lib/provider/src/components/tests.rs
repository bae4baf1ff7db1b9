//! The schema, and what crosses between a caller and a component. The engine's part is tested end to
//! end.

use std::time::Duration;

use pulumi::derived::Served;
use pulumi::internal::{Recorder, Recording, Reply, Request};
use pulumi::prelude::*;
use pulumi::sdk as rt;
use pulumi_value::{OutputValue, Properties, ResourceRef};
use serde_json::json;

use super::{Components, requests};
use crate::{CallRequest, ConstructRequest};

static CLOUD: rt::Package = rt::Package {
    plugin: "bridge",
    version: "0.9.0",
    download_url: "",
    parameterization: Some(rt::Parameterization {
        name: "cloud",
        version: "1.2.3",
        value: b"cloud",
        extension: false,
    }),
};

rt::resource! { Zone, custom, rt::ResourceInfo {
    token: "cloud:dns/zone:Zone", package: &CLOUD, component: false, aliases: &[], secret_outputs: &[], replace_on_changes: &[],
} }

/// How much it costs.
#[derive(pulumi::Enum)]
enum Tier {
    /// Nothing.
    Free,
}

#[derive(pulumi::Object)]
struct Route {
    to: Output<String>,
    #[pulumi(default)]
    beneath: Vec<Route>,
}

#[derive(pulumi::Object)]
struct SiteArgs {
    /// Where it is served.
    ///
    /// No scheme.
    domain: Output<String>,
    #[pulumi(default = 2, deprecated = "It scales itself.")]
    replicas: u8,
    #[pulumi(default = Tier::Free)]
    tier: Output<Tier>,
    #[pulumi(secret, default = "none")]
    api_key: Output<String>,
    #[pulumi(default)]
    routes: Vec<Route>,
    zone: Option<Zone>,
}

/// A web site.
#[derive(Component)]
#[pulumi(token = "acme:index:Site")]
struct Site {
    url: Output<String>,
    key: Output<Option<String>>,
}

impl Construct for Site {
    type Args = SiteArgs;

    fn construct(ctx: &Context, args: SiteArgs) -> Result<Site> {
        let thing = || Resource::custom("cloud:index:Thing");
        for (position, route) in args.routes.iter().enumerate() {
            thing()
                .set("to", &route.to)
                .register(ctx, position.to_string());
        }
        let zone = args.zone.map(|zone| zone.id());
        let files = thing().set("domain", &args.domain).set("zone", zone);
        let files = files.register(ctx, "files");
        Ok(Site {
            url: pulumi::format!("{}/{}", args.domain, files.id()),
            key: args.api_key.to_option(),
        })
    }
}

#[derive(pulumi::Object)]
struct LinkArgs {
    path: Output<String>,
}

#[derive(pulumi::Outputs)]
struct Link {
    href: Output<String>,
}

#[pulumi::methods]
impl Site {
    /// Links to a page.
    pub fn link_to(&self, args: LinkArgs) -> Link {
        let href = pulumi::format!("{}/{}", self.url, args.path);
        Link { href }
    }
}

fn acme() -> Components {
    Components::new("acme", "1.0.0").component::<Site>()
}

#[test]
fn the_schema_says_what_the_derives_do() {
    let schema = acme().write_schema().unwrap();
    let routes = json!({"type": "array", "plain": true, "items": {"$ref": "#/types/acme:index:Route", "plain": true}});
    let site = json!({
        "type": "object", "isComponent": true, "description": "A web site.",
        "inputProperties": {
            "domain": {"type": "string", "description": "Where it is served.\n\nNo scheme."},
            "replicas": {"type": "integer", "plain": true, "default": 2, "deprecationMessage": "It scales itself."},
            "tier": {"$ref": "#/types/acme:index:Tier", "default": "free"},
            "apiKey": {"type": "string", "secret": true},
            "routes": routes,
            "zone": {"$ref": "/cloud/v1.2.3/schema.json#/resources/cloud:dns%2Fzone:Zone", "plain": true},
        },
        "requiredInputs": ["domain"],
        "properties": {"url": {"type": "string"}, "key": {"type": "string"}},
        "required": ["url"],
        "methods": {"linkTo": "acme:index:Site/linkTo"},
    });
    assert_eq!(schema["resources"], json!({"acme:index:Site": site}));
    let types = json!({
        "acme:index:Route": {"type": "object", "properties": {"to": {"type": "string"}, "beneath": routes}, "required": ["to"]},
        "acme:index:Tier": {"type": "string", "description": "How much it costs.", "enum": [{"name": "Free", "value": "free", "description": "Nothing."}]},
    });
    assert_eq!(schema["types"], types);
    let link = &schema["functions"]["acme:index:Site/linkTo"];
    assert_eq!(link["description"], "Links to a page.");
    assert_eq!(link["inputs"]["required"], json!(["path", "__self__"]));
    assert_eq!(link["outputs"]["required"], json!(["href"]));
    let parameters = json!({"name": "cloud", "version": "1.2.3", "value": "Y2xvdWQ="});
    let cloud = json!({"name": "bridge", "version": "0.9.0", "parameterization": parameters});
    assert_eq!(schema["dependencies"], json!([cloud]));
}

#[derive(pulumi::Enum)]
#[pulumi(token = "acme:index:Tier")]
enum Rank {
    Low,
}

#[derive(Component)]
#[pulumi(token = "acme:index:Ranked")]
struct Ranked {
    rank: Output<Rank>,
}

impl Construct for Ranked {
    type Args = ();

    fn construct(_: &Context, (): ()) -> Result<Ranked> {
        let rank = Output::new(Rank::Low);
        Ok(Ranked { rank })
    }
}

#[test]
fn a_token_that_is_foreign_or_taken_is_refused() {
    let other = Components::new("other", "1.0.0").component::<Site>();
    for (package, expected) in [
        (other, "must begin with `other:`"),
        (acme().component::<Site>(), "two components are"),
        (
            acme().component::<Ranked>(),
            "tests::Tier` and `pulumi_provider::components::tests::Rank`",
        ),
    ] {
        let error = package.write_schema().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

fn urn(name: &str) -> String {
    format!("urn:pulumi:stack::project::cloud:dns/zone:Zone::{name}")
}

fn output(value: impl Into<Value>, from: &str) -> Value {
    let (value, dependencies) = (value.into(), vec![urn(from)]);
    Value::Output(Box::new(OutputValue {
        value,
        dependencies,
    }))
}

fn reference(urn: String, id: Option<&str>) -> Value {
    let (id, package_version) = (id.map(String::from), String::new());
    Value::Resource(Box::new(ResourceRef {
        urn,
        id,
        package_version,
    }))
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Properties {
    fields.map(|(key, value)| (key.to_owned(), value)).into()
}

fn names(urns: &[impl AsRef<str>]) -> Vec<&str> {
    let names = urns.iter().map(|urn| urn.as_ref().rsplit("::").next());
    names.flatten().collect()
}

fn construct(engine: Recorder, request: ConstructRequest) -> (Recording, Reply) {
    let (registration, mut reply) = (requests::registration(request).unwrap(), Reply::default());
    let run = engine.run(async |ctx| {
        reply = Served::of::<Site>().construct(ctx, registration).await?;
        Ok(())
    });
    (run, reply)
}

fn site<const N: usize>(inputs: [(&str, Value); N]) -> ConstructRequest {
    ConstructRequest::new("acme:index:Site", "web", object(inputs))
}

#[test]
fn dependencies_secrets_and_unknowns_cross_in_both_directions() {
    let route = |to| Value::Object(object([("to", to)]));
    let routes = vec![
        route(output(Value::Unknown.into_secret(), "api")),
        route("docs".into()),
    ];
    let mut request = site([
        ("domain", "a.test".into()),
        ("routes", routes.into()),
        ("zone", reference(urn("zone"), Some("z-1"))),
    ]);
    // One dependency is told only of the whole input, and the other of its part too.
    request.input_dependencies = [("domain", "dns"), ("routes", "api")]
        .map(|(key, on)| (key.into(), vec![urn(on)]))
        .into();
    request.options.depends_on = vec![urn("zone")];
    let (run, reply) = construct(Recorder::new().preview(true), request);

    let (api, docs, files) = (
        run.resource("web-0"),
        run.resource("web-1"),
        run.resource("web-files"),
    );
    assert_eq!(api.inputs["to"], Value::Unknown.into_secret());
    assert_eq!(
        (names(&api.dependencies), names(&docs.dependencies)),
        (vec!["api"], vec![])
    );
    assert_eq!(files.inputs["zone"], "z-1".into());
    assert_eq!(names(&files.dependencies), ["dns", "zone"]);

    let key = Value::from("none").into_secret();
    assert_eq!(
        reply.properties,
        object([("url", Value::Unknown), ("key", key)])
    );
    assert_eq!(
        names(&reply.property_dependencies["url"]),
        ["web-files", "dns"]
    );
    assert_eq!(names(&[&reply.urn]), ["web"]);
}

#[test]
fn every_wrong_argument_is_named_and_nothing_is_registered() {
    let request = site([
        ("replicas", output(3, "count")),
        ("tier", Value::from("hunter2").into_secret()),
        ("routes", Value::Unknown),
        (
            "zone",
            reference(urn("x").replace("Zone", "Disk"), Some("d")),
        ),
        ("colour", "red".into()),
    ]);
    let (run, _) = construct(Recorder::new(), request);
    let errors = run.errors();
    assert!(errors.len() == 1 && run.find("web").is_none(), "{errors:?}");
    for expected in [
        "`colour` is not a property that can be set",
        "`domain` is missing",
        "`replicas` takes a plain value",
        "`tier` must be one of `free`",
        "`routes` takes a plain value",
        "`zone` must be a cloud:dns/zone:Zone, not a cloud:dns/zone:Disk",
    ] {
        assert!(errors[0].contains(expected), "{errors:?} lacks {expected}");
    }
    assert!(!errors[0].contains("hunter2"));
}

#[test]
fn a_method_reads_the_outputs_that_the_engine_has() {
    let state = object([("url", Value::from("a.test").into_secret())]);
    let found = Reply {
        properties: object([("state", state.into())]),
        ..Reply::default()
    };
    let site = reference(
        "urn:pulumi:stack::project::acme:index:Site::web".into(),
        None,
    );
    let arguments = object([("__self__", site), ("path", output("faq", "page"))]);
    let call = requests::invocation(CallRequest::new("acme:index:Site/linkTo", arguments));
    let (served, mut reply) = (Served::of::<Site>(), Reply::default());
    let engine =
        Recorder::new().reply(move |it| matches!(it, Request::Invoke(_)).then(|| found.clone()));
    let run = engine.run(async |ctx| {
        reply = served.call(ctx, &served.methods[0], call).await?;
        Ok(())
    });
    assert!(run.succeeded, "{:?}", run.errors());
    assert_eq!(
        reply.properties["href"],
        Value::from("a.test/faq").into_secret()
    );
    assert_eq!(names(&reply.property_dependencies["href"]), ["web", "page"]);
}

#[test]
fn a_timeout_is_read_as_go_writes_it() {
    for (text, millis) in [
        ("1h30m", 5_400_000),
        ("1.5s", 1500),
        ("250ms", 250),
        ("0", 0),
    ] {
        assert_eq!(
            pulumi_value::parse_duration(text),
            Some(Duration::from_millis(millis))
        );
    }
    for text in ["5", "m", "-1s", "1d", "1..2s"] {
        assert_eq!(pulumi_value::parse_duration(text), None, "{text}");
    }
}

#[tokio::test]
async fn a_package_that_mounts_components_has_their_schema_and_names_what_it_lacks() {
    use crate::{Context, Package, Provider, SchemaRequest};
    let (package, context) = (
        Package::<()>::new("acme", "1.0.0").mount(acme()),
        Context::default(),
    );
    let text = package.schema(&context, SchemaRequest::default()).await;
    let merged: serde_json::Value = serde_json::from_str(&text.unwrap()).unwrap();
    for section in ["resources", "functions", "types", "dependencies"] {
        assert_eq!(merged[section], acme().write_schema().unwrap()[section]);
    }
    let request = ConstructRequest::new("acme:index:Gone", "web", Properties::new());
    let error = package.construct(&context, request).await.unwrap_err();
    assert!(error.to_string().contains("`acme:index:Gone`"), "{error}");
}
