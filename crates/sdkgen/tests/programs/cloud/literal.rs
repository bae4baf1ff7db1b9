use pulumi::prelude::*;
use pulumi_cloud::{WallRule, types};

pub fn program(ctx: &Context) {
    let named = new!(types::WallRuleWhenAnyMatch { header_name: "host" });
    new!(WallRule {
        when: {
            all: [{ any: [{ r#match: { header_name: "accept" } }, { r#match: named }] }],
            any: [{ r#match: { note0: "It lacks its header." } }],
        },
    })
    .register(ctx, "hosts");
}

fn main() {}
