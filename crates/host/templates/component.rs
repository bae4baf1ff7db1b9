//! Components that programs in any language can use.

use pulumi::prelude::*;
use pulumi_provider::{Components, ServeError};

#[derive(pulumi::Object)]
struct GreeterArgs {
    /// Whom to greet.
    who: Output<String>,
}

/// Greets someone.
#[derive(Component)]
#[pulumi(token = "PACKAGE-NAME:index:Greeter")]
struct Greeter {
    greeting: Output<String>,
}

impl Construct for Greeter {
    type Args = GreeterArgs;

    // Resources that are registered with this context are the component's children.
    fn construct(_ctx: &Context, args: GreeterArgs) -> Result<Greeter> {
        let greeting = pulumi::format!("Hello, {}!", args.who);
        Ok(Greeter { greeting })
    }
}

fn main() -> Result<(), ServeError> {
    let package = Components::new("PACKAGE-NAME", env!("CARGO_PKG_VERSION"));
    pulumi_provider::serve(package.component::<Greeter>())
}
