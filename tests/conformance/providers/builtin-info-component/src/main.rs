//! A component that says where it runs, for the conformance suite.

use pulumi::prelude::*;
use pulumi_provider::{Components, ServeError};

#[derive(Component)]
#[pulumi(token = "builtin-info-component:index:BuiltinInfo")]
struct BuiltinInfo {
    organization: Output<String>,
    project: Output<String>,
    stack: Output<String>,
}

impl Construct for BuiltinInfo {
    type Args = ();

    fn construct(ctx: &Context, (): ()) -> Result<BuiltinInfo> {
        Ok(BuiltinInfo {
            organization: Output::new(ctx.organization()),
            project: Output::new(ctx.project()),
            stack: Output::new(ctx.stack()),
        })
    }
}

fn main() -> Result<(), ServeError> {
    let package = Components::new("builtin-info-component", "37.0.0");
    pulumi_provider::serve(package.component::<BuiltinInfo>())
}
