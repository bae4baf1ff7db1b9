//! Settings, tags, names, keys and plugins, and the CLI's display as it is written.

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use pulumi::prelude::*;
use pulumi_automation::{ErrorKind, Op, Secret, Workspace};
use serde_json::json;
use testbed::{CommandExt, Result, files};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::{Bed, PASSPHRASE, fails};

async fn program(ctx: Context) -> pulumi::Result<()> {
    let vault = pulumi::Stash::new(&ctx, "vault", ctx.config().secret("password")?);
    ctx.export("password", vault.output());
    Ok(())
}

#[tokio::test]
async fn a_stack_keeps_all_that_it_has_through_a_new_passphrase_and_a_new_name() -> Result<()> {
    let bed = Bed::inline()?;
    let workspace = bed.open().await?;
    let stack = workspace.create_stack("old").await?.with_program(program);
    stack.set_secret("password", "hunter2").await?;
    stack.set_tag("--team", "--a b").await?;
    stack.set_tag("gone", "soon").await?;
    stack.remove_tag("gone").await?;

    // The program waits until a line has been read, so the lines cannot come only at the end.
    let read = Arc::new(Semaphore::new(0));
    let gate = read.clone();
    let gated = stack.clone().with_program(async move |ctx| {
        let _open = gate.acquire().await;
        ctx.info(format!("saying {PASSPHRASE}"));
        program(ctx).await
    });
    let (up, mut lines) = gated.up().suppress_permalink(false).start_with_output();
    let mut shown = String::new();
    while let Some(line) = lines.next_line().await {
        read.add_permits(1);
        shown += &format!("{}\n", line.text);
    }
    let outcome = up.await?;
    assert_eq!(shown, outcome.output());
    assert!(shown.contains("saying [secret]"), "{shown}");
    let link = outcome.permalink().expect("it was asked for");
    assert!(
        link.starts_with("file://") && link.contains("/app/old.json"),
        "{link}"
    );

    // The engine writes the new key to the settings before it finds the stack locked.
    let (settings, state) = (stack.settings().await?, stack.export_state().await?);
    let lock = (bed.0.scratch()).join(".backend/.pulumi/locks/organization/app/old/other.json");
    files::write(&lock, "{}")?;
    fails(
        stack.change_passphrase("new-words").await,
        ErrorKind::ConcurrentUpdate,
    );
    std::fs::remove_file(lock)?;
    assert_eq!(stack.settings().await?, settings);
    fails(
        stack.change_passphrase("two\nlines").await,
        ErrorKind::InvalidInput,
    );
    fails(
        stack.change_secrets_provider("passphrase").await,
        ErrorKind::InvalidInput,
    );

    stack.change_passphrase("new-words").await?;
    assert_ne!(stack.export_state().await?, state);
    workspace.create_stack("taken").await?;
    let file = |name| workspace.dir().join(format!("Pulumi.{name}.yaml"));
    std::fs::rename(file("taken"), file("stray"))?;
    fails(stack.rename("taken").await, ErrorKind::StackExists);
    fails(stack.rename("stray").await, ErrorKind::StackExists);
    let stack = stack.rename("new").await?;
    assert_eq!(stack.tag("--team").await?.as_deref(), Some("--a b"));
    assert_eq!(stack.tag("gone").await?, None);
    let password: Secret<String> = stack.outputs().await?.get("password")?;
    assert_eq!(password.reveal(), "hunter2");

    // Another process has only the backend and the new passphrase.
    let other = bed
        .settings(Workspace::inline("app"))
        .passphrase("new-words");
    let stack = other.open().await?.select_stack("new").await?;
    let outcome = stack
        .with_program(program)
        .up()
        .expect_no_changes(true)
        .await?;
    assert_eq!((outcome.count(Op::Same), outcome.permalink()), (2, None));
    let calls = format!("{:?}", bed.calls()?);
    assert!(!calls.contains("new-words") && !calls.contains("hunter2"));
    Ok(())
}

