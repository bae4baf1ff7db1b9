//! Programs of a size that shows how cost grows. `SCALE_CASE` picks one, and `SCALE_SIZE` its size.

use pulumi::prelude::*;

const THING: &str = "scale:index:Thing";

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let size: usize = std::env::var("SCALE_SIZE")?.parse()?;
    let root = Resource::custom(THING)
        .set("p0", "root")
        .register(&ctx, "root");
    match std::env::var("SCALE_CASE")?.as_str() {
        "wide" => {
            for n in 0..size {
                let mut thing = Resource::custom(THING).set("p0", root.id());
                for key in ["p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9"] {
                    thing = thing.set(key, format!("value-{n}"));
                }
                thing.register(&ctx, format!("thing-{n}"));
            }
        }
        "chain" => {
            let start = root.id().apply(|_| 0_i64);
            let end = (0..size).fold(start, |count, _| count.apply(|count| count + 1));
            Resource::custom(THING).set("p0", end).register(&ctx, "end");
        }
        "fan" => {
            let group = Component::builder("scale:index:Group").register(&ctx, "group");
            for n in 0..size {
                Resource::custom(THING).register(&group.context(), format!("child-{n}"));
            }
            for n in 0..size {
                let name = format!("user-{n}");
                Resource::custom(THING).register_with(&ctx, name, |o| o.depends_on(&group));
            }
        }
        "large" => {
            let text = "x".repeat(size);
            Resource::custom(THING)
                .set("p0", text)
                .register(&ctx, "large");
        }
        other => return Err(format!("there is no case `{other}`").into()),
    }
    Ok(())
}
