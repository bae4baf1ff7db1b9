//! A policy that reads a value which may be unknown, secret, or both.

use pulumi_policy::{Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    let policy =
        Policy::new("report", "Reports the property").check_by_token(SIMPLE, |resource, report| {
            let value = resource.inputs().get("value").cast::<bool>().to_value()?;
            report.violation(format!("value is {value}"));
            Ok(())
        });
    pulumi_policy::serve(Pack::new("unknowns").version("1.0.0").policy(policy))
}
