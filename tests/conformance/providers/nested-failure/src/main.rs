//! A component whose child is another provider's component, which fails.

use pulumi::prelude::*;
use pulumi_provider::{Components, ServeError};

#[derive(pulumi::Object)]
struct WrapperArgs {}

#[derive(Component)]
#[pulumi(token = "nested-failure:index:Wrapper")]
struct Wrapper {}

impl Construct for Wrapper {
    type Args = WrapperArgs;

    fn construct(ctx: &Context, _: WrapperArgs) -> Result<Wrapper> {
        let inner = Resource::remote_component("failingcomponent:index:Component");
        inner.register_with(ctx, "inner", |o| o.version("59.0.0"));
        Ok(Wrapper {})
    }
}

fn main() -> Result<(), ServeError> {
    pulumi_provider::serve(Components::new("nested-failure", "63.0.0").component::<Wrapper>())
}
