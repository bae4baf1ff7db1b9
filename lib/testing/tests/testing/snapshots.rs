//! Snapshots and drawings.

use std::time::Duration;

use pulumi::prelude::*;
use pulumi_testing::Test;

use crate::cloud::{Cluster, Disk, Provider, Record, Server};
use crate::{assert_has, panic_of, server};

/// Users keep such files, so this one must match in every later release.
const FORMAT_1: &str = "tests/testing/format-1.snap";

pub async fn everything(ctx: Context) -> Result<()> {
    let hook = Hook::builder("note").register(&ctx, async |_| Ok(()));
    let provider =
        Provider::builder().register_with(&ctx, "south", |o| o.env_var_mapping("A", "B"));
    let old = Server::get(&ctx, "old", "i-1");
    let site = Component::builder("my:web:Site");
    let site = site.register_with(&ctx, "site", |o| o.provider(&provider).protect(true));
    let web = Server::builder()
        .region("nörth\n")
        .password("hunter2")
        .disks([Disk::builder().size(10).label(old.id())])
        .tags([("a.b", "c")])
        .extra(pulumi::value!({ "empty": [], "half": 0.5, "none": null }))
        .code(Archive::of([("a.txt", Asset::text("a"))]))
        .register_with(&site.context(), "web", |o| {
            o.retain_on_delete(true)
                .delete_before_replace(false)
                .deleted_with(&old)
                .replace_with(&old)
                .replacement_trigger([1, 2])
                .ignore_changes(|p| p.disks().each().size())
                .hide_diffs(|p| p.tags())
                .alias(Alias::new().name("www").no_parent())
                .import("i-2")
                .create_timeout(Duration::from_millis(1500))
                .read_timeout(Duration::from_secs(60))
                .plugin_download_url("file:///plugins")
                .after_create(&hook)
                .before_delete(&hook)
        });
    let cluster = Cluster::builder().leader(&web).names([web.id()]);
    cluster.register(&ctx, "cluster");
    ctx.export("password", web.password());
    ctx.export("id", web.id());
    Ok(())
}

#[test]
fn format_1_stays_as_it_is() -> Result<()> {
    let snapshot = Test::new().up(everything)?.snapshot();
    snapshot.assert_matches(FORMAT_1);
    assert!(!snapshot.to_string().contains("hunter2"));
    Ok(())
}

#[test]
fn line_ends_and_a_bom_are_no_difference_but_a_value_is() -> Result<()> {
    let snapshot = Test::new().up(everything)?.snapshot();
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("saved snapshot.txt");
    let text = format!("\u{feff}{snapshot}\n").replace('\n', "\r\n");
    std::fs::write(&file, &text)?;
    snapshot.assert_matches(&file);

    std::fs::write(&file, text.replace("size = 10", "size = 20"))?;
    let lines = "::web\"\n-   inputs.disks[0].size = 20\n+   inputs.disks[0].size = 10\nTo";
    assert_has(&panic_of(|| snapshot.assert_matches(&file)), &[lines]);
    std::fs::write(&file, text.replace("format 1", "format 2"))?;
    let message = panic_of(|| snapshot.assert_matches(&file));
    assert_has(&message, &["in format 2, and this release reads format 1"]);
    std::fs::remove_file(&file)?;
    let message = panic_of(|| snapshot.assert_matches(&file));
    assert_has(&message, &["saved snapshot.txt", "UPDATE_SNAPSHOTS=1"]);
    Ok(())
}

#[test]
fn the_order_of_work_changes_nothing() -> Result<()> {
    let run = |names: [&'static str; 3]| -> Result<_> {
        let deployment = Test::new().up(async |ctx| {
            let servers = names.map(|name| server(&ctx, name));
            for (name, server) in names.into_iter().zip(&servers) {
                ctx.export(name, server.id());
            }
            Record::builder().register_with(&ctx, "dns", |o| o.depends_on(servers));
            Ok(())
        })?;
        let snapshot = deployment.snapshot();
        Ok([
            snapshot.to_string(),
            snapshot.to_dot(),
            snapshot.to_mermaid(),
        ])
    };
    assert_eq!(run(["a", "b", "c"])?, run(["c", "a", "b"])?);
    Ok(())
}

#[test]
fn a_name_stays_text_in_a_drawing() -> Result<()> {
    let deployment = Test::new().up(async |ctx| {
        let site = Component::builder("Site").register(&ctx, "\"];\\N&lt;<b>`é\n");
        let first = server(&site.context(), "a");
        Record::builder().register_with(&ctx, "b", |o| o.depends_on(&first));
        Ok(())
    })?;
    let dot = r#"digraph stack {
  rankdir=RL;
  node [shape=box];
  r0 [label="a\ncloud:index:Server"];
  r1 [label="\"];\\N&amp;lt;<b>`é�\nSite", style=rounded];
  r2 [label="b\ndns:index:Record"];
  r0 -> r1 [style=dashed, label=parent];
  r2 -> r0;
}
"#;
    assert_eq!(deployment.snapshot().to_dot(), dot);
    let mermaid = r##"flowchart RL
  r0["a<br>cloud#58;index#58;Server"]
  r1("#34;#93;#59;#92;N#38;lt#59;#60;b#62;#96;é�<br>Site")
  r2["b<br>dns#58;index#58;Record"]
  r0 -. parent .-> r1
  r2 --> r0
"##;
    assert_eq!(deployment.snapshot().to_mermaid(), mermaid);
    Ok(())
}

/// The test starts itself again, since only the environment asks for an update.
#[test]
fn an_update_replaces_the_file_and_never_writes_into_it() -> Result<()> {
    let snapshot = Test::new().up(async |_| Ok(()))?.snapshot();
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("updated.snap");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_none() {
        std::fs::write(&file, "reviewed")?;
        let old = std::fs::File::open(&file)?;
        let mut again = std::process::Command::new(std::env::current_exe()?);
        let again = again.arg("an_update_replaces").env("UPDATE_SNAPSHOTS", "1");
        assert!(again.output()?.status.success());
        assert_eq!(std::io::read_to_string(old)?, "reviewed");
    }
    snapshot.assert_matches(&file);
    Ok(())
}
