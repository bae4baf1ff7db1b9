use pulumi_automation::{ErrorKind, Op, Workspace};
use testbed::Result;

use crate::{Bed, PASSPHRASE, events, fails};

#[tokio::test]
async fn each_refusal_has_its_kind() -> Result<()> {
    let bed = Bed::inline()?;
    let workspace = bed.open().await?;
    fails(
        workspace.select_stack("dev").await,
        ErrorKind::StackNotFound,
    );
    let stack = workspace.create_stack("dev").await?;
    fails(workspace.create_stack("dev").await, ErrorKind::StackExists);

    let wrong = bed.settings(Workspace::local(workspace.dir()));
    let wrong = wrong.passphrase("not-the-passphrase");
    assert!(!format!("{wrong:?}").contains("not-the"));
    let wrong = wrong.open().await?.select_stack("dev").await?;
    fails(wrong.set_secret("a", "b").await, ErrorKind::Passphrase);

    workspace.remove_stack("dev").await?;
    let error = fails(stack.destroy().await, ErrorKind::StackNotFound);
    assert_eq!(error.exit_code(), Some(6));

    let missing = Workspace::inline("app").cli(bed.0.dir().join("pulumi"));
    fails(missing.open().await, ErrorKind::CliNotFound);
    Ok(())
}

#[tokio::test]
async fn what_could_reach_another_stack_or_every_resource_never_runs() -> Result<()> {
    let bed = Bed::inline()?;
    let workspace = bed.open().await?;
    let stack = workspace.create_stack("dev").await?;
    let before = bed.calls()?.len();

    for name in ["", "..", "a/../b", "a b", "a/b/c/d", "é", &"a".repeat(101)] {
        fails(workspace.remove_stack(name).await, ErrorKind::InvalidInput);
    }
    let injected = Workspace::inline("a\"\nmain: b").open().await;
    fails(injected, ErrorKind::InvalidInput);
    let below = workspace.dir().join("below");
    std::fs::create_dir(&below)?;
    fails(
        Workspace::local(below).open().await,
        ErrorKind::InvalidInput,
    );
    let untargeted = stack.destroy().targets(Vec::<String>::new()).await;
    fails(untargeted, ErrorKind::InvalidInput);
    fails(stack.up().await, ErrorKind::InvalidInput);
    fails(stack.import([]).await, ErrorKind::InvalidInput);

    assert_eq!(bed.calls()?.len(), before);
    Ok(())
}

#[tokio::test]
async fn a_failed_program_deletes_nothing_and_shows_no_secret() -> Result<()> {
    let bed = Bed::inline()?;
    let stack = bed.open().await?.create_stack("dev").await?;
    let sound = stack.clone().with_program(async |ctx| {
        pulumi::Stash::new(&ctx, "kept", 1);
        Ok(())
    });
    sound.up().await?;

    let failing = stack.clone().with_program(async |_| {
        Err(format!("error: could not compile `x` with {PASSPHRASE}").into())
    });
    let mut update = failing.up().start();
    let seen = format!("{:?}", events(&mut update).await);
    assert!(seen.contains("`x` with [secret]") && !seen.contains(PASSPHRASE));
    let error = fails(update.await, ErrorKind::Program);
    let text = error.to_string();
    assert!(text.contains("`x` with [secret]"), "{text}");
    assert!(!error.output().contains(PASSPHRASE));

    let nothing = "urn:pulumi:dev::app::pulumi:index:Stash::nothing";
    let error = fails(sound.up().targets([nothing]).await, ErrorKind::Other);
    assert!(error.to_string().contains("could not be found"), "{error}");

    assert_eq!(sound.preview().await?.count(Op::Same), 2);
    Ok(())
}
