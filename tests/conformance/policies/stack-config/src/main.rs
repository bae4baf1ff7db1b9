//! A pack whose policy is made from the stack's configuration.

use pulumi_policy::{Level, Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    pulumi_policy::serve_with(|stack| {
        let wanted: bool = stack.config("value").to_value()?.parse()?;
        let policy = Policy::new(
            format!("validate-{wanted}"),
            format!("Verifies property is {wanted}"),
        )
        .level(Level::Mandatory)
        .check_by_token(SIMPLE, move |resource, report| {
            let value = resource.inputs().get("value").cast::<bool>().to_value()?;
            if value != wanted {
                report.violation(format!("Property was {value}"));
            }
            Ok(())
        });
        Ok(Pack::new("stack-config").version("2.0.0").policy(policy))
    })
}
