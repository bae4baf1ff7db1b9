//! `cargo xtask demo`: the life of `examples/three-clouds`, shown as it goes.

use anyhow::Result;
use fakes::clouds::{Deployment, StandIns, life_cycle};

fn main() -> Result<()> {
    let stack = Deployment::new(StandIns::start(None)?, show)?;
    life_cycle::run(&stack)?;
    println!("\nThe program is in examples/three-clouds. To write your own:");
    println!("    eval \"$(cargo xtask env)\"; cd ..; cargo pulumi new hello");
    Ok(())
}

/// Leaves out the engine's many warnings that it found our plugins on `PATH`, where we put them.
fn show(text: &str) {
    let noise = ["from $PATH at", "pulumi:pulumi:Stack", "Diagnostics:"];
    let is_shown = |line: &&str| !line.is_empty() && !noise.iter().any(|it| line.contains(it));
    println!(
        "\n{}",
        Vec::from_iter(text.lines().filter(is_shown)).join("\n")
    );
}
