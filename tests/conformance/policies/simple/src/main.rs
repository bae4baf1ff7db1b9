//! An advisory policy and a mandatory one, which contradict each other.

use pulumi_policy::{Level, Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    let truthiness = Policy::new("truthiness", "Verifies properties are true").check_by_token(
        SIMPLE,
        |resource, report| {
            if resource.inputs().get("value") == true {
                report.violation("This is a test warning");
            }
            Ok(())
        },
    );
    let falsiness = Policy::new("falsiness", "Verifies properties are false")
        .level(Level::Mandatory)
        .check_by_token(SIMPLE, |resource, report| {
            if resource.inputs().get("value") == false {
                report.violation("This is a test error");
            }
            Ok(())
        });
    pulumi_policy::serve(
        Pack::new("simple")
            .version("1.0.0")
            .policy(truthiness)
            .policy(falsiness),
    )
}
