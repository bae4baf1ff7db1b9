use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let name = ctx.config().string_or("name", "world")?;
    ctx.export("greeting", format!("Hello, {name}!"));
    Ok(())
}
