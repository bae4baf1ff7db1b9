//! Enums with fields, in inputs, state and configuration.

use std::sync::Mutex;

use pulumi_provider::harness::{Harness, Refresh, Step, Subject, secret, unknown};
use pulumi_provider::{
    Client, Context, Enum, Object, Operation, Package, Resource, Result, Secret, Value,
};
use serde_json::{Value as Json, json};

use crate::cloud::changes;

#[derive(Clone, Object)]
struct Bucket {
    #[pulumi(replace)]
    name: String,
    #[pulumi(default = "/")]
    prefix: String,
}

/// Where the copies go.
#[derive(Clone, Enum)]
#[pulumi(tag = "kind", rename_all = "camelCase", token = "copy:Target")]
enum Target {
    /// Another machine.
    Server {
        host: String,
        #[pulumi(write_only)]
        password: Option<Secret<String>>,
        #[pulumi(read_only, stable)]
        fingerprint: Option<String>,
    },
    Bucket(Bucket),
    #[pulumi(deprecated = "It keeps nothing.")]
    Nowhere,
}

#[derive(Clone, Debug, PartialEq, Enum)]
enum Keep {
    Forever,
    Days(u16),
    Each(Vec<Keep>),
}

#[derive(Clone, Enum)]
enum Key {
    Slot(u16),
    Text(Secret<String>),
}

#[derive(Clone, Object)]
struct BackupArgs {
    target: Target,
    #[pulumi(default)]
    mirrors: Vec<Target>,
    keep: Option<Keep>,
    key: Option<Key>,
}

#[derive(Clone, Object)]
struct Backup {
    #[pulumi(flatten)]
    args: BackupArgs,
}

#[derive(Object)]
struct Settings {
    keep: Option<Keep>,
}

/// A cloud with room for one backup.
struct Vault {
    keep: Option<Keep>,
    stored: Mutex<Option<Backup>>,
}

impl Client for Vault {
    type Config = Settings;

    async fn connect(_: &Context, Settings { keep }: Settings) -> Result<Vault> {
        let stored = Mutex::default();
        Ok(Vault { keep, stored })
    }
}

impl Vault {
    fn store(&self, mut args: BackupArgs) -> Backup {
        if let Target::Server {
            password,
            fingerprint,
            ..
        } = &mut args.target
        {
            (*password, *fingerprint) = (None, Some("ab:cd".into()));
        }
        args.keep = args.keep.or(self.keep.clone());
        self.stored.lock().unwrap().insert(Backup { args }).clone()
    }
}

impl Resource for Backup {
    type Client = Vault;
    type Inputs = BackupArgs;

