//! One stack in the engine's S3 and PostgreSQL backends, deployed from two clones at once.
//! `cargo xtask real backends` runs these.

use std::fs::File;
use std::time::Duration;

use serde_json::json;
use testbed::{CommandExt, Moto, Postgres, Project, Result, Server, files};

const LOCKED: &str = "the stack is currently locked";

/// It declares the resources that `NAMES` lists. With `GATE` set, it stops after the first, while
/// the engine holds the lock and has saved a checkpoint, until the test lets it go on.
const PROGRAM: &str = r#"
use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let secret = ctx.config().secret("password")?;
    let first = pulumi::Stash::new(&ctx, "first", &secret);
    let passed = first.output().apply(|_| {
        if let Some(gate) = std::env::var_os("GATE").map(std::path::PathBuf::from) {
            std::fs::write(gate.join("reached"), "").unwrap();
            while !gate.join("open").exists() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
        true
    });
    for name in std::env::var("NAMES")?.split_whitespace() {
        pulumi::Stash::new(&ctx, name, &passed);
    }
    ctx.export("password", first.output());
    Ok(())
}
"#;

#[test]
#[ignore = "needs moto: `cargo xtask real backends`"]
fn two_clones_share_a_stack_in_s3() -> Result<()> {
    let moto = Moto::start()?;
    moto.create_bucket("stacks")?;
    let (endpoint, region) = (moto.url(), Moto::REGION);
    let url = format!("s3://stacks?endpoint={endpoint}&region={region}&use_path_style=true");
    share_a_stack(&|clone| moto.attach(clone.env("PULUMI_BACKEND_URL", &url)))?;

    let prefix = json!({ "Bucket": "stacks", "Prefix": ".pulumi/" });
    let stored = moto.call("s3", "list_objects_v2", prefix)?.to_string();
    assert!(
        stored.contains(".pulumi/stacks/shared/dev.json"),
        "{stored}"
    );
    assert!(!stored.contains(".pulumi/locks/"), "{stored}");
    Ok(())
}

#[test]
#[ignore = "needs PostgreSQL: `cargo xtask real backends`"]
fn two_clones_share_a_stack_in_postgresql() -> Result<()> {
    let postgres = Postgres::start()?;
    let url = postgres.url("postgres");
    share_a_stack(&|clone| _ = clone.env("PULUMI_BACKEND_URL", &url))?;

    let stored = postgres.query("postgres", "SELECT key FROM pulumi_state")?;
    assert!(
        stored.contains(".pulumi/stacks/shared/dev.json"),
        "{stored}"
    );
    assert!(!stored.contains(".pulumi/locks/"), "{stored}");
    Ok(())
}

fn share_a_stack(attach: &dyn Fn(&mut Project)) -> Result<()> {
    let mut one = Project::new("shared")?;
    attach(&mut one);
    one.write("src/main.rs", PROGRAM)?;
    one.init_stack()?;
    one.secret_config("password", "correct-horse")?;
    let commit = "git add . && git -c user.name=test -c user.email=test@invalid commit -m Start";
    one.command("sh").args(["-c", commit]).capture()?.ok()?;

    let mut two = Project::empty("elsewhere")?;
    attach(&mut two);
    let mut git = two.command("git");
    git.arg("clone").arg(one.dir()).arg(".").capture()?.ok()?;
    two.pulumi(&["install"])?.ok()?;
    two.warm("")?;
    two.pulumi(&["stack", "select", "dev"])?.ok()?;

    // While one clone is in the middle of an update, the other is refused and changes nothing.
    let mut held = Update::start(&one, "a")?;
    assert!(held.reaches_the_gate()?, "{}", held.printed()?);
    let halfway = two.stored_state()?;
    assert_eq!(stashes(&two)?, ["first"]);
    for command in ["up", "refresh", "destroy"] {
        let refused = two.pulumi(&[command, "--yes", "--skip-preview"])?.fails()?;
        assert!(refused.stderr.contains(LOCKED), "{refused}");
        assert!(!refused.text().contains(Postgres::PASSWORD), "{refused}");
    }
    assert_eq!(two.stored_state()?, halfway);
    held.finish()?;

    // The other then builds on all that the first one made.
    assert_eq!(two.env("NAMES", "a b").up()?.changes(), ["create Stash:b"]);
    assert_eq!(stashes(&one)?, ["a", "b", "first"]);

    // Of two that start together at most one gets through, whichever it is. The engine may refuse
    // both, since each writes its lock and then looks for another's.
    let mut racing = [Update::start(&one, "a b c")?, Update::start(&two, "a b d")?];
    let expected = match [racing[0].reaches_the_gate()?, racing[1].reaches_the_gate()?] {
        [true, true] => panic!("both updates hold the lock"),
        [true, false] => vec!["a", "b", "c", "first"],
        [false, true] => vec!["a", "b", "d", "first"],
        [false, false] => vec!["a", "b", "first"],
    };
    for mut update in racing {
        match update.reaches_the_gate()? {
            true => update.finish()?,
            false => assert!(update.printed()?.contains(LOCKED), "{}", update.printed()?),
        }
    }
    for clone in [&one, &two] {
        assert_eq!(stashes(clone)?, expected);
        assert_eq!(clone.outputs()?["password"], "correct-horse");
    }
    assert!(!one.stored_state()?.contains("correct-horse"));
    Ok(())
}

/// Returns the names of the resources that the program has made, in order.
fn stashes(clone: &Project) -> Result<Vec<String>> {
    let labels = clone.state()?.resources.into_iter().map(|it| it.label());
    let names = labels.filter_map(|label| Some(label.strip_prefix("Stash:")?.to_owned()));
    let mut names: Vec<_> = names.collect();
    names.sort();
    Ok(names)
}

/// A `pulumi up` in the background, whose program stops at its gate.
struct Update {
    engine: Server,
    gate: tempfile::TempDir,
}

impl Update {
    fn start(clone: &Project, names: &str) -> Result<Update> {
        let gate = tempfile::tempdir()?;
        let log = File::create(gate.path().join("log"))?;
        let mut up = clone.pulumi_command(&["up", "--yes", "--skip-preview"]);
        up.env("NAMES", names).env("GATE", gate.path());
        let engine = Server::start(up.stdout(log.try_clone()?).stderr(log))?;
        Ok(Update { engine, gate })
    }

    /// Waits until the program is at its gate, or the engine has ended without getting that far.
    fn reaches_the_gate(&mut self) -> Result<bool> {
        let reached = self.gate.path().join("reached");
        while !reached.exists() && !self.engine.has_ended()? {
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(reached.exists())
    }

    fn printed(&self) -> Result<String> {
        files::read(&self.gate.path().join("log"))
    }

    /// Opens the gate, and requires that the update succeeds.
    fn finish(mut self) -> Result<()> {
        files::write(&self.gate.path().join("open"), "")?;
        while !self.engine.has_ended()? {
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(!self.printed()?.contains("error"), "{}", self.printed()?);
        Ok(())
    }
}
