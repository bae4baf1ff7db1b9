use pulumi::prelude::*;
use pulumi_automation::{ErrorKind, EventKind, Op, Secret, State};
use serde::Deserialize;
use tokio::sync::Barrier;

use crate::{Bed, events, fails};

const PASSWORD: &str = "correct-horse";

async fn program(ctx: Context) -> Result<()> {
    let password = ctx.config().secret("password")?;
    let vault = pulumi::Stash::new(&ctx, "vault", &password);
    // Deeper than `serde_json` reads by default, and in a number that it would round.
    let deep = (0..200).fold(Value::Number(0.1 + 0.2), |v, _| Value::List(vec![v]));
    pulumi::Stash::new(&ctx, "deep", deep);
    ctx.export("password", vault.output());
    ctx.export("port", 5432);
    Ok(())
}

#[derive(Debug, Deserialize)]
struct Exported {
    password: Secret<String>,
    port: u16,
}

#[tokio::test]
async fn a_stack_from_its_creation_to_its_removal() -> testbed::Result<()> {
    let bed = Bed::inline()?;
    let workspace = bed.open().await?;
    let stack = workspace.create_or_select_stack("-dev").await?;
    let stack = stack.with_program(program);
    stack.set_secret("password", PASSWORD).await?;

    let plan = bed.0.scratch().join("the plan.json");
    let preview = stack.preview().save_plan(&plan).await?;
    assert_eq!(preview.count(Op::Create), 3);
    assert!(stack.outputs().await?.values().is_empty());

    let message = "--help \"é\", $HOME";
    let mut up = stack.up().message(message).plan(&plan).start();
    let seen = events(&mut up).await;
    assert_eq!(up.await?.count(Op::Create), 3);
    assert!(seen.iter().zip(0..).all(|(e, index)| e.sequence == index));
    assert!(matches!(seen[seen.len() - 1].kind, EventKind::End));
    let finished = |name| {
        seen.iter().find_map(|event| match &event.kind {
            EventKind::StepFinished(step) if step.name() == name => step.new.clone(),
            _ => None,
        })
    };
    let (vault, deep) = (finished("vault").unwrap(), finished("deep").unwrap());
    assert_eq!(vault.outputs["output"], Value::Unknown.into_secret());
    assert!(deep.inputs["input"].any(&mut |v| v.as_f64() == Some(0.1 + 0.2)));

    let outputs = stack.outputs().await?;
    let exported: Exported = outputs.parse()?;
    assert_eq!(exported.password.reveal(), PASSWORD);
    assert_eq!(exported.port, 5432);
    fails(outputs.get::<String>("password"), ErrorKind::Output);

    let replace = stack.preview().replace([&vault.urn]).targets([&vault.urn]);
    let refused = replace.expect_no_changes(true).await;
    assert!((fails(refused, ErrorKind::UnexpectedChanges).output()).contains("1 to replace"));
    assert!(!stack.refresh().await?.has_changes());
    assert_eq!(
        stack.destroy().preview_only(true).await?.count(Op::Delete),
        3
    );

    let history = stack.history(5).await?;
    let kinds: Vec<_> = history.iter().map(|update| &update.kind).collect();
    assert_eq!(kinds, ["refresh", "update"]);
    assert_eq!(history[1].message, message);
    assert_eq!(history[1].changes[&Op::Create], 3);
    assert!(history[1].config["app:password"].contains_secret());

    // Another workspace, which has none of the first one's files, takes the stack over.
    let workspace = bed.open().await?;
    let stack = workspace.select_stack("-dev").await?;
    stack.set_secret("password", "another").await?;
    stack.refresh_config().await?;
    let state = stack.export_state().await?;
    let not_empty = workspace.remove_stack("-dev").await;
    fails(not_empty, ErrorKind::StackNotEmpty);
    assert_eq!(stack.destroy().await?.count(Op::Delete), 3);
    let saved = State::from_json(format!("\u{feff}{}", state.as_json()));
    stack.import_state(&saved).await?;
    let timeless = |state: &State| -> Vec<String> {
        let lines = state.as_json().lines().map(str::to_owned);
        // Each encryption has a new nonce, and the engine notes the import at the end.
        lines
            .take_while(|line| !line.contains("\"metadata\""))
            .filter(|line| !line.contains("\"ciphertext\""))
            .collect()
    };
    assert_eq!(timeless(&stack.export_state().await?), timeless(&state));
    let again = stack.clone().with_program(program).up();
    assert_eq!(again.expect_no_changes(true).await?.count(Op::Same), 3);
    workspace.force_remove_stack("-dev").await?;
    assert!(workspace.list_stacks().await?.is_empty());

    let calls = bed.calls()?;
    for call in &calls {
        let previews = call.args.starts_with("preview") || call.args.contains("--preview-only");
        assert_eq!(call.skips_checkpoints, previews, "{call:?}");
    }
    let stored = state.as_json();
    let all = format!("{calls:?} {seen:?} {outputs:?} {exported:?} {history:?} {stack:?} {stored}");
    assert!(!all.contains(PASSWORD) && !all.contains(crate::PASSPHRASE));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_stacks_run_at_once_without_mixing() -> testbed::Result<()> {
    let bed = Bed::inline()?;
    let workspace = bed.open().await?;
    // No program goes on until all twenty are running.
    let all_running = std::sync::Arc::new(Barrier::new(20));
    let mut tasks = tokio::task::JoinSet::new();
    for index in 0..20 {
        let (workspace, all_running) = (workspace.clone(), all_running.clone());
        tasks.spawn(async move {
            let stack = workspace.create_stack(&format!("s{index}")).await?;
            stack.set_config("index", index).await?;
            let stack = stack.with_program(async move |ctx| {
                all_running.wait().await;
                let name = format!("{}-{}-{index}", ctx.stack(), ctx.config().string("index")?);
                pulumi::Stash::new(&ctx, name, index);
                assert_ne!(index, 13, "unlucky");
                Ok(())
            });
            let mut up = stack.up().start();
            let seen = events(&mut up).await;
            if index == 13 {
                assert!((fails(up.await, ErrorKind::Program).to_string()).contains("unlucky"));
                return Ok(());
            }
            assert_eq!(up.await?.count(Op::Create), 2);
            let started = seen.iter().filter_map(|event| match &event.kind {
                EventKind::StepStarted(step) if !step.is_default_provider() => Some(step.name()),
                _ => None,
            });
            let expected = [format!("app-s{index}"), format!("s{index}-{index}-{index}")];
            assert_eq!(started.collect::<Vec<_>>(), expected);
            testbed::Result::<()>::Ok(())
        });
    }
    while let Some(result) = tasks.join_next().await {
        result??;
    }
    let mut stacks = workspace.list_stacks().await?;
    stacks.retain(|stack| stack.name != "s13");
    let counts: Vec<_> = stacks.iter().map(|stack| stack.resource_count).collect();
    assert_eq!(counts, [Some(3); 19]);
    Ok(())
}
