//! A remediation that is configured.

use pulumi_policy::{Level, Pack, Policy, ServeError};
use schemars::JsonSchema;
use serde::Deserialize;

const SIMPLE: &str = "simple:index:Resource";

#[derive(Deserialize, JsonSchema)]
struct Wanted {
    value: bool,
}

fn main() -> Result<(), ServeError> {
    let fixup = Policy::with_config::<Wanted>("fixup", "Sets the property as configured")
        .level(Level::Remediate)
        .remediate_by_token(SIMPLE, |resource, context| {
            resource.inputs().get("value").set(context.config().value);
            Ok(())
        });
    pulumi_policy::serve(Pack::new("remediate").version("3.0.0").policy(fixup))
}
