//! A policy that is configured.

use pulumi_policy::{Level, Pack, Policy, ServeError};
use schemars::JsonSchema;
use serde::Deserialize;

const SIMPLE: &str = "simple:index:Resource";

#[derive(Deserialize, JsonSchema)]
struct Wanted {
    value: bool,
}

fn main() -> Result<(), ServeError> {
    let allowed = Policy::with_config::<Wanted>("allowed", "Verifies properties")
        .level(Level::Mandatory)
        .check_by_token(SIMPLE, |resource, report| {
            let value = resource.inputs().get("value").cast::<bool>().to_value()?;
            if value != report.config().value {
                report.violation(format!("Property was {value}"));
            }
            Ok(())
        });
    pulumi_policy::serve(Pack::new("config").version("2.0.0").policy(allowed))
}
