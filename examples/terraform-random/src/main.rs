//! Names and a password from Terraform's `random` provider, through Pulumi's bridge.

use pulumi::prelude::*;
use pulumi_random::{Id, Password, Pet, Shuffle};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();

    // With `existingSuffix` set, the stack adopts that value and does not draw a new one.
    let existing = config.optional_string("existingSuffix")?;
    let suffix = Id::builder()
        .byte_length(4)
        .register_with(&ctx, "suffix", |o| o.import(existing));
    let server = Pet::builder().prefix(suffix.hex()).register(&ctx, "server");

    // To rotate the password, change `rotation`.
    let password = Password::builder()
        .length(20)
        .special(false)
        .keepers([("rotation", config.string_or("rotation", "1")?)])
        .register(&ctx, "database");

    let zones = Shuffle::builder()
        .inputs(["a", "b", "c", "d"])
        .result_count(2)
        .register(&ctx, "zones");

    let url = pulumi::format!("postgres://app:{}@{}/app", password.result(), server.id());
    ctx.export("url", url);
    ctx.export("password", password.result());
    ctx.export("zones", zones.results());
    Ok(())
}
