//! A component with one child, for the conformance suite.

use pulumi::prelude::*;
use pulumi_provider::{Components, ServeError};

#[derive(pulumi::Object)]
struct SimpleArgs {
    value: Output<bool>,
}

/// Gives back its input, and gives its child the opposite.
#[derive(Component)]
#[pulumi(token = "conformance-component:index:Simple")]
struct Simple {
    value: Output<bool>,
}

impl Construct for Simple {
    type Args = SimpleArgs;

    fn construct(ctx: &Context, SimpleArgs { value }: SimpleArgs) -> Result<Simple> {
        // With the version of the program's SDK, the two share a default provider.
        Resource::custom("simple:index:Resource")
            .set("value", value.apply(|value| !value))
            .register_with(ctx, "child", |o| o.version("2.0.0"));
        Ok(Simple { value })
    }
}

fn main() -> Result<(), ServeError> {
    pulumi_provider::serve(Components::new("conformance-component", "22.0.0").component::<Simple>())
}
