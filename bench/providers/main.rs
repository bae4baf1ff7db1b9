//! Many resources of one kind, none of which waits for another.

use pulumi::prelude::*;
use pulumi::{Resource, Value};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let token = config.string("token")?;
    let inputs: Map<Value> = config.require("inputs")?;
    for number in 0..config.int("count")? {
        let mut resource = Resource::custom(&token);
        for (name, value) in &inputs {
            resource = resource.set(name, value);
        }
        resource.register(&ctx, format!("thing-{number}"));
    }
    Ok(())
}