    async fn create(op: Operation<Self>, args: BackupArgs) -> Result<(String, Backup)> {
        Ok(("only".into(), op.client().store(args)))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Backup>> {
        Ok(op.client().stored.lock().unwrap().clone())
    }

    async fn update(op: Operation<Self>, args: BackupArgs) -> Result<Backup> {
        Ok(op.client().store(args))
    }
}

async fn harness(config: Json) -> Harness<Package<Vault>> {
    let package = Package::new("vault", "1.0.0").resource::<Backup>();
    Harness::new(package, config).await.unwrap()
}

fn backup(harness: &Harness<Package<Vault>>) -> Subject<Package<Vault>> {
    harness.resource("vault:index:Backup", "nightly")
}

fn server(host: impl Into<Json>) -> Json {
    json!({"kind": "server", "host": host.into(), "password": "hunter2"})
}

fn bucket(name: impl Into<Json>) -> Json {
    json!({"kind": "bucket", "name": name.into()})
}

#[tokio::test]
async fn the_schema_has_a_type_for_each_variant_that_is_an_object() -> Result<()> {
    let schema = harness(json!({})).await.schema().await?;
    let inputs = &schema["resources"]["vault:index:Backup"]["inputProperties"];
    let [server, bucket, nowhere] =
        ["Server", "Bucket", "Nowhere"].map(|name| format!("#/types/vault:copy:Target{name}"));
    let target = json!({
        "oneOf": [{"$ref": server}, {"$ref": bucket}, {"$ref": nowhere}],
        "discriminator": {"propertyName": "kind", "mapping": {"server": server, "bucket": bucket, "nowhere": nowhere}},
    });
    assert_eq!(inputs["target"], target);
    let each = json!({"type": "array", "items": {"$ref": "pulumi.json#/Any"}});
    let keep = json!([{"$ref": "#/types/vault:index:Keep"}, {"type": "integer"}, each]);
    assert_eq!(inputs["keep"], json!({"oneOf": keep}));
    let bucket = json!({
        "type": "object", "required": ["kind", "name"],
        "properties": {
            "kind": {"type": "string", "const": "bucket"},
            "name": {"type": "string", "willReplaceOnChanges": true},
            "prefix": {"type": "string", "default": "/"},
        },
    });
    assert_eq!(schema["types"]["vault:copy:TargetBucket"], bucket);
    let server = &schema["types"]["vault:copy:TargetServer"];
    assert_eq!(server["description"], "Another machine.");
    assert_eq!(server["properties"]["password"]["secret"], true);
    Ok(())
}

#[tokio::test]
async fn a_union_whose_members_look_the_same_has_no_schema() {
    #[derive(Enum)]
    enum Place {
        Here,
        Path(String),
    }

    #[derive(Enum)]
    #[pulumi(tag = "name")]
    enum Store {
        Bucket(Bucket),
    }

    #[derive(Object)]
    struct ByKind {
        place: Option<Place>,
    }

    #[derive(Object)]
    struct ByTag {
        store: Option<Store>,
    }

    struct With<T>(std::marker::PhantomData<fn() -> T>);

    impl<T: Object> Client for With<T> {
        type Config = T;

        async fn connect(_: &Context, _: T) -> Result<Self> {
            Ok(With(std::marker::PhantomData))
        }
    }

    async fn refusal<T: Object>() -> String {
        let harness = Harness::new(Package::<With<T>>::new("a", "1.0.0"), json!({})).await;
        harness.unwrap().schema().await.unwrap_err().to_string()
    }

    let by_kind = refusal::<ByKind>().await;
    assert!(
        by_kind.contains("`Place::Here` and `Place::Path` are both a string"),
        "{by_kind}"
    );
    let by_tag = refusal::<ByTag>().await;
    assert!(
        by_tag.contains("has a field `name`, which is also the tag of `Store`"),
        "{by_tag}"
    );
}

#[tokio::test]
async fn each_mistake_is_reported_at_its_path() -> Result<()> {
    let mirrors = json!([
        7, {"kind": secret("hush")}, {"kind": "bucket", "host": "a"}, {"kind": unknown(), "host": 1},
        {"kind": "server", "host": unknown(), "password": 1},
    ]);
    let inputs = json!({"target": {}, "mirrors": mirrors, "keep": [1, "Never", [true]]});
    let failures = backup(&harness(json!({})).await).check(inputs).await?;
    let expected = [
        "`target.kind` is required, and must be one of `server`, `bucket`, `nowhere`",
        "`mirrors[0]` must be an object with the property `kind`, not a number",
        "`mirrors[1].kind` must be one of `server`, `bucket`, `nowhere`",
        "`mirrors[2].host` is not a property that can be set when `kind` is `bucket`",
        "`mirrors[2].name` is required",
        "`mirrors[4].password` must be a string, not a number",
        "`keep[1]` must be one of `Forever`",
        "`keep[2][0]` must be a string or a number or a list, not a boolean",
    ];
    assert_eq!(
        Vec::from_iter(failures.iter().map(ToString::to_string)),
        expected
    );
    Ok(())
}

#[tokio::test]
async fn a_failure_does_not_say_which_variant_a_secret_is() -> Result<()> {
    let whole = secret(json!({"kind": "nowhere", "host": "a"}));
    for target in [whole, json!({"kind": secret("nowhere"), "host": "a"})] {
        let nightly = backup(&harness(json!({})).await);
        let failures = nightly.check(json!({"target": target})).await?;
        let said = Vec::from_iter(failures.iter().map(ToString::to_string));
        assert_eq!(said, ["`target[*]` is not a property that can be set"]);
    }
    Ok(())
}

#[tokio::test]
async fn a_change_is_found_inside_a_variant_and_between_variants() -> Result<()> {
    let mut nightly = backup(&harness(json!({})).await);
    let old = json!({"target": server("a"), "mirrors": [bucket("b")], "keep": 7});
    nightly.up(old.clone()).await?;
    let spelled_out = json!({"kind": "bucket", "name": "b", "prefix": "/"});
    for (name, value, expected) in [
        ("target", server("b"), &["Update target.host"][..]),
        ("target", server(unknown()), &["Update target.host"]),
        ("target", secret(server("b")), &["Update target"]),
        ("target", json!({"kind": "nowhere"}), &["Update target"]),
        ("target", bucket("b"), &["Update target!"]),
        (
            "target",
            json!({"kind": unknown(), "host": "a"}),
            &["Update target!"],
        ),
        ("target", unknown(), &["Update target!"]),
        ("mirrors", json!([spelled_out]), &[]),
        (
            "mirrors",
            json!([bucket("c")]),
            &["Update mirrors[0].name!"],
        ),
        ("mirrors", json!([server("a")]), &["Update mirrors[0]!"]),
        (
            "mirrors",
            json!([bucket("b"), server("a")]),
            &["Add mirrors[1]"],
        ),
        ("mirrors", json!([]), &["Delete mirrors[0]!"]),
        ("keep", json!(8), &["Update keep"]),
        ("keep", json!("Forever"), &["Update keep"]),
        ("keep", json!([]), &["Update keep"]),
        ("keep", unknown(), &["Update keep"]),
    ] {
        let mut new = old.clone();
        new[name] = value;
        nightly.preview(new.clone()).await?;
        assert_eq!(changes(&nightly), expected, "{new}");
    }
    Ok(())
}

#[tokio::test]
async fn a_variant_keeps_its_secrets_and_its_stable_outputs() -> Result<()> {
    let harness = harness(json!({})).await;
    let mut nightly = backup(&harness);
    let predicted =
        |it: &Subject<_>| it.predicted()["target"].as_object().unwrap()["fingerprint"].clone();
    nightly
        .up(json!({"target": {"kind": "nowhere"}, "key": 1}))
        .await?;
    assert!(!nightly.state()["key"].contains_secret());
    let warning = "the value of `target.kind` is deprecated: It keeps nothing.";
    assert!(harness.logs().iter().any(|(_, text)| text == warning));

    let inputs = |host| json!({"target": server(host), "key": "open sesame"});
    assert_eq!(nightly.up(inputs("a")).await?, Step::Update);
    assert_eq!(predicted(&nightly), Value::Unknown);
    nightly.up(inputs("b")).await?;
    assert_eq!(predicted(&nightly), "ab:cd".into());
    nightly.refresh().await?;
    assert_eq!(nightly.output("target.password"), "hunter2");
    let shown = format!("{:?}", (nightly.inputs(), nightly.state()));
    assert!(
        !shown.contains("hunter2") && !shown.contains("sesame"),
        "{shown}"
    );
    Ok(())
}

#[tokio::test]
async fn a_secret_field_is_hidden_while_its_variant_is_unknown() -> Result<()> {
    use pulumi_provider::harness::IntoProperties;
    use pulumi_value::shape::Rewrite;

    let target = json!({"kind": unknown(), "password": "hunter2"});
    let mut inputs = json!({"target": target}).into_properties()?;
    Rewrite::MarkSecrets.object(BackupArgs::object_shape(), &mut inputs);
    assert!(!format!("{inputs:?}").contains("hunter2"));
    Ok(())
}

#[tokio::test]
async fn drift_and_imports_follow_the_variant_that_the_cloud_has() -> Result<()> {
    let harness = harness(json!({})).await;
    let (mut nightly, mut intruder) = (backup(&harness), backup(&harness));
    let ours = json!({"target": server("a")});
    nightly.up(ours.clone()).await?;

    intruder.up(json!({"target": server("b")})).await?;
    assert_eq!(nightly.refresh().await?, Refresh::Drifted);
    nightly.preview(ours.clone()).await?;
    assert_eq!(changes(&nightly), ["Update target.host"]);

    let theirs = json!({"target": bucket("b"), "keep": ["Forever", 3]});
    intruder.up(theirs.clone()).await?;
    nightly.refresh().await?;
    assert_eq!(
        nightly.output("target"),
        json!({"kind": "bucket", "name": "b", "prefix": "/"})
    );
    assert_eq!(nightly.preview(theirs.clone()).await?, Step::Same);
    backup(&harness).import("only", theirs).await?;
    assert_eq!(nightly.up(ours).await?, Step::Replace);
    Ok(())
}

#[tokio::test]
async fn configuration_comes_as_text() -> Result<()> {
    for (text, expected) in [
        ("7", json!(7)),
        ("Forever", json!("Forever")),
        ("\"Forever\"", json!("Forever")),
        ("[\"7\", \"Forever\"]", json!([7, "Forever"])),
    ] {
        let mut nightly = backup(&harness(json!({"keep": text})).await);
        nightly.up(json!({"target": bucket("b")})).await?;
        assert_eq!(nightly.output("keep"), expected);
    }
    Ok(())
}
