use std::process::Command;

use pulumi_automation::{ErrorKind, EventKind, Op, Running, Stack};

use crate::{Bed, events, fails};

/// Registers `first`, and then never ends.
fn stalling(stack: &Stack) -> Stack {
    stack.clone().with_program(async |ctx| {
        // The step's own event comes before its checkpoint, and its outputs after.
        let (first, log) = (pulumi::Stash::new(&ctx, "first", 1), ctx.clone());
        let _logged = first.output().apply(move |value| {
            log.info("saved");
            value
        });
        tokio::time::sleep(std::time::Duration::from_secs(3600)).await;
        Ok(())
    })
}

async fn until_first(running: &mut Running) {
    while let Some(event) = running.next_event().await {
        if matches!(event.kind, EventKind::Diagnostic(said) if said.message.trim() == "saved") {
            return;
        }
    }
    panic!("the engine ended before it got to `first`");
}

async fn names(stack: &Stack) -> testbed::Result<Vec<String>> {
    let resources = stack.resources().await?.into_iter();
    let stashes = resources.filter(|resource| resource.token.ends_with("Stash"));
    Ok(stashes.map(|stash| stash.name().to_owned()).collect())
}

#[tokio::test]
async fn a_dropped_update_keeps_the_state_whole_and_releases_the_lock() -> testbed::Result<()> {
    let bed = Bed::inline()?;
    let stack = bed.open().await?.create_stack("dev").await?;
    let old = stack.clone().with_program(async |ctx| {
        pulumi::Stash::new(&ctx, "old", 1);
        Ok(())
    });
    old.up().await?;

    let mut update = stalling(&stack).up().start();
    until_first(&mut update).await;
    assert!(bed.is_locked()? && bed.has_live_engine()?);
    // An update saves each step as it goes.
    assert_eq!(names(&stack).await?, ["first", "old"]);
    fails(stack.destroy().await, ErrorKind::ConcurrentUpdate);

    drop(update);
    // The next command waits for the engine. What the program had not yet registered is still there.
    assert_eq!(names(&stack).await?, ["first", "old"]);
    assert!(!bed.is_locked()? && !bed.has_live_engine()?);

    let mut update = stalling(&stack).up().start();
    until_first(&mut update).await;
    stack.cancel().await?;
    assert!(!bed.is_locked()? && !bed.has_live_engine()?);
    let rest = events(&mut update).await;
    assert!(matches!(rest[rest.len() - 1].kind, EventKind::End));
    fails(update.await, ErrorKind::Cancelled);

    assert_eq!(old.up().await?.count(Op::Delete), 1);
    Ok(())
}

#[tokio::test]
async fn an_engine_stopped_as_it_takes_the_lock_gives_it_back() -> testbed::Result<()> {
    let bed = Bed::inline()?;
    let stack = bed.open().await?.create_stack("dev").await?;
    let update = stalling(&stack).up().start();
    // A file may vanish while the backend's are listed.
    while !bed.is_locked().unwrap_or(false) {
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
    }
    update.stop();
    fails(update.await, ErrorKind::Cancelled);
    assert!(!bed.is_locked()? && !bed.has_live_engine()?);
    Ok(())
}

#[tokio::test]
async fn a_stop_that_comes_too_late_does_not_kill_the_engine() -> testbed::Result<()> {
    let bed = Bed::inline()?;
    let stack = bed.open().await?.create_stack("dev").await?;
    let (go, wait) = tokio::sync::watch::channel(false);
    let stack = stack.with_program(async move |_| {
        let _ = wait.clone().wait_for(|go| *go).await;
        Ok(())
    });
    let mut update = stack.up().start();
    update.next_event().await;

    // After its last event the engine no longer listens, and still has its history to write.
    let engine = bed.calls()?.pop().unwrap();
    let (_, log) = engine.args.split_once("--event-log=").unwrap();
    let late = r#"until grep -q cancelEvent "$1"; do kill -0 $0 || exit; done; kill -s INT $0"#;
    let mut sender = Command::new("/bin/sh");
    let mut sender = sender.args(["-c", late, &engine.pid, log]).spawn()?;
    go.send(true)?;
    update.await?;
    sender.wait()?;
    assert!(!bed.is_locked()?);
    Ok(())
}

#[tokio::test]
async fn cancel_removes_the_lock_of_a_killed_engine() -> testbed::Result<()> {
    let bed = Bed::inline()?;
    let stack = bed.open().await?.create_stack("dev").await?;
    let mut update = stalling(&stack).up().start();
    until_first(&mut update).await;
    let engine = bed.calls()?.pop().unwrap().pid;
    let mut kill = Command::new("/bin/sh");
    assert!(
        kill.args(["-c", "kill -s KILL $0", &engine])
            .status()?
            .success()
    );

    let error = fails(update.await, ErrorKind::Other);
    assert!(error.to_string().contains("SIGKILL"), "{error}");
    assert!(bed.is_locked()?);
    stack.cancel().await?;
    assert!(!bed.is_locked()?);
    Ok(())
}
