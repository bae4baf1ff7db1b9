use pulumi_provider::harness::Harness;
use pulumi_provider::{
    ConstructRequest, ConstructResponse, Context, Enum, Error, ListRequest, Package,
    ParameterizeRequest, Properties, Provider, Result, SchemaRequest,
};
use serde_json::json;

use crate::cloud::{Api, Disk, GetConfig, SERVER, Tier, harness, package};

#[tokio::test]
async fn the_schema_says_what_the_derives_do() -> Result<()> {
    let schema = harness().await.schema().await?;
    let server = &schema["resources"][SERVER];
    assert_eq!(server["description"], "A machine.");
    assert_eq!(server["requiredInputs"], json!(["image"]));
    assert_eq!(
        server["inputProperties"],
        json!({
            "name": {"type": "string", "description": "What it is called.\n\nNo two servers share it."},
            "image": {"type": "string", "willReplaceOnChanges": true},
            "zone": {"type": "string", "willReplaceOnChanges": true},
            "tier": {"$ref": "#/types/acme:index:Tier", "default": "STANDARD"},
            "ramGB": {"type": "integer"},
            "tags": {"type": "array", "items": {"type": "string"}},
            "labels": {"type": "object", "additionalProperties": {"type": "string"}},
            "rules": {"type": "array", "items": {"$ref": "#/types/acme:compute%2FServerRule:ServerRule"}},
            "password": {"type": "string", "secret": true, "willReplaceOnChanges": true},
            "note": {"$ref": "pulumi.json#/Any", "deprecationMessage": "use `labels`"},
        })
    );
    assert_eq!(
        schema["types"]["acme:index:Tier"],
        json!({"type": "string", "description": "How fast.", "enum": [
            {"name": "Standard", "value": "STANDARD", "description": "The usual."},
            {"name": "Fast", "value": "fast:local"},
            {"name": "VeryOld", "value": "VERY_OLD", "deprecationMessage": "use STANDARD"},
        ]})
    );
    let rule = &schema["types"]["acme:compute/ServerRule:ServerRule"];
    assert_eq!(rule["properties"]["except"], server["properties"]["rules"]);
    assert_eq!(schema["config"]["variables"]["token"]["secret"], true);
    assert_eq!(schema["meta"]["moduleFormat"], "(.*)(?:/[^/]*)");
    assert_eq!(
        schema["functions"]["acme:index:getConfig"]["outputs"]["required"],
        json!(["text"])
    );
    Ok(())
}

#[test]
fn only_an_open_enum_takes_what_it_does_not_list() {
    #[derive(Debug, PartialEq, Enum)]
    enum Status {
        Up,
        #[pulumi(other)]
        Other(String),
    }
    assert_eq!("Up".parse::<Status>().unwrap(), Status::Up);
    assert_eq!("Odd".parse::<Status>().unwrap().as_str(), "Odd");
    assert!("Odd".parse::<Tier>().is_err());
}

/// Both spellings are in users' state.
#[test]
fn each_library_has_its_own_default_spelling_of_a_variant() {
    #[derive(Enum, pulumi::Enum)]
    enum Access {
        ReadOnly,
    }
    assert_eq!(Access::ReadOnly.as_str(), "ReadOnly");
    let run = pulumi::internal::Recorder::new().run(async |ctx| {
        ctx.export("access", Access::ReadOnly);
        Ok::<_, pulumi::Error>(())
    });
    assert_eq!(run.exports()["access"], "readOnly".into());
}

#[tokio::test]
async fn a_token_cannot_be_used_twice() {
    let error = Harness::new(package().resource::<Disk>(), json!({}))
        .await
        .err()
        .unwrap();
    assert!(
        error
            .to_string()
            .starts_with("two types have the token `acme:index:Disk`")
    );
}

#[tokio::test]
async fn a_parameterized_provider_serves_the_package_that_it_makes() -> Result<()> {
    let make = async |request| {
        let name = match request {
            ParameterizeRequest::Args(args) => args.concat(),
            ParameterizeRequest::Value { value, .. } => String::from_utf8(value)?,
            _ => return Err(Error::new("unknown parameters")),
        };
        Ok(Package::new(&name, "0.1.0")
            .function::<GetConfig>()
            .parameter(name))
    };
    let base = Package::<Api>::new("base", "1.0.0").parameterized(make);
    let request = ParameterizeRequest::Args(vec!["shop".into()]);
    assert_eq!(
        base.parameterize(&Context::default(), request).await?.name,
        "shop"
    );
    let harness = Harness::new(base, json!({})).await?;
    assert_eq!(
        harness.schema().await?["parameterization"],
        json!({"baseProvider": {"name": "base", "version": "1.0.0"}, "parameter": "c2hvcA=="})
    );
    let told = harness
        .invoke("shop:index:getConfig", json!({"prefix": ">"}))
        .await?;
    assert!(told["text"].as_str().unwrap().starts_with(">shop"));
    Ok(())
}

struct Component(&'static str);

impl Provider for Component {
    fn version(&self) -> &str {
        "0.0.0"
    }

    async fn schema(&self, _: &Context, _: SchemaRequest) -> Result<String> {
        Ok(json!({"resources": {self.0: {"isComponent": true}}}).to_string())
    }

    async fn construct(&self, _: &Context, _: ConstructRequest) -> Result<ConstructResponse> {
        Ok(ConstructResponse::new(self.0, Properties::new()))
    }
}

#[tokio::test]
async fn mounted_components_join_the_package() -> Result<()> {
    let tokens = ["acme:index:Site", "acme:index:Shop"];
    let package = package()
        .mount(Component(tokens[0]))
        .mount(Component(tokens[1]));
    let harness = Harness::new(package, json!({})).await?;
    for token in tokens {
        assert_eq!(
            harness.schema().await?["resources"][token]["isComponent"],
            true
        );
        let request = ConstructRequest::new(token, "a", Properties::new());
        assert_eq!(
            harness
                .provider()
                .construct(&Context::default(), request)
                .await?
                .urn,
            token
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_list_comes_in_pages() -> Result<()> {
    let harness = harness().await;
    for name in ["a", "b", "c", "d"] {
        harness
            .resource(SERVER, name)
            .up(json!({"image": "a", "name": name}))
            .await?;
    }
    let mut request = ListRequest::new(SERVER);
    (request.page_size, request.limit) = (Some(2), Some(3));
    let mut pages = Vec::new();
    while pages.is_empty() || request.continuation.is_some() {
        let page = harness
            .provider()
            .list(&Context::default(), request.clone())
            .await?;
        pages.push(
            page.items
                .into_iter()
                .map(|item| item.name)
                .collect::<String>(),
        );
        request.continuation = page.continuation;
    }
    assert_eq!(pages, ["ab", "c"]);
    Ok(())
}
