//! A policy that objects only in a preview.

use pulumi_policy::{Level, Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    let dry = Policy::new("dry", "Verifies properties are true on dryrun")
        .level(Level::Mandatory)
        .check_by_token(SIMPLE, |resource, report| {
            if report.stack().is_preview() && resource.inputs().get("value") == false {
                report.violation("This is a test error");
            }
            Ok(())
        });
    pulumi_policy::serve(Pack::new("dryrun").version("1.0.0").policy(dry))
}
