use pulumi::prelude::*;
use pulumi_shop::stock::types::{Audit, Label};

fn program(ctx: &Context, drawers: Output<i64>) {
    let shelf = pulumi_shop::stock::Shelf::builder().r#type("oak");
    shelf.clone().register(ctx, "top");
    shelf.clone().labels([Label::builder()]);
    shelf.aisle_id(1);
    pulumi_shop::money::v1::Till::builder().drawers(drawers);
    Audit::builder();
}

fn main() {}
