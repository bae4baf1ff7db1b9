//! A policy for the whole stack.

use pulumi_policy::{Level, Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    let size = Policy::new(
        "stack-size",
        format!("Stack must contain at most one {SIMPLE}"),
    )
    .level(Level::Mandatory)
    .check_stack(|resources, report| {
        if resources
            .all()
            .iter()
            .filter(|one| one.token() == SIMPLE)
            .count()
            > 1
        {
            report.violation(format!("Found an extra {SIMPLE}"));
        }
        Ok(())
    });
    pulumi_policy::serve(Pack::new("analyze-stack").version("1.0.0").policy(size))
}
