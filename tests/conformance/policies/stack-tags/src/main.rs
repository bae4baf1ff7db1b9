//! A policy that reads the stack's tags.

use pulumi_policy::{Level, Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    let allowed = Policy::new("allowed", "Verifies property equals the stack tag value")
        .level(Level::Mandatory)
        .check_by_token(SIMPLE, |resource, report| {
            let tag = report.stack().tags().get("value");
            let wanted: bool = tag.ok_or("the stack has no tag `value`")?.parse()?;
            let value = resource.inputs().get("value").cast::<bool>().to_value()?;
            if value != wanted {
                report.violation(format!("Property was {value}"));
            }
            Ok(())
        });
    pulumi_policy::serve(Pack::new("stack-tags").version("2.0.0").policy(allowed))
}
