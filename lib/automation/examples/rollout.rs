//! Deploys a project, in any language, to one stack after another, and stops at the first failure.
//!
//! ```sh
//! cargo run --example rollout PATH/TO/PROJECT staging production
//! ```

use anyhow::Context;
use pulumi_automation::{EventKind, Op, Workspace};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut args = std::env::args().skip(1);
    let dir = args.next().context("usage: rollout PROJECT STACK...")?;
    let workspace = Workspace::local(dir).open().await?;
    for name in args {
        let stack = workspace.select_stack(&name).await?;
        let mut update = stack.up().message("rollout").start();
        while let Some(event) = update.next_event().await {
            if let EventKind::StepFinished(step) = event.kind
                && step.op != Op::Same
                && !step.is_default_provider()
            {
                println!("{name}: {} {}", step.op, step.name());
            }
        }
        if !update.await?.has_changes() {
            println!("{name}: up to date");
        }
    }
    Ok(())
}
