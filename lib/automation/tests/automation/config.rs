use pulumi::Value;
use pulumi_automation::{ConfigKey, ConfigValues, ErrorKind};
use serde_json::json;
use testbed::Result;

use crate::{Bed, fails};

#[tokio::test]
async fn values_set_at_once_come_back_as_they_were_given() -> Result<()> {
    let bed = Bed::inline()?;
    let stack = bed.open().await?.create_stack("dev").await?;
    let pem = "-----BEGIN KEY-----\r\nhunter2 ✓\n\n";
    let lookalike = "x9$Kq7!vTz2#Lm8@Wp4&";
    tokio::try_join!(
        stack.set_config("--secret", "--help\n"),
        stack.set_config("aws:token", lookalike),
        stack.set_config("empty", ""),
        stack.set_config("gone", true),
        stack.set_config("db", json!({ "zones": ["a=b", "c,d"] })),
        stack.set_config(ConfigKey::path("db.port"), 5432),
        stack.set_config(ConfigKey::path("db.id"), 9_007_199_254_740_993_i64),
        stack.set_config(ConfigKey::path("db.share"), 0.5),
        stack.set_config(ConfigKey::path("db.version"), "16"),
        stack.set_secret(ConfigKey::path("db.password"), "hunter2"),
        stack.set_secret("key", pem),
        stack.remove_config("gone"),
    )?;
    let config = stack.config().await?;

    let plain = |json| Value::from_json(json).unwrap();
    let db = json!({
        "zones": ["a=b", "c,d"], "port": 5432, "share": 0.5, "version": "16", "password": "hunter2",
        "id": "9007199254740993",
    });
    let expected = [
        ("app:--secret", plain(json!("--help\n"))),
        ("app:db", plain(db).into_secret()),
        ("app:empty", plain(json!(""))),
        ("app:key", plain(json!(pem)).into_secret()),
        ("aws:token", plain(json!(lookalike))),
    ];
    assert_eq!(config, expected.map(|(k, v)| (k.to_owned(), v)).into());
    assert!(!format!("{:?} {config:?}", bed.calls()?).contains("hunter2"));

    let nothing = stack.set_config("a", None::<u8>).await;
    fails(nothing, ErrorKind::InvalidInput);
    let nested = stack.set_config(ConfigKey::path("a.b"), [1]).await;
    fails(nested, ErrorKind::InvalidInput);
    Ok(())
}

#[tokio::test]
async fn a_new_inline_workspace_deploys_with_the_stacks_last_configuration() -> Result<()> {
    let program = async |ctx: pulumi::Context| {
        ctx.config().secret("password")?;
        for n in 0..ctx.config().int_or("servers", 1)? {
            pulumi::Stash::new(&ctx, format!("web-{n}"), n);
        }
        Ok(())
    };
    let bed = Bed::inline()?;
    bed.open().await?.create_stack("dev").await?;
    let stack = bed.open().await?.select_stack("dev").await?;
    stack.set_config("servers", 3).await?;
    stack.set_secret("password", "hunter2").await?;
    stack.with_program(program).up().await?;

    let workspace = bed.open().await?;
    let stack = workspace.create_or_select_stack("dev").await?;
    assert!(!stack.with_program(program).up().await?.has_changes());

    // Selecting it again keeps what has been set since.
    let stack = workspace.select_stack("dev").await?;
    stack.set_config("servers", 4).await?;
    let config = workspace.select_stack("dev").await?.config().await?;
    assert_eq!(config["app:servers"], Value::from("4"));
    Ok(())
}

#[tokio::test]
async fn many_values_take_few_commands_and_are_set_all_or_not_at_all() -> Result<()> {
    let bed = Bed::inline()?;
    let stack = bed.open().await?.create_stack("dev").await?;
    let (before, long) = (bed.calls()?.len(), "x".repeat(200_000));
    let values = (0..100).fold(ConfigValues::new(), |all, n| all.set(format!("n{n}"), n));
    let values = values
        .set("a.b", json!({ "c": [1] }))
        .set("app:n7", "later")
        .secret("key", "hunter2\n")
        .set("long", &long);
    assert!(!format!("{values:?}").contains("hunter2"));
    stack.set_all_config(values).await?;
    assert_eq!(bed.calls()?.len() - before, 4);

    let refused = ConfigValues::new()
        .set("n0", "changed")
        .secret(ConfigKey::path("n1[oops"), "hunter2");
    let error = fails(stack.set_all_config(refused).await, ErrorKind::Other);
    let removed = [
        ConfigKey::from("n98"),
        "n99".into(),
        ConfigKey::path("[\"a.b\"].c[0]"),
    ];
    stack.remove_all_config(removed).await?;

    let config = stack.config().await?;
    assert_eq!(config.len(), 101);
    assert_eq!(config["app:n0"], Value::from("0"));
    assert_eq!(config["app:n7"], Value::from("later"));
    assert_eq!(config["app:a.b"], Value::from_json(json!({ "c": [] }))?);
    assert_eq!(config["app:key"], Value::from("hunter2\n").into_secret());
    assert_eq!(config["app:long"], Value::from(long));
    assert!(!format!("{:?} {error:?}", bed.calls()?).contains("hunter2"));
    Ok(())
}
