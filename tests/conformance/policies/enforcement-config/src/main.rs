//! A policy whose level the configuration changes.

use pulumi_policy::{Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    let policy = Policy::new("false", "Verifies property is false").check_by_token(
        SIMPLE,
        |resource, report| {
            let value = resource.inputs().get("value").cast::<bool>().to_value()?;
            if value {
                report.violation(format!("Property was {value}"));
            }
            Ok(())
        },
    );
    pulumi_policy::serve(
        Pack::new("enforcement-config")
            .version("3.0.0")
            .policy(policy),
    )
}
