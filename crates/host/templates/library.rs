//! Components for programs in Rust.

use pulumi::prelude::*;

#[derive(pulumi::Object)]
pub struct GreeterArgs {
    /// Whom to greet.
    pub who: Output<String>,
}

/// Greets someone.
#[derive(Component)]
#[pulumi(token = "PACKAGE-NAME:index:Greeter")]
pub struct Greeter {
    pub greeting: Output<String>,
}

impl Construct for Greeter {
    type Args = GreeterArgs;

    // Resources that are registered with this context are the component's children.
    fn construct(_ctx: &Context, args: GreeterArgs) -> Result<Greeter> {
        let greeting = pulumi::format!("Hello, {}!", args.who);
        Ok(Greeter { greeting })
    }
}

#[cfg(test)]
mod tests {
    use pulumi_testing::Test;

    use super::*;

    #[test]
    fn it_greets() -> Result<()> {
        let deployment = Test::new().up(async |ctx| {
            let greeter = Greeter::builder().who("you").register(&ctx, "greeter");
            ctx.export("greeting", greeter.greeting());
            Ok(())
        })?;
        assert_eq!(deployment.export("greeting"), "Hello, you!");
        Ok(())
    }
}