#[tokio::test]
async fn a_stack_goes_to_a_key_service_and_back_to_another_passphrase() -> Result<()> {
    // Vault's transit API, which here gives back what it is given.
    let transit = async |body: String| {
        let body: serde_json::Value = serde_json::from_str(&body).unwrap();
        let data = json!({ "ciphertext": body["plaintext"], "plaintext": body["ciphertext"] });
        Json(json!({ "data": data }))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let vault = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().fallback(transit)).into_future());
    let mut bed = Bed::inline()?;
    (bed.0
        .env("VAULT_SERVER_URL", &vault)
        .env("VAULT_ADDR", &vault))
    .env("VAULT_SERVER_TOKEN", "test");
    let stack = bed
        .open()
        .await?
        .create_stack("dev")
        .await?
        .with_program(program);
    stack.set_secret("password", "hunter2").await?;
    stack.up().await?;

    stack.change_secrets_provider("hashivault://key").await?;
    let other = bed.settings(Workspace::inline("app")).passphrase("unused");
    let stack = other.open().await?.select_stack("dev").await?;
    stack.change_passphrase("new-words").await?;

    let other = bed
        .settings(Workspace::inline("app"))
        .passphrase("new-words");
    let stack = other.open().await?.select_stack("dev").await?;
    assert!(!stack.with_program(program).up().await?.has_changes());
    Ok(())
}

#[tokio::test]
async fn the_engine_reads_the_settings_that_are_saved() -> Result<()> {
    let bed = Bed::inline()?;
    let text = "# Ours.\r\nname: app\r\nruntime: rust # For now.\r\n";
    bed.0.write("Pulumi.yml", text)?;
    let workspace = bed.settings(Workspace::local(bed.0.dir())).open().await?;
    let mut project = workspace.project_settings().await?;
    assert_eq!(project.get::<String>("name")?.as_deref(), Some("app"));
    project.set("stackConfigDir", "my stacks")?;
    workspace.save_project_settings(&project).await?;
    assert!(bed.0.read("Pulumi.yml")?.starts_with(text));

    let stack = workspace.create_stack("dev").await?;
    let mut settings = stack.settings().await?;
    assert!(settings.get::<String>("encryptionsalt")?.is_some());
    settings.set("config", json!({ "app:day": "2020-01-01" }))?;
    stack.save_settings(&settings).await?;
    assert_eq!(bed.0.read("my stacks/Pulumi.dev.yml")?, settings.as_str());
    assert_eq!(stack.config().await?["app:day"], Value::from("2020-01-01"));

    let identity = workspace.whoami().await?;
    assert!(identity.url.ends_with("/.backend") && !identity.user.is_empty());
    Ok(())
}

#[tokio::test]
async fn plugins_are_installed_listed_and_removed() -> Result<()> {
    let bed = Bed::inline()?;
    bed.0.write("pulumi-resource-acme", "plugin")?;
    let pack = ["-czf", "plugin.tgz", "pulumi-resource-acme"];
    bed.0.command("tar").args(pack).capture()?.ok()?;
    let archive = std::fs::read(bed.0.dir().join("plugin.tgz"))?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let server = format!("http://{}", listener.local_addr()?);
    let routes = Router::new().route("/{file}", get(move || std::future::ready(archive.clone())));
    tokio::spawn(axum::serve(listener, routes).into_future());

    let mirror = format!("^.*$={server}");
    let workspace = bed.settings(Workspace::inline("app"));
    let workspace = workspace
        .env("PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES", mirror)
        .open()
        .await?;
    assert!(workspace.list_plugins().await?.is_empty());
    (workspace.install_plugin_from_server("acme", "v2.0.0", &server)).await?;
    workspace.install_plugin("acme", "1.0.0").await?;
    let with_password = server.replace("//", "//me:hunter2@");
    let refused = workspace.install_plugin_from_server("acme", "3.0.0", &with_password);
    fails(refused.await, ErrorKind::InvalidInput);
    fails(
        workspace.remove_plugin("", "1.0.0").await,
        ErrorKind::InvalidInput,
    );
    fails(
        workspace.remove_plugin("acme", ">0.0.0").await,
        ErrorKind::InvalidInput,
    );

    workspace.remove_plugin("acme", "2.0.0").await?;
    let plugins = workspace.list_plugins().await?;
    let left: Vec<_> = plugins
        .iter()
        .map(|it| [&it.kind, &it.name, &it.version])
        .collect();
    assert_eq!(left, [["resource", "acme", "1.0.0"]]);
    Ok(())
}
