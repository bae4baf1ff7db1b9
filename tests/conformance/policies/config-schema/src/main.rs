//! A policy whose configuration the engine checks against its schema.

use pulumi_policy::{Pack, Policy, ServeError};
use schemars::JsonSchema;
use serde::Deserialize;

const SIMPLE: &str = "simple:index:Resource";

#[derive(Deserialize, JsonSchema)]
struct Wanted {
    value: bool,
    #[schemars(length(min = 1))]
    names: Vec<String>,
}

fn main() -> Result<(), ServeError> {
    let validator = Policy::with_config::<Wanted>("validator", "Verifies property matches config")
        .check_by_token(SIMPLE, |resource, report| {
            let wanted = report.config();
            let value = resource.inputs().get("value").cast::<bool>().to_value()?;
            if wanted.names.iter().any(|name| name == resource.name()) && value != wanted.value {
                report.violation(format!("Property was {value}"));
            }
            Ok(())
        });
    pulumi_policy::serve(
        Pack::new("config-schema")
            .version("3.0.0")
            .policy(validator),
    )
}
