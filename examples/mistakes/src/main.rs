//! Four mistakes that compile, and what a run says of each. It needs no provider.

use std::path::Path;
use std::time::Duration;

use pulumi::Stash;
use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let key = pulumi::secret("-----BEGIN KEY-----\nc2hoaGho\n-----END KEY-----");
    let vault = Stash::new(&ctx, "vault", key);

    // A secret that is printed is hidden.
    vault.output().apply(|key| println!("the key is {key:?}"));
    vault
        .output()
        .cast::<String>()
        .apply(|key| eprintln!("{key}"));

    // A resource that is registered inside `apply` gets a warning.
    let inside = ctx.clone();
    vault.output().apply(move |_| {
        Stash::new(&inside, "late", "surprise");
    });

    // A duplicate name fails the run, with both lines.
    if ctx.config().bool_or("duplicate", false)? {
        Stash::new(&ctx, "vault", "again");
    }

    // A run that stalls says what it waits for.
    let approval = vault.output().apply(|_| {
        while !Path::new("approved").exists() {
            std::thread::sleep(Duration::from_millis(50));
        }
        true
    });
    ctx.export("approved", approval);
    Ok(())
}
