//! Policies with and without ids, which find nothing.

use pulumi_policy::{Pack, Policy, ServeError};

fn main() -> Result<(), ServeError> {
    let on_resources = |name| {
        Policy::new(name, "Allows any resource")
            .check_by_token("simple:index:Resource", |_, _| Ok(()))
    };
    let on_the_stack = Policy::new("stack", "Allows any stack").check_stack(|_, _| Ok(()));
    pulumi_policy::serve(
        Pack::new("info")
            .version("1.0.0")
            .policy(on_resources("validate").id("validate-id"))
            .policy(on_the_stack.id("stack-id"))
            .policy(on_resources("no-id")),
    )
}
